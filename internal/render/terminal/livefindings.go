package terminal

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/report"
)

// period says which time the recent findings cover.
func (v liveScreen) period() string {
	return fmt.Sprintf("the last %d s", max((v.Now-v.Findings.Since)/1e9, 1))
}

// lastSeen is the faint remark on a finding that is not going on.
func (v liveScreen) lastSeen(e *report.Entry) string {
	latest := int64(0)
	for i := range e.Findings {
		latest = max(latest, e.Findings[i].To)
	}
	return "last seen " + wholeSeconds(v.Now-latest) + " ago"
}

func (v liveScreen) noFindings() string {
	sentence := "No findings in " + v.period()
	if v.Encrypted > 0 {
		sentence += ", but krb5p hides the files and results of " + units.Plural(v.Encrypted, "call")
	}
	return sentence + "."
}

func severalClients(findings []diagnose.Finding) bool {
	return slices.ContainsFunc(findings, func(f diagnose.Finding) bool { return f.Client != findings[0].Client })
}

// namesClients reports whether a finding must say whose it is.
func (v liveScreen) namesClients() bool {
	return v.Clients > 1 || severalClients(slices.Concat(v.Findings.Going, v.Findings.Ended, v.Findings.Earlier))
}

// inBanner reports whether a finding is the outage that the banner says is over.
func (v liveScreen) inBanner(f diagnose.Finding) bool {
	return len(v.Outages) > 0 && v.outagesGoing() == 0 && f.IsOutage() && f.Kind == v.Outages[0].Kind && f.From == v.Outages[0].From
}

// drawFindings writes the titles of the first few recent findings.
func (v liveScreen) drawFindings(most int) {
	going, _ := report.Entries(slices.DeleteFunc(slices.Clone(v.Findings.Going), v.inBanner), false)
	ended, _ := report.Entries(slices.DeleteFunc(slices.Clone(v.Findings.Ended), v.inBanner), false)
	entries := slices.Concat(going, ended)
	more := text{ink: warning}
	if earlier := len(diagnose.Groups(v.Findings.Earlier)); len(entries) > most {
		more.s = fmt.Sprintf("   +%d more (f shows them)", len(entries)-most)
	} else if earlier > 0 {
		more = text{fmt.Sprintf("   +%d earlier (f shows them)", earlier), faint}
	}
	if len(entries) == 0 {
		if len(v.Outages) == 0 { // The banner is a finding.
			v.line(text{v.noFindings(), faint}, more)
		}
		return
	}
	v.line(text{"Findings in " + v.period(), strong}, more)
	nameClient := v.namesClients()
	for i, e := range entries[:min(len(entries), most)] {
		title, in, when := e.Title, titleInk(e), ""
		if client := e.Findings[0].Client; nameClient && len(e.Findings) == 1 && client.Addr.IsValid() {
			title = client.String() + ": " + title
		}
		if i >= len(going) {
			in, when = faint, ", "+v.lastSeen(&e)
		}
		v.prose(text{fmt.Sprintf("%d. ", i+1), in}, title+when, in)
	}
}

// drawFindingsPage writes the recent findings in full, and then the earlier ones.
func (v liveScreen) drawFindingsPage() {
	early, _ := report.Entries(v.Early, true)
	going, note := report.Entries(v.Findings.Going, v.namesClients())
	ended, endedNote := v.pastEntries(v.Findings.Ended)
	if recent := slices.Concat(early, going, ended); len(recent) > 0 {
		v.line(text{"Findings in " + v.period(), strong})
		v.gap()
		v.findings(recent, cmp.Or(note, endedNote))
	} else {
		v.note(v.noFindings())
		v.gap()
	}
	if len(v.Findings.Earlier) > 0 {
		v.line(text{"Earlier findings, with the figures of the whole capture", strong})
		v.gap()
		v.findings(v.pastEntries(v.Findings.Earlier))
	}
}

func (v liveScreen) pastEntries(findings []diagnose.Finding) (entries []report.Entry, note string) {
	entries, note = report.Entries(findings, v.namesClients())
	for i := range entries {
		entries[i].Title += ", " + v.lastSeen(&entries[i])
	}
	return entries, note
}
