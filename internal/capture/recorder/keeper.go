package recorder

import (
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/nfssniff/nfssniff/internal/capture/savefile"
)

const (
	// Two minutes hold the lease of 90 s that may have run out, and the timeout of 60 s that a
	// client may have waited. A minute after a fault holds the recovery from it.
	keptBefore = int64(2 * time.Minute)
	keptAfter  = int64(time.Minute)
	// longestKept ends a file while its faults go on, so that it gets its last report. No fault is found so late,
	// so it is also how far back the stretches are remembered.
	longestKept = int64(15 * time.Minute)

	// faultsPerKeep makes sure that a fault does not push out the one before it.
	faultsPerKeep = 2
	// stretchesPerStep is copied in a few milliseconds, for which the kernel's buffer has room.
	stretchesPerStep = 8
	// maxNews keeps the report below them in sight.
	maxNews = 20
)

// Kept describes a kept file.
type Kept struct {
	Path     string
	From, To int64    // what it covers
	News     []string // of its first faults
	MoreNews int      // how many others there were
	Late     bool     // The ring no longer had the start of the first fault.
	Full     bool     // It reached the size that one fault may have.
	Failed   bool     // The rest could not be written.
}

// keeping is the newest kept file.
type keeping struct {
	Kept
	first        Fault
	name         string
	out          *savefile.Whole // nil once it is closed
	size         int64           // with the backlog
	backlog      []stretch
	until, limit int64 // when it is to end, and must
	complete     bool  // It takes no further stretch.
	begun        bool  // A stretch has been copied.
	unreported   bool
}

// keeper copies stretches of the ring to the file of a fault.
type keeper struct {
	shelf     shelf
	faultSize int64
	encoder   *savefile.Encoder
	reports   reports
	trouble   *trouble
	tell      func(path string)
	insist    func(needed string, write func() error) error // see ring.insist

	history   []stretch // that are still in the ring
	hasTurned bool      // Some have left it.
	current   *keeping  // nil before the first fault
}

func (k *keeper) open(o *Options, shelf shelf, encoder *savefile.Encoder, trouble *trouble) {
	k.shelf, k.encoder, k.trouble, k.tell = shelf, encoder, trouble, o.Keeping
	k.shelf.size, k.faultSize = o.Keep, o.Keep/faultsPerKeep-reportSize
	k.reports.dir, k.reports.write, k.reports.trouble = shelf.dir, o.Report, trouble
}

// add takes a stretch that has ended.
func (k *keeper) add(s stretch) {
	for len(k.history) > 0 && k.history[0].last < s.first-longestKept {
		k.history = k.history[1:]
	}
	k.history = append(k.history, s)
	if k.isOpen() {
		k.current.take(s, k.faultSize)
	}
}

func (c *keeping) take(s stretch, most int64) {
	c.Full = c.Full || !c.complete && s.first <= c.until && c.size+s.size > most
	c.complete = c.complete || c.Full || s.first > c.until
	if !c.complete {
		c.backlog, c.size, c.To = append(c.backlog, s), c.size+s.size, s.last
	}
}

// release copies what is still needed from a file that is about to leave the ring.
func (k *keeper) release(file string) {
	for k.current != nil && len(k.current.backlog) > 0 && k.current.backlog[0].file == file {
		k.copyOne()
	}
	for len(k.history) > 0 && k.history[0].file == file {
		k.history, k.hasTurned = k.history[1:], true
	}
}

func (k *keeper) isOpen() bool { return k.current != nil && !k.current.complete }

// isOver reports whether the open file has had its time. A clock that was set back must not hold it open.
func (k *keeper) isOver(now int64) bool {
	return k.isOpen() && (now > k.current.until || now < k.current.From-keptAfter)
}

func (k *keeper) prolong(at int64) {
	if k.isOpen() {
		k.current.until = min(max(k.current.until, at+keptAfter), k.current.limit)
	}
}

// keep adds a fault to the newest file if that has its packets, or can still take them. Otherwise it begins another.
func (k *keeper) keep(f Fault) {
	if k.shelf.size == 0 || len(k.history) == 0 {
		return
	}
	c := k.current
	if c == nil || !c.has(f) {
		k.finish()
		c = k.begin(f)
	}
	if c == nil {
		return
	}
	k.prolong(f.To)
	c.unreported = true
	if len(c.News) < maxNews {
		c.News = append(c.News, f.News)
	} else {
		c.MoreNews++
	}
}

