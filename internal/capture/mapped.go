package capture

import (
	"bufio"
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

// mapping is a large plain pcap file, shown as memory. pcapgo would copy every
// packet, so Read gives it only a record's header, and take then returns the
// packet in place. The file data in a packet is never touched.
type mapping struct {
	data     []byte
	rest     []byte // the part that is unread
	atPacket bool   // Read has given a header, and take has yet to give its packet
	progress *Progress
	counted  int64        // the bytes that progress knows of
	step     atomic.Int64 // the one in use
	ahead    sync.Mutex   // held while another core works on the other steps
}

// useMapping switches r, before its first packet, to a mapping of file if that is possible and pays.
func (r *reader) useMapping(file *os.File, progress *Progress) {
	f, isPcap := r.format.(*pcap)
	if !isPcap || f.modified || r.compression.name != "" {
		return
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Size() < mapFrom || info.Size() > math.MaxInt {
		return
	}
	data, err := pages.Map(file, int(info.Size()))
	if err != nil {
		return
	}
	r.in.mapping = &mapping{data: data, rest: data[pcapHeaderSize:], progress: progress, counted: int64(pcapHeaderSize + r.in.Buffered())}
	*r.in.Reader = *bufio.NewReaderSize(r.in.mapping, pcapRecordSize) // One so small passes every read on.
}

// Read gives the next record's header, and then io.EOF until take is called.
func (m *mapping) Read(p []byte) (int, error) {
	if m.atPacket || len(m.rest) == 0 {
		return 0, io.EOF
	}
	n := copy(p[:pcapRecordSize], m.rest)
	m.rest, m.atPacket = m.rest[n:], true
	return n, nil
}

func (m *mapping) take(n int) ([]byte, error) {
	there := min(n, len(m.rest))
	packet := m.rest[:there]
	m.rest, m.atPacket = m.rest[there:], false
	table.PrefetchAll(m.rest[:min(len(m.rest), prefetchSize)])
	if guess := packetsAhead * (pcapRecordSize + n); n > largePacket && guess+prefetchSize <= len(m.rest) {
		table.PrefetchAll(m.rest[guess : guess+prefetchSize/2])
	}
	if step := int64(len(m.data)-len(m.rest)+pcapRecordSize) / mapStep; step != m.step.Load() {
		m.moveTo(step)
	}
	if there < n {
		return nil, io.ErrUnexpectedEOF
	}
	return packet, nil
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
