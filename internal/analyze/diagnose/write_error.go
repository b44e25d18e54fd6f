package diagnose

import (
	"fmt"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/model"
)

// writeError finds data that the server refused after write() had succeeded.
type writeError struct {
	tally
	status decode.Status // the first
	bytes  uint64
}

func (d *writeError) observe(ev *model.Event) {
	if ev.Kind != decode.KindWrite && ev.Kind != decode.KindCommit ||
		ev.Status != decode.NoSpc && ev.Status != decode.DQuot && ev.Status != decode.IO {
		return
	}
	if d.calls == 0 {
		d.status = ev.Status
	}
	d.add(ev)
	d.bytes += uint64(ev.Bytes)
}

func (d *writeError) explain(f *Finding) bool {
	reason, cure := "The server's storage failed", "Look in the server's log"
	switch d.status {
	case decode.NoSpc:
		reason, cure = "The export is full", "Free space on the export"
	case decode.DQuot:
		reason, cure = "The user is over quota", "Free space or raise the quota"
	}
	f.LosesData = true
	f.Title = fmt.Sprintf("Data was not saved: writing %s failed with %s", d.where(), d.status)
	f.Seen = fmt.Sprintf("%s failed, the first with %s; the WRITEs among them held %s", units.Plural(d.calls, "call"), d.status, units.Bytes(d.bytes))
	f.Likely = reason + ". write() had already succeeded, so only close() or fsync() reported it"
	f.Do = cure + ", write the data again, and make the application check close()"
	f.Risk = "An application that ignores close() believes that the data is saved"
	return true
}
