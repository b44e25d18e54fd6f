package model_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model"
	"github.com/nfssniff/nfssniff/internal/model/mount"
	"github.com/nfssniff/nfssniff/internal/testkit/modeltest"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

// told is a call as the sink was told of it, with its path at the time.
type told struct {
	event.Call
	path string
	at   int64 // when it was told
}

// record is a sink that keeps everything.
type record struct {
	event.Catalog
	clock   event.Clock
	losses  event.Losses
	outages []event.Outage
	events  []told
	folded  []string
}

func (r *record) Call(ev *event.Call) {
	r.events = append(r.events, told{*ev, string(ev.AppendPath(nil, r)), r.clock.Now()})
}

func (r *record) Outage(o *event.Outage) { r.outages = append(r.outages, *o) }

func (r *record) Fold(f *event.Folding) {
	file := f.File
	r.folded = append(r.folded, r.Path(file))
}

func mounted(tb testing.TB, text string) model.Options {
	tb.Helper()
	mounts, err := mount.Parse(text)
	if err != nil {
		tb.Fatal(err)
	}
	return model.Options{Mounts: mount.NewSettings(mounts), Paths: true}
}

// start returns a model that tells r.
func (r *record) start(tb testing.TB, options model.Options) *model.Model {
	tb.Helper()
	m, err := model.New(options, func(catalog event.Catalog, clock event.Clock) event.Sink {
		r.Catalog, r.clock = catalog, clock
		return r
	})
	if err != nil {
		tb.Fatal(err)
	}
	return m
}

// finish puts the events in the order sent, and checks what holds for any capture.
func (r *record) finish(tb testing.TB, m *model.Model) {
	tb.Helper()
	m.Finish()
	r.losses = m.Losses()
	if leftovers := m.Leftovers(); leftovers != nil {
		tb.Errorf("the finished model has %q", leftovers)
	}
	slices.SortFunc(r.events, func(a, b told) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.Seq, b.Seq)) })
	checkWaitIsAUnion(tb, r)
	checkBudgetsAddUp(tb, r)
	checkFlushesCoverWrites(tb, r.events)
}

func run(tb testing.TB, source capture.Source, options model.Options) *record {
	tb.Helper()
	r := new(record)
	m := r.start(tb, options)
	m.Consume(modeltest.Messages(tb, source))
	r.finish(tb, m)
	return r
}

// spans returns those of the calls and of the outages.
func (r *record) spans() (events []event.Span) {
	for i := range r.events {
		events = append(events, r.events[i].Span)
	}
	for _, outage := range r.outages {
		events = append(events, outage.Span)
	}
	return events
}

func checkBudgetsAddUp(tb testing.TB, r *record) {
	tb.Helper()
	for _, span := range r.spans() {
		if slices.Min(span.Budget[:]) < 0 || span.Budget.Total() != span.Wait {
			tb.Fatalf("the wait of %d ns that began at %d is divided as %v", span.Wait, span.Start, span.Budget)
		}
	}
}

func checkWaitIsAUnion(tb testing.TB, r *record) {
	tb.Helper()
	events := r.spans()
	slices.SortFunc(events, func(a, b event.Span) int { return cmp.Compare(a.Start, b.Start) })
	var shares, union int64
	until := map[event.HostID]int64{}
	for _, ev := range events {
		shares += ev.Wait
		if last := max(ev.Until, ev.End+ev.Unseen.Nanos()); ev.Waited && last > until[ev.Client] {
			union += last - max(ev.Start, until[ev.Client])
			until[ev.Client] = last
		}
	}
	// A call that took long to send can be met after time has moved past its start.
	if rounding := int64(len(events)); shares > union+rounding || shares < union-union/100-rounding {
		tb.Errorf("the shares add up to %d ns, but the clients waited for %d", shares, union)
	}
}

func checkFlushesCoverWrites(tb testing.TB, events []told) {
	tb.Helper()
	var writes, inFlushes uint32
	for _, ev := range events {
		if ev.Kind == decode.KindWrite && ev.File != 0 {
			writes++
		}
		inFlushes += ev.Flush.Writes
	}
	if writes != inFlushes {
		tb.Errorf("%d WRITEs, but %d in flushes", writes, inFlushes)
	}
}

// describe joins what word says of each event of a kind, leaving out empty words.
func (r *record) describe(kind decode.Kind, word func(*told) string) string {
	var words []string
	for i := range r.events {
		if ev := &r.events[i]; ev.Kind == kind && word(ev) != "" {
			words = append(words, word(ev))
		}
	}
	return strings.Join(words, " ")
}

// lab is a capture with one server and one client that has mounted it.
type lab struct {
	*wiretest.Capture
	*wiretest.Client
	server *wiretest.Server
}

func newLab() lab {
	c := wiretest.New()
	server := c.Server("192.0.2.1", "/export")
	return lab{c, server.Mount("192.0.2.11"), server}
}

type scenario struct {
	name, mount, want string
	play              func(l lab)
}

func runScenarios(t *testing.T, kind decode.Kind, word func(*told) string, scenarios []scenario) {
	t.Helper()
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			l := newLab()
			s.play(l)
			if got := run(t, l.Source(), mounted(t, s.mount)).describe(kind, word); got != s.want {
				t.Errorf("got  %s\nwant %s", got, s.want)
			}
		})
	}
}
