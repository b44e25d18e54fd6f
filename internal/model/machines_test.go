package model_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/capture/note"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model"
	"github.com/nfssniff/nfssniff/internal/model/mount"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

// mountedBefore is a lab whose client mounted before the capture, with the files f, sub/g and sub/deep/h.
func mountedBefore(export string) lab {
	c := wiretest.New()
	server := c.Server("192.0.2.1", export)
	for _, name := range []string{"f", "sub/g", "sub/deep/h"} {
		server.AddFile(name, 1)
	}
	return lab{c, server.Attach("192.0.2.11"), server}
}

// own is a mount of the lab's server, whose root is a directory of its export.
func (l lab) own(export, root, dir, options string) note.Mount {
	return note.Mount{Source: "nas:" + export, Dir: dir, Options: options + ",vers=3,addr=192.0.2.1", Directories: []note.Directory{{Path: "/", Handle: l.server.Handle(root)}}}
}

func pathOf(ev *told) string { return ev.path }

func TestPathsAreBelowTheMountPoints(t *testing.T) {
	for want, mounts := range map[string]func(lab) []note.Mount{
		"/mnt/a b /mnt/a b/f /mnt/a b/sub /mnt/a b/sub/g": func(l lab) []note.Mount { return []note.Mount{l.own("/export", ".", `/mnt/a\040b`, "")} },
		"/ /f /sub /sub/g":                func(l lab) []note.Mount { return []note.Mount{l.own("/export", ".", "/", "")} },
		"/all /all/f /all/sub /all/sub/g": func(l lab) []note.Mount { return []note.Mount{l.own("/", ".", "/all", "")} },
		"/a /a/f /b /b/g": func(l lab) []note.Mount {
			return []note.Mount{l.own("/export/sub", "sub", "/b", ""), l.own("/export", ".", "/a", "")}
		},
		"/new /new/f /new/sub /new/sub/g": func(l lab) []note.Mount {
			elsewhere := note.Mount{Source: "other:/export", Dir: "/elsewhere", Options: "addr=192.0.2.2", Directories: []note.Directory{{Path: "/"}}}
			l.tell("a", false, l.own("/export", ".", "/old", ""))
			former := elsewhere
			former.Dir = "/new"
			return []note.Mount{former, l.own("/export", ".", "/new", ""), elsewhere}
		},
		"/export /export/f /export/sub /export/sub/g": func(l lab) []note.Mount {
			l.tell("a", false, l.own("/export", ".", "/rw", ""))
			return []note.Mount{l.own("/export", ".", "/rw", ""), l.own("/export", ".", "/ro", "ro")}
		},
	} {
		l := mountedBefore("/export")
		l.ReadDirPlus(".")
		l.tell("a", false, mounts(l)...)
		l.Call(wiretest.NFS, 3, 0, nil, nil)
		l.GetAttr(".")
		for _, name := range []string{"f", "sub", "sub/g"} {
			l.Lookup(name)
		}
		r := run(t, l.Source(), model.Options{LocalPaths: true})
		if got := r.describe(decode.KindGetAttr, pathOf) + " " + r.describe(decode.KindLookup, pathOf); got != want || r.events[1].path != "" {
			t.Errorf("got  %s\nwant %s", got, want)
		}
		if sub := r.events[4].File; (r.Parent(sub) == 0) != strings.Contains(want, " /b ") {
			t.Errorf("%s is in %q", r.Path(sub), r.Path(r.Parent(sub)))
		}
	}
}

func TestAMountPointHasNoParentThoughTheWireGaveItOne(t *testing.T) {
	l := newLab()
	l.Mkdir("sub")
	l.tell("a", false, l.own("/export/sub", "sub", "/mnt", ""))
	l.GetAttr("sub")
	r := run(t, l.Source(), model.Options{LocalPaths: true})
	if onServer := r.OnServer(); r.Parent(r.events[2].File) != 0 || onServer.Parent(r.events[2].File) == 0 {
		t.Errorf("it is in %q", r.Path(r.Parent(r.events[2].File)))
	}
}

func TestTheClientNamesItsRootAndItsWorkingDirectoryForGood(t *testing.T) {
	l := mountedBefore("/export")
	m := l.own("/export", ".", "/mnt", "")
	m.Directories = append(m.Directories, note.Directory{Path: "/sub/deep", Handle: l.server.Handle("sub/deep")})
	l.tell("a", false, m)
	l.tell("a", false, m)
	for i := range 300 { // These push every cold file out.
		l.server.AddFile(fmt.Sprint("sub/", i), 1)
		l.GetAttr(fmt.Sprint("sub/", i))
		l.Sleep(time.Second)
	}
	l.Lookup("sub/deep/h")
	l.Lookup("sub")
	l.Lookup("sub/deep")
	r := run(t, l.Source(), model.Options{MaxFiles: 100})
	deep := r.events[len(r.events)-1].File
	if got := r.describe(decode.KindLookup, pathOf); got != "/export/sub/deep/h /export/sub /export/sub/deep" || fmt.Sprintf("%s", r.Aliases(deep, []byte(r.Path(deep)))) != "[/mnt/sub/deep]" {
		t.Errorf("got %s", got)
	}
	if got := fmt.Sprint(r.Exports(), r.MountPoints()); !strings.HasSuffix(got, " /export}] [{/export /mnt}]") || len(r.Exports()) != 1 {
		t.Errorf("the exports and mount points are %s", got)
	}
}

