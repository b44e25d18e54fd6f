package namelist

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model/tree"
)

const mounted = "2 /mnt\n11 /mnt/d\n12 /mnt/d/a\n13 /mnt/d/b\n"

// wire is a tree whose server N is 192.0.2.N.
type wire struct {
	*testing.T
	*tree.Tree
	matcher *Matcher
}

func newWire(t *testing.T, lists ...*List) wire {
	w := wire{t, tree.New(), NewMatcher(lists, func(n event.HostID) netip.Addr { return netip.AddrFrom4([4]byte{192, 0, 2, byte(n)}) })}
	w.UseListing(w.matcher)
	return w
}

func (w wire) see(server event.HostID, handle byte, fsid, inode uint64, kind decode.FileType) event.FileID {
	id := w.Intern(server, []byte{handle})
	w.Describe(id, &decode.Attr{Type: kind, FSID: fsid, FileID: inode})
	return id
}

func (w wire) wantPath(id event.FileID, want string) {
	w.Helper()
	if got := w.Path(id); got != want {
		w.Errorf("got %q, want %q", got, want)
	}
}

func (w wire) wantWarning(want string) {
	w.Helper()
	if got := strings.Join(w.matcher.Warnings(), "\n"); !strings.Contains(got, want) || want == "" && got != "" {
		w.Errorf("warned %q, want %q", got, want)
	}
}

func TestDirectorySeenLaterTakesItsFiles(t *testing.T) {
	w := newWire(t, mustParse(t, mounted))
	a := w.see(1, 1, 7, 12, decode.Regular)
	w.wantPath(a, "/mnt/d/a")
	dir, b := w.see(1, 2, 7, 11, decode.Directory), w.see(1, 3, 7, 13, decode.Regular)
	if w.Parent(a) != dir || w.Parent(b) != dir {
		t.Error("one directory became two")
	}
	w.wantWarning("")

	root := w.see(1, 4, 7, 2, decode.Directory)
	w.Mount(root, []byte("/export"))
	w.Learn(root, []byte("moved"), dir)
	w.wantPath(a, "/export/moved/a")
	w.wantWarning("contradicts 1 of the 1")
}

func TestNamesReturnAfterFolding(t *testing.T) {
	w := newWire(t, mustParse(t, mounted))
	for range 3 {
		w.wantPath(w.see(1, 1, 7, 12, decode.Regular), "/mnt/d/a")
		w.wantPath(w.see(1, 2, 7, 11, decode.Directory), "/mnt/d")
		for range 5 {
			for id := w.Last(); id > 0; id-- {
				if w.Serial(id) != 0 && w.IsLeaf(id) {
					w.Forget(id)
				}
			}
		}
		if w.Len() != 0 {
			t.Fatalf("%d files cannot be folded", w.Len())
		}
	}
}

func TestInodesApplyToOneFileSystem(t *testing.T) {
	list := mustParse(t, mounted)
	w := newWire(t, list)
	w.wantWarning("named no file")
	w.wantPath(w.see(1, 1, 7, 12, decode.Regular), "/mnt/d/a")
	w.wantPath(w.see(1, 2, 8, 13, decode.Regular), "<inode 13>")
	w.wantWarning("192.0.2.1,0x8=list")

	list.source = ParseSource("192.0.2.1,0x8=list")
	w = newWire(t, list)
	w.wantPath(w.see(1, 1, 7, 12, decode.Regular), "<inode 12>")
	w.wantPath(w.see(1, 2, 8, 13, decode.Regular), "/mnt/d/b")
	w.wantWarning("")
}

func TestListsThatDisagreeGiveNoName(t *testing.T) {
	w := newWire(t, mustParse(t, mounted), mustParse(t, "12 /other/x\n"))
	w.wantPath(w.see(1, 1, 7, 12, decode.Regular), "<inode 12>")
	w.wantWarning("another list")
}

func TestHandlesOfAnotherAddressNeedTheInodeToo(t *testing.T) {
	list := mustParse(t, versionOne(t))
	w := newWire(t, list)
	w.wantPath(w.Intern(1, []byte{2}), "/home/ann")
	w.wantWarning("")
	w.wantPath(w.see(9, 2, 7, 11, decode.Directory), "<inode 11>")

	w = newWire(t, list)
	w.wantPath(w.see(9, 1, 7, 99, decode.Directory), "<inode 99>")
	w.wantPath(w.see(9, 2, 7, 11, decode.Directory), "/home/ann")
	w.wantWarning("another address than 192.0.2.9")
}
