package model

import (
	"encoding/binary"
	"net/netip"

	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// hosts numbers the addresses. All the connections from one address are one client.
type hosts struct {
	all    []exchange.Addr // by HostID
	byAddr map[exchange.Addr]event.HostID
	recent [1 << 10]event.HostID // It spares most look-ups in byAddr.
}

func newHosts() hosts {
	return hosts{all: make([]exchange.Addr, 1), byAddr: map[exchange.Addr]event.HostID{}}
}

// id returns an address's number, which is 0 once there are too many.
func (h *hosts) id(addr *exchange.Addr) event.HostID {
	recent := &h.recent[binary.BigEndian.Uint32(addr[12:])*0x9e3779b1>>22]
	if *recent != 0 && h.all[*recent] == *addr {
		return *recent
	}
	id, ok := h.byAddr[*addr]
	if !ok && len(h.all) <= MaxHosts {
		id = event.HostID(len(h.all))
		h.all = append(h.all, *addr)
		h.byAddr[*addr] = id
	}
	*recent = id
	return id
}

func (h *hosts) address(id event.HostID) netip.Addr {
	if id == 0 {
		return netip.Addr{}
	}
	return h.all[id].IP()
}
