package model

import (
	"slices"

	"github.com/nfssniff/nfssniff/internal/event"
)

// folder finds the cold files, whose totals are to be folded into their directories.
type folder struct {
	files   *files
	limit   int
	maxIdle int64
	fold    func(event.Folding)

	retryAt  int   // the size at which to try again, after a search that freed too little
	lastIdle int64 // when idle files were last looked for
}

// usedStamp is a time in steps of 17 ms. Differences wrap after two years.
func usedStamp(now int64) uint32 { return uint32(now >> 24) }

// size is what the limit applies to: a file counts once for each client that uses it.
func (f *folder) size() int { return max(f.files.tree.Len(), f.files.views.Live()) }

// foldColdest brings a size that is past its limit a little below it. The cost of the
// search is then spread over many new files, yet the pause costs a live capture no packets.
func (f *folder) foldColdest() {
	if size := f.size(); size <= f.limit || size < f.retryAt {
		return
	}
	target := f.limit - f.limit/64
	// Folding leaves can turn their directories into leaves, so it takes several rounds.
	for round := 0; round < 4 && f.size() > target; round++ {
		f.foldOlderThan(f.coldAge(f.size()-target), target)
	}
	f.retryAt = 0
	if size := f.size(); size > f.limit {
		f.retryAt = size + size/8
	}
}

// coldAge estimates from a sample the age that count foldable files have reached.
func (f *folder) coldAge(count int) uint32 {
	const samples = 2048
	last := int(f.files.tree.Last())
	stride := last/samples + 1
	ages := make([]uint32, 0, samples)
	for id := 1; id <= last; id += stride {
		if age, ok := f.foldableAge(event.FileID(id)); ok {
			ages = append(ages, age)
		}
	}
	if len(ages) == 0 {
		return 0
	}
	slices.Sort(ages)
	return ages[max(len(ages)-max(count/stride, 1), 0)]
}

func (f *folder) foldableAge(id event.FileID) (uint32, bool) {
	return usedStamp(f.files.clock.now) - f.files.states.Peek(uint32(id)).used, f.files.foldable(id)
}

// foldIdle looks for idle files eight times in each maxIdle.
func (f *folder) foldIdle() {
	if now := f.files.clock.now; f.maxIdle > 0 && now-f.lastIdle >= f.maxIdle/8 {
		f.lastIdle = now
		f.foldOlderThan(usedStamp(f.maxIdle), 0)
	}
}

func (f *folder) foldOlderThan(least uint32, target int) {
	for id := f.files.tree.Last(); id > 0 && f.size() > target; id-- {
		if age, ok := f.foldableAge(id); ok && age >= least {
			f.fold(event.Folding{File: id})
		}
	}
}
