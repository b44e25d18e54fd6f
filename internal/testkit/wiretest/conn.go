package wiretest

import (
	"encoding/binary"
	"net/netip"
	"slices"

	"github.com/nfssniff/nfssniff/internal/capture"
)

const (
	linkEthernet = 1
	protoTCP     = 6
	protoUDP     = 17

	fin = 0x01
	syn = 0x02
	rst = 0x04
	psh = 0x08
	ack = 0x10
)

// Conn is a TCP connection or a pair of UDP ports.
type Conn struct {
	// MSS is the most that one TCP segment carries. It starts at 1448.
	MSS int
	// UID and GID go into each call's AUTH_SYS credential. They start at 1000.
	UID, GID uint32
	// Machine is the credential's host name. If it is empty, calls use AUTH_NONE.
	Machine string
	// Session names the NFSv4.1 session that [Conn.Compound] uses, if any.
	Session string

	capture        *Capture
	protocol       byte
	client, server endpoint
	generation     int // replies that were due before a close are never sent
}

type endpoint struct {
	address netip.AddrPort
	seq     uint32
	ipID    uint16
}

// TCP returns a connection between two addresses such as "192.0.2.11:800". It
// is already established: call Handshake to have that captured.
func (c *Capture) TCP(client, server string) *Conn { return c.conn(protoTCP, client, server) }

// UDP returns a pair of UDP ports. A datagram is never fragmented.
func (c *Capture) UDP(client, server string) *Conn { return c.conn(protoUDP, client, server) }

func (c *Capture) conn(protocol byte, client, server string) *Conn {
	return &Conn{
		MSS: 1448, UID: 1000, GID: 1000, Machine: "client",
		capture: c, protocol: protocol,
		client: endpoint{address: netip.MustParseAddrPort(client), seq: 1_000_000},
		server: endpoint{address: netip.MustParseAddrPort(server), seq: 2_000_000},
	}
}

// SetSeq sets the next sequence number of each side.
func (c *Conn) SetSeq(client, server uint32) { c.client.seq, c.server.seq = client, server }

// Handshake sends SYN, SYN-ACK and ACK, and returns c. It takes no time.
func (c *Conn) Handshake() *Conn {
	c.segment(&c.client, &c.server, syn, nil)
	c.segment(&c.server, &c.client, syn|ack, nil)
	c.segment(&c.client, &c.server, ack, nil)
	return c
}

// Close sends a FIN each way. Replies that were due are lost.
func (c *Conn) Close() {
	c.generation++
	c.segment(&c.client, &c.server, fin|ack, nil)
	c.segment(&c.server, &c.client, fin|ack, nil)
	c.segment(&c.client, &c.server, ack, nil)
}

// Reset sends a RST from the server. Replies that were due are lost.
func (c *Conn) Reset() {
	c.generation++
	c.segment(&c.server, &c.client, rst|ack, nil)
}

// Reconnect shakes hands again on the same ports with new sequence numbers,
// whether or not the connection was closed. Replies that were due are lost.
func (c *Conn) Reconnect() {
	c.generation++
	c.SetSeq(c.client.seq+0x3000_0000, c.server.seq+0x5000_0000)
	c.Handshake()
}

// Send sends bytes from the client as they are: see [Conn.Record].
func (c *Conn) Send(data []byte) { c.send(&c.client, &c.server, data) }

// Receive sends bytes from the server as they are.
func (c *Conn) Receive(data []byte) { c.send(&c.server, &c.client, data) }

func (c *Conn) send(from, to *endpoint, data []byte) {
	if c.protocol == protoUDP {
		c.frame(from, to, slices.Concat(ports(from, to), XDR((8+len(data))<<16), data))
		return
	}
	for len(data) > c.MSS {
		c.segment(from, to, ack, data[:c.MSS])
		data = data[c.MSS:]
	}
	c.segment(from, to, psh|ack, data)
}

func ports(from, to *endpoint) []byte {
	return XDR(uint32(from.address.Port())<<16 | uint32(to.address.Port()))
}

func (c *Conn) segment(from, to *endpoint, flags uint32, data []byte) {
	const headerWords, window = 5, 0xffff
	var acknowledged uint32
	if flags&ack != 0 {
		acknowledged = to.seq
	}
	c.frame(from, to, slices.Concat(ports(from, to), XDR(from.seq, acknowledged, headerWords<<28|flags<<16|window, 0), data))
	from.seq += uint32(len(data))
	if flags&(syn|fin) != 0 {
		from.seq++
	}
}

// frame wraps a transport header and its payload. Checksums stay 0, as a host
// with checksum offload may capture them.
func (c *Conn) frame(from, to *endpoint, body []byte) {
	const hops, dontFragment = 64, 0x4000
	if len(body) > 0xffff-20 {
		panic("wiretest: the payload does not fit in one IP packet")
	}
	src, dst, protocol := from.address.Addr(), to.address.Addr(), int(c.protocol)
	from.ipID++
	etherType, ip := uint16(0x86dd), XDR(6<<28, len(body)<<16|protocol<<8|hops)
	if src.Is4() {
		etherType, ip = 0x0800, XDR(0x45<<24|(20+len(body)), uint32(from.ipID)<<16|dontFragment, hops<<24|protocol<<16)
	}
	ethernet := binary.BigEndian.AppendUint16(append(mac(dst), mac(src)...), etherType)
	data := slices.Concat(ethernet, ip, src.AsSlice(), dst.AsSlice(), body)
	c.capture.packets = append(c.capture.packets,
		capture.Packet{Data: data, Time: c.capture.now, Length: len(data), Link: linkEthernet, Notes: c.capture.Notes})
	c.capture.Notes = nil
}

func mac(host netip.Addr) []byte {
	address := host.As16()
	return append([]byte{2, 0}, address[12:]...)
}
