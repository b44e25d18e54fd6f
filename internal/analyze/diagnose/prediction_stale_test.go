package diagnose

import (
	"slices"
	"strconv"
	"testing"

	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model/tree"
)

func TestStaleFilesOutliveFoldsAndAreCapped(t *testing.T) {
	files := tree.New()
	root := files.Intern(1, []byte("root"))
	files.Mount(root, []byte("/e"))
	create := func(name string) event.FileID {
		id := files.Intern(1, []byte(name))
		files.Learn(root, []byte(name), id)
		return id
	}
	stale, old := newStaleFiles(files), create("old")
	stale.add(old)
	stale.add(old)
	stale.fold(old)
	files.Forget(old)
	for i := range maxStaleFiles + 5 {
		stale.add(create(strconv.Itoa(i)))
	}
	list := stale.worst(2 * maxStaleFiles)
	if want := []StaleFile{{"/e/old", 2}, {"/e/0", 1}}; len(list) != maxStaleFiles || !slices.Equal(list[:2], want) {
		t.Errorf("%d files, from %v; want %d, from %v", len(list), list[:2], maxStaleFiles, want)
	}
}

func TestAFileGoesOnCountingOnceTheListOfStaleFilesIsFull(t *testing.T) {
	stale := newStaleFiles(nil)
	for file := range event.FileID(maxStaleFiles + 1) {
		stale.add(file + 1)
	}
	stale.add(1)
	if first, last := stale.live[1], stale.live[maxStaleFiles+1]; first != 2 || last != 0 {
		t.Errorf("the first file has %d answers and the one too many has %d; want 2 and 0", first, last)
	}
}
