package model

import (
	"slices"

	"github.com/nfssniff/nfssniff/internal/model/tree"
)

// folding is the state of the search for cold files.
type folding struct {
	retryAt  int   // the size at which to try again, after a search that freed too little
	lastIdle int64 // when idle files were last looked for
	views    []ViewID
}

// usedStamp is a time in steps of 17 ms. Differences wrap after two years.
func usedStamp(now int64) uint32 { return uint32(now >> 24) }

// size is what MaxFiles limits: a file counts once for each client that uses it.
func (e *Engine) size() int { return max(e.tree.Len(), e.views.Live()) }

// foldColdest brings the size a little below its limit, so that the cost of the
// search is spread over many new files, yet the pause costs a live capture no packets.
func (e *Engine) foldColdest() {
	limit := e.options.MaxFiles
	target := limit - limit/64
	// Folding leaves can turn their directories into leaves, hence the rounds.
	for round := 0; round < 4 && e.size() > target; round++ {
		e.foldOlderThan(e.coldAge(e.size()-target), target)
	}
	e.folding.retryAt = 0
	if size := e.size(); size > limit {
		e.folding.retryAt = size + size/8
	}
}

// coldAge estimates from a sample the age that count foldable files have reached.
func (e *Engine) coldAge(count int) uint32 {
	const samples = 2048
	last := int(e.tree.Last())
	stride := last/samples + 1
	ages := make([]uint32, 0, samples)
	for id := 1; id <= last; id += stride {
		if age, ok := e.foldableAge(tree.FileID(id)); ok {
			ages = append(ages, age)
		}
	}
	if len(ages) == 0 {
		return 0
	}
	slices.Sort(ages)
	return ages[max(len(ages)-max(count/stride, 1), 0)]
}

func (e *Engine) foldableAge(id tree.FileID) (uint32, bool) {
	state := e.files.At(uint32(id))
	return usedStamp(e.now) - state.used, state.pins == 0 && e.tree.Live(id) && e.tree.IsLeaf(id)
}

func (e *Engine) foldIdle() {
	idle := int64(e.options.MaxIdle)
	if idle > 0 && e.now-e.folding.lastIdle >= idle/8 {
		e.folding.lastIdle = e.now
		e.foldOlderThan(usedStamp(idle), 0)
	}
}

func (e *Engine) foldOlderThan(least uint32, target int) {
	for id := e.tree.Last(); id > 0 && e.size() > target; id-- {
		if age, ok := e.foldableAge(id); ok && age >= least {
			e.fold(id)
		}
	}
}

func (e *Engine) fold(file tree.FileID) {
	state := e.files.At(uint32(file))
	views := e.folding.views[:0]
	for id := state.view; id != 0; id = e.view(id).next {
		views = append(views, id)
	}
	e.sink.Fold(file, e.tree.Parent(file), views)
	for i, id := range views {
		v := e.view(id)
		if i > 0 {
			e.laterViews.Remove(viewHash(v.client, file), uint32(id))
		}
		if v.writer != 0 {
			e.writers.Free(v.writer)
		}
		if uint32(id) < e.reads.Len() {
			*e.reads.At(uint32(id)) = reads{}
		}
		e.views.Free(uint32(id))
	}
	*state = fileState{}
	delete(e.locks, file)
	e.folding.views = views
	e.tree.Forget(file)
	e.stats.FoldedFiles++
}
