package report

import (
	"cmp"
	"fmt"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/format/units"
)

const noCacheOption = "Do not cache for longer: the client locks or syncs these files as a database does, so it needs to see changes at once"

func (f *Finding) getattrSweep(e diagnose.GetAttrSweep) {
	f.Title = fmt.Sprintf("GETATTR storm: checking %s one by one costs %s", units.Plural(f.Files, "file"), f.cost())
	f.Seen = fmt.Sprintf("The client asked the server for each file's size and times, in %s that took %s. %s",
		units.Plural(f.Calls, "GETATTR call"), each(f.Calls, e.Mean), sweepHistory(e, f.Variant))
	f.Likely = fmt.Sprintf("The client keeps a file's name, but trusts its size and times for as little as %d s (the mount option acregmin). "+
		"So a program such as du or find that walks the tree again has to ask about every file", e.RegMin)
	f.Certain = f.CauseSeen && f.Mount != nil
	switch {
	case e.Database:
		f.do.say("Walk the tree less often, or do it on the server itself", noCacheOption)
		return
	case e.Remedy != nil:
		f.do.remount("", e.Remedy)
		f.Risk = timeoutRisk(e.Remedy)
	default:
		f.do.say("Raise the mount options acregmin and acregmax above the seconds between two walks, as in acregmin=600,acregmax=600, then unmount and mount again")
		f.Risk = "This client then takes that long to notice what other clients change"
	}
	f.do.say("Or walk the tree on the server, directly in the exported directory", "The option lookupcache=none, which is often suggested, makes it worse: it sends a LOOKUP for every name")
}

func sweepHistory(e diagnose.GetAttrSweep, variant diagnose.Variant) string {
	if variant == diagnose.NoHistory {
		return "The capture shows no earlier use of these files, so it is a guess that the client had them cached"
	}
	history := phrases{"It had last asked " + between(e.MinAge, e.MaxAge) + " earlier"}
	if e.Changed == 0 && e.Unchanged > 0 {
		history[0] += ", and nothing had changed"
	}
	history.add(e.Changed > 0, units.Plural(e.Changed, "further call")+" found a change, and "+byNumber(e.Changed, "is", "are")+" not counted")
	history.add(e.Unseen > 0, "For "+units.Count(e.Unseen)+" of the calls, the capture shows no earlier use of the file")
	return history.sentences()
}

func (f *Finding) getattrReopen(e diagnose.GetAttrReopen) {
	files, them, keepOpen := "these files", "them", "Change the program to keep the files open"
	if f.Files == 1 {
		files, them, keepOpen = "the file", "it", "Change the program to keep the file open"
	}
	f.Title = fmt.Sprintf("Opening %s again and again costs %s", f.where(), f.cost())
	often := times(f.Calls)
	if f.Files > 1 {
		often += fmt.Sprintf(" (each about %s)", times(f.Calls/f.Files))
	}
	if f.Variant == diagnose.CloseToOpen {
		f.Seen = fmt.Sprintf("The client checked %s with a GETATTR call %s, though its cached answer had not expired. That took %s, and never found a change",
			files, often, each(f.Calls, e.Mean))
		f.Likely, f.Certain = "Every open() asks the server whether the file has changed. NFS calls that close-to-open consistency", f.CauseSeen
		if e.Database {
			f.do.say(keepOpen, noCacheOption)
			f.do.saves(f.Cure, "")
			return
		}
		ifAlone := "Or, if no other client changes " + them + ", "
		f.do.say(keepOpen)
		f.Risk = "With nocto, a program can open a file and read old data, after another client has changed it"
		if e.Remedy != nil {
			f.do.remount(ifAlone, e.Remedy)
			f.Risk += ". " + staleness(e.Remedy.Stale)
		} else {
			f.do.say(ifAlone + "add nocto to the mount options, then unmount and mount again")
		}
		f.do.say("A longer actimeo alone does not help, since open() ignores it")
		return
	}
	f.Seen = fmt.Sprintf("The client opened %s %s. That took %s, and never found a change. The cost includes closing %s", files, often, each(f.Calls, e.Mean), them)
	f.Likely = "Under NFSv4, every open() and close() goes to the server, unless the server lets the client handle them itself (a delegation). "
	f.do.say(keepOpen)
	if f.Variant == diagnose.LostDelegation {
		f.Likely += fmt.Sprintf("It granted %s, which did not last", units.Plural(e.Delegations, "delegation"))
		f.do.say("Or find out who else uses " + files + ", since that ends a delegation. In a capture on the server, nfssniff timeline --file NAME shows it")
	} else {
		f.Likely += "It granted none"
		f.do.say("Or ask the server's admin to turn delegations on (on Linux, sysctl -w fs.leases-enable=1). Under NFSv4.0, the server must also be able to connect to the client")
	}
	f.do.say("The mount options nocto and actimeo do not save an OPEN call")
	f.do.saves(f.Cure, "")
	f.Risk = "While one client has a delegation, another that wants to write the file has to wait until it is given back"
}

