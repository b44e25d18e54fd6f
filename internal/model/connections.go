package model

import (
	"bytes"
	"hash/maphash"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/table"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// maxSharing is how many clients are told apart at one address. Further ones count as its last.
const maxSharing = 1 << 10

// connections tells whose each connection is. An address may be that of many clients, as behind
// NAT, and one client may have several. But a connection has only one, so its first calls decide.
type connections struct {
	hosts  *hosts
	trunks *trunks
	rows   table.Rows[connection] // by the messages' Connection

	claims   sideTable[claimKey, uint64]
	sessions sideTable[sessionKey, route]
	openings sideTable[opening, bool]
	crowds   sideTable[route, *crowd]
}

type connection struct {
	ends [2]exchange.Addr // of the client and the server
	route
	session [16]byte // the latest that it has used
	named   bool     // It has shown a machine name.
	claimed bool     // It has shown an NFSv4 identity.
	member
}

// claimKey is one kind of NFSv4 identity of one client. A client has only one value of each at a time.
type claimKey struct {
	route
	claimKind
}

type claimKind struct {
	minor   uint32
	session bool // or else the owner by which the client names itself
}

// claim is the identity that a call shows. Its value is 0 if there is none.
type claim struct {
	claimKind
	value uint64
}

// sessionKey is a session as used from one address, or from any if that is 0.
type sessionKey struct {
	session uint64
	address event.HostID
}

// opening is the first call of a connection in a session.
type opening struct {
	session uint64
	xid     uint32
}

// of returns the hosts of a call.
func (t *connections) of(msg *exchange.Message, call *decode.Call) route {
	client, server, callback := &msg.Caller, &msg.Callee, call.Callback()
	if callback {
		client, server = server, client
	}
	c := t.rows.At(msg.Connection)
	if msg.Flags&exchange.Opens != 0 || c.ends[0] != *client || c.ends[1] != *server {
		*c = connection{ends: [2]exchange.Addr{*client, *server}}
		c.client, c.server = t.hosts.id(client), t.hosts.id(server)
		c.client = t.hosts.all[c.client].main
		t.trunks.uses(c.route)
	}
	if callback || c.client == 0 {
		return c.route
	}
	session := sessionOf(call)
	if !c.named && call.Auth == decode.AuthSys || session != nil && !bytes.Equal(session, c.session[:]) || call.Main().ClientOwner() != nil {
		t.identify(c, call, session)
	}
	if session == nil && call.Program == decode.NFS && call.Main().Kind != decode.KindSession {
		t.count(c)
	}
	return c.route
}

// sessionOf returns the NFSv4.1 session that a call uses, or that its reply has made, or nil.
func sessionOf(call *decode.Call) []byte {
	if first := &call.Ops[0]; first.Kind == decode.KindSession {
		return first.Token()
	}
	return nil
}

// identify takes a call that shows more of its client than the connection has so far.
func (t *connections) identify(c *connection, call *decode.Call, session []byte) {
	name, shown := call.Machine(), claimOf(call)
	rejoined := session != nil && t.rejoin(c, opening{shown.value, call.XID}, name)
	if !rejoined && !c.claimed {
		c.client = t.choose(c, name, shown)
	}
	t.hosts.christen(c.client, name)
	t.trunks.uses(c.route)
	copy(c.session[:], session)
	c.named, c.member = call.Auth == decode.AuthSys, member{}
	if shown.value != 0 {
		c.claimed = true
		t.record(c.route, t.hosts.id(&c.ends[0]), shown)
	}
}

func claimOf(call *decode.Call) claim {
	if session := sessionOf(call); session != nil {
		return claim{claimKind{call.Minor, true}, maphash.Bytes(nameSeed, session)}
	}
	if owner := call.Main().ClientOwner(); owner != nil {
		return claim{claimKind{call.Minor, false}, maphash.Bytes(nameSeed, owner)}
	}
	return claim{}
}

// record notes an identity that a client has shown at an address.
func (t *connections) record(r route, address event.HostID, shown claim) {
	t.claims.put(claimKey{r, shown.claimKind}, shown.value)
	if shown.session {
		t.sessions.put(sessionKey{shown.value, address}, r)
		t.sessions.put(sessionKey{session: shown.value}, r)
	}
}

// created takes the reply that gives a client its session, which it may first use on another connection.
func (t *connections) created(h *held, call *decode.Call) {
	t.record(route{h.Client, h.Server}, t.hosts.all[h.Client].first, claimOf(call))
}

// rejoin gives a connection to the client whose session it uses, and reports whether there is one.
// A session has one client and one server, whatever their addresses (RFC 8881, section 2.10.5).
func (t *connections) rejoin(c *connection, first opening, name []byte) bool {
	address, repeated := t.hosts.id(&c.ends[0]), t.openings[first]
	t.openings.put(first, true)
	known, ok := t.sessions[sessionKey{first.session, address}]
	if !ok {
		// Trunking across two networks changes both addresses. A capture that holds
		// copies of one client does too, but there each copy sends the same calls.
		known, ok = t.sessions[sessionKey{session: first.session}]
		ok = ok && known.server != c.server && !repeated
	}
	if !ok || !sameMachine(t.hosts.all[known.client].name, name) {
		return false
	}
	t.hosts.joinClients(known.client, c.client)
	t.trunks.join(known.server, c.server)
	c.client = known.client
	return true
}

// choose returns the client at a connection's address that has this name and identity, and adds it if need be.
func (t *connections) choose(c *connection, name []byte, shown claim) event.HostID {
	var free, last event.HostID
	sharing := 0
	for id := range t.hosts.sharing(t.hosts.id(&c.ends[0])) {
		last, sharing = id, sharing+1
		if !sameMachine(t.hosts.all[id].name, name) {
			continue
		}
		id = t.hosts.all[id].main
		value, taken := t.claims[claimKey{route{id, c.server}, shown.claimKind}]
		if shown.value == 0 || value == shown.value {
			return id
		}
		if !taken && free == 0 {
			free = id
		}
	}
	switch {
	case free != 0:
		return free
	case sharing == maxSharing || t.hosts.full():
		t.hosts.all[last].doubtful = true
		return last
	}
	return t.hosts.addAfter(last)
}

// sameMachine reports whether two names can be of one machine, whose programs may differ in case and in adding its domain.
func sameMachine(known string, name []byte) bool {
	short, long := []byte(known), name[:min(len(name), maxMachineName)]
	if len(short) > len(long) {
		short, long = long, short
	}
	return len(short) == 0 || bytes.EqualFold(short, long[:len(short)]) && (len(long) == len(short) || long[len(short)] == '.')
}

// at returns the hosts of the connection that a message is about, as far as they are known.
func (t *connections) at(msg *exchange.Message) route {
	if c := t.rows.At(msg.Connection); c.ends == [2]exchange.Addr{msg.Caller, msg.Callee} {
		return c.route
	}
	return route{t.hosts.id(&msg.Caller), t.hosts.id(&msg.Callee)}
}
