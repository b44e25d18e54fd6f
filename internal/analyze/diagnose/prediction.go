package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model/mount"
	"github.com/nfssniff/nfssniff/internal/table"
)

// Prediction is what a change of mount options would have done to a capture.
type Prediction struct {
	Trial          // the first of Trials
	Trials []Trial // one for each setting that has calls, the busiest first
	// Replayed says that a replay can judge the change: it caches more, or only restates the
	// options. The wire does not show the calls that caching less would add.
	Replayed bool
	// Judged is false if the capture can tell nothing. Then Saving is zero, and means nothing.
	Judged bool
	Saving
	Distance Distance
	Seen     CacheTraffic
	Parts    []SavedCalls // most first

	StaleFiles    []StaleFile // most first
	StaleUnlisted uint64      // stale answers for files beyond StaleFiles
}

// Trial is the change as it applies to one setting.
type Trial struct {
	mount.Proposal
	Setting *mount.Setting
	// The wire overruled the assumed options: it shows that attributes, or names, are not cached.
	FromUncached, FromNoLookups bool
}

// SavedCalls are the spared calls of one procedure and cause.
type SavedCalls struct {
	Proc  string
	Cause event.Cause
	Calls uint64
	Wait  int64
}

type savedKey struct {
	proc  string
	cause event.Cause
}

// Predictor is the sink that makes a Prediction. The model's first alternative
// must be the proposal's.
type Predictor struct {
	clients  table.Rows[forecast] // by HostID
	parts    map[savedKey]SavedCalls
	stale    staleFiles
	seen     CacheTraffic
	seenOn   perMount[CacheTraffic]
	byMount  MountCalls
	distance Distance
}

// CacheTraffic counts the NFS calls that bear on what can be judged.
type CacheTraffic struct {
	Calls, Undecoded              uint64
	Opens, Closes, Delegations    uint64
	GetAttrs, Uncached, NoHistory uint64
	Lookups, FoundAgain           uint64
	// These would still be sent: GETATTRs at open, other GETATTRs, and repeated LOOKUPs.
	KeptOpens, KeptExpired, KeptLookups uint64
}

// NewPredictor returns an empty predictor. It also tries another round trip, unless that is nil.
func NewPredictor(files event.Files, roundTrip *time.Duration) *Predictor {
	p := &Predictor{parts: map[savedKey]SavedCalls{}, stale: newStaleFiles(files)}
	if roundTrip != nil {
		p.distance = Distance{RoundTrip: int64(*roundTrip), Moved: true}
	}
	return p
}

// Outage implements event.Sink.
func (p *Predictor) Outage(o *event.Outage) {
	p.clients.At(uint32(o.Client)).pause(&o.Span)
	p.distance.addOutage(o)
}

// Call implements event.Sink.
func (p *Predictor) Call(call *event.Call) {
	call = asWork(call)
	p.clients.At(uint32(call.Client)).add(call)
	p.distance.add(call)
	p.byMount.Add(call)
	if call.IsNFS() {
		p.seen.add(call)
		p.seenOn.at(call.Mount).add(call)
	}
	if call.Saved == 0 {
		return
	}
	key := savedKey{call.Proc.String(), call.Cause}
	part := p.parts[key]
	p.parts[key] = SavedCalls{key.proc, key.cause, part.Calls + 1, part.Wait + call.Wait}
	if call.Stale != 0 {
		p.stale.add(call.File)
	}
}

// Fold implements event.Sink.
func (p *Predictor) Fold(f *event.Folding) { p.stale.fold(f.File) }

func (c *CacheTraffic) add(call *event.Call) {
	count := func(n *uint64, when bool) {
		if when {
			*n++
		}
	}
	kept, opens := call.Saved == 0, call.Cause == event.Open || call.Is(event.Reopened)
	c.Calls++
	count(&c.Undecoded, call.Is(event.Undecoded) || call.Status == decode.Encrypted)
	switch call.Kind {
	case decode.KindGetAttr:
		c.GetAttrs++
		count(&c.Uncached, call.Cause == event.Uncached)
		count(&c.NoHistory, call.Is(event.Likely))
		count(&c.KeptOpens, kept && opens)
		count(&c.KeptExpired, kept && !opens && call.Cause != event.NoCause && !call.Is(event.Likely))
	case decode.KindLookup:
		c.Lookups++
		count(&c.FoundAgain, call.Is(event.Repeated) && call.Status == decode.OK)
		count(&c.KeptLookups, call.Is(event.Repeated) && kept)
	case decode.KindOpen:
		count(&c.Opens, call.Status == decode.OK)
		count(&c.Delegations, call.Flags&decode.Delegated != 0)
	case decode.KindClose:
		c.Closes++
	default:
	}
}

// Alternatives returns what the model must replay for a change to be predicted. It is nil for no change.
func Alternatives(change string) func(*mount.Setting) []mount.Options {
	if change == "" {
		return nil
	}
	return func(s *mount.Setting) []mount.Options {
		proposal, _ := s.Propose(change) // Predict reports the error, if the setting turns out to matter.
		return []mount.Options{proposal.To}
	}
}

