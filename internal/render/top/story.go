package top

import (
	"iter"
	"slices"

	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/event"
)

const (
	maxRecentCalls = 1 << 16
	maxStoryCalls  = 5000
)

// recentCalls is a ring of the latest calls. The serials of their files lie
// apart, which makes a search quick.
type recentCalls struct {
	serials []uint64
	events  []event.Call
	added   uint64
}

func (r *recentCalls) add(serial uint64, e *event.Call) {
	if r.events == nil {
		r.serials, r.events = make([]uint64, maxRecentCalls), make([]event.Call, maxRecentCalls)
	}
	at := r.added % maxRecentCalls
	r.serials[at], r.events[at] = serial, *e
	r.added++
}

// request asks for the story of one file, and of the others with its path, up to a time.
type request struct {
	serial uint64
	file   summary.File
	until  int64
	others map[uint64]bool // by serial
}

func (q *request) wants(serial uint64) bool { return serial == q.serial || q.others[serial] }

// answer has no story if none of the file's calls is kept any more.
type answer struct {
	*request
	story *summary.Story
}

func (b *Board) answer(q *request, held iter.Seq2[*event.Call, bool]) *answer {
	var events []event.Call
	for c, ended := range held {
		if ended && c.File != 0 && q.wants(b.catalog.Serial(c.File)) && c.Start <= q.until {
			if len(events) == 2*maxStoryCalls {
				events = slices.Delete(events, 0, maxStoryCalls)
			}
			events = append(events, *c)
		}
	}
	slices.Reverse(events) // The latest come first, as from the ring.
	events = events[:min(len(events), maxStoryCalls)]
	r := &b.recent
	for back := uint64(1); back <= min(r.added, maxRecentCalls) && len(events) < maxStoryCalls; back++ {
		if at := (r.added - back) % maxRecentCalls; q.wants(r.serials[at]) && r.events[at].Start <= q.until {
			events = append(events, r.events[at])
		}
	}
	if len(events) == 0 {
		return &answer{request: q}
	}
	slices.Reverse(events)
	file := q.file
	file.Group, file.Namesakes = summary.Group{}, uint64(len(q.others))
	story := summary.Tell(file, events, b.catalog)
	return &answer{q, &story}
}
