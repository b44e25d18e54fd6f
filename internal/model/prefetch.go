package model

import (
	"github.com/nfssniff/nfssniff/internal/model/tree"
	"github.com/nfssniff/nfssniff/internal/table"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// With many files, the engine's time would go into waiting for memory, so it asks
// for their rows ahead of time. Nothing here changes a result.
const (
	prefetchFrom = 1 << 13 // files; fewer stay in the cache by themselves
	lookahead    = 16      // messages between two steps of a fetch
)

// fetches are those under way: each step needs what the one before has fetched.
type fetches struct {
	hashes  []hashed
	files   []tree.FileID
	current int                        // the index of the message in its batch
	likely  [4 * lookahead]tree.FileID // by that index
}

type hashed struct {
	hash    uint32
	message int
}

// prefetchCalls takes each fetch a step further, and starts some for the messages to come.
func (e *Engine) prefetchCalls(batch *exchange.Batch, rest []exchange.Message) {
	group := func(n int) []exchange.Message {
		return rest[min(n*lookahead, len(rest)):min((n+1)*lookahead, len(rest))]
	}
	table.PrefetchAll(group(5))
	table.PrefetchAll(batch.Records(group(4)))
	if e.tree.Len() < prefetchFrom {
		return
	}
	f := &e.fetches
	for _, file := range f.files {
		e.tree.PrefetchHandle(file)
		table.Prefetch(e.view(e.files.Peek(uint32(file)).view))
	}
	f.files = f.files[:0]
	for _, h := range f.hashes {
		file := e.tree.PrefetchFile(h.hash)
		f.likely[h.message%len(f.likely)] = file
		table.Prefetch(e.files.Peek(uint32(file)))
		f.files = append(f.files, file)
	}
	f.hashes = f.hashes[:0]
	coming := group(3)
	for i := range coming {
		if m := &coming[i]; m.SubjectAt != 0 {
			hash := e.tree.PrefetchIndex(uint32(e.hosts.recentID(&m.Callee)), batch.Subject(m))
			f.hashes = append(f.hashes, hashed{hash, f.current + 3*lookahead + i})
		}
	}
}

// likelyFile returns the file that the current message is probably about, or 0.
func (f *fetches) likelyFile() tree.FileID { return f.likely[f.current%len(f.likely)] }

// prefetchQueued asks for an event that a client's queue will soon release.
func (e *Engine) prefetchQueued(q *queue) {
	const ahead = 4
	if items := q.items(); len(items) > ahead {
		table.Prefetch(e.held.At(items[ahead].row))
	}
}
