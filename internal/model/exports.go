package model

import (
	"slices"
	"strings"

	"github.com/nfssniff/nfssniff/internal/model/tree"
)

// Export is a directory that a client was seen to mount.
type Export struct {
	Client, Server HostID
	Path           string
}

// Exports returns the mounts in the order seen.
func (e *Engine) Exports() []Export { return e.exports }

// noteExport takes a mount by path. NFSv4 has only that of the server's root, from
// which the client walks on, so a later mount from there adds nothing yet.
func (e *Engine) noteExport(h *held, path []byte) {
	known := func(x Export) bool {
		return x.Client == h.Client && x.Server == h.Server && (x.Path == string(path) || string(path) == "/")
	}
	if len(e.exports) < maxExports && !slices.ContainsFunc(e.exports, known) {
		e.exports = append(e.exports, Export{h.Client, h.Server, string(path)})
	}
}

// noteFileSystem takes a compound that asks about a file system. A mount does
// so at the root of each one that it crosses, so the deepest is the export.
func (e *Engine) noteFileSystem(h *held) {
	dir, v := h.File, e.view(h.View)
	v.flags |= obliged
	if v.flags&mountPoint != 0 || !e.crosses(e.tree.Parent(dir), dir) || !e.tree.Named(dir) {
		return
	}
	v.flags |= mountPoint
	export := Export{h.Client, h.Server, e.tree.Path(dir)}
	for i, x := range e.exports {
		switch {
		case x.Client != h.Client || x.Server != h.Server:
		case within(x.Path, export.Path): // a further mount passes through
			return
		case within(export.Path, x.Path):
			e.exports[i] = export
			return
		}
	}
	if len(e.exports) < maxExports {
		e.exports = append(e.exports, export)
	}
}

// crosses reports whether file is known to be on another file system than dir.
func (e *Engine) crosses(dir, file tree.FileID) bool {
	outer, inner := e.tree.Volume(dir), e.tree.Volume(file)
	return outer != inner && outer != 0 && inner != 0
}

// within reports whether path is dir or lies below it.
func within(path, dir string) bool {
	return strings.HasPrefix(path+"/", strings.TrimSuffix(dir, "/")+"/")
}
