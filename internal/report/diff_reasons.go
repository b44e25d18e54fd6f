package report

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/nfssniff/nfssniff/internal/analyze/compare"
	"github.com/nfssniff/nfssniff/internal/analyze/runs"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/format/units"
)

var measureWords = map[compare.Measure]struct {
	name   string
	format func(uint64) string
}{
	compare.FilesCreated: {"files created", units.Count[uint64]}, compare.FilesRemoved: {"files removed", units.Count[uint64]},
	compare.BytesWritten: {"written", units.Bytes[uint64]}, compare.BytesRead: {"read", units.Bytes[uint64]},
	compare.FilesUsed: {"files used", units.Count[uint64]},
}

func (d *Diff) explain() {
	for _, x := range d.Differences {
		words := measureWords[x.Measure]
		d.WorkDifferences = append(d.WorkDifferences, fmt.Sprintf("%s %s in %s and %s in %s", words.format(x.A), words.name, d.A.Name, words.format(x.B), d.B.Name))
	}
	d.Title, d.Protocol = d.title(), d.protocol()
	fast, slow, sign := d.Order()
	switch d.Verdict {
	case compare.NoDifference:
		d.Seen = fmt.Sprintf("%s makes %s and %s makes %s. Their times differ by at most %d%%, which can be chance",
			upperFirst(d.A.Name), units.Plural(d.A.Calls, "call"), d.B.Name, units.Count(d.B.Calls), compare.NoisePercent)
	case compare.MoreCalls:
		d.moreCalls()
	case compare.SlowerCalls:
		d.slowerCalls()
	case compare.Client:
		d.Seen = fmt.Sprintf("The difference is in the client: %s spends %s more between calls, when it is not waiting for NFS", slow.Name, units.Duration(sign*d.FromClient))
		d.Likely = "The application paused or computed for longer, or its machine was busier, than in " + fast.Name
		if d.Protocol != "" {
			d.Likely += "; or this NFS version costs the client more"
		}
	}
	if len(d.Differences) > 0 {
		d.Likely = "The jobs differ, or a cache served one of them. So compare the median time of a call in the table, and not the totals"
	}
	d.interruption()
}

var interruptionWords = map[event.Step]string{
	event.StepOutage: "An outage", event.StepReconnect: "A lost connection", event.StepRecover: "Getting open files and locks back",
}

// interruption overrules the other reasons if work stood still for most of the difference.
func (d *Diff) interruption() {
	step, extra, most := d.Interruption()
	if !most {
		return
	}
	_, slow, sign := d.Order()
	share := "most of the difference"
	if extra > sign*d.Extra {
		share = "more than the whole difference"
	}
	d.Seen = fmt.Sprintf("%s: work stood still for %s longer in %s, which is %s", interruptionWords[step], units.Duration(extra), slow.Name, share)
	d.Likely = whySlowerCalls[step]
	if len(d.Differences) > 0 {
		d.Likely += ". The jobs differ too, so compare the other steps by their medians"
	}
}

func (d *Diff) moreCalls() {
	fast, slow, sign := d.Order()
	step := d.Main.Step
	d.Seen = fmt.Sprintf("More calls: %s makes %s for the step %q, and %s makes %s", slow.Name,
		units.Count(slow.Steps[step].Calls), step, fast.Name, units.Count(fast.Steps[step].Calls))
	d.Likely = cmp.Or(whyMoreCalls[step], "The mount options or the NFS versions differ")
	if d.Reason == compare.ListedInBulk {
		d.Seen += fmt.Sprintf(". %s gets the files' sizes and times along with each listing, and %s asks file by file", upperFirst(fast.Name), slow.Name)
		d.Likely = "The client still has the listings cached, but trusts sizes and times for as little as 3 s (the mount option acregmin)"
	}
	if d.HandlingShows {
		d.Likely += ". Each call also costs the client time, which would explain its extra " + units.Duration(sign*d.FromClient)
	}
}

var whySlowerCalls = map[event.Step]string{
	event.StepLock:      "Another client held the lock for longer",
	event.StepReconnect: "The server restarted, or the network failed",
	event.StepOutage:    "The server stalled, or the network failed. Run nfssniff report on that capture to see which, and when",
	event.StepRecover:   "The client lost its open files or locks. Run nfssniff report on that capture to see why",
}

