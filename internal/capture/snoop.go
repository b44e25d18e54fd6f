package capture

import (
	"encoding/binary"
	"fmt"
)

const (
	snoopMagic      = "snoop\x00\x00\x00"
	snoopVersion    = 2
	snoopHeaderSize = 16
	snoopRecordSize = 24
)

// snoopLinks gives the pcap link type for IEEE 802.3, Token Ring, Ethernet, FDDI and ipnet.
var snoopLinks = map[uint32]uint32{0: 1, 2: 6, 4: 1, 8: 10, 0x80000005: 226}

// snoop reads a Solaris snoop file (RFC 1761). pcapgo's reader refuses a packet
// over 4,096 bytes, such as a jumbo frame, and omits the drop count.
type snoop struct {
	in   *buffer
	link uint32
}

func openSnoop(in *buffer) (format, error) {
	b, err := peek(in.Reader, snoopHeaderSize)
	if n := min(len(b), len(snoopMagic)); string(b[:n]) != snoopMagic[:n] {
		return nil, errNotCapture
	} else if err != nil {
		return nil, err
	}
	version, medium := binary.BigEndian.Uint32(b[8:]), binary.BigEndian.Uint32(b[12:])
	if version != snoopVersion {
		return nil, fmt.Errorf("unknown snoop version %d", version)
	}
	link, ok := snoopLinks[medium]
	if !ok {
		return nil, fmt.Errorf("unknown snoop link type %d", medium)
	}
	in.offset = snoopHeaderSize
	_, err = in.Discard(snoopHeaderSize)
	return &snoop{in: in, link: link}, err
}

func (f *snoop) next(p *Packet) error {
	b, err := peek(f.in.Reader, snoopRecordSize)
	if err != nil {
		return err
	}
	order := binary.BigEndian
	length, kept, size := order.Uint32(b), order.Uint32(b[4:]), order.Uint32(b[8:])
	if oversized(kept, length) {
		return sizeError(kept, length)
	}
	end := snoopRecordSize + kept
	if size < end || size > maxBlock {
		return fmt.Errorf("a record claims %d bytes for a packet of %d", size, kept)
	}
	b, err = f.in.take(int(size))
	if err != nil {
		return err
	}
	f.in.offset += int64(size)
	f.in.stats.Dropped = max(f.in.stats.Dropped, uint64(order.Uint32(b[12:]))) // It is a running total.
	f.in.stats.DropsKnown = f.in.stats.Dropped > 0                             // A converter writes 0 for what it does not know.
	p.Data = b[snoopRecordSize:end:end]
	p.Time = int64(order.Uint32(b[16:]))*1e9 + int64(order.Uint32(b[20:]))*1e3
	p.Length, p.Link = int(max(length, kept)), f.link
	return nil
}
