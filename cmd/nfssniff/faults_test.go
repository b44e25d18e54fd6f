package main

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/nfssniff/nfssniff/internal/testkit/sample"
)

// unseen stands for a server's capture to which the fault never came.
const unseen = "-"

// faults holds the faults that each capture should give, and those of the server's if they differ.
var faults = map[string]struct {
	onClient, onServer string
	least, most        float64 // the first one's cost. An outage lasts until TCP's next try, which can be twice as long.
	says               string
}{
	"frozen-two-jobs":    {"server-stall/some-calls", "", 7.5, 8.5, "OPEN"},
	"frozen-large-write": {"server-stall/zero-window", "", 7, 8.5, "WRITE"},
	"frozen-throughout":  {"", "", 0, 0, "if the mount had hung"},
	"dead-link":          {"network-outage/resends", "", 8, 16, `big\.dat`},
	"calls-dropped":      {"network-outage/resends", unseen, 6, 12, ""},
	"replies-dropped":    {"network-outage/resends", "", 14.7, 14.9, "out9"}, // All of that CREATE's time is the outage's.
	"mtu-hole":           {"mtu-black-hole/calls", unseen, 5, 10, "MTU"},
	"nfsd-stopped":       {"server-restart/restarted", "", 10, 14, ""},
	"nfsd-stays-down":    {"server-restart/away", "", 10, 14, "still"},
	"mount-no-service":   {"mount-refused/no-service", "", 0, 2, ""},
	"mount-no-port":      {"mount-refused/version", "", 0, 2, "not running"},
	"mount-firewall":     {"network-outage/no-connection", "", 1, 2, "firewall"},
	"mount-version":      {"mount-refused/version", "", 0, 1, "rpcinfo"},
	"mounts-refused":     {"mount-refused/no-such-path", "", 0, 1, "(?s)NOENT.*PERM.*WRONGSEC"},
	"user-denied":        {"access-denied/permissions", "", 0, 1, "payroll"},
	"many-groups":        {"access-denied/many-groups", "", 0, 1, "1001"},
	"export-withdrawn":   {"access-denied/credential", "", 0, 2, "export"},
	"removed-in-use":     {"write-error/file stale-handle/file", "", 0, 1, "STALE"},
	"silly-rename":       {"silly-rename/not-empty", "", 0, 1, `\.nfs`},
	"same-host-name":     {"state-recovery/lost-session", "state-recovery/shared-client-id state-recovery/shared-client-id", 1, 3, "nfs4_unique_id"},
	"fallback-v3":        {"", "", 0, 0, ""},
	"v40-missing-name":   {"", "", 0, 0, ""},
	"v42-missing-name":   {"", "", 0, 0, ""},
}

func TestFaultsComeFirstFromEitherEnd(t *testing.T) {
	if len(faults) != len(sample.Faults()) {
		t.Errorf("%d captures have %d expectations", len(sample.Faults()), len(faults))
	}
	for name, want := range faults {
		for path, kinds := range map[string]string{name: want.onClient, name + ".server": cmp.Or(want.onServer, want.onClient)} {
			v := verdictOn(t, "@faults/"+path)
			var found []string
			for i, f := range v.Findings {
				if slices.Contains(faultKinds, f.Kind) && len(found) == i {
					found = append(found, f.Kind+"/"+f.Variant)
				}
			}
			switch got := strings.Join(found, " "); {
			case got != strings.Trim(kinds, unseen):
				t.Errorf("%s: got %q, want %q", path, got, kinds)
			case kinds == unseen:
				if text := succeed(t, "--width 200 @faults/"+path); !strings.Contains(text, "capture on its client") {
					t.Errorf("%s clears NFS outright:\n%s", path, text)
				}
			case !regexp.MustCompile(want.says).MatchString(v.Headline + v.words()):
				t.Errorf("%s lacks %q:\n%s\n%s", path, want.says, v.Headline, v.words())
			case got == "":
			case v.Findings[0].Seconds < want.least || v.Findings[0].Seconds > want.most:
				t.Errorf("%s: it costs %v s", path, v.Findings[0].Seconds)
			case regexp.MustCompile("actimeo|acreg|nocto|lookupcache|async").MatchString(v.Findings[0].Do):
				t.Errorf("%s: the cure is %q", path, v.Findings[0].Do)
			}
		}
	}
}
