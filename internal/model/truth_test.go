package model_test

import (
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
	// So does a stat of a file 10 ms after its silly rename.
	"namespace": 1,
}

func TestCausesAgreeWithTheKernel(t *testing.T) {
	// An NFSv4 READ or READDIR brings no attributes, so the next GETATTR fits no cause.
	forAccessTime := map[string]int{
		"v40-untar-du": 20, "v42-untar-du": 20, "v42-open-cto": 3, "v42-open-nocto": 3, "v42-open-delegated": 33,
		"v42-namespace": 1,
	}
	for _, name := range sample.Names() {
		if name == "du-actimeo10" {
			continue // not mounted with the default timeouts
		}
		t.Run(name, func(t *testing.T) {
			truth := sample.Truth(t, name)
			var known, wrong, unexplained int
			for _, ev := range run(t, modeltest.Sample(t, name), mounted(t, "")).events {
				want := trueCause(name, truth[ev.XID])
				switch {
				case want == event.NoCause || ev.Program != decode.NFS:
				case ev.Status == decode.Encrypted:
					if ev.Cause != event.NoCause {
						t.Errorf("frame %d is encrypted, but has the cause %s", ev.Frame, ev.Cause)
					}
				case ev.Kind == decode.KindGetAttr && ev.Cause == event.NoCause && ev.Version.Major == 4:
					unexplained++
				case ev.Cause != want:
					wrong++
					fallthrough
				default:
					known++
				}
			}
			if unexplained != forAccessTime[name] {
				t.Errorf("%d GETATTRs have no cause, want %d", unexplained, forAccessTime[name])
			}
			if wrong != wrongCauses[name] {
				t.Errorf("%d of %d causes differ, want %d", wrong, known, wrongCauses[name])
			}
		})
	}
}
