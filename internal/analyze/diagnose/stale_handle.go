package diagnose

import (
	"cmp"

	"github.com/nfssniff/nfssniff/internal/event"
)

// The whole export is gone if more files are stale than one rename or removal explains,
// and nearly every call since the first has failed. A few are in flight when it happens.
const (
	exportWideFiles   = 3
	exportWidePercent = 90
)

// The variants of stale-handle.
const (
	StaleFiles  Variant = "file"
	StaleExport Variant = "export"
)

// StaleHandle is the evidence of stale-handle.
type StaleHandle struct {
	CallsSince uint64       `json:"calls_since"` // the client's, from the first that failed on
	RemovedBy  event.Client `json:"removed_by"`  // the first other client that was seen to remove or replace such a file
}

// staleHandle finds calls on handles that the server no longer knows.
type staleHandle struct {
	tally
	firstAt uint64 // the client's count of calls at the first of them
	remover event.HostID
}

func (d *staleHandle) observe(c *event.Call) {
	if c.Fault != event.StaleHandle {
		return
	}
	if d.calls == 0 {
		d.firstAt = d.client.calls
	}
	d.add(c)
	d.remover = cmp.Or(d.remover, c.Details.Remover)
}

func (d *staleHandle) diagnose() Diagnosis {
	e := StaleHandle{max(d.client.calls-d.firstAt+1, d.calls), d.doctor.catalog.Client(d.remover)}
	if d.files >= exportWideFiles && d.calls*100 >= e.CallsSince*exportWidePercent {
		return Diagnosis{Variant: StaleExport, Evidence: e}
	}
	return Diagnosis{Variant: StaleFiles, Evidence: e}
}
