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
