package scrub

import (
	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/scrub/allow"
	"github.com/nfssniff/nfssniff/internal/scrub/pseudonym"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
	"github.com/nfssniff/nfssniff/internal/wire/packet"
	"github.com/nfssniff/nfssniff/internal/wire/stream"
)

const (
	// maxServers is how many addresses and ports are remembered as those of NFS's programs.
	maxServers = 1 << 16
	// recentCalls is how many calls are remembered, so that a second reply to one can be read too.
	recentCalls = 1 << 12
)

// intake is the exchange.Tap that turns packets into held ones, and records into what may stay of them.
type intake struct {
	Counts Counts

	key     *pseudonym.Key
	notes   *notes
	now     stream.Stamp // the latest so far
	waiting queue

	connections []*connection // by their numbers
	servers     map[endpoint]bool
	recent      [recentCalls]recentCall
	allowed     allow.Record
}

type recentCall struct {
	caller *flow
	header decode.Header
}

func (in *intake) Tick(at stream.Stamp) {
	in.now = stream.Stamp{Time: max(at.Time, in.now.Time), Shift: at.Shift}
}

func (in *intake) Packet(at stream.Stamp, notes []byte) {
	in.Tick(at)
	in.waiting.add(held{at: at, notes: in.notes.ofPacket(notes)})
}

func (in *intake) Unread(at stream.Stamp) { in.waiting.find(at.Frame).unread = true }

// flowOf returns the flow of a way, on a new connection if need be.
func (in *intake) flowOf(way exchange.Way) *flow {
	number, direction := way.Connection()
	for int(number) >= len(in.connections) {
		in.connections = append(in.connections, nil)
	}
	c := in.connections[number]
	if c == nil || !c.way.Same(way) {
		c = newConnection(way)
		in.connections[number] = c
	}
	f := &c.flows[direction]
	f.way = way
	return f
}

func (in *intake) Segment(way exchange.Way, s *packet.Segment, w *packet.Walker) {
	f := in.flowOf(way)
	f.conn.ofNFS = f.conn.ofNFS || way.OnNFSPort()
	sent := segmentOf(s, w)
	seq := s.Seq
	if s.Flags&packet.SYN != 0 { // It takes a number of its own, before any data.
		seq++
	}
	sent.flow, sent.offset = f, f.offsetOf(seq, w.Now.Frame)
	sent.tls = way.IsTLS()
	f.newest = max(f.newest, sent.end())
	pieces := w.Pieces()
	if pieces == nil {
		size := int(sent.headerSize) + sent.payloadSize
		pieces = []packet.Piece{{Frame: w.Now.Frame, Size: size, Missing: size - sent.headerKept - len(s.Payload)}}
	}
	for _, piece := range pieces {
		if h := in.waiting.find(piece.Frame); h != nil {
			h.segment, h.piece = sent, piece
		}
	}
}

func (in *intake) Record(way exchange.Way, r *stream.Record, call *decode.Header) {
	f := in.flowOf(way)
	switch recent := &in.recent[r.XID%recentCalls]; {
	case !r.Reply:
		*recent = recentCall{f, *call}
	case call == nil && recent.caller == f.back && recent.header.XID == r.XID:
		call = &recent.header
	}
	if call != nil && allow.OfNFS(call) {
		f.conn.ofNFS = true
		if !r.Reply && len(in.servers) < maxServers {
			in.servers[f.to] = true
		}
	}
	in.allowed.Copy(r, call, in.key)
	found := lay(&in.allowed, r, f.offsetOf(r.Place.Seq, r.Last.Frame), f.from.tcp)
	found.frame = in.waiting.newest()
	if in.isNFS(f) {
		found.counts = countsOf(&in.allowed, r, call)
	}
	if in.isNFS(f) && in.waiting.find(r.First.Frame) == nil && f.wroteOtherwise(&found) {
		in.Counts.Late++
	}
	in.waiting.charge(len(r.Bytes))
	in.Counts.add(found.counts, f.add(found))
}

// isNFS also takes a connection that carried nothing, if it led to where another found one of NFS's programs.
func (in *intake) isNFS(f *flow) bool { return f.conn.ofNFS || in.servers[f.from] || in.servers[f.to] }

// recordCounts are one record's part of the Counts, which is taken back if the record comes again.
type recordCounts struct{ calls, fileData, misunderstood, unpaired uint32 }

func countsOf(allowed *allow.Record, r *stream.Record, call *decode.Header) (c recordCounts) {
	for _, run := range allowed.Runs {
		c.fileData += min(uint32(run.Length), r.Size-min(uint32(len(r.Bytes))+c.fileData, r.Size))
	}
	if !r.Reply {
		c.calls = 1
	}
	if call == nil {
		c.unpaired = 1
	} else if allowed.Misunderstood {
		c.misunderstood = 1
	}
	return c
}

func (c *Counts) add(more, less recordCounts) {
	c.Calls += uint64(more.calls) - uint64(less.calls)
	c.FileData += uint64(more.fileData) - uint64(less.fileData)
	c.Misunderstood += uint64(more.misunderstood) - uint64(less.misunderstood)
	c.Unpaired += uint64(more.unpaired) - uint64(less.unpaired)
}
