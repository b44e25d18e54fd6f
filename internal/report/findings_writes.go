package report

import (
	"fmt"
	"slices"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/capture/note"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/format/units"
)

const noCTO = "The mount option nocto, which is often suggested, does not help here"

func (f *Finding) closeFlush(e diagnose.CloseFlush) {
	f.Likely, f.Certain = "The client keeps written data in memory, and close() waits until the server has all of it", f.CauseSeen
	at, keepOpen := "at close: closing", "Change the program to keep the file open between writes"
	if syscall := flushedBy(&f.Finding); syscall != "" {
		f.Likely = "The client keeps written data in memory, and " + syscall + " waits until the server has all of it. Without that call, close() would wait instead"
		if e.Count >= 2*f.Files { // The file may well stay open.
			at, keepOpen = "in "+syscall+": sending the data of", "Call "+syscall+" only once, after the last write"
		}
	}
	signs := signsOfClose(e, f.CauseSeen)
	switch {
	case e.Most(e.ByDirectIO):
		f.Likely = "The program opens the file with O_DIRECT, so it waits for each write before it closes the file"
	case e.Most(e.ByLock):
		f.Likely = "The client keeps written data in memory, and the unlock before close() waits until the server has all of it"
		signs += ". A lock or an unlock of the file followed " + ofThem(e.ByLock, e.Count)
		keepOpen = "Change the program to keep the file open, and to hold its lock across several writes"
	}
	f.Title = fmt.Sprintf("Write %s %s %s costs %s", byNumber(e.Count, "burst", "bursts"), at, f.where(), f.cost())
	if f.Variant == diagnose.LargeFlushes {
		calls := phrases{units.Plural(e.Writes, "WRITE call")}
		calls.add(e.Commits > 0, units.Plural(e.Commits, "COMMIT call"))
		f.Seen = fmt.Sprintf("The client sent %s in %s at %s/s. %s. The data took %s, %s", units.Bytes(e.Bytes), byNumber(e.Count, "one burst", units.Count(e.Count)+" bursts,"),
			units.Bytes(uint64(float64(e.Bytes)/units.Seconds(max(e.Time, 1)))), signs, calls.and(), pace(f.InFlight))
		f.do.command("To start sending while the program still writes, run this on the client as root (it affects every file system)",
			fmt.Sprint("sysctl -w vm.dirty_background_bytes=", e.BackgroundBytes()))
		f.speedUp("", "")
		f.do.say(noCTO)
		return
	}
	f.Seen = fmt.Sprintf("The client sent %s. %s", pieces(&e.Flushes), signs)
	switch {
	case e.Single == e.Count:
		f.Seen += ". One WRITE call was enough for " + byNumber(e.Count, "it", "each")
	case e.Single > 0:
		f.Seen += ". One WRITE call was enough for " + units.Count(e.Single) + " of the pieces"
	}
	together, fewer := "Write several files at once, as with xargs -P 8", "Write fewer and larger files, such as one archive"
	switch {
	case e.Count >= 2*f.Files:
		together, fewer = keepOpen, keepOpen
	case f.Variant == diagnose.OverlappingFlushes:
		together = fewer
	}
	f.speedUp(together, fewer)
	f.do.say(noCTO)
}

// pieces describes some flushes, after "the client sent".
func pieces(e *diagnose.Flushes) string {
	size, wait := units.Bytes(e.Bytes/e.Count), units.Duration(e.Time/int64(e.Count))
	if e.Count == 1 {
		return fmt.Sprintf("%s, and waited %s for the server to store it", size, wait)
	}
	return fmt.Sprintf("%s of data, and waited for the server to store each. They averaged %s and %s", units.Plural(e.Count, "piece"), size, wait)
}

