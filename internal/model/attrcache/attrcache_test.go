package attrcache

import (
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/internal/model/mount"
)

// The timeouts are those of nfs_update_inode. Each must hold until 20 ms before its end, and no longer than that end.
func TestTimeouts(t *testing.T) {
	const now, second = int64(1_800_000_000e9), int64(time.Second)
	seen := func(p *Policy, ago int64) Entry { return p.Refresh(0, now-ago*second, false) }
	for _, c := range []struct {
		rule, options string
		directory     bool
		seconds       int64
		entry         func(*Policy) Entry
	}{
		{"a file starts at acregmin", "", false, 3, func(p *Policy) Entry { return seen(p, 0) }},
		{"a directory starts at acdirmin", "", true, 30, func(p *Policy) Entry { return seen(p, 0) }},
		{"the start is not held to the maximum", "acregmin=90", false, 90, func(p *Policy) Entry { return seen(p, 0) }},
		{"a timeout that ran out doubles", "", false, 6, func(p *Policy) Entry { return p.Refresh(seen(p, 3), now, false) }},
		{"one that did not only starts again", "", false, 3, func(p *Policy) Entry { return p.Refresh(seen(p, 2), now, false) }},
		{"it doubles up to acregmax", "acregmax=5", false, 5, func(p *Policy) Entry { return p.Refresh(seen(p, 3), now, false) }},
		{"a file first seen expiring has doubled once", "", false, 6, func(*Policy) Entry { return Revalidated(now) }},
		{"a change resets it", "", false, 3, func(p *Policy) Entry { return p.Refresh(Revalidated(now), now, true) }},
		{"so does a change that was missed", "", false, 3, func(p *Policy) Entry { return p.Refresh(Revalidated(now).Missed(), now, false) }},
		{"it stays at the maximum for good", "", false, 60, func(p *Policy) (e Entry) {
			for ago := int64(16); ago >= 0; ago-- {
				e = p.Refresh(e, now-ago*61*second, false)
			}
			return e
		}},
	} {
		policies := NewPolicies(mount.Default().MustWith(c.options))
		p := policies.For(c.directory)
		if e, end := c.entry(p), now+c.seconds*second; !p.Fresh(e, end-second/50) || p.Fresh(e, end) {
			t.Errorf("%s: the timeout is not %d s", c.rule, c.seconds)
		}
	}
}

func TestAFileNeverSeenIsNotFresh(t *testing.T) {
	policies := NewPolicies(mount.Default())
	if never := Entry(0); never.Known() || policies.For(false).Fresh(never, 0) {
		t.Error("the zero entry is known or fresh")
	}
}

func TestOnlyAMissedChangeOutdatesAnEntry(t *testing.T) {
	if e := Revalidated(0); e.Outdated() || !e.Missed().Outdated() {
		t.Errorf("outdated is %t before the change and %t after it", e.Outdated(), e.Missed().Outdated())
	}
}
