package report

import (
	"cmp"
	"fmt"
	"time"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/linux"
)

const packFiles = "Pack the small files into a few large ones"

// stepWords say what a step does to some files, and how to do it with fewer calls.
var stepWords = [event.Steps]struct{ doing, fewer string }{
	event.StepOther:         {"Other work on", "Find these calls in the table of procedures below, and have the program make fewer"},
	event.StepCreate:        {"Creating", "Copy one archive in place of many files, and unpack it on the server"},
	event.StepFlushAtClose:  {"Sending the written data of", "Write fewer and larger files, such as one archive"},
	event.StepSyncWrite:     {"Syncing", "Have the program call fsync() less often"},
	event.StepSetTimes:      {"Setting the times of", "Do not restore the times: use tar -m, or cp without -p"},
	event.StepSetAttributes: {"Setting the owner, mode or size of", "Change only the files that need it, as with find ! -user NAME -exec chown NAME {} +"},
	event.StepList:          {"Listing", "List less of the tree, as with find -maxdepth or -prune"},
	event.StepRevalidate:    {"Checking the size and times of", "Have the program call open() and stat() less often"},
	event.StepLookUp:        {"Looking up", packFiles},
	event.StepCheckAccess:   {"Checking the permissions of", packFiles},
	event.StepRead:          {"Reading", "Pack the data into a few large files, or read a copy on a local disk"},
	event.StepOpenClose:     {"Opening and closing", packFiles},
	event.StepRemove:        {"Removing", "Move the tree aside with mv, and remove it in the background"},
	event.StepRename:        {"Renaming", "Rename one directory in place of its files, or write each file under its final name (rsync --inplace)"},
	event.StepLock:          {"Locking and unlocking", "Have the program do more work under each lock"},
	event.StepRecover:       {"Getting back the opens and locks of", "Look in the server's log for why it forgot them"},
}

func (f *Finding) manyCalls(e diagnose.ManyCalls) {
	f.brief = true
	if e.Step == event.StepReconnect {
		f.Title = "Waiting for a connection to the server costs " + f.cost()
		f.Seen, f.Likely = "The client had no connection, and was trying to make one", "The server or the network was down"
		f.do.say("Look in the logs of both hosts at " + logTime(f.From))
		return
	}
	if e.Step == event.StepCopy {
		f.serverCopies(e)
		return
	}
	words := stepWords[e.Step]
	f.Title = fmt.Sprintf("%s %s costs %s", words.doing, f.stepObject(e), f.cost())
	seen := phrases{took(f.Calls, "call", e.Mean)}
	if e.Bytes > 0 {
		seen.add(true, "The client moved "+moved(e.Transfer))
	} else if f.Calls > 1 {
		seen[0] += ", and the client sent " + pace(f.InFlight)
	}
	served := units.Duration(e.Served)
	if e.Served == 0 {
		served = "next to no time"
	}
	seen.add(2*f.Budget[event.Unknown] < f.Cost, "The server itself needed "+served+byNumber(f.Calls, "", " for each"))
	seen.add(e.Proc != "", byNumber(f.Calls, "The call was ", "The slowest call was ")+e.Proc)
	seen.add(overlaps(f, e.Mean), overlapped)
	seen.add(!e.Whole, "This leaves out the calls that the other findings are about")
	f.Seen = seen.sentences()
	f.Likely = "Each call waits for the network and for the server, and the program needs many"
	if f.Variant == diagnose.Few {
		f.Likely = byNumber(f.Calls, "This call", "Each of these calls") + " was slow by itself"
		words.fewer = fmt.Sprintf("To see %s, use nfssniff calls --slower-than %s", byNumber(f.Calls, "which call it is", "which calls these are"),
			time.Duration(e.Mean/2).Truncate(time.Millisecond))
	}
	if e.Step == event.StepRead && e.Bytes >= f.Files*linux.MaxIOSize { // The files are large already.
		words.fewer = "If the data is read more than once, keep a copy on a local disk"
	}
	f.speedUp("Work on several files at once, as with xargs -P 8 or make -j 8", words.fewer)
}

func (f *Finding) serverCopies(e diagnose.ManyCalls) {
	f.Title = fmt.Sprintf("Copying to %s within the server costs %s", f.stepObject(e), f.cost())
	f.Seen = "The client had the server copy the data itself (COPY or CLONE), so it did not cross the network. " + took(f.Calls, "call", e.Mean)
	f.Likely = "The copy goes at the speed of the server's storage"
	if f.Variant != diagnose.Few {
		f.speedUp("Copy several files at once, as with xargs -P 8", "Copy fewer files")
		return
	}
	f.do.say("Copy less, or ask the server's admin what limits its disks (iostat -x 1)")
}

