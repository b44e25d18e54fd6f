package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/capture/note"
	"github.com/nfssniff/nfssniff/internal/event"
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
	if f.CauseSeen {
		f.Certain, ending = true, "the kernel shows the program waiting for them"
	}
	at, keepOpen := "at close", "Keep the file open between writes"
	if syscall := flushedBy(&f.Finding); syscall != "" {
		f.Likely = "The client holds writes back, and " + syscall + " waits until the server has them all, as close() would otherwise"
		if e.Count >= 2*f.Files { // The file may well stay open.
			at, keepOpen = "in "+syscall, "Call "+syscall+" once, after the last write"
		}
	}
	switch {
	case e.Most(e.ByDirectIO):
		f.Likely = "O_DIRECT: the program waits for each write, and then closes the file"
	case e.Most(e.ByLock):
		f.Likely = "The client holds writes back, and the unlock before the close waits until the server has them all"
		ending += ". A lock or an unlock of the file followed " + ofFlushes(e.ByLock, e.Count)
		keepOpen = "Keep the file open and hold its lock across several writes"
	}
	if f.Variant == diagnose.LargeFlushes {
		f.Title = fmt.Sprintf("Large write bursts %s cost %s in %s", at, f.cost(), f.where())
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
	f.Title = fmt.Sprintf("Write bursts %s cost %s over %s", at, f.cost(), f.where())
	f.Seen = fmt.Sprintf("%s of %s and %s on average; %s. %s were one WRITE and no COMMIT",
		units.Plural(e.Count, "flush"), units.Bytes(e.Bytes/e.Count), units.Duration(e.Time/int64(e.Count)), ending, units.Percent(e.Single, e.Count))
	together, fewer := "Write several files at once", "Write fewer, larger files"
	switch {
	case e.Count >= 2*f.Files:
		together, fewer = keepOpen, keepOpen
	case f.Variant == diagnose.OverlappingFlushes:
		together = fewer
	}
	f.speedUp(together, fewer)
	f.Do += noCTO
}

// flushedBy names the system call that has most of a finding's cost, unless that is unknown or closes the file.
func flushedBy(f *diagnose.Finding) string {
	if len(f.Processes) == 0 {
		return ""
	}
	p := f.Processes[0]
	if 2*p.SyscallCost <= f.Cost || slices.Contains([]string{note.Close, note.Exit, note.Exec}, p.Syscall) {
		return ""
	}
	return syscallName(p.Syscall)
}

func (f *Finding) syncWrites(e diagnose.SyncWrites) {
	size := "Small synchronous"
	if f.Variant == diagnose.LargeFlushes {
		size = "Synchronous"
	}
	f.Title = fmt.Sprintf("%s writes cost %s in %s", size, f.cost(), f.where())
	f.Seen = fmt.Sprintf("%s of %s on average, each made stable (%s) while the writing went on",
		units.Plural(e.Count, "flush"), units.Bytes(e.Bytes/e.Count), units.Duration(e.Time/int64(e.Count)))
	if e.ByLock > 0 {
		f.Seen += ". A lock or an unlock of the file followed " + ofFlushes(e.ByLock, e.Count)
	}
	if e.ByStat > 0 {
		f.Seen += ". A GETATTR of the file followed " + ofFlushes(e.ByStat, e.Count) + " at once"
	}
	if e.ByDirectIO > 0 {
		f.Seen += ". The WRITEs of " + ofFlushes(e.ByDirectIO, e.Count) + " asked for no attributes, as under O_DIRECT"
	}
	var likely, cures phrases
	f.Risk = "A crash loses the batch that was not yet flushed"
	shown := func(flushes uint64, why, cure, risk string) {
		if e.Explains(flushes) {
			likely, cures = append(likely, why), append(cures, cure)
			f.Risk += risk
		}
	}
	switch e.Option {
	case "noac":
		shown(e.ByMount, "The mount has noac, which sends each write at once", "mount without noac or sync, and with actimeo=0 after the other options, which still caches no attributes", laterWrites)
	case "sync":
		shown(e.ByMount, "The mount has sync, which sends each write at once", "mount without sync", laterWrites)
	default:
		shown(e.ByMount, "The mount has sync or noac, which send each write at once", "mount without sync, and with actimeo=0 in place of any noac", laterWrites)
	}
	shown(e.ByDirectIO, "O_DIRECT, which sends each write at once: no other WRITE of Linux looks like these", "open the file without O_DIRECT", "")
	shown(e.ByFsync, "The program calls fsync(), or its like, after each piece", "call fsync once for several records or transactions", "")
	shown(e.ByWrite, "Each write() waits for the server, as under O_SYNC, O_DSYNC or O_DIRECT", "open the file without those flags", "")
	shown(e.ByLock, "The program locks the file for each record, and Linux flushes a file at every lock and unlock",
		"hold the lock across several records, or give each writer a file of its own", ". Others wait longer for the lock")
	shown(e.ByStat, "A stat follows each write, and Linux flushes a file to get its times right", "stat the file less often, or ask statx only for its size", "")
	if len(likely) == 0 {
		f.Likely, f.Do = unshownSyncs(e)
	} else {
		f.Likely, f.Certain = likely.sentences(), f.CauseSeen
		if !f.Certain {
			f.Likely += ". An fsync or O_SYNC would not show, and may be there as well"
		}
		f.Do = upperFirst(strings.Join(cures, "; and "))
		if !e.Explains(e.ByLock) && !e.Explains(e.ByStat) && !e.Explains(e.ByFsync) {
			f.Do += ". Or write several records at a time"
		}
	}
	f.Do += f.saving(fmt.Sprint("One flush in place of ", diagnose.Batch))
}

