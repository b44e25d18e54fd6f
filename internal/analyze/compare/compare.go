// Package compare says why one piece of work took longer than another.
package compare

import (
	"cmp"
	"slices"

	"github.com/nfssniff/nfssniff/internal/analyze/runs"
	"github.com/nfssniff/nfssniff/internal/event"
)

// Verdict is the main reason for a difference, told of the slower side.
type Verdict string

// The verdicts. They are values in JSON.
const (
	NoDifference Verdict = "no-difference"
	MoreCalls    Verdict = "more-calls"
	SlowerCalls  Verdict = "slower-calls"
	Client       Verdict = "client"
)

// NoisePercent is by how much two runs of one job differ with no cause worth naming.
const NoisePercent = 5

// Side is one of the two things compared: a run, or all runs of a capture.
type Side struct {
	runs.Work
	Name  string // in sentences: "A", "run 2"
	Input string // raw text
	Run   int    // 0 for all
	Runs  int
}

// Row compares one step. Times are nanoseconds, and differences are B less A.
type Row struct {
	Step  event.Step
	A, B  runs.Step
	Extra int64
	// FromCount is the part of Extra that the number of calls explains. The
	// rest comes from the wait for each.
	FromCount int64
}

// Comparison is a plain value: the Rows' Extra and FromClient add up to Extra,
// and so do FromCount, FromLatency and FromClient.
type Comparison struct {
	A, B                               Side
	Rows                               []Row // the largest difference first
	Extra                              int64
	FromCount, FromLatency, FromClient int64

	Differences []Difference // in the work; none if it is the same
	Verdict     Verdict
	Explanation
}

// Compare compares b with a.
func Compare(a, b Side) *Comparison {
	c := &Comparison{A: a, B: b, Extra: b.Wall - a.Wall, FromClient: b.Own() - a.Own()}
	for step := range event.Steps {
		row := compareStep(step, a.Steps[step], b.Steps[step])
		if row.A.Calls+row.B.Calls > 0 || row.A.Wait+row.B.Wait > 0 {
			c.Rows = append(c.Rows, row)
			c.FromCount += row.FromCount
			c.FromLatency += row.Extra - row.FromCount
		}
	}
	slices.SortStableFunc(c.Rows, func(x, y Row) int { return cmp.Compare(abs(y.Extra), abs(x.Extra)) })
	c.Differences = differences(&a.Work, &b.Work)
	c.Verdict = c.judge()
	switch c.Verdict {
	case MoreCalls:
		c.Explanation = c.moreCalls()
	case SlowerCalls:
		c.Explanation = c.slowerCalls()
	case NoDifference, Client:
	}
	return c
}

// compareStep prices the extra calls at the side that has more of them, which
// is the better sample, and gives the same answer both ways round.
func compareStep(step event.Step, a, b runs.Step) Row {
	row, busier := Row{Step: step, A: a, B: b, Extra: b.Wait - a.Wait}, a
	if b.Calls > a.Calls {
		busier = b
	}
	if busier.Calls > 0 {
		row.FromCount = int64((float64(b.Calls) - float64(a.Calls)) / float64(busier.Calls) * float64(busier.Wait))
	}
	return row
}

// Order returns the faster side, the slower, and the sign that turns B less A into slower less faster.
func (c *Comparison) Order() (fast, slow *Side, sign int64) {
	if c.Extra < 0 {
		return &c.B, &c.A, -1
	}
	return &c.A, &c.B, 1
}

func (c *Comparison) judge() Verdict {
	fast, slow, sign := c.Order()
	if abs(c.Extra) <= slow.Wall*NoisePercent/100 {
		return NoDifference
	}
	count, latency, client := sign*c.FromCount, sign*c.FromLatency, sign*c.FromClient
	if slow.Calls > fast.Calls+fast.Calls/4 && client > 0 {
		// Every call costs the client time too, which shows once there are a quarter more.
		handling := min(client, int64(float64(slow.Own())*float64(slow.Calls-fast.Calls)/float64(slow.Calls)))
		count, client = count+handling, client-handling
	}
	switch max(count, latency, client) {
	case latency:
		return SlowerCalls
	case count:
		return MoreCalls
	}
	return Client
}

func abs(n int64) int64 { return max(n, -n) }

// Amounts within a fifth of each other, or within these, count as the same.
const (
	fewFiles = 3
	fewBytes = 16 << 10
)

// Measure is an amount by which two pieces of work can differ.
type Measure uint8

// The measures.
const (
	FilesCreated Measure = iota
	FilesRemoved
	BytesWritten
	BytesRead
	FilesUsed
)

// Difference is one way in which the work of the two sides is not the same.
type Difference struct {
	Measure Measure
	A, B    uint64
}

func exceeds(a, b, slack uint64) bool { return a > b+max(a/5, slack) }

// differences compares what was done, and never the procedures that did it, for
// those change with the NFS version and the cache.
func differences(a, b *runs.Work) []Difference {
	var found []Difference
	check := func(measure Measure, x, y, slack uint64) {
		if exceeds(x, y, slack) || exceeds(y, x, slack) {
			found = append(found, Difference{measure, x, y})
		}
	}
	check(FilesCreated, a.Created, b.Created, fewFiles)
	check(FilesRemoved, a.Removed, b.Removed, fewFiles)
	check(BytesWritten, a.Written, b.Written, fewBytes)
	check(BytesRead, a.Read, b.Read, fewBytes)
	// A listing covers files that get no call of their own.
	if exceeds(a.Files, b.Files+b.Entries, fewFiles) || exceeds(b.Files, a.Files+a.Entries, fewFiles) {
		found = append(found, Difference{FilesUsed, a.Files, b.Files})
	}
	return found
}