const overlapped = "Some calls were under way together, so the wait is less than the sum of their times"

// overlaps reports whether a reader who multiplies a finding's calls by their mean time would get a quarter more than its cost.
func overlaps(f *Finding, mean int64) bool { return 4*int64(f.Calls)*mean > 5*f.Cost }

// stepObject says what the calls of a many-calls were about.
func (f *Finding) stepObject(e diagnose.ManyCalls) string {
	object := units.Plural(f.Files, "file")
	switch {
	case e.Step == event.StepLookUp: // A name that is missing leads to no file.
		object = units.Plural(f.Calls, "name")
	case f.Files <= 1 || f.MainFile && e.Whole:
		return f.where()
	case !e.Whole: // Some of the files belong to another finding.
		object = "files"
	case e.Step == event.StepList:
		object = units.Plural(f.Files, "directory")
	}
	if f.Variant == diagnose.Serial {
		object += " one at a time"
	}
	return object
}

func (f *Finding) callPerEntry(e diagnose.CallPerEntry) {
	var calls, causes, risks phrases
	say := func(count uint64, noun, cause, cure, risk string) {
		calls.add(count > 0, units.Plural(count, noun))
		if 10*count >= f.Calls {
			causes = append(causes, cause)
			f.do.say(cure)
			risks.add(risk != "", risk)
		}
	}
	plus := "Remove nordirplus from the mount options, then unmount and mount again. If it is not there, ask the server's admin to turn READDIRPLUS on"
	if e.Plus > 0 {
		plus = "Split large directories, since Linux gets only the first part of one with its attributes (READDIRPLUS)"
	}
	say(e.Lookups, "LOOKUP call", "The listing brings only the names, without sizes and times", plus, "")
	say(e.ACLs, "ACL request", "No listing brings access control lists (ACLs)",
		"Under NFSv3, add noacl to the mount options, then unmount and mount again", "With noacl, the client cannot show or change ACLs")
	say(e.XAttrs, "extended attribute request", "No listing brings extended attributes",
		"If the job does not need extended attributes, leave them out (rsync without -X)", "Extended attributes that are left out are not copied")
	f.Risk = cmp.Or(risks.sentences(), noRisk)
	f.Title = fmt.Sprintf("Asking about %s one by one after a listing costs %s", f.where(), f.cost())
	f.Seen = fmt.Sprintf("The client listed %s, and then sent %s. Those took %s", units.Plural(e.Names, "name"), calls.and(), each(f.Calls, e.Mean))
	f.Likely = "A program such as ls -l wants the details of each file. " + causes.sentences()
	f.do.say("Or ask only for the names, as ls -f does")
	f.do.saves(f.Cure, "if none of these calls is left")
}

func (f *Finding) relisting(e diagnose.Relisting) {
	where := f.whereOf("directory")
	if f.Variant == diagnose.CookieLoop {
		f.Title = fmt.Sprintf("The listing of %s goes round in a loop, which costs %s", where, f.cost())
		f.Seen = fmt.Sprintf("Within one listing, the client came back to the same position (its cookie) %s", times(e.Repeats))
		f.Likely = "The server gives two names the same position, or never says that the directory ends"
		f.do.say("Report it to the server's vendor", "Meanwhile, move the files to a new directory on the server, which gives them new positions")
		return
	}
	f.Title = fmt.Sprintf("Listing %s again and again costs %s", where, f.cost())
	f.Seen = fmt.Sprintf("The client read the whole listing %s, which came to %s", times(e.Passes), units.Plural(e.Names, "name"))
	const dropped = "the directory, and at each change the client drops its cached listing"
	switch {
	case e.ChangedBy == f.Client:
		f.Likely = "This client itself changes " + dropped
	case e.ChangedBy.Addr.IsValid():
		f.Likely = client(e.ChangedBy) + " changes " + dropped
		f.rival = client(e.ChangedBy) + " keeps changing a directory that " + client(f.Client) + " lists"
	default:
		f.Likely = "Another host changes " + dropped + ". To see which, capture on the server"
	}
	f.do.say("Move the files that come and go to a small directory of their own", "Or list the directory less often")
	f.do.saves(f.Cure, "if it were listed only once")
}
