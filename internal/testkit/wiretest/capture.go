// Package wiretest builds small captures for tests. It encodes everything
// itself, so a mistake in the decoder cannot cancel out.
//
// A [Capture] has a clock. Each call is sent at the present time, and the clock
// moves on to its reply unless the call says [NoWait]:
//
//	c := wiretest.New()
//	server := c.Server("192.0.2.1", "/export")
//	server.AddFile("src/old.c", 100)
//
//	m := server.Mount("192.0.2.11")
//	m.Create("src/new.c")
//	m.Write("src/new.c", 0, 4096, wiretest.Unstable, wiretest.NoWait)
//	m.Write("src/new.c", 4096, 4096, wiretest.Unstable, wiretest.NoWait)
//	c.Wait()
//	m.Commit("src/new.c", wiretest.Latency(20*time.Millisecond))
//	c.Sleep(5 * time.Second)
//	server.Change("src/old.c")
//	m.GetAttr("src/old.c", wiretest.Status(70))
//
//	source := c.Source() // or c.Packets(), or c.Pcap()
//
// Below [Client] is [Conn], for any RPC or any bytes:
//
//	conn := c.TCP("[2001:db8::11]:800", "[2001:db8::1]:2049")
//	conn.MSS = 7
//	conn.Handshake()
//	conn.Call(wiretest.NFS, 3, 1, wiretest.XDR(handle), wiretest.XDR(70))
//	conn.Send([]byte("not RPC"))
//
// A mistake in a scenario, such as reading a file that was never made, panics.
package wiretest

import (
	"encoding/binary"
	"io"
	"slices"
	"time"

	"github.com/nfssniff/nfssniff/internal/capture"
)

// Start is when every capture begins, in nanoseconds since the Unix epoch.
const Start int64 = 1_800_000_000e9

// Capture collects packets under a clock.
type Capture struct {
	// Notes go with the next packet.
	Notes []byte
	// Latency is how long a reply takes unless its call says otherwise. It starts at 1 ms.
	Latency time.Duration
	// Think is the pause after a call that was waited for. It starts at 10 µs,
	// so that one call's reply and the next call do not share an instant.
	Think time.Duration

	now     int64
	packets []capture.Packet
	due     []event // by time
	lastXID uint32
	ports   uint16 // client ports handed out
}

type event struct {
	time int64
	run  func()
}

// New returns an empty capture whose clock stands at Start.
func New() *Capture {
	return &Capture{Latency: time.Millisecond, Think: 10 * time.Microsecond, now: Start, lastXID: 0x1000}
}

// Now is the clock, in nanoseconds since the Unix epoch.
func (c *Capture) Now() int64 { return c.now }

// Sleep moves the clock on, and sends the replies that fall due.
func (c *Capture) Sleep(d time.Duration) {
	end := c.now + int64(d)
	for len(c.due) > 0 && c.due[0].time <= end {
		next := c.due[0]
		c.due, c.now = c.due[1:], next.time
		next.run()
	}
	c.now = end
}

// Wait sleeps until every reply that is due has been sent, and then for Think.
func (c *Capture) Wait() {
	if len(c.due) > 0 {
		c.Sleep(time.Duration(c.due[len(c.due)-1].time-c.now) + c.Think)
	}
}

func (c *Capture) after(d time.Duration, run func()) {
	e := event{c.now + int64(d), run}
	at := len(c.due)
	for at > 0 && c.due[at-1].time > e.time {
		at--
	}
	c.due = slices.Insert(c.due, at, e)
}

// Packets waits for the replies that are due, and returns the Ethernet frames
// so far. The caller may drop, repeat or reorder them for [Source] or [Pcap].
func (c *Capture) Packets() []capture.Packet {
	c.Wait()
	return slices.Clone(c.packets)
}

// Source returns the packets so far as a source.
func (c *Capture) Source() capture.Source { return Source(c.Packets()) }

// Pcap returns the packets so far as a pcap file.
func (c *Capture) Pcap() []byte { return Pcap(c.Packets()) }

// Source yields packets. Like a real source, it reuses the memory of Data.
func Source(packets []capture.Packet) capture.Source {
	return &source{packets: packets, buf: make([]byte, 0, 1<<16)}
}

type source struct {
	packets []capture.Packet
	buf     []byte
}

func (s *source) Next(p *capture.Packet) error {
	if len(s.packets) == 0 {
		return io.EOF
	}
	*p, s.packets = s.packets[0], s.packets[1:]
	if p.Data != nil {
		s.buf = append(s.buf[:0], p.Data...)
		p.Data = s.buf
	}
	return nil
}

func (*source) Stats() capture.Stats { return capture.Stats{} }
func (*source) Close() error         { return nil }

// Pcap encodes packets of one link type as a pcap file with nanosecond times.
func Pcap(packets []capture.Packet) []byte {
	var file []byte
	put := func(words ...uint32) {
		for _, word := range words {
			file = binary.LittleEndian.AppendUint32(file, word)
		}
	}
	link := uint32(linkEthernet)
	if len(packets) > 0 {
		link = packets[0].Link
	}
	const nanosecondMagic, version, snapLength = 0xa1b23c4d, 4<<16 | 2, 262144
	put(nanosecondMagic, version, 0, 0, snapLength, link)
	for _, p := range packets {
		put(uint32(p.Time/1e9), uint32(p.Time%1e9), uint32(len(p.Data)), uint32(p.Length))
		file = append(file, p.Data...)
	}
	return file
}
