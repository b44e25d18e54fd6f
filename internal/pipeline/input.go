package pipeline

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/nfssniff/nfssniff/internal/capture"
)

// Input is where packets come from.
type Input struct {
	Names []string
	// Open starts a read from the beginning.
	Open func(*capture.Progress) (capture.Source, error)
	// Stream marks a pipe or a live source: it may keep a reader waiting for
	// any length of time, and can be opened only once.
	Stream bool
}

// Files is the input made of the named captures and directories, in which "-" is stdin.
func Files(names []string, stdin io.Reader) Input {
	in := Input{Names: names}
	fromStart := func() io.Reader { return stdin }
	for _, name := range names {
		if name != "-" {
			info, err := os.Stat(name) // Open reports the error.
			in.Stream = in.Stream || err == nil && !info.Mode().IsRegular() && !info.IsDir()
		} else if again := rereader(stdin); again != nil {
			fromStart = again
		} else {
			in.Stream = true
		}
	}
	in.Open = func(progress *capture.Progress) (capture.Source, error) {
		return capture.Open(names, fromStart(), progress)
	}
	return in
}

// rereader returns a maker of readers of the rest of r, or nil unless r is a regular file.
func rereader(r io.Reader) func() io.Reader {
	file, ok := r.(*os.File)
	if !ok {
		return nil
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	at, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil
	}
	return func() io.Reader { return io.NewSectionReader(file, at, info.Size()-at) }
}

// Memory is the input made of one capture that is already in memory.
func Memory(name string, data []byte) Input {
	return Section(name, io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
}

// Section is the input made of one capture that is already open.
func Section(name string, data *io.SectionReader) Input {
	return Input{
		Names: []string{name},
		Open: func(*capture.Progress) (capture.Source, error) {
			return capture.NewReader(name, io.NewSectionReader(data, 0, data.Size()))
		},
	}
}

// String names the input in a message.
func (in Input) String() string {
	const most = 3 // A shell pattern can name thousands.
	if len(in.Names) > most+1 {
		return fmt.Sprintf("%s and %d more", Input{Names: in.Names[:most]}, len(in.Names)-most)
	}
	names := make([]string, len(in.Names))
	for i, name := range in.Names {
		names[i] = name
		if name == "-" {
			names[i] = "standard input"
		}
	}
	return strings.Join(names, ", ")
}
