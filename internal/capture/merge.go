package capture

import (
	"container/heap"
	"errors"
	"fmt"
	"io"
	"slices"
)

// merger yields the packets of several captures by time. A file is open only
// from its first packet's turn to its last, so rotated files are open singly.
type merger struct {
	queue    queue
	progress *Progress
	taken    bool  // Next has returned the packet at the head of the queue
	finished Stats // of the inputs that have ended
	spool    spool

	// What the open files hold.
	descriptors, decoderMemory, bufferMemory int
}

// cursor is an input and its next packet.
type cursor struct {
	input  input
	rank   int     // among the inputs
	start  int64   // when the first packet is due
	source *reader // nil while the input waits for its turn
	turn

	// Its share of what the merger holds.
	descriptors, decoder, buffers int
}

func newMerger(inputs []input, progress *Progress) (Source, error) {
	m := &merger{progress: progress, finished: Stats{DropsKnown: true}}
	if err := m.survey(inputs); err != nil {
		return nil, errors.Join(err, m.Close())
	}
	heap.Init(&m.queue)
	progress.Total.Store(m.queue.totalSize())
	return m, nil
}

func (m *merger) Next(p *Packet) error {
	for len(m.queue) > 0 {
		head := m.queue[0]
		if !m.taken && head.packet.Data != nil {
			*p, m.taken = head.packet, true
			return nil
		}
		m.taken = false
		if err := m.advance(head); err != nil {
			return err
		}
	}
	return io.EOF
}

func (m *merger) advance(head *cursor) error {
	if head.source == nil {
		if err := m.open(head); err != nil {
			return err
		}
	}
	err := head.next(head.source)
	if errors.Is(err, io.EOF) {
		heap.Pop(&m.queue)
		return m.finish(head)
	}
	heap.Fix(&m.queue, 0)
	buffers := head.source.in.memory() + cap(head.kept)
	m.bufferMemory += buffers - head.buffers
	head.buffers = buffers
	if m.bufferMemory > maxBufferMemory {
		return named(head.input.name, fmt.Errorf("the files that overlap it in time need over %d MiB of buffers; merge fewer at once", maxBufferMemory>>20))
	}
	return err
}

// open reads c in the fastest way that the limits leave.
func (m *merger) open(c *cursor) (err error) {
	how := reading{lean: m.descriptors == maxOpenFiles}
	if m.decoderMemory+c.decoder > maxDecoderMemory {
		how, c.decoder = reading{lean: true, spool: &m.spool}, 0
	}
	if !how.lean {
		c.descriptors = 1
	}
	m.descriptors += c.descriptors
	m.decoderMemory += c.decoder
	c.source, err = c.input.open(m.progress, how)
	return err
}

func (m *merger) finish(c *cursor) error {
	m.descriptors -= c.descriptors
	m.decoderMemory -= c.decoder
	m.bufferMemory -= c.buffers
	m.finished.add(c.source.Stats())
	return c.source.Close()
}

func (m *merger) Stats() Stats {
	total := m.total()
	if more := len(total.Warnings) - maxWarnings; more > 1 {
		total.Warnings = append(slices.Clip(total.Warnings[:maxWarnings]),
			fmt.Sprintf("%d more files were damaged, cut short or unreadable.", more))
	}
	return total
}

func (m *merger) total() Stats {
	total := Stats{DropsKnown: true}
	total.add(m.finished)
	for _, c := range m.queue {
		if c.source == nil {
			total.DropsKnown = false
		} else {
			total.add(c.source.Stats())
		}
	}
	return total
}

func (s *Stats) add(other Stats) {
	s.Dropped += other.Dropped
	s.End = max(s.End, other.End)
	s.DropsKnown = s.DropsKnown && other.DropsKnown
	s.Warnings = append(s.Warnings, other.Warnings...)
	s.Notes += other.Notes
}

func (m *merger) Close() (err error) {
	m.finished = m.total()
	for _, c := range m.queue {
		if c.source != nil {
			err = errors.Join(err, c.source.Close())
		}
	}
	m.queue = nil
	return errors.Join(err, m.spool.close())
}

// queue is a heap of cursors, the earliest first.
type queue []*cursor

func (q queue) Len() int      { return len(q) }
func (q queue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(c any)   { *q = append(*q, c.(*cursor)) }

func (q queue) Less(i, j int) bool {
	a, b := q[i], q[j]
	if a.due != b.due {
		return a.due < b.due
	}
	// A rotation can fall within one tick of the clock, so the older file goes first.
	return a.start < b.start || a.start == b.start && a.rank < b.rank
}

func (q *queue) Pop() any {
	last := len(*q) - 1
	c := (*q)[last]
	(*q)[last], *q = nil, (*q)[:last]
	return c
}