// moment is the time to keep of a fault: its start, or else the end of one that is too long to be kept whole.
func (f *Fault) moment() int64 {
	if f.To-f.From > keptBefore {
		return f.To
	}
	return f.From
}

// has reports whether a fault needs no other file. More news of the file's own fault would only fill another in the same way.
func (c *keeping) has(f Fault) bool {
	at := f.moment()
	return at >= min(c.From, c.first.moment()) && (!c.complete || f.To <= c.To || f.Kind == c.first.Kind && at <= max(c.To, c.first.To))
}

// begin makes the file for a fault. What came before has at most half of its room.
func (k *keeper) begin(f Fault) *keeping {
	at := f.moment()
	late := at < k.history[0].first && k.hasTurned
	if late {
		at = f.To
	}
	first, before := len(k.history)-1, int64(0)
	for ; first > 0 && k.history[first-1].last >= at-keptBefore; first-- {
		if s := &k.history[first-1]; s.last < at {
			before += s.size
		}
		if before > k.faultSize/2 {
			break
		}
	}
	stretches := k.history[first:]
	start := stretches[0]
	if start.first > f.To+keptAfter {
		k.giveUp(f, "had left the ring when it was found; raise -C or -W")
		return nil
	}
	var name string
	var out *savefile.Whole
	if !k.trouble.check(k.insist(start.file, func() (err error) {
		name, out, err = k.shelf.create(f.moment(), f.Kind, func(comment string) []byte { return k.encoder.Header(comment, start.links) })
		return err
	})) {
		k.giveUp(f, "could not be written")
		return nil
	}
	c := &keeping{first: f, name: name, out: out, size: out.Size, until: f.To + keptAfter}
	c.Kept = Kept{Path: k.shelf.dir.path(name), From: start.first, To: start.first, Late: late}
	c.limit = max(c.until, at+longestKept)
	for _, s := range stretches {
		c.take(s, k.faultSize)
	}
	k.current = c
	k.tell(c.Path)
	return c
}

func (k *keeper) giveUp(f Fault, why string) {
	if k.shelf.size > 0 {
		k.trouble.check(fmt.Errorf("the packets around the %s at %s %s", f.Kind, time.Unix(0, f.moment()).Format(time.TimeOnly), why))
	}
}

// copySome does the next step of the work on the newest file.
func (k *keeper) copySome() {
	c := k.current
	if c == nil {
		return
	}
	for n := 0; n < stretchesPerStep && len(c.backlog) > 0; n++ {
		k.copyOne()
	}
	if len(c.backlog) > 0 {
		return
	}
	if c.complete && c.out != nil {
		k.trouble.check(c.out.Close())
		c.out, c.unreported = nil, true
	}
	if c.unreported {
		c.unreported = false
		kept := c.Kept
		kept.News = slices.Clone(c.News)
		k.reports.request(c.name, kept, c.size)
	}
}

// finish ends the newest file with the stretches that it has taken.
func (k *keeper) finish() {
	for c := k.current; c != nil && (c.out != nil || c.unreported); {
		c.complete = true
		k.copySome()
	}
}

// copyOne copies the first stretch of the backlog. After a failure, the file ends with what it has, or goes if that is nothing.
func (k *keeper) copyOne() {
	c := k.current
	s := c.backlog[0]
	if k.trouble.check(k.insist(s.file, func() error { return k.copy(s, c.out) })) {
		c.backlog, c.begun = c.backlog[1:], true
		return
	}
	c.backlog, c.complete, c.Failed, c.size, c.To = nil, true, true, c.out.Size, s.first
	if !c.begun {
		_ = c.out.Close() // It is about to go.
		c.out, c.unreported, k.current = nil, false, nil
		k.shelf.discardNewest()
		k.giveUp(c.first, "could not be written")
	}
}

func (k *keeper) copy(s stretch, to *savefile.Whole) error {
	if err := k.shelf.makeRoom(to.Size + s.size); err != nil {
		return err
	}
	from, err := k.shelf.dir.open(s.file)
	if err != nil {
		return err
	}
	defer from.Close()
	_, _ = from.Seek(s.offset, io.SeekStart) // It cannot fail on a regular file.
	return to.Copy(from, s.size)
}
