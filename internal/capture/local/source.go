// Package local adds to a live capture what this host knows as an NFS client: who caused each call, and its
// mounts. It gives them as notes, so that no later stage tells a live capture from a saved one.
package local

import (
	"sync/atomic"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/capture/note"
	"github.com/nfssniff/nfssniff/internal/capture/rpctrace"
)

// trace is the part of an rpctrace.Trace that a Source needs.
type trace interface {
	Drain(func(rpctrace.Event))
	Lost() uint64
	Close() error
}

// Source is a capture.Source whose packets and statistics have notes.
type Source struct {
	// Untraced says why no process can be named, or is nil.
	Untraced error

	packets capture.Source
	trace   trace // nil if Untraced is set
	mounts  *mounts
	unsent  unsent
	notes   []byte
	command atomic.Pointer[note.Command]
	ended   bool
	// awaitsFirst holds heartbeats back, so that time counts from the first packet as in the saved file. Only a screen needs them sooner.
	awaitsFirst bool
}

// Open begins to watch this host, which needs root for all of it, and only then to capture, so that no call
// is older than the trace. With run, the capture is about the descendants of this process.
func Open(run bool, openPackets func() (capture.Source, error)) (*Source, error) {
	s := &Source{awaitsFirst: run}
	if t, err := rpctrace.Start(run); err == nil {
		s.trace = t
	} else {
		s.Untraced = err
	}
	s.mounts = watchMounts(run && s.trace != nil)
	var err error
	s.packets, err = openPackets()
	if err != nil {
		s.stopWatching()
		return nil, err
	}
	return s, nil
}

// Next implements capture.Source.
func (s *Source) Next(p *capture.Packet) error {
	err := s.next(p)
	for s.awaitsFirst && err == nil && p.Data == nil {
		err = s.next(p)
	}
	s.awaitsFirst = false
	if err != nil && !s.ended {
		s.ended = true
		s.mounts.sample()
	}
	if err == nil && p.Data != nil {
		s.notes = s.unsent.appendNotes(s.mounts.appendNews(s.notes[:0]), p.Data)
		p.Notes = s.notes
	}
	return err
}

func (s *Source) next(p *capture.Packet) error {
	err := s.packets.Next(p)
	if s.trace != nil { // A call's event comes before its packet, so it is there by now.
		s.trace.Drain(s.unsent.add)
	}
	return err
}

// EndCommand tells of the command of `run`. Any goroutine may call it, before the capture is stopped.
func (s *Source) EndCommand(c note.Command) {
	c.Traced = s.trace != nil
	s.command.Store(&c)
}

// Stats implements capture.Source.
func (s *Source) Stats() capture.Stats {
	stats, notes := s.packets.Stats(), s.mounts.appendQueues(nil)
	if s.trace != nil {
		missed := note.Trace{Lost: s.trace.Lost()}
		if s.ended { // Until then, their packets may yet come.
			missed.Uncaptured = s.unsent.ofCommand
		}
		notes = note.Append(notes, missed)
	}
	if c := s.command.Load(); c != nil {
		notes = note.Append(notes, *c)
	}
	stats.Notes = string(notes)
	return stats
}

// Close implements capture.Source.
func (s *Source) Close() error {
	s.stopWatching()
	return s.packets.Close()
}

func (s *Source) stopWatching() {
	s.mounts.close()
	if s.trace != nil {
		_ = s.trace.Close() // Nothing was written.
	}
}

// Elsewhere returns the mount points whose packets are in another network namespace.
func (s *Source) Elsewhere() []string { return s.mounts.latest().elsewhere }

// HasMounts reports whether any mount's packets are in this network namespace.
func (s *Source) HasMounts() bool { return len(s.mounts.latest().here) > 0 }
