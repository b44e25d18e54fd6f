package capture

import (
	"errors"
	"fmt"
	"io"
	"os"
)

// spool is one temporary file for the content of the compressed files whose
// decoders would not fit in memory together.
type spool struct {
	file     *os.File
	size     int64
	unlinked bool
}

// store reads r to its end. The reader that it returns gives the same bytes and
// then the same error.
func (s *spool) store(r io.Reader) (io.Reader, error) {
	if s.file == nil {
		file, err := os.CreateTemp("", "nfssniff-")
		if err != nil {
			return nil, spoolError(err)
		}
		s.file = file
		s.unlinked = os.Remove(file.Name()) == nil // Windows cannot remove an open file.
	}
	start, buf := s.size, make([]byte, leanReadSize)
	for {
		n, end := r.Read(buf)
		s.size += int64(n)
		if s.size > maxSpool {
			return nil, spoolError(fmt.Errorf("over the limit of %d GiB", maxSpool>>30))
		}
		if _, err := s.file.Write(buf[:n]); err != nil {
			return nil, spoolError(err)
		}
		if end != nil {
			return io.MultiReader(io.NewSectionReader(s.file, start, s.size-start), failing{end}), nil
		}
	}
}

// spoolError keeps only the text, so that named leaves the temporary file's path in.
func spoolError(err error) error {
	return errors.New("cannot unpack to a temporary file: " + err.Error())
}

func (s *spool) close() error {
	file := s.file
	s.file = nil
	if file == nil {
		return nil
	}
	if s.unlinked {
		return file.Close()
	}
	return errors.Join(file.Close(), os.Remove(file.Name()))
}

type failing struct{ err error }

func (f failing) Read([]byte) (int, error) { return 0, f.err }
