package report

import (
	"fmt"
	"strings"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/linux"
)

// stepWords say what a step does to some files, and how to do it with fewer calls.
var stepWords = [event.Steps]struct{ doing, fewer string }{
	event.StepOther:         {"Other work on", "Make fewer of these calls (the table of procedures names them)"},
	event.StepCreate:        {"Creating", "Send one archive in place of many files"},
	event.StepFlushAtClose:  {"Flushing", "Write fewer, larger files"},
	event.StepSyncWrite:     {"Syncing", "Sync less often"},
	event.StepSetTimes:      {"Setting the times of", "Leave the times unset (tar -m, cp without -p)"},
	event.StepSetAttributes: {"Setting the attributes of", "Change only the files that need it"},
	event.StepList:          {"Listing", "List less of the tree"},
	event.StepRevalidate:    {"Checking the attributes of", "Open or stat fewer files"},
	event.StepLookUp:        {"Looking up", "Use fewer files"},
	event.StepCheckAccess:   {"Checking access to", "Use fewer files"},
	event.StepRead:          {"Reading", "Keep the data in few large files or a local copy"},
	event.StepOpenClose:     {"Opening and closing", "Pack small files into few large ones"},
	event.StepRemove:        {"Removing", "Rename the tree aside and remove it in the background"},
	event.StepRename:        {"Renaming", "Rename a directory in place of its files"},
	event.StepLock:          {"Locking and unlocking", "Do more under each lock"},
	event.StepRecover:       {"Recovering the state of", "Look in the server's log for why the state was lost"},
}

func (f *Finding) manyCalls(e diagnose.ManyCalls) {
	f.brief = true
	if e.Step == event.StepReconnect {
		f.Title = "Waiting for a connection to the server costs " + f.cost()
		f.Seen, f.Likely = "The client had no connection, and was trying to make one", "The server or the network was down"
		f.Do, f.Risk = "Look in the logs of both hosts at that time", "None"
		return
	}
	if e.Step == event.StepCopy {
		f.serverCopies(e)
		return
	}
	words := stepWords[e.Step]
	f.Title = fmt.Sprintf("%s %s costs %s", words.doing, f.stepObject(e), f.cost())
	if !e.Whole {
		f.Title += " more"
	}
	f.Seen = fmt.Sprintf("%s of %s on average, %s", units.Plural(f.Calls, "call"), units.Duration(e.Mean), pace(f.InFlight))
	if e.Bytes > 0 {
		f.Seen = fmt.Sprintf("%s of %s on average: %s", units.Plural(f.Calls, "call"), units.Duration(e.Mean), moved(e.Transfer))
	}
	if 2*f.Budget[event.Unknown] < f.Cost {
		f.Seen += ". The server needs " + units.Duration(e.Served) + " for each"
	}
	f.Likely = "Each call waits for the network and for the server, and the program needs many"
	if f.Variant == diagnose.Few {
		f.Likely = "These calls were slow by themselves; nfssniff calls --slower-than lists them"
	}
	if e.Step == event.StepRead && e.Bytes >= f.Files*linux.MaxIOSize { // The files are large already.
		words.fewer = "Keep a local copy of the data"
	}
	f.speedUp("Work on several files at once", words.fewer)
}

func (f *Finding) serverCopies(e diagnose.ManyCalls) {
	f.Title = fmt.Sprintf("Copying %s on the server costs %s", f.stepObject(e), f.cost())
	f.Seen = fmt.Sprintf("%s of %s on average: each COPY or CLONE until the server was done, and any COMMIT of it. The data did not cross the network",
		units.Plural(f.Calls, "call"), units.Duration(e.Mean))
	f.Likely = "The server copies the data itself, at the speed of its storage"
	if f.Variant != diagnose.Few {
		f.speedUp("Copy several files at once", "Copy fewer files")
		return
	}
	f.Do, f.Risk = "Copy less, or find what limits the server's disks (iostat -x)", "None"
}

// stepObject says what the calls of a many-calls were about.
func (f *Finding) stepObject(e diagnose.ManyCalls) string {
	object := units.Plural(f.Files, "file")
	switch {
	case e.Step == event.StepLookUp: // A name that is missing leads to no file.
		object = units.Plural(f.Calls, "name")
	case f.Files <= 1 || f.MainFile && e.Whole:
		return f.whereOf("file", ",")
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
	var calls, causes, cures, risks phrases
	say := func(count uint64, noun, cause, cure, risk string) {
		if count > 0 {
			calls = append(calls, units.Plural(count, noun))
		}
		if 10*count >= f.Calls {
			causes, cures = append(causes, cause), append(cures, cure)
			risks.add(risk != "", risk)
		}
	}
	plus := "Drop nordirplus from the mount, or turn READDIRPLUS on at the server"
	if e.Plus > 0 {
		plus = "Split large directories, for which Linux leaves READDIRPLUS after the first call"
	}
	say(e.Lookups, "LOOKUP", "The listing brings only names", plus, "")
	say(e.ACLs, "ACL request", "No listing brings ACLs", "On NFSv3, mount with noacl", "With noacl, the client cannot show or change ACLs")
	say(e.XAttrs, "extended attribute request", "No listing brings extended attributes", "Leave extended attributes out if the job can", "Attributes that are left out are not copied")
	f.Title = fmt.Sprintf("A call for each name in a listing costs %s over %s", f.cost(), f.where())
	f.Seen = fmt.Sprintf("Listings of %s were followed by %s, of %s on average", units.Plural(e.Names, "name"), strings.Join(calls, " and "), units.Duration(e.Mean))
	f.Likely = "A program such as ls -l asks about each file. " + strings.Join(causes, ". ")
	f.Do = strings.Join(cures, ". ") + ". Or ask only for the names, as ls without -l does" + f.saving("That")
	f.Risk = "None"
	if len(risks) > 0 {
		f.Risk = strings.Join(risks, ". ")
	}
}

func (f *Finding) relisting(e diagnose.Relisting) {
	where := f.whereOf("directory", ",")
	f.Risk = "None"
	if f.Variant == diagnose.CookieLoop {
		f.Title = fmt.Sprintf("The listing of %s goes round in a loop, and costs %s", where, f.cost())
		f.Seen = fmt.Sprintf("The client asked to go on from the same cookie %s within one listing", units.Plural(e.Repeats, "more time"))
		f.Likely = "The server gives two entries the same cookie, or never says that the directory ends"
		f.Do = "Report it to the server's vendor. Meanwhile, moving the files to a new directory gives them new cookies"
		return
	}
	f.Title = fmt.Sprintf("Listing %s again and again costs %s", where, f.cost())
	f.Seen = fmt.Sprintf("%s from the start, with %s in all", units.Plural(e.Passes, "listing"), units.Plural(e.Names, "name"))
	f.Likely = "Any change to a directory drops the client's copy of its listing. The capture does not show who changes it"
	switch {
	case e.ChangedBy == f.Client:
		f.Likely = "This client changes the directory between its listings, and each change drops its copy of the listing"
	case e.ChangedBy.Addr.IsValid():
		f.Likely = client(e.ChangedBy) + " changes the directory, and each change drops this client's copy of the listing"
	}
	f.Do = "Split the directory so that what changes is small, or list it less often" + f.saving("Listing it once")
}
