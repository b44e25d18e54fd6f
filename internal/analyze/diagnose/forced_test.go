package diagnose_test

import (
	"regexp"
	"slices"
	"testing"

	"github.com/nfssniff/nfssniff/internal/event"
)

func TestAFindingNamesWhatForcedMostOfItsFlushes(t *testing.T) {
	forced := func(cause event.Cause, by event.Forces, n int) steps {
		plain := flush(cause, 100, 1, 0)
		return steps{plain.with(func(c *calls) { c.Flush.Forced = by }).times(n), plain.times(60 - n)}
	}
	for _, c := range []struct {
		mount     string
		steps     steps
		want, not string
	}{
		{"", forced(event.Sync, 0, 1), "O_SYNC, O_DIRECT, or an fsync or a stat.*sync or noac mount.*does not show which", "lock|delegation"},
		{"a:/ /a nfs rw", forced(event.Sync, 0, 1), "does not show which", "mount"},
		{"", forced(event.Sync, event.ByLock, 31), "unlock of the file followed 31 of them.*Hold the lock across.*wait longer for the lock", "O_DIRECT|stat"},
		{"", forced(event.Sync, event.ByLock, 30), "followed 30 of them.*does not show which for the other flushes", "Hold the lock"},
		{"", slices.Concat(forced(event.Sync, event.ByLock, 30), forced(event.Sync, event.ByStat, 31)), "Hold the lock.*and stat the file", "O_DIRECT"},
		{"", slices.Concat(forced(event.Sync, event.ByLock, 29), forced(event.Sync, event.ByStat, 59)), "does not show which", "Hold the lock"},
		{"", slices.Concat(forced(event.Sync, event.ByLock, 60), forced(event.Sync, event.ByLock, 59), forced(event.Sync, event.ByStat, 44)), "Hold the lock", "stat the file"},
		{"", forced(event.Sync, event.ByStat, 60), "GETATTR of the file followed each.*Stat the file less often", "lock"},
		{"", forced(event.Sync, event.ByDirectIO, 60), "no attributes.*without O_DIRECT", "lock|stat"},
		{"", forced(event.Sync, event.ByDirectIO|event.ByLock, 60), "without O_DIRECT; and hold the lock", "stat"},
		{"", forced(event.Sync, event.ByDirectIO|event.ByWrite, 60), "without O_DIRECT", "O_DSYNC"},
		{"", forced(event.Sync, event.ByHiddenClose, 60), "closing it after each record would look the same", "lock"},
		{"sync", forced(event.Sync, event.ByMount, 60), "The mount has sync, .*Mount without sync", "noac"},
		{"noac", forced(event.Sync, event.ByMount, 60), "The mount has noac, .*without noac or sync, and with actimeo=0", "O_DIRECT"},
		{"", forced(event.Close, event.ByLock, 60), "the unlock before the close waits.*hold its lock across", "close\\(\\)"},
		{"", forced(event.Close, event.ByDirectIO, 60), "O_DIRECT", "holds writes back"},
		{"", forced(event.Close, event.ByStat, 60), "close\\(\\) waits", "stat"},
	} {
		f := firstFinding(mountedWith(c.mount), c.steps)
		got := f.Seen + ". " + f.Likely + ". " + f.Do + ". " + f.Risk
		if !regexp.MustCompile(c.want).MatchString(got) || regexp.MustCompile(c.not).MatchString(got) {
			t.Errorf("the finding says %q; want %q, and not %q", got, c.want, c.not)
		}
	}
}
