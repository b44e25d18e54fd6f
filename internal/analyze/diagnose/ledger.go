package diagnose

import (
	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

// Ledger accounts for the safety of written data, in bytes.
type Ledger struct {
	Written   uint64 // accepted by the server, Again included
	Committed uint64 // on stable storage, by the server's word
	Again     uint64 // written a second time, after a new verifier
	Refused   uint64 // in WRITEs that failed, after which the client dropped them
}

// Add takes any call.
func (l *Ledger) Add(c *event.Call) {
	l.Committed += c.Secured
	if c.DroppedData() {
		l.Refused += uint64(c.Bytes)
	}
	if c.Kind == decode.KindWrite && c.Status == decode.OK {
		l.Written += uint64(c.Bytes)
		if c.Is(event.Rewritten) {
			l.Again += uint64(c.Bytes)
		}
	}
}

// Uncommitted is what was written, and neither committed nor written again.
func (l *Ledger) Uncommitted() uint64 { return l.Written - min(l.Again+l.Committed, l.Written) }
