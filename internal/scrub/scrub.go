// Package scrub writes a capture anew, with only its NFS traffic and without file contents.
//
// No byte of a packet is copied. A packet waits here as the values of its headers, while a tracker finds the
// records in it and package allow copies what may stay of them. Then it is built from those, on a ground of
// zeros. It keeps its time, its size and its sequence numbers, so the analysis finds what it found before.
package scrub

import (
	"math"
	"time"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/scrub/pseudonym"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

const (
	// usualWaiting is how many packets wait for exchange.RecordDelay. What needs that time is
	// a reply that was captured before its call, and those are never so many packets apart.
	usualWaiting = 1 << 15
	// livePatience lets TCP send a lost segment six times, and still keeps a live file near to the present.
	livePatience = int64(15 * time.Second)
)

// Options say how to scrub.
type Options struct {
	Key *pseudonym.Key // nil leaves names, users and addresses as they are
	// Live says that packets must not wait for long, even if a record is then written only in part.
	Live bool
}

// Counts say what became of the input.
type Counts struct {
	Kept   uint64 // packets of NFS
	Other  uint64 // packets of other traffic, with damaged headers, or captured again after a NAT
	Unread uint64 // packets that may hold NFS in a form that is not read; each leaves an empty frame

	Calls         uint64 // with their resends
	FileData      uint64 // bytes, with those of encrypted bodies
	Misunderstood uint64 // records with bytes that the list does not describe
	Unpaired      uint64 // replies without a call, of which only the header stays
	Late          uint64 // records of which a packet had to be written before it was known what may stay
	Notes         uint64 // damaged, or of a later version or kind
}

// Scrubber is a capture.Sink that passes on to another what may stay.
type Scrubber struct {
	out      capture.Sink
	patience int64
	tracker  *exchange.Tracker
	messages exchange.Batch // They are of no use here.
	intake   intake
	notes    notes
	frames   frames
	carried  []byte // the notes of packets that were left out
}

// New returns a scrubber. The packets that it passes on have the link type Link.
func New(options Options, out capture.Sink) *Scrubber {
	s := &Scrubber{out: out, patience: math.MaxInt64}
	if options.Live {
		s.patience = livePatience
	}
	s.notes.key = options.Key
	s.intake = intake{key: options.Key, notes: &s.notes, servers: map[endpoint]bool{}}
	s.tracker = exchange.NewTapped(&s.intake)
	return s
}

// Packet implements capture.Sink.
func (s *Scrubber) Packet(p *capture.Packet) {
	s.tracker.Packet(p, &s.messages)
	s.messages.Reset()
	in := &s.intake
	for in.waiting.len() > 0 && s.isDue(in.waiting.oldest()) {
		s.release(false)
	}
	if p.Data == nil && in.now.Time != 0 { // A heartbeat must not get ahead of a packet that still waits.
		reached := in.now.Time - exchange.RecordDelay
		if in.waiting.len() > 0 {
			reached = min(reached, in.waiting.oldest().at.Time)
		}
		s.out.Packet(&capture.Packet{Time: reached - in.now.Shift})
	}
}

// isDue reports whether the oldest packet has waited long enough.
func (s *Scrubber) isDue(h *held) bool {
	age, waiting := s.intake.now.Time-h.at.Time, &s.intake.waiting
	switch {
	case age < exchange.RecordDelay && waiting.len() <= usualWaiting && !waiting.full():
		return false
	case h.flow == nil || h.end() <= h.flow.settled || !h.flow.way.Waiting():
		return true
	case age < s.patience && !waiting.full():
		return false
	}
	h.flow.way.Peek()
	h.flow.settled = h.flow.newest
	return true
}

// release passes on the oldest packet, unless it is left out.
func (s *Scrubber) release(last bool) {
	in := &s.intake
	h := in.waiting.oldest()
	p := capture.Packet{Time: h.at.Time - h.at.Shift, Link: Link}
	switch {
	case h.unread:
		in.Counts.Unread++
		s.frames.empty(&p, etherUnread)
	case h.flow != nil && in.isNFS(h.flow) && !h.flow.way.IsCopy():
		in.Counts.Kept++
		s.frames.build(&p, h, in.key)
	default:
		in.Counts.Other++
	}
	if p.Data == nil && (h.at.Frame == 1 || last) { // They say when the capture began and ended, and so how long a hang lasted.
		s.frames.empty(&p, etherOther)
	}
	s.carried = append(s.carried, h.notes...)
	if p.Data != nil {
		p.Notes, s.carried = s.carried, s.carried[:0]
		s.out.Packet(&p)
	}
	if h.flow != nil {
		h.flow.passed(h)
	}
	in.waiting.drop()
}

// Finish implements capture.Sink.
func (s *Scrubber) Finish(stats capture.Stats) {
	s.tracker.Finish(stats.End, &s.messages)
	for waiting := &s.intake.waiting; waiting.len() > 0; {
		s.release(waiting.len() == 1)
	}
	stats.Notes = s.notes.totals(stats.Notes)
	s.out.Finish(stats)
}

// Counts returns the counts so far.
func (s *Scrubber) Counts() Counts {
	counts := s.intake.Counts
	counts.Notes = s.notes.leftOut
	return counts
}

// Health describes the input so far.
func (s *Scrubber) Health() exchange.Health { return s.tracker.Health() }
