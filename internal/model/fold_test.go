package model

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

// use has a client use a file now.
func (m *Model) use(client event.HostID, name any) (event.FileID, *view) {
	file := m.files.tree.Intern(1, fmt.Append(nil, name))
	_, v := m.files.viewOf(client, file)
	return file, v
}

// fill uses so many new files, a second apart. The first is number 1.
func (m *Model) fill(count int) {
	for range count {
		m.clock.now += int64(time.Second)
		m.use(1, m.clock.now)
	}
}

func (m *Model) has(file event.FileID) bool { return m.files.tree.Serial(file) != 0 }

func TestTheColdestFilesAreFoldedPastTheLimit(t *testing.T) {
	const limit, target = 128, 126
	for _, c := range []struct {
		rule    string
		files   int
		prepare func(*Model)
		folded  []event.FileID
	}{
		{"none is at the limit", limit, func(*Model) {}, nil},
		{"one past it, they go down to 63/64 of it", limit + 1, func(*Model) {}, []event.FileID{1, 2, 3}},
		{"a held call keeps its file", limit + 1, func(m *Model) { m.files.states.At(2).pins++ }, []event.FileID{1, 3, 4}},
		{"a file keeps its directory", limit + 1, func(m *Model) { m.files.tree.Learn(2, []byte("f"), 9) }, []event.FileID{1, 3, 4}},
		{"a file counts for each client", limit, func(m *Model) { m.use(2, m.clock.now) }, []event.FileID{1, 2, 3}},
	} {
		m := newModel(t, Options{MaxFiles: limit})
		m.fill(c.files)
		c.prepare(m)
		m.folder.foldColdest()
		var folded []event.FileID
		for file := range m.files.tree.Last() {
			if !m.has(file + 1) {
				folded = append(folded, file+1)
			}
		}
		if !slices.Equal(folded, c.folded) || folded != nil && m.folder.size() != target {
			t.Errorf("%s: folded %v, want %v", c.rule, folded, c.folded)
		}
	}
}

func TestASearchThatFreesTooLittleWaitsForAnEighthMore(t *testing.T) {
	m := newModel(t, Options{MaxFiles: 64})
	m.fill(80)
	for file := range uint32(80) {
		m.files.states.At(file+1).pins++
	}
	m.folder.foldColdest()
	for file := range uint32(80) {
		m.files.states.At(file+1).pins--
	}
	for _, step := range []struct{ more, want int }{{9, 89}, {1, 63}, {2, 63}} {
		m.fill(step.more)
		m.folder.foldColdest()
		if got := m.folder.size(); got != step.want {
			t.Fatalf("after %d more, %d files are held, want %d", step.more, got, step.want)
		}
	}
}

func TestIdleFilesAreLookedForEightTimesInMaxIdle(t *testing.T) {
	m := newModel(t, Options{MaxIdle: 80 * time.Second})
	file, _ := m.use(1, "f")
	for _, step := range []struct {
		seconds time.Duration
		held    bool
	}{{79, true}, {88, true}, {89, false}, {99, false}} {
		m.clock.now = int64(step.seconds * time.Second)
		m.folder.foldIdle()
		if m.has(file) != step.held || m.losses.FoldedFiles > 1 {
			t.Errorf("at %d s, held is %t after %d folds", step.seconds, m.has(file), m.losses.FoldedFiles)
		}
	}
}

func TestAFoldedFileLeavesNothingBehind(t *testing.T) {
	m := newModel(t, Options{})
	file, writing := m.use(1, "f")
	m.use(2, "f")
	m.flushes.writerOf(writing)
	h := &held{Call: event.Call{File: file}}
	m.locks.lock(h, writing, new(decode.Op))
	m.caches.read(h, 1, new(decode.Op))
	h.View = 1
	m.streams.begin(h, 1)
	m.fold(event.Folding{File: file})
	if left := *m.streams.byView.At(1); left != (stream{}) {
		t.Errorf("the stream %+v is left", left)
	}
	if m.flushes.writers.Live()+m.files.views.Live()+len(m.locks.byFile) != 0 || *m.caches.reads.At(1) != (reads{}) {
		t.Errorf("%d writers, %d views, %d locks and the reads %v are left",
			m.flushes.writers.Live(), m.files.views.Live(), len(m.locks.byFile), *m.caches.reads.At(1))
	}
}

