package calllist

import (
	"cmp"
	"slices"

	"github.com/nfssniff/nfssniff/decode"
)

const (
	slotBits = 24 // a slot is 17 ms
	maxSlots = 4096

	pageRows      = 32
	pagePathBytes = 64 * pageRows
	// A page that long paths stretched past this is not used again.
	maxPagePathBytes = 264 * pageRows
)

// buckets keep rows whose turn is far off, packed and unsorted, by slot of time.
// A busy capture has seconds of them, which would make the queue large and slow.
type buckets struct {
	slots     []slot // by number
	free      *page
	rows      int
	pathBytes int
}

type slot struct {
	number int64
	pages  *page // the newest first
}

type page struct {
	next  *page
	paths []byte
	ops   [][]decode.Proc // ends at the last row that has any
	count int
	calls [pageRows]Call
	ends  [pageRows]uint32 // of each path
}

func slotOf(since int64) int64 { return since >> slotBits }

func (s *buckets) add(row *Row) {
	p := s.pageFor(slotOf(row.Since))
	p.paths = append(p.paths, row.Path...)
	p.calls[p.count], p.ends[p.count] = row.Call, uint32(len(p.paths))
	if row.Ops != nil {
		p.ops = append(append(p.ops, make([][]decode.Proc, p.count-len(p.ops))...), row.Ops)
	}
	p.count++
	s.rows++
	s.pathBytes += len(row.Path)
}

func (s *buckets) pageFor(number int64) *page {
	at, found := slices.BinarySearchFunc(s.slots, number, func(s slot, n int64) int { return cmp.Compare(s.number, n) })
	if !found {
		s.slots = slices.Insert(s.slots, at, slot{number: number})
	}
	newest := s.slots[at].pages
	if newest != nil && newest.count < pageRows {
		return newest
	}
	if s.free == nil {
		s.free = &page{paths: make([]byte, 0, pagePathBytes)}
	}
	p := s.free
	s.free, p.next, s.slots[at].pages = p.next, newest, p
	return p
}

// takeEarliest empties the first slot. A path is valid only during take.
func (s *buckets) takeEarliest(take func(call *Call, path []byte, ops []decode.Proc)) {
	for p := s.slots[0].pages; p != nil; {
		start := uint32(0)
		for i, end := range p.ends[:p.count] {
			var ops []decode.Proc
			if i < len(p.ops) {
				ops = p.ops[i]
			}
			take(&p.calls[i], p.paths[start:end], ops)
			start = end
		}
		s.rows -= p.count
		s.pathBytes -= len(p.paths)
		next := p.next
		if cap(p.paths) <= maxPagePathBytes {
			p.count, p.paths, p.ops = 0, p.paths[:0], p.ops[:0]
			p.next, s.free = s.free, p
		}
		p = next
	}
	s.slots = slices.Delete(s.slots, 0, 1)
}
