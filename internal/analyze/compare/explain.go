package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/model"
)

func (c *Comparison) explain() {
	c.Title, c.Protocol = c.title(), c.protocol()
	fast, slow, sign := c.order()
	switch c.Verdict {
	case NoDifference:
		c.Seen = fmt.Sprintf("%s against %s; the wall times are within 5%%", units.Plural(c.A.Calls, "call"), units.Count(c.B.Calls))
	case MoreCalls:
		c.Seen, c.Likely = c.moreCalls()
	case SlowerCalls:
		c.Seen, c.Likely = c.slowerCalls()
	case Client:
		c.Seen = fmt.Sprintf("The client: %s spends %s more with no call outstanding", slow.Name, units.Duration(sign*c.FromClient))
		c.Likely = "The application paused or computed for longer, or its machine was busier, than in " + fast.Name
		if c.Protocol != "" {
			c.Likely += "; or this NFS version costs the client more"
		}
	}
	if len(c.Differences) > 0 {
		c.Likely = "The jobs differ, or a cache served one of them. Compare the medians, not the totals"
	}
}

func (c *Comparison) title() string {
	change := "takes about as long as " + c.A.Name
	if c.Verdict != NoDifference {
		way := "slower"
		if c.Extra < 0 {
			way = "faster"
		}
		change = fmt.Sprintf("is %s %s than %s", units.Duration(abs(c.Extra)), way, c.A.Name)
	}
	work := " for the same work: " + describeWork(&c.A.Work, &c.B.Work)
	if len(c.Differences) > 0 {
		work = ", but it is not the same work: " + strings.Join(c.Differences, "; ")
	}
	name := strings.ToUpper(c.B.Name[:1]) + c.B.Name[1:]
	return fmt.Sprintf("%s %s (%s to %s)%s", name, change, units.Duration(c.A.Wall), units.Duration(c.B.Wall), work)
}

// protocol names a change of version, with the one step that a version can lack.
func (c *Comparison) protocol() string {
	if c.A.Versions == c.B.Versions || c.A.Versions == 0 || c.B.Versions == 0 {
		return ""
	}
	sentence := fmt.Sprintf("%s uses %s and %s uses %s", c.A.Name, c.A.Versions, c.B.Name, c.B.Versions)
	for _, pair := range [][2]*Side{{&c.A, &c.B}, {&c.B, &c.A}} {
		if step := pair[0].Steps[model.StepOpenClose]; step.Calls > 0 && pair[1].Steps[model.StepOpenClose].Calls == 0 {
			sentence += fmt.Sprintf(". Only %s opens and closes files on the server, which costs it %s in %s",
				pair[0].Name, units.Duration(step.Wait), units.Plural(step.Calls, "call"))
		}
	}
	return sentence
}

var whyMoreCalls = map[model.Step]string{
	model.StepRevalidate:  "Cached attributes had expired, or are kept for less time (actimeo, acregmin, noac, cto)",
	model.StepLookUp:      "Names are not cached: lookupcache=none or positive, or a cold cache",
	model.StepList:        "Directory listings were not cached, or the directories had changed",
	model.StepRead:        "A smaller rsize, or less read-ahead",
	model.StepSyncWrite:   "Each write is flushed: O_SYNC, fsync, or the sync or noac mount option",
	model.StepOpenClose:   "Each open goes to the server: NFSv4 with no delegation",
	model.StepCheckAccess: "Permissions are not cached: more users, or shorter attribute timeouts",
}

func (c *Comparison) moreCalls() (seen, likely string) {
	fast, slow, sign := c.order()
	step := slices.MaxFunc(c.Rows, func(x, y Row) int { return cmp.Compare(sign*x.FromCount, sign*y.FromCount) }).Step
	seen = fmt.Sprintf("More calls in the step %q: %s in %s against %s (of all kinds, %s against %s)", step,
		units.Count(slow.Steps[step].Calls), slow.Name, units.Count(fast.Steps[step].Calls), units.Count(slow.Calls), units.Count(fast.Calls))
	likely = cmp.Or(whyMoreCalls[step], "Other mount options, or another NFS version")
	if step == model.StepRevalidate && fast.Entries > 2*slow.Entries && fast.Entries > slow.Steps[step].Calls/2 {
		seen += fmt.Sprintf(": %s got attributes in bulk from listings, and %s asks file by file", fast.Name, slow.Name)
		likely = "Names stay cached while attributes expire (acregmin, 3 s by default)"
	}
	if client := sign * c.FromClient; client > abs(c.Extra)/4 {
		likely += fmt.Sprintf(". Each call also costs the client time, which would explain its extra %s", units.Duration(client))
	}
	return seen, likely
}

func reachesDisk(step model.Step) bool {
	return slices.Contains([]model.Step{
		model.StepCreate, model.StepFlushAtClose, model.StepSyncWrite, model.StepSetTimes,
		model.StepSetAttributes, model.StepRemove, model.StepRename,
	}, step)
}

// slowdown is how much longer a typical call takes on the slower side, over
// the steps that both sides have and that do, or do not, reach the disk.
func (c *Comparison) slowdown(disk bool) (nanos int64, known bool) {
	_, _, sign := c.order()
	var sum, calls float64
	for _, row := range c.Rows {
		if a, b := row.A.Median(), row.B.Median(); a > 0 && b > 0 && reachesDisk(row.Step) == disk {
			n := float64(min(row.A.Calls, row.B.Calls))
			sum, calls = sum+n*float64(sign*(b-a)), calls+n
		}
	}
	return int64(sum / max(calls, 1)), calls > 0
}

func longer(nanos int64) string {
	if nanos <= 0 {
		return "no longer"
	}
	return units.Duration(nanos) + " longer"
}

func (c *Comparison) slowerCalls() (seen, likely string) {
	fast, slow, sign := c.order()
	top := slices.MaxFunc(c.Rows, func(x, y Row) int {
		return cmp.Compare(sign*(x.Extra-x.FromCount), sign*(y.Extra-y.FromCount))
	})
	disk, diskKnown := c.slowdown(true)
	other, otherKnown := c.slowdown(false)
	seen = fmt.Sprintf("Slower calls: %s waits %s more in the step %q", slow.Name, units.Duration(sign*(top.Extra-top.FromCount)), top.Step)
	switch {
	case top.Step == model.StepLock:
		return seen, "Another client held the lock for longer"
	case top.Step == model.StepReconnect:
		return seen, "The server restarted, or the network failed"
	case fast.InFlight() > 1.5*slow.InFlight():
		return fmt.Sprintf("%s, with %.1f calls in flight against %.1f", seen, slow.InFlight(), fast.InFlight()), "Less is done in parallel"
	case sign*(top.B.Median()-top.A.Median()) <= 0:
		return seen + ", though its median is no higher", "A few calls stalled; nfssniff calls --slower-than lists them"
	case !diskKnown || !otherKnown:
		return seen, "A busier server, slower storage or a slower network"
	}
	seen = fmt.Sprintf("Slower calls: in %s, those that must reach the disk take %s; others, %s", slow.Name, longer(disk), longer(other))
	if disk > 3*max(other, 0) {
		return seen, fmt.Sprintf("The export is sync in %s and async in %s, or the server's storage has lost its write cache or is busier", slow.Name, fast.Name)
	}
	return seen, "A slower network or a busier server: the delay is not confined to the disk"
}
