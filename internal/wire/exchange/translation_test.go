package exchange

import (
	"encoding/binary"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

// Offsets in an Ethernet frame with IPv4.
const ttlAt, sourceAt, destinationAt, portsAt = 22, 26, 30, 34

// nat describes a host that forwards between the client and the server, and how a capture on it tells its two sides apart.
type nat struct {
	client, server byte   // It adds these to the addresses, on the server's side.
	port           uint16 // and this to the client's port
	mark           func(p *capture.Packet, outgoing bool)
	delay          time.Duration
}

func byTTL(p *capture.Packet, outgoing bool) {
	if outgoing {
		p.Data[ttlAt]--
	}
}

func cooked(link uint32, header func(outgoing byte) []byte) func(*capture.Packet, bool) {
	return func(p *capture.Packet, outgoing bool) {
		p.Data = append(header(map[bool]byte{true: 4}[outgoing]), p.Data[14:]...)
		p.Link, p.Length = link, len(p.Data)
	}
}

var (
	byDirection = cooked(113, func(outgoing byte) []byte { return []byte{1: outgoing, 14: 8, 15: 0} })
	byInterface = cooked(276, func(outgoing byte) []byte { return []byte{0: 8, 7: outgoing, 19: 0} })
)

func (n nat) capture(all packets) (both packets) {
	for _, near := range all {
		near.Data = slices.Clone(near.Data)
		far := near
		far.Data = slices.Clone(near.Data)
		first, second, clientAt, serverAt, portAt := &near, &far, sourceAt, destinationAt, portsAt
		if near.Data[sourceAt+3] == 1 {
			first, second, clientAt, serverAt, portAt = &far, &near, destinationAt, sourceAt, portsAt+2
		}
		far.Data[clientAt+3] += n.client
		far.Data[serverAt+3] += n.server
		binary.BigEndian.PutUint16(far.Data[portAt:], binary.BigEndian.Uint16(far.Data[portAt:])+n.port)
		n.mark(first, false)
		n.mark(second, true)
		second.Time += int64(n.delay)
		both = append(both, *first, *second)
	}
	slices.SortStableFunc(both, func(a, b capture.Packet) int { return int(a.Time - b.Time) })
	return both
}

// census counts the calls by how they ended and by their hosts.
func (r *result) census() string {
	counts := map[string]int{}
	for _, m := range r.Messages {
		if m.Kind == Reply || m.Kind == NoReply || m.Kind == Outage {
			counts[fmt.Sprint(m.Caller[15], ">", m.Callee[15], map[Kind]string{NoReply: " lost", Outage: " outage"}[m.Kind])]++
		}
	}
	return fmt.Sprint(counts, " on ", r.health.TCPConnections+r.health.UDPConnections)
}

func twentyCalls(conn func(*wiretest.Capture) *wiretest.Conn) packets {
	c := wiretest.New()
	for n, to := 0, conn(c); n < 20; n++ {
		getattr(to)
		c.Sleep(time.Second)
	}
	return c.Packets()
}

func overTCP(c *wiretest.Capture) *wiretest.Conn { return c.TCP(client, server).Handshake() }

func TestPacketsBeforeAndAfterNATCountOnce(t *testing.T) {
	const once, twice = "map[11>1:20] on 1", "map[11>1:20 12>1:20] on 2"
	tcp := twentyCalls(overTCP)
	udp := twentyCalls(func(c *wiretest.Capture) *wiretest.Conn { return c.UDP(client, server) })
	for name, c := range map[string]struct {
		all  packets
		want string
	}{
		"destination NAT":                {nat{server: 1, mark: byDirection}.capture(tcp), once},
		"source NAT":                     {nat{client: 1, mark: byInterface}.capture(tcp), once},
		"only the port changes":          {nat{port: 1, mark: byInterface}.capture(tcp), once},
		"all three, on Ethernet":         {nat{client: 1, server: 1, port: 40000, mark: byTTL}.capture(tcp), once},
		"UDP":                            {nat{client: 1, mark: byTTL}.capture(udp), once},
		"from a call on":                 {nat{client: 1, mark: byTTL}.capture(tcp[3:]), once},
		"from a reply on":                {nat{client: 1, mark: byTTL}.capture(tcp[4:]), "map[11>1:19] on 1"},
		"from the copy of a call on":     {nat{client: 1, mark: byTTL}.capture(tcp[3:])[1:], "map[12>1:20] on 1"},
		"without its reply":              {slices.Delete(nat{client: 1, mark: byTTL}.capture(tcp[3:])[1:], 1, 3), "map[11>1:19 12>1 lost:1] on 1"},
		"two hosts that send the same":   {nat{client: 1, mark: func(*capture.Packet, bool) {}}.capture(tcp), twice},
		"or do so much later than a hop": {nat{client: 1, mark: byTTL, delay: 2 * time.Second}.capture(tcp[:1]), "map[] on 0"},
	} {
		r := track(t, c.all)
		if got := r.census(); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
		if copies := r.health.Translated; (copies == 0) != (c.want == twice || len(c.all) == 2) || c.want == once && int(copies) != len(c.all)/2 {
			t.Errorf("%s: %d of %d packets are counted as copies", name, copies, len(c.all))
		}
	}
}

func TestTheTranslatedPortsMayLaterServeTheHostItself(t *testing.T) {
	c := wiretest.New()
	getattr(overTCP(c))
	forwarded := c.Packets()
	c.Sleep(time.Minute)
	getattr(c.TCP("192.0.2.12:800", server).Handshake())
	all := append(nat{client: 1, mark: byTTL}.capture(forwarded), c.Packets()[len(forwarded):]...)
	if got := track(t, all).census(); got != "map[11>1:1 12>1:1] on 2" {
		t.Errorf("got %s", got)
	}
}
