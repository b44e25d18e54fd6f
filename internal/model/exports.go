package model

import (
	"slices"

	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model/tree"
)

// exports remembers the mounts, in the order seen.
type exports struct {
	tree *tree.Tree
	list []event.Export
}

func (e *exports) add(export event.Export) {
	if len(e.list) < maxExports {
		e.list = append(e.list, export)
	}
}

// mounted takes a mount by path. NFSv4 has only that of the server's root, from
// which the client walks on, so a later mount from there adds nothing yet.
func (e *exports) mounted(h *held, path []byte) {
	known := func(x event.Export) bool {
		return x.Client == h.Client && x.Server == h.home && (x.Path == string(path) || string(path) == "/")
	}
	if !slices.ContainsFunc(e.list, known) {
		e.add(event.Export{Client: h.Client, Server: h.home, Path: string(path)})
	}
}

// probed takes a COMPOUND that asks about the file system of the directory v. A
// mount does so at the root of each one that it crosses, so the deepest is the export.
func (e *exports) probed(h *held, v *view) {
	if v.has(mountPoint) || !e.tree.Volume(v.file).Differs(e.tree.Volume(e.tree.Parent(v.file))) || !e.tree.Named(v.file) {
		return
	}
	v.flags |= mountPoint
	export := event.Export{Client: h.Client, Server: h.home, Path: e.tree.Path(v.file)}
	for i, x := range e.list {
		switch {
		case x.Client != h.Client || x.Server != h.home:
		case within(x.Path, export.Path): // A further mount is passing through.
			return
		case within(export.Path, x.Path):
			e.list[i] = export
			return
		}
	}
	e.add(export)
}

// of returns the deepest export that holds a file, or "".
func (e *exports) of(file event.FileID) (export string) {
	path := e.tree.Path(file)
	for _, x := range e.list {
		if e.tree.Servers.Home(x.Server) == e.tree.Server(file) && len(x.Path) > len(export) && within(path, x.Path) {
			export = x.Path
		}
	}
	return export
}

// within reports whether path is dir or lies below it.
func within[Path, Dir string | []byte](path Path, dir Dir) bool {
	n := len(dir)
	for n > 0 && dir[n-1] == '/' {
		n--
	}
	return len(path) >= n && string(path[:n]) == string(dir[:n]) && (len(path) == n || path[n] == '/')
}
