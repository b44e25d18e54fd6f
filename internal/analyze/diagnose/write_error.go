package diagnose

import (
	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

// The variants of write-error, by the first status.
const (
	NoSpace   Variant = "no-space"
	OverQuota Variant = "quota"
	IOError   Variant = "io"
)

var variantOfStatus = map[decode.Status]Variant{decode.NoSpc: NoSpace, decode.DQuot: OverQuota, decode.IO: IOError}

// WriteError is the evidence of write-error.
type WriteError struct {
	Status decode.Status `json:"status"` // the first
	Bytes  uint64        `json:"bytes"`  // in the WRITEs that failed
}

// writeError finds data that the server refused after write() had succeeded.
type writeError struct {
	tally
	WriteError
}

func (d *writeError) observe(c *event.Call) {
	if c.Kind != decode.KindWrite && c.Kind != decode.KindCommit || variantOfStatus[c.Status] == "" {
		return
	}
	if d.calls == 0 {
		d.Status = c.Status
	}
	d.add(c)
	d.Bytes += uint64(c.Bytes)
}

func (d *writeError) diagnose() Diagnosis {
	return Diagnosis{Variant: variantOfStatus[d.Status], Evidence: d.WriteError, LosesData: true}
}
