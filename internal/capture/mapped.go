package capture

import (
	"fmt"
	"io"
	"math"
	"os"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/nfssniff/nfssniff/internal/system/pages"
)

const (
	// mapFrom is the size from which mapping a file beats reading it.
	mapFrom = 16 << 20
	// mapStep is how much of a mapping is in use at a time.
	mapStep = 2 << 20
)

// mapping is an uncompressed pcap or snoop file that a window shows in place. Its
// packets' file data is then never touched.
type mapping struct {
	data     []byte
	progress *Progress
	step     atomic.Int64 // the one in use
	ahead    sync.Mutex   // held while another core maps the steps after it
}

// moveTo gives back the pages before a step, and has those after it made ready.
func (m *mapping) moveTo(step int64) {
	pages.Release(m.steps(m.step.Swap(step)-4, step)) // mapping ahead may have come too late for a step
	if m.ahead.TryLock() {
		go func() {
			defer m.ahead.Unlock()
			step := m.step.Load()
			pages.WillRead(m.steps(step+2, step+3)) // far enough that the reader seldom catches up
		}()
	}
}

func (m *mapping) steps(from, to int64) []byte {
	size := int64(len(m.data))
	return m.data[min(max(from, 0)*mapStep, size):min(to*mapStep, size)]
}

func (m *mapping) close() {
	m.ahead.Lock()
	defer m.ahead.Unlock()
	pages.Unmap(m.data)
}

// useMapping switches r to a mapping of file, if that is possible and pays.
func (r *reader) useMapping(file *os.File, progress *Progress) {
	if _, edits := r.format.(*pcapng); edits { // it rewrites blocks for pcapgo, and a mapping is read-only
		return
	}
	info, err := file.Stat()
	if err != nil || r.compression.name != "" || !info.Mode().IsRegular() || info.Size() < mapFrom || info.Size() > math.MaxInt {
		return
	}
	if data, err := pages.Map(file, int(info.Size())); err == nil {
		w := r.in
		w.mapping = &mapping{data: data, progress: progress}
		w.buf, w.start, w.end, w.base, w.err = data, int(w.offset()), int(w.base)+w.end, 0, nil
	}
}

// slide is fill for a window on a mapping.
func (w *window) slide(n int) ([]byte, error) {
	m := w.mapping
	end := w.start + min(n, len(m.data)-w.start)
	m.moveTo(int64(w.start / mapStep))
	end += min(mapStep-end%mapStep, len(m.data)-end)
	m.progress.Done.Add(int64(end - w.end))
	switch w.end = end; {
	case w.end-w.start >= n:
		return w.buf[w.start : w.start+n], nil
	case w.end > w.start:
		return w.buf[w.start:w.end], io.ErrUnexpectedEOF
	}
	return nil, io.EOF
}

// Guard runs read, which takes packets from the named input. A mapped file that is
// cut or becomes unreadable meanwhile would crash the program; Guard returns an error.
func Guard(name string, read func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		switch cause := recover(); cause.(type) {
		case nil:
		case interface{ Addr() uintptr }:
			err = fmt.Errorf("%s: the file was cut, or its disk failed, while it was being read", name)
		default:
			panic(cause)
		}
	}()
	return read()
}
