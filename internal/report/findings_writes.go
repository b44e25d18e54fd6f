package report

import (
	"fmt"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/format/units"
)

const noCTO = ". nocto does not help"

func (f *Finding) closeFlush(e diagnose.CloseFlush) {
	ending := "no more writes followed"
	switch {
	case e.ClosesSeen == 1 && e.Count == 1:
		ending = "a CLOSE was seen after it"
	case e.ClosesSeen == e.Count:
		ending = "a CLOSE was seen after each"
	case e.ClosesSeen > 0:
		ending = "a CLOSE was seen after " + units.Count(e.ClosesSeen) + " of them"
	}
	f.Likely = "The client holds writes back, and close() waits until the server has them all"
	if f.Variant == diagnose.LargeFlushes {
		f.Title = fmt.Sprintf("Large write bursts at close cost %s in %s", f.cost(), f.where())
		if e.Count == 1 {
			f.Title = fmt.Sprintf("%s waits %s for a write burst at close", f.where(), f.cost())
		}
		f.Seen = fmt.Sprintf("%s in %s and %s, %s, at %s/s; %s", units.Bytes(e.Bytes), units.Plural(e.Writes, "WRITE"),
			units.Plural(e.Commits, "COMMIT"), pace(f.InFlight), units.Bytes(uint64(float64(e.Bytes)/units.Seconds(max(e.Time, 1)))), ending)
		const sooner = "Start writeback sooner (a lower vm.dirty_background_bytes)"
		f.speedUp(sooner, sooner)
		f.Do += noCTO
		return
	}
	f.Title = fmt.Sprintf("Write bursts at close cost %s over %s", f.cost(), f.where())
	f.Seen = fmt.Sprintf("%s of %s and %s on average; %s. %s were one WRITE and no COMMIT",
		units.Plural(e.Count, "flush"), units.Bytes(e.Bytes/e.Count), units.Duration(e.Time/int64(e.Count)), ending, units.Percent(e.Single, e.Count))
	together, fewer := "Write several files at once", "Write fewer, larger files"
	switch {
	case e.Count >= 2*f.Files:
		together, fewer = "Keep the file open between writes", "Keep the file open between writes"
	case f.Variant == diagnose.OverlappingFlushes:
		together = fewer
	}
	f.speedUp(together, fewer)
	f.Do += noCTO
}

func (f *Finding) syncWrites(e diagnose.SyncWrites) {
	size := "Small synchronous"
	if f.Variant == diagnose.LargeFlushes {
		size = "Synchronous"
	}
	f.Title = fmt.Sprintf("%s writes cost %s in %s", size, f.cost(), f.where())
	f.Seen = fmt.Sprintf("%s of %s on average, each made stable (%s) while the writing went on",
		units.Plural(e.Count, "flush"), units.Bytes(e.Bytes/e.Count), units.Duration(e.Time/int64(e.Count)))
	f.Likely = "O_SYNC, fsync after every record, or a sync or noac mount"
	f.Do = "Batch the records or transactions; drop O_SYNC or the sync mount option" + f.saving(fmt.Sprint("One flush in place of ", diagnose.Batch))
	f.Risk = "A crash loses the batch that was not yet flushed"
}

func (f *Finding) writeError(e diagnose.WriteError) {
	reason, cure := "The server's storage failed", "Look in the server's log"
	switch f.Variant {
	case diagnose.NoSpace:
		reason, cure = "The export is full", "Free space on the export"
	case diagnose.OverQuota:
		reason, cure = "The user is over quota", "Free space or raise the quota"
	}
	f.Title = fmt.Sprintf("Data was not saved: writing %s failed with %s", f.where(), e.Status)
	f.Seen = fmt.Sprintf("%s failed, the first with %s; the WRITEs among them held %s", units.Plural(f.Calls, "call"), e.Status, units.Bytes(e.Bytes))
	f.Likely = reason + ". write() had already succeeded, so only close() or fsync() reported it"
	f.Do = cure + ", write the data again, and make the application check close()"
	f.Risk = "An application that ignores close() believes that the data is saved"
}
