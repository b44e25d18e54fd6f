package model

import (
	"cmp"
	"hash/maphash"
	"math"
	"slices"

	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/table"
)

// removedShare is the part of the limit on files that may be removed ones. By default
// that is 31,250, so an ordinary job's temporary files all keep their own figures.
const removedShare = 64

// Ranking says which removed files are worth keeping.
type Ranking struct {
	Cost   func(event.FileID) uint64 // of the calls that the sink has had
	Top    int                       // so many of the costliest stay, or more
	ByPath bool                      // The files that have had one path rank together.
}

// removals keeps the files that are gone from their servers within a limit, so that memory follows those that exist.
// Past it, a quarter stay because they are the latest, which a client may yet turn out to be using, and a quarter
// because they cost most.
type removals struct {
	files   *files
	ranking *Ranking
	quarter int // of the limit
	fold    func(event.Folding)

	list    []event.FileID // the oldest first; some may not be gone after all
	listed  table.Bits
	retryAt int // the length at which to look again, after a look that freed too little

	// These are kept from one look to the next, since garbage would double the program's memory.
	old   []removed
	paths []removedPath
	text  []byte
}

// removed is a file that is being weighed.
type removed struct {
	path uint64 // see pathOf
	cost uint64 // inUse if it cannot be folded, which makes it the heir of its namesakes
	file event.FileID
	turn int32 // its place in the list
}

const inUse = math.MaxUint64

// removedPath is the files that have had one path, the costliest first.
type removedPath struct {
	files []removed
	cost  uint64 // It means nothing if one of them is in use.
}

// add takes a file that has lost a name.
func (r *removals) add(file event.FileID) {
	if r.ranking != nil && file != 0 && r.listed.Add(uint32(file)) {
		r.list = append(r.list, file)
	}
}

func (r *removals) due() bool { return len(r.list) > max(4*r.quarter, r.retryAt) }

// foldCheapest leaves one file for each of the costliest paths, among all but the latest.
func (r *removals) foldCheapest() {
	r.weigh(r.list[:len(r.list)-r.quarter])
	r.rankPaths()
	// A directory's cost includes that of its forgotten files, so it must not take the place of a file.
	room := map[bool]int{false: r.quarter, true: r.quarter}
	for _, path := range r.paths {
		var namesake event.FileID
		first := path.files[0]
		switch isDir := r.files.tree.IsDir(first.file); {
		case first.cost == inUse:
			namesake = first.file
		case room[isDir] > 0:
			namesake = first.file
			room[isDir]--
		}
		for _, old := range path.files {
			if old.file != namesake && old.cost != inUse {
				r.fold(event.Folding{File: old.file, Removed: true, Namesake: namesake})
			}
		}
	}
	r.list = slices.DeleteFunc(r.list, func(file event.FileID) bool {
		if r.isGone(file) {
			return false
		}
		r.listed.Remove(uint32(file))
		return true
	})
	r.retryAt = len(r.list) + len(r.list)/2
}

// isGone reports whether a file has no name, and no user but the client that removed it. Another
// one may come back to it at any time, and is then to be told who made its handle stale.
func (r *removals) isGone(file event.FileID) bool {
	return r.files.tree.Removed(file) && !r.files.shared(file)
}

// weigh fills old with those of some files that are gone.
func (r *removals) weigh(files []event.FileID) {
	r.old = slices.Grow(r.old[:0], len(files))
	for turn, file := range files {
		if !r.isGone(file) {
			continue
		}
		old := removed{r.pathOf(file), inUse, file, int32(turn)}
		if r.files.foldable(file) {
			old.cost = r.ranking.Cost(file)
		}
		r.old = append(r.old, old)
	}
}

// pathOf is equal for the files that rank together. Its hash tells servers apart, and directories from files.
func (r *removals) pathOf(file event.FileID) uint64 {
	if !r.ranking.ByPath {
		return uint64(file)
	}
	names := r.files.tree
	r.text = names.AppendPath(r.text[:0], file)
	if names.IsDir(file) {
		r.text = append(r.text, '/')
	}
	return maphash.Bytes(nameSeed, r.text) + uint64(names.Server(file))
}

// rankPaths fills paths from old, the costliest first.
func (r *removals) rankPaths() {
	slices.SortFunc(r.old, func(a, b removed) int {
		if a.path != b.path {
			return cmp.Compare(a.path, b.path)
		}
		return cmp.Or(cmp.Compare(b.cost, a.cost), cmp.Compare(a.turn, b.turn))
	})
	r.paths = slices.Grow(r.paths[:0], len(r.old))
	for at, file := range r.old {
		if at == 0 || file.path != r.old[at-1].path {
			r.paths = append(r.paths, removedPath{files: r.old[at:at]})
		}
		path := &r.paths[len(r.paths)-1]
		path.files, path.cost = path.files[:len(path.files)+1], path.cost+file.cost
	}
	slices.SortFunc(r.paths, func(a, b removedPath) int {
		return cmp.Or(cmp.Compare(b.cost, a.cost), cmp.Compare(a.files[0].turn, b.files[0].turn))
	})
}
