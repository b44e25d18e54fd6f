package scrub

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

func lower(t *testing.T, limit *int, to int) {
	before := *limit
	t.Cleanup(func() { *limit = before })
	*limit = to
}

// stalled sends the start of a call, does something else, and then sends the last bytes.
func stalled(r rpc, last int, meanwhile func(*wiretest.Capture)) []capture.Packet {
	c := wiretest.New()
	conn := c.TCP(client4, server4).Handshake()
	conn.Call(wiretest.NFS, 3, 0, nil, nil)
	message, _ := sys.messages(0x1002, r)
	call := conn.Record(message)
	conn.Send(call[:len(call)-last])
	meanwhile(c)
	beat := capture.Packet{Time: c.Now()} // A live source sends one during a pause.
	conn.Send(call[len(call)-last:])
	packets := c.Packets()
	return slices.Insert(packets, len(packets)-1, beat)
}

// stalledAt is the index of that call's first packet.
const stalledAt = 5

// otherCalls are 100 packets of about 1 KB, and then a pause.
func otherCalls(pause time.Duration) func(*wiretest.Capture) {
	return func(c *wiretest.Capture) {
		conn, text := c.UDP("192.0.2.12:800", server4), strings.Repeat("n", 1000)
		for range 50 {
			conn.Call(wiretest.NFS, 3, 3, xdr("dir", text), xdr(2, 0))
		}
		c.Sleep(pause)
	}
}

func TestHowLongAPacketWaitsForTheRestOfItsRecord(t *testing.T) {
	lookup, write := rpc{args: xdr("handle", "the-name-of-a-file"), program: wiretest.NFS, version: 3, procedure: 3}, nfs3()[7]
	for what, test := range map[string]struct {
		live           bool
		pause          time.Duration
		packets, bytes int
		late           bool
	}{
		"from a file":        {false, time.Hour, maxWaiting, maxWaitingBytes, false},
		"live, with time":    {true, 14 * time.Second, maxWaiting, maxWaitingBytes, false},
		"live, out of time":  {true, 15 * time.Second, maxWaiting, maxWaitingBytes, true},
		"with room":          {false, 0, 101, 60_000, false},
		"with many packets":  {false, 0, 100, 60_000, true},
		"with large records": {false, 0, 101, 50_000, true},
	} {
		t.Run(what, func(t *testing.T) {
			lower(t, &maxWaiting, test.packets)
			lower(t, &maxWaitingBytes, test.bytes)
			r := scrubbed(stalled(lookup, 8, otherCalls(test.pause)), Options{Live: test.live}, capture.Stats{})
			head := r.packets[stalledAt].Data
			if bytes.Contains(head, []byte("the-name")) == test.late || (r.Late == 1) != test.late || r.Calls != 52 || !bytes.Contains(head, []byte("handle")) {
				t.Errorf("got %+v and %q", r.Counts, head)
			}
			// File data is zeros anyway, so a WRITE that cannot wait loses nothing.
			packets := stalled(write, 8, otherCalls(test.pause))
			r = scrubbed(packets, Options{Live: test.live}, capture.Stats{})
			if r.Late > 0 || r.Calls != 52 || r.find(contentByte, shortestPiece) != nil || !bytes.Contains(r.packets[stalledAt].Data, xdr(name, long)) {
				t.Errorf("for a WRITE, got %+v and %q", r.Counts, r.packets[stalledAt].Data)
			}
		})
	}
}

func TestAReplyThatLeftBeforeItsCallCameIsCounted(t *testing.T) {
	lower(t, &maxWaiting, 1)
	packets := form{}.send(nfs3()[0], nfs3()[5])
	call, reply := packets[5], packets[6]
	order.PutUint32(reply.Data[tcpAt+tcpAckAt:], order.Uint32(call.Data[tcpAt+4:]))
	other := withData(reply, make([]byte, 12), []byte("\x08\x06"+content))
	if r := plain(append(packets[:5:5], reply, other, call)); r.Late != 1 || r.Calls != 2 {
		t.Errorf("got %+v", r.Counts)
	}
}

