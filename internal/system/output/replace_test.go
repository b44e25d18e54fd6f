package output

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func TestHeldFileShrinksAndGrows(t *testing.T) {
	path := filepath.Join(t.TempDir(), "report")
	for _, text := range []string{"at first", "less", "and then much more"} {
		target, err := OpenHeld(path, io.Discard, func(*os.File) {})
		must(t, err)
		_, err = io.WriteString(target, text)
		must(t, err)
		must(t, target.Commit())
		expect(t, path, text, 1)
	}
}

func TestLinkToANewFileIsKept(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix's links")
	}
	dir := t.TempDir()
	must(t, os.Symlink("report", filepath.Join(dir, "link")))
	must(t, begin(t, filepath.Join(dir, "link")).Commit())
	expect(t, filepath.Join(dir, "report"), "new", 2)
}

func TestWhereEveryFileNeedsAName(t *testing.T) {
	tryUnnamed = func(string, os.FileMode) *os.File { return nil }
	t.Cleanup(func() { tryUnnamed = createUnnamed })
	t.Run("whole", TestFileChangesOnlyWhenWhole)
	t.Run("failed", TestFailedRenameLeavesNothing)
}

func TestFailedRenameLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	target := begin(t, filepath.Join(dir, "report"))
	must(t, os.MkdirAll(filepath.Join(dir, "report", "taken"), 0o700))
	failed := target.Commit()
	target.Discard()
	if entries, err := os.ReadDir(dir); failed == nil || err != nil || len(entries) != 1 {
		t.Errorf("%v left %v (%v)", failed, entries, err)
	}
}

func TestAPrivateFileIsPrivateFromItsCreation(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix's permissions")
	}
	var created os.FileMode
	tryUnnamed = func(_ string, perm os.FileMode) *os.File {
		created |= perm
		return nil
	}
	t.Cleanup(func() { tryUnnamed = createUnnamed })
	path := filepath.Join(t.TempDir(), "key")
	for _, state := range []string{"new", "open to all"} {
		target, err := OpenPrivate(path)
		must(t, err)
		must(t, target.Commit())
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 || created != 0o600 {
			t.Errorf("%s: created with %v, and got %v, %v", state, created, info, err)
		}
		must(t, os.Chmod(path, 0o777))
	}
}
