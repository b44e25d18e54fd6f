package ring

import (
	"encoding/binary"
	"hash/crc32"
	"time"

	"github.com/nfssniff/nfssniff/internal/capture"
)

const (
	// copySlots is far more than the packets that pass between a packet and its copy.
	copySlots = 4096
	// copyWindow allows for a queue between two interfaces, and is less than TCP
	// waits before it sends again.
	copyWindow = int64(100 * time.Millisecond)
	// copyBytes reach past the IP and TCP headers, or to a datagram's XID.
	copyBytes = 96
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// copies recognises a packet that crosses several interfaces of this host, as
// with a bridge, a bond or a VLAN. One that it has forgotten is left to the
// stream tracker, which also counts it once.
type copies [copySlots]sighting

type sighting struct {
	identity
	time      int64
	onIfindex int
}

// identity leaves out the hop limit and the header checksum, which routing changes.
type identity struct {
	start  uint64
	sum    uint32
	length int
}

// seen reports whether p has just passed another interface. The same bytes on
// the same interface were really sent twice.
func (c *copies) seen(p *capture.Packet, ifindex int) bool {
	const ipv4Addresses, ipv6Addresses = 12, 8
	if len(p.Data) < ipv4Addresses {
		return false
	}
	id, rest := identity{start: binary.BigEndian.Uint64(p.Data), length: p.Length}, ipv4Addresses
	if p.Data[0]>>4 == 6 {
		id.start, rest = id.start>>8, ipv6Addresses
	}
	id.sum = crc32.Checksum(p.Data[rest:min(len(p.Data), copyBytes)], castagnoli)
	slot := &c[id.sum%copySlots]
	if slot.identity == id && slot.onIfindex != ifindex && p.Time-slot.time < copyWindow {
		return true
	}
	*slot = sighting{id, p.Time, ifindex}
	return false
}