const laterWrites = ". Other clients see the data only after a close or an fsync"

// ofFlushes is like "each" or "20 of them".
func ofFlushes(some, all uint64) string {
	if some == all {
		return "each"
	}
	return units.Count(some) + " of them"
}

// unshownSyncs is what is likely, and the cure, where the wire does not show what forced the flushes.
func unshownSyncs(e diagnose.SyncWrites) (likely, cure string) {
	likely = "O_SYNC, O_DIRECT, or an fsync or a stat after every record"
	cure = "Batch the records or transactions; drop O_SYNC or O_DIRECT"
	if e.Option != "async" {
		likely += "; or a sync or noac mount"
		cure += ", or the sync mount option (noac implies it)"
	}
	likely += ". The wire does not show which"
	if e.ByLock+e.ByStat+e.ByDirectIO > 0 {
		likely += " for the other flushes"
	}
	if e.Most(e.ByHiddenClose) {
		likely += ". Under the file's delegation, closing it after each record would look the same"
		cure += "; keep the file open"
	}
	return likely, cure
}

func (f *Finding) writeError(e diagnose.WriteError) {
	first := &diagnose.Failure{Status: e.Status.String()}
	if at := slices.IndexFunc(e.Failures, func(x diagnose.Failure) bool { return x.Status == first.Status }); at >= 0 {
		first = &e.Failures[at]
	}
	why := reason{"The server turned the data down", serverLog}
	switch words := statusWords[first.Status]; {
	case words.cure != "":
		why = reason{words.likely, words.cure}
	case first.Status == "STALE":
		why = reason{"The file was removed or replaced from elsewhere while it was open, or the export was withdrawn", "Find out who removed it"}
	case event.SeverityOf(e.Status) == event.Forbidden:
		why = whyDenied(first)
	}
	f.Title = fmt.Sprintf("Data was not saved: writing %s failed with %s", f.which(), e.Status)
	status := explained(e.Status.String(), first.AuthError)
	f.Seen = units.Plural(f.Calls, "call") + " failed with " + status
	if first.Calls < f.Calls && f.Calls > 1 {
		f.Seen = units.Plural(f.Calls, "call") + " failed, the first with " + status
	}
	if e.Bytes > 0 {
		f.Seen += fmt.Sprintf(". The client dropped the %s that it was writing", units.Bytes(e.Bytes))
	}
	if f.Files == 0 {
		f.Title = "Data was not saved: writing failed with " + e.Status.String()
		f.Seen += ". The capture does not show to which file"
	}
	f.Likely = why.likely + ". Unless the file is written synchronously, write() had already succeeded, so only close() or fsync() reported it"
	f.Do = why.cure + ". Then write the data again, and make the application check close()"
	f.harm("An application that ignores close() believes that the data is saved")
}

func (f *Finding) rewriteLoop(e diagnose.RewriteLoop) {
	f.Title = fmt.Sprintf("The same data is written again and again to %s, which costs %s", f.where(), f.cost())
	f.Seen = fmt.Sprintf("The server's write verifier changed %s with no lost connection. Of %s written, %s was written again and %s was committed",
		times(e.Verifiers), units.Bytes(e.Written), units.Bytes(e.Again), orNone(e.Committed, units.Bytes))
	f.Likely = "A new verifier tells the client that its unstable data may be lost. A balancer spreads the calls over several servers, or the server makes up a new one each time"
	f.Do = "Send each client to one server only, or report it to the server's vendor"
	f.harm("Until a COMMIT succeeds, the data is safe only in the client's memory, and close() does not return")
}
