package filter

import (
	"strings"
	"testing"
)

func TestPatterns(t *testing.T) {
	for _, c := range []struct {
		patterns, path string // a path that ends in / is a directory
		want           bool
	}{
		{"a.c", "/export/src/a.c", true},
		{"a.c", "/export/src/aa.c", false},
		{"a.c", "<inode 812>/a.c", true},
		{"*.c", "/export/src/a.c", true},
		{"*.c", "/export/src/a.cc", false},
		{"*", "/export/.hidden", true},
		{"*", "", false},
		{"?.[ch]", "/export/a.h", true},
		{"*.{c,h}", "/export/a.h", true},
		{"src", "/export/src/", true},
		{"src", "/export/src/deep/a.c", true},
		{"src/", "/export/src/", true},
		{"src/", "/export/src", false},
		{"src/", "/export/src/a.c", true},
		{"src/*.c", "/export/src/a.c", true},
		{"./src/*.c", "/export/src/a.c", true},
		{"src/*.c", "/export/src/deep/a.c", false},
		{"src/**/*.c", "/export/src/a.c", true},
		{"src/**/*.c", "/export/src/x/y/a.c", true},
		{"**/a.c", "/a.c", true},
		{"/export/src", "/export/src/a.c", true},
		{"/src", "/export/src/a.c", false},
		{"/", "/export/a.c", true},
		{`a\[1\].c`, "/export/a[1].c", true},
		{`\!a`, "/export/!a", true},
		{`caf\xe9`, "/export/caf\xe9", true},
		{`caf\xe9`, "/export/caf\xe8", false},
		{`two\nlines`, "/export/two\nlines", true},
		{`two\\nlines`, `/export/two\nlines`, true},
		{`\u202ea`, "/export/\u202ea", true},
		{"two?lines", "/export/two\nlines", true},
		{"日?語", "/export/日本語", true},
		{"*.c !b.c", "/export/a.c", true},
		{"*.c !b.c", "/export/b.c", false},
		{"!b.c *.c", "/export/b.c", true},
		{"!b.c", "/export/a.h", true},
	} {
		f, err := Parse(Flags{Files: strings.Fields(c.patterns)})
		if err != nil {
			t.Fatal(err)
		}
		path, isDir := strings.CutSuffix(c.path, "/")
		if got := f.files.match([]byte(path), nil, isDir); got != c.want {
			t.Errorf("%q on %q: got %v", c.patterns, c.path, got)
		}
	}
}

func TestBadValuesSayWhatIsValid(t *testing.T) {
	for want, flags := range map[string]Flags{
		"--client nas: want an IP address":    {Clients: []string{"nas"}},
		"--server 10.0.0.0/33: want an IP":    {Servers: []string{"10.0.0.0/33"}},
		"--uid root: want a user's number":    {UIDs: []string{"root"}},
		"--uid 4294967296: want":              {UIDs: []string{"4294967296"}},
		"want one of NULL, GETATTR, SETATTR":  {Procs: []string{"fsync"}},
		"want a name or a pattern":            {Files: []string{"a["}},
		"--file '': want a name":              {Files: []string{""}},
		"--from noon: want a time since":      {From: "noon"},
		"--to -1s: want a time since":         {To: "-1s"},
		"--from 2s is after --to 1":           {From: "2s", To: "1"},
		"is after --to 2024-05-01T10:00:00Z":  {From: "2024-05-01T10:00:00-01:00", To: "2024-05-01T10:00:00Z"},
		"is after --to '2026-12-25 03:00'":    {From: "2026-12-25 03:01", To: "2026-12-25 03:00"},
		"--slower-than fast: want a duration": {SlowerThan: "fast"},
	} {
		if _, err := Parse(flags); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", flags, err, want)
		}
	}
}

func TestEveryProgramsProceduresAreValid(t *testing.T) {
	procs := []string{"readdirplus", "COMMIT", "MNT", "GETPORT", "GETACL", "LOCK", "PROC_99"}
	if _, err := Parse(Flags{Procs: procs}); err != nil {
		t.Error(err)
	}
}

func TestStringCanBeTypedAgain(t *testing.T) {
	f, err := Parse(Flags{Clients: []string{"192.0.2.11"}, Files: []string{"*.c"}, From: "1s", Errors: true})
	if want := "--client 192.0.2.11 --file '*.c' --from 1s --errors"; err != nil || f.String() != want {
		t.Errorf("got %q, %v; want %q", f.String(), err, want)
	}
}

func TestUnsetFilterAddsNoSink(t *testing.T) {
	f, err := Parse(Flags{})
	if next := new(Survey); err != nil || f.Sink(nil, nil, nil, next) != next {
		t.Errorf("the sink was wrapped, or %v", err)
	}
}

func TestFileSetHasACap(t *testing.T) {
	set := NewFileSet()
	for word := range uint64(maxWords + 1) {
		set.add(word * 64)
	}
	set.add(1)
	if !set.Overflowed || set.has(maxWords*64) || !set.has(1) || set.has(2) {
		t.Errorf("overflowed: %v, with %d words", set.Overflowed, len(set.bits))
	}
}
