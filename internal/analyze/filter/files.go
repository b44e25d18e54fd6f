package filter

import (
	"bytes"
	"cmp"

	"github.com/nfssniff/nfssniff/internal/event"
)

// maxWords caps a FileSet. It is room for 64 million files met one after
// another, and for a million however scattered.
const maxWords = 1 << 20

// FileSet holds the files that have had a matching name, by their serial
// numbers, which stay good for a second read of the same input.
type FileSet struct {
	bits map[uint64]uint64
	// Overflowed says that some files did not fit. Their calls are selected
	// only while their path matches.
	Overflowed bool
	// complete says that a survey of the whole input has filled the set.
	complete bool
	readOnly bool
}

// NewFileSet returns an empty set.
func NewFileSet() *FileSet { return &FileSet{bits: map[uint64]uint64{}} }

// ReadOnly returns a view of the set that never adds to it, so a look at calls ahead of their turn changes no report.
func (s *FileSet) ReadOnly() *FileSet {
	view := *s
	view.readOnly = true
	return &view
}

func (s *FileSet) has(serial uint64) bool { return s.bits[serial/64]>>(serial%64)&1 != 0 }

func (s *FileSet) add(serial uint64) {
	word, present := s.bits[serial/64]
	if !present && len(s.bits) >= maxWords {
		s.Overflowed = true
		return
	}
	s.bits[serial/64] = word | 1<<(serial%64)
}

// fileMatcher applies --file to calls.
type fileMatcher struct {
	patterns patterns
	files    event.Catalog
	set      *FileSet // nil to judge each call by its own path alone
	path     []byte
	label    [1][]byte // the only alias of a path that begins with an unnamed file
}

func (m *fileMatcher) match(ev *event.Call) bool {
	// A call about a name with no known file has the directory as its File.
	ownFile := ev.File != 0 && ev.File != ev.Dir
	if m.set == nil || !ownFile {
		return m.matchPath(ev, ownFile && ev.Is(event.OnDirectory))
	}
	serial := m.files.Serial(ev.File)
	if m.set.has(serial) {
		return true
	}
	if m.set.complete && !m.set.Overflowed {
		return false
	}
	if !m.matchPath(ev, ev.Is(event.OnDirectory)) && !m.matchLastName(ev.File) {
		return false
	}
	if !m.set.readOnly {
		m.set.add(serial)
	}
	return true
}

func (m *fileMatcher) matchPath(ev *event.Call, isDir bool) bool {
	m.path = ev.AppendPath(m.path[:0], m.files.OnServer())
	return m.patterns.match(m.path, m.aliases(cmp.Or(ev.File, ev.Dir)), isDir)
}

func (m *fileMatcher) matchLastName(file event.FileID) bool {
	m.path = m.files.OnServer().AppendPath(m.path[:0], file)
	return m.patterns.match(m.path, m.aliases(file), m.files.IsDir(file))
}

// aliases returns the other forms of m.path that a screen may have shown.
func (m *fileMatcher) aliases(file event.FileID) [][]byte {
	if !bytes.HasPrefix(m.path, []byte("<")) {
		return m.files.Aliases(file, m.path)
	}
	m.label[0] = event.LabelUnnamed(append(m.label[0][:0], m.path...), 0)
	return m.label[:]
}

// Survey is the sink of a first read, which finds every file that ever has a
// matching name. The second read can then select a file's calls from before it
// had that name.
type Survey struct {
	event.Ignore
	matcher fileMatcher
}

// Survey returns a sink that fills set.
func (f *Filter) Survey(files event.Catalog, set *FileSet) *Survey {
	return &Survey{matcher: fileMatcher{patterns: f.files, files: files, set: set}}
}

// Call implements event.Sink.
func (s *Survey) Call(ev *event.Call) { s.matcher.match(ev) }

// Fold implements event.Sink.
func (s *Survey) Fold(f *event.Folding) { s.checkLastName(f.File) }

// Finish adds the files that got their name after their last call.
func (s *Survey) Finish() {
	files := s.matcher.files
	for file := files.Last(); file > 0; file-- {
		if files.Serial(file) != 0 {
			s.checkLastName(file)
		}
	}
	s.matcher.set.complete = true
}

func (s *Survey) checkLastName(file event.FileID) {
	if m := &s.matcher; m.matchLastName(file) {
		m.set.add(m.files.Serial(file))
	}
}
