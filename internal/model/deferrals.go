package model

import (
	"slices"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

const (
	// maxDeferrals is how many calls can wait for their outcomes at once. Past it, the oldest is given up.
	maxDeferrals = 1 << 10
	// resultTime is how long a _MSG waits for its _RES. A server sends that at once, also for a
	// lock that it has only queued, so a capture that lacks it after so long has missed it.
	resultTime = int64(5 * time.Second)
)

// deferral is a call whose outcome the server may report in a call of its own. That is
// CB_OFFLOAD for a COPY, and a _RES for one of NLM's _MSG calls. Until then it is not finished.
type deferral struct {
	held   *held
	cookie uint64    // of a _MSG
	asked  decode.Op // of a _MSG, without its slices
}

// isMessage reports whether h is one of NLM's _MSG calls, and has had no _RES.
func (h *held) isMessage() bool { return h.Program == decode.NLM && h.deferred }

// followDeferrals takes a call as it is sent. It may end the wait of an earlier one, or begin its own.
func (m *Model) followDeferrals(h *held, msg *exchange.Message, op *decode.Op) {
	if i := slices.IndexFunc(m.deferrals, func(d deferral) bool { return d.endedBy(h, op) }); i >= 0 {
		m.resolve(m.deferrals[i], msg, op.Outcome())
	}
	if op.Flags&(decode.Copies|decode.Deferred) == 0 {
		return
	}
	if len(m.deferrals) == maxDeferrals {
		m.stopDeferring(m.deferrals[0].held)
	}
	h.deferred = true
	m.deferrals = append(m.deferrals, deferral{h, tokenOf(op), decode.Op{
		Proc: op.Proc, Kind: op.Kind, Flags: op.Flags &^ decode.Deferred, Offset: op.Offset, Count: op.Count, Owner: op.Owner,
	}})
}

// endedBy reports whether a call brings the outcome of d. The capture may lack a CB_OFFLOAD, so
// a copy is also over once its client cancels it, or goes on to commit, close or copy to the file.
func (d *deferral) endedBy(h *held, op *decode.Op) bool {
	reports := op.Outcome() != decode.NoReply
	switch earlier := d.held; {
	case earlier.Client != h.Client:
		return false
	case earlier.isMessage():
		return reports && d.cookie == tokenOf(op)
	case earlier.File != h.File:
		return false
	default:
		goesOn := h.Kind == decode.KindCommit || h.Kind == decode.KindClose || op.Flags&decode.Copies != 0 || h.Proc.String() == "OFFLOAD_CANCEL"
		return reports || earlier.ended && goesOn
	}
}

// resolve gives a deferred call its outcome. A _RES is taken as the reply that a synchronous call would have had.
func (m *Model) resolve(d deferral, msg *exchange.Message, outcome decode.Status) {
	h := d.held
	switch {
	case h.isMessage():
		d.asked.Status, h.Outcome = outcome, exchange.Answered
		reply := exchange.Message{Time: msg.Time, Frame: msg.Frame}
		m.applyReply(h, &reply, &decode.Call{Status: outcome, Ops: []decode.Op{d.asked}}, 0)
		if !h.ended { // An empty reply may still come, and must change nothing.
			m.end(m.pending.Peek(h.slot))
		}
	default: // If the callback has overtaken the reply, that will set these anew.
		h.Until = max(h.Until, msg.Time)
		if outcome.Failed() {
			h.Status, h.Fault = outcome, event.OtherError
			h.details().Path = m.files.shown.Path(h.File)
		}
	}
	m.stopDeferring(h)
}

// stopDeferring lets a call finish like any other.
func (m *Model) stopDeferring(h *held) {
	m.deferrals = slices.DeleteFunc(m.deferrals, func(d deferral) bool { return d.held == h })
	h.deferred = false
	if h.ended {
		m.finish(h)
	}
}

// expireDeferrals gives up the _MSG calls whose results are overdue. At the end of the
// capture it gives up all, and a copy has then lasted until now.
func (m *Model) expireDeferrals(final bool) {
	for i := len(m.deferrals) - 1; i >= 0; i-- {
		h := m.deferrals[i].held
		switch {
		case h.isMessage() && (final || m.clock.now-h.Start > resultTime):
			m.stopDeferring(h)
		case final:
			h.Until = m.clock.now
			m.stopDeferring(h)
		}
	}
}
