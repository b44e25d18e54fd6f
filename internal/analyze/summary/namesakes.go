package summary

import (
	"bytes"
	"hash/maphash"
	"iter"

	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/table"
)

// namesakes finds the files that have had one path, such as a journal that is made and removed for every
// transaction. Its size follows the model's table of files. A nil one keeps every file apart.
type namesakes struct {
	names       event.Files
	first       []event.FileID           // by FileID: the file that stands for its path
	next        table.Rows[event.FileID] // a list of the others from there, which few paths have
	reused      table.Bits               // the directories in which several files may have had one name, by the one that stands for their path
	byName      table.Index
	seed        maphash.Seed
	name, other []byte
}

// newNamesakes returns nil unless the view has a row for each path.
func newNamesakes(names event.Files, view View) *namesakes {
	if !view.ByPath {
		return nil
	}
	files := names.Last() + 1
	n := &namesakes{names: names, first: make([]event.FileID, files), seed: maphash.MakeSeed()}
	n.reused.Add(0)
	for id := event.FileID(1); id < files; id++ {
		if names.IsDir(id) && n.add(id) != id {
			n.reused.Add(uint32(n.first[id]))
		}
		if !names.Current(id) {
			n.reused.Add(uint32(n.add(names.Parent(id))))
		}
	}
	return n
}

// add notes a file and the directories above it, and returns the file that stands for its path.
func (n *namesakes) add(id event.FileID) event.FileID {
	switch {
	case n == nil || id == 0:
		return id
	case n.first[id] != 0:
		return n.first[id]
	}
	n.first[id] = id
	dir := n.add(n.names.Parent(id))
	if !n.reused.Has(uint32(dir)) && !n.names.IsDir(id) {
		return id
	}
	n.name = n.appendName(n.name[:0], id)
	hash := uint32(maphash.Bytes(n.seed, n.name)) + uint32(dir)*0x9e3779b1
	first := event.FileID(n.byName.Find(hash, func(row uint32) bool {
		other := event.FileID(row)
		n.other = n.appendName(n.other[:0], other)
		return bytes.Equal(n.name, n.other) && n.first[n.names.Parent(other)] == dir &&
			n.names.IsDir(other) == n.names.IsDir(id) && n.names.Server(other) == n.names.Server(id)
	}))
	if first == 0 {
		n.byName.Add(hash, uint32(id))
		return id
	}
	n.first[id] = first
	head := n.next.At(uint32(first))
	*n.next.At(uint32(id)), *head = *head, id
	return first
}

// appendName appends what a file's path adds to that of its directory.
func (n *namesakes) appendName(dst []byte, id event.FileID) []byte {
	if n.names.Parent(id) == 0 {
		return n.names.AppendPath(dst, id)
	}
	return append(dst, n.names.Name(id)...)
}

// leader returns the file that stands for the path of one that has been added.
func (n *namesakes) leader(id event.FileID) event.FileID {
	if n == nil {
		return id
	}
	return n.first[id]
}

// of yields a file that stands for its path, and then the others that have had it.
func (n *namesakes) of(first event.FileID) iter.Seq[event.FileID] {
	return func(yield func(event.FileID) bool) {
		for id := first; id != 0; id = *n.next.Peek(uint32(id)) {
			if !yield(id) || n == nil {
				return
			}
		}
	}
}
