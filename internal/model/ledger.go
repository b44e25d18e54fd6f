package model

import "github.com/nfssniff/nfssniff/decode"

// Ledger accounts for the safety of written data, in bytes.
type Ledger struct {
	Written   uint64 // accepted by the server, Again included
	Committed uint64 // on stable storage, by the server's word
	Again     uint64 // written a second time, after a new verifier
}

// Add takes any event.
func (l *Ledger) Add(ev *Event) {
	l.Committed += ev.Secured
	if ev.Kind == decode.KindWrite && ev.Status == decode.OK {
		l.Written += uint64(ev.Bytes)
		if ev.Is(Rewritten) {
			l.Again += uint64(ev.Bytes)
		}
	}
}

// Uncommitted is what was written, and neither committed nor written again.
func (l *Ledger) Uncommitted() uint64 { return l.Written - min(l.Again+l.Committed, l.Written) }
