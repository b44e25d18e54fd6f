package diagnose

import (
	"cmp"
	"math"
	"path"
	"slices"

	"github.com/nfssniff/nfssniff/internal/model/tree"
)

const maxExamples = 5

// examples finds the costliest files of a tally in constant space, by the
// space-saving method: a newcomer takes over the place and score of the lowest.
// A file with over a fifth of the cost is always among them.
type examples struct {
	files  [maxExamples]tree.FileID
	scores [maxExamples]int64
	waits  [maxExamples]int64 // since it took its place, so never more than the truth
	folded map[int]string     // by place, the paths of files that the tree has forgotten
}

func (x *examples) add(file tree.FileID, wait int64) {
	at := slices.Index(x.files[:], file)
	if at < 0 {
		lowest := int64(math.MaxInt64) // with its place in the low bits, which takes no branches
		for i, score := range x.scores {
			lowest = min(lowest, min(score, 1<<59)<<3|int64(i))
		}
		at = int(lowest & 7)
		x.files[at], x.waits[at] = file, 0
		if len(x.folded) > 0 {
			delete(x.folded, at)
		}
	}
	x.scores[at] += wait + 1 // a call that cost nothing still takes a place
	x.waits[at] += wait
}

func (x *examples) fold(file tree.FileID, files *tree.Tree) {
	if at := slices.Index(x.files[:], file); at >= 0 {
		if x.folded == nil {
			x.folded = map[int]string{}
		}
		x.files[at], x.folded[at] = 0, files.Path(file)
	}
}

// ranked returns the places in use, worst first.
func (x *examples) ranked() []int {
	var places []int
	for at, score := range x.scores {
		if score > 0 {
			places = append(places, at)
		}
	}
	slices.SortStableFunc(places, func(a, b int) int { return cmp.Compare(x.waits[b], x.waits[a]) })
	return places
}

func (x *examples) list(files *tree.Tree) []Example {
	var list []Example
	for _, at := range x.ranked() {
		list = append(list, Example{x.files[at], cmp.Or(x.folded[at], files.Path(x.files[at]))})
	}
	return list
}

// worst returns the last name and the wait of the costliest file.
func (x *examples) worst(files *tree.Tree) (string, int64) {
	list := x.list(files)
	if len(list) == 0 {
		return "", 0
	}
	return path.Base(list[0].Path), x.waits[x.ranked()[0]]
}
