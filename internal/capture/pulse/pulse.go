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
	// longestHold is how long the writer may hold a packet: tcpdump takes them from the kernel once a second.
	longestHold = time.Second
	// lag keeps heartbeats behind the packets that the writer still holds.
	lag = longestHold + 200*time.Millisecond
	// The writer's clock is taken to lose at most one part in drift against ours.
	drift = 1000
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
	heard      bool      // A packet has come since the last tick.
	quietSince time.Time // the first tick after that packet
	reached    int64     // a time that the writer's clock had reached by then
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
			it.packet.Data, it.packet.Notes = it.buffer, slices.Clone(it.packet.Notes)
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
			s.current, s.stats, s.heard = it, it.stats, true
			*p, s.last = it.packet, it.packet.Time
			return it.err
		case <-s.ticker.C:
		}
		now := time.Now()
		quiet := !s.heard && len(s.items.Full()) == 0
		if s.drained(now, quiet) {
			return io.EOF
		}
		if !quiet {
			s.followClock(now)
		} else if s.last != 0 {
			*p = capture.Packet{Time: max(s.last, s.reached+int64(now.Sub(s.quietSince)-lag))}
			return nil
		}
	}
}

// followClock works out how far the writer's clock has come. That may be another host's, so only the time
// that has passed is ours. The latest packet may have been held, which an earlier one that came sooner shows.
func (s *source) followClock(now time.Time) {
	if s.reached != 0 {
		passed := now.Sub(s.quietSince)
		s.reached += int64(passed - passed/drift)
	}
	s.reached = min(max(s.reached, s.last), s.last+int64(longestHold))
	s.quietSince, s.heard = now, false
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
