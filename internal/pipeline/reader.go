package pipeline

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/system/pump"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

const (
	// Batches are large enough that waking the other goroutine costs little.
	batches       = 4
	batchMessages = 2048
	batchBytes    = 512 << 10

	// streamBatches let the reader go on emptying the kernel's ring while the analysis pauses.
	streamBatches = 24

	// maxDelay is how long the messages of a stream may wait for their batch to fill.
	maxDelay = 100 * time.Millisecond
	// cancelPackets is how many packets are read between looks at the context.
	cancelPackets = 1024
)

// status is what the reading side knows. It travels with the batches, so the
// reader and the model share nothing else.
type status struct {
	analyze.Reading // For a file, only the last batch has more than Origin.
	interrupted     bool
	err             error
}

// load is a batch with the status after its last packet.
type load struct {
	exchange.Batch
	status status
}

// reader turns packets into batches, on a goroutine of its own.
//
// A stream can keep that goroutine waiting, so a second one, watch, hands over
// part-filled batches and ends the read on cancellation. The reading goroutine
// holds mu except while it waits for a stream, so files pay for no locking.
type reader struct {
	input       Input
	maxMessages int
	loads       *pump.Pump[load]

	mu          sync.Mutex
	tracker     *exchange.Tracker
	current     *load
	status      status
	statsAreOld bool
	ended       bool
}

// startReader begins to read. The caller must take and return every load.
func startReader(ctx context.Context, input Input, progress *capture.Progress, maxMessages int) *pump.Pump[load] {
	loads := batches
	if input.Stream {
		loads = streamBatches
	}
	r := &reader{input: input, maxMessages: maxMessages, loads: pump.New[load](loads), tracker: exchange.NewTracker()}
	r.takeEmpty()
	go r.run(ctx, progress)
	if input.Stream {
		go r.watch(ctx)
	}
	return r.loads
}

func (r *reader) run(ctx context.Context, progress *capture.Progress) {
	source, err := r.input.Open(progress)
	r.mu.Lock()
	defer r.mu.Unlock()
	if err == nil {
		err = capture.Guard(r.input.String(), func() error { return r.readPackets(ctx, source) })
		r.status.Capture = source.Stats()
		err = errors.Join(err, source.Close())
	}
	r.status.err = err
	r.end()
}

func (r *reader) readPackets(ctx context.Context, source capture.Source) error {
	var p capture.Packet
	for count := 0; !r.ended; count++ {
		if count%cancelPackets == 0 && ctx.Err() != nil {
			r.status.interrupted = true
			break
		}
		if err := r.next(source, &p); r.ended || err != nil && errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		batch := &r.current.Batch
		r.tracker.Packet(&p, batch)
		heartbeat := p.Data == nil
		if heartbeat || r.statsAreOld {
			r.status.Capture, r.statsAreOld = source.Stats(), false
		}
		if heartbeat || len(batch.Messages) >= r.maxMessages || len(batch.Bytes) >= batchBytes {
			r.handOver()
		}
	}
	return nil
}

func (r *reader) next(source capture.Source, p *capture.Packet) error {
	if !r.input.Stream {
		return source.Next(p)
	}
	r.mu.Unlock()
	defer r.mu.Lock()
	return source.Next(p)
}

func (r *reader) watch(ctx context.Context) {
	ticker := time.NewTicker(maxDelay)
	defer ticker.Stop()
	for ended := false; !ended; {
		select {
		case <-ticker.C:
		case <-ctx.Done():
		}
		r.mu.Lock()
		if ctx.Err() != nil {
			r.status.interrupted = true
			r.end()
		} else if !r.ended {
			r.statsAreOld = true                 // Only the reading goroutine may ask the source.
			r.status.Health = r.tracker.Health() // It visits every connection, which is too much for each batch.
			r.handOver()
		}
		ended = r.ended
		r.mu.Unlock()
	}
}

func (r *reader) handOver() {
	r.send()
	r.takeEmpty()
}

// takeEmpty gives a batch its whole size at once. Growing it by steps would leave four times that as garbage.
func (r *reader) takeEmpty() {
	const spare = 8 // One part in so many is for the packet that fills it.
	r.current = r.loads.Empty()
	r.current.Reset()
	r.current.Messages = slices.Grow(r.current.Messages, r.maxMessages+r.maxMessages/spare)
	r.current.Bytes = slices.Grow(r.current.Bytes, batchBytes+batchBytes/spare)
}

// end hands over the last load, once.
func (r *reader) end() {
	if r.ended {
		return
	}
	r.ended = true
	if r.status.err == nil { // After an error it may have stopped half-way through a packet.
		r.tracker.Finish(r.status.Capture.End, &r.current.Batch)
		r.status.Health = r.tracker.Health()
	}
	r.send()
	r.loads.Close()
}

func (r *reader) send() {
	r.status.Origin = r.tracker.Origin()
	r.current.status, r.current.Origin = r.status, r.status.Origin
	r.loads.Send(r.current)
}
