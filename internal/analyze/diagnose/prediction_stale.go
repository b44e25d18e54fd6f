package diagnose

import (
	"cmp"
	"slices"

	"github.com/nfssniff/nfssniff/internal/event"
)

const maxStaleFiles = 10_000

// StaleFile is a file for which the cache would have given out-of-date answers.
type StaleFile struct {
	Path    string
	Answers uint64
}

// staleFiles counts stale answers for the first maxStaleFiles files that have any.
type staleFiles struct {
	files  event.Files
	live   map[event.FileID]uint64
	folded map[string]uint64 // by path, as a forgotten file's number is used again
}

func newStaleFiles(files event.Files) staleFiles {
	return staleFiles{files, map[event.FileID]uint64{}, map[string]uint64{}}
}

func (s *staleFiles) add(file event.FileID) {
	if s.live[file] > 0 || len(s.live)+len(s.folded) < maxStaleFiles {
		s.live[file]++
	}
}

func (s *staleFiles) fold(file event.FileID) {
	if answers := s.live[file]; answers > 0 {
		s.folded[s.files.Path(file)] += answers
		delete(s.live, file)
	}
}

func (s *staleFiles) worst(top int) []StaleFile {
	for file := range s.live {
		s.fold(file)
	}
	var list []StaleFile
	for path, answers := range s.folded {
		list = append(list, StaleFile{path, answers})
	}
	slices.SortFunc(list, func(a, b StaleFile) int {
		return cmp.Or(cmp.Compare(b.Answers, a.Answers), cmp.Compare(a.Path, b.Path))
	})
	return list[:min(len(list), top)]
}
