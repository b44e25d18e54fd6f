// Package calllist lists calls, one row each, in the order sent.
package calllist

import (
	"cmp"
	"unsafe"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/capture/note"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// Row is one call with its reply, as every format gets it.
type Row struct {
	event.Call
	Since          int64  // nanoseconds from the first packet, on a clock with no steps back
	Path           []byte // raw bytes; empty if the call has no file
	Client, Server string // "" for the hosts past the limit on hosts
	Machine        event.Client
	Container, Pod string        // of the caller, or ""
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

// kind says how a format writes a column.
type kind uint8

const (
	kindWord kind = iota // one of our own, or one that needs no more escapes
	kindXID
	kindText // from outside
	kindOps
	kindInteger
	kindUnsigned // may need all 64 bits
	kindBoolean
	kindSeconds
	kindTime
)

// column is one field of a row in JSON, CSV and Parquet.
type column struct {
	name string
	kind kind
	word func(*Row) string // for kindWord; "" is null
	text func(*Row) []byte // for kindText; empty is null
	// number is for integers, nanoseconds, and booleans as 0 or 1.
	number func(*Row) (n int64, known bool)
}

// dataColumns are described in docs/calls.md.
var dataColumns = []column{
	{name: "xid", kind: kindXID},
	wordColumn("program", func(r *Row) string { return r.Program.String() }),
	numberColumn("version", kindInteger, func(r *Row) (int64, bool) { return int64(r.Version.Major), true }),
	numberColumn("minor_version", kindInteger, func(r *Row) (int64, bool) { return int64(r.Version.Minor), r.Version.HasMinor }),
	wordColumn("proc", func(r *Row) string { return r.Proc.String() }),
	{name: "ops", kind: kindOps},
	wordColumn("status", (*Row).statusName),
	numberColumn("time", kindTime, func(r *Row) (int64, bool) { return r.Stamp(), true }),
	numberColumn("seconds", kindSeconds, func(r *Row) (int64, bool) { return r.Latency(), r.Is(event.Timed) }),
	wordColumn("client", func(r *Row) string { return r.Client }),
	wordColumn("server", func(r *Row) string { return r.Server }),
	{name: "path", kind: kindText, text: func(r *Row) []byte { return r.Path }},
	wordColumn("cause", func(r *Row) string { return r.Cause.String() }),
	numberColumn("cause_guessed", kindBoolean, func(r *Row) (int64, bool) { return bit(r.causeIsGuess(), true) }),
	numberColumn("close_seen", kindBoolean, func(r *Row) (int64, bool) { return bit(r.Is(event.CloseSeen), true) }),
	numberColumn("changed", kindBoolean, func(r *Row) (int64, bool) { return bit(r.Is(event.Changed), r.Is(event.Changed|event.Unchanged)) }),
	numberColumn("frame", kindInteger, func(r *Row) (int64, bool) { return int64(r.Frame), true }),
	numberColumn("uid", kindInteger, func(r *Row) (int64, bool) { return int64(r.UID), r.Is(event.HasUID) }),
	numberColumn("bytes", kindInteger, func(r *Row) (int64, bool) { return int64(r.Bytes), r.movesData() }),
	numberColumn("offset", kindUnsigned, func(r *Row) (int64, bool) { return int64(r.Offset), r.hasOffset() }),
	numberColumn("wait", kindSeconds, func(r *Row) (int64, bool) { return r.Wait, true }),
	numberColumn("resends", kindInteger, func(r *Row) (int64, bool) { return int64(r.Resends), true }),
	wordColumn("outcome", func(r *Row) string { return outcomeNames[r.Outcome] }),
	wordColumn("transport", (*Row).transport),
	numberColumn("outage_seconds", kindSeconds, func(r *Row) (int64, bool) { return r.Stalled, true }),
	numberColumn("first_frame", kindInteger, func(r *Row) (int64, bool) { return int64(r.FirstFrame()), true }),
	numberColumn("reply_frame", kindInteger, func(r *Row) (int64, bool) { return int64(r.ReplyFrame()), r.Outcome == exchange.Answered }),
	wordColumn("client_name", func(r *Row) string { return r.Machine.Name }),
	numberColumn("pid", kindInteger, func(r *Row) (int64, bool) { return int64(r.caller().PID), r.Caller != nil }),
	numberColumn("tid", kindInteger, func(r *Row) (int64, bool) { return int64(r.caller().TID), r.Caller != nil }),
	textColumn("command", func(r *Row) string { return r.caller().Command }),
	textColumn("syscall", func(r *Row) string { return r.caller().Syscall }),
	textColumn("cgroup", func(r *Row) string { return r.caller().Cgroup }),
	wordColumn("container", func(r *Row) string { return r.Container }),
	wordColumn("pod", func(r *Row) string { return r.Pod }),
	numberColumn("process_inferred", kindBoolean, func(r *Row) (int64, bool) { return bit(r.caller().Inferred, r.Caller != nil) }),
}

var noCaller note.Caller

func (r *Row) caller() *note.Caller { return cmp.Or(r.Caller, &noCaller) }

func textColumn(name string, text func(*Row) string) column {
	return column{name: name, kind: kindText, text: func(r *Row) []byte {
		s := text(r)
		return unsafe.Slice(unsafe.StringData(s), len(s)) // The writers only read it.
	}}
}

func wordColumn(name string, word func(*Row) string) column {
	return column{name: name, kind: kindWord, word: word}
}

func numberColumn(name string, k kind, number func(*Row) (int64, bool)) column {
	return column{name: name, kind: k, number: number}
}

func bit(value, known bool) (int64, bool) {
	if value {
		return 1, known
	}
	return 0, known
}
