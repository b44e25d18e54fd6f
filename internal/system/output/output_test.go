package output

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func begin(t *testing.T, path string) *Target {
	t.Helper()
	target, err := Open(path, io.Discard)
	must(t, err)
	_, err = io.WriteString(target, "new")
	must(t, err)
	return target
}

func expect(t *testing.T, path, want string, files int) {
	t.Helper()
	got, err := os.ReadFile(path)
	must(t, err)
	entries, err := os.ReadDir(filepath.Dir(path))
	must(t, err)
	if string(got) != want || len(entries) != files {
		t.Errorf("got %q among %d files, want %q among %d", got, len(entries), want, files)
	}
}

func TestFileChangesOnlyWhenWhole(t *testing.T) {
	path := filepath.Join(t.TempDir(), "report")
	must(t, os.WriteFile(path, []byte("old"), 0o600))
	target := begin(t, path)
	if got, err := os.ReadFile(path); string(got) != "old" {
		t.Errorf("before the end: %q, %v", got, err)
	}
	target.Discard()
	expect(t, path, "old", 1)

	target = begin(t, path)
	must(t, target.Commit())
	target.Discard()
	expect(t, path, "new", 1)
}

func TestLinksPermissionsAndDevicesAreKept(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix's links, permissions and devices")
	}
	dir := t.TempDir()
	path, link := filepath.Join(dir, "report"), filepath.Join(dir, "link")
	must(t, os.WriteFile(path, []byte("old"), 0o600))
	must(t, os.Symlink(path, link))
	must(t, begin(t, link).Commit())
	expect(t, path, "new", 2)
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("got %v, %v", info, err)
	}
	if !IsInput(link, []string{"-", path}, nil) || IsInput(link, []string{t.TempDir()}, nil) {
		t.Error("IsInput is wrong about a link")
	}

	device := begin(t, os.DevNull)
	defer device.Discard()
	if device.Replaces() {
		t.Error("a device would be replaced")
	}
}

func TestWidthOffATerminal(t *testing.T) {
	for columns, want := range map[string]int{"": 100, "wide": 100, "0": 100, "132": 132} {
		if got := begin(t, "").Width(func(string) string { return columns }); got != want {
			t.Errorf("COLUMNS=%s: got %d, want %d", columns, got, want)
		}
	}
}
