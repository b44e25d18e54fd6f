package scrub

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

// withOptions adds some to the headers of IPv4 and TCP.
func withOptions(p capture.Packet, ip, tcp string) capture.Packet {
	p = withData(p, p.Data[:tcpAt], []byte(ip), p.Data[tcpAt:payloadAt], []byte(tcp), p.Data[payloadAt:])
	p.Data[ipAt] += byte(len(ip) / 4)
	p.Data[tcpAt+len(ip)+tcpOffsetAt] += byte(len(tcp) / 4 << 4)
	order.PutUint16(p.Data[ipAt+2:], uint16(p.Length-ipAt))
	return p
}

func TestOnlyKnownTCPOptionsStay(t *testing.T) {
	const syn, stamps, sack = "\x02\x04\x05\xb4\x04\x02\x01\x03\x03\x07\x01\x01", "\x01\x01\x08\x0atimeecho", "\x01\x01\x05\x0afromupto"
	nops, zeros := func(n int) string { return string(bytes.Repeat([]byte{1}, n)) }, func(n int) string { return string(make([]byte, n)) }
	for what, options := range map[string][2]string{
		"of a SYN":           {syn, syn},
		"of an ACK":          {stamps + sack, stamps + sack},
		"Multipath TCP":      {"\x1e\x0c" + content[:10] + stamps, nops(12) + stamps},
		"a long size":        {"\x02\x08" + content[:6], nops(8)},
		"a long scale":       {"\x03\x08" + content[:6], nops(8)},
		"a long permission":  {"\x04\x08" + content[:6], nops(8)},
		"half a SACK":        {"\x05\x08" + content[:6], nops(8)},
		"short timestamps":   {"\x08\x08" + content[:6], nops(8)},
		"after the end":      {"\x00\x02" + stamps[2:], zeros(12)},
		"beyond the header":  {"\x05\x0a" + content[:6], zeros(8)},
		"with a length of 0": {"\x05\x00" + content[:6], zeros(8)},
		"with no length":     {"\x01\x01\x01\x05", nops(3) + zeros(1)},
	} {
		call := withOptions(form{}.send(nfs3()[1])[3], "", options[0])
		got := expectNoMarker(t, []capture.Packet{call})
		if kept := string(got.packets[0].Data[payloadAt:][:len(options[0])]); kept != options[1] || got.Calls != 1 {
			t.Errorf("%s: got %q and %d calls, want %q", what, kept, got.Calls, options[1])
		}
	}
}

func TestNoMarkerPassesAroundARecord(t *testing.T) {
	padded := xdr(len(name), wiretest.Raw(name+content[:3]))
	var packets []capture.Packet
	for _, p := range (form{}).send(rpc{wiretest.NFS, 3, 12, xdr(padded, padded), xdr(0, 0, 0)}) {
		p = withOptions(p, "\x07\x0c"+content[:10], "")
		copy(p.Data[tcpAt+12+tcpChecksumAt:], content[:4]) // and the urgent pointer
		p.Data[tcpAt+12+tcpOffsetAt] |= 0x0f               // the reserved bits
		const vlan = "\x81\x00\x00\x07"
		packets = append(packets, withData(p, []byte(content[:12]+vlan), p.Data[12:], []byte(content)))
	}
	r := expectNoMarker(t, packets)
	if found := plain(packets).find(contentByte, 3); found != nil || r.Calls != 1 || r.Misunderstood > 0 || r.packets[0].Data[tcpAt+tcpOffsetAt] != 0x50 {
		t.Errorf("got %+v, and padding in %q", r.Counts, found)
	}
}

func TestChecksumsAreThoseOfTheCopy(t *testing.T) {
	for _, f := range []form{{mss: 1001}, {ipv6: true}, {udp: true}, {udp: true, ipv6: true}} {
		for i, p := range anonymized(t, f.send(nfs3()...)).packets {
			read := gopacket.NewPacket(p.Data, layers.LinkType(p.Link), gopacket.Default)
			transport := read.TransportLayer().(interface {
				SetNetworkLayerForChecksum(gopacket.NetworkLayer) error
			})
			if err := transport.SetNetworkLayerForChecksum(read.NetworkLayer()); err != nil {
				t.Fatal(err)
			}
			if err, wrong := read.VerifyChecksums(); err != nil || len(wrong) > 0 {
				t.Fatalf("%+v, packet %d: %v, %+v", f, i, err, wrong)
			}
		}
	}
}

func TestAClaimedLengthTakesNoRoom(t *testing.T) {
	call := form{}.send(nfs3()[7])[3]
	order.PutUint16(call.Data[ipAt+2:], 0) // as offloading leaves it
	call.Length = 1 << 29
	s := New(Options{}, new(result))
	s.Packet(&call)
	s.Finish(capture.Stats{})
	if got := s.out.(*result).packets[0]; got.Length != call.Length || len(got.Data) != len(call.Data) || cap(s.frames.bytes) > 1<<16 {
		t.Errorf("got %d of %d bytes, built in %d", len(got.Data), got.Length, cap(s.frames.bytes))
	}
}

