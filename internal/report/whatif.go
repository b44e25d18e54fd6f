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
		p.Outage = fmt.Sprintf("%s of the %s of waiting is an outage, which no mount option or round trip spares. nfssniff report says more.",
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
			from += " (assumed; --mounted-with gives the real options)"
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
	return fmt.Sprintf("%s would save about %s of %s (%s) and %s%s", p.Text,
		units.Count(p.Calls), units.Plural(p.Seen.Calls, "call"), units.Percent(p.Calls, p.Seen.Calls), timeRange(p.Least, p.Most), partly)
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
	list.add(d.Moved && 10*d.Moving >= d.Before && d.Moving > 0, units.Duration(d.Moving)+" of the wait went on moving data, whose rate is taken to stay. "+
		"Farther away, TCP's window may lower it.")
	return list
}

func (p *WhatIf) price() string {
	price := "No answer in this capture would have been stale."
	if p.Stale > 0 {
		price = units.Plural(p.Stale, "answer") + " in this capture would have been stale."
	}
	var longest uint32
	for _, t := range p.Trials {
		longest = max(longest, t.To.RegMin, t.To.RegMax, t.To.DirMin, t.To.DirMax)
	}
	price += fmt.Sprintf(" Other clients' changes can go unseen for up to %d s", longest)
	if p.Any(func(t diagnose.Trial) bool { return !t.To.CTO }) {
		price += ", even by a new open"
	}
	return price + "."
}

func (p *WhatIf) unjudged() (list phrases) {
	const unseen = " The wire does not show the cache hits that would become "
	for _, t := range p.Trials {
		less := t.Tightened()
		list.addNew(less.Timeouts != "", "Shorter timeouts: "+less.Timeouts+"."+unseen+"GETATTRs.")
		list.addNew(less.Sync, "noac also sends each write at once. The wire does not show the application's own writes.")
		list.addNew(less.CTO, "cto adds a GETATTR to every open. Under nocto, the wire does not show opens.")
		list.addNew(less.Lookup, "lookupcache="+t.To.Lookup.String()+" keeps fewer names."+unseen+"LOOKUPs.")
	}
	seen := &p.Seen
	if !p.Replayed {
		return list
	}
	list.add(p.Unaged() > 0, fmt.Sprintf("Files with no history: %s of %s GETATTRs are the first sight of a file, "+
		"so the age of its attributes is unknown. Capture from the mount on, or two passes of the job.", units.Count(p.Unaged()), units.Count(seen.GetAttrs)))
	list.add(seen.Undecoded > 0, fmt.Sprintf("%s of %s calls could not be read in full.", units.Count(seen.Undecoded), units.Count(seen.Calls)))
	list.add(seen.Delegations > 0 || seen.Opens > 0 && p.Loosened()&mount.CloseToOpen != 0,
		fmt.Sprintf("Delegations are the server's choice, and are taken to stay as they were: %s of %s got one. "+
			"The wire does not show the opens that they spare.", units.Count(seen.Delegations), units.Plural(seen.Opens, "OPEN")))
	list.add(p.Any(func(t diagnose.Trial) bool { return t.From.NoAC && !t.To.NoAC }), "noac also makes writes synchronous. What is gained by ending that is not counted.")
	return list
}

// remaining says why the saving is not larger.
func (p *WhatIf) remaining() (list phrases) {
	say := func(calls uint64, noun, why string) { list.add(calls > 0, units.Plural(calls, noun)+" "+why) }
	seen, expired := &p.Seen, p.Seen.KeptExpired
	say(seen.Opens, "OPEN", "and "+units.Plural(seen.Closes, "CLOSE")+": no mount option spares them, not even nocto. Only a delegation does.")
	if p.Any(func(t diagnose.Trial) bool { return t.To.CTO }) {
		say(seen.KeptOpens, "GETATTR", "at open: close-to-open asks however fresh the cache is, so actimeo does not help. Only nocto does.")
	} else {
		expired += seen.KeptOpens
	}
	say(expired, "GETATTR", "for attributes that would still have expired.")
	list.add(p.Any(func(t diagnose.Trial) bool { return t.To.Uncached() && !t.To.NoAC }), "The timeouts stay at 0, with or without ac, so no attribute is cached. Try actimeo=1.")
	if p.To.Stated&mount.Lookups != 0 && p.To.Lookup == mount.LookupAll {
		say(seen.KeptLookups, "repeated LOOKUP", "of files whose attributes had expired: a GETATTR would take the place of each.")
	} else {
		say(seen.KeptLookups, "repeated LOOKUP", "that these options do not spare: try lookupcache=all.")
	}
	list.add(p.Calls == 0 && len(list) == 0, "Every call: none asks again for attributes or a name that this capture had shown.")
	return list
}