func TestOwnMountsApplyToTheirClientWhileTheyLast(t *testing.T) {
	l := mountedBefore("/export")
	other := l.server.Attach("192.0.2.12")
	both := func() { l.Lookup("f"); other.Lookup("f") }
	both()
	for _, step := range [][2]string{{"a", "actimeo=1"}, {"other", "actimeo=2"}, {"a", "actimeo=3"}, {"a", "actimeo=1"}, {"a", ""}, {"again", "actimeo=4"}} {
		if l.tell(step[0], false); step[1] != "" {
			l.tell(step[0], false, l.own("/export", ".", "/mnt", step[1]))
		}
		both()
	}
	settings := mount.NewSettings(mount.Table{})
	got := run(t, l.Source(), model.Options{Mounts: settings}).describe(decode.KindLookup, func(ev *told) string {
		if s := settings.At(ev.Mount); s.Given() {
			return fmt.Sprint(s.RegMax)
		} else if ev.Mount != 0 {
			return "unmounted"
		}
		return "-"
	})
	if want := "- - 1 - 1 2 3 2 1 2 unmounted 2 4 2"; got != want || len(settings.Mounts) != 4 {
		t.Errorf("got %s with %d mounts, want %s", got, len(settings.Mounts), want)
	}
}

func TestAnExportIsListedOnceTheCallsAreKnownToBeInIt(t *testing.T) {
	for second, exports := range map[string]int{"/export": 1, "/other": 0} {
		l := mountedBefore("/export")
		mounts := []note.Mount{l.own("/export", ".", "/a", ""), l.own(second, ".", "/b", "ro")}
		mounts[0].Directories, mounts[1].Directories = nil, nil
		l.tell("a", false, mounts...)
		l.GetAttr("f")
		if got := run(t, l.Source(), model.Options{}).Exports(); len(got) != exports {
			t.Errorf("with %s, the exports are %v", second, got)
		}
	}
}

func TestGivenMountsAreKept(t *testing.T) {
	l := mountedBefore("/export")
	l.tell("a", false, l.own("/export", ".", "/mnt", "actimeo=1"))
	for i := range 300 { // The last are past the limit on machines.
		l.tell(fmt.Sprint(i), false)
	}
	l.Lookup("f")
	options := mounted(t, "192.0.2.1:/export /a nfs actimeo=7\n192.0.2.2:/export /b nfs actimeo=8")
	if r := run(t, l.Source(), options); options.Mounts.At(r.events[0].Mount).RegMax != 7 || r.events[0].path != "/export/f" {
		t.Errorf("%s has %v", r.events[0].path, options.Mounts.At(r.events[0].Mount))
	}
}

func TestMountsThatCannotBeUsedAreCounted(t *testing.T) {
	l := mountedBefore("/export")
	good := l.own("/export", ".", "/mnt", "")
	l.Notes = note.Append(nil, good) // No host has come before it.
	l.tell("a", false, l.own("/export", ".", "/mnt", "actimeo=soon"), l.own("", ".", "/mnt", ""), l.own("/export", ".", "mnt", ""), note.Mount{Source: "nas:/e", Dir: "/mnt"})
	for i := range 200 {
		l.tell(fmt.Sprint(i), false, good)
	}
	l.tell("a", false)
	for i := range mount.MaxOwn {
		l.Notes = note.Append(l.Notes, l.own("/export", ".", fmt.Sprint("/", i), ""))
	}
	l.Lookup("f")
	if got := run(t, l.Source(), model.Options{}).losses.UnreadNotes; got != 7 {
		t.Errorf("%d are unread, want five bad ones, and one past each limit", got)
	}
}

func TestAFileIsInTheDeepestExportOfItsServer(t *testing.T) {
	l := mountedBefore("/export")
	second := l.Server("192.0.2.2", "/export/f")
	second.Mount("192.0.2.11")
	l.tell("a", false, l.own("/export/sub", "sub", "/b", ""), l.own("/export", ".", "/a", ""))
	l.server.AddFile("lost/x", 1)
	for _, name := range []string{"sub/g", "f", "lost/x"} {
		l.Lookup(name)
	}
	l.Lookup("sub/deep/h", wiretest.Status(70))
	r := run(t, l.Source(), model.Options{})
	got := r.describe(decode.KindLookup, func(ev *told) string { x := r.ExportOf(ev.File); return fmt.Sprint(x.Path, ",", x.HasFSID) })
	if want := "/export/sub,false /export,false ,true ,false"; got != want || r.ExportOf(0) != (event.Share{}) {
		t.Errorf("got %s, want %s", got, want)
	}
}
