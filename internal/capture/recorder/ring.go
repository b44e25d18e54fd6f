package recorder

import (
	"errors"
	"slices"
	"time"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/capture/note"
	"github.com/nfssniff/nfssniff/internal/capture/savefile"
)

const (
	// A stretch is short beside the minutes that are kept, and small beside a file and beside a fault's room.
	// It is not shorter still, because each repeats the list of mounts.
	longestStretch    = int64(15 * time.Second)
	largestStretch    = 1 << 20
	stretchesPerFile  = 8
	stretchesPerFault = 16

	// blockOverhead is more than pcapng and a compression add to a packet or a mark.
	blockOverhead = 256

	// retryAfter spares a full disk a failing write for each packet.
	retryAfter = int64(5 * time.Second)
)

var errShortened = errors.New("the disk is full, so the ring has fewer files than -W asks for")

// stretch is a part of a file of the ring. With a header before it, it is a capture that knows the client's mounts.
type stretch struct {
	file         string
	offset, size int64
	first, last  int64 // the times of its packets and marks
	links        int   // how many link types were declared before it
}

// ring writes packets to a series of files, in stretches.
type ring struct {
	files                 series
	fileSize, stretchSize int64
	encoder               *savefile.Encoder
	keeper                *keeper
	stats                 func() capture.Stats
	trouble               *trouble

	out     *savefile.Whole // nil between files
	current *stretch        // nil between stretches
	begun   bool            // A packet has come.
	mounts  []byte          // the latest list of them, as notes
	untold  bool            // The next packet is the first of its stretch, or follows some that were not saved.

	// After a failure, the batch waits to be written again, and packets are passed over.
	unwritten  []byte
	failing    bool
	failedAt   int64
	savedUntil int64
	unsaved    uint64

	dropped    capture.Stats // as last asked for
	toldLosses uint64        // of those drops and the unsaved
}

func (r *ring) open(o *Options, files series, encoder *savefile.Encoder, keeper *keeper, trouble *trouble) {
	*r = ring{files: files, fileSize: o.FileSize, encoder: encoder, keeper: keeper, stats: o.Stats, trouble: trouble}
	r.stretchSize = min(largestStretch, o.FileSize/stretchesPerFile)
	if o.Keep > 0 {
		r.stretchSize = min(r.stretchSize, keeper.faultSize/stretchesPerFault)
	}
}

// add reports whether it is time to flush.
func (r *ring) add(p *capture.Packet) bool {
	if !r.begun {
		r.begun, r.dropped = true, r.stats()
		r.encoder.Declare(p.Link)
	}
	list, before := note.MountList(p.Notes), r.current
	if list != nil {
		r.mounts = list
	}
	// A note becomes a comment, with a header and padding that are shorter than itself.
	if !r.makeRoom(p.Time, int64(len(p.Data)+2*len(p.Notes))) {
		r.unsaved++
		r.untold = true
		return false
	}
	told := *p
	if r.untold && list == nil {
		told.Notes = slices.Concat(r.mounts, p.Notes)
	}
	r.encoder.Add(&told, r.newLosses())
	r.untold = false
	return r.encoder.Pending() >= savefile.BatchSize || r.current != before
}

// newLosses is how many packets were lost since the last that said so, or nil if there is nothing to say.
// A file's total would be wrong for a part of it, so the counts go with the packets.
func (r *ring) newLosses() *uint64 {
	losses := r.dropped.Dropped + r.unsaved - r.toldLosses
	if losses == 0 && (!r.untold || !r.dropped.DropsKnown) {
		return nil
	}
	r.toldLosses += losses
	return &losses
}

func (r *ring) mark(now int64) {
	if r.begun && r.makeRoom(now, 0) {
		r.encoder.Mark(capture.Stats{}, now)
	}
}

// makeRoom reports whether there is a stretch that takes a block with so many bytes in it.
func (r *ring) makeRoom(now, size int64) bool {
	size += blockOverhead
	if s := r.current; s != nil && !r.failing && (s.size+int64(r.encoder.Pending())+size > r.stretchSize || now-s.first > longestStretch) {
		r.endStretch(now)
	}
	if r.failing || r.current == nil && !r.beginStretch(now, max(size+2*int64(len(r.mounts)), r.stretchSize)) {
		return false
	}
	r.current.last = max(r.current.last, now)
	return true
}

func (r *ring) beginStretch(now, size int64) bool {
	if r.out != nil && r.out.Size+size > r.fileSize {
		r.closeFile()
	}
	if r.out == nil && !r.check(now, r.nextFile(now)) {
		return false
	}
	r.current = &stretch{file: r.files.names[len(r.files.names)-1], offset: r.out.Size, first: now, last: now, links: r.encoder.Links()}
	r.untold = true
	return true
}

func (r *ring) nextFile(now int64) (err error) {
	if err := r.files.makeRoom(); err != nil {
		return err
	}
	return r.insist("", func() error {
		r.out, err = r.files.create(now, func(comment string) []byte { return r.encoder.Header(comment, r.encoder.Links()) })
		return err
	})
}

// insist repeats a write while the disk is full and the ring has a file to give up, other than the needed one.
func (r *ring) insist(needed string, write func() error) error {
	err := write()
	for ; err != nil && r.files.shed(err, needed); err = write() {
		r.trouble.check(errShortened)
	}
	return err
}

// endStretch leaves the stretch open if its end cannot be written.
func (r *ring) endStretch(now int64) {
	r.flush(now)
	if r.current != nil && !r.failing {
		r.keeper.add(*r.current)
		r.current = nil
	}
}

func (r *ring) flush(now int64) {
	if r.failing && now >= r.failedAt && now < r.failedAt+retryAfter {
		return
	}
	r.dropped, r.failing = r.stats(), false
	batch := r.unwritten
	if batch == nil {
		batch = r.encoder.Take()
	}
	if batch == nil {
		return
	}
	err := r.insist("", func() error {
		_, err := r.out.Write(batch)
		return err
	})
	if !r.check(now, err) {
		r.unwritten = slices.Clone(batch)
		return
	}
	r.unwritten = nil
	r.current.size += int64(len(batch))
	r.savedUntil = r.current.last
}

func (r *ring) check(now int64, err error) bool {
	if err != nil {
		r.failing, r.failedAt = true, now
	}
	return r.trouble.check(err)
}

func (r *ring) closeFile() {
	r.trouble.check(r.out.Close())
	r.out = nil
}

// close tries once more to write what waits.
func (r *ring) close() {
	if r.out == nil {
		return
	}
	r.flush(r.failedAt + retryAfter)
	if r.current != nil {
		r.keeper.add(*r.current)
		r.current = nil
	}
	r.closeFile()
}
