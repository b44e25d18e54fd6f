package summary

import (
	"cmp"
	"slices"

	"github.com/nfssniff/nfssniff/internal/event"
)

const (
	maxStories    = 8
	maxStoryFiles = 20_000  // One story may be of many files with one path.
	maxStoryCalls = 100_000 // over all files
	maxScenes     = 36
	shortestPause = 100e6 // nanoseconds
)

// Story is one file's calls in order.
type Story struct {
	File        File
	Clients     int
	First, Last int64 // of all the kept calls
	From, To    int64 // the stretch that is worth a close look
	Zoomed      bool  // there are calls outside that stretch
	Lane        Lane
	Peak        int // the most calls in flight at once in that stretch

	Scenes       []Scene
	CallsLeftOut uint64 // those after the limit on kept calls

	flights []flight
}

// flight says how many calls were in flight from a time on.
type flight struct {
	time  int64
	calls int
}

type keptCall struct {
	event.Call
	glyph Glyph
}

type keptCalls struct {
	calls   []keptCall
	leftOut uint64
}

// storyTable keeps single calls for the first files.
type storyTable struct {
	files map[event.FileID]*keptCalls
	calls int
}

func (t *storyTable) add(e *event.Call, glyph Glyph) {
	kept := t.files[e.File]
	if kept == nil {
		if len(t.files) >= maxStoryFiles {
			return
		}
		if t.files == nil {
			t.files = map[event.FileID]*keptCalls{}
		}
		kept = &keptCalls{}
		t.files[e.File] = kept
	}
	if t.calls >= maxStoryCalls && len(kept.calls) > 0 {
		kept.leftOut++
		return
	}
	t.calls++
	kept.calls = append(kept.calls, keptCall{*e, glyph})
}

// onlyFailedLookups is true of a directory that matched just because a file's
// name was looked up there before the file was made.
func (k *keptCalls) onlyFailedLookups() bool {
	return k.leftOut == 0 && !slices.ContainsFunc(k.calls, func(c keptCall) bool {
		return c.glyph != Lookup || !c.Status.Failed()
	})
}

func (k *keptCalls) tell(file File, hosts event.Catalog) Story {
	slices.SortFunc(k.calls, func(a, b keptCall) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.Seq, b.Seq))
	})
	s := Story{File: file, CallsLeftOut: k.leftOut}
	clients := map[event.HostID]bool{}
	first, last := k.calls[0].Start, k.calls[0].Start
	for i := range k.calls {
		c := &k.calls[i]
		clients[c.Client] = true
		last = max(last, c.Last())
		s.Lane = append(s.Lane, Slice{c.Start, c.Last(), float64(max(c.Wait+c.Stalled, 1)), c.glyph})
	}
	s.Clients, s.First, s.Last = len(clients), first, last
	s.From, s.To = k.focus(first, last, file.Wait)
	s.Zoomed = s.From != first || s.To != last
	s.flights = k.flights()
	s.Peak = s.InFlight(1)[0]

	// Ever longer pauses are passed over until the story fits.
	for pause := int64(shortestPause); ; pause *= 4 {
		s.Scenes = k.scenes(pause, hosts)
		if len(s.Scenes) <= maxScenes || pause > (last-first)/4 {
			break
		}
	}
	s.Scenes = abridge(s.Scenes)
	return s
}

// focus returns the stretch between long pauses that holds most of the wait, or
// else the file's whole life.
func (k *keptCalls) focus(first, last, total int64) (from, to int64) {
	pause := (last - first) / 5
	from, to = first, first
	wait := int64(0)
	for i := range k.calls {
		c := &k.calls[i]
		if c.Start-to > pause {
			if wait > total/4*3 {
				break
			}
			from, wait = c.Start, 0
		}
		to, wait = max(to, c.Last()), wait+c.Wait+c.Stalled
	}
	if wait > total/4*3 && k.countBetween(from, to) > len(k.calls)/2 {
		return from, to
	}
	return first, last
}

func (k *keptCalls) countBetween(from, to int64) int {
	n := 0
	for i := range k.calls {
		if start := k.calls[i].Start; start >= from && start <= to {
			n++
		}
	}
	return n
}

func (k *keptCalls) flights() []flight {
	var flights []flight
	for i := range k.calls {
		if c := &k.calls[i]; c.End > c.Start {
			flights = append(flights, flight{c.Start, 1}, flight{c.End, -1})
		}
	}
	slices.SortFunc(flights, func(a, b flight) int { return cmp.Or(cmp.Compare(a.time, b.time), a.calls-b.calls) })
	for i := 1; i < len(flights); i++ {
		flights[i].calls += flights[i-1].calls
	}
	return flights
}

// InFlight returns the most calls in flight in each of n equal steps from From to To.
func (s *Story) InFlight(n int) []int {
	peaks := make([]int, n)
	column := func(time int64) int {
		return min(int(float64(time-s.From)/float64(max(s.To-s.From, 1))*float64(n)), n-1)
	}
	for i := range len(s.flights) - 1 {
		from, to := max(s.flights[i].time, s.From), min(s.flights[i+1].time, s.To)
		for at := column(from); from < to && at <= column(to-1); at++ {
			peaks[at] = max(peaks[at], s.flights[i].calls)
		}
	}
	return peaks
}

// Tell makes the story of one file from its calls, of which there must be some.
func Tell(file File, events []event.Call, catalog event.Catalog) Story {
	kept := keptCalls{calls: make([]keptCall, len(events))}
	for i := range events {
		kept.calls[i] = keptCall{events[i], GlyphOf(&events[i])}
		file.Add(TotalsOf(&events[i]))
	}
	return kept.tell(file, catalog)
}
