package diagnose

import (
	"cmp"
	"slices"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

const (
	// manyFailures is more than a race or a program's second try explains.
	manyFailures = 10
	// keptFailures is how many sorts of failure one tally tells apart, and listedFailures how many a finding names.
	keptFailures   = 32
	listedFailures = 4
)

// Failure is the calls that failed in one way. Its path and its caller are those of the first.
type Failure struct {
	Status    string  `json:"status"`
	AuthError string  `json:"auth_error"` // the reason of an AUTH_ERROR, or ""
	Proc      string  `json:"proc"`
	Path      string  `json:"path"`
	UID       *uint32 `json:"uid"` // nil unless the credential has one
	AllGroups bool    `json:"all_groups"`
	HighPort  bool    `json:"unprivileged_port"`
	Owner     *Owner  `json:"owner"` // nil if unknown
	Calls     uint64  `json:"calls"`
	Retried   uint64  `json:"retried_calls"`
	Wait      int64   `json:"seconds"`
}

// Owner is what guards a file or a directory.
type Owner struct {
	Path string `json:"path"`
	UID  uint32 `json:"uid"`
	GID  uint32 `json:"gid"`
	Mode uint32 `json:"mode"`
}

// Failed is what the findings about failed calls have in common.
type Failed struct {
	Failures []Failure `json:"failures"` // the commonest first
}

// failureKey is what the calls of one Failure have in common. A detector leaves out what does not matter to it.
type failureKey struct {
	status       decode.Status
	proc         decode.Proc
	uid          uint32
	server       event.HostID
	path, reason string
}

type keptFailure struct {
	Failure
	key      failureKey
	severity event.Severity
}

// failureTally is a tally of the calls with one fault, sorted by how they failed.
type failureTally struct {
	tally
	kept []keptFailure
}

func (t *failureTally) addFailure(c *event.Call, key failureKey) {
	t.add(c)
	key.status, key.reason = c.Status, c.Details.AuthError
	i := slices.IndexFunc(t.kept, func(f keptFailure) bool { return f.key == key })
	if i < 0 {
		if len(t.kept) == keptFailures { // The rarest gives way, so that a frequent one that comes late is still counted.
			slices.SortStableFunc(t.kept, commonestFirst)
			t.kept = t.kept[:keptFailures-1]
		}
		i, t.kept = len(t.kept), append(t.kept, keptFailure{failureOf(c), key, event.SeverityOf(c.Status)})
	}
	f := &t.kept[i]
	f.Calls++
	f.Wait += c.Wait
	if c.Is(event.Retried) {
		f.Retried++
	}
}

func commonestFirst(a, b keptFailure) int { return cmp.Compare(b.Calls, a.Calls) }

func failureOf(c *event.Call) Failure {
	d := c.Details
	f := Failure{
		Status: event.StatusName(c.Program, c.Version, c.Status), AuthError: d.AuthError, Proc: c.Proc.String(), Path: d.Path,
		AllGroups: d.AllGroups, HighPort: c.Is(event.HighPort),
	}
	if c.Is(event.HasUID) {
		f.UID = new(c.UID)
	}
	if d.OwnerOf != "" {
		f.Owner = &Owner{d.OwnerOf, d.UID, d.GID, uint32(d.Mode)}
	}
	return f
}

// reachedProgram reports whether the client gave up on such a call, or kept trying in a loop. A retry or two can mend one.
func (f *keptFailure) reachedProgram() bool { return f.Retried < f.Calls || f.Retried >= manyFailures }

func everyFailure(*keptFailure) bool { return true }

// failures lists those that count, commonest first.
func (t *failureTally) failures(counts func(*keptFailure) bool) (list Failed, found bool) {
	kept := slices.DeleteFunc(slices.Clone(t.kept), func(f keptFailure) bool { return !counts(&f) })
	slices.SortStableFunc(kept, commonestFirst)
	for _, f := range kept[:min(len(kept), listedFailures)] {
		list.Failures = append(list.Failures, f.Failure)
	}
	return list, len(kept) > 0
}
