package timeline

import (
	"math"
	"slices"
	"sort"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/flows"
	"github.com/nfssniff/nfssniff/internal/model"
	"github.com/nfssniff/nfssniff/internal/model/mount"
	"github.com/nfssniff/nfssniff/internal/table"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// Builder collects the history of every file. Its memory grows with the files
// and flushes that it is given. Make one with [NewBuilder], and use it from one
// goroutine at a time.
type Builder struct {
	engine  *model.Engine
	files   histories
	slots   table.Pool[*flows.Call]
	replies []exchange.Message // still to come, earliest first
	done    bool
}

// NewBuilder returns a Builder for clients that are mounted with these options,
// written as /proc/mounts shows them. An empty string means Linux's defaults.
func NewBuilder(mountOptions string) (*Builder, error) {
	options, err := mount.Parse(mountOptions)
	if err != nil {
		return nil, err
	}
	b := &Builder{files: histories{}}
	b.engine = model.New(model.Options{Mount: options, MaxFiles: math.MaxInt}, b.files)
	return b, nil
}

// Add takes the next call in the order sent. The call must not be changed
// afterwards. Calls added after Files are ignored.
func (b *Builder) Add(call *flows.Call) {
	if b.done || len(call.Ops) == 0 {
		return
	}
	m := exchange.Message{Kind: exchange.Call, Time: call.Time.UnixNano(), Caller: call.Client.As16(), Callee: call.Server.As16()}
	if call.Callback() {
		m.Caller, m.Callee = m.Callee, m.Caller
	}
	b.replyUntil(m.Time)
	slot, kept := b.slots.New()
	m.Slot, *kept = slot, call
	b.engine.Apply(&m, &call.Call)

	m.Kind, m.Time = exchange.Reply, m.Time+int64(call.Duration)
	if call.Status == decode.NoReply {
		m.Kind, m.Outcome = exchange.NoReply, exchange.ReplyLost
	}
	at := sort.Search(len(b.replies), func(i int) bool { return b.replies[i].Time > m.Time })
	b.replies = slices.Insert(b.replies, at, m)
}

// replyUntil gives the engine the replies that had come by then.
func (b *Builder) replyUntil(now int64) {
	for ; len(b.replies) > 0 && b.replies[0].Time <= now; b.replies = b.replies[1:] {
		m := &b.replies[0]
		b.engine.Apply(m, &(*b.slots.At(m.Slot)).Call)
		b.slots.Free(m.Slot)
	}
}

// Files ends the input, and returns every file that had a call, in the order
// first seen.
func (b *Builder) Files() []File {
	if !b.done {
		b.done = true
		b.replyUntil(math.MaxInt64)
		b.engine.Finish()
	}
	return b.files.list(b.engine.Tree())
}
