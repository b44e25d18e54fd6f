package pulse

import (
	"bytes"
	"context"
	"errors"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

// quietPipe has its packets, and then nothing until release is closed.
type quietPipe struct {
	capture.Source
	release chan struct{}
}

func (q quietPipe) Next(p *capture.Packet) error {
	err := q.Source.Next(p)
	if err != nil {
		<-q.release
	}
	return err
}

func TestQuietPipeHasHeartbeatsUntilItIsEnded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sent := []capture.Packet{{Data: []byte("one"), Time: 1e9}, {Data: []byte{}, Time: 2e9}, {Data: []byte("two"), Time: 3e9}}
		pipe := quietPipe{wiretest.Source(sent), make(chan struct{})}
		defer close(pipe.release)
		ctx, end := context.WithCancel(t.Context())
		defer end()
		source := Start(ctx, func() (capture.Source, error) { return pipe, nil })
		defer source.Close()
		synctest.Wait() // the pipe has now reused the memory of each packet

		var p capture.Packet
		for i, want := range sent {
			if err := source.Next(&p); err != nil || p.Data == nil || !bytes.Equal(p.Data, want.Data) || p.Time != want.Time {
				t.Fatalf("packet %d is %+v; %v", i, p, err)
			}
		}
		const silence = 5 * time.Second
		for start := time.Now(); time.Since(start) < silence; {
			if err := source.Next(&p); err != nil || p.Data != nil || p.Time < 3e9 {
				t.Fatalf("heartbeat %+v; %v", p, err)
			}
		}
		if behind := silence - time.Duration(p.Time-3e9); behind < lag || behind > lag+interval {
			t.Errorf("the last heartbeat is %v behind", behind)
		}

		end()
		var err error
		for start := time.Now(); err == nil && time.Since(start) <= drainTime; {
			err = source.Next(&p)
		}
		if !errors.Is(err, io.EOF) {
			t.Errorf("after the end: %v", err)
		}
	})
}

func TestFailureToOpenComesFromNext(t *testing.T) {
	source := Start(t.Context(), func() (capture.Source, error) { return nil, io.ErrClosedPipe })
	defer source.Close()
	if err := source.Next(new(capture.Packet)); !errors.Is(err, io.ErrClosedPipe) {
		t.Error(err)
	}
}

// delivery is a packet's time, and when the pipe gives it. Both count from the start.
type delivery struct{ stamp, arrival time.Duration }

// latePipe has its packets at their times, and then nothing until ctx ends.
type latePipe struct {
	capture.Source
	ctx   context.Context
	start time.Time
	left  []delivery
}

const writersStart = int64(time.Hour) // Its clock is not ours.

func (l *latePipe) Next(p *capture.Packet) error {
	if len(l.left) == 0 {
		<-l.ctx.Done()
		return io.EOF
	}
	time.Sleep(l.left[0].arrival - time.Since(l.start))
	*p, l.left = capture.Packet{Data: []byte("nfs"), Time: writersStart + int64(l.left[0].stamp)}, l.left[1:]
	return nil
}

func TestHeartbeatsFollowTheWritersClock(t *testing.T) {
	const ms = time.Millisecond
	for name, c := range map[string]struct {
		packets []delivery
		behind  time.Duration // besides the lag
	}{
		"the last packet was held":   {[]delivery{{0, 10 * ms}, {100 * ms, 1010 * ms}}, 0},
		"nothing shows that it was":  {[]delivery{{0, 910 * ms}}, 900 * ms},
		"the writer has fallen back": {[]delivery{{0, 10 * ms}, {100 * ms, 3110 * ms}}, 3*time.Second - longestHold},
	} {
		synctest.Test(t, func(t *testing.T) {
			pipe := &latePipe{wiretest.Source(nil), t.Context(), time.Now(), c.packets}
			source := Start(t.Context(), func() (capture.Source, error) { return pipe, nil })
			defer source.Close()
			var p capture.Packet
			for time.Since(pipe.start) < 10*time.Second {
				if err := source.Next(&p); err != nil {
					t.Fatal(err)
				}
			}
			if off := time.Since(pipe.start) - time.Duration(p.Time-writersStart) - lag - c.behind; off < 0 || off > 2*interval {
				t.Errorf("%s: the last heartbeat is off by %v", name, off)
			}
		})
	}
}
