package table

import "github.com/nfssniff/nfssniff/internal/system/pages"

// Index finds row numbers by hash. The keys stay in the caller's rows, so an
// entry takes eight bytes. Row 0 cannot be stored. The zero value is empty.
type Index struct {
	slots []slot // open addressing with linear probing; the length is a power of two
	used  int
}

const (
	minSlots   = 512     // keeps a small index sparse, as a collision costs a mispredicted branch
	quickSlots = 1 << 21 // up to here it grows fourfold, which spares most copying
)

type slot struct{ hash, row uint32 }

// Find returns the row with this hash for which matches is true, or 0.
func (x *Index) Find(hash uint32, matches func(row uint32) bool) uint32 {
	if x.used == 0 {
		return 0
	}
	mask := uint32(len(x.slots) - 1)
	for at := hash & mask; ; at = (at + 1) & mask {
		s := x.slots[at]
		if s.row == 0 || s.hash == hash && matches(s.row) {
			return s.row
		}
	}
}

// Prefetch starts to fetch what Find will read first.
func (x *Index) Prefetch(hash uint32) {
	if x.used > 0 {
		Prefetch(&x.slots[hash&uint32(len(x.slots)-1)])
	}
}

// Add stores row under hash.
func (x *Index) Add(hash, row uint32) {
	if x.used >= len(x.slots)/8*5 {
		old := x.slots
		x.slots = ready[slot](max(minSlots, 2*len(old), min(4*len(old), quickSlots)))
		for _, s := range old {
			if s.row != 0 {
				x.place(s)
			}
		}
		if memory := bytesOf(old); len(memory) >= hugePage { // Give it back now, not at some later collection.
			pages.Advise(memory, pages.Release)
		}
	}
	x.place(slot{hash, row})
	x.used++
}

func (x *Index) place(s slot) {
	mask := uint32(len(x.slots) - 1)
	at := s.hash & mask
	for x.slots[at].row != 0 {
		at = (at + 1) & mask
	}
	x.slots[at] = s
}

// Remove deletes what Add stored, if it is there.
func (x *Index) Remove(hash, row uint32) {
	if x.used == 0 {
		return
	}
	mask := uint32(len(x.slots) - 1)
	hole := hash & mask
	for x.slots[hole].row != row {
		if x.slots[hole].row == 0 {
			return
		}
		hole = (hole + 1) & mask
	}
	// Moving later entries back leaves no tombstones to slow a long-lived table.
	for at := (hole + 1) & mask; x.slots[at].row != 0; at = (at + 1) & mask {
		if (at-x.slots[at].hash)&mask >= (at-hole)&mask {
			x.slots[hole], hole = x.slots[at], at
		}
	}
	x.slots[hole] = slot{}
	x.used--
}
