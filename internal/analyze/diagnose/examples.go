package diagnose

import (
	"cmp"
	"math"
	"slices"

	"github.com/nfssniff/nfssniff/internal/event"
)

// maxExamples is how many examples a finding keeps. The rest are only in its totals.
const maxExamples = 5

// examples finds the costliest files of a tally in constant space, by the
// space-saving method: a newcomer takes over the place and score of the lowest.
// A file with over a fifth of the cost is always among them.
type examples struct {
	files  [maxExamples]event.FileID
	scores [maxExamples]int64
	waits  [maxExamples]int64 // since it took its place, so never more than the truth
	folded map[int]string     // by place, the paths of files that the model has forgotten
}

func (x *examples) add(file event.FileID, wait int64) {
	at := slices.Index(x.files[:], file)
	if at < 0 {
		lowest := int64(math.MaxInt64) // Its place is in the low bits, which takes no branches.
		for i, score := range x.scores {
			lowest = min(lowest, min(score, 1<<59)<<3|int64(i))
		}
		at = int(lowest & 7)
		x.files[at], x.waits[at] = file, 0
		if len(x.folded) > 0 {
			delete(x.folded, at)
		}
	}
	x.scores[at] += wait + 1 // A call that cost nothing still takes a place.
	x.waits[at] += wait
}

func (x *examples) fold(file event.FileID, files event.Files) {
	if at := slices.Index(x.files[:], file); at >= 0 {
		if x.folded == nil {
			x.folded = map[int]string{}
		}
		x.files[at], x.folded[at] = 0, files.Path(file)
	}
}

// list returns the files, worst first, and the wait of the worst.
func (x *examples) list(files event.Files) (list []Example, worst int64) {
	var places []int
	for at, score := range x.scores {
		if score > 0 {
			places = append(places, at)
		}
	}
	slices.SortStableFunc(places, func(a, b int) int { return cmp.Compare(x.waits[b], x.waits[a]) })
	for _, at := range places {
		list = append(list, Example{x.files[at], cmp.Or(x.folded[at], files.Path(x.files[at]))})
	}
	return list, slices.Max(x.waits[:])
}
