package follow

import "encoding/binary"

// The two ends of a connection.
const (
	client = iota
	server
)

const (
	markSize     = 4
	lastFragment = 1 << 31 // RFC 5531, section 11
)

// connection finds out whether the packets that a trial has of it hold all its data.
type connection struct {
	port    uint16
	tcp     bool
	hasData bool
	lacks   bool
	sides   [2]side
}

type side struct {
	heard    bool
	numbered bool   // next is known
	next     uint32 // the sequence number of the next byte
	owed     int    // the bytes that the current fragment still lacks
	open     bool   // the current record has further fragments
}

// isWhole reports whether no data is missing. The filter passes the start of every record, so nothing can have
// passed unseen after a whole one. Bare ACKs do not pass, and if the server sent only those, later stages would
// take it that the capture lacks that direction.
func (c *connection) isWhole() bool {
	if !c.tcp {
		return !c.lacks
	}
	return !c.lacks && c.sides[server].heard && c.sides[client].betweenRecords() && c.sides[server].betweenRecords()
}

func (c *connection) take(seg *segment, sender int) {
	c.hasData = c.hasData || len(seg.payload) > 0
	c.lacks = c.lacks || seg.cut
	if !c.tcp {
		return
	}
	own, peer := &c.sides[sender], &c.sides[1-sender]
	own.heard = true
	seq := seg.seq
	if seg.flags&syn != 0 {
		seq++
	}
	switch {
	case seg.flags&ack != 0 && peer.ahead(seg.ack) > 1: // A FIN takes one number.
		c.lacks = true
	case len(seg.payload) == 0:
		c.lacks = c.lacks || own.ahead(seq) > 1
	default: // Data that was sent again counts too, as the ACK that ended the trouble may be missing.
		c.lacks = c.lacks || own.ahead(seq) != 0 || !own.read(seg.payload)
	}
}

// ahead returns how far a sequence number is past the data so far. The first that it gets marks the start.
func (s *side) ahead(seq uint32) int32 {
	if !s.numbered {
		s.numbered, s.next = true, seq
	}
	return int32(seq - s.next)
}

// read follows the record marks through data. It fails if a segment ends inside one.
func (s *side) read(data []byte) bool {
	s.next += uint32(len(data))
	for len(data) > s.owed {
		data = data[s.owed:]
		if len(data) < markSize {
			return false
		}
		mark := binary.BigEndian.Uint32(data)
		s.owed, s.open = int(mark&^lastFragment), mark&lastFragment == 0
		data = data[markSize:]
	}
	s.owed -= len(data)
	return true
}

func (s *side) betweenRecords() bool { return s.owed == 0 && !s.open }
