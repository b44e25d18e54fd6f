package diagnose

import (
	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

const (
	// reopenCalls is the least that is a loop. An ordinary command makes some dozens.
	reopenCalls = 100
	// A file counts from its third open. Every walk opens each directory, so those take more.
	fileReopens      = 3
	directoryReopens = 10
)

// The variants of getattr-reopen.
const (
	CloseToOpen    Variant = "close-to-open"   // Each open is a GETATTR.
	NoDelegation   Variant = "no-delegation"   // Each is an OPEN, and none got a delegation.
	LostDelegation Variant = "lost-delegation" // Each is an OPEN, though some got one.
)

// GetAttrReopen is the evidence of getattr-reopen.
type GetAttrReopen struct {
	Mean        int64   `json:"mean_latency"`
	Opens       uint64  `json:"open_calls"`  // the opens that are OPEN calls
	Delegations uint64  `json:"delegations"` // that those were given
	Database    bool    `json:"database"`    // The client locks or syncs files, so no cache option is safe.
	Remedy      *Remedy `json:"remedy"`
}

// reopens are those of one view that do not count yet.
type reopens struct {
	wait   float32
	count  uint8
	isOpen bool // The last was an OPEN, whose CLOSE is yet to come.
}

// getattrReopen finds the same unchanged files opened again and again.
type getattrReopen struct {
	tally
	GetAttrReopen
}

func (d *getattrReopen) observe(c *event.Call) {
	if c.Kind == decode.KindClose {
		d.observeClose(c)
		return
	}
	explicit := c.Kind == decode.KindOpen && c.Status == decode.OK
	if !c.Is(event.Unchanged) || !explicit && c.Cause != event.Open && !c.Is(event.Reopened) {
		return
	}
	least := uint8(fileReopens)
	if c.Is(event.OnDirectory) {
		least = directoryReopens
	}
	earlier, before := d.doctor.reopens.At(uint32(c.View)), d.calls
	earlier.isOpen = explicit
	if !d.hasCounted(c) {
		if earlier.count+1 < least {
			earlier.count++
			earlier.wait += float32(c.Wait)
			return
		}
		d.adjust(c.Step, int64(earlier.count), int64(earlier.wait))
	}
	d.add(c)
	if explicit {
		d.Opens += d.calls - before
	}
	if c.Flags&decode.Delegated != 0 {
		d.Delegations++
	}
}

// observeClose adds the cost of the CLOSE that a reopen makes necessary.
func (d *getattrReopen) observeClose(c *event.Call) {
	earlier := d.doctor.reopens.At(uint32(c.View))
	switch {
	case !earlier.isOpen:
	case d.hasCounted(c):
		d.adjust(c.Step, 0, c.Wait)
	default:
		earlier.wait += float32(c.Wait)
	}
	earlier.isOpen = false
}

func (d *getattrReopen) diagnose() Diagnosis {
	e := d.GetAttrReopen
	e.Mean = d.mean()
	switch {
	case !d.reaches(d.calls, reopenCalls) || !d.standsOut():
		return Diagnosis{}
	case e.Opens*2 <= d.calls:
		e.Database = d.client.database // nocto applies to every file of the mount.
		if !e.Database {
			e.Remedy = d.mildest(noCTO)
		}
		return Diagnosis{Variant: CloseToOpen, Evidence: e, Cure: d.spareAll()}
	case e.Delegations > 0:
		return Diagnosis{Variant: LostDelegation, Evidence: e, Cure: d.spareAll()}
	}
	return Diagnosis{Variant: NoDelegation, Evidence: e, Cure: d.spareAll()}
}
