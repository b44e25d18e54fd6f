package sample

import (
	"slices"
	"testing"
	"time"
)

func TestTables(t *testing.T) {
	mount := RPC{
		Program: "mountv3", Proc: "MOUNT", TID: 530, Command: "mount.nfs", Syscall: "mount",
		Start: 1798170973_232715000, Duration: 57117 * time.Microsecond,
	}
	if got := Truth(t, "untar-sync")[0xf309c466]; got != mount {
		t.Errorf("got %+v, want %+v", got, mount)
	}
	writes := Count{Proc: "WRITE", Ops: 347}
	if got := Counts(t, "untar-sync"); !slices.Contains(got, writes) {
		t.Errorf("%+v lacks %+v", got, writes)
	}
}

type outcome struct {
	testing.TB
	failed, skipped bool
}

func (o *outcome) Fatalf(string, ...any) { o.failed = true }
func (o *outcome) Skipf(string, ...any)  { o.skipped = true }

func TestWhatIsMissingSkipsExceptInCI(t *testing.T) {
	for ci, wantFailure := range map[string]bool{"": false, "true": true} {
		t.Setenv("CI", ci)
		got := &outcome{TB: t}
		if Need(got, "no-such-program"); got.failed != wantFailure || got.skipped == wantFailure {
			t.Errorf("CI=%q: failed %t, skipped %t", ci, got.failed, got.skipped)
		}
	}
}
