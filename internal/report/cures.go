package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/format/units"
)

// Advice that several findings give.
const (
	fasterStorage = "ask the server's admin for a battery-backed write cache, or a fast journal device"
	asyncExport   = "Or, if the export is sync and its data can be made again, ask for async in the server's /etc/exports (then exportfs -ra)"
	asyncRisk     = "With async, a crash of the server loses data that programs believe is saved"
	onTheServer   = "Or run the job on the server, directly in the exported directory"
	moreThreads   = "more NFS threads (on Linux, threads= under [nfsd] in /etc/nfs.conf, then a restart of nfs-server)"
	newConnection = "unmount all of this server's exports on the client, and mount them again"
	withGigabits  = "if the network carries 1 Gbit/s"
)

// advice is a finding's cure. Each line is something to type, to change or to ask for.
type advice struct {
	lines []Remark
	gain  string // what that saves, or ""
}

// say adds sentences, each on a line of its own. It skips an empty one.
func (a *advice) say(sentences ...string) {
	for _, sentence := range sentences {
		if sentence != "" {
			a.lines = append(a.lines, Remark{"", sentence, Good})
		}
	}
}

// command adds a line to type, after a sentence that says where.
func (a *advice) command(where, line string) {
	a.lines = append(a.lines, Remark{"", where + ":", Good}, Remark{"", line, Verbatim})
}

// saves gives the estimate of a cure, if it has one. The condition says what the figure assumes, and may be empty.
func (a *advice) saves(cure diagnose.Cure, condition string) {
	if cure.Saves > 0 {
		a.gain = strings.TrimSuffix(fmt.Sprintf("up to %s (an estimate), %s", units.Duration(cure.Saves), condition), ", ")
	}
}

// remount gives a change of mount options, after the words that lead to it, and its estimate.
func (a *advice) remount(lead string, r *diagnose.Remedy) {
	a.say(upperFirst(lead + optionChange(r)))
	a.gain = fmt.Sprintf("about %s of waiting and %s of the client's %s (an estimate), with %s",
		units.Duration(r.Least), units.Count(r.Calls), units.Plural(r.NFSCalls, "call"), r.Options)
	if units.Duration(r.Most) != units.Duration(r.Least) {
		a.gain += ". With the client's own work for those calls, it may be as much as " + units.Duration(r.Most)
	}
}

// has reports whether the advice gives a line, as its first choice or as a later one.
func (a *advice) has(line Remark) bool {
	return slices.ContainsFunc(a.lines, func(own Remark) bool {
		return strings.EqualFold(strings.TrimPrefix(own.Text, "Or "), strings.TrimPrefix(line.Text, "Or "))
	})
}

// String is the advice as one paragraph.
func (a *advice) String() string {
	var all phrases
	for _, line := range a.lines {
		if line.Tone == Verbatim {
			all[len(all)-1] += " " + line.Text
		} else {
			all = append(all, line.Text)
		}
	}
	all.add(a.gain != "", "The cure saves "+a.gain)
	return all.sentences()
}

// remarks is the advice under its labels.
func (a *advice) remarks() []Remark {
	all := slices.Clone(a.lines)
	all[0].Label = "Do"
	if a.gain != "" {
		all = append(all, Remark{"Saves", upperFirst(a.gain), Good})
	}
	return all
}

// speedUp sets the cure for calls that have to be sent, by where their time went.
// together and fewer say how this work is done in parallel, and with fewer calls. They are empty if the finding has said that.
func (f *Finding) speedUp(together, fewer string) {
	condition := ""
	switch f.Cure.Way {
	case diagnose.InParallel:
		f.do.say(together, onTheServer)
		condition = fmt.Sprintf("with %d files at a time", diagnose.Jobs)
	case diagnose.Nearer:
		f.do.say(fewer, "Or run the job on the server, or on a client that is nearer to it")
		condition = "if the round trip to the server were " + units.Duration(diagnose.NearTrip)
	case diagnose.OnTheServer:
		f.do.say(fewer, onTheServer)
		condition = "if the job ran on the server"
	case diagnose.FasterStorage:
		f.do.say(together, "Or "+fasterStorage, asyncExport)
		condition, f.Risk = "if the server did not wait for its disk", asyncRisk
	case diagnose.FasterServer:
		f.do.say(fewer, "Or find out what slows the server: ask for the output of top and iostat -x 1 there, during the job")
		condition = "if the server answered at once"
	case diagnose.Stalled:
		f.do.say("One stalled call has most of this cost. Find its time with nfssniff calls --slower-than 2s, and look at that time in the logs of the server and the network")
	default:
		f.do.say(fewer, onTheServer, "To see whether the time goes to the network or the server, capture both directions of a mount that uses TCP")
	}
	f.do.saves(f.Cure, condition)
}

// optionChange says how to apply a remedy so that no other option overrides it.
func optionChange(r *diagnose.Remedy) string {
	options := "the mount options"
	switch {
	case r.Unsure:
		options = "the options of " + some(r.Mounts, "or") + " (whichever has the files)"
	case len(r.Mounts) > 0:
		options = "the options of " + some(r.Mounts, "and")
	}
	change := fmt.Sprintf("add %s to %s", r.Options, options)
	switch {
	case r.Remove != "":
		change = fmt.Sprintf("remove %s from %s, add %s at their end", r.Remove, options, r.Options)
	case r.Last:
		change = fmt.Sprintf("add %s at the end of %s", r.Options, options)
	}
	return change + ", then unmount and mount again"
}
