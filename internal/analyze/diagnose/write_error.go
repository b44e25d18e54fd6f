package diagnose

import (
	"cmp"
	"slices"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

// The variants of write-error, by the first status. ReadOnly, Permissions, StaleFiles and OtherStatus are among them.
const (
	NoSpace   Variant = "no-space"
	OverQuota Variant = "quota"
	IOError   Variant = "io"
	TooLarge  Variant = "too-large"
)

var variantOfStatus = map[string]Variant{
	"NOSPC": NoSpace, "DQUOT": OverQuota, "IO": IOError, "FBIG": TooLarge, "ROFS": ReadOnly, "STALE": StaleFiles,
	"ACCES": Permissions, "PERM": Permissions, "AUTH_ERROR": Permissions,
}

// WriteError is the evidence of write-error.
type WriteError struct {
	Status    decode.Status `json:"status"`     // the first that no retry mended
	Bytes     uint64        `json:"bytes"`      // in the WRITEs that failed and were not sent again
	RemovedBy event.Client  `json:"removed_by"` // as in StaleHandle
	Failed
}

// writeError finds data that the server refused after write() had succeeded.
type writeError struct {
	failureTally
	remover event.HostID
}

func (d *writeError) observe(c *event.Call) {
	if c.Fault == event.DataDropped {
		d.addFailure(c, failureKey{})
		d.remover = cmp.Or(d.remover, c.Details.Remover)
	}
}

func (d *writeError) diagnose() Diagnosis {
	failures, found := d.failures((*keptFailure).reachedProgram)
	if !found {
		return Diagnosis{}
	}
	first := d.kept[slices.IndexFunc(d.kept, func(f keptFailure) bool { return f.reachedProgram() })].key.status
	e := WriteError{first, d.client.ledger.Refused, d.doctor.catalog.Client(d.remover), failures}
	return Diagnosis{Variant: cmp.Or(variantOfStatus[first.String()], OtherStatus), Evidence: e, LosesData: true}
}