func TestOtherTrafficStillShowsWhenTheCaptureBeganAndEnded(t *testing.T) {
	c := wiretest.New()
	dns := c.UDP("192.0.2.11:40000", "192.0.2.1:53")
	for i := range 4 {
		dns.Send([]byte(content))
		if i == 1 {
			c.TCP(client4, server4).Call(wiretest.NFS, 3, 0, nil, nil, wiretest.NoReply)
		}
		c.Sleep(time.Second / 2)
	}
	var steps []int64
	for _, p := range expectNoMarker(t, c.Packets()).packets {
		steps = append(steps, (p.Time-wiretest.Start)/int64(time.Second/2))
	}
	if want := []int64{0, 1, 3}; !slices.Equal(steps, want) {
		t.Errorf("got packets at the steps %v, want %v", steps, want)
	}
}

func TestARefusedConnectionStaysIfItsPortHasServedNFS(t *testing.T) {
	c := wiretest.New()
	c.TCP(client4, "94.94.94.95:20048").Call(wiretest.MOUNT, 3, 0, nil, nil)
	c.TCP("94.94.94.94:801", "94.94.94.95:22").Handshake()
	c.TCP("94.94.94.94:802", "94.94.94.95:20048").Handshake().Reset()
	if got := plain(c.Packets()); got.Kept != 6 || got.Other != 3 {
		t.Errorf("got %+v", got.Counts)
	}
}

func TestOnlyOneSideOfANATStays(t *testing.T) {
	var packets []capture.Packet
	for _, p := range (form{}).send(nfs3()[:4]...)[1:] { // The first is the server's, on the side that turns out to be the copy.
		inside := withData(p, bytes.ReplaceAll(p.Data[:tcpAt], []byte{94, 94, 94, 95}, []byte{10, 0, 0, 1}), p.Data[tcpAt:])
		inside.Data[ipAt+8]-- // the TTL
		if fromClient(p) {
			packets = append(packets, p, inside)
		} else {
			packets = append(packets, inside, p)
		}
	}
	r := plain(packets)
	inside := func(p capture.Packet) bool { return bytes.Contains(p.Data[:tcpAt], []byte{10, 0, 0, 1}) }
	if slices.ContainsFunc(r.packets, inside) || r.Calls != 4 || r.Unpaired > 0 {
		t.Errorf("got %+v of %d packets", r.Counts, len(packets))
	}
}

func TestARecordEndsWhereTheNextIsFound(t *testing.T) {
	of := func(start int64, text string) record {
		return record{start: start, end: start + int64(len(text)), parts: []part{{start, []byte(text)}}}
	}
	for _, records := range [][]record{{of(0, "aaaaaaaa"), of(3, "bb")}, {of(3, "bb"), of(0, "aaaaaaaa")}} {
		var f flow
		f.add(records[0])
		f.add(records[1])
		got := make([]byte, 6)
		if reach := f.fill(got, 1); string(got) != "aabb\x00\x00" || reach != 4 {
			t.Errorf("got %q up to %d", got, reach)
		}
	}
}

func TestSequenceNumbersMayWrapAndTheClockMayBeSetBack(t *testing.T) {
	c := wiretest.New()
	conn := c.TCP(client4, server4)
	conn.MSS = 50
	conn.SetSeq(1<<32-500, 1<<32-100)
	conn.Handshake()
	for range 20 {
		conn.Call(wiretest.NFS, 3, 3, xdr("dir", "a name"), xdr(2, 0))
	}
	packets := c.Packets()
	for i := range packets[len(packets)/2:] {
		packets[len(packets)/2+i].Time -= int64(time.Hour)
	}
	for i, got := range plain(packets).packets {
		if want := packets[i]; !bytes.Equal(got.Data[payloadAt:], want.Data[payloadAt:]) || got.Time != want.Time {
			t.Fatalf("packet %d: got %+v, want %+v", i, got, want)
		}
	}
}

func TestAUDPChecksumIsNeverZero(t *testing.T) {
	const checksumAt, xidAt = tcpAt + udpChecksumAt, tcpAt + udpSize
	call := form{udp: true}.send(nfs3()[0])[:1]
	copy(call[0].Data[xidAt:], plain(call).packets[0].Data[checksumAt:][:2]) // This makes the sum all ones.
	if got := order.Uint16(plain(call).packets[0].Data[checksumAt:]); got != 0xffff {
		t.Errorf("got %#x", got)
	}
}

func TestOnlySoManyServersAreRemembered(t *testing.T) {
	s := New(Options{}, new(result))
	for port := range maxServers {
		s.intake.servers[endpoint{port: uint16(port)}] = true
	}
	feed(s, form{}.send(nfs3()[0]))
	if got := len(s.intake.servers); got != maxServers || s.Counts().Calls != 1 {
		t.Errorf("got %d servers and %+v", got, s.Counts())
	}
}

func TestDataInASYNKeepsItsPlace(t *testing.T) {
	packets := form{}.send(nfs3()[0])
	call := packets[3].Data[payloadAt:]
	packets[0] = withData(packets[0], packets[0].Data, call) // as in TCP Fast Open, and it is sent again after the handshake
	order.PutUint16(packets[0].Data[ipAt+2:], uint16(packets[0].Length-ipAt))
	if got := plain(packets).packets[0].Data[payloadAt:]; !bytes.Equal(got, call) {
		t.Errorf("got %q, want %q", got, call)
	}
}