func TestTheLatestAndTheCostliestRemovedFilesStay(t *testing.T) {
	const quarter = 2
	for _, c := range []struct {
		rule    string
		names   string // a letter for each file, which is made and removed in turn
		costs   map[event.FileID]uint64
		prepare func(*Model)
		left    []event.FileID // The directory is number 1.
	}{
		{"all stay at the limit", "abcdefgh", nil, func(*Model) {}, []event.FileID{2, 3, 4, 5, 6, 7, 8, 9}},
		{"of equals, the first stay", "abcdefghi", nil, func(*Model) {}, []event.FileID{2, 3, 9, 10}},
		{"the costliest stay", "abcdefghi", map[event.FileID]uint64{4: 5, 6: 1, 7: 9}, func(*Model) {}, []event.FileID{4, 7, 9, 10}},
		{"namesakes add up, and their costliest stays", "abcdjjjhi", map[event.FileID]uint64{2: 5, 3: 6, 4: 3, 6: 2, 7: 4, 8: 1}, func(*Model) {}, []event.FileID{3, 7, 9, 10}},
		{"one in use stays too, for its namesakes as well", "abcdjjjhi", map[event.FileID]uint64{6: 9}, func(m *Model) { m.files.pin(7); m.files.pin(8) }, []event.FileID{2, 3, 7, 8, 9, 10}},
		{"namesakes rank apart if paths do not count", "abcdjjjhi", map[event.FileID]uint64{2: 5, 3: 4, 6: 2, 7: 3, 8: 1}, func(m *Model) { m.removals.ranking.ByPath = false }, []event.FileID{2, 3, 9, 10}},
		{"directories rank apart from files", "abcdjjjhi", map[event.FileID]uint64{2: 5, 3: 6, 6: 4, 7: 9, 8: 3}, func(m *Model) { m.files.tree.Describe(7, &decode.Attr{Type: decode.Directory}) }, []event.FileID{3, 6, 7, 9, 10}},
		{"one that another client knows stays", "abcdefghi", nil, func(m *Model) { m.use(2, 3) }, []event.FileID{2, 3, 5, 9, 10}},
		{"one that has a name again stays", "abcdefghi", nil, func(m *Model) { m.files.tree.Learn(1, []byte("z"), 5) }, []event.FileID{2, 3, 5, 9, 10}},
	} {
		m := newModel(t, Options{MaxFiles: 4 * quarter * removedShare, Ranking: &Ranking{ByPath: true, Cost: func(file event.FileID) uint64 { return c.costs[file] }}})
		dir, _ := m.use(1, "dir")
		for i, name := range []byte(c.names) {
			file, _ := m.use(1, i)
			m.files.tree.Learn(dir, []byte{name}, file)
			m.removals.add(m.files.tree.Remove(dir, []byte{name}))
			m.removals.add(file) // A second time changes nothing.
			m.removals.add(0)    // Nor does a name whose file is unknown.
		}
		c.prepare(m)
		if m.removals.due() {
			m.removals.foldCheapest()
		}
		var left []event.FileID
		for file := dir + 1; file <= m.files.tree.Last(); file++ {
			if m.has(file) {
				left = append(left, file)
			}
		}
		gone := slices.DeleteFunc(slices.Clone(left), func(file event.FileID) bool { return !m.removals.isGone(file) })
		if listed := len(slices.Collect(m.removals.listed.All)); !slices.Equal(m.removals.list, gone) || listed != len(gone) {
			t.Errorf("%s: the list is %v and its set has %d, want %v", c.rule, m.removals.list, listed, gone)
		}
		if !slices.Equal(left, c.left) || m.Losses().FoldedRemoved != uint64(len(c.names)-len(left)) || m.removals.due() {
			t.Errorf("%s: %v are left, want %v", c.rule, left, c.left)
		}
	}
}

func TestRemovedFilesThatAreAllInUseAreNotWeighedAgainAtOnce(t *testing.T) {
	m := newModel(t, Options{MaxFiles: 4 * removedShare, Ranking: &Ranking{}})
	dir, _ := m.use(1, "dir")
	for i := range 10 {
		file, _ := m.use(1, i)
		m.files.tree.Learn(dir, []byte("f"), file)
		m.removals.add(m.files.tree.Remove(dir, []byte("f")))
		m.files.pin(file)
	}
	due := m.removals.due()
	m.removals.foldCheapest()
	if !due || m.removals.due() {
		t.Errorf("due: %t, and then %t", due, m.removals.due())
	}
}
