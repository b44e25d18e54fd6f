package savefile

import (
	"slices"
	"time"

	"github.com/nfssniff/nfssniff/internal/capture"
)

// A packet reaches the file at the next heartbeat, or else within these limits.
// They keep the writes few, and what a crash would lose small.
const (
	flushBytes = 256 << 10
	flushAfter = int64(100 * time.Millisecond)
)

// Tee returns a source that saves each packet as it is read. The file is closed
// when the source ends or is closed. A failure to write is a warning in Stats.
func (f *File) Tee(source capture.Source) capture.Source { return &tee{source: source, file: f} }

type tee struct {
	source        capture.Source
	file          *File
	last, flushed int64 // packet times
	finished      bool
}

func (t *tee) Next(p *capture.Packet) error {
	if err := t.source.Next(p); err != nil {
		t.finish() // It comes before the last call of Stats, which can then tell of a failure.
		return err
	}
	t.last = p.Time
	if p.Data != nil {
		t.file.add(p)
	}
	if p.Data == nil || t.file.pending.Len() >= flushBytes || p.Time-t.flushed >= flushAfter {
		t.file.flush()
		t.flushed = p.Time
	}
	return nil
}

func (t *tee) Stats() capture.Stats {
	stats := t.source.Stats()
	if t.file.err != nil {
		stats.Warnings = append(slices.Clip(stats.Warnings), t.file.err.Error())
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
		t.file.finish(t.source.Stats(), t.last)
	}
}
