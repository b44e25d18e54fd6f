package metrics

import (
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// The codes of decode.Proc are the same in every release.
const (
	null3    decode.Proc = 1<<27 | 3<<20
	getAttr3             = null3 + 1
)

func testCounter() *counter {
	return newCounter(func(id event.HostID) netip.Addr {
		return netip.AddrFrom4([4]byte{10, 0, byte(id >> 8), byte(id)})
	})
}

func getAttr(client int, latency time.Duration) event.Call {
	return event.Call{
		Span:    event.Span{Client: event.HostID(client), Server: 1, End: int64(latency), Wait: int64(latency)},
		Program: decode.NFS, Version: event.Version{Major: 3}, Proc: getAttr3, Marks: event.Timed, Cause: event.Expired,
	}
}

func pageOf(t *testing.T, events ...event.Call) page {
	t.Helper()
	return pageFrom(t, testCounter(), events...)
}

// pageFrom is the page of a counter after these further calls.
func pageFrom(t *testing.T, c *counter, events ...event.Call) page {
	t.Helper()
	s := listen(t)
	s.counter = c
	for i := range events {
		s.counter.Call(&events[i])
	}
	publish(s, analyze.Reading{})
	return fetch(t, s)
}

func TestBucketsAndOutcomes(t *testing.T) {
	unanswered, lost := getAttr(2, 0), getAttr(2, 0)
	unanswered.Marks, unanswered.Outcome = 0, exchange.Unanswered
	lost.Marks, lost.Outcome = 0, exchange.ReplyLost
	c := testCounter()
	c.Outage(&event.Outage{Span: event.Span{Client: 2, Server: 1, End: 3e9}, Signs: exchange.Disconnected})
	p := pageFrom(t, c, getAttr(2, time.Millisecond), getAttr(2, time.Millisecond+1), getAttr(2, time.Hour), unanswered, lost)
	for bound, want := range map[string]float64{"0.0005": 0, "0.001": 1, "0.0025": 2, "60": 2, "+Inf": 3} {
		p.expect(t, want, "call_duration_seconds_bucket", "le="+bound)
	}
	p.expect(t, 3600.002, "call_duration_seconds_sum")
	p.expect(t, 3600.002, "revalidation_wait_seconds_total", "cause=expired")
	p.expect(t, 5, "calls_total", "client=10.0.0.2", "server=10.0.0.1")
	p.expect(t, 1, "unanswered_calls_total")
	p.expect(t, 1, "capture_lost_replies_total")
	p.expect(t, 3, "disconnected_seconds_total")
}

func outage(client int, signs exchange.Signs, length time.Duration, ongoing bool) event.Outage {
	return event.Outage{Span: event.Span{Client: event.HostID(client), Server: 1, Start: 1e9, End: 1e9 + int64(length)}, Signs: signs, Ongoing: ongoing}
}

func pageDuring(t *testing.T, s *Server, outages ...event.Outage) page {
	t.Helper()
	s.published = time.Time{}
	s.Update(&analyze.Moment{Outages: outages})
	return fetch(t, s)
}

func TestOutageGaugeRisesAndReturnsToZero(t *testing.T) {
	s := listen(t)
	s.counter = testCounter()
	stall := []string{"client=10.0.0.2", "server=10.0.0.1", "kind=server-stall"}
	for _, length := range []time.Duration{3 * time.Second, 8 * time.Second} { // No call of these hosts has been counted.
		p := pageDuring(t, s, outage(2, exchange.NoReplies, length, true), outage(3, exchange.DataResent, 4*time.Second, true))
		p.expect(t, length.Seconds(), "outage_seconds", stall...)
		p.expect(t, 4, "outage_seconds", "client=10.0.0.3", "kind=network-outage")
		p.expect(t, length.Seconds()+4, "outage_seconds")
		p.expect(t, 0, "outages_total")
	}
	over := outage(2, exchange.NoReplies, 9*time.Second, false)
	s.counter.Outage(&over)
	p := pageDuring(t, s, over)
	if want := `nfssniff_outage_seconds{client="10.0.0.2",kind="server-stall",server="10.0.0.1"} 0` + "\n"; !strings.Contains(string(p), want) {
		t.Errorf("there is no %s", want)
	}
	p.expect(t, 1, "outages_total", stall...)
	p.expect(t, 1, "outages_total")
	p.expect(t, 0, "disconnected_seconds_total")
}

func TestOutagesPastTheLimitShowTheLongest(t *testing.T) {
	s := listen(t)
	s.counter = testCounter()
	for client := range maxPairs {
		e := getAttr(client+1, 0)
		s.counter.Call(&e)
	}
	p := pageDuring(t, s, outage(maxPairs+1, exchange.NoReplies, 7*time.Second, true), outage(maxPairs+2, exchange.NoReplies, 4*time.Second, true))
	p.expect(t, 7, "outage_seconds", "client=other")
	p.expect(t, 0, "label_overflows_total")
}

func TestVersionsHaveTheirOwnSeries(t *testing.T) {
	const getAttr4 decode.Proc = 1<<31 | 1<<27 | 4<<20 | 9
	events := []event.Call{getAttr(2, 0)}
	for minor := range uint8(3) {
		e := getAttr(2, 0)
		e.Version, e.Proc, e.Status = event.Version{Major: 4, Minor: minor, HasMinor: true}, getAttr4, decode.Jukebox
		events = append(events, e)
	}
	p := pageOf(t, events...)
	for _, version := range []string{"3", "4.0", "4.1", "4.2"} {
		p.expect(t, 1, "calls_total", "procedure=GETATTR", "version="+version)
	}
	p.expect(t, 3, "call_errors_total", "status=DELAY")
}

func TestOverflowKeepsTotals(t *testing.T) {
	const extra = 100
	var events []event.Call
	for client := range maxCallRows + extra {
		events = append(events, getAttr(client+1, time.Millisecond))
	}
	p := pageOf(t, events...)
	p.expect(t, maxCallRows+extra, "calls_total", "procedure=GETATTR")
	p.expect(t, extra, "calls_total", "client=other", "server=other")
	p.expect(t, extra, "label_overflows_total", "table=calls")
	p.expect(t, maxCallRows+extra-maxPairs, "revalidation_calls_total", "client=other")
}

func TestEndlessStatusesAreCapped(t *testing.T) {
	const calls = 2 * maxErrorRows
	events := make([]event.Call, calls)
	for i := range events {
		events[i] = getAttr(2, 0)
		events[i].Status = decode.Status(i + 1)
	}
	p := pageOf(t, events...)
	p.expect(t, calls, "call_errors_total")
	p.expect(t, calls-maxErrorRows-(spareRows-1), "call_errors_total", "status=other", "procedure=other")
	p.expect(t, calls-maxErrorRows, "label_overflows_total", "table=errors")
}

func TestKeysWithTheSameLabelsShareASeries(t *testing.T) {
	version3, version259 := getAttr(2, 0), getAttr(2, 0)
	version3.Proc, version259.Proc = null3, null3|127<<20
	pageOf(t, version3, version259).expect(t, 2, "calls_total", "procedure=NULL")
}

func TestStalledScrapeBlocksNothing(t *testing.T) {
	s, e := &Server{counter: testCounter()}, getAttr(2, 0)
	s.counter.Call(&e)
	publish(s, analyze.Reading{})
	samples := make(chan prometheus.Metric)
	go func() {
		s.collector.Collect(samples)
		close(samples)
	}()
	<-samples
	s.counter.Call(&e)
	publish(s, analyze.Reading{})
	if calls := s.collector.latest.Load().calls.rows[0].totals.calls; calls != 2 {
		t.Errorf("published %d calls, want 2", calls)
	}
	for range samples {
		continue
	}
}

func TestEventsDoNotAllocate(t *testing.T) {
	c := testCounter()
	allocations := testing.AllocsPerRun(1, func() {
		for client := range 2 * maxCallRows {
			e := getAttr(client+1, time.Millisecond)
			e.Status = decode.Stale
			c.Call(&e)
		}
	})
	if allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func BenchmarkEvent(b *testing.B) {
	c := testCounter()
	var events [16]event.Call
	for i := range events {
		events[i] = getAttr(i+1, time.Millisecond)
	}
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		c.Call(&events[i%len(events)])
	}
}
