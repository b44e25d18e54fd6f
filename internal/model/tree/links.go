package tree

import (
	"bytes"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/table"
)

const (
	// MaxDepth is the most directories in a path. A deeper file gets a partial path.
	MaxDepth = 512
	// MaxLinks is the most names that are remembered for one file.
	MaxLinks = 16
)

// link is one name of a file. With no directory, it is an export's whole path.
type link struct {
	dir, file event.FileID
	name      table.Ref
	next      uint32
	gone      bool  // removed on the server, and kept only because the file has no other name
	list      uint8 // the list that it is from, or 0 for the wire
}

func (t *Tree) findLink(hash uint32, dir event.FileID, name []byte) uint32 {
	return t.byName.Find(hash, func(row uint32) bool {
		l := t.links.At(row)
		return l.dir == dir && bytes.Equal(t.text.Get(l.name), name)
	})
}

// Child returns the file that has this name in dir, or 0.
func (t *Tree) Child(dir event.FileID, name []byte) event.FileID {
	return t.links.At(t.findLink(hashOf(dir, name), dir, name)).file
}

// Current reports whether the name that a file goes by still leads to it, as far as the wire shows.
func (t *Tree) Current(id event.FileID) bool { return !t.links.At(t.file(id).link).gone }

// Removed reports whether the wire has shown a file to lose its last known name.
func (t *Tree) Removed(id event.FileID) bool {
	l := t.links.At(t.file(id).link)
	return l.gone && l.list == 0 && !t.file(id).merged
}

// Mount names the root of an export, unless its whole path is already known.
func (t *Tree) Mount(id event.FileID, path []byte) {
	if id == 0 || len(path) == 0 || t.Named(id) && t.links.At(t.file(id).link).list == 0 {
		return
	}
	if trimmed := bytes.TrimRight(path, "/"); len(trimmed) > 0 {
		path = trimmed
	}
	t.file(id).kind = decode.Directory
	if t.file(id).link != 0 {
		t.dropLink(t.file(id).link)
	}
	t.addLink(0, path, id, true)
}

// Learn records that name in dir leads to id, and reports whether that was
// already known. A further name does not replace the one that a file goes by.
func (t *Tree) Learn(dir event.FileID, name []byte, id event.FileID) bool {
	return t.learn(hashOf(dir, name), dir, name, id, false)
}

func (t *Tree) learn(hash uint32, dir event.FileID, name []byte, id event.FileID, replace bool) bool {
	if dir == 0 || id == 0 || len(name) == 0 || isDots(name) {
		return false
	}
	if old := t.findLink(hash, dir, name); old != 0 {
		if t.links.At(old).file == id {
			return true
		}
		t.unlink(old)
	}
	f, parent := t.file(id), t.file(dir)
	parent.kind = decode.Directory
	if parent.depth >= MaxDepth || t.wouldCycle(dir, id) || f.countLinks(&t.links) >= MaxLinks {
		t.Refused++
		return false
	}
	if t.links.At(f.link).list != 0 {
		t.listing.yield(f, dir, name)
	}
	if f.link != 0 {
		current := t.links.At(f.link)
		// A directory has one name, so a new one means that it was moved. An
		// export's root keeps the path that it was mounted by.
		replace = current.dir != 0 && current.list == 0 && (replace || current.gone || f.kind == decode.Directory)
		if replace {
			t.former.remember(id)
			if current.gone || f.kind == decode.Directory {
				t.dropLink(f.link)
			}
		}
	}
	t.byName.Add(hash, t.addLink(dir, name, id, replace || f.link == 0))
	return false
}

// Remove records that dir no longer has this name, and returns the file that had it, or 0.
func (t *Tree) Remove(dir event.FileID, name []byte) event.FileID {
	t.Silly.forget(dir, name)
	row := t.findLink(hashOf(dir, name), dir, name)
	id := t.links.At(row).file
	if row != 0 {
		t.unlink(row)
	}
	return id
}

// Rename moves a name, and returns the file that has it, or 0 if that is unknown.
func (t *Tree) Rename(dir event.FileID, name []byte, toDir event.FileID, toName []byte) event.FileID {
	t.Silly.forget(dir, name)
	row := t.findLink(hashOf(dir, name), dir, name)
	id := t.links.At(row).file
	switch {
	case id == 0:
		t.Remove(toDir, toName)
	case t.Child(toDir, toName) != id: // Between two names of one file, a rename does nothing.
		wasCurrent := t.file(id).link == row
		t.unlink(row)
		t.learn(hashOf(toDir, toName), toDir, toName, id, wasCurrent)
	}
	return id
}

// wouldCycle reports whether id is dir or above it.
func (t *Tree) wouldCycle(dir, id event.FileID) bool {
	if t.IsLeaf(id) {
		return dir == id
	}
	for range MaxDepth + 1 {
		if dir == 0 || dir == id {
			return dir == id
		}
		dir = t.Parent(dir)
	}
	return true
}

func (f *file) countLinks(links *table.Pool[link]) (n int) {
	for row := f.link; row != 0; row = links.At(row).next {
		n++
	}
	return n
}

func (t *Tree) addLink(dir event.FileID, name []byte, id event.FileID, current bool) uint32 {
	row, l := t.links.New()
	l.dir, l.file, l.name = dir, id, t.text.Add(name)
	f := t.file(id)
	at := &f.link
	if !current {
		at = &t.links.At(f.link).next
	}
	l.next, *at = *at, row
	if dir != 0 {
		parent := t.file(dir)
		parent.children++
		f.depth = parent.depth + 1
	}
	return row
}

// unlink takes a name out of its directory. A file keeps its last name, so that
// reports can still show it.
func (t *Tree) unlink(row uint32) {
	l := t.links.At(row)
	if t.file(l.file).link == row {
		if l.next == 0 || t.wouldCycle(t.links.At(l.next).dir, l.file) {
			t.unindex(row)
			return
		}
		t.former.remember(l.file)
	}
	t.dropLink(row)
}

func (t *Tree) unindex(row uint32) {
	if l := t.links.At(row); !l.gone && l.dir != 0 {
		t.byName.Remove(hashOf(l.dir, t.text.Get(l.name)), row)
		l.gone = true
	}
}

func (t *Tree) dropLink(row uint32) {
	t.unindex(row)
	l := t.links.At(row)
	at := &t.file(l.file).link
	for *at != row {
		at = &t.links.At(*at).next
	}
	*at = l.next
	if l.dir != 0 {
		t.file(l.dir).children--
	}
	t.text.Free(l.name)
	t.links.Free(row)
}

func isDots(name []byte) bool { return string(name) == "." || string(name) == ".." }
