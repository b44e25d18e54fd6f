package model

import (
	"math"
	"testing"

	"github.com/nfssniff/nfssniff/internal/event"
)

func TestEachClientHasOneViewOfEachFile(t *testing.T) {
	m, views := newModel(t, Options{}), map[*view]bool{}
	for range 2 {
		for client := range event.HostID(3) {
			for _, name := range []string{"f", "g"} {
				file, v := m.use(client, name)
				views[v] = true
				if v.client != client || v.file != file {
					t.Errorf("client %d gets client %d's view of file %d for %s", client, v.client, v.file, name)
				}
			}
		}
	}
	if len(views) != 6 {
		t.Errorf("three clients have %d views of two files", len(views))
	}
}

func TestViewsWithEqualHashesAreToldApart(t *testing.T) {
	m := newModel(t, Options{})
	f, _ := m.use(1, "f")
	g, _ := m.use(1, "g")
	sameFile, _ := m.files.viewOf(3, f)
	sameClient, _ := m.files.viewOf(2, g)
	m.files.later.Add(viewHash(2, f), uint32(sameFile))
	m.files.later.Add(viewHash(2, f), uint32(sameClient))
	if id, _ := m.files.viewOf(2, f); id == sameFile || id == sameClient {
		t.Errorf("it gets view %d, which is another's", id)
	}
}

func TestOwnersPastTheLimitAreUnknown(t *testing.T) {
	var all owners
	for uid := range uint32(math.MaxUint16 + 2) {
		want := uid + 1
		if want > math.MaxUint16 {
			want = 0
		}
		if got := all.number(event.Ownership{UID: uid}); uint32(got) != want {
			t.Fatalf("uid %d has the number %d, want %d", uid, got, want)
		}
	}
	if got := all.number(event.Ownership{UID: 7}); got != 8 {
		t.Errorf("an earlier owner now has the number %d, want 8", got)
	}
}
