package capture

import (
	"fmt"
	"slices"

	"github.com/gopacket/gopacket/pcapgo"
)

const (
	pcapHeaderSize = 24
	pcapRecordSize = 16

	pcapMicroseconds = 0xa1b2c3d4
	pcapNanoseconds  = 0xa1b23c4d
	pcapModified     = 0xa1b2cd34 // some routers write it
	modifiedExtra    = 8          // bytes between a modified record's header and its packet
)

// pcap reads a classic pcap file with pcapgo. The two share one buffer, so pcap
// can take a packet that pcapgo has refused. pcapgo_test.go shows each such case.
type pcap struct {
	in       *buffer
	reader   *pcapgo.Reader
	order    byteOrder
	modified bool
	old      bool // before version 2.4, a record may give its two lengths in the other order
}

func isPcap(magic []byte) bool {
	m := orderOf(magic, pcapMicroseconds>>24).Uint32(magic)
	return m == pcapMicroseconds || m == pcapNanoseconds || m == pcapModified
}

func openPcap(in *buffer) (format, error) {
	header, err := peek(in.Reader, pcapHeaderSize)
	if err != nil {
		return nil, err
	}
	order := orderOf(header, pcapMicroseconds>>24)
	f := &pcap{in: in, order: order, modified: order.Uint32(header) == pcapModified, old: order.Uint16(header[6:]) < 4}
	// pcapgo refuses the modified format, and every minor version but 4.
	if f.modified {
		order.standard().PutUint32(header, pcapMicroseconds)
	}
	order.standard().PutUint16(header[6:], 4)
	f.reader, err = pcapgo.NewReader(in.Reader)
	if err != nil {
		return nil, fmt.Errorf("bad pcap header: %w", err)
	}
	// A snap length can make pcapgo accept packets of up to 4 GiB. With none, it
	// leaves to next those over 256 KiB, for each of which it would allocate a copy.
	f.reader.SetSnaplen(0)
	in.offset = pcapHeaderSize
	return f, nil
}

func (f *pcap) next(p *Packet) error {
	size := pcapRecordSize
	if f.modified { // Moving the header up to the packet makes the record an ordinary one.
		size += modifiedExtra
		header, err := peek(f.in.Reader, size)
		if err != nil {
			return err
		}
		copy(header[modifiedExtra:], header)
		_, _ = f.in.Discard(modifiedExtra) // It cannot fail for bytes that peek has returned.
	}
	data, info, err := f.reader.ZeroCopyReadPacketData()
	if err != nil && info.Timestamp.IsZero() { // Not even the record's header was there.
		return err
	}
	f.in.held = max(f.in.held, cap(data))
	kept, length, damage := f.lengths(uint32(info.CaptureLength), uint32(info.Length))
	if damage != nil {
		return damage
	}
	if data == nil { // pcapgo refused the packet, or it is empty.
		data, err = f.in.take(int(kept))
	}
	if err != nil {
		return cutShort(err) // pcapgo takes a cut after a record's header for the end.
	}
	f.in.offset += int64(size + len(data))
	p.Data, p.Time = slices.Clip(data), info.Timestamp.UnixNano()
	p.Length, p.Link = int(length), uint32(f.reader.LinkType())
	return nil
}

// lengths puts right the two lengths of a record: the bytes that were kept, and those on the wire.
func (f *pcap) lengths(first, second uint32) (kept, length uint32, err error) {
	kept, length = first, max(first, second)
	if f.old {
		kept = min(first, second)
	}
	// Length 0 is the run of zeros that a crash leaves at the end of a file.
	if length == 0 || oversized(kept, length) {
		return 0, 0, sizeError(kept, length)
	}
	return kept, length, nil
}
