package scrub

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/scrub/pseudonym"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

// The addresses are markers too.
const (
	client4, server4 = "94.94.94.94:800", "94.94.94.95:2049"
	client6, server6 = "[5e5e:5e5e::11]:800", "[5e5e:5e5e::1]:2049"

	ipAt, tcpAt, payloadAt = 14, 34, 54 // in a packet of IPv4 from package wiretest
)

type security int

// The three kinds of Kerberos have the numbers of their services in RFC 2203.
const (
	sys security = iota
	krb5
	krb5i
	krb5p
	shortHand // AUTH_SHORT, whose body only the server can read
	securities
)

// form is a way to send calls.
type form struct {
	security  security
	udp, ipv6 bool
	mss       int // of TCP, or the size of the IP fragments of UDP
	fragment  int // of a record
}

func (s security) wrap(body wiretest.Raw) wiretest.Raw {
	switch s {
	case krb5i:
		return xdr([]byte(xdr(9, body)), content)
	case krb5p:
		return xdr([]byte(xdr(9, body)))
	default:
		return body
	}
}

func (s security) messages(xid int, r rpc) (call, reply wiretest.Raw) {
	credential, verifier := xdr(6, []byte(xdr(1, 0, 9, int(s), name))), xdr(6, content)
	switch s {
	case sys:
		credential, verifier = xdr(1, []byte(xdr(fixed(4), name+"."+name, uid, uid, 2, uid, uid))), xdr(0, "")
	case shortHand:
		credential, verifier = xdr(2, content), xdr(0, "")
	default:
	}
	return xdr(xid, 0, 2, r.program, r.version, r.procedure, credential, verifier, s.wrap(r.args)), xdr(xid, 1, 0, verifier, 0, s.wrap(r.results))
}

func (f form) record(conn *wiretest.Conn, message wiretest.Raw) (marked wiretest.Raw) {
	for !f.udp && f.fragment > 0 && len(message) > f.fragment {
		marked, message = xdr(marked, f.fragment, message[:f.fragment]), message[f.fragment:]
	}
	return xdr(marked, conn.Record(message))
}

func (f form) send(rpcs ...rpc) []capture.Packet {
	c := wiretest.New()
	from, to := client4, server4
	if f.ipv6 {
		from, to = client6, server6
	}
	conn := c.UDP(from, to)
	if !f.udp {
		conn = c.TCP(from, to).Handshake()
		conn.MSS = cmp.Or(f.mss, 60000)
	}
	for i, r := range rpcs {
		call, reply := f.security.messages(0x1000+i, r)
		conn.Send(f.record(conn, call))
		c.Sleep(time.Millisecond)
		conn.Receive(f.record(conn, reply))
		c.Sleep(time.Millisecond)
	}
	if !f.udp || f.mss == 0 {
		return c.Packets()
	}
	var packets []capture.Packet
	for i, p := range c.Packets() {
		packets = append(packets, fragmented(p, i, (f.mss+7)&^7)...)
	}
	return packets
}

// fragmented divides a packet. In IPv6, the datagrams' numbers differ only in their upper half.
func fragmented(p capture.Packet, number, size int) (pieces []capture.Packet) {
	ipv6, headers := p.Data[ipAt]>>4 == 6, tcpAt
	if ipv6 {
		headers += 20
	}
	for at, body := 0, p.Data[headers:]; at < len(body); at += size {
		head, part, more := slices.Clone(p.Data[:headers]), body[at:min(at+size, len(body))], 0
		if at+size < len(body) {
			more = 1
		}
		if ipv6 {
			head = xdr(wiretest.Raw(head), protoUDP<<24|at|more, number<<16)
			head[ipAt+6] = protoFragment
			order.PutUint16(head[ipAt+4:], uint16(8+len(part)))
		} else {
			order.PutUint16(head[ipAt+2:], uint16(20+len(part)))
			order.PutUint16(head[ipAt+6:], uint16(more<<13|at/8))
		}
		pieces = append(pieces, withData(p, head, part))
	}
	return pieces
}

func withData(p capture.Packet, parts ...[]byte) capture.Packet {
	p.Data = slices.Concat(parts...)
	p.Length = len(p.Data)
	return p
}

// result is a capture.Sink that keeps all that it gets.
type result struct {
	Counts
	packets []capture.Packet
	beats   []int64
	stats   capture.Stats
}

func (r *result) Packet(p *capture.Packet) {
	if p.Data == nil {
		r.beats = append(r.beats, p.Time)
		return
	}
	kept := *p
	kept.Data, kept.Notes = slices.Clone(p.Data), slices.Clone(p.Notes)
	r.packets = append(r.packets, kept)
}

func (r *result) Finish(stats capture.Stats) { r.stats = stats }

func feed(s *Scrubber, packets []capture.Packet) {
	source := wiretest.Source(packets) // It overwrites each packet with the next.
	for p := new(capture.Packet); source.Next(p) == nil; {
		s.Packet(p)
	}
}

func scrubbed(packets []capture.Packet, options Options, stats capture.Stats) *result {
	r := new(result)
	s := New(options, r)
	feed(s, packets)
	s.Finish(stats)
	r.Counts = s.Counts()
	return r
}

func plain(packets []capture.Packet) *result { return scrubbed(packets, Options{}, capture.Stats{}) }

// fixedKey gives the same pseudonyms in every run, so that none looks like a marker by chance.
func fixedKey(tb testing.TB) *pseudonym.Key {
	key, err := pseudonym.Read(strings.NewReader("nfssniff key 1\nsecret " + strings.Repeat("07", 32) + "\nend\n"))
	if err != nil {
		tb.Fatal(err)
	}
	return key
}

func anonymized(tb testing.TB, packets []capture.Packet) *result {
	return scrubbed(packets, Options{Key: fixedKey(tb)}, capture.Stats{})
}

// find returns a packet or a note that has so many of a marker's bytes in a row, or nil.
func (r *result) find(marker byte, length int) []byte {
	places := [][]byte{[]byte(r.stats.Notes)}
	for _, p := range r.packets {
		places = append(places, p.Data, p.Notes)
	}
	piece := bytes.Repeat([]byte{marker}, length)
	for _, place := range places {
		if bytes.Contains(place, piece) {
			return place
		}
	}
	return nil
}

// shortestPiece of a marker that is looked for is one word of XDR.
const shortestPiece = 4

// expectNoMarker scrubs with and without a key. It returns the result with one.
func expectNoMarker(t *testing.T, packets []capture.Packet) *result {
	t.Helper()
	if found := plain(packets).find(contentByte, shortestPiece); found != nil {
		t.Errorf("without a key, contents are in %q", found)
	}
	r := anonymized(t, packets)
	for _, marker := range []byte{contentByte, nameByte} {
		if found := r.find(marker, shortestPiece); found != nil {
			t.Errorf("with a key, the marker %c is in %q", marker, found)
		}
	}
	return r
}
