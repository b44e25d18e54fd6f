package tree

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

func (t *Tree) add(dir event.FileID, name string) event.FileID {
	id := t.Intern(1, fmt.Append(nil, "handle", t.serial))
	t.Learn(dir, []byte(name), id)
	return id
}

func wantPath(t *testing.T, files *Tree, id event.FileID, want string) {
	t.Helper()
	if got := files.Path(id); got != want {
		t.Errorf("path %q, want %q", got, want)
	}
}

func TestAPathGrowsAsMoreIsLearned(t *testing.T) {
	files := New()
	dir := files.Intern(1, []byte{0xab, 1})
	file := files.add(dir, "a.c")
	wantPath(t, files, file, "<handle ab01>/a.c")
	files.Describe(dir, &decode.Attr{FileID: 812})
	wantPath(t, files, file, "<inode 812>/a.c")
	if files.Named(file) {
		t.Error("a partial path counts as named")
	}
	files.Mount(dir, []byte("/"))
	wantPath(t, files, file, "/a.c")
}

func TestTheLatestFileNeverChangesAHandlesNumber(t *testing.T) {
	files := New()
	a, b, other := files.Intern(1, []byte("a")), files.Intern(1, []byte("b")), files.Intern(2, []byte("a"))
	for latest := range other + 2 {
		got := []event.FileID{
			files.InternAfter(latest, 1, []byte("a")), files.InternAfter(latest, 1, []byte("b")),
			files.InternAfter(latest, 2, []byte("a")), files.InternAfter(latest, 0, nil),
		}
		if want := []event.FileID{a, b, other, 0}; !slices.Equal(got, want) {
			t.Errorf("after file %d the numbers are %v, want %v", latest, got, want)
		}
	}
}

func TestAHandleBelongsToItsServer(t *testing.T) {
	files, handle := New(), []byte("same")
	first, second := files.Intern(1, handle), files.Intern(2, handle)
	if first == second || files.Intern(1, handle) != first {
		t.Errorf("numbers %d and %d", first, second)
	}
}

func TestADirectoryCannotMoveIntoItself(t *testing.T) {
	files := New()
	root := files.add(0, "")
	files.Mount(root, []byte("/export/"))
	a := files.add(root, "a")
	b := files.add(a, "b")
	files.Rename(root, []byte("a"), b, []byte("a"))
	wantPath(t, files, b, "/export/a/b")
	if files.Refused != 1 {
		t.Errorf("%d names refused", files.Refused)
	}
}

func TestDepthIsLimited(t *testing.T) {
	files := New()
	dir := files.add(0, "")
	for range 3 * MaxDepth {
		dir = files.add(dir, "d")
	}
	if depth := strings.Count(files.Path(dir), "/"); depth > MaxDepth || files.Refused == 0 {
		t.Errorf("depth %d with %d names refused", depth, files.Refused)
	}
}

func TestNoOrderOfChangesMakesACycleOrALeak(t *testing.T) {
	for seed := range uint64(200) {
		random, files := rand.New(rand.NewPCG(seed, 0)), New()
		file := func() event.FileID { return files.Intern(1, []byte{byte(random.IntN(8))}) }
		name := func() []byte { return []byte{byte('a' + random.IntN(3))} }
		for range 200 {
			files.Tick()
			switch id := file(); random.IntN(9) {
			case 0:
				files.Remove(id, name())
			case 1:
				files.Mount(id, []byte("/export"))
			case 2:
				if files.IsLeaf(id) {
					files.Forget(id)
				}
			case 3, 4:
				files.Rename(id, name(), file(), name())
			default:
				files.Learn(id, name(), file())
			}
			for id, steps := file(), 0; id != 0; id = files.Parent(id) {
				if steps++; steps > 8 || files.Serial(id) == 0 {
					t.Fatalf("seed %d: a cycle or a forgotten directory above %d", seed, id)
				}
			}
		}
		links := 0
		for id := event.FileID(1); id <= files.Last(); id++ {
			links += files.file(id).countLinks(&files.links)
		}
		if links != files.links.Live() {
			t.Fatalf("seed %d: %d links are reachable, of %d", seed, links, files.links.Live())
		}
	}
}
