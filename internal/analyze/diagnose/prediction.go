package diagnose

import (
	"cmp"
	"slices"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/model"
	"github.com/nfssniff/nfssniff/internal/model/mount"
	"github.com/nfssniff/nfssniff/internal/model/tree"
)

// Prediction is what a change of mount options would have done to a capture.
type Prediction struct {
	mount.Proposal
	// Judged is false if the capture can tell nothing. Then Saving is zero, and means nothing.
	Judged bool
	Saving
	NFSCalls uint64
	Parts    []SavedCalls // most first

	StaleFiles    []StaleFile // most first
	StaleUnlisted uint64      // stale answers for files beyond StaleFiles

	// These are whole sentences.
	Unjudged  []string // what the figures leave out
	Remaining []string // why calls that a cache could spare would still be sent
	Inferred  []string // where the wire overruled the assumed options
}

// SavedCalls are the spared calls of one procedure and cause.
type SavedCalls struct {
	Proc  string
	Cause model.Cause
	Calls uint64
	Wait  int64
}

type savedKey struct {
	proc  string
	cause model.Cause
}

// Predictor is the sink that makes a Prediction. The engine's first alternative
// must be the proposal's.
type Predictor struct {
	clients []forecast // by HostID
	parts   map[savedKey]SavedCalls
	stale   staleFiles
	seen    cacheTraffic
}

// cacheTraffic counts the NFS calls that bear on what can be judged.
type cacheTraffic struct {
	calls, undecoded                uint64
	opens, closes, delegations      uint64
	getattrs, uncached, noHistory   uint64
	lookups, foundAgain             uint64
	keptOpens, keptExpired, keptOld uint64 // not saved; keptOld are repeated LOOKUPs
}

// NewPredictor returns a sink for the engine's events.
func NewPredictor(engine *model.Engine) *Predictor {
	return &Predictor{parts: map[savedKey]SavedCalls{}, stale: newStaleFiles(engine.Tree())}
}

// Event implements model.Sink.
func (p *Predictor) Event(ev *model.Event) {
	for int(ev.Client) >= len(p.clients) {
		p.clients = append(p.clients, forecast{})
	}
	p.clients[ev.Client].add(ev)
	if ev.IsNFS() && !ev.Is(model.Stall) {
		p.seen.add(ev)
	}
	if ev.Saved == 0 {
		return
	}
	key := savedKey{ev.Proc.String(), ev.Cause}
	part := p.parts[key]
	p.parts[key] = SavedCalls{key.proc, key.cause, part.Calls + 1, part.Wait + ev.Wait}
	if ev.Stale != 0 {
		p.stale.add(ev.File)
	}
}

// Fold implements model.Sink.
func (p *Predictor) Fold(file, _ tree.FileID, _ []model.ViewID) { p.stale.fold(file) }

func (c *cacheTraffic) add(ev *model.Event) {
	count := func(n *uint64, when bool) {
		if when {
			*n++
		}
	}
	kept, opens := ev.Saved == 0, ev.Cause == model.Open || ev.Is(model.Reopened)
	c.calls++
	count(&c.undecoded, ev.Is(model.Undecoded) || ev.Status == decode.Encrypted)
	switch ev.Kind {
	case decode.KindGetAttr:
		c.getattrs++
		count(&c.uncached, ev.Cause == model.Uncached)
		count(&c.noHistory, ev.Is(model.Likely))
		count(&c.keptOpens, kept && opens)
		count(&c.keptExpired, kept && !opens && ev.Cause != model.NoCause && !ev.Is(model.Likely))
	case decode.KindLookup:
		c.lookups++
		count(&c.foundAgain, ev.Is(model.Repeated) && ev.Status == decode.OK)
		count(&c.keptOld, ev.Is(model.Repeated) && kept)
	case decode.KindOpen:
		count(&c.opens, ev.Status == decode.OK)
		count(&c.delegations, ev.Flags&decode.Delegated != 0)
	case decode.KindClose:
		c.closes++
	default:
	}
}

// Predict sums up, and lists at most top stale files. With assumed set, the
// proposal starts from the defaults only because the user named no options.
func (p *Predictor) Predict(proposal mount.Proposal, assumed bool, top int) *Prediction {
	out := &Prediction{Proposal: proposal, NFSCalls: p.seen.calls}
	for i := range p.clients {
		s := p.clients[i].savings[0]
		out.Saving = Saving{out.Calls + s.Calls, out.Least + s.Least, out.Most + s.Most, out.Stale + s.Stale}
	}
	if assumed {
		out.inferMount(&p.seen)
	}
	if out.judge(&p.seen); !out.Judged {
		out.Saving = Saving{}
		return out
	}
	out.explainRemaining(&p.seen)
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
	return out
}
