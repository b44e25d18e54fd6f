package report

import (
	"fmt"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/model/mount"
)

// WhatIf is a prediction with its words. The lists are of whole sentences.
type WhatIf struct {
	*diagnose.Prediction
	Title     string
	Moved     string   // what another round trip would do, or "" if none was tried
	Outage    string   // how much of the wait no change spares, or "" if there was no outage
	Price     string   // It is empty if no call is saved.
	Unjudged  []string // what the figures leave out
	Remaining []string // why calls that a cache could spare would still be sent
	Changes   []string // the options before and after
	Inferred  []string // where the wire overruled the assumed options

	OutageWait int64 // the wait in outages, and without a connection
	NoCalls    bool  // There is nothing to predict, and Title says so.
}

// WhatIf describes a prediction that was made along with the report's result.
func (r *Report) WhatIf(prediction *diagnose.Prediction) *WhatIf {
	p, work := NewWhatIf(prediction), &r.Runs.Total
	if r.Selected == 0 {
		p = &WhatIf{Prediction: prediction, NoCalls: true, Title: "There is nothing to predict: " + noCalls(r.Result)}
	}
	p.OutageWait = work.OutageWait()
	if 100*p.OutageWait > work.Wait { // Less would not show in the rounded figures.
		p.Outage = fmt.Sprintf("%s of the %s spent waiting is an outage, which no mount option or round trip shortens. For more on it, run nfssniff report.",
			units.Duration(p.OutageWait), units.Duration(work.Wait))
	}
	return p
}

// NewWhatIf describes a prediction alone.
func NewWhatIf(prediction *diagnose.Prediction) *WhatIf {
	p := &WhatIf{Prediction: prediction}
	if p.Distance.Moved {
		p.Moved = p.moved()
	}
	if p.Text == "" {
		p.Unjudged = p.distanceLimits()
		p.Title = p.Moved
		return p
	}
	p.Changes, p.Inferred, p.Unjudged = p.changes(), p.inferred(), p.unjudged()
	p.Title = p.title()
	p.Unjudged = append(p.Unjudged, p.distanceLimits()...)
	if p.Judged {
		p.Remaining = p.remaining()
	}
	if p.Calls > 0 {
		p.Price = p.price()
	}
	return p
}

func (p *WhatIf) changes() (list phrases) {
	for _, t := range p.Trials[:min(len(p.Trials), listedMounts)] {
		from := t.From.String()
		if !t.Setting.Given() {
			from += " (assumed; if yours differ, give them with --mounted-with)"
		}
		if t.Setting.Server.IsValid() {
			list = append(list, fmt.Sprintf("%s: from %s to %s.", settingName(t.Setting), from, t.To))
		} else {
			list = append(list, "From "+from+".", "To "+t.To.String()+".")
		}
	}
	list.add(len(p.Trials) > listedMounts, fmt.Sprintf("There are %d more, which the JSON lists.", len(p.Trials)-listedMounts))
	return list
}

func (p *WhatIf) inferred() (list phrases) {
	for _, t := range p.Trials {
		on := ""
		if t.Setting.Server.IsValid() {
			on = " of " + settingName(t.Setting)
		}
		list.addNew(t.FromUncached, "Most GETATTRs"+on+" show that attributes are not cached, so the change is taken to start from actimeo=0. "+
			"If the mount has noac, that must go, and writes are then no longer synchronous.")
		list.addNew(t.FromNoLookups, "Most LOOKUPs"+on+" repeat a known name, so the change is taken to start from lookupcache=none.")
		list.addNew(t.ReplacesNoAC, "No timeout has any effect beside noac, so the change is taken to replace it. Mount without noac, and with sync to keep writes synchronous.")
	}
	return list
}

func (p *WhatIf) title() string {
	partly := ""
	if len(p.Unjudged)+len(p.NotModelled) > 0 {
		partly = ", as far as can be judged"
	}
	switch {
	case !p.Judged:
		return "This capture cannot tell what " + p.Text + " would change"
	case p.Calls == 0:
		return p.Text + " would save no calls" + partly
	}
	return fmt.Sprintf("%s would save about %s of %s (%s), and %s%s", p.Text,
		units.Count(p.Calls), units.Plural(p.Seen.Calls, "call"), units.Percent(p.Calls, p.Seen.Calls), between(p.Least, p.Most), partly)
}

func (p *WhatIf) moved() string {
	d, with := &p.Distance, ""
	if !d.Judged() {
		return "This capture cannot tell what a round trip of " + units.Duration(d.RoundTrip) + " would change"
	}
	if p.Calls > 0 {
		with = " and with " + p.Text
	}
	return fmt.Sprintf("Across a round trip of %s in place of %s%s, the wait of %s would be about %s (an estimate)",
		units.Duration(d.RoundTrip), units.Duration(d.Was()), with, units.Duration(d.Before), units.Duration(d.After))
}

