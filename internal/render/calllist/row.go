// Package calllist lists calls, one row each, in the order sent.
package calllist

import (
	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// Row is one call with its reply, as every format gets it.
type Row struct {
	event.Call
	Since          int64         // nanoseconds from the first packet, on a clock with no steps back
	Path           []byte        // raw bytes; empty if the call has no file
	Client, Server string        // "" for the hosts past the limit on hosts
	Ops            []decode.Proc // of a COMPOUND; nil if Proc is the only one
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

var outcomeNames = [...]string{
	exchange.Answered:   "answered",
	exchange.Unanswered: "unanswered",
	exchange.ReplyLost:  "reply-lost",
	exchange.CutOff:     "cut-off",
	exchange.Evicted:    "evicted",
}

// statusName is the status as the call's version names it, or "" if there was no reply.
func (r *Row) statusName() string {
	if r.Status == decode.NoReply {
		return ""
	}
	return event.StatusName(r.Program, r.Version, r.Status)
}

func (r *Row) causeIsGuess() bool { return r.Cause != event.NoCause && r.Is(event.Likely) }

// movesData reports whether the call is a read or a write whose count is not hidden.
func (r *Row) movesData() bool {
	return (r.Kind == decode.KindRead || r.Kind == decode.KindWrite) && !r.Encrypted()
}

func (r *Row) hasOffset() bool {
	return r.movesData() || (r.Kind == decode.KindCommit || r.Kind == decode.KindLock || r.Kind == decode.KindUnlock) && !r.Encrypted()
}

func (r *Row) transport() string {
	if r.Is(event.UDP) {
		return "udp"
	}
	return "tcp"
}