func (f *Finding) getattrUncached(e diagnose.GetAttrUncached) {
	option := cmp.Or(e.Option, "noac or actimeo=0")
	f.Title = "The client caches no file attributes, which costs " + f.cost()
	seen := phrases{fmt.Sprintf("It asked for the size and times of %s again and again, in %s", units.Plural(f.Files, "file"), units.Plural(f.Calls, "GETATTR call"))}
	seen.add(e.Directories > 0, units.Percent(e.Directories, f.Calls)+" of them were for the directories in a file's path")
	seen.add(true, upperFirst(ofThem(e.Changed, f.Calls))+" found a change")
	f.Seen = seen.sentences()
	f.Likely, f.Certain = "The mount has the option "+option+", which turns the cache of attributes off", f.Mount != nil && e.Option != ""
	switch {
	case e.Database:
		f.do.say("Change the program to keep its files open, or give the other programs a mount of their own that caches", noCacheOption)
		return
	case e.Remedy != nil:
		f.do.remount("", e.Remedy)
		f.Risk = timeoutRisk(e.Remedy)
	default:
		f.do.say("Replace " + option + " in the mount options by actimeo=1, then unmount and mount again")
		f.Risk = "This client then takes up to a second to notice what other clients change"
	}
	switch {
	case e.Option == "actimeo=0":
	case e.Remedy != nil && e.Option == "noac":
		f.do.say("The option sync is there so that each write still goes to the server at once, as it does under noac")
	default:
		f.Risk += ". Without noac, writes no longer go to the server at once. Add sync if they must"
	}
}

func (f *Finding) lookupRepeat(e diagnose.LookupRepeat) {
	f.Title = fmt.Sprintf("Looking up %s by name again and again costs %s", f.where(), f.cost())
	f.Seen = took(f.Calls, "LOOKUP call", e.Mean) + ". The client had been told these names before, and their directories had not changed"
	if e.Cached {
		f.Likely = "The mount options let the client keep names, so it is probably so short of memory that it drops them"
		f.do.command("Give the client more memory, or have it keep names for longer", "sysctl -w vm.vfs_cache_pressure=10")
		f.Risk = "Less memory is left to cache the contents of files"
		return
	}
	f.Likely = "The mount has the option lookupcache=none, or the client is so short of memory that it drops names"
	if f.Mount != nil {
		f.Likely, f.Certain = "The mount has the option lookupcache=none, so the client keeps no names", true
	}
	if e.Remedy != nil {
		f.do.remount("", e.Remedy)
	} else {
		f.do.say("Remove lookupcache=none from the mount options, then unmount and mount again")
	}
	f.Risk = "When another client renames or removes a file, this one may see the old name for a while (acdirmax, by default up to 60 s)"
}

func (f *Finding) missingNames(e diagnose.MissingNames) {
	f.Title = fmt.Sprintf("Searching %s for files that are not there costs %s", f.whereOf("directory"), f.cost())
	f.Seen = "The client asked " + times(f.Calls) + " for a name that does not exist (NOENT)"
	if e.Repeated > 0 {
		f.Seen += ". For " + units.Percent(e.Repeated, f.Calls) + " of those it had been told so before"
	}
	f.Likely = "The program tries one place after another, most often because its search path (PATH, PYTHONPATH, include or library directories) has directories on NFS"
	f.do.say("If the program has a search path, remove the directories that it does not need, or put the right one first")
	f.Risk = "If you remove a directory that was needed, the program no longer finds its files"
	if f.Variant != diagnose.UncachedMisses {
		f.do.saves(f.Cure, "if none of these searches is left")
		return
	}
	f.Likely += ". And the client forgets that a name is missing, so the mount has the option lookupcache=positive or none"
	f.do.remount("Or ", e.Remedy)
	f.Risk = "With lookupcache=all, this client may miss another client's new file for a while (acdirmax, by default up to 60 s)"
}

func (f *Finding) cacheInvalidation(e diagnose.CacheInvalidation) {
	f.Title = fmt.Sprintf("Reading %s again after each change by another host costs %s", f.where(), f.cost())
	seen := phrases{fmt.Sprintf("On %s, the client found that someone else had changed a file, and read it again from its start. That came to %s in %s",
		units.Plural(e.Passes, "occasion"), units.Bytes(e.Bytes), units.Plural(f.Calls, "READ call"))}
	writer, host := "Another client, or a program on the server,", "the host that writes"
	if e.WrittenBy.Addr.IsValid() {
		writer, host = client(e.WrittenBy), client(e.WrittenBy)
		seen.add(true, writer+" was seen to make such a change")
		f.rival = writer + " keeps changing what " + client(f.Client) + " reads"
	}
	seen.add(e.Recalls > 0, "The server took back the client's right to cache a file (its delegation) "+times(e.Recalls))
	f.Seen = seen.sentences()
	f.Likely = writer + " writes what this client reads. However small the change, the client drops its whole cached copy of the file"
	f.do.say("Run the reader on "+host, "Or split the data, so that the part that changes is a small file of its own",
		"Do not cache for longer: the reader would get old data")
	f.Risk = "Splitting the data means changing both programs"
}

func timeoutRisk(r *diagnose.Remedy) string {
	risk := fmt.Sprintf("This client then takes up to %d s to notice what other clients change", r.RegMin)
	if r.RegMin < r.RegMax {
		risk += fmt.Sprintf(", and up to %d s for files that seldom change", r.RegMax)
	}
	return risk + ". " + staleness(r.Stale)
}

// staleness says how often a longer cache would have been wrong.
func staleness(answers uint64) string {
	if answers == 0 {
		return "In this capture, the longer caching would have hidden no change"
	}
	return "In this capture, it would have used outdated information " + times(answers)
}
