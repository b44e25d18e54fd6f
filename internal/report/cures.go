package report

import (
	"fmt"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/format/units"
)

const asyncRisk = "An async export loses data if the server crashes"

// saving is a sentence to append to a cure. The subject says which of its choices the figure is for.
func (f *Finding) saving(subject string) string {
	if f.Cure.Saves <= 0 {
		return ""
	}
	return fmt.Sprintf(". %s would save up to %s (an estimate)", subject, units.Duration(f.Cure.Saves))
}

// speedUp sets the cure for calls that have to be sent, by where their time went.
// together and fewer say how this work is done in parallel, and with fewer calls.
func (f *Finding) speedUp(together, fewer string) {
	subject := ""
	f.Risk = "None"
	switch f.Cure.Way {
	case diagnose.InParallel:
		f.advice, subject = together+", or do the work on the server", fmt.Sprint("Doing ", diagnose.Jobs, " at a time")
	case diagnose.Nearer:
		f.advice, subject = fewer+", do the work on the server, or move the client nearer to it", "A round trip of "+units.Duration(diagnose.NearTrip)
	case diagnose.OnTheServer:
		f.advice, subject = fewer+", or do the work on the server", "Leaving out the network"
	case diagnose.FasterStorage:
		f.advice, subject = together+", or use faster storage or an async export", "Not waiting for the disk"
		f.Risk = asyncRisk
	case diagnose.FasterServer:
		f.advice = fewer + ", or find what keeps the server busy: its processors, its threads, or its disks (iostat -x)"
		subject = "A server that answered at once"
	case diagnose.Stalled:
		f.advice = "One call stalled, and has most of this cost. Find its time with nfssniff calls --slower-than 2s, and look there in the logs of the server and the network"
	default:
		f.advice = fewer + ", or do the work on the server. To see where the time goes, capture both directions of a mount over TCP"
	}
	f.Do = f.advice + f.saving(subject)
}

// remount says how to apply a remedy so that no other option overrides it.
func remount(r *diagnose.Remedy) string {
	text := "mount "
	switch {
	case r.Unsure:
		text += some(r.Mounts, "or") + ", whichever has the files, "
	case len(r.Mounts) > 0:
		text += some(r.Mounts, "and") + " "
	}
	if r.Remove != "" {
		text += "without " + r.Remove + ", and "
	}
	text += "with " + r.Options
	if r.Last {
		text += " after the other options"
	}
	return text
}
