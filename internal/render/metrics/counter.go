package metrics

import (
	"net/netip"
	"time"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

const (
	maxPairs     = 512
	maxCallRows  = 2048
	maxErrorRows = 2048

	other = "other"
)

// bounds are the upper bounds of the latency buckets.
var bounds = [...]time.Duration{
	100 * time.Microsecond, 250 * time.Microsecond, 500 * time.Microsecond,
	time.Millisecond, 2500 * time.Microsecond, 5 * time.Millisecond,
	10 * time.Millisecond, 25 * time.Millisecond, 50 * time.Millisecond,
	100 * time.Millisecond, 250 * time.Millisecond, 500 * time.Millisecond,
	time.Second, 2500 * time.Millisecond, 10 * time.Second, time.Minute,
}

// nanoseconds is a sum of times. Years of overlapping calls would overflow an integer.
type nanoseconds float64

func (n nanoseconds) seconds() float64 { return float64(n) / float64(time.Second) }

// callTotals are those of one procedure between one client and one server.
type callTotals struct {
	calls, messageBytes, dataBytes uint64
	wait, latency                  nanoseconds
	buckets                        [len(bounds) + 1]uint64 // not cumulative
}

// pairTotals are those of one client and one server.
type pairTotals struct {
	unanswered, resent uint64
	disconnected       nanoseconds
	outages            [exchange.OutageKinds]uint64
	budget             [event.Parties]nanoseconds
	link               event.Link // of the latest call whose round trip is known
	causes             [event.Causes]causeTotals
}

type causeTotals struct {
	calls, flushes uint64
	wait           nanoseconds
}

// counter is the event.Sink behind the metrics.
type counter struct {
	event.Ignore // No metric is kept by file.
	host         func(event.HostID) netip.Addr
	pairs        *table[pairTotals]
	calls        *table[callTotals]
	errors       *table[uint64]
	lostReplies  uint64
}

func newCounter(host func(event.HostID) netip.Addr) *counter {
	c := &counter{host: host}
	c.pairs = newTable[pairTotals](maxPairs, c.describe)
	c.calls = newTable[callTotals](maxCallRows, c.describe)
	c.errors = newTable[uint64](maxErrorRows, c.describe)
	return c
}

func (c *counter) Call(e *event.Call) {
	k := key{client: e.Client, server: e.Server}
	c.pairs.at(k).add(e)
	k.program, k.version, k.proc = e.Program, e.Version, e.Proc
	c.calls.at(k).add(e)
	if e.Status.Failed() {
		k.status = e.Status
		*c.errors.at(k)++
	}
	if e.Outcome == exchange.ReplyLost {
		c.lostReplies++
	}
}

func (c *counter) Outage(o *event.Outage) {
	t := c.pairs.at(key{client: o.Client, server: o.Server})
	if o.Signs.Has(exchange.Disconnected) {
		t.disconnected += nanoseconds(o.End - o.Start)
	}
	t.outages[o.Kind()]++
	t.charge(&o.Budget)
}

func (t *pairTotals) charge(budget *event.Budget) {
	for party, wait := range budget {
		t.budget[party] += nanoseconds(wait)
	}
}

func (t *pairTotals) add(e *event.Call) {
	t.charge(&e.Budget)
	if e.Link.Vantage != event.UnknownVantage {
		t.link = e.Link
	}
	if e.Outcome == exchange.Unanswered {
		t.unanswered++
	}
	if e.Resends > 0 {
		t.resent++
	}
	cause := &t.causes[e.Cause]
	cause.calls++
	cause.wait += nanoseconds(e.Wait)
	if e.BeginsFlush() {
		cause.flushes++
	}
}

func (t *callTotals) add(e *event.Call) {
	t.calls++
	t.messageBytes += uint64(e.Traffic)
	t.wait += nanoseconds(e.Wait)
	t.dataBytes += e.Moved()
	if e.Is(event.Timed) {
		latency, bucket := time.Duration(e.Latency()), 0
		for bucket < len(bounds) && latency > bounds[bucket] {
			bucket++
		}
		t.buckets[bucket]++
		t.latency += nanoseconds(latency)
	}
}

// describe makes labels from numbers alone, so no text from the wire reaches one.
func (c *counter) describe(k key) labels {
	if k == (key{}) {
		return labels{other, other, other, other, other, other}
	}
	return labels{
		c.hostLabel(k.client), c.hostLabel(k.server),
		k.program.String(), k.version.String(), k.proc.String(), event.StatusName(k.program, k.version, k.status),
	}
}

func (c *counter) hostLabel(id event.HostID) string {
	if id == 0 {
		return other
	}
	return c.host(id).String()
}

// snapshot is all that a scrape reads. It never changes.
type snapshot struct {
	analyze.Reading
	pairs       tableCopy[pairTotals]
	calls       tableCopy[callTotals]
	errors      tableCopy[uint64]
	lostReplies uint64
	going       map[[2]string]outageLengths // by the labels of a pair
}

// outageLengths are those of the outages that go on, by kind.
type outageLengths [exchange.OutageKinds]nanoseconds

func (c *counter) snapshot(reading analyze.Reading, outages []event.Outage) *snapshot {
	going := map[[2]string]outageLengths{}
	for i := range outages {
		if o := &outages[i]; o.Ongoing {
			pair := [2]string(c.pairs.labelsOf(key{client: o.Client, server: o.Server})[:pairLabels])
			lengths := going[pair]
			lengths[o.Kind()] = max(lengths[o.Kind()], nanoseconds(o.End-o.Start))
			going[pair] = lengths
		}
	}
	return &snapshot{reading, c.pairs.copy(), c.calls.copy(), c.errors.copy(), c.lostReplies, going}
}
