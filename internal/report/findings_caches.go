package report

import (
	"cmp"
	"fmt"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/format/units"
)

func (f *Finding) getattrSweep(e diagnose.GetAttrSweep) {
	f.Title = fmt.Sprintf("GETATTR storm: %s checked one by one cost %s", units.Plural(f.Files, "file"), f.cost())
	f.Seen = fmt.Sprintf("%s of %s on average, ", units.Plural(f.Calls, "GETATTR"), units.Duration(e.Mean))
	if f.Variant == diagnose.NoHistory {
		f.Seen += "one for each file. The capture shows nothing of these files before, so expiry is a guess"
	} else {
		f.Seen += sweepHistory(e)
	}
	f.Likely = fmt.Sprintf("Names stay cached while attributes expire (acregmin, %d s), so a walk such as du or find asks about every file", e.RegMin)
	f.Certain = f.CauseSeen && f.Mount != nil
	f.Do = "Raise both acregmin and acregmax above the time between walks, or walk on the server. Not lookupcache=none"
	f.Risk = "Other clients' changes go unseen for up to that long"
	if e.Remedy != nil {
		f.Do = upperFirst(remount(e.Remedy)) + ": " + gain(e.Remedy) + ". Or walk on the server. Not lookupcache=none"
		f.Risk = timeoutRisk(e.Remedy)
	}
	if e.Database {
		f.Do, f.Risk = "Walk less often, or on the server. "+noCacheOption, "None"
	}
}

const noCacheOption = "No cache option is safe here, since the client locks or syncs files as a database does"

func sweepHistory(e diagnose.GetAttrSweep) string {
	text := timeRange(e.MinAge, e.MaxAge) + " after the attributes were last fetched"
	switch {
	case e.Changed > 0:
		text += fmt.Sprintf("; %s more found a change", units.Count(e.Changed))
	case e.Unchanged > 0:
		text += "; none found a change"
	}
	if e.Unseen > 0 {
		text += fmt.Sprintf(". For %s the capture shows nothing before", units.Count(e.Unseen))
	}
	return text
}

func (f *Finding) getattrReopen(e diagnose.GetAttrReopen) {
	f.Title = fmt.Sprintf("Reopening unchanged files costs %s in %s", f.cost(), f.where())
	pace := fmt.Sprintf(" of %s on average, about %s for each file", units.Duration(e.Mean), units.Count(f.Calls/f.Files))
	if f.Variant == diagnose.CloseToOpen {
		f.Seen = units.Plural(f.Calls, "GETATTR") + pace + ", while the cached attributes were fresh; none found a change"
		f.Likely, f.Certain = "Close-to-open: every open() checks with the server", f.CauseSeen
		const keepOpen, ifAlone = "Keep the files open, or ", " if no other client changes them"
		f.Do = keepOpen + "mount with nocto" + ifAlone
		f.Risk = "With nocto, an open can return data that another client has since changed"
		if e.Remedy != nil {
			f.Do = keepOpen + remount(e.Remedy) + ifAlone + ": " + gain(e.Remedy)
			f.Risk += staleness(e.Remedy)
		}
		f.Do += ". actimeo alone does not help"
		if e.Database {
			f.Do, f.Risk = "Keep the files open"+f.saving("That")+". "+noCacheOption, "None"
		}
		return
	}
	f.Seen = units.Plural(f.Calls, "open") + pace + "; none found a change. The cost includes their CLOSEs"
	f.Likely = "Without a delegation, every open() and close() goes to the server, and it granted none"
	f.Do = "Keep the files open, or let the server grant read delegations (on Linux, fs.leases-enable=1; NFSv4.0 also needs a way to call the client back)"
	if f.Variant == diagnose.LostDelegation {
		f.Likely = fmt.Sprintf("Without a delegation, every open() and close() goes to the server. It granted %s, which did not last", units.Count(e.Delegations))
		f.Do = "Keep the files open, or find out why the delegations are recalled or returned"
	}
	f.Do += f.saving("That") + ". Neither nocto nor actimeo spares an OPEN"
	f.Risk = "With delegations, another client's write waits for a recall"
}

