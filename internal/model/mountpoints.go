package model

import (
	"slices"
	"strings"

	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model/mount"
	"github.com/nfssniff/nfssniff/internal/model/tree"
	"github.com/nfssniff/nfssniff/internal/table"
)

// mountPoints is the tree as a client's user knows it: with its mount point in place of each export.
type mountPoints struct {
	*tree.Tree
	list  []mountPointOf // also those that have been unmounted, whose files the report still has
	named table.Bits     // the directories that the client has given a path
}

type mountPointOf struct {
	server event.HostID
	event.MountPoint
}

// add reports whether there was room.
func (t *mountPoints) add(point mountPointOf) bool {
	if slices.Contains(t.list, point) {
		return true
	}
	if len(t.list) == mount.MaxOwn {
		return false
	}
	t.list = append(t.list, point)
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
	return t.replaceExport(t.Tree.AppendPath(dst, id), len(dst), id)
}

func (t *mountPoints) AppendPathAt(dst []byte, id event.FileID, seq uint64) []byte {
	return t.replaceExport(t.Tree.AppendPathAt(dst, id, seq), len(dst), id)
}

// replaceExport changes a file's path, which is at the end of some bytes. Of several mounts that
// have the file it takes the deepest, and of those the latest.
func (t *mountPoints) replaceExport(b []byte, start int, id event.FileID) []byte {
	var best *mountPointOf
	for i := range t.list {
		p := &t.list[i]
		if t.Servers.Home(p.server) == t.Server(id) && within(b[start:], p.Export) && (best == nil || len(p.Export) >= len(best.Export)) {
			best = p
		}
	}
	if best == nil {
		return b
	}
	export, dir := strings.TrimSuffix(best.Export, "/"), strings.TrimSuffix(best.Dir, "/")
	if string(b[start:]) == best.Export {
		export, dir = best.Export, best.Dir
	}
	return slices.Replace(b, start, start+len(export), []byte(dir)...)
}
