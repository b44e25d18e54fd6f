package exchange

import (
	"math"
	"slices"
	"time"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/wire/packet"
)

const (
	// disorder is how far packets leave their order on a card with several queues, even if a CPU is held up between stamp and copy.
	disorder = int64(5 * time.Millisecond)
	// leastLeap is the pause after which a packet is held. Only so many fit in a second, so the copies cost nothing.
	leastLeap = int64(10 * time.Millisecond)
	// lookAhead is how many packets judge a stamp. Fewer than half as many wild ones in a row are outvoted.
	lookAhead = 16
	// longestIdle is twice the time after which Linux closes an idle connection, which it probes until then.
	longestIdle = int64(10 * time.Minute)

	noStamp = math.MinInt64
)

// leaps keeps wild stamps, as a flipped bit or a faulty tap makes them, from the clock. A stamp that
// leaves the clock may be one, or end a silence, or show that the clock was set. Only what follows tells,
// so such a packet waits, and all after it. Stamps are those of the capture, without the Tracker's shift.
type leaps struct {
	held   []capture.Packet // with heartbeats, in order
	spare  [][]byte
	walker packet.Walker // looks into held packets, and its counts are not used
}

// pass gives t the packets whose stamps are settled once p has come.
func (l *leaps) pass(t *Tracker, p *capture.Packet) {
	if len(l.held) == 0 && (p.Data == nil || follows(t, p.Time, disorder, leastLeap)) {
		t.take(p)
		return
	}
	l.hold(p)
	l.release(t, false)
}

// follows reports whether a stamp is at most so far behind the latest packet, and so far ahead of the clock.
func follows(t *Tracker, stamp, behind, ahead int64) bool {
	now := stamp + t.stamp.Shift
	return t.health.Packets > 0 && now >= t.health.Last-behind && now <= t.clock+ahead
}

func (l *leaps) hold(p *capture.Packet) {
	kept := *p
	kept.Notes = slices.Clone(p.Notes)
	if p.Data != nil {
		kept.Data = []byte{} // It is never nil, which would mean a heartbeat.
		if n := len(l.spare) - 1; n >= 0 {
			kept.Data, l.spare = l.spare[n][:0], l.spare[:n]
		}
		kept.Data = append(kept.Data, p.Data...)
	}
	l.held = append(l.held, kept)
}

// release takes the held packets as far as their stamps can be judged, or all of them at the end.
func (l *leaps) release(t *Tracker, ended bool) {
	for len(l.held) > 0 {
		p := &l.held[0]
		switch {
		case p.Data == nil, l.plausible(t):
		case ended || len(l.held) >= lookAhead:
			l.judge(t, ended)
		default:
			return
		}
		t.take(p)
		if p.Data != nil {
			l.spare = append(l.spare, p.Data)
		}
		l.held = slices.Delete(l.held, 0, 1)
	}
}

// plausible reports whether the first held stamp is so near to those on both sides that it can do no harm.
func (l *leaps) plausible(t *Tracker) bool {
	stamp, first := l.held[0].Time, t.health.Packets == 0
	switch {
	case follows(t, stamp, disorder, leastLeap):
		return true
	case len(l.held) == 1:
		return false
	}
	ahead := maxStepBack
	if l.held[len(l.held)-1].Data == nil { // The heartbeats of a live source lag, and a viewer must not wait for more packets.
		ahead = StallTime
	}
	next := &l.held[1]
	if next.Data == nil {
		return first || follows(t, stamp, maxStepBack, ahead)
	}
	return (first || follows(t, stamp, leastLeap, ahead)) && next.Time >= stamp-leastLeap && apart(stamp, next.Time) <= maxStepBack
}

// apart is the distance between two stamps, or the greatest number if that does not fit.
func apart(a, b int64) int64 { return int64(min(uint64(max(a, b))-uint64(min(a, b)), math.MaxInt64)) }
