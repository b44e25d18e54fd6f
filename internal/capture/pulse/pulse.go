// Package pulse makes a pipe behave as a live source does: it has heartbeats
// while it is quiet, and it ends when told to.
package pulse

import (
	"context"
	"io"
	"time"

	"github.com/nfssniff/nfssniff/internal/capture"
)

const (
	interval = 100 * time.Millisecond
	// lag keeps heartbeats behind the packets that the writer still holds:
	// tcpdump takes them from the kernel once a second.
	lag = 1200 * time.Millisecond
	// drainTime is how long a pipe that never goes quiet is read after the end.
	drainTime = time.Second
	readAhead = 64 // packets
)

// item is the outcome of one read.
type item struct {
	packet capture.Packet
	buffer []byte
	stats  capture.Stats
	err    error
}

type source struct {
	ctx        context.Context
	full, free chan *item
	closed     chan struct{}
	ticker     *time.Ticker

	current    *item // holds the packet last returned
	stats      capture.Stats
	last       int64     // the latest packet's time
	quietSince time.Time // zero if a packet has come since the last tick
	drainUntil time.Time
}

// Start calls open, which may wait for the pipe's writer, and reads ahead. Once
// ctx ends, the source yields what the pipe already holds, and io.EOF.
func Start(ctx context.Context, open func() (capture.Source, error)) capture.Source {
	s := &source{
		ctx:    ctx,
		full:   make(chan *item, readAhead),
		free:   make(chan *item, readAhead),
		closed: make(chan struct{}),
		ticker: time.NewTicker(interval),
	}
	for range readAhead {
		s.free <- &item{buffer: []byte{}} // nil data would mean a heartbeat
	}
	go s.read(open)
	return s
}

func (s *source) read(open func() (capture.Source, error)) {
	pipe, err := open()
	if err != nil {
		s.full <- &item{err: err}
		return
	}
	defer func() { _ = pipe.Close() }() // it was only read
	for err == nil {
		select {
		case <-s.closed:
			return
		case it := <-s.free:
			if err = pipe.Next(&it.packet); err == nil {
				it.buffer = append(it.buffer[:0], it.packet.Data...)
				it.packet.Data = it.buffer
			}
			it.stats, it.err = pipe.Stats(), err
			s.full <- it
		}
	}
}

func (s *source) Next(p *capture.Packet) error {
	if s.current != nil {
		s.free <- s.current
		s.current = nil
	}
	for {
		select {
		case it := <-s.full:
			s.current, s.stats, s.quietSince = it, it.stats, time.Time{}
			*p, s.last = it.packet, it.packet.Time
			return it.err
		case <-s.ticker.C:
		}
		now := time.Now()
		quiet := !s.quietSince.IsZero() && len(s.full) == 0
		if s.drained(now, quiet) {
			return io.EOF
		}
		if !quiet {
			s.quietSince = now
		} else if s.last != 0 {
			// The writer's clock may be another host's, so only the time that has passed is ours.
			*p = capture.Packet{Time: s.last + int64(max(now.Sub(s.quietSince)-lag, 0))}
			return nil
		}
	}
}

func (s *source) drained(now time.Time, quiet bool) bool {
	if s.ctx.Err() == nil {
		return false
	}
	if s.drainUntil.IsZero() {
		s.drainUntil = now.Add(drainTime)
		return false // a writer that got the same signal has a moment to finish
	}
	return quiet || now.After(s.drainUntil)
}

func (s *source) Stats() capture.Stats { return s.stats }

// Close does not wait for a read of the pipe, which nothing can interrupt.
func (s *source) Close() error {
	s.ticker.Stop()
	close(s.closed)
	return nil
}
