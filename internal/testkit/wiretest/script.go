package wiretest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nfssniff/nfssniff/internal/capture"
)

// Origin says where the numbers of a [Script] begin, so that a test can make them wrap.
type Origin struct {
	Seq   uint32 // of each host's first byte
	Clock uint32 // how many milliseconds the TCP timestamps are ahead of the capture's clock
}

// Script builds the TCP segments between the client 192.0.2.11 and the server 192.0.2.1,
// as they pass the place of capture. Its words are:
//
//	10ms      That much time passes.
//	c, s      The client or the server sends a bare ACK.
//	c1000+    The client sends 1000 bytes of a call that goes on.
//	s200      The server sends the last 200 bytes of its next reply.
//	stamps    Segments carry timestamps from now on, or cease to.
//	tick      The capture shows that it is still going, with no packet.
//	port=801  The client uses this port from now on. It starts with 800.
//
// A call of up to 200 bytes is a READ, and a longer one a WRITE. A record has at least
// 200 bytes, in whole words. A segment takes options after commas, as in "s,syn,scale=7":
//
//	syn       It is the SYN, or its answer.
//	rst       It resets the connection.
//	probe     It is a keepalive probe.
//	scale=N   It offers this window scale.
//	win=N     It announces this window, and not 65535.
//	behind=N  It leaves the peer's last N bytes unacknowledged.
//	back=N    It sends old bytes again, from N before the next new one.
//	dsack     It reports bytes that came twice.
//	lag=N     Its timestamp is N milliseconds old.
//	echo=N    It echoes the timestamp of N milliseconds ago, and not the peer's latest.
//	lost      It is not captured.
func Script(text string, origin Origin) []capture.Packet {
	p := player{Capture: New(), Origin: origin, talks: map[string]*talk{}}
	p.use("800")
	for word := range strings.FieldsSeq(text) {
		if pause, err := time.ParseDuration(word); err == nil {
			p.steps = append(p.steps, func() { p.Sleep(pause) })
		} else if port, ok := strings.CutPrefix(word, "port="); ok {
			p.use(port)
		} else if step := plainSteps[word]; step != nil {
			p.steps = append(p.steps, func() { step(&p) })
		} else {
			p.plan(word)
		}
	}
	for _, t := range p.talks {
		t.encode()
	}
	for _, step := range p.steps {
		step()
	}
	return p.Packets()
}

var plainSteps = map[string]func(*player){
	"tick":   func(p *player) { p.packets = append(p.packets, capture.Packet{Time: p.now}) },
	"stamps": func(p *player) { p.stamps = !p.stamps },
}

// player reads a whole script before it sends anything, since a record begins with its size.
type player struct {
	*Capture
	Origin
	talks   map[string]*talk
	current *talk
	steps   []func()
	stamps  bool
}

// talk is one connection of a script.
type talk struct {
	*Conn
	caller, callee speaker
}

type speaker struct {
	*endpoint
	records   []int // their sizes, of which the last is still growing
	stream    Raw
	sent      int
	timestamp uint32
}

func (p *player) use(port string) {
	if p.talks[port] == nil {
		c := p.TCP("192.0.2.11:"+port, "192.0.2.1:2049")
		p.talks[port] = &talk{c, speaker{endpoint: &c.client, records: []int{0}}, speaker{endpoint: &c.server, records: []int{0}}}
	}
	p.current = p.talks[port]
}

func (p *player) plan(word string) {
	t, parts := p.current, strings.Split(word, ",")
	from, to := &t.caller, &t.callee
	if word[0] == 's' {
		from, to = to, from
	}
	digits, goesOn := strings.CutSuffix(parts[0][1:], "+")
	size, options := number(digits), map[string]int{"win": 0xffff}
	for _, option := range parts[1:] {
		name, value, _ := strings.Cut(option, "=")
		if !slices.Contains(strings.Fields("syn rst probe scale win behind back dsack lag echo lost"), name) {
			panic("wiretest: no such option in " + word)
		}
		options[name] = number(value)
	}
	if size > 0 && options["back"] == 0 {
		from.records[len(from.records)-1] += size
		if !goesOn {
			from.records = append(from.records, 0)
		}
	}
	p.steps = append(p.steps, func() { p.send(t, from, to, size, options) })
}

func number(digits string) int {
	n, err := strconv.Atoi(digits)
	if err != nil && digits != "" {
		panic(fmt.Sprintf("wiretest: %q is no number", digits))
	}
	return n
}

// encode fills both streams with records of the planned sizes.
func (t *talk) encode() {
	const largestRead, callHeader, replyHeader, handle = 200, 104, 48, "a handle"
	replies := t.callee.records
	for i, size := range t.caller.records[:len(t.caller.records)-1] {
		xid, replySize := uint32(t.client.address.Port())<<16+uint32(i), largestRead
		if i < len(replies)-1 {
			replySize = replies[i]
		}
		offset, count := uint64(i)<<20, replySize-replyHeader
		proc, args, result := read, XDR(handle, offset, count), XDR(0, false, count, false, count)
		if size > largestRead {
			count = size - callHeader
			proc, args, result = write, XDR(handle, offset, count, uint32(Unstable), count), XDR(0, false, false, count)
		}
		t.caller.add(t.CallMessage(xid, NFS, 3, proc.number, args), size)
		t.callee.add(ReplyMessage(xid, result), replySize)
	}
}

func (s *speaker) add(message Raw, size int) {
	s.stream = append(s.stream, XDR(1<<31|uint32(size-4), message, make(Raw, size-4-len(message)))...)
}

func (p *player) send(t *talk, from, to *speaker, size int, options map[string]int) {
	const timestampOption, scaleOption, sackOption = 0x0101080a, 0x01030300, 0x0101050a
	has := func(name string) bool { _, ok := options[name]; return ok }
	at := from.sent - options["back"]
	from.sent = max(from.sent, at+size)
	seq, acked, flags := p.Seq+uint32(at), p.Seq+uint32(to.sent-options["behind"]), ack
	if has("syn") {
		seq, flags = seq-1, syn|ack
		if from == &t.caller {
			acked, flags = 0, syn
		}
	}
	if has("rst") {
		flags |= rst
	}
	if has("probe") {
		seq--
	}
	var extra Raw
	if p.stamps {
		clock, echo := uint32(p.now/int64(time.Millisecond))+p.Clock, to.timestamp
		if has("echo") {
			echo = clock - uint32(options["echo"])
		}
		from.timestamp = clock - uint32(options["lag"])
		extra = XDR(timestampOption, from.timestamp, echo)
	}
	if has("scale") {
		extra = XDR(extra, scaleOption|options["scale"])
	}
	if has("dsack") {
		extra = XDR(extra, sackOption, acked-4, acked)
	}
	if !has("lost") {
		header := XDR(Raw(ports(from.endpoint, to.endpoint)), seq, acked, uint32(5+len(extra)/4)<<28|uint32(flags<<16|options["win"]), 0)
		t.frame(from.endpoint, to.endpoint, XDR(header, extra, from.stream[at:at+size]))
	}
}
