package recorder

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/nfssniff/nfssniff/internal/capture/savefile"
)

// series is the files of the ring. They are named as dumpcap's are, which Wireshark opens as a file set.
type series struct {
	dir             *directory
	stem, extension string
	most            int // or 0 for no limit

	names         []string // the oldest first
	number        int      // of the newest
	made, deleted int
}

// adopt takes over the files of earlier runs, so that a service that starts again stays within its size.
func (s *series) adopt() {
	pattern := regexp.MustCompile("^" + quote(s.stem) + `_(\d{5,9})_\d{14}` + quote(s.extension) + "$")
	earlier := s.dir.find(".", pattern)
	slices.SortStableFunc(earlier, func(a, b found) int { return cmp.Compare(len(a.part), len(b.part)) })
	for _, file := range earlier {
		s.names = append(s.names, file.name)
		s.number, _ = strconv.Atoi(file.part) // The pattern allows only what parses.
	}
}

// quote makes a pattern for a part of a name, which need not be UTF-8. A pattern takes each such byte for U+FFFD.
func quote(part string) string { return regexp.QuoteMeta(string([]rune(part))) }

func (s *series) pattern() string { return s.dir.path(s.stem + "_*" + s.extension) }

// makeRoom deletes the oldest files until one more may be made. It tells leaving of each first.
func (s *series) makeRoom(leaving func(name string)) error {
	for s.most > 0 && len(s.names) >= s.most {
		leaving(s.names[0])
		deleted, err := s.dir.remove(s.names[0])
		if err != nil {
			return err
		}
		if deleted {
			s.deleted++
		}
		s.names = s.names[1:]
	}
	return nil
}

// create makes the next file. It passes over a name that is taken.
func (s *series) create(now int64, header func(comment string) []byte) (*savefile.Whole, error) {
	for number := s.number + 1; ; number++ {
		name := fmt.Sprintf("%s_%05d_%s%s", s.stem, number, time.Unix(0, now).Format("20060102150405"), s.extension)
		file, err := s.dir.create(name, header(label(name)))
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err == nil {
			s.names, s.number = append(s.names, name), number
			s.made++
		}
		return file, err
	}
}
