package model_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/testkit/modeltest"
	"github.com/nfssniff/nfssniff/internal/testkit/sample"
)

// trueCause is the cause that the kernel's record of the system call implies.
func trueCause(capture string, rpc sample.RPC) event.Cause {
	switch rpc.Proc + " " + rpc.Syscall {
	case "WRITE close", "WRITE utime":
		return event.Close
	case "WRITE fsync", "WRITE write":
		return event.Sync
	case "WRITE none":
		return event.Background
	case "GETATTR open":
		return event.Open
	case "GETATTR stat":
		if strings.HasSuffix(capture, "stat-noac") {
			return event.Uncached
		}
		return event.Expired
	}
	return event.NoCause
}

// wrongCauses is how many causes differ from the kernel's record. It is zero for any other sample.
var wrongCauses = map[string]int{
	// The capture begins after the directories were cached, so the first GETATTR of each, which
	// is an open, is taken for an expiry and marked as a guess.
	"du-warm": 39,
	// These opens come after the attributes have expired: of 30 files at 4 s, and of 4 directories
	// at 32 s. Either cause is then enough, and the model names the expiry.
	"open-slow": 34,
	// Two stats ask about files whose attributes are 30 ms old, which only an open explains.
	"lossy": 2,
}

// invalidated is how many GETATTRs follow the client's own work, by the system call that sent them. The kernel's
// record does not tell such a stat from one after an expiry. Either cause is enough for such an open, which is of a
// directory: the three of v42-open-cto are still sent under nocto, by a stat.
var invalidated = map[string]map[string]int{
	// An NFSv4 READ or READDIR brings no attributes, so the access time is unknown.
	"v40-untar-du":       {"stat": 19, "open": 1},
	"v42-untar-du":       {"stat": 19, "open": 1},
	"v42-open-cto":       {"open": 3},
	"v42-open-nocto":     {"stat": 3},
	"v42-open-delegated": {"stat": 30, "open": 3},
	// A stat follows a silly rename, and an open follows a change of the directory.
	"namespace":     {"stat": 1},
	"v42-namespace": {"stat": 1, "open": 1},
}

func TestCausesAgreeWithTheKernel(t *testing.T) {
	for _, name := range sample.Names() {
		if name == "du-actimeo10" {
			continue // not mounted with the default timeouts
		}
		t.Run(name, func(t *testing.T) {
			truth := sample.Truth(t, name)
			var known, wrong int
			bySyscall := map[string]int{}
			for _, ev := range run(t, modeltest.Sample(t, name), mounted(t, "")).events {
				want := trueCause(name, truth[ev.XID])
				switch {
				case want == event.NoCause || ev.Program != decode.NFS:
				case ev.Status == decode.Encrypted:
					if ev.Cause != event.NoCause {
						t.Errorf("frame %d is encrypted, but has the cause %s", ev.Frame, ev.Cause)
					}
				case ev.Cause == event.Invalidated:
					bySyscall[truth[ev.XID].Syscall]++
				case ev.Cause != want:
					wrong++
					fallthrough
				default:
					known++
				}
			}
			if !maps.Equal(bySyscall, invalidated[name]) {
				t.Errorf("the invalidated GETATTRs are %v, want %v", bySyscall, invalidated[name])
			}
			if wrong != wrongCauses[name] {
				t.Errorf("%d of %d causes differ, want %d", wrong, known, wrongCauses[name])
			}
		})
	}
}
