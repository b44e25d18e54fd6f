package capture

import (
	"encoding/binary"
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
	modified bool
	old      bool // before version 2.4, a record may give its two lengths in the other order
}

// byteOrder returns the order of a magic number, given its most significant byte.
func byteOrder(magic []byte, top byte) binary.ByteOrder {
	if magic[0] == top {
		return binary.BigEndian
	}
	return binary.LittleEndian
}

func isPcap(magic []byte) bool {
	m := byteOrder(magic, pcapMicroseconds>>24).Uint32(magic)
	return m == pcapMicroseconds || m == pcapNanoseconds || m == pcapModified
}

func openPcap(in *buffer) (format, error) {
	header, err := peek(in.Reader, pcapHeaderSize)
	if err != nil {
		return nil, err
	}
	order := byteOrder(header, pcapMicroseconds>>24)
	f := &pcap{in: in, modified: order.Uint32(header) == pcapModified, old: order.Uint16(header[6:]) < 4}
	// pcapgo refuses the modified format, and every minor version but 4.
	if f.modified {
		order.PutUint32(header, pcapMicroseconds)
	}
	order.PutUint16(header[6:], 4)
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
	kept, length := uint32(info.CaptureLength), uint32(info.Length)
	if f.old && kept > length {
		kept, length = length, kept
	}
	length = max(length, kept)
	// Length 0 is the run of zeros that a crash leaves at the end of a file.
	if length == 0 || oversized(kept, length) {
		return sizeError(kept, length)
	}
	if data == nil || f.in.mapping != nil { // pcapgo refused the packet, it is empty, or it stays in place.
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