// signsOfClose says why some flushes are taken to be those of a close().
func signsOfClose(e diagnose.CloseFlush, shownByKernel bool) string {
	switch {
	case shownByKernel:
		return "The client's kernel shows the program waiting meanwhile"
	case e.ClosesSeen > 0:
		return "A CLOSE call followed " + ofThem(e.ClosesSeen, e.Count)
	}
	return "The writing stopped after " + ofThem(e.Count, e.Count) + ", as it does when a file is closed"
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
	f.Title = fmt.Sprintf("%s writes to %s cost %s", size, f.where(), f.cost())
	seen := phrases{"While the program went on writing, the client sent " + pieces(&e.Flushes)}
	seen.add(e.ByLock > 0, "A lock or an unlock of the file followed "+ofThem(e.ByLock, e.Count))
	seen.add(e.ByStat > 0, "A GETATTR call for the file came right after "+ofThem(e.ByStat, e.Count))
	seen.add(e.ByDirectIO > 0, upperFirst(ofThem(e.ByDirectIO, e.Count))+" had the form of WRITE call that Linux uses only for O_DIRECT")
	f.Seen = seen.sentences()

	var likely phrases
	f.Risk = "If the client crashes, it loses the data that it has not yet sent"
	shown := func(flushes uint64, why, cure, risk string) {
		if e.Explains(flushes) {
			likely = append(likely, why)
			f.do.say(cure)
			f.Risk += risk
		}
	}
	switch e.Option {
	case "noac":
		shown(e.ByMount, "The mount has the option noac, which sends each write at once",
			"Remove noac and sync from the mount options, add actimeo=0 at their end, then unmount and mount again. The client then still caches no attributes", laterWrites)
	case "sync":
		shown(e.ByMount, "The mount has the option sync, which sends each write at once", "Remove sync from the mount options, then unmount and mount again", laterWrites)
	default:
		shown(e.ByMount, "The mount has the option sync or noac, which send each write at once",
			"Remove sync from the mount options, replace any noac by actimeo=0, then unmount and mount again", laterWrites)
	}
	shown(e.ByDirectIO, "The program opens the file with O_DIRECT, which sends each write at once", "Change the program to open the file without O_DIRECT", "")
	shown(e.ByFsync, "The program calls fsync() or fdatasync() after each piece", "Change the program to call fsync() once for several records or transactions", "")
	shown(e.ByWrite, "Each write() waits for the server, as it does in a file opened with O_SYNC, O_DSYNC or O_DIRECT", "Change the program to open the file without O_SYNC, O_DSYNC and O_DIRECT", "")
	shown(e.ByLock, "The program locks the file for each record, and Linux sends all of a file's written data at every lock and unlock",
		"Hold the lock across several records, or give each writer a file of its own", ". Other programs wait longer for the lock")
	shown(e.ByStat, "Some program calls stat() on the file after each write, as ls -l does, and Linux then sends the written data to get the file's times right",
		"Call stat() on the file less often, or ask statx() only for its size", "")
	f.Likely, f.Certain = likely.sentences(), f.CauseSeen && len(likely) > 0
	switch {
	case len(likely) == 0:
		f.Likely = unshownSyncs(e, &f.do)
	case !f.Certain:
		f.Likely += ". The program may use fsync() or O_SYNC as well, which packets do not show"
	}
	if len(likely) > 0 && !e.Explains(e.ByLock) && !e.Explains(e.ByStat) && !e.Explains(e.ByFsync) {
		f.do.say("Or have the program write several records at a time")
	}
	f.do.saves(f.Cure, fmt.Sprintf("if %d pieces were sent together", diagnose.Batch))
}

const laterWrites = ". Other clients see the data only after a close() or an fsync()"

// unshownSyncs gives the cure where the wire does not show what forced the flushes, and returns what is likely.
func unshownSyncs(e diagnose.SyncWrites, do *advice) string {
	likely := phrases{"The program opens the file with O_SYNC or O_DIRECT, or calls fsync() or stat() after each record"}
	do.say("Have the program write several records or transactions at a time, without O_SYNC or O_DIRECT")
	if e.Most(e.ByHiddenClose) {
		likely.add(true, "Or it closes the file after each record, which would send no call here")
		do.say("If it closes the file after each record, have it keep the file open")
	}
	if e.Option != "async" {
		likely.add(true, "Or the mount has the option sync or noac")
		do.say("If nfsstat -m on the client shows sync or noac, remove that option, then unmount and mount again")
	}
	which := "Packets do not show which"
	if e.ByLock+e.ByStat+e.ByDirectIO > 0 {
		which = "For the other pieces, packets do not show which"
	}
	return append(likely, which+". To find out, start the job on the client with sudo nfssniff run -- COMMAND").sentences()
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
		why = whyStale(e.RemovedBy)
		why.likely += ", or the export was withdrawn"
	case event.SeverityOf(e.Status) == event.Forbidden:
		why = whyDenied(first)
	}
	f.Title = fmt.Sprintf("Data was not saved: writing %s failed with %s", f.which(), explained(e.Status.String(), ""))
	status := explained(e.Status.String(), first.AuthError)
	f.Seen = units.Plural(f.Calls, "call") + " failed with " + status
	if first.Calls < f.Calls && f.Calls > 1 {
		f.Seen = units.Plural(f.Calls, "call") + " failed, the first with " + status
	}
	if e.Bytes > 0 {
		f.Seen += fmt.Sprintf(". The client dropped the %s that it was writing", units.Bytes(e.Bytes))
	}
	if f.Files == 0 {
		f.Title = "Data was not saved: writing failed with " + explained(e.Status.String(), "")
		f.Seen += ". The capture does not show to which file"
	}
	f.Seen += seenToRemove(e.RemovedBy)
	f.rival = removal(e.RemovedBy)
	f.Likely = why.likely + ". The client sends data some time after write() returns, so the program probably got the error only from close() or fsync()"
	f.do.say(why.cure, "Then write the data again, and have the program check the result of close()")
	f.harm("A program that ignores the result of close() believes that its data is saved")
}

func (f *Finding) rewriteLoop(e diagnose.RewriteLoop) {
	f.Title = fmt.Sprintf("Writing the same data to %s again and again costs %s", f.where(), f.cost())
	f.Seen = fmt.Sprintf("The server's write verifier, a number that should change only when it restarts, changed %s. Of the %s sent, %s was sent again, and %s is known to be on its disk",
		times(e.Verifiers), units.Bytes(e.Written), units.Bytes(e.Again), orNone(e.Committed, units.Bytes))
	f.Likely = "The client takes each change for a restart that may have lost its data. Either a load balancer spreads the calls over several servers, or the server has a bug"
	f.do.say("If there is a load balancer, have it send each client to one server only", "Otherwise report it to the server's vendor")
	f.harm("Meanwhile the data is safe only in the client's memory, and close() does not return")
}
