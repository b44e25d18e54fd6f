package diagnose

import (
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

// A wait matters if it is a tenth of the time that the work took, and long enough to be worth a cure.
const (
	// leastWait is about what mounting and a short command take.
	leastWait = int64(500 * time.Millisecond)
	// longSurplus matters however long the client went on working without waiting, since someone sat through it.
	longSurplus = int64(2 * time.Second)
)

// client is what is known of one client apart from its findings.
type client struct {
	id        event.HostID
	calls     uint64 // to NFS
	ledger    Ledger
	lastBulk  int64      // when its latest READ, WRITE or COMMIT ended
	detectors []detector // by kind; each is nil until it has something to look at
	forecast  forecast
	burden
	storage  storage
	database bool   // It locks a file, or keeps syncing.
	syncs    uint64 // flushes that it waited for and then wrote on

	server    event.HostID // of its latest call that had a round trip
	leastTrip int64        // to that server
}

func (c *client) add(call *event.Call) {
	c.burden.add(&call.Span)
	c.forecast.add(call)
	c.storage.add(call)
	if call.IsNFS() {
		c.calls++
	}
	if call.Bytes > 0 || call.Kind == decode.KindCommit {
		c.ledger.Add(call)
		c.lastBulk = max(c.lastBulk, call.End)
	}
	if trip := call.Link.RoundTrip.Nanos(); call.Link.Vantage != event.UnknownVantage && (call.Server != c.server || trip < c.leastTrip) {
		c.server, c.leastTrip = call.Server, trip
	}
}

func (c *client) findings(discount uint64) (found []Finding) {
	for _, each := range c.detectors {
		if each == nil || each.counts().to == 0 {
			continue
		}
		if diagnosis := each.diagnose(); diagnosis.Variant != "" {
			found = append(found, each.finding(diagnosis))
		}
	}
	if c.matters(discount) {
		found = append(found, c.remainders(found)...)
	}
	raiseLimits(found, c.wholeBudget())
	return found
}

// restart returns the client's server-restart, or nil if it has none.
func (c *client) restart() *serverRestart {
	for _, each := range c.detectors {
		if restart, ok := each.(*serverRestart); ok && restart.found() {
			return restart
		}
	}
	return nil
}

func (c *client) wholeBudget() (all event.Budget) {
	for step, d := range c.detectors[firstStep:][:event.Steps] {
		if d != nil && event.Step(step) != event.StepReconnect { // An outage says nothing of the rest of the time.
			all.Add(&d.counts().budget)
		}
	}
	return all
}

// burden weighs a client's wait against the time that its work took.
type burden struct {
	wait, work int64 // The work leaves out the gaps between runs.
	// surplus is the wait beyond a tenth of the time, since it was last within that. Its
	// peak tells one slow job from many small waits, and finds it in a long quiet capture.
	surplus, peak int64
	end           int64
	run           uint32
}

func (b *burden) add(s *event.Span) {
	if s.Run == 0 {
		return
	}
	if s.Run != b.run {
		b.surplus = max(b.surplus-(s.Start-b.end)/mainShare, 0)
		b.run, b.end = s.Run, s.Start
	}
	passed := max(s.Last()-b.end, 0)
	b.wait += s.Wait
	b.work += passed
	b.end += passed
	b.surplus = max(b.surplus+s.Wait-passed/mainShare, 0)
	b.peak = max(b.peak, b.surplus)
}

// skip takes a span that is neither wait nor work.
func (b *burden) skip(s *event.Span) {
	b.add(&event.Span{Start: s.Start, End: s.Start, Run: s.Run})
	b.end = max(b.end, s.End)
}

func (b *burden) matters(discount uint64) bool {
	least := leastWait / int64(discount)
	return b.peak >= longSurplus || b.wait >= least && b.peak >= least/2 && b.wait*mainShare >= b.work
}
