package diagnose

import (
	"fmt"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/model"
)

const (
	// restartWindow is how soon after a lost connection a new verifier or a
	// forgotten client is put down to it.
	restartWindow = int64(2 * time.Minute)
	// minRefusal is how long a server must refuse connections to count as stopped.
	minRefusal = int64(time.Second)
	// stallGap is the longest pause between two waits that are one stall.
	stallGap = int64(100 * time.Millisecond)
)

// serverRestart finds a grace period, or a lost connection after which the server
// had lost its state. A new verifier alone is no restart: a write error also resets it.
type serverRestart struct {
	tally
	lostFrom, lostTo int64 // the latest stall, with the calls that it held up
	longest          int64
	resent           uint64
	verifierAt       int64
	refused          bool
	wroteBefore      bool
	sameVerifier     bool // writes on both sides of the stall show that the server kept its state
	newVerifier      bool
	disconnected     bool
	forgotten        bool   // the server no longer knew the client
	graces           uint64 // calls answered GRACE
	graceWait        int64
}

func (d *serverRestart) observe(ev *model.Event) {
	if ev.Is(model.NewVerifier) {
		d.verifierAt = ev.End
	}
	disconnected := ev.Is(model.Stall | model.Reconnected)
	forgotten := model.LostState(ev.Status) && (disconnected || d.lostTo != 0 && ev.Start-d.lostTo < restartWindow)
	d.disconnected, d.forgotten = d.disconnected || disconnected, d.forgotten || forgotten
	stalled := disconnected || forgotten && ev.Run != 0 || ev.Status == decode.Grace
	if stalled {
		d.lost(ev)
	}
	wrote := ev.Status == decode.OK && (ev.Kind == decode.KindWrite || ev.Kind == decode.KindCommit)
	switch {
	case d.lostTo == 0:
		d.wroteBefore = d.wroteBefore || wrote
		return
	case stalled:
	case ev.Is(model.Rewritten) && d.newVerifier:
		d.add(ev)
	}
	d.newVerifier = d.newVerifier || d.verifierAt > d.lostFrom && d.verifierAt-d.lostTo < restartWindow
	d.sameVerifier = d.sameVerifier || wrote && d.wroteBefore && ev.End >= d.lostTo
}

func (d *serverRestart) lost(ev *model.Event) {
	d.add(ev)
	if ev.Start-d.lostTo > stallGap {
		d.lostFrom = ev.Start
	}
	d.lostFrom, d.lostTo = min(d.lostFrom, ev.Start), max(d.lostTo, ev.Until)
	d.longest = max(d.longest, d.lostTo-d.lostFrom)
	d.refused = d.refused || ev.Is(model.ServerClosed) && ev.Latency() >= minRefusal
	if ev.Status == decode.Grace {
		d.graces++
		d.graceWait += ev.Wait
	}
	if ev.Is(model.Reconnected) {
		d.resent++
	}
}

func (d *serverRestart) found() bool {
	return d.newVerifier || d.graces > 0 || d.refused && !d.sameVerifier
}

// story lists what the wire showed.
func (d *serverRestart) story() string {
	grace := fmt.Sprintf("GRACE held up %s for %s", units.Plural(d.graces, "call"), units.Duration(d.graceWait))
	if !d.disconnected {
		return grace
	}
	text := "The connection was lost"
	if d.resent > 0 {
		text += fmt.Sprintf(" and %s sent again", units.Plural(d.resent, "call"))
	}
	if !d.newVerifier && d.graces == 0 {
		text += "; the server had closed or refused it"
	}
	if d.forgotten {
		text += "; then the server no longer knew the client"
	}
	if d.graces > 0 {
		text += "; then " + grace
	}
	if d.newVerifier {
		text += "; then the write verifier was new"
	}
	return text
}

func (d *serverRestart) explain(f *Finding) bool {
	if !d.found() {
		return false
	}
	f.Title = "The server restarted, and calls stalled for " + units.Duration(d.longest)
	f.Seen = d.story()
	f.Likely = "The NFS server was restarted, crashed or failed over"
	f.Do = "Look in the server's log at that time"
	f.Risk = "A hard mount waits; on a soft mount such a stall can end in I/O errors"
	if d.graces > 0 {
		f.Likely += ". It then takes no new opens or locks until clients have had time to reclaim theirs"
	} else if !d.newVerifier {
		f.Title = "The server was away, and calls stalled for " + units.Duration(d.longest)
	}
	if d.graceWait*2 > d.cost {
		f.Do += ". A shorter grace period (on Linux, grace-time and lease-time in nfs.conf) ends the stall sooner"
		f.Risk = "A client that is too slow to reclaim its locks loses them"
	}
	if ledger := &d.client.ledger; d.newVerifier && ledger.Again+ledger.Uncommitted() > 0 {
		f.Seen += fmt.Sprintf(". %s were written again, and %s stayed uncommitted", units.Bytes(ledger.Again), units.Bytes(ledger.Uncommitted()))
		if f.LosesData = ledger.Uncommitted() > 0; f.LosesData {
			f.Do += ", and check the files that were being written"
			f.Risk = "Uncommitted data may be lost, unless the client sent it again after the capture ended"
		}
	}
	return true
}
