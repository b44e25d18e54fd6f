package diagnose

import (
	"fmt"
	"strings"

	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/model/mount"
)

// fewCalls are too few to say what kind of traffic a capture holds.
const fewCalls = 20

func dominates(part, whole uint64) bool { return part > fewCalls && part > whole/2 }

// inferMount corrects the assumed options where the wire rules them out, so that
// actimeo=1 is not taken for a shorter timeout on a client that caches nothing.
func (p *Prediction) inferMount(seen *cacheTraffic) {
	if p.To.Stated&mount.Timeouts != 0 && dominates(seen.uncached, seen.getattrs) {
		p.From = p.From.MustWith("actimeo=0")
		p.Inferred = append(p.Inferred, "Most GETATTRs show that attributes are not cached, so the change is taken to start from actimeo=0.")
	}
	if p.To.Stated&mount.Lookups != 0 && dominates(seen.foundAgain, seen.lookups) {
		p.From = p.From.MustWith("lookupcache=none")
		p.Inferred = append(p.Inferred, "Most LOOKUPs repeat a known name, so the change is taken to start from lookupcache=none.")
	}
}

// judge decides whether the replay's figures mean anything, and says what they leave out.
func (p *Prediction) judge(seen *cacheTraffic) {
	p.Unjudged = p.addedCalls()
	onlyRestates := len(p.Unjudged) == 0 && p.To.Stated != 0 && (len(p.NotModelled) == 0 || p.Calls > 0)
	p.Judged = seen.calls > 0 && (p.Loosened() != 0 || onlyRestates)
	if !p.Judged {
		return
	}
	blind := func(calls, of uint64, format string) {
		if calls > 0 {
			p.Unjudged = append(p.Unjudged, fmt.Sprintf(format, units.Count(calls), units.Count(of)))
			p.Judged = p.Judged && (p.Calls > 0 || !dominates(calls, of))
		}
	}
	if p.Loosened()&(mount.Timeouts|mount.CloseToOpen) != 0 {
		blind(seen.noHistory, seen.getattrs, "Files with no history: %s of %s GETATTRs are the first sight of a file, "+
			"so the age of its attributes is unknown. Capture from the mount on, or two passes of the job.")
	}
	blind(seen.undecoded, seen.calls, "%s of %s calls could not be read in full.")
	if seen.delegations > 0 || seen.opens > 0 && p.Loosened()&mount.CloseToOpen != 0 {
		p.Unjudged = append(p.Unjudged, fmt.Sprintf("Delegations are the server's choice, and are taken to stay as they were: %s of %s got one. "+
			"The wire does not show the opens that they spare.", units.Count(seen.delegations), units.Plural(seen.opens, "OPEN")))
	}
	if p.From.Sync && p.From.Uncached() && !p.To.Uncached() {
		p.Unjudged = append(p.Unjudged, "noac also makes writes synchronous. What is gained by ending that is not counted.")
	}
}

// addedCalls names the parts of the change that cache less.
func (p *Prediction) addedCalls() []string {
	const unseen = " The wire does not show the cache hits that would become "
	var parts []string
	if shorter := p.Shortened(); len(shorter) > 0 {
		parts = append(parts, "Shorter timeouts: "+strings.Join(shorter, ", ")+"."+unseen+"GETATTRs.")
	}
	if p.To.Sync && !p.From.Sync {
		parts = append(parts, "noac also sends each write at once. The wire does not show the application's own writes.")
	}
	if p.To.CTO && !p.From.CTO {
		parts = append(parts, "cto adds a GETATTR to every open. Under nocto, the wire does not show opens.")
	}
	if p.To.Lookup > p.From.Lookup {
		parts = append(parts, "lookupcache="+p.To.Lookup.String()+" keeps fewer names."+unseen+"LOOKUPs.")
	}
	return parts
}

// explainRemaining says why the saving is not larger.
func (p *Prediction) explainRemaining(seen *cacheTraffic) {
	say := func(calls uint64, noun, why string) {
		if calls > 0 {
			p.Remaining = append(p.Remaining, units.Plural(calls, noun)+" "+why)
		}
	}
	say(seen.opens, "OPEN", "and "+units.Plural(seen.closes, "CLOSE")+": no mount option spares them, not even nocto. Only a delegation does.")
	if p.To.CTO {
		say(seen.keptOpens, "GETATTR", "at open: close-to-open asks however fresh the cache is, so actimeo does not help. Only nocto does.")
		say(seen.keptExpired, "GETATTR", "for attributes that would still have expired.")
	} else {
		say(seen.keptOpens+seen.keptExpired, "GETATTR", "for attributes that would still have expired.")
	}
	if p.To.Stated&mount.Lookups != 0 && p.To.Lookup == mount.LookupAll {
		say(seen.keptOld, "repeated LOOKUP", "of files whose attributes had expired: a GETATTR would take the place of each.")
	} else {
		say(seen.keptOld, "repeated LOOKUP", "that these options do not spare: try lookupcache=all.")
	}
	if p.Calls == 0 && len(p.Remaining) == 0 {
		p.Remaining = []string{"Every call: none asks again for attributes or a name that this capture had shown."}
	}
}
