package scrub

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

func TestTheMarkedCallsHaveEveryProcedure(t *testing.T) {
	seen := map[string]bool{decode.Proc(0).String(): true, "COMPOUND": true, "CB_COMPOUND": true}
	for _, r := range everyRPC() {
		call, reply := sys.messages(1, r)
		var c decode.Call
		if err := c.Decode(call); err != nil {
			t.Errorf("%v: %v", r, err)
		}
		if err := c.DecodeReply(reply); err != nil {
			t.Errorf("the reply to %v: %v", r, err)
		}
		for _, op := range c.Ops {
			seen[op.Proc.String()] = true
		}
	}
	for _, known := range decode.ProcNames() {
		if !seen[known] {
			t.Errorf("everyRPC has no %s", known)
		}
	}
}

func TestWithoutAKeyOnlyContentsChange(t *testing.T) {
	contents := regexp.MustCompile(`\${25,}`)
	for _, security := range []security{sys, krb5, shortHand} {
		packets := form{security: security}.send(everyRPC()...)
		r := plain(packets)
		if len(r.packets) != len(packets) {
			t.Fatalf("got %d of %d packets", len(r.packets), len(packets))
		}
		for i, p := range packets {
			want := contents.ReplaceAllFunc(p.Data[payloadAt:], func(run []byte) []byte { return make([]byte, len(run)) })
			if got := r.packets[i]; !bytes.Equal(got.Data[payloadAt:], want) || got.Time != p.Time || got.Length != p.Length {
				t.Errorf("packet %d:\n got %q\nwant %q", i, got.Data[payloadAt:], want)
			}
		}
	}
}

var transports = map[string]form{
	"whole":                 {},
	"IPv6":                  {ipv6: true, mss: 1428},
	"split":                 {mss: 13},
	"in record fragments":   {mss: 100, fragment: 37},
	"UDP":                   {udp: true},
	"UDP in fragments":      {udp: true, mss: 104},
	"UDP in IPv6 fragments": {udp: true, ipv6: true, mss: 104},
}

func TestNoMarkerPassesInAnyForm(t *testing.T) {
	rpcs := everyRPC()
	for transport, f := range transports {
		for f.security = range securities {
			t.Run(fmt.Sprint(transport, " ", f.security), func(t *testing.T) {
				packets := f.send(rpcs...)
				r := expectNoMarker(t, packets)
				want := Counts{Kept: uint64(len(packets)), Calls: uint64(len(rpcs)), FileData: r.FileData}
				if r.Counts != want || r.FileData < 5*uint64(len(fileData)) {
					t.Errorf("got %+v, want %+v", r.Counts, want)
				}
				// Zeros would have no marker either, so the copy must still hold every call.
				if again := plain(r.packets); again.Counts != r.Counts {
					t.Errorf("a copy of the copy has %+v, and not %+v", again.Counts, r.Counts)
				}
			})
		}
	}
}

// harms change a list of packets. They may reorder it, but leave each packet's bytes alone.
var harms = map[string]func([]capture.Packet) []capture.Packet{
	"resent": func(packets []capture.Packet) (harmed []capture.Packet) {
		for i, p := range packets {
			old := packets[max(i-3, 0)]
			old = withData(old, old.Data)
			old.Time = p.Time
			old.Data[ipAt+4] ^= 0x80 // With the same IP ID, it would be one packet that was captured twice.
			harmed = append(harmed, p, old)
		}
		return harmed
	},
	"captured twice": func(packets []capture.Packet) (harmed []capture.Packet) {
		for _, p := range packets {
			harmed = append(harmed, p, p)
		}
		return harmed
	},
	"reordered": func(packets []capture.Packet) []capture.Packet {
		for some := range slices.Chunk(packets[3:], 3) {
			slices.Reverse(some)
		}
		return packets
	},
	"lossy": func(packets []capture.Packet) (harmed []capture.Packet) {
		for some := range slices.Chunk(packets, 7) {
			harmed = append(harmed, some[1:]...)
		}
		return harmed
	},
	"only calls": func(packets []capture.Packet) []capture.Packet {
		return slices.DeleteFunc(packets, func(p capture.Packet) bool { return !fromClient(p) })
	},
	"only replies": func(packets []capture.Packet) []capture.Packet { return slices.DeleteFunc(packets, fromClient) },
}

// fromClient goes by the Ethernet address, which ends as the IP address does.
func fromClient(p capture.Packet) bool { return p.Data[11] == 94 || p.Data[11] == 0x11 }

