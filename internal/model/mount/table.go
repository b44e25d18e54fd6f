package mount

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/nfssniff/nfssniff/internal/capture/note"
)

// Mount is one of a client's NFS mounts. Its strings are as the user gave them, so escape them before they are shown.
type Mount struct {
	// Host and Export are the halves of its source, and Dir is where it is mounted. Each is "" if it was not given.
	Host, Export, Dir string
	Addr              netip.Addr // of the server; invalid if only its name is known
	Major             uint8      // the version of NFS, or 0 for any
	Options           Options
	// Known are the groups whose values can be relied on. A whole line has them all, but a bare list may leave some out.
	Known Group
	// Own is the client's own word on it, or nil if the user gave it. The other two are only for those.
	Own       *note.Mount
	Machine   uint8 // the model's number for that client
	Unmounted bool

	line int
}

// Source is how the mount is called in a sentence: as server:/export, if that was given.
func (m *Mount) Source() string {
	if m.Export != "" {
		return m.Host + ":" + m.Export
	}
	return cmp.Or(m.Dir, fmt.Sprint("the mount on line ", m.line))
}

// Table is the NFS mounts of a client.
type Table struct {
	Mounts []Mount
	// ForAll says that the one mount stands for every server and export.
	ForAll bool
	// Own says that the mounts are the client's own word, and not the user's.
	Own bool
	// Misspelt are sentences on the near misses of modelled options, and Unread on whatever else may have been lost.
	Misspelt, Unread []string
}

// Parse reads a bare list of options, or any number of mounts as /proc/mounts, mountinfo, mountstats,
// fstab, mount, findmnt or nfsstat -m show them. Other file systems and comments are passed over.
func Parse(text string) (Table, error) {
	var t Table
	if strings.TrimSpace(text) == "" {
		return t, nil
	}
	found, stray, err := scan(text)
	if err != nil {
		return t, err
	}
	if len(found) == 0 && len(stray) > 0 {
		var lists []string
		for _, l := range stray {
			lists = append(lists, l.options)
		}
		found, stray = []listed{{options: strings.Join(lists, ","), bare: true, line: stray[0].line}}, nil
	}
	if len(found) == 0 {
		return t, errors.New("there is no NFS mount and no list of options in it; try \"$(grep nfs /proc/mounts)\" on the client")
	}
	for _, l := range found {
		if err := t.add(l); err != nil {
			if len(found) > 1 {
				err = fmt.Errorf("line %d: %w", l.line, err)
			}
			return Table{}, err
		}
	}
	for _, l := range stray {
		if o, others, err := Default().with(splitOptions(l.options)); o.Stated != 0 || err != nil || slices.ContainsFunc(others, isReal) {
			t.Unread = append(t.Unread, fmt.Sprintf("the options on line %d belong to no mount, and are passed over; keep each mount on one line", l.line))
		}
	}
	t.shareAddresses()
	t.ForAll = len(t.Mounts) == 1
	return t, nil
}

func (t *Table) add(l listed) error {
	options, others, err := Default().with(splitOptions(l.options))
	if err != nil {
		return err
	}
	m := Mount{Dir: l.dir, Options: options, Known: allGroups, line: l.line}
	m.Host, m.Export = splitSource(l.source)
	addr := addressOf(valueOf(others, "addr"))
	fromKernel := addr.IsValid() || l.fromStats
	m.Addr, m.Major = cmp.Or(addr, addressOf(m.Host)), majorVersion(l.fstype, others)
	if l.bare {
		m.Known = options.Stated
	}
	if options.NoAC && fromKernel { // The kernel prints what noac has done, and not what it was asked for.
		m.Options.hiddenLimits, m.Options.hiddenSync = Default().limits(), false
	}
	for _, option := range others {
		meant := meantBy(option)
		sentence := fmt.Sprintf("%q is not a mount option, and has no effect here; did you mean %s?", option, meant)
		if meant != "" && !slices.Contains(t.Misspelt, sentence) {
			t.Misspelt = append(t.Misspelt, sentence)
		}
	}
	// Outside mountstats, the kernel ends its lists with the address. These options show that a list is the kernel's.
	if !fromKernel && (valueOf(others, "namlen") != "" || l.mayBeCut && slices.Contains(others, "relatime")) {
		t.Unread = append(t.Unread, fmt.Sprintf("the options on line %d end before addr=, so some may have been cut off", l.line))
	}
	same := func(n Mount) bool {
		return n.Host == m.Host && n.Export == m.Export && n.Dir == m.Dir && n.Addr == m.Addr && n.Major == m.Major && n.Options == m.Options
	}
	if !slices.ContainsFunc(t.Mounts, same) {
		t.Mounts = append(t.Mounts, m)
	}
	return nil
}

// shareAddresses gives a mount that has only a host's name the address that all other lines give that name. No name is ever looked up.
func (t *Table) shareAddresses() {
	byHost := map[string][]netip.Addr{}
	for _, m := range t.Mounts {
		if m.Host != "" && m.Addr.IsValid() && !slices.Contains(byHost[m.Host], m.Addr) {
			byHost[m.Host] = append(byHost[m.Host], m.Addr)
		}
	}
	for i := range t.Mounts {
		if m := &t.Mounts[i]; len(byHost[m.Host]) == 1 {
			m.Addr = byHost[m.Host][0]
		}
	}
}

// valueOf returns the value of the last option that has a name, or "".
func valueOf(options []string, name string) string {
	for _, option := range slices.Backward(options) {
		if value, ok := strings.CutPrefix(option, name+"="); ok {
			return value
		}
	}
	return ""
}

// addressOf returns an address in the form that packets show it, which has no zone.
func addressOf(text string) netip.Addr {
	addr, _ := netip.ParseAddr(strings.Trim(text, "[]")) // A host's name gives the invalid address.
	return addr.WithZone("").Unmap()
}

func majorVersion(fstype string, options []string) uint8 {
	version := cmp.Or(valueOf(options, "vers"), valueOf(options, "nfsvers"))
	switch {
	case version == "3", slices.Contains(options, "v3"):
		return 3
	case strings.HasPrefix(version, "4"), fstype == "nfs4":
		return 4
	}
	return 0
}