// try applies the change to each setting that has calls.
func (p *Predictor) try(mounts *mount.Settings, change string) (trials []Trial, err error) {
	for _, id := range p.byMount.Ranked() {
		t := Trial{Setting: mounts.At(id), Proposal: mounts.At(id).Unchanged()}
		if change != "" {
			t.Proposal, err = t.Setting.Propose(change)
		}
		if err != nil {
			return nil, fmt.Errorf("%s does not suit %s: %w", change, strings.Join(t.Setting.Places(), " or "), err)
		}
		t.inferMount(p.seenOn.at(id))
		trials = append(trials, t)
	}
	return trials, nil
}

// Predict sums up what a change does to the model's mounts, and lists at most top stale files.
func (p *Predictor) Predict(mounts *mount.Settings, change string, top int) (*Prediction, error) {
	trials, err := p.try(mounts, change)
	if err != nil {
		return nil, err
	}
	out := &Prediction{Trial: trials[0], Trials: trials, Seen: p.seen, Distance: p.distance}
	for i := range p.clients.Len() {
		for _, savings := range p.clients.At(i).savings {
			out.add(savings[0])
		}
	}
	out.judge()
	if !out.Judged {
		out.Saving = Saving{}
		return out, nil
	}
	for _, part := range p.parts {
		out.Parts = append(out.Parts, part)
	}
	slices.SortFunc(out.Parts, func(a, b SavedCalls) int {
		return cmp.Or(cmp.Compare(b.Calls, a.Calls), cmp.Compare(a.Proc, b.Proc), cmp.Compare(a.Cause, b.Cause))
	})
	out.StaleFiles, out.StaleUnlisted = p.stale.worst(top), out.Stale
	for _, file := range out.StaleFiles {
		out.StaleUnlisted -= file.Answers
	}
	return out, nil
}

// WaitJudged reports whether Distance.After means anything.
func (p *Prediction) WaitJudged() bool {
	if p.Distance.Moved {
		return p.Distance.Judged()
	}
	return p.Judged
}

// isMost reports whether part says what kind of traffic a capture holds. A handful of calls does not.
func isMost(part, whole uint64) bool {
	const fewCalls = 20
	return part > fewCalls && part > whole/2
}

// inferMount corrects the assumed options where the wire rules them out, so that
// actimeo=1 is not taken for a shorter timeout on a client that caches nothing.
func (t *Trial) inferMount(seen *CacheTraffic) {
	assumed := t.To.Stated
	if t.Setting.Given() {
		assumed &= t.Setting.Doubt
	}
	if assumed&mount.Timeouts != 0 && isMost(seen.Uncached, seen.GetAttrs) {
		t.From, t.FromUncached = t.From.MustWith("actimeo=0"), true
	}
	if assumed&mount.Lookups != 0 && isMost(seen.FoundAgain, seen.Lookups) {
		t.From, t.FromNoLookups = t.From.MustWith("lookupcache=none"), true
	}
}

// Any reports whether something holds for any of the trials.
func (p *Prediction) Any(holds func(Trial) bool) bool { return slices.ContainsFunc(p.Trials, holds) }

// Loosened returns the groups in which the change caches more on some mount.
func (p *Prediction) Loosened() (groups mount.Group) {
	for _, t := range p.Trials {
		groups |= t.Loosened()
	}
	return groups
}

// Unaged counts the GETATTRs that the change might spare, but whose attributes' age is unknown.
func (p *Prediction) Unaged() uint64 {
	if p.Loosened()&(mount.Timeouts|mount.CloseToOpen) == 0 {
		return 0
	}
	return p.Seen.NoHistory
}

// judge does not take it for "no saving" if the replay was blind to most of the calls.
func (p *Prediction) judge() {
	tightens := p.Any(func(t Trial) bool { return t.Tightened() != mount.Tightening{} })
	restates := !tightens && p.To.Stated != 0 && (len(p.NotModelled) == 0 || p.Calls > 0)
	blind := isMost(p.Unaged(), p.Seen.GetAttrs) || isMost(p.Seen.Undecoded, p.Seen.Calls)
	p.Replayed = p.Seen.Calls > 0 && (p.Loosened() != 0 || restates)
	p.Judged = p.Replayed && (p.Calls > 0 || !blind)
}

// maxStaleFiles is how many files with stale answers are told apart. The rest are only in the count of those answers.
const maxStaleFiles = 10_000

// StaleFile is a file for which the cache would have given out-of-date answers.
type StaleFile struct {
	Path    string
	Answers uint64
}

// staleFiles counts stale answers for the first maxStaleFiles files that have any.
type staleFiles struct {
	files  event.Files
	live   map[event.FileID]uint64
	folded map[string]uint64 // by path, as a forgotten file's number is used again
}

func newStaleFiles(files event.Files) staleFiles {
	return staleFiles{files, map[event.FileID]uint64{}, map[string]uint64{}}
}

func (s *staleFiles) add(file event.FileID) {
	if s.live[file] > 0 || len(s.live)+len(s.folded) < maxStaleFiles {
		s.live[file]++
	}
}

func (s *staleFiles) fold(file event.FileID) {
	if answers := s.live[file]; answers > 0 {
		s.folded[s.files.Path(file)] += answers
		delete(s.live, file)
	}
}

func (s *staleFiles) worst(top int) []StaleFile {
	for file := range s.live {
		s.fold(file)
	}
	var list []StaleFile
	for path, answers := range s.folded {
		list = append(list, StaleFile{path, answers})
	}
	slices.SortFunc(list, func(a, b StaleFile) int {
		return cmp.Or(cmp.Compare(b.Answers, a.Answers), cmp.Compare(a.Path, b.Path))
	})
	return list[:min(len(list), top)]
}
