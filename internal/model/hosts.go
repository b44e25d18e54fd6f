package model

import (
	"encoding/binary"
	"net/netip"

	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// client is the state of one host as a client. All its connections are one client.
type client struct {
	queue  queue // held events that have not yet entered the sweep
	active bool  // it is in Engine.active
	waits
	uncached uncachedEvidence

	verifierKey verifierKey // with verifier, the last entry of Engine.verifiers that it used
	verifier    uint64
}

type host struct {
	addr   exchange.Addr
	client *client
}

// hosts numbers the addresses.
type hosts struct {
	all    []host
	byAddr map[exchange.Addr]HostID
	recent [1 << 10]HostID // spares most look-ups in byAddr
}

func newHosts() hosts {
	return hosts{all: make([]host, 1), byAddr: map[exchange.Addr]HostID{}}
}

func recentSlot(addr *exchange.Addr) uint32 {
	return binary.BigEndian.Uint32(addr[12:]) * 0x9e3779b1 >> 22
}

// recentID is a guess at id that adds no host.
func (h *hosts) recentID(addr *exchange.Addr) HostID { return h.recent[recentSlot(addr)] }

func (h *hosts) id(addr *exchange.Addr) HostID {
	recent := &h.recent[recentSlot(addr)]
	if *recent != 0 && h.all[*recent].addr == *addr {
		return *recent
	}
	id, ok := h.byAddr[*addr]
	if !ok && len(h.all) <= MaxHosts {
		id = HostID(len(h.all))
		h.all = append(h.all, host{addr: *addr})
		h.byAddr[*addr] = id
	}
	*recent = id
	return id
}

func (h *hosts) client(id HostID) *client {
	if h.all[id].client == nil {
		h.all[id].client = new(client)
	}
	return h.all[id].client
}

// Host returns a host's address. It is invalid for host 0.
func (e *Engine) Host(id HostID) netip.Addr {
	if id == 0 {
		return netip.Addr{}
	}
	return e.hosts.all[id].addr.IP()
}
