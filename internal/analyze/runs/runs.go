// Package runs sums up each client's runs: the stretches of work between idle gaps.
package runs

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/table"
)

// MaxEnded is how many runs are kept besides each client's latest.
const MaxEnded = 4096

// Run is one stretch of one client's work.
type Run struct {
	Work
	Number   int // from 1, by start, over all clients
	Client   event.Client
	From, To int64

	host        event.HostID
	writtenBack int64  // when its latest background write ended
	ordinal     uint32 // the events' Run
}

// List is the runs of a capture.
type List struct {
	Runs   []Run // by number
	Folded int   // old runs that are only in Total
	Total  Work
}

// Find returns a run by its number. Its error says which numbers are valid.
func (l *List) Find(number int) (*Run, error) {
	switch at := number - l.Folded - 1; {
	case at >= 0 && at < len(l.Runs):
		return &l.Runs[at], nil
	case len(l.Runs) == 0:
		return nil, fmt.Errorf("there is no run %d, nor any other", number)
	case len(l.Runs) == 1:
		return nil, fmt.Errorf("there is no run %d; the only run is %d", number, l.Runs[0].Number)
	}
	return nil, fmt.Errorf("there is no run %d; the runs are %d to %d", number, l.Folded+1, l.Folded+len(l.Runs))
}

// Options say what to keep.
type Options struct {
	Detail bool // latencies and distinct files, which only a comparison needs
}

// lastUse holds the last runs that touched and that listed one view.
type lastUse struct{ touched, listed uint32 }

// Collector is an event.Sink that accumulates a List.
type Collector struct {
	options Options
	latest  []*Run // by client
	ended   []Run  // a ring, once full
	folded  int
	old     Work // of the folded runs
	views   table.Rows[lastUse]
	files   uint64
}

// New returns an empty collector.
func New(options Options) *Collector { return &Collector{options: options} }

// Call adds one call.
func (c *Collector) Call(e *event.Call) {
	if e.Run == 0 {
		return
	}
	r := c.runOf(&e.Span)
	e = e.WithoutOutages()
	r.count(e)
	if e.Step == event.StepWriteback {
		r.Writeback += max(e.End-max(e.Start, r.writtenBack), 0)
		r.writtenBack = max(r.writtenBack, e.End)
	}
	if e.Step == event.StepList && e.View != 0 {
		if use := c.views.At(uint32(e.View)); use.listed != e.Run {
			use.listed = e.Run
			r.Listed++
		}
	}
	if c.options.Detail {
		c.detail(r, e)
	}
}

// Outage implements event.Sink.
func (c *Collector) Outage(o *event.Outage) { c.runOf(&o.Span).charge(&o.Span, o.Step()) }

func (c *Collector) detail(r *Run, e *event.Call) {
	if e.Is(event.Timed) {
		r.Steps[e.Step].latencies.Add(e.Latency() + e.Unseen.Nanos())
	}
	if use := c.views.At(uint32(e.View)); e.View != 0 && use.touched != e.Run {
		if use.touched == 0 {
			c.files++
		}
		use.touched = e.Run
		r.Files++
	}
}

// runOf returns the run that a span belongs to, which it stretches to hold the span.
func (c *Collector) runOf(e *event.Span) *Run {
	for int(e.Client) >= len(c.latest) {
		c.latest = append(c.latest, nil)
	}
	r := c.latest[e.Client]
	switch {
	case r == nil:
		r = new(Run)
		c.latest[e.Client] = r
	case r.ordinal == e.Run:
		r.From, r.To = min(r.From, e.Start), max(r.To, e.Last())
		return r
	default:
		c.retire(r)
	}
	*r = Run{From: e.Start, To: e.Last(), host: e.Client, ordinal: e.Run}
	return r
}

// settled sets Wall. Shares are rounded, so their sum can pass the span by nanoseconds.
func (r *Run) settled() Run {
	r.Wall = max(r.To-r.From, r.Wait)
	return *r
}

func (c *Collector) retire(r *Run) {
	if len(c.ended) < MaxEnded {
		c.ended = append(c.ended, r.settled())
		return
	}
	oldest := &c.ended[c.folded%MaxEnded]
	c.old.add(&oldest.Work)
	c.folded++
	*oldest = r.settled()
}

// Fold forgets views whose numbers will be used again.
func (c *Collector) Fold(f *event.Folding) {
	for _, view := range f.Views {
		c.views.Clear(uint32(view))
	}
}

// List returns the runs so far. address names a client.
func (c *Collector) List(client func(event.HostID) event.Client) List {
	l := List{Runs: slices.Clone(c.ended), Folded: c.folded}
	l.Total.add(&c.old)
	for _, r := range c.latest {
		if r != nil {
			l.Runs = append(l.Runs, r.settled())
		}
	}
	slices.SortFunc(l.Runs, func(a, b Run) int { return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.host, b.host)) })
	for i := range l.Runs {
		r := &l.Runs[i]
		r.Number, r.Client = c.folded+i+1, client(r.host)
		l.Total.add(&r.Work)
	}
	l.Total.Files = c.files
	return l
}

// Longest returns the n longest runs, by number.
func (l *List) Longest(n int) []*Run {
	picked := make([]*Run, len(l.Runs))
	for i := range l.Runs {
		picked[i] = &l.Runs[i]
	}
	slices.SortStableFunc(picked, func(a, b *Run) int { return cmp.Compare(b.Wall, a.Wall) })
	picked = picked[:min(n, len(picked))]
	slices.SortFunc(picked, func(a, b *Run) int { return a.Number - b.Number })
	return picked
}
