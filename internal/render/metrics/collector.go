package metrics

import (
	"slices"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/nfssniff/nfssniff/internal/event"
)

// Names, labels and buckets are public, and held to testdata/metrics.txt.
var (
	byPair  = labelNames[:pairLabels]
	byCall  = labelNames[:callLabels]
	byError = labelNames[:errorLabels]
	byCause = slices.Concat(byPair, []string{"cause"})

	callCount    = metric("calls_total", "RPC calls. A call that was sent again counts once.", byCall...)
	callErrors   = metric("call_errors_total", "Calls that the server answered with a status other than OK.", byError...)
	callDuration = metric("call_duration_seconds", "Time from a call's first packet to its reply's last.", byCall...)
	callWait     = metric("call_wait_seconds_total", "Wall time that the client waited. Calls that overlap share it.", byCall...)
	messageBytes = metric("message_bytes_total", "Bytes of calls and replies, file data included.", byCall...)
	dataBytes    = metric("data_bytes_total", "Bytes of file data read or written.", byCall...)

	unansweredCalls = metric("unanswered_calls_total", "Calls that got no reply, where the capture would have shown one.", byPair...)
	resentCalls     = metric("resent_calls_total", "Calls that were sent more than once.", byPair...)
	disconnected    = metric("disconnected_seconds_total", "Time that the client spent trying to reconnect.", byPair...)

	flushes           = metric("flushes_total", "Bursts of WRITEs to one file, each with its COMMITs.", byCause...)
	flushCalls        = metric("flush_calls_total", "WRITE and COMMIT calls of flushes.", byCause...)
	flushWait         = metric("flush_wait_seconds_total", "Wall time that the client waited for flushes.", byCause...)
	revalidationCalls = metric("revalidation_calls_total", "Calls that checked cached attributes.", byCause...)
	revalidationWait  = metric("revalidation_wait_seconds_total", "Wall time that the client waited for revalidations.", byCause...)

	labelOverflows = metric("label_overflows_total", `Calls and outages summed under "other" because a table of label sets was full.`, "table")
)

var (
	flushCauses        = []event.Cause{event.Close, event.Sync, event.Background}
	revalidationCauses = []event.Cause{event.Expired, event.Open, event.Uncached}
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
