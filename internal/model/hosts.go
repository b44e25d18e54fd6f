package model

import (
	"iter"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

const (
	// maxMachineName is the most that a credential may hold (RFC 5531, appendix A).
	maxMachineName = 255
	// unnamed is what Linux calls a machine that has no name.
	unnamed = "(none)"
)

// hosts numbers the addresses, and the further clients that share one.
type hosts struct {
	all    []host // by HostID
	byAddr map[exchange.Addr]event.HostID
}

type host struct {
	addr  exchange.Addr
	name  string // the machine name in its credentials, if it has given one
	label string // see event.Client.Name

	first, next event.HostID // the list of the clients at its address
	main        event.HostID // itself, or the client of which this is a further address
	doubtful    bool         // see event.Client

	// All its addresses as a client and as a server, the main one first. They are nil until needed.
	asClient, asServer []netip.Addr
}

func newHosts() hosts {
	return hosts{all: make([]host, 1), byAddr: map[exchange.Addr]event.HostID{}}
}

func (h *hosts) full() bool { return len(h.all) > MaxHosts }

// id returns the number of the first host at an address, which is 0 once there are too many.
func (h *hosts) id(addr *exchange.Addr) event.HostID {
	id, ok := h.byAddr[*addr]
	if !ok && !h.full() {
		id = event.HostID(len(h.all))
		h.all = append(h.all, host{addr: *addr, first: id, main: id})
		h.byAddr[*addr] = id
	}
	return id
}

// addAfter adds a client to those at an address, after the last.
func (h *hosts) addAfter(last event.HostID) event.HostID {
	id := event.HostID(len(h.all))
	h.all = append(h.all, host{addr: h.all[last].addr, first: h.all[last].first, main: id})
	h.all[last].next = id
	return id
}

// sharing yields the clients at the address of a host.
func (h *hosts) sharing(id event.HostID) iter.Seq[event.HostID] {
	return func(yield func(event.HostID) bool) {
		for id = h.all[id].first; id != 0 && yield(id); {
			id = h.all[id].next
		}
	}
}

func (h *hosts) address(id event.HostID) netip.Addr {
	if id == 0 {
		return netip.Addr{}
	}
	return h.all[id].addr.IP()
}

// joinClients takes a client whose session has shown up at another address, which had passed for another client.
func (h *hosts) joinClients(main, other event.HostID) {
	shared := h.all[h.all[other].first].next != 0 || !sameMachine(h.all[other].name, []byte(h.all[main].name))
	if other != main && !shared { // An address that others use is not its own.
		h.all[other].main = main
		h.all[main].asClient = append(h.clientAddresses(main), h.address(other))
	}
}

// joinServers takes the main addresses of two servers that are one.
func (h *hosts) joinServers(main, other event.HostID) {
	all := slices.Concat(h.serverAddresses(main), h.serverAddresses(other))
	for _, addr := range all {
		h.all[h.byAddr[addr.As16()]].asServer = all
	}
}

func (h *hosts) clientAddresses(id event.HostID) []netip.Addr {
	main := h.all[id].main
	return h.orOwn(&h.all[main].asClient, main)
}

func (h *hosts) serverAddresses(id event.HostID) []netip.Addr {
	return h.orOwn(&h.all[id].asServer, id)
}

// orOwn returns a list of addresses, which it begins with the host's own if it is empty.
func (h *hosts) orOwn(list *[]netip.Addr, id event.HostID) []netip.Addr {
	if *list == nil {
		*list = []netip.Addr{h.address(id)}
	}
	return *list
}

// christen gives a client that has no name yet the one in a call, which may be empty too.
func (h *hosts) christen(id event.HostID, name []byte) {
	own, namesakes := &h.all[id], 0
	if own.name != "" || len(name) == 0 && (own.label != "" || own.first == id) {
		return
	}
	own.name = string(name[:min(len(name), maxMachineName)])
	for other := range h.sharing(id) {
		if h.all[other].name == own.name {
			namesakes++
		}
	}
	// What is left is one word that no terminal, shell or spreadsheet acts on.
	own.label = strings.ReplaceAll(url.QueryEscape(strings.TrimPrefix(own.name, unnamed)), "+", "%20")
	if rest, found := strings.CutPrefix(own.label, "-"); found {
		own.label = "%2D" + rest
	}
	if namesakes > 1 {
		own.label += "#" + strconv.Itoa(namesakes)
	}
}

func (h *hosts) client(id event.HostID) event.Client {
	id = h.all[id].main
	own := &h.all[id]
	return event.Client{Addr: h.address(id), Name: own.label, Shared: h.all[own.first].next != 0, Doubtful: own.doubtful}
}
