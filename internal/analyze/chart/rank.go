package chart

import (
	"math"
	"slices"

	"github.com/nfssniff/nfssniff/internal/event"
)

// rank lists up to limit files, those most worth a row first, and each after its
// directory. After the pinned ones it takes turns between the costliest files and
// the costliest directories, as either list alone would crowd the other out.
func (r *Recorder) rank(limit int, pinned []event.FileID) []event.FileID {
	var ranked []event.FileID
	taken := make([]bool, r.files.Last()+1)
	take := func(file event.FileID) {
		from := len(ranked)
		for ; file != 0 && !taken[file]; file = r.files.Parent(file) {
			ranked, taken[file] = append(ranked, file), true
		}
		slices.Reverse(ranked[from:])
	}
	for _, file := range pinned {
		take(file)
	}
	files, directories := r.contenders()
	for i := 0; len(ranked) < limit && i < max(len(files), len(directories)); i++ {
		for _, list := range [][]contender{files, directories} {
			if i < len(list) {
				take(list[i].file())
			}
		}
	}
	return ranked[:min(len(ranked), limit)]
}

// contender is a file under its cost, packed so that the costliest sorts first.
type contender uint64

func newContender(file event.FileID, cost uint64) contender {
	return contender(^math.Float32bits(float32(cost)))<<32 | contender(file)
}

func (c contender) file() event.FileID { return event.FileID(c) }

// contenders ranks files by their own cost, and directories by that of all below them.
func (r *Recorder) contenders() (files, directories []contender) {
	files = make([]contender, 0, r.files.Last())
	inside := map[event.FileID]uint64{}
	for file := event.FileID(1); file <= r.files.Last(); file++ {
		if own := r.loads.Peek(uint32(file)).Totals; own.Calls > 0 || own.Wait > 0 {
			files = append(files, newContender(file, own.Cost(r.order)))
			inside[r.files.Parent(file)] += own.Cost(r.order)
		}
	}
	for dir, totals := range r.folded {
		inside[dir] += totals.Cost(r.order)
	}
	below := map[event.FileID]uint64{}
	for dir, cost := range inside {
		for ; dir != 0; dir = r.files.Parent(dir) {
			below[dir] += cost
		}
	}
	for dir, cost := range below {
		directories = append(directories, newContender(dir, cost))
	}
	slices.Sort(files)
	slices.Sort(directories)
	return files, directories
}
