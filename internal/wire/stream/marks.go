package stream

import "encoding/binary"

// Record marking is RFC 5531, section 11.
const (
	markSize     = 4
	lastFragment = 1 << 31
)

// marks is the state that follows record marks.
type marks struct {
	body      body
	left      int    // bytes still to come in this fragment
	mark      uint32 // this fragment's, or as much of the next as has come
	markBytes uint8  // markSize while in a fragment
	inRecord  bool
}

// doubt is the state of marks that are followed on the strength of one header.
// It ends when a record ends with its segment, or leads to one in a later packet.
type doubt struct {
	frame  uint64 // with xid, of the latest doubtful record; 0 before the first
	xid    uint32
	active bool
}

func word(b []byte, at int) uint32 { return binary.BigEndian.Uint32(b[at:]) }

// follow reads records from data, which ends before sequence number end. If they turn
// out not to be records, it leaves the following mode and returns the rest.
func (h *Half) follow(data []byte, end uint32, at Stamp) []byte {
	for len(data) > 0 && h.mode == following {
		if !h.inRecord {
			place := Place{Seq: end - uint32(len(data))}
			if size := wholeRecord(data); size > 0 && h.proven && !h.doubt.active {
				h.shared.Message(h.sink, data[markSize:markSize+size], 0, at, at, place)
				data = data[markSize+size:]
				continue
			}
			h.inRecord, h.body = true, body{first: at, last: at, place: place, want: headerStep}
		}
		h.body.touch(at)
		if h.markBytes < markSize {
			data = h.readMark(data)
		} else {
			data = h.readFragment(data)
		}
		if h.markBytes == markSize && h.left == 0 {
			h.endFragment(len(data) == 0 && !h.snapped)
		}
	}
	return data
}

// wholeRecord returns the size of the one-fragment record that data starts
// with, or 0 if data does not hold all of one.
func wholeRecord(data []byte) int {
	if len(data) < markSize+headSize {
		return 0
	}
	size := word(data, 0) ^ lastFragment
	if size < headSize || size > MaxRecord || int(size) > len(data)-markSize || !plausible(data[markSize:]) {
		return 0
	}
	return int(size)
}

func (h *Half) readMark(data []byte) []byte {
	for ; h.markBytes < markSize && len(data) > 0; data = data[1:] {
		h.mark = h.mark<<8 | uint32(data[0])
		h.markBytes++
	}
	if h.markBytes == markSize {
		h.left = int(h.mark &^ lastFragment)
		// An empty fragment may end a record. Anywhere else it is a run of zeros.
		if h.mark == 0 || h.left > MaxRecord-h.body.size {
			h.derail()
		} else {
			h.body.size += h.left
			if h.shared.KeepMarks {
				h.body.place.add(h.mark)
			}
		}
	}
	return data
}

func (p *Place) add(mark uint32) {
	if (mark&lastFragment == 0 || p.Marks != nil) && len(p.Marks) < maxKeptMarks {
		p.Marks = append(p.Marks, mark)
	}
}

func (h *Half) readFragment(data []byte) []byte {
	n := min(h.left, len(data))
	b := &h.body
	unchecked := len(b.kept) < headSize
	if unchecked {
		n = min(n, headSize-len(b.kept))
	}
	b.add(h.shared, h.sink, data[:n])
	h.left -= n
	switch {
	case !unchecked || len(b.kept) != headSize:
	case !plausible(b.kept):
		h.derail()
	case h.doubt.active && h.doubt.frame != 0 && h.doubt.frame != b.first.Frame:
		h.doubt.active = false
		h.sink.Confirm(h.doubt.xid)
	}
	return data[n:]
}

func (h *Half) endFragment(endsSegment bool) {
	if h.mark&lastFragment == 0 {
		h.mark, h.markBytes = 0, 0
		return
	}
	h.doubt.active = h.doubt.active && !endsSegment
	if !h.endRecord() && !h.proven {
		h.mode = skimming
	}
}

// endRecord delivers the record as far as it has come, if it can be one.
func (h *Half) endRecord() bool {
	b := &h.body
	if !h.proven && identifiable(b.kept) && probe(b.kept) != no {
		h.prove()
	}
	b.doubtful = h.doubt.active
	if b.doubtful && identifiable(b.kept) {
		h.doubt.frame, h.doubt.xid = b.first.Frame, word(b.kept, 0)
	}
	ok := h.proven && b.emit(h.shared, h.sink)
	if !ok {
		h.sink.Lost()
	}
	h.shared.buffers.put(b.kept)
	h.marks = marks{}
	return ok
}

func (h *Half) prove() {
	if !h.proven {
		h.proven = true
		h.shared.PassedBytes += uint64(h.passed)
	}
}

// breakOff ends a record whose rest, and with it the next mark, is lost.
func (h *Half) breakOff() {
	if h.inRecord {
		h.body.lose(h.shared, h.sink, h.left)
		h.body.cut = h.body.cut || h.markBytes < markSize || h.mark&lastFragment == 0
		h.endRecord()
	}
	h.mode, h.doubt = searching, doubt{}
}

// derail handles bytes that cannot be what the marks promised.
func (h *Half) derail() {
	h.left = 0
	h.breakOff()
	if !h.proven {
		h.mode = skimming
	}
}

// gap passes over n bytes that the capture does not have. The stamp is that of
// the packet that carried them, if it is known.
func (h *Half) gap(n int, at *Stamp) {
	h.scan(true)
	if h.mode == following && h.markBytes == markSize {
		if at != nil {
			h.body.touch(*at)
			h.body.snapped = true
		}
		inside := min(n, h.left)
		h.body.lose(h.shared, h.sink, inside)
		h.left, n = h.left-inside, n-inside
		if h.left == 0 {
			h.endFragment(at != nil && n == 0)
		}
	}
	if n > 0 && h.mode != skimming {
		h.breakOff()
		h.sink.Lost()
	}
}

// dataAhead is how many of the next bytes are known to be of no use.
func (h *Half) dataAhead() int {
	if h.body.cut {
		return h.left
	}
	return min(h.left, h.body.skip)
}
