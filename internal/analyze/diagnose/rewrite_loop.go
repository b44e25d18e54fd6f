package diagnose

import (
	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

// loopingVerifiers is more new verifiers than a failover and its failback give.
const loopingVerifiers = 3

// NewVerifiers is the variant of rewrite-loop.
const NewVerifiers Variant = "new-verifiers"

// RewriteLoop is the evidence of rewrite-loop.
type RewriteLoop struct {
	Verifiers uint64 `json:"new_verifiers"` // those that had no reason
	Written   uint64 `json:"written_bytes"` // these three are the client's
	Again     uint64 `json:"written_again_bytes"`
	Committed uint64 `json:"committed_bytes"`
}

// rewriteLoop finds a write verifier that keeps changing, so that the same data is sent again and again.
type rewriteLoop struct {
	tally
	verifiers, rewrites uint64
	excuse              bool // The next new verifier has a reason: a lost connection or a failed write.
}

// isRework reports whether a call sent data a second time, or found that it must be.
func isRework(c *event.Call) bool {
	return c.Is(event.Rewritten) || c.Kind == decode.KindCommit && c.Is(event.NewVerifier)
}

func (d *rewriteLoop) observeOutage(*event.Outage) { d.excuse = true }

func (d *rewriteLoop) observe(c *event.Call) {
	d.excuse = d.excuse || c.Fault == event.DataDropped || c.Is(event.Reconnected)
	if c.Is(event.NewVerifier) {
		if !d.excuse {
			d.verifiers++
		}
		d.excuse = false
	}
	if c.Is(event.Rewritten) {
		d.rewrites++
	}
	if isRework(c) {
		d.add(c)
	}
}

func (d *rewriteLoop) diagnose() Diagnosis {
	// Each new verifier costs a write, but the capture may end before the last one's.
	if d.verifiers < loopingVerifiers || d.rewrites < loopingVerifiers-1 {
		return Diagnosis{}
	}
	l := &d.client.ledger
	return Diagnosis{Variant: NewVerifiers, Evidence: RewriteLoop{d.verifiers, l.Written, l.Again, l.Committed}}
}
