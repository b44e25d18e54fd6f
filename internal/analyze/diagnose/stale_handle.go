package diagnose

import (
	"fmt"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/model"
)

const exportWideFiles = 3

// staleHandle finds calls on handles that the server no longer knows.
type staleHandle struct {
	tally
	callsBefore uint64 // the client's, before the first such call
}

func (d *staleHandle) observe(ev *model.Event) {
	if ev.Status != decode.Stale {
		return
	}
	if d.calls == 0 {
		d.callsBefore = d.client.calls - 1
	}
	d.add(ev)
}

func (d *staleHandle) explain(f *Finding) bool {
	f.Title = "Stale file handle: " + d.where()
	f.Seen = units.Plural(d.calls, "call") + " failed with STALE"
	f.Likely = "It was removed or replaced on the server or by another client, while this client still held its handle"
	f.Do = "Open it again by name on ESTALE, and remove or replace files only once nobody uses them"
	f.Risk = "Writes to the old file are gone"
	if since := d.client.calls - d.callsBefore; d.files >= exportWideFiles && d.calls*10 >= since*9 {
		f.Title = fmt.Sprintf("Every handle went stale: %s", d.where())
		f.Seen += fmt.Sprintf(", of the %s sent from then on", units.Count(since))
		f.Likely = "The export was withdrawn, or its fsid changed"
		f.Do = "Export it again with a fixed fsid=, or mount it again"
		f.Risk = "Mounting again needs every process to close its files there"
	}
	return true
}
