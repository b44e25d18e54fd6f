package savefile

import (
	"slices"
	"time"

	"github.com/nfssniff/nfssniff/internal/capture"
)

// Saver is where packets are saved: one file, or a ring of them.
type Saver interface {
	Add(p *capture.Packet)
	// Mark says what was dropped, and that the capture went on until now.
	Mark(stats capture.Stats, now int64)
	// Flush writes what has been added.
	Flush(now int64)
	Close()
	// Trouble is a warning for the user, or nil.
	Trouble() error
}

// flushAfter is how soon a packet is written, if no heartbeat comes first.
const flushAfter = int64(100 * time.Millisecond)

// While no packet comes, the file is marked each time that the silence has grown by a
// quarter, within these limits. So it shows a hang even if the program is killed.
const (
	soonestMark = int64(time.Second)
	latestMark  = int64(time.Minute)
)

// Pace returns a sink that tells a saver when to flush and to mark. stats describes the input so far.
func Pace(saver Saver, stats func() capture.Stats) capture.Sink {
	return &pacer{saver: saver, stats: stats}
}

type pacer struct {
	saver         Saver
	stats         func() capture.Stats
	flushed       int64 // a packet time
	heard, marked int64 // the latest packet, and the latest packet or mark
}

func (s *pacer) Packet(p *capture.Packet) {
	if p.Data != nil {
		s.saver.Add(p)
		s.heard, s.marked = p.Time, p.Time
	} else if s.heard != 0 && p.Time-s.marked >= min(max((p.Time-s.heard)/4, soonestMark), latestMark) {
		s.saver.Mark(s.stats(), p.Time)
		s.marked = p.Time
	}
	if p.Data == nil || p.Time-s.flushed >= flushAfter || p.Time < s.flushed-flushAfter {
		s.saver.Flush(p.Time)
		s.flushed = p.Time
	}
}

// Finish adds no statistics to a capture that had none, since those would say that it is known not to end in a hang.
func (s *pacer) Finish(stats capture.Stats) {
	if stats.End != 0 || stats.Dropped > 0 || stats.Notes != "" {
		s.saver.Mark(stats, max(stats.End, s.heard))
	}
	s.saver.Close()
}

// Tee returns a source that gives a sink each packet as it is read, and finishes it when
// the source ends or is closed. The trouble of the saver behind it is a warning in Stats.
func Tee(source capture.Source, sink capture.Sink, saver Saver) capture.Source {
	return &tee{source: source, sink: sink, saver: saver}
}

type tee struct {
	source   capture.Source
	sink     capture.Sink
	saver    Saver
	last     int64
	finished bool
}

func (t *tee) Next(p *capture.Packet) error {
	if err := t.source.Next(p); err != nil {
		t.finish() // It comes before the last call of Stats, which can then tell of a failure.
		return err
	}
	t.last = p.Time
	t.sink.Packet(p)
	return nil
}

func (t *tee) Stats() capture.Stats {
	stats := t.source.Stats()
	if err := t.saver.Trouble(); err != nil {
		stats.Warnings = append(slices.Clip(stats.Warnings), err.Error())
	}
	return stats
}

func (t *tee) Close() error {
	t.finish()
	return t.source.Close()
}

func (t *tee) finish() {
	if !t.finished {
		t.finished = true
		stats := t.source.Stats()
		stats.End = max(stats.End, t.last)
		t.sink.Finish(stats)
	}
}
