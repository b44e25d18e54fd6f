package summary

import (
	"cmp"
	"maps"
	"slices"

	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/table"
)

const (
	fileCells = 512
	freeGrids = 64  // any file that outgrows its spans gets one of these
	maxGrids  = 192 // the others go to ever busier files
)

// fileTable holds the totals and the lane of every file.
type fileTable struct {
	records table.Rows[record]
	details table.Pool[details]
	// removed sums the folded removed files of each directory. In its own record they would push costlier files off the list.
	removed map[event.FileID]*record
	grids   []*grid
	spare   []uint32 // grids of forgotten files
	scratch []cell
	base    int64 // spans count from here
}

// draw adds some waiting to a file's lane.
func (t *fileTable) draw(r *record, from, to int64, glyph Glyph, wait float32) {
	if t.detailsOf(r).grid == 0 {
		v := span{float32(from-t.base) * 1e-9, float32(to-t.base) * 1e-9, wait, glyph}
		if n := r.spans.len(); n < inlineSpans {
			r.spans.set(n, v)
			return
		}
		if !t.promote(r) {
			r.spans.squeeze(v)
			return
		}
	}
	t.grids[t.detailsOf(r).grid-1].add(from, to, glyph, wait)
}

// promote moves a file's spans to a grid, if the file has earned one.
func (t *fileTable) promote(r *record) bool {
	used := len(t.grids) - len(t.spare)
	if used >= maxGrids || used >= freeGrids && r.calls < 16<<((used-freeGrids)/12) {
		return false
	}
	lane := t.appendLane(make(Lane, 0, 2*inlineSpans), r, 0, 0)
	d := t.edit(r)
	if n := len(t.spare); n > 0 {
		d.grid, t.spare = t.spare[n-1], t.spare[:n-1]
	} else {
		t.grids = append(t.grids, newGrid(fileCells, t.scratch))
		d.grid = uint32(len(t.grids))
	}
	for _, s := range lane {
		t.grids[d.grid-1].add(s.From, s.To, s.Glyph, float32(s.Wait))
	}
	return true
}

func (t *fileTable) slice(s span) Slice {
	return Slice{t.base + int64(float64(s.start)*1e9), t.base + int64(float64(s.end)*1e9), float64(s.wait), s.glyph}
}

// appendLane appends a file's lane; a grid is cut to the time from from to to.
// A span that is mostly idle may have been merged from distant calls, so only
// its two ends are drawn: nothing is known of what lies between.
func (t *fileTable) appendLane(lane Lane, r *record, from, to int64) Lane {
	if grid := t.detailsOf(r).grid; grid != 0 {
		return t.grids[grid-1].appendTo(lane, from, to)
	}
	for i := range r.spans.len() {
		s := t.slice(r.spans.get(i))
		if half := int64(s.Wait / 2); r.calls > inlineSpans && half < (s.To-s.From)/20 {
			lane = append(lane, Slice{s.From, s.From + half, s.Wait / 2, s.Glyph}, Slice{s.To - half, s.To, s.Wait / 2, s.Glyph})
		} else {
			lane = append(lane, s)
		}
	}
	return lane
}

// fold gives away all of a file's figures, and clears its record.
func (t *fileTable) fold(f *event.Folding, isDir bool, from, to int64) {
	old, heir := t.records.At(uint32(f.File)), cmp.Or(f.Namesake, f.Dir)
	if inside := t.removed[f.File]; inside != nil {
		t.move(inside, t.removedIn(heir), false, from, to)
		delete(t.removed, f.File)
	}
	into := t.records.At(uint32(heir))
	switch {
	case old.calls == 0:
	case f.Namesake != 0:
		t.edit(into).namesakes += t.detailsOf(old).namesakes + 1
	case f.Removed:
		into = t.removedIn(heir)
	}
	t.move(old, into, isDir, from, to)
}

func (t *fileTable) removedIn(dir event.FileID) *record {
	if t.removed[dir] == nil {
		t.removed[dir] = new(record)
	}
	return t.removed[dir]
}

// removedSums yields the records in removed, always in the same order.
func (t *fileTable) removedSums(yield func(event.FileID, *record) bool) {
	for _, dir := range slices.Sorted(maps.Keys(t.removed)) {
		if !yield(dir, t.removed[dir]) {
			return
		}
	}
}

// move empties one record into another.
func (t *fileTable) move(old, into *record, isDir bool, from, to int64) {
	if old.calls == 0 {
		return
	}
	t.merge(into, old, isDir)
	for _, s := range t.appendLane(make(Lane, 0, 2*inlineSpans), old, from, to) {
		t.draw(into, s.From, s.To, s.Glyph, float32(s.Wait))
	}
	if grid := t.detailsOf(old).grid; grid != 0 {
		t.grids[grid-1].reset()
		t.spare = append(t.spare, grid)
	}
	if old.details != 0 {
		t.details.Free(old.details)
	}
	*old = record{}
}

func (t *fileTable) foldedInto(file event.FileID) uint64 {
	return uint64(t.detailsOf(t.records.Peek(uint32(file))).foldedFiles)
}
