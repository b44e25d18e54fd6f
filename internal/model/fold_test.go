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
	m.fold(file, m.files.appendViews(nil, file))
	if left := *m.streams.byView.At(1); left != (stream{}) {
		t.Errorf("the stream %+v is left", left)
	}
	if m.flushes.writers.Live()+m.files.views.Live()+len(m.locks.byFile) != 0 || *m.caches.reads.At(1) != (reads{}) {
		t.Errorf("%d writers, %d views, %d locks and the reads %v are left",
			m.flushes.writers.Live(), m.files.views.Live(), len(m.locks.byFile), *m.caches.reads.At(1))
	}
}
