package recorder

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/nfssniff/nfssniff/internal/capture/savefile"
)

// shelf is the kept files, with their reports. They have a folder of their own, so that a
// report on the ring's directory does not read their packets twice.
type shelf struct {
	dir               *directory
	folder, extension string
	size              int64

	files         []found // the oldest first; the part is the kind of fault
	made, evicted int
}

// adopt takes over the files of earlier runs, and returns their size.
func (s *shelf) adopt() (size int64) {
	s.files = s.dir.find(s.folder, regexp.MustCompile(`^\d{8}-\d{6}_([a-z-]+)(?:_\d+)?`+quote(s.extension)+"$"))
	for _, file := range s.files {
		size += file.size
	}
	return size
}

// discardNewest deletes a file that got no packets.
func (s *shelf) discardNewest() {
	_, _ = s.dir.remove(s.files[len(s.files)-1].name) // The failure that emptied it has been told.
	s.files = s.files[:len(s.files)-1]
	s.made--
}

// create makes the file for a fault, under a name that is free for its report too.
func (s *shelf) create(at int64, kind string, header func(comment string) []byte) (string, *savefile.Whole, error) {
	if err := s.dir.mkdir(s.folder); err != nil {
		return "", nil, err
	}
	stem := filepath.Join(s.folder, time.Unix(0, at).Format("20060102-150405_")+kind)
	name := stem + s.extension
	for n := 2; s.dir.has(name) || s.dir.has(reportName(name)); n++ {
		name = fmt.Sprintf("%s_%d%s", stem, n, s.extension)
	}
	file, err := s.dir.create(name, header(label(name)))
	if err == nil {
		s.files = append(s.files, found{name, kind, file.Size})
		s.made++
	}
	return name, file, err
}

// makeRoom lets the newest file grow to a size. It deletes the oldest of the kind that has
// the most room, so that a fault which comes every hour does not push out a rare one.
func (s *shelf) makeRoom(size int64) error {
	s.files[len(s.files)-1].size = size
	for len(s.files) > 1 {
		total, byKind := int64(0), map[string]int64{}
		for _, f := range s.files {
			total += f.size + reportSize
			byKind[f.part] += f.size + reportSize
		}
		if total <= s.size {
			break
		}
		oldest := 0
		for i, f := range s.files[:len(s.files)-1] {
			if byKind[f.part] > byKind[s.files[oldest].part] {
				oldest = i
			}
		}
		if err := s.evict(s.files[oldest].name); err != nil {
			return err
		}
		s.files = slices.Delete(s.files, oldest, oldest+1)
	}
	return nil
}

// evict leaves the report of a capture that the user has taken over.
func (s *shelf) evict(name string) error {
	deleted, err := s.dir.remove(name)
	if deleted {
		s.evicted++
		_, err = s.dir.remove(reportName(name))
	}
	return err
}
