package capture

import (
	"io"

	"github.com/nfssniff/nfssniff/internal/system/pump"
)

// chunksAhead lets a decompressor work on while the analysis has its core.
const chunksAhead = 8

// chunk is the outcome of one read.
type chunk struct {
	data []byte
	err  error
}

// readAhead runs a reader on a goroutine of its own, and closes it there.
type readAhead struct {
	chunks  *pump.Pump[chunk]
	current *chunk
	unread  []byte // the rest of current
}

func newReadAhead(r io.ReadCloser) *readAhead {
	a := &readAhead{chunks: pump.New[chunk](chunksAhead)}
	go a.run(r)
	return a
}

func (a *readAhead) run(r io.ReadCloser) {
	defer r.Close() // A decompressor only repeats the error of Read.

	size := leanReadSize // It grows with the input, so that a small file costs little.
	for c := a.chunks.Empty(); c != nil; c = a.chunks.Empty() {
		if cap(c.data) <= size/2 {
			c.data = make([]byte, size)
		}
		n, err := r.Read(c.data[:cap(c.data)])
		c.data, c.err = c.data[:n], err
		a.chunks.Send(c)
		if err != nil {
			return
		}
		size = min(size+n, readSize)
	}
}

func (a *readAhead) Read(p []byte) (int, error) {
	for len(a.unread) == 0 {
		if a.current != nil {
			if a.current.err != nil {
				return 0, a.current.err
			}
			a.chunks.Return(a.current)
		}
		a.current = <-a.chunks.Full()
		a.unread = a.current.data
	}
	n := copy(p, a.unread)
	a.unread = a.unread[n:]
	return n, nil
}

// Close does not wait for the goroutine, which a quiet pipe may be holding up.
func (a *readAhead) Close() error {
	a.chunks.Stop()
	return nil
}
