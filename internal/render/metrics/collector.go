package metrics

import (
	"slices"
	"strings"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/report"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// Names, labels and buckets are public, and held to testdata/metrics.txt.
var (
	byPair  = labelNames[:pairLabels]
	byCall  = labelNames[:callLabels]
	byError = labelNames[:errorLabels]
	byKind  = slices.Concat(byPair, []string{"kind"})
	byCause = slices.Concat(byPair, []string{"cause"})

	callCount    = metric("calls_total", "RPC calls. A call that was sent again counts once.", byCall...)
	callErrors   = metric("call_errors_total", "Calls that the server answered with a status other than OK.", byError...)
	callDuration = metric("call_duration_seconds", "Time from a call's first packet to its reply's last.", byCall...)
	callWait     = metric("call_wait_seconds_total", "Wall time that the client waited. Calls that overlap share it.", byCall...)
	messageBytes = metric("message_bytes_total", "Bytes of calls and replies, file data included.", byCall...)
	dataBytes    = metric("data_bytes_total", "Bytes of file data read or written.", byCall...)

	wait      = metric("wait_seconds_total", "Wall time that the client waited, by whom it waited for.", slices.Concat(byPair, []string{"party"})...)
	roundTrip = metric("round_trip_seconds", "The latest estimate of the network's round trip. Absent if it is unknown.", byPair...)

	unansweredCalls = metric("unanswered_calls_total", "Calls that got no reply, where the capture would have shown one.", byPair...)
	resentCalls     = metric("resent_calls_total", "Calls that were sent more than once.", byPair...)
	disconnected    = metric("disconnected_seconds_total", "Time that the client spent trying to reconnect.", byPair...)

	outageLength = metric("outage_seconds", "How long the outage that goes on now has lasted, or 0 if there is none.", byKind...)
	outages      = metric("outages_total", "Outages that have ended.", byKind...)

	flushes           = metric("flushes_total", "Bursts of WRITEs to one file, each with its COMMITs.", byCause...)
	flushCalls        = metric("flush_calls_total", "WRITE and COMMIT calls of flushes.", byCause...)
	flushWait         = metric("flush_wait_seconds_total", "Wall time that the client waited for flushes.", byCause...)
	revalidationCalls = metric("revalidation_calls_total", "Calls that checked cached attributes.", byCause...)
	revalidationWait  = metric("revalidation_wait_seconds_total", "Wall time that the client waited for revalidations.", byCause...)

	labelOverflows = metric("label_overflows_total", `Calls and outages summed under "other" because a table of label sets was full.`, "table")
)

var (
	flushCauses        = []event.Cause{event.Close, event.Sync, event.Background}
	revalidationCauses = []event.Cause{event.Expired, event.Open, event.Uncached, event.Invalidated}
)

func metric(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("nfssniff_"+name, help, labels, nil)
}

// collector turns the latest snapshot into samples.
type collector struct {
	latest atomic.Pointer[snapshot]
}

// Describe sends nothing, which tells the registry that the metrics vary.
func (*collector) Describe(chan<- *prometheus.Desc) {}

func (c *collector) Collect(ch chan<- prometheus.Metric) {
	s, out := c.latest.Load(), scrape(ch)
	for _, r := range s.calls.rows {
		out.procedure(&r.totals, r.labels[:callLabels])
	}
	for _, r := range s.errors.rows {
		out.count(callErrors, r.totals, r.labels[:errorLabels]...)
	}
	for _, r := range s.pairs.rows {
		out.pair(&r.totals, r.labels[0], r.labels[1])
		out.outages(&r.totals, s.going[[2]string(r.labels[:pairLabels])], r.labels[0], r.labels[1])
	}
	out.count(labelOverflows, s.calls.overflow, "calls")
	out.count(labelOverflows, s.errors.overflow, "errors")
	out.count(labelOverflows, s.pairs.overflow, "pairs")
	out.health(s)
}

// scrape takes the samples of one request.
type scrape chan<- prometheus.Metric

func (out scrape) count(d *prometheus.Desc, n uint64, labels ...string) {
	out <- prometheus.MustNewConstMetric(d, prometheus.CounterValue, float64(n), labels...)
}

func (out scrape) time(d *prometheus.Desc, n nanoseconds, labels ...string) {
	out <- prometheus.MustNewConstMetric(d, prometheus.CounterValue, n.seconds(), labels...)
}

func (out scrape) procedure(t *callTotals, labels []string) {
	out.count(callCount, t.calls, labels...)
	out.count(messageBytes, t.messageBytes, labels...)
	out.count(dataBytes, t.dataBytes, labels...)
	out.time(callWait, t.wait, labels...)

	var timed uint64
	buckets := make(map[float64]uint64, len(bounds))
	for i, bound := range bounds {
		timed += t.buckets[i]
		buckets[bound.Seconds()] = timed
	}
	out <- prometheus.MustNewConstHistogram(callDuration, timed+t.buckets[len(bounds)], t.latency.seconds(), buckets, labels...)
}

// pair sends zeros too, so that rate() sees the first flush or resend.
func (out scrape) pair(t *pairTotals, client, server string) {
	out.count(unansweredCalls, t.unanswered, client, server)
	out.count(resentCalls, t.resent, client, server)
	out.time(disconnected, t.disconnected, client, server)
	for party := range event.Parties {
		out.time(wait, t.budget[party], client, server, party.String())
	}
	if t.link.Vantage != event.UnknownVantage && client != other {
		out <- prometheus.MustNewConstMetric(roundTrip, prometheus.GaugeValue, nanoseconds(t.link.RoundTrip.Nanos()).seconds(), client, server)
	}
	for _, cause := range flushCauses {
		out.count(flushes, t.causes[cause].flushes, client, server, cause.String())
		out.count(flushCalls, t.causes[cause].calls, client, server, cause.String())
		out.time(flushWait, t.causes[cause].wait, client, server, cause.String())
	}
	for _, cause := range revalidationCauses {
		out.count(revalidationCalls, t.causes[cause].calls, client, server, cause.String())
		out.time(revalidationWait, t.causes[cause].wait, client, server, cause.String())
	}
}

func (out scrape) outages(t *pairTotals, going outageLengths, client, server string) {
	for kind := range exchange.OutageKinds {
		if name := diagnose.OutageName(kind); name != "" {
			out.count(outages, t.outages[kind], client, server, name)
			out <- prometheus.MustNewConstMetric(outageLength, prometheus.GaugeValue, going[kind].seconds(), client, server, name)
		}
	}
}

var (
	packets             = metric("capture_packets_total", "Packets read.")
	droppedPackets      = metric("capture_dropped_packets_total", "Packets that the kernel dropped while capturing. Absent if the input does not say.")
	cutPackets          = metric("capture_cut_packets_total", "Packets cut by the snap length.")
	unreadablePackets   = metric("capture_unreadable_packets_total", "Packets that may hold NFS but cannot be read.", "reason")
	holes               = metric("capture_holes_total", "Runs of TCP bytes that are in no captured packet.")
	lostBytes           = metric("capture_lost_bytes_total", "TCP bytes that are in no captured packet.")
	lostReplies         = metric("capture_lost_replies_total", "Calls whose replies the capture missed.")
	repliesWithoutCall  = metric("capture_replies_without_call_total", "Replies whose calls the capture missed.")
	incompleteDatagrams = metric("capture_incomplete_datagrams_total", "IP datagrams with fragments missing.")
	unreadableCalls     = metric("capture_unreadable_calls_total", "Calls that were cut short, encrypted or malformed.")
	unknownOperations   = metric("capture_unknown_operation_calls_total", "NFSv4 calls that were read only as far as an unknown operation.")
	evictions           = metric("evictions_total", "Items given up to stay within a memory limit.", "kind")
)

func (out scrape) health(s *snapshot) {
	h := &s.Health
	out.count(packets, h.Packets)
	if s.Capture.DropsKnown {
		out.count(droppedPackets, s.Capture.Dropped)
	}
	out.count(cutPackets, h.CutPackets)
	out.count(holes, h.Holes)
	out.count(lostBytes, h.LostBytes)
	out.count(lostReplies, s.lostReplies)
	out.count(repliesWithoutCall, h.RepliesWithoutCall)
	out.count(incompleteDatagrams, h.Walk.IncompleteDatagrams)
	out.count(unreadableCalls, s.Losses.Undecoded)
	out.count(unknownOperations, s.Losses.UnknownOps)

	out.count(unreadablePackets, h.Walk.Cut, "cut_headers")
	out.count(unreadablePackets, h.Walk.Malformed, "malformed")
	for _, u := range report.Unreadables(h) {
		out.count(unreadablePackets, u.Count, strings.TrimSuffix(u.Key, "_packets"))
	}

	out.count(evictions, h.Evicted.Connections, "connections")
	out.count(evictions, h.Evicted.Calls, "calls")
	out.count(evictions, h.Evicted.Replies, "replies")
	out.count(evictions, h.Evicted.Holes, "holes")
	out.count(evictions, h.Evicted.Records, "records")
	out.count(evictions, h.Evicted.Outages, "outages")
	out.count(evictions, h.Walk.EvictedDatagrams, "datagrams")
	out.count(evictions, s.Losses.DecidedEarly, "hindsight")
	out.count(evictions, s.Losses.HostOverflow, "hosts")
}