func (f *Finding) getattrUncached(e diagnose.GetAttrUncached) {
	f.Title = fmt.Sprintf("Attributes are not cached: %s cost %s", units.Plural(f.Calls, "GETATTR"), f.cost())
	f.Seen = fmt.Sprintf("%s asked about again and again, %s of the calls for directories on the way; %s found a change",
		units.Plural(f.Files, "file"), units.Percent(e.Directories, f.Calls), orNone(e.Changed, units.Count))
	f.Likely, f.Certain = "The mount has "+cmp.Or(e.Option, "noac or actimeo=0"), f.Mount != nil && e.Option != ""
	f.Do = "Replace " + cmp.Or(e.Option, "noac or actimeo=0") + " by a short timeout, such as actimeo=1"
	f.Risk = "Other clients' changes show that much later"
	if e.Remedy != nil {
		f.Do, f.Risk = upperFirst(remount(e.Remedy))+": "+gain(e.Remedy), timeoutRisk(e.Remedy)
	}
	switch {
	case e.Option == "actimeo=0":
	case e.Remedy != nil && e.Option == "noac":
		f.Do += ". The sync keeps writes synchronous, as noac made them"
	default:
		f.Risk += ". Dropping noac also ends synchronous writes: add sync to keep them"
	}
	if e.Database {
		f.Do, f.Risk = "Keep the files open, or move the other work to a mount that caches. "+noCacheOption, "None"
	}
}

func (f *Finding) lookupRepeat(e diagnose.LookupRepeat) {
	f.Title = fmt.Sprintf("Looking up known names again costs %s over %s", f.cost(), f.where())
	f.Seen = fmt.Sprintf("%s of %s on average, for names that the client had been given, in directories that had not changed",
		units.Plural(f.Calls, "LOOKUP"), units.Duration(e.Mean))
	f.Likely = "The mount has lookupcache=none, or the client is so short of memory that it drops names"
	if f.Mount != nil && !e.Cached {
		f.Likely, f.Certain = "The mount has lookupcache=none", true
	}
	f.Do = "Mount with lookupcache=all or positive"
	if e.Remedy != nil {
		f.Do = upperFirst(remount(e.Remedy)) + ": " + gain(e.Remedy)
	}
	f.Risk = "Another client's rename or removal shows only once the directory's attributes expire"
	if e.Cached {
		f.Likely = "The mount keeps names, so the client is probably so short of memory that it drops them"
		f.Do, f.Risk = "Give the client more memory, or lower vm.vfs_cache_pressure", "Less memory is left for the data of files"
	}
}

func (f *Finding) missingNames(e diagnose.MissingNames) {
	f.Title = fmt.Sprintf("Searching for names that are not there costs %s in %s", f.cost(), units.Plural(f.Files, "directory"))
	f.Seen = fmt.Sprintf("%s failed with NOENT, %s of them for a name already found missing", units.Plural(f.Calls, "look-up"), units.Percent(e.Repeated, f.Calls))
	f.Likely = "The program probes for names, most often because a search path (PATH, PYTHONPATH, include or library directories) has directories on NFS"
	f.Do = "If it has a search path, shorten that or put the right directory first"
	f.Risk = "A file that was found only in a dropped directory is no longer found"
	if f.Variant == diagnose.UncachedMisses {
		f.Likely += ", and the mount has lookupcache=positive or none"
		f.Do += ". Or " + remount(e.Remedy) + ": " + gain(e.Remedy)
		f.Risk = "With lookupcache=all, another client's new file shows only once the directory's attributes expire"
	} else {
		f.Do += f.saving("That")
	}
}

func (f *Finding) cacheInvalidation(e diagnose.CacheInvalidation) {
	f.Title = fmt.Sprintf("Reading again after changes from elsewhere costs %s in %s", f.cost(), f.where())
	f.Seen = fmt.Sprintf("%s, the client found a change that it had not made and read the file again from its start: %s in %s",
		units.Plural(e.Passes, "time"), units.Bytes(e.Bytes), units.Plural(f.Calls, "READ"))
	if e.Recalls > 0 {
		f.Seen += ". The server recalled " + units.Plural(e.Recalls, "delegation")
	}
	f.Likely = "Another client, or the server itself, writes the file. However small the change, the whole cached copy is dropped"
	f.Do = "Read on the host that writes, or split the file so that what changes is small"
	f.Risk = "The application has to change. Longer caching is no cure: it would return old data"
}

func gain(r *diagnose.Remedy) string {
	return fmt.Sprintf("by estimate, %s fewer of %s, and %s less", units.Count(r.Calls), units.Plural(r.NFSCalls, "call"), timeRange(r.Least, r.Most))
}

func timeoutRisk(r *diagnose.Remedy) string {
	limit := fmt.Sprintf("up to %d s", r.RegMax)
	if r.RegMin < r.RegMax {
		limit = fmt.Sprintf("%d s, and %s on files that seldom change", r.RegMin, limit)
	}
	return "Other clients' changes go unseen for " + limit + staleness(r)
}

// staleness is a sentence to append to a risk.
func staleness(r *diagnose.Remedy) string {
	if r.Stale == 0 {
		return ". No answer in this capture would have been stale"
	}
	return fmt.Sprintf(". In this capture, %s would have been stale", units.Plural(r.Stale, "answer"))
}
