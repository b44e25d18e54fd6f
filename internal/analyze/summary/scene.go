package summary

import (
	"slices"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

// SceneKind says what a Scene holds.
type SceneKind uint8

// The kinds of scene.
const (
	LikeCalls SceneKind = iota // one row of calls that are alike
	Flushing                   // flushes with one cause: a row for WRITEs, another for COMMITs
	Pause                      // nothing was sent
	Buffering                  // nothing was sent, between a creation or a write and a flush
	Abridged                   // Calls calls are not shown
)

// Scene is one step of a story.
type Scene struct {
	Kind       SceneKind
	From, To   int64
	Client     event.Client
	Cause      event.Cause
	Calls      uint64
	Flushes    uint64
	ClosesSeen uint64 // flushes that a CLOSE on the wire ended
	LastFlush  bool   // the capture shows no later write
	Rows       []Row
}

// Row is calls of one procedure with one status.
type Row struct {
	From, To   int64
	Took       int64  // the time with any of them outstanding
	Frame      uint64 // of the first
	Proc       decode.Proc
	Kind       decode.Kind
	Status     decode.Status
	StatusName string
	Holder     event.Client // of the lock or delegation in the way of the first call, if seen
	Flags      decode.Flags // those that all of them have
	Glyph      Glyph

	Calls, Timed       uint64
	Changed, Unchanged uint64
	Guessed            uint64 // calls whose cause is only likely
	Resent             uint64
	Delegated          uint64
	Entries            uint64
	Bytes              uint64
	Size               uint32 // the bytes of every call but perhaps one, or 0
	Offset, EndOffset  uint64
	Age                int64 // of the cached attributes at the first call, or 0

	largest uint32
	full    uint64 // calls of the largest size
}

func (c *keptCall) flushes() bool {
	return c.Cause != event.NoCause && (c.Kind == decode.KindWrite || c.Kind == decode.KindCommit)
}

func (c *keptCall) continues(previous *keptCall) bool {
	if c.Client != previous.Client || c.Cause != previous.Cause {
		return false
	}
	return c.flushes() && previous.flushes() || c.Proc == previous.Proc && c.Status == previous.Status
}

// scenes folds the calls, which are in time order. A silence longer than pause is a scene.
func (k *keptCalls) scenes(pause int64, hosts event.Catalog) []Scene {
	var scenes []Scene
	busyUntil, lastFlush := k.calls[0].Start, -1
	for i := range k.calls {
		c, previous := &k.calls[i], &k.calls[max(i-1, 0)]
		paused := c.Start-busyUntil > pause
		if paused {
			scenes = append(scenes, Scene{Kind: pauseKind(previous, c), From: busyUntil, To: c.Start})
		}
		if i == 0 || paused || !c.continues(previous) {
			scenes = append(scenes, Scene{From: c.Start, Client: hosts.Client(c.Client), Cause: c.Cause})
		}
		scene := &scenes[len(scenes)-1]
		scene.add(c, hosts)
		if c.flushes() {
			scene.Kind, lastFlush = Flushing, len(scenes)-1
		}
		busyUntil = max(busyUntil, c.Last())
	}
	if lastFlush >= 0 && k.leftOut == 0 {
		scenes[lastFlush].LastFlush = true
	}
	return scenes
}

func pauseKind(before, after *keptCall) SceneKind {
	writing := before.Kind == decode.KindCreate || before.Flags&(decode.Creates|decode.SetsSize) != 0 || before.Cause == event.Background
	if writing && after.Kind == decode.KindWrite && after.Cause != event.Sync && before.Client == after.Client {
		return Buffering
	}
	return Pause
}

func (s *Scene) add(c *keptCall, hosts event.Catalog) {
	s.To = max(s.To, c.Last())
	s.Calls++
	if c.BeginsFlush() {
		s.Flushes++
		s.ClosesSeen += oneIf(c.Is(event.CloseSeen))
	}
	at := slices.IndexFunc(s.Rows, func(r Row) bool { return r.Proc == c.Proc && r.Status == c.Status })
	if at < 0 {
		at = len(s.Rows)
		s.Rows = append(s.Rows, Row{
			From: c.Start, To: c.Start, Frame: c.Frame, Proc: c.Proc, Kind: c.Kind, Status: c.Status,
			Flags: c.Flags, Glyph: c.glyph, Offset: c.Offset, Age: c.Age,
			StatusName: event.StatusName(c.Program, c.Version, c.Status),
		})
		if c.Holder != 0 {
			s.Rows[at].Holder = hosts.Client(c.Holder)
		}
	}
	s.Rows[at].add(c)
}

func (r *Row) add(c *keptCall) {
	r.Took += max(c.Last()-max(c.Start, r.To), 0)
	r.To = max(r.To, c.Last())
	r.Flags &= c.Flags
	r.Calls++
	r.Timed += oneIf(c.Is(event.Timed))
	r.Changed += oneIf(c.Is(event.Changed))
	r.Unchanged += oneIf(c.Is(event.Unchanged))
	r.Guessed += oneIf(c.Is(event.Likely))
	r.Resent += oneIf(c.Resends > 0)
	r.Delegated += oneIf(c.Flags&decode.Delegated != 0)
	r.Entries += uint64(c.Entries)
	r.Bytes += uint64(c.Bytes)
	r.Offset, r.EndOffset = min(r.Offset, c.Offset), max(r.EndOffset, c.Offset+uint64(c.Bytes))
	if c.Bytes > r.largest {
		r.largest, r.full = c.Bytes, 0
	}
	r.full += oneIf(c.Bytes == r.largest)
	r.Size = 0
	if r.full == r.Calls || r.full > 2 && r.full+1 == r.Calls {
		r.Size = r.largest
	}
}

func oneIf(yes bool) uint64 {
	if yes {
		return 1
	}
	return 0
}

// abridge replaces the middle of a long story by one scene.
func abridge(scenes []Scene) []Scene {
	if len(scenes) <= maxScenes {
		return scenes
	}
	first, past := maxScenes*2/3, len(scenes)-maxScenes/4
	middle := Scene{Kind: Abridged, From: scenes[first].From}
	for _, s := range scenes[first:past] {
		middle.Calls += s.Calls
		middle.To = max(middle.To, s.To)
	}
	return slices.Replace(scenes, first, past, middle)
}
