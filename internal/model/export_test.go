package model

import "github.com/nfssniff/nfssniff/internal/event"

// Leftovers lists what a finished model must not have.
func (m *Model) Leftovers() (found []string) {
	note := func(what string, present bool) {
		if present {
			found = append(found, what)
		}
	}
	note("held calls", m.backlog.held.Live() != 0)
	note("flushes", m.flushes.all.Live() != 0)
	note("expected retries", len(m.retries.waiting) != 0)
	note("deferred calls", len(m.deferrals) != 0)
	note("doubts", m.faults.doubts != 0)
	for client := range m.faults.byClient.Len() {
		note("a doubted call", len(*m.faults.byClient.Peek(client)) != 0)
	}
	note("something in the flush that stands for none", *m.flushes.all.At(0) != flush{})
	note("something in the writer that stands for none", *m.flushes.writers.At(0) != writer{})
	note("something in the file that stands for none", *m.files.states.Peek(0) != fileState{})
	for file := range uint32(m.files.tree.Last()) {
		note("a pinned file", m.files.states.Peek(file+1).pins != 0 && !m.files.points.named.Has(file+1))
	}
	for id := range event.ViewID(m.files.views.Last()) {
		row := m.files.view(id + 1).writer
		note("a writer that never wrote", row != 0 && m.flushes.writers.At(row).lastEnd == 0 && m.flushes.writers.At(row).copied == 0)
	}
	return found
}

// Deferrals returns the number of calls that await an outcome.
func (m *Model) Deferrals() int { return len(m.deferrals) }

// Callers counts the XIDs whose calls have yet to come, and the files whose users are kept.
func (m *Model) Callers() (waiting, files int) { return len(m.callers.byXID), len(m.callers.users) }
