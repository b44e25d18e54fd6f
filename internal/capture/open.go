package capture

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
)

// Progress says how much of the input has been read, in bytes as stored. Any
// goroutine may load it.
type Progress struct {
	Done  atomic.Int64
	Total atomic.Int64 // 0 if unknown, as for a pipe
}

// Open reads the named captures and directories of them, merged by time. The
// name "-" is stdin. progress may be nil. Take the packets under Guard.
func Open(names []string, stdin io.Reader, progress *Progress) (Source, error) {
	if progress == nil {
		progress = new(Progress)
	}
	inputs, err := findInputs(names, stdin)
	if err != nil {
		return nil, err
	}
	if len(inputs) > 1 || inputs[0].directory != "" {
		return newMerger(inputs, progress)
	}
	if inputs[0].regular() {
		progress.Total.Store(inputs[0].info.Size())
	}
	return asSource(inputs[0].open(progress, reading{mapFrom: mapFrom}))
}

// IsFile reports whether name is a regular file that holds a capture, even a compressed or damaged one.
func IsFile(name string) bool {
	info, err := os.Stat(name)
	if err != nil || !info.Mode().IsRegular() { // To read from a pipe would wait, or take what is another's.
		return false
	}
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	r, err := newReader(name, file, file, reading{lean: true})
	if err == nil {
		_ = r.Close() // It was only read.
	}
	return !errors.Is(err, errNotCapture) && !errors.Is(err, errEmpty)
}

func (in input) open(progress *Progress, how reading) (*reader, error) {
	if in.stream != nil {
		return newReader(in.name, counter{in.stream, progress}, nil, how)
	}
	if how.lean {
		return newReader(in.name, counter{&reopener{input: in}, progress}, nil, how)
	}
	file, err := os.Open(in.name)
	if err != nil {
		return nil, named(in.name, err)
	}
	r, err := newReader(in.name, counter{file, progress}, file, how)
	if err == nil && how.mapFrom > 0 {
		r.useMapping(file, how.mapFrom, progress)
	}
	return r, err
}

type counter struct {
	r        io.Reader
	progress *Progress
}

func (c counter) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	c.progress.Done.Add(int64(n))
	return n, err
}

// input is a capture that is not open yet.
type input struct {
	name      string
	stream    io.Reader   // nil unless it is stdin
	info      fs.FileInfo // nil for stdin, and for an entry that leads nowhere
	directory string      // set if the user named that, and not the file
}

// regular reports whether the input has a size, and can be opened twice.
func (in input) regular() bool { return in.info != nil && in.info.Mode().IsRegular() }

func findInputs(names []string, stdin io.Reader) ([]input, error) {
	if len(names) == 0 {
		return nil, errors.New("no capture was named")
	}
	var inputs []input
	for i, name := range names {
		if name == "-" {
			if stdin == nil || slices.Contains(names[:i], name) {
				return nil, errors.New("standard input can be read only once")
			}
			inputs = append(inputs, input{name: "standard input", stream: stdin})
			continue
		}
		found, err := expand(name)
		if err != nil {
			return nil, named(name, err)
		}
		inputs = append(inputs, found...)
		if len(inputs) > maxFiles {
			return nil, named(name, fmt.Errorf("it takes the input over the limit of %d files", maxFiles))
		}
	}
	return withoutRepeats(inputs), nil
}

// expand returns the file, or the entries of the directory.
func expand(name string) ([]input, error) {
	info, err := os.Stat(name)
	if err != nil || !info.IsDir() {
		return []input{{name: name, info: info}}, err
	}
	directory, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer directory.Close()
	entries, err := directory.Readdirnames(maxFiles + 1)
	if errors.Is(err, io.EOF) {
		return nil, errors.New("the directory is empty")
	} else if err != nil {
		return nil, err
	}
	// For files that start at the same instant, x9 comes before x10.
	slices.SortFunc(entries, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
	inputs := make([]input, len(entries))
	for i, entry := range entries {
		inputs[i] = input{name: filepath.Join(name, entry), directory: name}
		inputs[i].info, _ = os.Stat(inputs[i].name) // The merger reports what it cannot open.
	}
	return inputs, nil
}

// withoutRepeats keeps one name for each file, as a link to the latest of a
// rotated set would double its packets.
func withoutRepeats(inputs []input) []input {
	seen := map[[2]int64][]fs.FileInfo{}
	return slices.DeleteFunc(inputs, func(in input) bool {
		if !in.regular() {
			return false
		}
		key := [2]int64{in.info.Size(), in.info.ModTime().UnixNano()}
		if slices.ContainsFunc(seen[key], func(other fs.FileInfo) bool { return os.SameFile(in.info, other) }) {
			return true
		}
		seen[key] = append(seen[key], in.info)
		return false
	})
}

// reopener reads a regular file, and holds no descriptor between reads.
type reopener struct {
	input  input
	offset int64
}

func (r *reopener) Read(p []byte) (int, error) {
	file, err := os.Open(r.input.name)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !os.SameFile(info, r.input.info) {
		return 0, cmp.Or(err, errors.New("the file was replaced while it was read"))
	}
	n, err := file.ReadAt(p, r.offset)
	r.offset += int64(n)
	return n, err
}
