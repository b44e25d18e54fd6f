package namelist

import (
	"bytes"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/format/safe"
	"github.com/nfssniff/nfssniff/internal/model/tree"
)

// maxRivals is the most other places that a warning suggests for one list.
const maxRivals = 4

// place is a server, and for a list of inode numbers one of its file systems.
type place struct {
	server netip.Addr
	fsid   uint64
}

// binding is one list's use in one read of a capture.
type binding struct {
	*List
	number uint8
	home   place   // where it first matched
	rivals []place // where else it would have
	used   bool

	agreed, disagreed, contested int
}

// Matcher applies lists to one read of a capture. It implements tree.Listing.
type Matcher struct {
	lists   []binding
	address func(server event.HostID) netip.Addr
}

// NewMatcher returns a matcher for a tree whose servers have these addresses.
func NewMatcher(lists []*List, address func(server event.HostID) netip.Addr) *Matcher {
	m := &Matcher{address: address}
	for i, list := range lists {
		m.lists = append(m.lists, binding{List: list, number: uint8(i + 1)})
	}
	return m
}

func (l *List) describes(server netip.Addr) bool { return slices.Contains(l.servers, server) }

// ByHandle trusts a handle alone only on the server that its list describes.
func (m *Matcher) ByHandle(server event.HostID, handle []byte) tree.Listed {
	addr := m.address(server)
	for i := range m.lists {
		if b := &m.lists[i]; b.byHandles && b.describes(addr) {
			if row := b.findHandle(handle); row != 0 {
				if !b.used {
					b.home, b.used = place{server: addr}, true
				}
				return tree.Listed{List: b.number, Row: row}
			}
		}
	}
	return tree.Listed{}
}

// ByAttributes looks for the inode number, and for the handle in the lists of
// other addresses, as one server can have many.
func (m *Matcher) ByAttributes(server event.HostID, handle []byte, attr *decode.Attr) tree.Listed {
	at := place{m.address(server), attr.FSID}
	claimed := slices.ContainsFunc(m.lists, func(b binding) bool { return b.claims(at) })
	var chosen *binding
	var chosenRow uint32
	for i := range m.lists {
		b := &m.lists[i]
		if b.claims(at) != claimed || !claimed && b.source.server.IsValid() {
			continue
		}
		switch row := b.find(at, handle, attr); {
		case row == 0:
		case chosen == nil:
			chosen, chosenRow = b, row
		case !bytes.Equal(chosen.path(chosenRow), b.path(row)):
			chosen.contested++
			b.contested++
			return tree.Listed{}
		}
	}
	if chosen == nil {
		return tree.Listed{}
	}
	chosen.home, chosen.used = chosen.within(at), true
	return tree.Listed{List: chosen.number, Row: chosenRow}
}

// claims reports whether the user bound the list to this place.
func (l *List) claims(at place) bool {
	return l.source.server.IsValid() && l.source.server == at.server && (!l.source.hasFSID || l.source.fsid == at.fsid)
}

// within drops what the list does not depend on: a handle tells its own file system.
func (l *List) within(at place) place {
	if l.byHandles {
		at.fsid = 0
	}
	return at
}

// find returns the file's row, unless the list is in use for another place.
func (b *binding) find(at place, handle []byte, attr *decode.Attr) uint32 {
	var row uint32
	if b.byHandles {
		row = b.findHandle(handle)
	} else {
		row = b.findInode(attr.FileID)
	}
	switch e, at := b.entries.At(row), b.within(at); {
	case e.inode != attr.FileID || e.repeated:
	case b.used && at != b.home:
		if len(b.rivals) < maxRivals && !slices.Contains(b.rivals, at) {
			b.rivals = append(b.rivals, at)
		}
	case e.children > 0 && attr.Type != decode.Directory:
		b.disagreed++
	default:
		return row
	}
	return 0
}

// File implements tree.Listing.
func (m *Matcher) File(listed tree.Listed) tree.ListedFile {
	list := m.lists[listed.List-1].List
	e := list.entries.At(listed.Row)
	file := tree.ListedFile{Inode: e.inode, HasFiles: e.children > 0}
	if e.root {
		file.Name = list.path(listed.Row)
	} else {
		file.Name, file.Parent = list.text.Get(e.name), tree.Listed{List: listed.List, Row: e.parent}
	}
	return file
}

// Compared implements tree.Listing.
func (m *Matcher) Compared(list uint8, same bool) {
	if b := &m.lists[list-1]; same {
		b.agreed++
	} else {
		b.disagreed++
	}
}

// Warnings says what was wrong with the lists, and where their names are in doubt.
func (m *Matcher) Warnings() []string {
	var warnings []string
	for i := range m.lists {
		b := &m.lists[i]
		warnings = append(warnings, b.warnings...)
		for _, doubt := range b.doubts() {
			warnings = append(warnings, b.source.Path+": "+doubt)
		}
	}
	return warnings
}

func (b *binding) doubts() (doubts []string) {
	switch {
	case len(b.rivals) > 0:
		flags := []string{b.flag(b.home)}
		for _, rival := range b.rivals {
			flags = append(flags, b.flag(rival))
		}
		doubts = append(doubts, "it fits more than one file system and was used only for the first, so names may be wrong; "+
			"choose with "+strings.Join(flags, " or "))
	case b.used && b.byHandles && !b.describes(b.home.server):
		doubts = append(doubts, fmt.Sprintf("it was made from another address than %s, whose handles and inode numbers match; "+
			"if that is the same server, say so with %s", b.home.server, b.flag(b.home)))
	case !b.used && b.contested == 0:
		doubts = append(doubts, "it named no file in the capture; is it a list of the same server and export?")
	}
	if b.contested > 0 {
		doubts = append(doubts, fmt.Sprintf("another list has other paths for the same files (%d), which got neither; "+
			"give each list its server with --names ADDRESS=FILE", b.contested))
	}
	if b.disagreed > b.agreed {
		doubts = append(doubts, fmt.Sprintf("the capture contradicts %d of the %d names that it could check, so others may be "+
			"wrong; the list is out of date or of another file system", b.disagreed, b.disagreed+b.agreed))
	}
	return doubts
}

// flag is the option that binds the list to a place.
func (l *List) flag(at place) string {
	where := at.server.String()
	if !l.byHandles {
		where += fmt.Sprintf(",%#x", at.fsid)
	}
	return "--names " + safe.Shell(where+"="+l.source.Path)
}
