package calllist

import (
	"io"
	"strconv"

	"github.com/nfssniff/nfssniff/internal/format/safe"
)

const null = "null"

// NewJSON returns a writer of one JSON object a line.
func NewJSON(out io.Writer) Writer { return &lines{out: out, appendRow: appendJSON} }

func appendJSON(b []byte, r *Row) []byte {
	b = appendXID(append(b, `{"xid":"`...), r.XID)
	b = appendWord(append(b, `","program":`...), r.Program.String())
	b = appendNumber(append(b, `,"version":`...), uint64(r.Version.Major), true)
	b = appendNumber(append(b, `,"minor_version":`...), uint64(r.Version.Minor), r.Version.HasMinor)
	b = appendWord(append(b, `,"proc":`...), r.Proc.String())
	b = append(r.appendOps(append(b, `,"ops":["`...), `","`), `"]`...)
	if b = append(b, `,"status":`...); r.Replied() {
		b = appendWord(b, r.StatusName())
	} else {
		b = append(b, null...)
	}
	b = appendSeconds(append(b, `,"time":`...), r.Time)
	if b = append(b, `,"seconds":`...); r.Timed() {
		b = appendSeconds(b, r.Latency)
	} else {
		b = append(b, null...)
	}
	b = appendWord(append(b, `,"client":`...), r.Client)
	b = appendWord(append(b, `,"server":`...), r.Server)
	if b = append(b, `,"path":`...); len(r.Path) > 0 {
		b = safe.AppendJSON(b, r.Path)
	} else {
		b = append(b, null...)
	}
	b = appendWord(append(b, `,"cause":`...), r.Cause.String())
	return append(appendJSONDetails(b, r), "}\n"...)
}

func appendJSONDetails(b []byte, r *Row) []byte {
	b = strconv.AppendBool(append(b, `,"cause_guessed":`...), r.CauseIsGuess())
	b = strconv.AppendBool(append(b, `,"close_seen":`...), r.CloseSeen())
	b = append(b, `,"changed":`...)
	if changed, known := r.Changed(); known {
		b = strconv.AppendBool(b, changed)
	} else {
		b = append(b, null...)
	}
	b = appendNumber(append(b, `,"frame":`...), r.Frame, true)
	b = appendNumber(append(b, `,"uid":`...), uint64(r.UID), r.HasUID())
	b = appendNumber(append(b, `,"bytes":`...), uint64(r.Bytes), r.MovesData())
	b = appendNumber(append(b, `,"offset":`...), r.Offset, r.HasOffset())
	b = appendSeconds(append(b, `,"wait":`...), r.Wait)
	b = appendNumber(append(b, `,"resends":`...), uint64(r.Resends), true)
	b = appendWord(append(b, `,"outcome":`...), r.Outcome())
	return appendWord(append(b, `,"transport":`...), r.Transport())
}

// appendWord writes one of our own words, which need no escapes, or null for "".
func appendWord(b []byte, word string) []byte {
	if word == "" {
		return append(b, null...)
	}
	return append(append(append(b, '"'), word...), '"')
}

func appendNumber(b []byte, n uint64, known bool) []byte {
	if !known {
		return append(b, null...)
	}
	return strconv.AppendUint(b, n, 10)
}

func appendXID(b []byte, xid uint32) []byte {
	b = append(b, "0x"...)
	for shift := 28; shift >= 0; shift -= 4 {
		b = append(b, "0123456789abcdef"[xid>>shift&15])
	}
	return b
}
