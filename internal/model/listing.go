package model

import "github.com/nfssniff/nfssniff/decode"

// listedAtOnce is how many entries of a listing have their look-ups under way.
const listedAtOnce = 32

// listed is an entry of a listing, with the hashes of its handle and name.
type listed struct {
	decode.Entry
	handleHash, nameHash uint32
}

func (e *Engine) learnListing(h *held, op *decode.Op, dir *view) {
	n := 0
	for entry := range op.Entries {
		if len(entry.Handle) == 0 || string(entry.Name) == "." || string(entry.Name) == ".." {
			continue
		}
		l := &e.listed[n]
		l.handleHash, l.nameHash = e.tree.PrefetchIndex(uint32(h.Server), entry.Handle), e.tree.PrefetchName(dir.file, entry.Name)
		l.Entry = *entry
		if n++; n == listedAtOnce {
			e.learnListed(h, e.listed[:n], dir)
			n = 0
		}
	}
	e.learnListed(h, e.listed[:n], dir)
}

func (e *Engine) learnListed(h *held, entries []listed, dir *view) {
	for i := range entries {
		l := &entries[i]
		file := e.tree.InternHashed(l.handleHash, uint32(h.Server), l.Handle)
		_, v := e.viewOf(h.Client, file)
		e.refresh(h, v, &l.Attr, false)
		e.tree.LearnHashed(l.nameHash, dir.file, l.Name, file)
		v.namedEpoch = dir.epoch + 1
		h.Entries++
	}
}
