package capture

import "encoding/binary"

// byteOrder is that of a file. Unlike binary.ByteOrder, it costs no call for each number.
type byteOrder struct{ big bool }

// orderOf returns the order of a magic number, given its most significant byte.
func orderOf(magic []byte, top byte) byteOrder { return byteOrder{magic[0] == top} }

func (o byteOrder) Uint32(b []byte) uint32 {
	if o.big {
		return binary.BigEndian.Uint32(b)
	}
	return binary.LittleEndian.Uint32(b)
}

func (o byteOrder) Uint16(b []byte) uint16 { return o.standard().Uint16(b) }
func (o byteOrder) Uint64(b []byte) uint64 { return o.standard().Uint64(b) }

func (o byteOrder) standard() binary.ByteOrder {
	if o.big {
		return binary.BigEndian
	}
	return binary.LittleEndian
}
