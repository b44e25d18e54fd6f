package tree

import (
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/table"
)

// maxFormerNames bounds the renames that are remembered for the calls that are still held back.
const maxFormerNames = 1 << 16

// formerName is what a file was called until the clock passed until.
type formerName struct {
	until      uint64
	fileSerial uint64
	dirSerial  uint64
	dir        event.FileID
	name       table.Ref
}

// formerNames remembers the latest renames.
type formerNames struct {
	tree   *Tree
	clock  uint64
	byFile map[event.FileID][]formerName
	order  []event.FileID // the keys of byFile, once for each name, oldest first
}

// Tick returns the next reading of a clock that orders calls against renames: see AppendPathAt.
func (t *Tree) Tick() uint64 {
	t.former.clock++
	return t.former.clock
}

// remember saves the name that a file goes by, just before it loses it.
func (n *formerNames) remember(id event.FileID) {
	t := n.tree
	f := t.file(id)
	l := t.links.At(f.link)
	f.renamed = true
	n.byFile[id] = append(n.byFile[id], formerName{n.clock, f.serial, t.Serial(l.dir), l.dir, t.text.Add(t.text.Get(l.name))})
	n.order = append(n.order, id)
	if len(n.order) <= maxFormerNames {
		return
	}
	oldest := n.order[0]
	names := n.byFile[oldest]
	t.text.Free(names[0].name)
	n.order, n.byFile[oldest] = n.order[1:], names[1:]
	if len(names) == 1 {
		delete(n.byFile, oldest)
		t.file(oldest).renamed = false
	}
}

// RenamedAt returns the last reading of the clock at which a file had each of its former names.
func (t *Tree) RenamedAt(id event.FileID) (clocks []uint64) {
	for _, old := range t.former.byFile[id] {
		if old.fileSerial == t.Serial(id) {
			clocks = append(clocks, old.until)
		}
	}
	return clocks
}

// nameAt returns the directory and the name that a file had at a reading of the clock.
func (n *formerNames) nameAt(id event.FileID, clock uint64) (event.FileID, table.Ref) {
	f := n.tree.file(id)
	l := n.tree.links.At(f.link)
	dir, name := l.dir, l.name
	if f.renamed {
		names := n.byFile[id]
		for i := len(names) - 1; i >= 0 && names[i].until >= clock; i-- {
			if old := &names[i]; old.fileSerial == f.serial && old.dirSerial == n.tree.Serial(old.dir) {
				dir, name = old.dir, old.name
			}
		}
	}
	return dir, name
}
