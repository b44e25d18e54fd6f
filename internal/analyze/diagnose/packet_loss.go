package diagnose

import (
	"fmt"

	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/model"
)

const (
	lossyCalls = 5
	// With less than a tenth of the wait, one call in lossyShare must be affected.
	lossyShare = 200
)

// packetLoss finds calls that waited while TCP resent bytes or a window was shut.
type packetLoss struct {
	tally
	resent, shut uint64
}

func (d *packetLoss) observe(ev *model.Event) {
	if !ev.Is(model.TCPResent|model.ZeroWindow) || ev.Is(model.Reconnected) {
		return
	}
	d.add(ev)
	if ev.Is(model.TCPResent) {
		d.resent++
	}
	if ev.Is(model.ZeroWindow) {
		d.shut++
	}
}

func (d *packetLoss) explain(f *Finding) bool {
	// A healthy TCP also resends now and then, to probe for a lost tail.
	if d.calls < lossyCalls || d.cost < noticeable || !d.dominates() && d.calls*lossyShare < d.client.calls {
		return false
	}
	f.Risk = "None"
	if d.shut > d.resent {
		f.Title = fmt.Sprintf("Calls held up by full TCP windows cost %s", units.Duration(d.cost))
		f.Seen = fmt.Sprintf("A receive window was shut during %s, which took %s on average", units.Plural(d.shut, "call"), d.mean())
		f.Likely = "The receiver, usually the server, is not reading its socket fast enough"
		f.Do = "Check the server's threads, CPU and storage"
		return true
	}
	f.Title = fmt.Sprintf("Calls held up by packet loss cost %s", units.Duration(d.cost))
	f.Seen = fmt.Sprintf("TCP resent bytes during %s, which took %s on average", units.Plural(d.resent, "call"), d.mean())
	f.Likely = "The network loses or reorders packets, or a host is too busy to take them"
	f.Do = "Check the error and drop counters along the path (ip -s link, ethtool -S, the switch ports)"
	return true
}