// inOrder fails if a packet comes after a heartbeat that said that its time had passed.
type inOrder struct {
	result
	t *testing.T
}

func (o *inOrder) Packet(p *capture.Packet) {
	if len(o.beats) > 0 && p.Time < slices.Max(o.beats) {
		o.t.Errorf("%d came after a heartbeat at %d", p.Time, slices.Max(o.beats))
	}
	o.result.Packet(p)
}

func TestHeartbeatsReleasePacketsAndNeverOvertakeThem(t *testing.T) {
	packets := stalled(nfs3()[3], 8, func(*wiretest.Capture) {})[:stalledAt+1]
	out := &inOrder{t: t}
	s := New(Options{Live: true}, out)
	feed(s, packets)
	last := packets[stalledAt].Time
	for _, step := range []struct {
		after   int64
		packets int
		beat    int64
	}{
		{exchange.RecordDelay / 2, 0, last - exchange.RecordDelay/2},
		{exchange.RecordDelay, stalledAt, last},
		{livePatience - 1, stalledAt, last},
		{livePatience, stalledAt + 1, last + livePatience - exchange.RecordDelay},
	} {
		s.Packet(&capture.Packet{Time: last + step.after})
		if len(out.packets) != step.packets || out.beats[len(out.beats)-1] != step.beat {
			t.Errorf("after %v: got %d packets and the heartbeats %v, want %+v", time.Duration(step.after), len(out.packets), out.beats, step)
		}
	}
}

func TestMemoryDoesNotFollowTheCalls(t *testing.T) {
	const calls, size = 400, 30_000
	for what, test := range map[string]struct {
		udp, replies bool
		most         int
	}{"TCP": {false, true, 15}, "UDP": {true, true, 15}, "TCP with no ACKs": {false, false, 15 + resendWindow/size}} {
		c := wiretest.New()
		c.Think = time.Second / 2
		conn := c.TCP(client4, server4)
		if test.udp {
			conn = c.UDP(client4, server4)
		}
		conn.MSS = 2 * size
		for range calls {
			conn.Call(wiretest.NFS, 3, 7, xdr("file", long, size, 0, make([]byte, size)), xdr(28, 0, 0))
		}
		s := New(Options{}, new(result))
		feed(s, slices.DeleteFunc(c.Packets(), func(p capture.Packet) bool { return !test.replies && !fromClient(p) }))
		for _, kept := range s.intake.connections {
			if kept != nil && max(len(kept.flows[0].records), len(kept.flows[1].records)) > test.most {
				t.Errorf("%s: %d and %d records are kept", what, len(kept.flows[0].records), len(kept.flows[1].records))
			}
		}
		if s.Counts().Calls < calls-1 || s.intake.waiting.len() > 30 || s.intake.waiting.cost > 30*200 {
			t.Errorf("%s: got %+v, and %d packets wait with %d bytes", what, s.Counts(), s.intake.waiting.len(), s.intake.waiting.cost)
		}
	}
}

func TestABusyCaptureDoesNotWaitForTheClock(t *testing.T) {
	ack, out := form{}.send()[2], new(result)
	s := New(Options{}, out)
	for range usualWaiting + 3 {
		s.Packet(&ack)
	}
	if got := s.intake.waiting.len(); got != usualWaiting {
		t.Errorf("%d packets wait", got)
	}
}

func TestALateResendGetsItsBytesAgain(t *testing.T) {
	packets := form{}.send(nfs3()[3])[:4]
	again := withData(packets[3], packets[3].Data)
	again.Data[ipAt+4]++
	for range 3 { // Each comes after the one before has left.
		again.Time += int64(time.Minute)
		packets = append(packets, again)
	}
	r := anonymized(t, packets)
	if first, last := r.packets[3].Data[payloadAt:], r.packets[6].Data[payloadAt:]; !bytes.Equal(first, last) {
		t.Errorf("got %q, and then %q", first, last)
	}
}
