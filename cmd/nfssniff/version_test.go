package main

import (
	"regexp"
	"runtime/debug"
	"testing"
)

func TestDescribeBuild(t *testing.T) {
	const revision = "0123456789abcdef0123456789abcdef01234567"
	checkout := []debug.BuildSetting{{Key: "vcs", Value: "git"}, {Key: "vcs.revision", Value: revision}}
	for name, c := range map[string]struct {
		version, commit, module string
		settings                []debug.BuildSetting
		want                    string
	}{
		"release":               {"1.2.0", "fedcba9876543210", "v0.1.0", checkout, "1.2.0, commit fedcba987654"},
		"go build at a tag":     {"", "", "v1.2.0", checkout, "1.2.0, commit 0123456789ab"},
		"go build with changes": {"", "", "v1.2.0+dirty", checkout, "1.2.0+dirty, commit 0123456789ab"},
		"go install a commit":   {"", "", "v0.0.0-20260102030405-abcdefabcdef", nil, "0.0.0-20260102030405-abcdefabcdef, commit abcdefabcdef"},
		"go install a tag":      {"", "", "v1.2.0", nil, "1.2.0, commit unknown"},
		"go run":                {"", "", "(devel)", nil, "devel, commit unknown"},
		"no record":             {want: "devel, commit unknown"},
	} {
		build := &debug.BuildInfo{Main: debug.Module{Version: c.module}, Settings: c.settings}
		if got := describeBuild(c.version, c.commit, build); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestVersionFlag(t *testing.T) {
	if got := succeed(t, "--version"); !regexp.MustCompile(`^nfssniff \S+, commit \w+, .+ \w+/\w+\n$`).MatchString(got) {
		t.Errorf("got %q", got)
	}
	if got := execute(t, nil, "-v @healthy"); got.code != exitUsage {
		t.Errorf("-v with a capture must not pass for a report: got %+v", got)
	}
}

func TestVersionIsACommandToo(t *testing.T) {
	if got, want := succeed(t, "version"), succeed(t, "--version"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
