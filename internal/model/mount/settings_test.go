package mount

import (
	"net/netip"
	"strings"
	"testing"
)

// either returns the setting of calls that went through one of some mounts.
func either(tb testing.TB, lists ...string) *Setting {
	tb.Helper()
	var text string
	for i, list := range lists {
		text += "a:/x /" + strings.Repeat("x", i) + " nfs " + list + "\n"
	}
	all, match := NewSettings(parsed(tb, text)), Match{}
	for i := range all.Mounts {
		match.Mounts = append(match.Mounts, &all.Mounts[i])
	}
	return all.At(all.Number(match))
}

func TestCandidatesGiveWhatTheyAgreeOn(t *testing.T) {
	for _, c := range []struct {
		first, second, want string
		doubt, stated       Group
	}{
		{"nocto,actimeo=9", "actimeo=9,nocto,ro", "actimeo=9,nocto", 0, Timeouts | CloseToOpen},
		{"nocto,actimeo=9", "actimeo=9", "actimeo=9,cto", CloseToOpen, Timeouts},
		{"actimeo=600", "actimeo=300,acregmax=900", "acregmin=300,acregmax=600,acdirmin=300,acdirmax=300,cto", Timeouts, 0},
		{"noac", "actimeo=9", "actimeo=9,cto", Timeouts | Writes, 0},
		{"noac", "actimeo=0", "actimeo=0,cto", Writes, Timeouts},
		{"noac", "sync,actimeo=0", "actimeo=0,cto,sync", Writes, Timeouts},
		{"lookupcache=none,sync", "sync", defaultTimeouts + "cto,sync", Lookups, Writes},
	} {
		s := either(t, c.first, c.second)
		if s.String() != c.want || s.Doubt != c.doubt || s.Stated != c.stated || s.Known != allGroups&^c.doubt || s.NoAC {
			t.Errorf("%+v: got %s, %+v", c, s, *s)
		}
	}
}

func TestSettingsHaveACap(t *testing.T) {
	all, server := NewSettings(Table{}), netip.MustParseAddr("10.0.0.0")
	for want := 1; want <= MaxSettings; want++ {
		server = server.Next()
		id, again := all.Number(Match{Server: server}), all.Number(Match{Server: server})
		if int(id) != want%MaxSettings || again != id || all.Overflowed != (want == MaxSettings) {
			t.Fatalf("setting %d has the numbers %d and %d", want, id, again)
		}
	}
}