func TestNoMarkerPassesInAHarmedCapture(t *testing.T) {
	for transport, f := range transports {
		packets := f.send(everyRPC()...)
		for harm, apply := range harms {
			t.Run(transport+" "+harm, func(t *testing.T) {
				if r := expectNoMarker(t, apply(slices.Clone(packets))); r.Kept == 0 {
					t.Errorf("nothing was kept: %+v", r.Counts)
				}
			})
		}
	}
}

func TestNoMarkerPassesAtAnySnapLength(t *testing.T) {
	for _, f := range []form{{mss: 1448}, {udp: true, mss: 1480, security: krb5i}} {
		packets := f.send(everyRPC()...)
		for length := 400; length > 0 && !t.Failed(); length -= 7 {
			for i := range packets {
				packets[i].Data = packets[i].Data[:min(length, len(packets[i].Data))]
			}
			r := expectNoMarker(t, packets)
			if length > 120 && r.Misunderstood > 0 || length > 200 && r.Calls != uint64(len(everyRPC())) {
				t.Errorf("at %d bytes: got %+v", length, r.Counts)
			}
			if slices.ContainsFunc(r.packets, func(p capture.Packet) bool { return len(p.Data) > max(length, 60) }) {
				t.Errorf("at %d bytes, a packet has grown", length)
			}
		}
	}
}

func TestWhatIsNotUnderstoodIsLeftOutAndCounted(t *testing.T) {
	junk := wiretest.Raw(strings.Repeat(content, 8))
	for what, r := range map[string]rpc{
		"a procedure":                {wiretest.NFS, 3, 99, junk, junk},
		"a version":                  {wiretest.NFS, 5, 1, junk, junk},
		"a program on the same port": {100004, 2, 3, junk, junk},
		"an operation":               compound(99, junk, junk),
		"text for a body":            {wiretest.NFS, 3, 1, junk, junk},
		"bytes after the body":       {wiretest.NFS, 3, 0, junk, junk},
		"a case of a union":          compound(18, xdr(0, 1, 0, stateOwner, 0, 99, junk), xdr(state, change, 4, someBits, 99, junk)),
		"an attribute":               compound(34, xdr(state, attributes(map[int]wiretest.Raw{33: xdr(0o644), 95: junk})), xdr(9, junk)),
		"text in a number's place":   {wiretest.NFS, 3, 4, xdr(name, junk[:4]), xdr(0, 1, junk[:84], 13)},
		// Each of these would pass for numbers, had the record ended where the numbers do.
		"a body that is too long":  {wiretest.NFS, 3, 21, xdr(name, junk), xdr(0, 1, junk[:24], 0, junk)},
		"a body that is too short": {wiretest.NFS, 3, 21, xdr(name, junk[:8]), xdr(0, 1, junk[:24])},
		"data beyond its length":   {wiretest.NFS, 3, 7, xdr(name, long, 4, 0, 4, junk), xdr(0, 1, junk[:24], 0, 4, 0, junk)},
	} {
		for transport, f := range transports {
			t.Run(what+" "+transport, func(t *testing.T) {
				if got := expectNoMarker(t, f.send(nfs3()[1], r, nfs3()[1])); got.Misunderstood != 2 || got.Calls != 3 {
					t.Errorf("got %+v", got.Counts)
				}
			})
		}
	}
}

func TestAnUnknownAttributeSparesTheRestOfItsRecord(t *testing.T) {
	values := attributes(map[int]wiretest.Raw{33: xdr(0o644), 95: xdr(content)})
	r := plain(form{}.send(compound(9, someBits, values)))
	reply := r.packets[len(r.packets)-1].Data
	unknown := wiretest.Raw(bytes.Repeat([]byte{0xff}, len(xdr(content))))
	if want := xdr(0o644, unknown, 27, 0, target); !bytes.HasSuffix(reply, want) {
		t.Errorf("got %q, want it to end with %q", reply, want)
	}
}

func TestRefusalsAndSecurityContexts(t *testing.T) {
	c := wiretest.New()
	conn := c.TCP(client4, server4).Handshake()
	control := xdr(6, []byte(xdr(1, 1, 0, 1, "")), 0, "")
	stays := []wiretest.Raw{xdr(1, 0, 2, 2), xdr(1, 1, 5), xdr(0, 0, "", 2, 3, 4), xdr(0, 0, "", 4)}
	for xid, reply := range append(stays, xdr(0, 6, content, 0, name, 0, 0, 128, content)) {
		conn.Send(conn.Record(xdr(xid, 0, 2, wiretest.NFS, 4, 0, control, content)))
		conn.Receive(conn.Record(xdr(xid, 1, reply)))
	}
	r := expectNoMarker(t, c.Packets())
	for i, want := range stays {
		if got := r.packets[4+2*i].Data; !bytes.HasSuffix(got, want) || r.Misunderstood > 0 {
			t.Errorf("got %x and %+v, want %x", got, r.Counts, want)
		}
	}
}

