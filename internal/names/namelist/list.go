// Package namelist reads and writes lists of file names, and decides which
// files on the wire they apply to. docs/names.md defines the formats.
package namelist

import (
	"bytes"
	"fmt"
	"hash/maphash"
	"net/netip"

	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model/tree"
	"github.com/nfssniff/nfssniff/internal/table"
)

// maxEntries is the most paths in one list.
const maxEntries = 50_000_000

// entry is one part of a path.
type entry struct {
	inode    uint64 // 0 for a directory that has no line of its own
	parent   uint32
	name     table.Ref
	handle   table.Ref
	children uint8 // stops at 2
	root     bool  // nothing above it is of interest
	repeated bool  // its inode number cannot be told from another file's
}

// List is one file of names. It does not change once it is read.
type List struct {
	source    Source
	byHandles bool         // it is from `nfssniff names`, and not from find
	servers   []netip.Addr // that it is known to describe
	warnings  []string

	entries table.Pool[entry]
	text    table.Strings
	byKey   table.Index // by handle or by inode
	seed    maphash.Seed
}

func (l *List) warn(format string, args ...any) {
	l.warnings = append(l.warnings, l.source.Path+": "+fmt.Sprintf(format, args...))
}

func (l *List) hash(text []byte) uint32 { return uint32(maphash.Bytes(l.seed, text)) }

func inodeHash(inode uint64) uint32 { return uint32(inode * 0x9e3779b97f4a7c15 >> 32) }

func (l *List) findHandle(handle []byte) uint32 {
	return l.byKey.Find(l.hash(handle), func(row uint32) bool {
		return bytes.Equal(l.text.Get(l.entries.At(row).handle), handle)
	})
}

func (l *List) findInode(inode uint64) uint32 {
	return l.byKey.Find(inodeHash(inode), func(row uint32) bool { return l.entries.At(row).inode == inode })
}

func (l *List) path(row uint32) []byte {
	e := l.entries.At(row)
	if e.parent == 0 {
		return bytes.Clone(l.text.Get(e.name))
	}
	return event.Join(l.path(e.parent), l.text.Get(e.name))
}

// builder holds what only reading needs.
type builder struct {
	*List
	byName  table.Index
	lastDir []byte // spares most lines the walk from the top
	lastRow uint32
	tooLong int
}

// add records a path. The handle is nil in a list from find.
func (b *builder) add(path, handle []byte, inode uint64) error {
	if b.entries.Live() >= maxEntries {
		return fmt.Errorf("more than %d names; list a part of the export", maxEntries)
	}
	row := b.rowOf(path)
	if row == 0 {
		b.tooLong++
		return nil
	}
	if e := b.entries.At(row); e.inode != 0 || e.handle != 0 {
		if e.inode == inode && bytes.Equal(b.text.Get(e.handle), handle) {
			return nil
		}
		row = b.newEntry(e.parent, b.text.Get(e.name)) // The file was replaced while it was listed.
	}
	e := b.entries.At(row)
	e.inode, e.handle = inode, b.text.Add(handle)
	return nil
}

// rowOf returns the entry of a path, or 0 if the tree could not hold the path.
func (b *builder) rowOf(path []byte) uint32 {
	if bytes.Count(path, []byte("/")) >= tree.MaxDepth {
		return 0
	}
	cut := bytes.LastIndexByte(path, '/') + 1
	if dir := path[:cut]; b.lastRow == 0 || !bytes.Equal(dir, b.lastDir) {
		top := "."
		if bytes.HasPrefix(dir, []byte("/")) {
			top = "/"
		}
		row := b.child(0, []byte(top))
		for name := range bytes.SplitSeq(dir, []byte("/")) {
			row = b.descend(row, name)
		}
		b.lastDir, b.lastRow = append(b.lastDir[:0], dir...), row
	}
	return b.descend(b.lastRow, path[cut:])
}

func (b *builder) descend(dir uint32, name []byte) uint32 {
	switch {
	case dir == 0 || len(name) > table.MaxString:
		return 0
	case len(name) == 0 || string(name) == ".":
		return dir
	}
	return b.child(dir, name)
}

func (b *builder) child(dir uint32, name []byte) uint32 {
	hash := b.hash(name) + dir*0x9e3779b1
	row := b.byName.Find(hash, func(row uint32) bool {
		e := b.entries.At(row)
		return e.parent == dir && bytes.Equal(b.text.Get(e.name), name)
	})
	if row == 0 {
		row = b.newEntry(dir, name)
		b.byName.Add(hash, row)
	}
	return row
}

func (b *builder) newEntry(dir uint32, name []byte) uint32 {
	row, e := b.entries.New()
	e.parent, e.name = dir, b.text.Add(name)
	if dir != 0 {
		parent := b.entries.At(dir)
		parent.children = min(parent.children+1, 2)
	}
	return row
}

// finish finds where the listed tree begins, and indexes it.
func (b *builder) finish() {
	b.byName = table.Index{}
	repeats := 0
	for row := uint32(1); row <= b.entries.Last(); row++ {
		e := b.entries.At(row)
		parent := b.entries.At(e.parent)
		onlyLeadsHere := parent.root && parent.inode == 0 && parent.handle == 0 && parent.children == 1
		e.root = e.parent == 0 || onlyLeadsHere && e.children > 0 && len(b.path(row)) <= table.MaxString
		if handle := b.text.Get(e.handle); handle != nil {
			if b.findHandle(handle) == 0 {
				b.byKey.Add(b.hash(handle), row)
			}
		} else if e.inode != 0 && !b.indexInode(row, e) {
			repeats++
		}
	}
	if repeats > 0 {
		b.warn("directories share inode numbers with other files (%d), so the list spans file systems and "+
			"names may be wrong; run find with -xdev", repeats)
	}
	if b.tooLong > 0 {
		b.warn("skipped paths that are too deep or too long to use: %d", b.tooLong)
	}
}

// indexInode reports whether the number is new or could be that of a hard link.
func (b *builder) indexInode(row uint32, e *entry) bool {
	earlier := b.findInode(e.inode)
	if earlier == 0 {
		b.byKey.Add(inodeHash(e.inode), row)
		return true
	}
	first := b.entries.At(earlier)
	first.repeated = first.repeated || first.children > 0 || e.children > 0
	return !first.repeated
}
