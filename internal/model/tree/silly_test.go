package tree

import (
	"fmt"
	"testing"

	"github.com/nfssniff/nfssniff/internal/event"
)

func TestWhichNamesAreSilly(t *testing.T) {
	for name, want := range map[string]bool{
		".nfs000000000012a4f300000001": true, ".nfs.20051036.00b24.4": true, ".nfsA1B": true,
		".nfs12": false, ".nfsrc1": false, "xnfs0001": false, ".nfs1x2": false,
	} {
		if IsSilly([]byte(name)) != want {
			t.Errorf("%s: want %t", name, want)
		}
	}
}

func TestTheOldestSillyNameOfADirectory(t *testing.T) {
	first := []byte(".nfs001")
	more := func(n int) func(*Tree, event.FileID) {
		return func(files *Tree, dir event.FileID) {
			for i := range n {
				files.Silly.Note(dir, fmt.Appendf(nil, ".nfs1%02d", i), nil, 0)
			}
		}
	}
	for _, c := range []struct {
		rule string
		play func(*Tree, event.FileID)
		want SillyName
	}{
		{"a listing does not hide the rename", func(files *Tree, dir event.FileID) {
			for range maxSillyNames {
				files.Silly.Note(dir, first, nil, 0)
			}
		}, SillyName{".nfs001", "f", 7}},
		{"it can be removed", func(files *Tree, dir event.FileID) { files.Remove(dir, first) }, SillyName{}},
		{"or renamed, which leaves the next", func(files *Tree, dir event.FileID) {
			more(1)(files, dir)
			files.Rename(dir, first, dir, []byte("g"))
		}, SillyName{Name: ".nfs100"}},
		{"it is forgotten with its directory", (*Tree).Forget, SillyName{}},
		{"eight are kept", more(7), SillyName{".nfs001", "f", 7}},
		{"a ninth displaces it", more(8), SillyName{Name: ".nfs100"}},
		{"too many directories empty the table", func(files *Tree, dir event.FileID) {
			for other := range event.FileID(maxSillyDirs) {
				files.Silly.Note(dir+1+other, first, nil, 0)
			}
		}, SillyName{}},
	} {
		files := New()
		dir := files.Intern(1, []byte("dir"))
		files.Silly.Note(dir, first, []byte("f"), 7)
		c.play(files, dir)
		if got, found := files.Silly.Oldest(dir); got != c.want || found != (got.Name != "") {
			t.Errorf("%s: got %v and %t", c.rule, got, found)
		}
	}
}