func TestOtherTrafficNeverPasses(t *testing.T) {
	c := wiretest.New()
	conn := c.TCP(client4, server4).Handshake()
	conn.Call(wiretest.NFS, 3, 0, nil, nil)
	c.TCP("94.94.94.94:40000", "94.94.94.95:80").Handshake().Send([]byte("GET /" + content))
	c.UDP("94.94.94.94:40000", "94.94.94.95:53").Send([]byte(content))
	c.UDP(client4, server4).Send([]byte(content))
	c.UDP("94.94.94.94:801", "94.94.94.95:700").Call(100004, 2, 3, xdr(content), xdr(content)) // NIS
	conn.Send([]byte(content))
	packets := c.Packets()
	last := packets[len(packets)-1]
	arp, unknown := withData(last, make([]byte, 12), []byte("\x08\x06"+content)), withData(last, make([]byte, 12), []byte("\x99\x99"+content))
	r := expectNoMarker(t, slices.Insert(packets, 5, arp, unknown))
	if want := (Counts{Kept: 6, Other: 9, Unread: 1, Calls: 1}); r.Counts != want || len(r.packets) != 7 {
		t.Errorf("got %+v in %d packets, want %+v", r.Counts, len(r.packets), want)
	}
}

func TestOfTLSOnlyTheKindOfRecordStays(t *testing.T) {
	c := wiretest.New()
	conn := c.TCP(client4, server4).Handshake()
	conn.Send([]byte("\x16\x03\x01\x00\x19" + content))
	conn.Receive([]byte("\x17\x03\x03\x00\x19" + content))
	s := New(Options{}, new(result))
	feed(s, expectNoMarker(t, c.Packets()).packets)
	s.Finish(capture.Stats{})
	if got := s.Health().TLSPackets; got == 0 {
		t.Error("the copy is not known for TLS")
	}
}

func TestASecondReplyIsReadToo(t *testing.T) {
	c := wiretest.New()
	call := c.UDP(client4, server4).Call(wiretest.NFS, 3, 5, xdr(name), xdr(0, 0, target))
	c.Sleep(time.Second)
	call.Reply()
	if r := plain(c.Packets()); r.Unpaired > 0 || !bytes.Contains(r.packets[2].Data, []byte(target)) {
		t.Errorf("got %+v and %q", r.Counts, r.packets[2].Data)
	}
}

func TestAReplyIsReadOnlyIfItsCallComes(t *testing.T) {
	packets := form{udp: true}.send(nfs3()[5])
	call, reply := packets[0], packets[1]
	call.Time = reply.Time + int64(time.Second)
	if r := plain([]capture.Packet{reply, call}); r.Unpaired > 0 || r.Late > 0 || !bytes.Contains(r.packets[0].Data, []byte(target)) {
		t.Errorf("before its call: got %+v and %q", r.Counts, r.packets[0].Data)
	}
	if r := plain(packets[1:]); r.Unpaired != 1 || bytes.Contains(r.packets[0].Data, []byte(name)) {
		t.Errorf("alone: got %+v and %q", r.Counts, r.packets[0].Data)
	}
}

func TestAReplyIsNotReadIfItsWrappingIsUnknown(t *testing.T) {
	// Taken for the bare results of GETADDR, all that is wrapped would be one address.
	packets := form{security: krb5i}.send(rpc{wiretest.Portmap, 4, 3, xdr(wiretest.NFS, 3, address, name), xdr(content)})
	packets[3].Data = packets[3].Data[:payloadAt+36]                        // inside the credential
	packets[4].Data = packets[4].Data[:packets[4].Length-len(xdr(content))] // before the checksum, which would not fit
	if r := expectNoMarker(t, packets); r.Misunderstood != 1 {
		t.Errorf("got %+v", r.Counts)
	}
}

func TestAReplyIsNotReadAsThatOfAnotherClientsCall(t *testing.T) {
	c := wiretest.New()
	c.UDP("192.0.2.12:800", server4).Call(wiretest.NFS, 3, 5, xdr("link"), nil, wiretest.XID(7), wiretest.NoReply)
	c.UDP(client4, server4).Receive(wiretest.ReplyMessage(7, xdr(0, 0, content)))
	if r := expectNoMarker(t, c.Packets()); r.Unpaired != 1 {
		t.Errorf("got %+v", r.Counts)
	}
}
