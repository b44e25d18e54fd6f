package exchange

import (
	"math"

	"github.com/nfssniff/nfssniff/internal/wire/packet"
)

// repairs tells the resends of one direction that mend a loss from those that were needless.
// A D-SACK says so outright (RFC 2883), but a receiver sends one for only some of them. So
// the ACK of a resend is read too: it echoes the timestamp of the copy that came first (RFC 3522).
type repairs struct {
	end, timestamp uint32 // of the resend that is being followed, if open is set
	open           bool
	foreseen       uint8  // resends whose D-SACK, if one comes, is no news
	sent           uint32 // the end of the newest data at the latest resend
	at             int64  // when the latest resend passed
}

func countUp(n *uint8) { *n = min(*n, math.MaxUint8-1) + 1 }

// resent takes a segment that d has sent again. Those that follow one before its ACK are part of the same repair.
func (d *side) resent(s *packet.Segment, now int64) {
	f, end := &d.flow, s.Seq+uint32(len(s.Payload)+s.Missing)
	r, missed := &f.repairs, after(end, f.acked)
	if missed {
		d.conn.delays.Repair += micros(now - f.progress)
	}
	f.progress, f.spoiled, f.probeAt = now, true, 0
	if after(f.acked, r.sent) { // The D-SACKs of earlier resends would have come before that ACK.
		r.foreseen = 0
	}
	r.sent, r.at = f.sent, now
	if r.open {
		countUp(&r.foreseen)
		return
	}
	countUp(&d.conn.resent)
	r.end, r.timestamp, r.open = end, s.Timestamp, missed
	if !r.open {
		d.needless()
	}
}

func (d *side) needless() {
	countUp(&d.conn.needless)
	countUp(&d.flow.repairs.foreseen)
}

// judgeResends takes an ACK of d's data.
func (d *side) judgeResends(s *packet.Segment) {
	r := &d.flow.repairs
	if r.open && !after(r.end, s.Ack) {
		if s.Timestamp != 0 && after(r.timestamp, s.Echo) {
			d.needless()
		}
		r.open = false
	}
	switch {
	case !s.DSACK:
	case r.foreseen > 0:
		r.foreseen--
	default:
		countUp(&d.conn.needless)
	}
}
