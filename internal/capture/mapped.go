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
	"github.com/nfssniff/nfssniff/internal/table"
)

const (
	// mapFrom is the size from which mapping a file beats reading it.
	mapFrom = 16 << 20
	// mapStep is how much of a mapping is in use at a time, which keeps the resident size small.
	mapStep = 2 << 20
	// prefetchSize covers a record's header and its packet's headers, up to RPC's.
	prefetchSize = 192
	// A packet over largePacket is most likely one of a run of full-sized ones, so the place of a later
	// header can be guessed. The one packetsAhead further on has time to arrive before it is read.
	largePacket  = 1024
	packetsAhead = 4
)

// mapping is a large plain file, shown as memory. Its packets stay in place, so their file data is never touched.
type mapping struct {
	data     []byte
	rest     []byte // the part that is unread
	progress *Progress
	counted  int64        // the bytes that progress knows of
	step     atomic.Int64 // the one in use
	ahead    sync.Mutex   // held while another core works on the other steps
}

// useMapping switches r, before its first packet, to a mapping of file if that is possible and pays.
func (r *reader) useMapping(file *os.File, leastSize int64, progress *Progress) {
	f, mappable := r.format.(interface{ inPlace(*mapping) format })
	if !mappable || r.compression.name != "" {
		return
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Size() < leastSize || info.Size() > math.MaxInt {
		return
	}
	read, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return
	}
	data, err := pages.Map(file, int(info.Size()))
	if err != nil {
		return
	}
	r.in.mapping = &mapping{data: data, rest: data[min(int(read)-r.in.Buffered(), len(data)):], progress: progress, counted: read}
	r.format = f.inPlace(r.in.mapping)
}

// peek returns the next n bytes. If there are fewer, the error is io.EOF only if there are none.
func (m *mapping) peek(n int) ([]byte, error) {
	switch {
	case n <= len(m.rest):
		return m.rest[:n], nil
	case len(m.rest) == 0:
		return nil, io.EOF
	}
	return nil, io.ErrUnexpectedEOF
}

// take returns the next record, which has n bytes.
func (m *mapping) take(n int) ([]byte, error) {
	there := min(n, len(m.rest))
	record := m.rest[:there]
	m.rest = m.rest[there:]
	table.PrefetchAll(m.rest[:min(len(m.rest), prefetchSize)])
	if guess := packetsAhead * n; n > largePacket && guess+prefetchSize <= len(m.rest) {
		table.PrefetchAll(m.rest[guess : guess+prefetchSize/2])
	}
	if step := int64(len(m.data)-len(m.rest)) / mapStep; step != m.step.Load() {
		m.moveTo(step)
	}
	if there < n {
		return nil, io.ErrUnexpectedEOF
	}
	return record, nil
}

// moveTo gives back the pages before a step, and has those after it made ready. Another
// core does that, unless it has yet to do so for an earlier step.
func (m *mapping) moveTo(step int64) {
	end := min((step+1)*mapStep, int64(len(m.data)))
	m.progress.Done.Add(end - m.counted)
	m.counted = end
	passed := m.steps(m.step.Swap(step)-4, step) // Mapping ahead may have come too late for a step.
	if !m.ahead.TryLock() {
		pages.Advise(passed, pages.Release)
		return
	}
	go func() {
		defer m.ahead.Unlock()
		pages.Advise(passed, pages.Release)
		step := m.step.Load()
		pages.Advise(m.steps(step+2, step+3), pages.WillRead) // That is so far that the reader seldom catches up.
	}()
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