func (p *WhatIf) distanceLimits() (list phrases) {
	d := &p.Distance
	list.add(d.Moved && d.Unmeasured > 0, "The round trip is unknown for "+units.Duration(d.Unmeasured)+" of the wait, which is left as it is. "+
		"It can be measured only over TCP, with both directions in the capture.")
	list.add(d.Moved && 10*d.Moving >= d.Before && d.Moving > 0, units.Duration(d.Moving)+" of the wait went on moving data, and the estimate assumes the same rate. "+
		"Farther away, TCP may move it more slowly.")
	return list
}

func (p *WhatIf) price() string {
	var longest uint32
	for _, t := range p.Trials {
		longest = max(longest, t.To.RegMin, t.To.RegMax, t.To.DirMin, t.To.DirMax)
	}
	price := fmt.Sprintf("The client then takes up to %d s to notice what other clients change", longest)
	if p.Any(func(t diagnose.Trial) bool { return !t.To.CTO }) {
		price += ", even when a program opens the file anew"
	}
	return price + ". " + staleness(p.Stale) + "."
}

func (p *WhatIf) unjudged() (list phrases) {
	const unseen = " Packets do not show how often the client answered from its cache, so they cannot tell how many more "
	for _, t := range p.Trials {
		less := t.Tightened()
		list.addNew(less.Timeouts != "", "The change caches for less time ("+less.Timeouts+")."+unseen+"GETATTR calls it would send.")
		list.addNew(less.Sync, "noac also sends each write at once. Packets do not show how many write() calls the program makes, so they cannot tell what that costs.")
		list.addNew(less.CTO, "cto adds a GETATTR to every open. Under nocto, packets do not show how many opens there are.")
		list.addNew(less.Lookup, "lookupcache="+t.To.Lookup.String()+" keeps fewer names."+unseen+"LOOKUP calls it would send.")
	}
	seen := &p.Seen
	if !p.Replayed {
		return list
	}
	list.add(p.Unaged() > 0, fmt.Sprintf("%s of %s GETATTRs are for a file that the capture had not shown before, "+
		"so it is unknown how long the client had cached it. Start the capture before mounting, or capture two runs of the job.", units.Count(p.Unaged()), units.Count(seen.GetAttrs)))
	list.add(seen.Undecoded > 0, fmt.Sprintf("%s of %s calls could not be read in full.", units.Count(seen.Undecoded), units.Count(seen.Calls)))
	list.add(seen.Delegations > 0 || seen.Opens > 0 && p.Loosened()&mount.CloseToOpen != 0,
		fmt.Sprintf("The server granted a delegation, which lets the client handle further opens itself, for %s of the %s. "+
			"The estimate assumes that this stays the same.", orNone(seen.Delegations, units.Count), units.Plural(seen.Opens, "OPEN")))
	list.add(p.Any(func(t diagnose.Trial) bool { return t.From.NoAC && !t.To.NoAC }), "noac also makes writes synchronous. What is gained by ending that is not counted.")
	return list
}

// remaining says why the saving is not larger.
func (p *WhatIf) remaining() (list phrases) {
	say := func(calls uint64, noun, why string) { list.add(calls > 0, units.Plural(calls, noun)+" "+why) }
	seen, expired := &p.Seen, p.Seen.KeptExpired
	say(seen.Opens, "OPEN", "and "+units.Plural(seen.Closes, "CLOSE")+", which no mount option saves, not even nocto. Only a delegation from the server does.")
	if p.Any(func(t diagnose.Trial) bool { return t.To.CTO }) {
		say(seen.KeptOpens, "GETATTR", "from open(), which asks the server however fresh the cache is. Only nocto saves them, and that is safe only if no other client changes the files.")
	} else {
		expired += seen.KeptOpens
	}
	say(expired, "GETATTR", "because the cached attributes would still expire.")
	list.add(p.Any(func(t diagnose.Trial) bool { return t.To.Uncached() && !t.To.NoAC }), "The timeouts stay at 0, with or without ac, so no attribute is cached. Try actimeo=1.")
	if p.To.Stated&mount.Lookups != 0 && p.To.Lookup == mount.LookupAll {
		say(seen.KeptLookups, "repeated LOOKUP", "for files whose attributes had expired, so a GETATTR would take the place of each.")
	} else {
		say(seen.KeptLookups, "repeated LOOKUP", "that these options do not save. Try lookupcache=all.")
	}
	list.add(p.Calls == 0 && len(list) == 0, "All the calls, since none of them asks again for something that the client could have cached.")
	return list
}
