package timeline

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"
	"sort"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/flows"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/format/safe"
	"github.com/nfssniff/nfssniff/internal/model"
	"github.com/nfssniff/nfssniff/internal/model/mount"
	"github.com/nfssniff/nfssniff/internal/report"
	"github.com/nfssniff/nfssniff/internal/table"
	"github.com/nfssniff/nfssniff/internal/wire"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// Builder collects the history of every file. Its memory grows with the files
// and flushes that it is given. Make one with [NewBuilder], and use it from one
// goroutine at a time.
type Builder struct {
	model     *model.Model
	mounts    *mount.Settings
	collector *summary.Collector
	calls     table.Pool[*flows.Call] // by the slots of their messages
	coming    []wire.Arrival          // in the order in which they came
	done      bool
}

// NewBuilder returns a Builder for clients that are mounted with these options,
// written as /proc/mounts shows them. An empty string means Linux's defaults.
// Given whole lines for several mounts, it applies each to its server and export.
// A near miss of a cache option, such as actimo=60, is an error.
func NewBuilder(mountOptions string) (*Builder, error) {
	mounts, err := mount.Parse(mountOptions)
	if err != nil {
		return nil, err
	}
	if len(mounts.Misspelt) > 0 {
		return nil, errors.New(mounts.Misspelt[0])
	}
	b := &Builder{mounts: mount.NewSettings(mounts)}
	b.model, err = model.New(model.Options{Mounts: b.mounts, MaxFiles: math.MaxInt}, func(catalog event.Catalog, _ event.Clock) event.Sink {
		b.collector = summary.New(catalog, summary.Options{Flushes: math.MaxInt})
		return b.collector
	})
	return b, err
}

// Warnings are sentences on where the mounts that were given do not settle the
// options of the calls. They are complete after Files, and their wording may change.
func (b *Builder) Warnings() []string {
	warnings := slices.Concat(b.mounts.Unread, report.MountDoubts(b.mounts))
	for i, warning := range warnings {
		warnings[i] = safe.Text(warning)
	}
	return warnings
}

// Add takes the next call in the order sent. The call must not be changed
// afterwards. Calls added after Files are ignored.
func (b *Builder) Add(call *flows.Call) {
	if b.done || len(call.Ops) == 0 {
		return
	}
	slot, kept := b.calls.New()
	*kept = call
	caller, callee := call.Client.As16(), call.Server.As16()
	if call.Callback() {
		caller, callee = callee, caller
	}
	arrivals := arrivalsOf(call)
	b.applyBefore(arrivals[0].Time) // No later call has a message that came before this one was sent.
	for _, a := range arrivals {
		if a.Slot != exchange.NoSlot {
			a.Slot, a.Caller, a.Callee = slot, caller, callee
		}
		at := sort.Search(len(b.coming), func(i int) bool {
			return cmp.Or(cmp.Compare(b.coming[i].At, a.At), cmp.Compare(b.coming[i].Number, a.Number)) > 0
		})
		b.coming = slices.Insert(b.coming, at, a)
	}
}

// arrivalsOf returns the messages that a Reader found for a call. If the caller made
// the call or changed its times or whether it has a reply, it makes them up
// from its fields.
func arrivalsOf(call *flows.Call) []wire.Arrival {
	arrivals, sent := *wire.Arrivals(call), call.Time.UnixNano()
	end := slices.IndexFunc(arrivals, func(a wire.Arrival) bool { return a.Kind == exchange.Reply || a.Kind == exchange.NoReply })
	if end > 0 && arrivals[0].Time-arrivals[0].Shift == sent &&
		(arrivals[end].Kind == exchange.NoReply) == (call.Status == decode.NoReply) &&
		(call.Status == decode.NoReply || max(arrivals[end].Time-arrivals[0].Time, 0) == int64(call.Duration)) {
		return arrivals
	}
	reply := exchange.Message{Kind: exchange.Reply, Time: sent + max(int64(call.Duration), 0)}
	if call.Status == decode.NoReply {
		reply.Kind, reply.Outcome = exchange.NoReply, exchange.ReplyLost
	}
	return []wire.Arrival{{Message: exchange.Message{Kind: exchange.Call, Time: sent, Flags: exchange.Opens}, At: sent}, {Message: reply, At: reply.Time}}
}

func (b *Builder) applyBefore(limit int64) {
	for ; len(b.coming) > 0 && b.coming[0].At < limit; b.coming = b.coming[1:] {
		m := &b.coming[0].Message
		if m.Slot == exchange.NoSlot {
			b.model.Apply(m, nil)
			continue
		}
		b.model.Apply(m, asItWas(&(*b.calls.At(m.Slot)).Call, b.coming[0].Asked))
		if m.Kind == exchange.Reply || m.Kind == exchange.NoReply {
			b.calls.Free(m.Slot)
		}
	}
}

// asItWas undoes what a short WRITE's reply, or that to a cut COMPOUND, has changed in the call.
func asItWas(call *decode.Call, asked wire.Asked) *decode.Call {
	if asked == (wire.Asked{}) || asked == wire.AskedOf(call) {
		return call
	}
	before := *call
	before.Ops = slices.Clone(call.Ops)
	op := before.Main()
	op.Count, op.Proc, op.Kind = asked.Count, asked.Proc, asked.Kind
	return &before
}

// Files ends the input, and returns every file that had a call, in the order
// first seen.
func (b *Builder) Files() []File {
	if !b.done {
		b.done = true
		b.applyBefore(math.MaxInt64)
		b.model.Finish()
	}
	files := []File{}
	for h := range b.collector.Histories() {
		g := h.GetAttrs
		file := File{
			Path: string(h.Path), Wait: time.Duration(h.Wait),
			GetAttrs: map[Cause]int{Expired: int(g.Expired), Open: int(g.Open), Uncached: int(g.Uncached), Invalidated: int(g.Invalidated), Other: int(g.Other)},
		}
		maps.DeleteFunc(file.GetAttrs, func(_ Cause, calls int) bool { return calls == 0 })
		for _, f := range h.Flushes {
			file.Flushes = append(file.Flushes, Flush{
				Cause: Cause(f.Cause.String()), Time: time.Unix(0, f.Time), Duration: time.Duration(f.Took), Writes: int(f.Writes), Bytes: int64(f.Bytes),
			})
		}
		files = append(files, file)
	}
	return files
}
