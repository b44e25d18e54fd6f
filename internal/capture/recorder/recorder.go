// Package recorder saves a capture as a ring of files, and keeps the minutes around each fault out of that ring.
//
// The ring is written in stretches, each of which can begin a file. So a fault is kept by copying bytes,
// with nothing read or compressed again. All of that is done a little at a time by the goroutine that
// adds the packets. Only the reports are written by others.
package recorder

import (
	"fmt"
	"io"
	"math"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/capture/savefile"
	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/system/output"
	"github.com/nfssniff/nfssniff/internal/system/privilege"
)

const (
	// MinFileSize has room for the largest IP packet, which is 64 KiB.
	MinFileSize = 100_000
	// MinKeep has room for two faults, each with a few such packets before it and after it.
	MinKeep = 1_000_000
)

// Options say where to record, and how much.
type Options struct {
	Path     string // The files are named after it.
	FileSize int64
	Files    int   // in the ring, or 0 if none is ever deleted
	Keep     int64 // bytes for all faults together, or 0 to keep none

	// Account is to own the files, and the process may be about to become it. It may be nil.
	Account *privilege.Account
	// Spare reports whether a file of an earlier ring must stay, as an input must.
	Spare func(path string) bool
	// Stats describes the input so far.
	Stats func() capture.Stats

	// Report writes the report on a kept capture, on a goroutine of its own.
	Report func(w io.Writer, kept Kept, packets *io.SectionReader)
	// Keeping is told of each kept file as it begins, and Failed of each new failure. Any goroutine may call them.
	Keeping func(path string)
	Failed  func(error)
}

// Fault is something that the analysis has found. Its times are as on the packets.
type Fault struct {
	Kind     string // a word, which goes into the file's name
	From, To int64
	News     string // a sentence for the report
}

// Counts say what a recorder has done.
type Counts struct {
	Made, Deleted int // files of the ring
	Kept, Evicted int // files of faults
}

// Recorder is a savefile.Saver. Any goroutine may call Keep and Prolong.
type Recorder struct {
	ring    ring
	keeper  keeper
	trouble trouble
	room    int64

	mu        sync.Mutex
	faults    []Fault // that the keeper has not had yet
	prolonged atomic.Int64
}

// Open checks that the files can be written, and takes over those of an earlier ring of the same name.
func Open(o Options) (*Recorder, error) {
	stem, extension := savefile.SplitName(filepath.Base(o.Path))
	if extension == "" {
		extension = ".pcapng"
	}
	dir, err := openDirectory(filepath.Dir(o.Path), stem+"_ring", &o)
	if err != nil {
		return nil, err
	}
	r := &Recorder{trouble: trouble{tell: o.Failed}}
	encoder := savefile.NewEncoder(o.Path)
	r.keeper.open(&o, shelf{dir: dir, folder: stem + "_faults", extension: extension}, encoder, &r.trouble)
	r.ring.open(&o, series{dir: dir, stem: stem, extension: extension, most: o.Files, leaving: r.keeper.release}, encoder, &r.keeper, &r.trouble)
	r.keeper.insist = r.ring.insist
	adopted := r.ring.files.adopt() + r.keeper.shelf.adopt()
	r.room = math.MaxInt64
	if free, known := output.FreeSpace(dir.path(".")); known {
		r.room = free + adopted
	}
	return r, nil
}

// Room is how much the disk had for the files at the start, or the largest number if that is unknown.
func (r *Recorder) Room() int64 { return r.room }

// Pattern is a shell pattern for the files of the ring.
func (r *Recorder) Pattern() string { return r.ring.files.pattern() }

// Folder is where faults are kept.
func (r *Recorder) Folder() string { return r.keeper.shelf.dir.path(r.keeper.shelf.folder) }

// Keep asks for the packets around a fault.
func (r *Recorder) Keep(f Fault) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.faults = append(r.faults, f)
}

// Prolong says that a fault was still going on at some time, so that its file goes on too.
func (r *Recorder) Prolong(at int64) { r.prolonged.Store(at) }

// Add implements savefile.Saver.
func (r *Recorder) Add(p *capture.Packet) {
	if r.ring.add(p) {
		r.Flush(p.Time)
	}
}

// Mark implements savefile.Saver.
func (r *Recorder) Mark(_ capture.Stats, now int64) { r.ring.mark(now) }

// Flush implements savefile.Saver.
func (r *Recorder) Flush(now int64) {
	r.ring.flush(now)
	due := r.takeFaults(func(f Fault) bool { return isDue(f, now) })
	r.keeper.prolong(r.prolonged.Load())
	over := r.keeper.isOver(now)
	if len(due) > 0 || over { // A hang has no packets, so only a mark shows how long it is by now.
		r.ring.mark(now)
		r.ring.endStretch(now)
	}
	for _, f := range due {
		r.keep(f)
	}
	if r.keeper.isOver(now) {
		r.keeper.current.complete = true
	}
	r.keeper.copySome()
}

func (r *Recorder) keep(f Fault) {
	if r.ring.failing && r.ring.savedUntil < f.From {
		r.keeper.giveUp(f, "could not be written")
	} else {
		r.keeper.keep(f)
	}
}

// isDue reports whether the ring has come as far as a fault. It is some seconds behind the analysis if its
// packets are scrubbed first. Nothing takes a minute, so that is a clock that has been set back.
func isDue(f Fault, now int64) bool { return now >= f.To || now < f.To-keptAfter }

func (r *Recorder) takeFaults(take func(Fault) bool) (taken []Fault) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for len(r.faults) > 0 && take(r.faults[0]) {
		taken, r.faults = append(taken, r.faults[0]), r.faults[1:]
	}
	return taken
}

// Close implements savefile.Saver. Faults can still be kept, until End.
func (r *Recorder) Close() { r.ring.close() }

// End keeps the last faults, and waits for their reports. No other method may be running.
func (r *Recorder) End() Counts {
	r.Close()
	for _, f := range r.takeFaults(func(Fault) bool { return true }) {
		r.keep(f)
	}
	r.keeper.finish()
	r.keeper.reports.running.Wait()
	r.ring.files.dir.close()
	return Counts{Made: r.ring.files.made, Deleted: r.ring.files.deleted, Kept: r.keeper.shelf.made, Evicted: r.keeper.shelf.evicted}
}

// Trouble implements savefile.Saver.
func (r *Recorder) Trouble() error {
	err := r.trouble.latest()
	if err != nil && r.ring.unsaved > 0 {
		return fmt.Errorf("%w; %s could not be saved", err, units.Plural(r.ring.unsaved, "packet"))
	}
	return err
}
