// Package pulse makes a pipe behave as a live source does: it has heartbeats
// while it is quiet, and it ends when told to.
package pulse

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/system/pump"
)

const (
	// interval is the time between heartbeats, which is too short for a viewer to notice.
	interval = 100 * time.Millisecond
	// lag keeps heartbeats behind the packets that the writer still holds:
	// tcpdump takes them from the kernel once a second.
	lag = 1200 * time.Millisecond
	// drainTime is how long a pipe that never goes quiet is read after the end.
	drainTime = time.Second
	// readAhead is enough packets that the two goroutines seldom wait for each other.
	readAhead = 64
)

// item is the outcome of one read.
type item struct {
	packet capture.Packet
	buffer []byte
	stats  capture.Stats
	err    error
}

type source struct {
	ctx    context.Context
	items  *pump.Pump[item]
	ticker *time.Ticker

	current    *item // holds the packet last returned
	stats      capture.Stats
	last       int64     // the latest packet's time
	quietSince time.Time // zero if a packet has come since the last tick
	drainUntil time.Time
}

// Start calls open, which may wait for the pipe's writer, and reads ahead. Once
// ctx ends, the source yields what the pipe already holds, and io.EOF.
func Start(ctx context.Context, open func() (capture.Source, error)) capture.Source {
	s := &source{ctx: ctx, items: pump.New[item](readAhead), ticker: time.NewTicker(interval)}
	go s.read(open)
	return s
}

func (s *source) read(open func() (capture.Source, error)) {
	pipe, err := open()
	if err != nil {
		if it := s.items.Empty(); it != nil {
			it.err = err
			s.items.Send(it)
		}
		return
	}
	defer pipe.Close() // It was only read.
	for err == nil {
		it := s.items.Empty()
		if it == nil {
			return
		}
		err = pipe.Next(&it.packet)
		if err == nil {
			it.buffer = append(slices.Grow(it.buffer[:0], 1), it.packet.Data...) // It is never nil, which would mean a heartbeat.
			it.packet.Data = it.buffer
		}
		it.stats, it.err = pipe.Stats(), err
		s.items.Send(it)
	}
}

func (s *source) Next(p *capture.Packet) error {
	if s.current != nil {
		s.items.Return(s.current)
		s.current = nil
	}
	for {
		select {
		case it := <-s.items.Full():
			s.current, s.stats, s.quietSince = it, it.stats, time.Time{}
			*p, s.last = it.packet, it.packet.Time
			return it.err
		case <-s.ticker.C:
		}
		now := time.Now()
		quiet := !s.quietSince.IsZero() && len(s.items.Full()) == 0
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
		return false // A writer that got the same signal has a moment to finish.
	}
	return quiet || now.After(s.drainUntil)
}

func (s *source) Stats() capture.Stats { return s.stats }

// Close does not wait for a read of the pipe, which nothing can interrupt.
func (s *source) Close() error {
	s.ticker.Stop()
	s.items.Stop()
	return nil
}
