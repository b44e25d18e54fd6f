package tree

import (
	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

// entriesAtOnce is how many entries of a READDIR have their look-ups under way.
const entriesAtOnce = 32

// hashedEntry is an entry with the hashes of its handle and its name.
type hashedEntry struct {
	decode.Entry
	handleHash, nameHash uint32
}

// LearnListing takes the entries with handles that a READDIR of dir brought. It gives each
// file to visit before it learns the name, since the attributes decide what a second name means.
// It returns the number of names, with or without handles.
func (t *Tree) LearnListing(dir event.FileID, op *decode.Op, visit func(event.FileID, *decode.Attr)) (names uint32) {
	server, n := t.Server(dir), 0
	learn := func() {
		for i := range n {
			e := &t.entries[i]
			id := t.intern(e.handleHash, server, e.Handle)
			visit(id, &e.Attr)
			t.learn(e.nameHash, dir, e.Name, id, false)
		}
		n = 0
	}
	for entry := range op.Entries {
		if isDots(entry.Name) {
			continue
		}
		names++
		t.Silly.Note(dir, entry.Name, nil, 0)
		if len(entry.Handle) == 0 {
			continue
		}
		e := &t.entries[n]
		e.Entry, e.handleHash, e.nameHash = *entry, hashOf(server, entry.Handle), hashOf(dir, entry.Name)
		t.byHandle.Prefetch(e.handleHash)
		t.byName.Prefetch(e.nameHash)
		n++
		if n == entriesAtOnce {
			learn()
		}
	}
	learn()
	return names
}
