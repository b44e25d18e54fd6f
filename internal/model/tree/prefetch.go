package tree

import "github.com/nfssniff/nfssniff/internal/table"

// In a large tree, Intern waits three times for memory: for the index, the file
// and its handle. These methods start each fetch ahead of time, and change nothing.

// PrefetchIndex is the first step. It returns what the second needs.
func (t *Tree) PrefetchIndex(server uint32, handle []byte) (hash uint32) {
	hash = t.hash(server, handle)
	t.byHandle.Prefetch(hash)
	return hash
}

// PrefetchFile is the second step. It returns the file that the handle probably is, or 0.
func (t *Tree) PrefetchFile(hash uint32) FileID {
	id := FileID(t.byHandle.Find(hash, func(uint32) bool { return true }))
	table.Prefetch(t.file(id))
	return id
}

// PrefetchHandle is the third step.
func (t *Tree) PrefetchHandle(id FileID) { t.text.Prefetch(t.file(id).handle) }

// PrefetchName prepares for LearnHashed.
func (t *Tree) PrefetchName(dir FileID, name []byte) (hash uint32) {
	hash = t.hash(uint32(dir), name)
	t.byName.Prefetch(hash)
	return hash
}
