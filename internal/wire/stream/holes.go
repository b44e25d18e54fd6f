package stream

// hole is a range of sequence numbers that was given up.
type hole struct {
	from, to uint32
	counted  bool // in Counts.LostBytes
}

// Acknowledged takes the peer's ACK. What the peer has, and the capture has
// not, the capture lost.
func (h *Half) Acknowledged(ack uint32, now int64) {
	if ack == h.acked || !h.started || int32(ack-h.next) > maxAhead {
		return
	}
	h.acked, h.active = ack, now
	h.skipAcknowledged()
}

func (h *Half) skipAcknowledged() {
	for len(h.held) > 0 && !after(h.held[0].seq, h.acked) {
		h.skipHole()
	}
}

// tailLost reports whether the peer has acknowledged bytes after the last ones
// captured. One byte does not count, because a FIN takes a sequence number.
func (h *Half) tailLost() bool {
	return after(h.acked, h.next+1) && len(h.held) == 0 && h.mode != skimming
}

// skipHole gives up the hole before the first held piece.
func (h *Half) skipHole() {
	h.skipTo(h.held[0].seq)
	h.release()
}

func (h *Half) skipTo(seq uint32) {
	lost := hole{from: h.next, to: seq}
	h.next = seq
	h.gap(int(lost.to-lost.from), nil)
	if h.proven {
		lost.counted = true
		h.shared.Holes++
		h.shared.LostBytes += uint64(lost.to - lost.from)
	}
	h.remember(lost)
}

func (h *Half) remember(lost hole) {
	copy(h.holes[1:], h.holes[:])
	h.holes[0] = lost
}

// readLate searches the part of a piece that falls in a hole already given up.
// It reports whether there was such a part.
func (h *Half) readLate(p piece) bool {
	for i, lost := range h.holes {
		if lost.from == lost.to || h.next-lost.from > maxBehind || !after(p.end(), lost.from) || !after(lost.to, p.seq) {
			continue
		}
		if after(lost.from, p.seq) {
			p.trimTo(lost.from)
		}
		room := int(lost.to - p.seq)
		p.data = p.data[:min(len(p.data), room)]
		p.missing = min(p.missing, room-len(p.data))
		h.fill(i, p.seq, p.end())

		late := &h.shared.late
		late.Init(h.shared, h.sink)
		late.next, late.acked = p.seq, p.seq
		late.deliver(&p)
		late.acked = late.next
		late.Flush()
		return true
	}
	return false
}

// fill takes a range out of hole i, so that a copy of it is not read again.
func (h *Half) fill(i int, from, to uint32) {
	lost := h.holes[i]
	if lost.counted {
		h.shared.LostBytes -= uint64(to - from)
		if from == lost.from && to == lost.to {
			h.shared.Holes--
		}
	}
	if from == lost.from {
		h.holes[i].from = to
		return
	}
	h.holes[i].to = from
	if to != lost.to {
		h.remember(hole{from: to, to: lost.to, counted: lost.counted})
	}
}
