package tree

import (
	"encoding/hex"
	"math"
	"strconv"

	"github.com/nfssniff/nfssniff/internal/table"
)

// maxFormerNames bounds the renames remembered for calls that are still held back.
const maxFormerNames = 1 << 16

// formerName is what a file was called until the tree's clock passed until.
type formerName struct {
	until      uint64
	fileSerial uint64
	dirSerial  uint64
	dir        FileID
	name       table.Ref
}

// remember saves the name that a file goes by, just before it loses it.
func (t *Tree) remember(id FileID) {
	f := t.file(id)
	l := t.links.At(f.link)
	f.renamed = true
	t.former[id] = append(t.former[id], formerName{t.Clock, f.serial, t.Serial(l.dir), l.dir, t.text.Add(t.text.Get(l.name))})
	t.renames = append(t.renames, id)
	if len(t.renames) <= maxFormerNames {
		return
	}
	oldest := t.renames[0]
	t.renames = t.renames[1:]
	names := t.former[oldest]
	t.text.Free(names[0].name)
	if t.former[oldest] = names[1:]; len(names) == 1 {
		delete(t.former, oldest)
		t.file(oldest).renamed = false
	}
}

// nameAt returns the directory and name that a file had at a reading of the clock.
func (t *Tree) nameAt(id FileID, clock uint64) (FileID, table.Ref) {
	f := t.file(id)
	l := t.links.At(f.link)
	dir, name := l.dir, l.name
	if f.renamed {
		names := t.former[id]
		for i := len(names) - 1; i >= 0 && names[i].until >= clock; i-- {
			if old := &names[i]; old.fileSerial == f.serial && old.dirSerial == t.Serial(old.dir) {
				dir, name = old.dir, old.name
			}
		}
	}
	return dir, name
}

// Parent returns the directory of the name that the file goes by, or 0.
func (t *Tree) Parent(id FileID) FileID {
	dir := t.links.At(t.file(id).link).dir
	if t.listing != nil && t.file(dir).merged {
		return t.links.At(t.file(dir).link).dir
	}
	return dir
}

// Name returns the last part of the file's path, or all of it for an export's
// root. It is empty if no name is known.
func (t *Tree) Name(id FileID) []byte { return t.text.Get(t.links.At(t.file(id).link).name) }

// Named reports whether the file's whole path is known.
func (t *Tree) Named(id FileID) bool {
	for range MaxDepth + 1 {
		row := t.file(id).link
		if id = t.links.At(row).dir; id == 0 {
			return row != 0
		}
	}
	return false
}

// Path returns the file's last path, in the bytes that were on the wire. A
// partial one begins with "<inode 812>", or with the handle if that is unknown too.
func (t *Tree) Path(id FileID) string { return string(t.AppendPath(nil, id)) }

// AppendPath appends what Path returns.
func (t *Tree) AppendPath(dst []byte, id FileID) []byte {
	return t.AppendPathAt(dst, id, math.MaxUint64)
}

// AppendPathAt appends the path that the file had when Clock read clock, or else
// the first one learned after that.
func (t *Tree) AppendPathAt(dst []byte, id FileID, clock uint64) []byte {
	if id == 0 {
		return dst
	}
	return t.appendPath(dst, id, clock, MaxDepth)
}

func (t *Tree) appendPath(dst []byte, id FileID, clock uint64, room int) []byte {
	dir, name := t.nameAt(id, clock)
	switch {
	case name == 0 || dir != 0 && room == 0:
		return t.appendStandIn(dst, id)
	case t.file(id).merged:
		return t.appendPath(dst, dir, clock, room-1)
	case dir == 0:
		return append(dst, t.text.Get(name)...)
	}
	return Join(t.appendPath(dst, dir, clock, room-1), t.text.Get(name))
}

func (t *Tree) appendStandIn(dst []byte, id FileID) []byte {
	if inode := t.Inode(id); inode != 0 {
		return append(strconv.AppendUint(append(dst, "<inode "...), inode, 10), '>')
	}
	return append(hex.AppendEncode(append(dst, "<handle "...), t.Handle(id)), '>')
}

// Join appends a name to the path of its directory.
func Join(dir, name []byte) []byte {
	if len(dir) == 0 || dir[len(dir)-1] != '/' {
		dir = append(dir, '/')
	}
	return append(dir, name...)
}
