package recorder

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/nfssniff/nfssniff/internal/capture/savefile"
)

// series is the files of the ring. They are named as dumpcap's are, which Wireshark opens as a file set.
type series struct {
	dir             *directory
	stem, extension string
	most            int               // or 0 for no limit
	leaving         func(name string) // is told of each file before it is deleted

	names         []string // the oldest first
	number        int      // of the newest
	made, deleted int
}

// adopt takes over the files of earlier runs, so that a service that starts again stays within its size.
// It returns their size.
func (s *series) adopt() (size int64) {
	pattern := regexp.MustCompile("^" + quote(s.stem) + `_(\d{5,9})_\d{14}` + quote(s.extension) + "$")
	earlier := s.dir.find(".", pattern)
	slices.SortStableFunc(earlier, func(a, b found) int { return cmp.Compare(len(a.part), len(b.part)) })
	for _, file := range earlier {
		s.names = append(s.names, file.name)
		s.number, _ = strconv.Atoi(file.part) // The pattern allows only what parses.
		size += file.size
	}
	return size
}

// quote makes a pattern for a part of a name, which need not be UTF-8. A pattern takes each such byte for U+FFFD.
func quote(part string) string { return regexp.QuoteMeta(string([]rune(part))) }

func (s *series) pattern() string { return s.dir.path(s.stem + "_*" + s.extension) }

// makeRoom deletes the oldest files until one more may be made.
func (s *series) makeRoom() error {
	for s.most > 0 && len(s.names) >= s.most {
		if err := s.deleteOldest(); err != nil {
			return err
		}
	}
	return nil
}

// shed answers a full disk by deleting the oldest file, and reports whether it did. The ring is then
// shorter than was asked for, but has the present. Neither the newest file nor a needed one goes.
func (s *series) shed(failure error, needed string) bool {
	full := errors.Is(failure, syscall.ENOSPC) || errors.Is(failure, syscall.EDQUOT)
	return full && s.most > 0 && len(s.names) > 1 && s.names[0] != needed && s.deleteOldest() == nil
}

func (s *series) deleteOldest() error {
	name := s.names[0]
	s.leaving(name)
	deleted, err := s.dir.remove(name)
	if deleted {
		s.deleted++
	}
	if err == nil {
		s.names = s.names[1:]
	}
	return err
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
