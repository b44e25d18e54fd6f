package tree

import (
	"encoding/hex"
	"math"
	"strconv"

	"github.com/nfssniff/nfssniff/internal/event"
)

// Parent returns the directory of the name that the file goes by, or 0.
func (t *Tree) Parent(id event.FileID) event.FileID {
	dir := t.links.At(t.file(id).link).dir
	if t.listing != nil && t.file(dir).merged {
		return t.links.At(t.file(dir).link).dir
	}
	return dir
}

// Name returns the last part of the file's path, or all of it for an export's
// root. It is empty if no name is known.
func (t *Tree) Name(id event.FileID) []byte { return t.text.Get(t.links.At(t.file(id).link).name) }

// Named reports whether the file's whole path is known.
func (t *Tree) Named(id event.FileID) bool {
	for range MaxDepth + 1 {
		row := t.file(id).link
		id = t.links.At(row).dir
		if id == 0 {
			return row != 0
		}
	}
	return false
}

// Path returns the file's last path, in the bytes that were on the wire. A
// partial one begins with "<inode 812>", or with the handle if that is unknown too.
func (t *Tree) Path(id event.FileID) string { return string(t.AppendPath(nil, id)) }

// AppendPath appends what Path returns.
func (t *Tree) AppendPath(dst []byte, id event.FileID) []byte {
	return t.AppendPathAt(dst, id, math.MaxUint64)
}

// AppendPathAt appends the path that the file had when Tick returned clock, or else
// the first one learned after that.
func (t *Tree) AppendPathAt(dst []byte, id event.FileID, clock uint64) []byte {
	if id == 0 {
		return dst
	}
	return t.appendPath(dst, id, clock, MaxDepth)
}

func (t *Tree) appendPath(dst []byte, id event.FileID, clock uint64, room int) []byte {
	dir, name := t.former.nameAt(id, clock)
	switch f, nameless := t.file(id), name == 0 || dir != 0 && room == 0; {
	case nameless && f.inode != 0:
		return append(strconv.AppendUint(append(dst, event.InodeMark...), f.inode, 10), '>')
	case nameless:
		return append(hex.AppendEncode(append(dst, event.HandleMark...), t.text.Get(f.handle)), '>')
	case f.merged:
		return t.appendPath(dst, dir, clock, room-1)
	case dir == 0:
		return append(dst, t.text.Get(name)...)
	}
	return event.Join(t.appendPath(dst, dir, clock, room-1), t.text.Get(name))
}
