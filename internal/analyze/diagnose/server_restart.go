package diagnose

import (
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

const (
	// restartWindow is how soon after a lost connection a new verifier or a forgotten
	// client is put down to it. It covers a grace period, which is 90 s by default.
	restartWindow = int64(2 * time.Minute)
	// minRefusal is how long a server must refuse connections to count as stopped. One
	// that only closed an idle connection takes the next at once.
	minRefusal = int64(time.Second)
	// stallGap is the longest pause between two waits that are one stall.
	stallGap = int64(100 * time.Millisecond)
)

// The variants of server-restart.
const (
	Restarted Variant = "restarted"
	Away      Variant = "away"  // Nothing shows that the server lost its state.
	Grace     Variant = "grace" // Most of the cost is the grace period.
)

// ServerRestart is the evidence of server-restart.
type ServerRestart struct {
	Longest      int64  `json:"longest_stall"`
	Time         int64  `json:"time"` // when that began, on the packets' own clock
	StillGoing   bool   `json:"still_going"`
	Disconnected bool   `json:"disconnected"`
	Resent       uint64 `json:"resent_calls"`
	Forgotten    bool   `json:"client_forgotten"` // The server no longer knew the client.
	Graces       uint64 `json:"grace_calls"`      // that were answered GRACE
	GraceWait    int64  `json:"grace_seconds"`
	NewVerifier  bool   `json:"new_verifier"`
	// These two are 0 unless there was a new verifier.
	Again       uint64 `json:"written_again_bytes"`
	Uncommitted uint64 `json:"uncommitted_bytes"`
}

// serverRestart finds a grace period, or a lost connection after which the server had lost
// its state. A new verifier alone is no restart, for a write error also resets it.
type serverRestart struct {
	tally
	ServerRestart
	lostFrom, lostTo int64 // the latest stall, with the calls that it held up
	stalls           uint64
	verifierAt       int64
	refused          bool
	wroteBefore      bool
	sameVerifier     bool // Writes on both sides of the stall show that the server kept its state.
}

func (d *serverRestart) observeOutage(o *event.Outage) {
	if !o.Signs.Has(exchange.Disconnected) {
		return
	}
	if o.Step() == event.StepReconnect {
		d.addOutage(o)
	} else { // Its time is in a finding of its own, so it only says when the restart was.
		d.addSpan(&event.Span{Start: o.Start, Until: o.Until}, o.Step(), 0)
	}
	d.Disconnected, d.StillGoing = true, o.Ongoing
	d.refused = d.refused || o.ServerClosed && o.End-o.Start >= minRefusal
	d.stalled(&o.Span)
	d.weighVerifier()
}

func (d *serverRestart) observe(c *event.Call) {
	if c.Is(event.NewVerifier) {
		d.verifierAt = c.End
	}
	resent := c.Is(event.Reconnected)
	forgotten := (event.SeverityOf(c.Status) == event.LostSession || c.Is(event.Recovery)) && (resent || d.lostTo != 0 && c.Start-d.lostTo < restartWindow)
	d.Forgotten = d.Forgotten || forgotten && c.Status.Failed()
	if resent {
		d.Disconnected = true
		d.Resent++
	}
	if c.Status == decode.Grace {
		d.Graces++
		d.GraceWait += c.Wait
	}
	wrote := c.Status == decode.OK && (c.Kind == decode.KindWrite || c.Kind == decode.KindCommit)
	switch {
	case resent || forgotten && c.Run != 0 || c.Status == decode.Grace:
		d.add(c)
		d.stalled(&c.Span)
	case d.lostTo == 0:
		d.wroteBefore = d.wroteBefore || wrote
		return
	case c.Is(event.Rewritten) && d.NewVerifier:
		d.add(c)
	}
	d.weighVerifier()
	d.sameVerifier = d.sameVerifier || wrote && d.wroteBefore && c.End >= d.lostTo
}

// stalled adds a wait to the latest stall, or begins another.
func (d *serverRestart) stalled(s *event.Span) {
	if s.Start-d.lostTo > stallGap {
		d.lostFrom = s.Start
		d.stalls++
	}
	d.lostFrom, d.lostTo = min(d.lostFrom, s.Start), max(d.lostTo, s.Until)
	if length := d.lostTo - d.lostFrom; length >= d.Longest {
		d.Longest, d.Time = length, d.lostFrom-s.Shift
	}
}

func (d *serverRestart) weighVerifier() {
	d.NewVerifier = d.NewVerifier || d.verifierAt > d.lostFrom && d.verifierAt-d.lostTo < restartWindow
}

// found needs a call to trust a refusal. With none, the client never had a mount: see mountRefused.
func (d *serverRestart) found() bool {
	return d.NewVerifier || d.Graces > 0 || d.refused && !d.sameVerifier && d.client.calls > 0
}

func (d *serverRestart) diagnose() Diagnosis {
	e, variant := d.ServerRestart, Restarted
	switch {
	case !d.found():
		return Diagnosis{}
	case e.GraceWait*2 > d.cost:
		variant = Grace
	case e.Graces == 0 && !e.NewVerifier:
		variant = Away
	}
	if e.NewVerifier {
		e.Again, e.Uncommitted = d.client.ledger.Again, d.client.ledger.Uncommitted()
	}
	return Diagnosis{Variant: variant, Evidence: e, LosesData: e.Uncommitted > 0}
}
