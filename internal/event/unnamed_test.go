package event

import (
	"fmt"
	"regexp"
	"testing"
)

func TestLabelUnnamed(t *testing.T) {
	for path, want := range map[string]string{
		"<inode 812>/a.c": `^unnamed-inode-812/a\.c$`, "<handle 0100ab>": `^unnamed-[0-9a-z]{8}$`,
		"/export/<inode 812>": "^/export/<inode 812>$", "<unknown>/a": "^<unknown>/a$", "<inode 8": "^<inode 8$", "": "^$",
	} {
		if got := LabelUnnamed([]byte("before "+path), len("before "))[len("before "):]; !regexp.MustCompile(want).Match(got) {
			t.Errorf("%q became %q", path, got)
		}
	}
}

func TestLikeHandlesGetDistinctLabelsWithoutAllocating(t *testing.T) {
	seen := map[string]bool{}
	for i := range 50_000 {
		seen[string(LabelUnnamed(fmt.Appendf(nil, "<handle 01000001%08x0000000000000000>", i), 0))] = true
	}
	b := make([]byte, 0, 100)
	allocations := testing.AllocsPerRun(10, func() { LabelUnnamed(append(b, "<handle 0100000100000000>"...), 0) })
	if len(seen) != 50_000 || allocations != 0 {
		t.Errorf("%d labels, and %v allocations for one", len(seen), allocations)
	}
}
