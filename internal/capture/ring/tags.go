package ring

import "encoding/binary"

// tagBytes is the size of the VLAN tags before a packet's IP header. The socket
// does not pass on the EtherType, so the bytes must tell.
func tagBytes(data []byte, length int) int {
	if len(data) <= maxTags*tagSize || fillsPacket(data, length) {
		return 0
	}
	for at := tagSize; at <= maxTags*tagSize; at += tagSize {
		switch etherType, version := binary.BigEndian.Uint16(data[at-2:]), data[at]>>4; {
		case etherType == etherIPv4 && version == 4, etherType == etherIPv6 && version == 6:
			return at
		case etherType != etherVLAN && etherType != etherQinQ && etherType != etherOldQinQ:
			return 0
		}
	}
	return 0
}

// fillsPacket reports whether data starts with an IP header that gives this length.
func fillsPacket(data []byte, length int) bool {
	switch data[0] >> 4 {
	case 4:
		return int(binary.BigEndian.Uint16(data[2:])) == length
	case 6:
		return int(binary.BigEndian.Uint16(data[4:]))+ipv6HeaderSize == length
	}
	return false
}
