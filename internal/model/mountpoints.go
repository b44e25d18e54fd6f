package model

import (
	"iter"
	"slices"
	"strings"

	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model/mount"
	"github.com/nfssniff/nfssniff/internal/model/tree"
	"github.com/nfssniff/nfssniff/internal/table"
)

// mountPoints is the tree as a client's user knows it: with its mount point in place of each export,
// and a short label for a file that has no known name.
type mountPoints struct {
	*tree.Tree
	list  []mountPointOf // also those that have been unmounted, whose files the report still has
	lists uint64         // how many have been told
	named table.Bits     // the directories that the client has given a path
}

type mountPointOf struct {
	server event.HostID
	event.MountPoint
	told uint64 // the latest list that had it
	twin bool   // Its export was mounted elsewhere too, and no call shows which it went through.
}

// add takes a mount of the latest list, and reports whether there was room.
func (t *mountPoints) add(server event.HostID, point event.MountPoint) bool {
	at := slices.IndexFunc(t.list, func(p mountPointOf) bool { return p.server == server && p.MountPoint == point })
	if at < 0 {
		if len(t.list) == mount.MaxOwn {
			return false
		}
		at, t.list = len(t.list), append(t.list, mountPointOf{server: server, MountPoint: point})
	}
	t.list[at].told = t.lists
	for i := range t.list {
		if p := &t.list[i]; i != at && p.told == t.lists && p.server == server && p.Export == point.Export {
			p.twin, t.list[at].twin = true, true
		}
	}
	return true
}

// nameDirectory gives a directory the path that its client says it has on the server.
func (f *files) nameDirectory(server event.HostID, handle []byte, path string) {
	dir := f.tree.Intern(server, handle)
	if dir == 0 {
		return
	}
	f.tree.Mount(dir, []byte(path))
	if f.points.named.Add(uint32(dir)) { // Nothing on the wire would name it again.
		f.states.At(uint32(dir)).pins++
	}
}

// Parent is 0 at a mount point, though NFSv4 may have walked there from the server's root.
func (t *mountPoints) Parent(id event.FileID) event.FileID {
	if t.named.Has(uint32(id)) {
		return 0
	}
	return t.Tree.Parent(id)
}

func (t *mountPoints) Path(id event.FileID) string { return string(t.AppendPath(nil, id)) }

func (t *mountPoints) AppendPath(dst []byte, id event.FileID) []byte {
	return t.localize(t.Tree.AppendPath(dst, id), len(dst), id)
}

func (t *mountPoints) AppendPathAt(dst []byte, id event.FileID, seq uint64) []byte {
	return t.localize(t.Tree.AppendPathAt(dst, id, seq), len(dst), id)
}

// holding yields the mount points that have a file, given its path on the server.
func (t *mountPoints) holding(id event.FileID, path []byte) iter.Seq[*mountPointOf] {
	return func(yield func(*mountPointOf) bool) {
		for i := range t.list {
			if p := &t.list[i]; t.Servers.Home(p.server) == t.Server(id) && within(path, p.Export) && !yield(p) {
				return
			}
		}
	}
}

// localize changes a file's path, which is at the end of some bytes. Of several mounts that have
// the file it takes the deepest, and of those the latest. With twins it keeps the server's path.
func (t *mountPoints) localize(b []byte, start int, id event.FileID) []byte {
	var best *mountPointOf
	for p := range t.holding(id, b[start:]) {
		if best == nil || len(p.Export) >= len(best.Export) {
			best = p
		}
	}
	if best == nil || best.twin {
		return event.LabelUnnamed(b, start)
	}
	return best.replaceExport(b, start)
}

func (p *mountPointOf) replaceExport(b []byte, start int) []byte {
	export, dir := strings.TrimSuffix(p.Export, "/"), strings.TrimSuffix(p.Dir, "/")
	if string(b[start:]) == p.Export {
		export, dir = p.Export, p.Dir
	}
	return slices.Replace(b, start, start+len(export), []byte(dir)...)
}