func (d *Diff) slowerCalls() {
	fast, slow, sign := d.Order()
	d.Seen = fmt.Sprintf("Slower calls: %s waits %s more in the step %q", slow.Name, units.Duration(sign*(d.Main.Extra-d.Main.FromCount)), d.Main.Step)
	d.Likely = cmp.Or(whySlowerCalls[d.Main.Step], slowerParty(fast, slow))
	byDisk := fmt.Sprintf("Slower calls: in %s, a call that must reach the disk takes %s, and any other takes %s", slow.Name, longer(d.Disk), longer(d.Other))
	if slow.RoundTrip() > 0 && fast.RoundTrip() > slow.RoundTrip()+int64(time.Millisecond) { // Less can be the hosts' jitter.
		byDisk += fmt.Sprintf(". That is apart from its shorter round trip, %s against %s", units.Duration(slow.RoundTrip()), units.Duration(fast.RoundTrip()))
	}
	switch d.Reason {
	case compare.LessParallel:
		d.Seen += fmt.Sprintf(". On average it has %.1f calls under way at once, and %s has %.1f", slow.InFlight(), fast.Name, fast.InFlight())
		d.Likely = "The job does less in parallel"
	case compare.FewStalled:
		d.Seen += ", though a typical call takes no longer"
		d.Likely = "A few calls stalled. To list them, use nfssniff calls --slower-than 100ms"
	case compare.DiskOnly:
		d.Seen = byDisk
		d.Likely = fmt.Sprintf("The export is sync in %s and async in %s, or the server's storage has lost its write cache or is busier", slow.Name, fast.Name)
	case compare.DiskAndOthers:
		d.Seen = byDisk
		d.Likely += ", since calls that need no disk are slower too"
	case compare.Farther:
		d.Seen = fmt.Sprintf("Slower calls: the round trip is %s in %s and %s in %s", units.Duration(slow.RoundTrip()), slow.Name, units.Duration(fast.RoundTrip()), fast.Name)
		d.Likely = "The client is farther from the server, or the route between them is longer"
	case compare.SlowerNetwork:
		d.Likely = "The network carries less, or loses packets"
	}
}

func slowerParty(fast, slow *compare.Side) string {
	if fast.Budget.Largest() == event.Unknown || slow.Budget.Largest() == event.Unknown {
		return "The server is busier, or the network is slower"
	}
	return "The server is busier"
}

func (d *Diff) title() string {
	change := "takes about as long as " + d.A.Name
	if d.Verdict != compare.NoDifference {
		way := "slower"
		if d.Extra < 0 {
			way = "faster"
		}
		change = fmt.Sprintf("is %s %s than %s", units.Duration(max(d.Extra, -d.Extra)), way, d.A.Name)
	}
	work := " for the same work: " + describeWork(&d.A.Work, &d.B.Work)
	if len(d.WorkDifferences) > 0 {
		work = ", but it is not the same work: " + strings.Join(d.WorkDifferences, "; ")
	}
	name := upperFirst(d.B.Name)
	return fmt.Sprintf("%s %s (%s against %s)%s", name, change, units.Duration(d.B.Wall), units.Duration(d.A.Wall), work)
}

// protocol names a change of version, with the one step that a version can lack.
func (d *Diff) protocol() string {
	if d.A.Versions == d.B.Versions || d.A.Versions == 0 || d.B.Versions == 0 {
		return ""
	}
	sentence := fmt.Sprintf("%s uses %s and %s uses %s", d.A.Name, d.A.Versions, d.B.Name, d.B.Versions)
	for _, pair := range [][2]*compare.Side{{&d.A, &d.B}, {&d.B, &d.A}} {
		if step := pair[0].Steps[event.StepOpenClose]; step.Calls > 0 && pair[1].Steps[event.StepOpenClose].Calls == 0 {
			sentence += fmt.Sprintf(". Only %s opens and closes files on the server, which costs it %s in %s",
				pair[0].Name, units.Duration(step.Wait), units.Plural(step.Calls, "call"))
		}
	}
	return sentence
}

var whyMoreCalls = map[event.Step]string{
	event.StepRevalidate:  "The cached sizes and times had expired, or the mount keeps them for less time (its options actimeo, acregmin, noac and cto)",
	event.StepLookUp:      "The mount has the option lookupcache=none (or positive, if the names do not exist), or the client's cache of names was empty",
	event.StepList:        "Directory listings were not cached, or the directories had changed",
	event.StepRead:        "The mount has a smaller rsize, or the client reads less ahead",
	event.StepSyncWrite:   "Each write goes to the server at once, because of O_SYNC, fsync(), or the mount option sync or noac",
	event.StepOpenClose:   "Under NFSv4, each open() goes to the server, unless the server lets the client handle it (a delegation)",
	event.StepCheckAccess: "The client checks permissions more often, because there are more users or the mount caches for less time (actimeo)",
}

func longer(nanos int64) string {
	if nanos <= 0 {
		return "no longer"
	}
	return units.Duration(nanos) + " longer"
}

func describeWork(a, b *runs.Work) string {
	parts := []string{"1 file"}
	if files := max(a.Files, b.Files); files != 1 {
		parts[0] = units.Count(files) + " files and directories"
	}
	if b.Written > 0 {
		parts = append(parts, units.Bytes(b.Written)+" written")
	}
	if b.Read > 0 {
		parts = append(parts, units.Bytes(b.Read)+" read")
	}
	return strings.Join(parts, ", ")
}
