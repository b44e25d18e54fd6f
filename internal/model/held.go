package model

import (
	"cmp"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

// held is a call or an outage that waits for its reply or for hindsight.
type held struct {
	event.Call
	distances
	stream       *stream // of a READ or WRITE, or nil
	view         *view   // the one that View numbers, or nil
	outage       *outage // nil if it is a call; otherwise only its Span is set
	claimed      uint64  // the Seq of the latest outage that has counted it
	doubtedUntil int64   // unless it is 0, the client may mend its failure until then
	owner        uint64  // of a lock, or the hash of the entry that the call names
	retryBy      int64   // unless it is 0, a retry is expected until then
	share        float64 // the running total of its client's waits when its own began or was resumed
	row          uint32  // in the backlog
	slot         uint32  // of its messages
	flush        uint32  // the flush that it belongs to, or 0

	home   event.HostID // its server by the main address, where Server is the address that it went to
	lender event.HostID // another address, if the call goes by a file of that: see trunks.borrow
	parked uint32       // one more than its place in waits.parked, or 0

	ended     bool      // it has had its reply, or never will
	deferred  bool      // its outcome may yet come in a call of the server
	finished  bool      // it has ended, and is not deferred
	foreign   bool      // its server is not that of its file, so the attributes in its reply are not the file's
	endsCopy  bool      // it is the COMMIT of a COPY
	requeued  bool      // it is parked, and in the queue again
	sharing   bool      // its wait is under way, and not paused
	mountStep mountStep // of a failure
}

// mark sets some marks if on is true.
func (h *held) mark(m event.Marks, on bool) {
	if on {
		h.Marks |= m
	}
}

// settled reports whether hindsight has no more to say of h.
func (m *Model) settled(h *held) bool {
	if !h.finished || !m.outages.knownPast(h) || m.caches.mayBeOpen(h) && m.clock.now < h.accessDue() {
		return false
	}
	if !m.retries.settle(h, false) || !m.faults.settle(h, false) || !m.flushes.settle(h, false) || !m.links.settle(h) {
		return false
	}
	return !m.options.Paths || h.File == 0 || m.clock.now-h.Start >= nameTime || m.files.tree.Named(h.File)
}

// hung reports whether h waits for a copy, or for a reply that an outage holds up, and has done so for long.
func (m *Model) hung(h *held) bool {
	return m.clock.now-h.Start >= longestHold &&
		(h.deferred || (!h.finished || m.flushes.inFlight(h)) && m.outages.ongoing(h.Client, h.Server) != nil)
}

// force settles all that it can of h with what is known so far, and reports whether that took a guess.
func (m *Model) force(h *held) (guessed bool) {
	guessed = m.flushes.undecided(h)
	m.retries.settle(h, true)
	m.faults.settle(h, true)
	m.flushes.settle(h, true)
	m.links.settle(h)
	return guessed
}

// conclude gives a settled call its cause, its step and its link. One with no reply yet is concluded again when it has.
func (m *Model) conclude(h *held) {
	if h.outage == nil {
		m.attribute(h) // Its file may have had a user since.
	} else if m.focused() {
		m.weighOutage(h.outage)
	}
	if h.finished {
		m.flushes.leave(h)
		h.Step = stepOf(h)
		h.place()
		m.outages.deduct(h)
	} else {
		h.Cause = cmp.Or(m.flushes.causeOf(h), h.Cause)
	}
	m.outages.claim(h)
}

// emit hands h to the sink.
func (m *Model) emit(h *held) {
	if h.outage != nil {
		m.outages.emit(h.outage, m.sink, m.focused())
		return
	}
	h.divide()
	m.sink.Call(&h.Call)
	m.files.unpin(h.File)
	m.files.unpin(h.Dir)
}

var stepOfKind = [256]event.Step{
	decode.KindGetAttr: event.StepRevalidate, decode.KindLookup: event.StepLookUp, decode.KindAccess: event.StepCheckAccess,
	decode.KindRead: event.StepRead, decode.KindReadLink: event.StepRead, decode.KindReadDir: event.StepList,
	decode.KindCreate: event.StepCreate, decode.KindLink: event.StepCreate, decode.KindSetAttr: event.StepSetAttributes,
	decode.KindRemove: event.StepRemove, decode.KindRename: event.StepRename,
	decode.KindOpen: event.StepOpenClose, decode.KindClose: event.StepOpenClose,
	decode.KindLock: event.StepLock, decode.KindUnlock: event.StepLock, decode.KindGranted: event.StepLock,
	decode.KindRecall: event.StepDelegation, decode.KindReturn: event.StepDelegation,
}

// stepOf says what a call was for.
func stepOf(c *held) event.Step {
	switch {
	case c.Is(event.Recovery):
		return event.StepRecover
	case c.Is(event.EndsCreate), c.Flags&decode.Creates != 0:
		return event.StepCreate
	case c.Flags&decode.Copies != 0, c.endsCopy:
		return event.StepCopy
	case c.Kind == decode.KindSetAttr && c.Flags&(decode.SetsTimes|decode.SetsSize) == decode.SetsTimes:
		return event.StepSetTimes // A truncation sets the times too, but that is not its purpose.
	case c.Cause == event.Close:
		return event.StepFlushAtClose
	case c.Cause == event.Sync:
		return event.StepSyncWrite
	case c.Cause == event.Background:
		return event.StepWriteback
	}
	return stepOfKind[c.Kind]
}
