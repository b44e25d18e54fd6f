package attrcache_test

import (
	"slices"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model"
	"github.com/nfssniff/nfssniff/internal/model/attrcache"
	"github.com/nfssniff/nfssniff/internal/model/mount"
	"github.com/nfssniff/nfssniff/internal/testkit/modeltest"
)

// sweeps splits the calls at their pauses. It reads none of the model's causes.
type sweeps struct {
	event.Ignore
	starts      []int64
	revalidated []bool // a regular file got a GETATTR
	last        int64
}

func (s *sweeps) Call(ev *event.Call) {
	if ev.Start-s.last > int64(2*time.Second) {
		s.starts, s.revalidated = append(s.starts, ev.Start), append(s.revalidated, false)
	}
	s.last = ev.Start
	if ev.Kind == decode.KindGetAttr && !ev.Is(event.OnDirectory) {
		s.revalidated[len(s.revalidated)-1] = true
	}
}

// The model is given only the times of the sweeps.
func TestModelAgreesWithTheWireOnSevenSweeps(t *testing.T) {
	for name, options := range map[string]string{"du-doubling": "", "du-actimeo10": "actimeo=10"} {
		wire := modeltest.Run(t, modeltest.Sample(t, name), model.Options{},
			func(event.Catalog) *sweeps { return new(sweeps) })
		if len(wire.starts) != 7 || !slices.Contains(wire.revalidated, true) {
			t.Fatalf("%s: the sweeps are %v; want seven, some revalidating", name, wire.revalidated)
		}
		policies := attrcache.NewPolicies(mount.Default().MustWith(options))
		policy := policies.For(false)
		entry := policy.Refresh(0, wire.starts[0], false) // the first sweep's listings bring the attributes
		predicted := []bool{false}
		for _, start := range wire.starts[1:] {
			expired := !policy.Fresh(entry, start)
			if expired {
				entry = policy.Refresh(entry, start, false)
			}
			predicted = append(predicted, expired)
		}
		if !slices.Equal(predicted, wire.revalidated) {
			t.Errorf("%s: the model says %v, and the wire %v", name, predicted, wire.revalidated)
		}
	}
}
