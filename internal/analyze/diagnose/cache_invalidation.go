package diagnose

import (
	"cmp"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

const (
	// A change or two is ordinary sharing. From fewRereads on they are reported if they
	// cost something, and from manyRereads on in any case.
	fewRereads  = 3
	manyRereads = 20
)

// Reread is the variant of cache-invalidation.
const Reread Variant = "reread"

// CacheInvalidation is the evidence of cache-invalidation.
type CacheInvalidation struct {
	Passes    uint64       `json:"passes"` // times that a file was read again from its start
	Bytes     uint64       `json:"bytes"`
	Recalls   uint64       `json:"recalls"`    // of delegations
	WrittenBy event.Client `json:"written_by"` // the latest other client that was seen to make such a change
}

// cacheInvalidation finds files that are read again after another client's change.
type cacheInvalidation struct {
	tally
	CacheInvalidation
	writer event.HostID
}

func (d *cacheInvalidation) observe(c *event.Call) {
	if c.Kind == decode.KindRecall {
		d.Recalls++
	}
	if !c.Is(event.Reread) {
		return
	}
	d.add(c)
	d.writer = cmp.Or(c.Writer, d.writer)
	d.Bytes += uint64(c.Bytes)
	if c.Offset == 0 {
		d.Passes++
	}
}

func (d *cacheInvalidation) diagnose() Diagnosis {
	if d.Passes < fewRereads || !d.reaches(d.Passes, manyRereads) && !d.costs(noticeable) || !d.standsOut() {
		return Diagnosis{}
	}
	e := d.CacheInvalidation
	e.WrittenBy = d.doctor.catalog.Client(d.writer)
	return Diagnosis{Variant: Reread, Evidence: e}
}
