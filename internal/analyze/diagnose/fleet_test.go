package diagnose_test

import (
	"testing"

	"github.com/nfssniff/nfssniff/internal/event"
)

// fleet has each of the first so many clients make the same calls.
func fleet(clients event.HostID, c calls) (all steps) {
	for n := range clients {
		all = append(all, c.by(n+1))
	}
	return all
}

func TestAThresholdIsLoweredWhileEnoughClientsReachAPartOfIt(t *testing.T) {
	const lookups, locks = "lookup-repeat", "lock-wait"
	walk, bystander := known.taking(2*ms), read.by(100)
	for _, c := range []struct {
		says, kind      string
		found, nearMiss steps
		want            int
	}{
		{"Half of it takes 8 clients.", lookups, fleet(8, walk.times(50)), steps{fleet(7, walk.times(50)), bystander}, 8},
		{"A fifth takes 20.", lookups, fleet(20, walk.times(20)), steps{fleet(19, walk.times(20)), bystander}, 20},
		{"A tenth takes 40.", lookups, fleet(40, walk.times(10)), steps{fleet(39, walk.times(10)), bystander}, 40},
		{"Less than a tenth is never enough.", lookups, fleet(200, walk.times(10)), fleet(200, walk.times(9)), 200},
		{"Clients that fall short do not count.", lookups, fleet(8, walk.times(50)), steps{fleet(7, walk.times(50)), walk.by(8).times(49)}, 8},
		{"Together they must lose 0.5 s.", lookups, fleet(10, known.times(50)), fleet(10, known.taking(ms-1).times(50)), 10},
		{"A threshold on the cost is lowered too.", locks, fleet(10, waiting.heldFor(49*ms)), fleet(20, waiting.heldFor(24*ms-1)), 10},
		{"So is the wait that matters.", "many-calls", fleet(8, remove.taking(250*ms)), fleet(8, remove.taking(250*ms-1)), 8},
		{"Each kind has its own.", lookups, steps{fleet(8, walk.times(50)), uncached.times(25)}, steps{fleet(8, uncached.taking(4*ms).times(25)), walk.times(50)}, 8},
	} {
		wantEqual(t, c.says, [2]int{len(findingsOf(c.kind, c.found)), len(findingsOf(c.kind, c.nearMiss))}, [2]int{c.want, 0})
	}
}

func TestAFleetsWaitMattersAsItsFindingsWereWeighed(t *testing.T) {
	for clients, want := range map[event.HostID]bool{8: true, 7: false} {
		doctor := doctorAfter(fleet(clients, remove.taking(250*ms)))
		doctor.Findings()
		wantEqual(t, "whether the wait matters", doctor.WaitMatters(), want)
	}
}
