package ring

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"reflect"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/gopacket/gopacket/afpacket"
	"golang.org/x/net/bpf"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/capture/follow"
)

const (
	// blockTimeout is how long the kernel keeps a part-filled block. It can take twice that.
	blockTimeout = 40 * time.Millisecond
	// pollTimeout is longer, so a wait that times out has seen all that came before it.
	pollTimeout = 100 * time.Millisecond
)

// source reads one socket. Only stopAt is shared with another goroutine.
type source struct {
	socket *afpacket.TPacket
	name   string
	copies *copies // nil on a single interface

	startAt  int64 // when the filter was set
	stopAt   atomic.Int64
	begun    bool // the first heartbeat has been sent
	filtered bool // the packets from before startAt are past

	drops    dropCount
	warnings []string
}

// Open starts to capture. Once ctx ends, the source yields what the kernel had
// captured by then, and io.EOF. An error wraps fs.ErrPermission if the process
// may not capture.
func Open(ctx context.Context, o Options) (capture.Source, error) {
	socket, err := openSocket(o)
	if err != nil {
		return nil, err
	}
	s := &source{socket: socket, name: o.Interface, startAt: time.Now().UnixNano()}
	if o.Interface == Any {
		s.copies = new(copies)
	}
	s.stopAt.Store(math.MaxInt64)
	context.AfterFunc(ctx, s.stop)
	if o.Follow {
		return follow.New(s, o.Ports, func(ports []uint16) error { return setFilter(socket, filter(ports, signsOfRPC())) }), nil
	}
	return s, nil
}

func openSocket(o Options) (*afpacket.TPacket, error) {
	options := []any{
		afpacket.SocketDgram, afpacket.TPacketVersion3,
		afpacket.OptBlockSize(o.blockSize()), afpacket.OptNumBlocks(o.BufferMiB << 20 / o.blockSize()),
		afpacket.OptBlockTimeout(blockTimeout), afpacket.OptPollTimeout(pollTimeout),
	}
	if o.Interface != Any {
		all, err := net.Interfaces()
		if err != nil {
			return nil, fmt.Errorf("cannot list the interfaces: %w", err)
		}
		if err := checkInterface(o.Interface, all); err != nil {
			return nil, err
		}
		options = append(options, afpacket.OptInterface(o.Interface))
	}
	socket, err := afpacket.NewTPacket(options...)
	if _, refused := errors.AsType[syscall.Errno](err); refused {
		return nil, fmt.Errorf("cannot capture on %s: %w", o, err)
	} else if err != nil {
		return nil, fmt.Errorf("cannot capture on %s with a --buffer of %d MiB: %w", o, o.BufferMiB, err)
	}
	// afpacket neither does this nor gives its descriptor out. A command of `run` must not inherit the right to capture.
	syscall.CloseOnExec(int(reflect.ValueOf(socket).Elem().FieldByName("fd").Int()))
	if err := configure(socket, o); err != nil {
		socket.Close()
		return nil, fmt.Errorf("cannot capture on %s: %w", o, err)
	}
	return socket, nil
}

// setFilter needs no privilege, and no packet is lost while one filter takes the place of another.
func setFilter(socket *afpacket.TPacket, p program) error {
	assembled, err := bpf.Assemble(p)
	if err != nil {
		return err
	}
	if err := socket.SetBPF(assembled); err != nil {
		return fmt.Errorf("cannot set the packet filter: %w", err)
	}
	return nil
}

func configure(socket *afpacket.TPacket, o Options) error {
	first := filter(o.Ports, reject)
	if o.Follow {
		first = filter(follow.FirstPorts(o.Ports), signsOfRPC())
	}
	if err := setFilter(socket, first); err != nil {
		return err
	}
	if o.Promiscuous {
		if err := socket.SetPromiscuous(true); err != nil {
			return fmt.Errorf("cannot turn on promiscuous mode: %w", err)
		}
	}
	return socket.InitSocketStats() // Drops so far were of unfiltered traffic.
}

func (s *source) stop() { s.stopAt.CompareAndSwap(math.MaxInt64, time.Now().UnixNano()) }

func (s *source) Next(p *capture.Packet) error {
	if !s.begun {
		s.begun = true
		*p = capture.Packet{Time: s.startAt}
		return nil
	}
	for {
		data, info, err := s.socket.ZeroCopyReadPacketData()
		if err != nil {
			return s.heartbeat(p, err)
		}
		at := info.Timestamp.UnixNano()
		if at > s.stopAt.Load() {
			return io.EOF
		}
		s.filtered = s.filtered || at >= s.startAt
		if !s.filtered {
			continue
		}
		tags := tagBytes(data, info.Length)
		*p = capture.Packet{Data: data[tags:], Time: at, Length: info.Length - tags, Link: Link}
		if s.copies == nil || !s.copies.seen(p, info.InterfaceIndex) {
			return nil
		}
	}
}

// heartbeat follows a read that gave no packet.
func (s *source) heartbeat(p *capture.Packet, cause error) error {
	*p = capture.Packet{Time: max(time.Now().Add(-pollTimeout).UnixNano(), s.startAt)}
	if p.Time > s.stopAt.Load() {
		return io.EOF
	}
	if !errors.Is(cause, afpacket.ErrTimeout) {
		s.fail(cause)
		time.Sleep(pollTimeout) // A failed socket no longer waits, yet its last block is still to come.
	}
	return nil
}

func (s *source) fail(cause error) {
	if len(s.warnings) > 0 {
		return
	}
	what := "the interface went down or away"
	if !errors.Is(cause, afpacket.ErrPoll) {
		what = cause.Error()
	}
	s.warnings = []string{fmt.Sprintf("%s: %s, which ended the capture", s.name, what)}
	s.stop()
}

func (s *source) Stats() capture.Stats {
	_, counts, err := s.socket.SocketStats()
	if err == nil {
		s.drops.update(uint32(counts.Drops()))
	}
	return capture.Stats{Dropped: s.drops.total, DropsKnown: err == nil, Warnings: s.warnings}
}

// Close must not be called during Next, whose memory it unmaps.
func (s *source) Close() error {
	s.socket.Close()
	return nil
}
