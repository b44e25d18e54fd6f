package exchange

import (
	"bytes"

	"github.com/nfssniff/nfssniff/internal/capture"
)

// leap is a packet whose stamp is far ahead of the clock. Either a silence ends with it, or the stamp
// is wrong, as one flipped bit makes it. Only the next packet tells, so it waits for that.
type leap struct {
	capture.Packet
	waiting bool
}

// holdLeap reports whether it keeps p for later.
func (t *Tracker) holdLeap(p *capture.Packet) bool {
	if len(p.Data) == 0 || !t.clockSet || p.Time+t.stamp.Shift-t.clock < StallTime {
		return false
	}
	t.leap = leap{*p, true}
	t.leap.Data = bytes.Clone(p.Data)
	return true
}

// releaseLeap takes the packet that was kept. If the next one's stamp goes on from before the leap, it gets that too.
func (t *Tracker) releaseLeap(next int64) {
	p, before := &t.leap.Packet, t.clock-t.stamp.Shift
	if next >= before-maxStepBack && next < p.Time-maxStepBack {
		p.Time = next
		t.health.ClockSteps++
	}
	t.leap.waiting = false
	t.take(p)
}
