// Package calllist lists calls, one row each, in the order sent.
package calllist

import (
	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// Row is one call with its reply, as every format gets it. Times are nanoseconds.
type Row struct {
	Path           []byte        // raw bytes; empty if the call has no file
	Client, Server string        // "" for the hosts past the limit on hosts
	Ops            []decode.Proc // of a COMPOUND; nil if Proc is the only one
	Call
}

// Call is the part of a row that holds no pointer.
type Call struct {
	Time    int64 // the stamp of the call's first packet, since the Unix epoch
	Since   int64 // since the first packet, on a clock with no steps back
	Latency int64 // if Timed
	Wait    int64 // the call's share of its client's wait
	Frame   uint64
	Offset  uint64 // if HasOffset
	seq     uint64

	client, server event.HostID

	XID   uint32
	UID   uint32 // if HasUID
	Bytes uint32 // if MovesData

	Program decode.Program
	Proc    decode.Proc
	Status  decode.Status // if Replied
	marks   event.Marks
	Resends uint16
	Version event.Version
	Cause   event.Cause
	kind    decode.Kind
	flags   decode.Flags
	outcome exchange.Outcome
}

// Writer writes rows in one format.
type Writer interface {
	// Write must not keep the row.
	Write(row *Row) error
	// Flush passes on what has been written so far.
	Flush() error
	// End completes the output, which may have no rows. After a failure it is not called.
	End() error
}

// set copies from an event.
func (r *Call) set(ev *event.Call, origin int64) {
	r.client, r.server = ev.Client, ev.Server
	r.Time, r.Since, r.Latency, r.Wait = ev.Start-ev.Shift, ev.Start-origin, ev.Latency(), ev.Wait
	r.Frame, r.Offset, r.seq = ev.Frame, ev.Offset, ev.Seq
	r.XID, r.UID, r.Bytes = ev.XID, ev.UID, ev.Bytes
	r.Program, r.Version, r.Proc, r.Status = ev.Program, ev.Version, ev.Proc, ev.Status
	r.flags = ev.Flags
	r.marks, r.Resends, r.Cause, r.kind, r.outcome = ev.Marks, ev.Resends, ev.Cause, ev.Kind, ev.Outcome
	if ev.Encrypted() {
		r.kind = decode.KindOther // its count and offset are hidden, not zero
	}
}

// Replied reports whether the capture holds a reply.
func (r *Row) Replied() bool { return r.Status != decode.NoReply }

// StatusName is the status as the call's version names it.
func (r *Row) StatusName() string { return event.StatusName(r.Program, r.Version, r.Status) }

// Timed reports whether the latency is known.
func (r *Row) Timed() bool { return r.marks&event.Timed != 0 }

// HasUID reports whether the call's credential names a user.
func (r *Row) HasUID() bool { return r.marks&event.HasUID != 0 }

// CauseIsGuess reports whether the cause is only likely.
func (r *Row) CauseIsGuess() bool {
	return r.Cause != event.NoCause && r.marks&event.Likely != 0
}

// Changed reports whether the reply showed a change that this client did not
// make, and whether that is known.
func (r *Row) Changed() (changed, known bool) {
	return r.marks&event.Changed != 0, r.marks&(event.Changed|event.Unchanged) != 0
}

// Delegated reports whether the call is an open that was given a delegation.
func (r *Row) Delegated() bool { return r.flags&decode.Delegated != 0 }

// CloseSeen reports whether the call is part of a flush that a CLOSE on the wire ended.
func (r *Row) CloseSeen() bool { return r.marks&event.CloseSeen != 0 }

// appendOps appends the names of all the call's operations.
func (r *Row) appendOps(b []byte, separator string) []byte {
	if len(r.Ops) == 0 {
		return append(b, r.Proc.String()...)
	}
	for i, op := range r.Ops {
		if i > 0 {
			b = append(b, separator...)
		}
		b = append(b, op.String()...)
	}
	return b
}

// MovesData reports whether the call is a read or a write.
func (r *Row) MovesData() bool { return r.kind == decode.KindRead || r.kind == decode.KindWrite }

// HasOffset reports whether the call is about a range of its file.
func (r *Row) HasOffset() bool {
	return r.MovesData() || r.kind == decode.KindCommit || r.kind == decode.KindLock || r.kind == decode.KindUnlock
}

// Transport is "tcp" or "udp".
func (r *Row) Transport() string {
	if r.marks&event.UDP != 0 {
		return "udp"
	}
	return "tcp"
}

var outcomeNames = [...]string{
	exchange.Answered:   "answered",
	exchange.Unanswered: "unanswered",
	exchange.ReplyLost:  "reply-lost",
	exchange.CutOff:     "cut-off",
	exchange.Evicted:    "evicted",
}

// Outcome says how the call ended: "answered", or why there is no reply.
func (r *Row) Outcome() string { return outcomeNames[r.outcome] }
