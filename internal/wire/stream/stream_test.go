package stream

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/nfssniff/nfssniff/decode"
	_ "github.com/nfssniff/nfssniff/internal/testkit/seeded"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
	"github.com/nfssniff/nfssniff/internal/wire/packet"
)

// seen is what a test compares of a record.
type seen struct {
	Bytes   []byte
	Size    int
	Skipped uint8
	Cut     bool
}

// reader is a stream and its own sink. It knows nothing about XIDs.
type reader struct {
	shared  Shared
	half    Half
	frame   uint64
	records []seen
	xids    []uint32
	places  []Place
}

func newReader() *reader {
	r := new(reader)
	r.half.Init(&r.shared, r)
	return r
}

func (r *reader) Record(record *Record) {
	r.records = append(r.records, seen{slices.Clone(record.Bytes), int(record.Size), record.Skipped, record.Cut})
	r.xids = append(r.xids, record.XID)
	r.places = append(r.places, record.Place)
}
func (r *reader) Call(uint32) *decode.Header         { return nil }
func (r *reader) Judge(uint32, bool, int64) Evidence { return Unknown }
func (r *reader) Confirm(uint32)                     {}
func (r *reader) Lost()                              {}

func (r *reader) send(s packet.Segment) Arrival {
	r.frame++
	return r.half.Segment(&s, Stamp{Frame: r.frame})
}

func (r *reader) syn(first uint32) *reader {
	r.send(packet.Segment{Seq: first - 1, Flags: packet.SYN})
	return r
}

// part sends data[from:to] of a stream that starts at sequence number 0.
func (r *reader) part(data []byte, from, to int) {
	r.send(packet.Segment{Seq: uint32(from), Payload: data[from:to]})
}

// finish flushes the stream, after which it must hold no memory.
func (r *reader) finish(t rapid.TB) {
	r.half.Flush()
	if used := r.shared.buffers.used; used != 0 {
		t.Errorf("%d bytes of buffers were never returned", used)
	}
}

func call(xid, procedure uint32, args wiretest.Raw) []byte {
	return wiretest.XDR(xid, 0, 2, wiretest.NFS, 3, procedure, 0, 0, 0, 0, args)
}

func getattr(xid uint32) []byte { return call(xid, 1, wiretest.XDR("a handle")) }

// writeHead is the length of a write up to its data.
const writeHead = 72

func write(xid uint32, data []byte) []byte {
	return call(xid, 7, wiretest.XDR("a handle", uint64(0), len(data), 0, data))
}

func marked(messages ...[]byte) (data []byte) {
	for _, m := range messages {
		data = append(binary.BigEndian.AppendUint32(data, lastFragment|uint32(len(m))), m...)
	}
	return data
}

// drawStream returns records in random fragments, and what should be read from them.
func drawStream(t *rapid.T) (data []byte, want []seen) {
	for xid := range uint32(rapid.IntRange(1, 8).Draw(t, "records")) {
		size := rapid.IntRange(1, 3000).Draw(t, "size")
		message := call(xid, 3, wiretest.XDR("a handle", bytes.Repeat([]byte("n"), size)))
		expect := seen{Bytes: message, Size: len(message)}
		if rapid.Bool().Draw(t, "write") {
			message = write(xid, bytes.Repeat(marked(getattr(99)), 60)[:size])
			expect = seen{Bytes: message[:writeHead], Size: len(message), Skipped: 1}
		}
		want = append(want, expect)
		for len(message) > 0 && rapid.Bool().Draw(t, "fragment") {
			n := rapid.IntRange(1, len(message)).Draw(t, "length")
			data = append(binary.BigEndian.AppendUint32(data, uint32(n)), message[:n]...)
			message = message[n:]
		}
		data = append(data, marked(message)...)
	}
	return data, want
}

func cut(data []byte, first uint32, random *rand.Rand) (segments []packet.Segment) {
	sizes := []int{1, 1, 3, 7, 50, 536, 1448, 8948}
	for at := 0; at < len(data); {
		n := min(sizes[random.IntN(len(sizes))], len(data)-at)
		segments = append(segments, packet.Segment{Seq: first + uint32(at), Payload: data[at : at+n]})
		at += n
	}
	return segments
}

func TestSegmentsNeverChangeTheRecords(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		data, want := drawStream(t)
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		first := -rapid.Uint32Range(0, 20000).Draw(t, "bytes before the wrap")
		segments := cut(data, first, random)
		if rapid.Bool().Draw(t, "sent again in other segments") {
			segments = append(segments, cut(data, first, random)...)
		}
		if rapid.Bool().Draw(t, "shuffled") {
			random.Shuffle(len(segments), func(i, j int) { segments[i], segments[j] = segments[j], segments[i] })
		}
		r := newReader().syn(first)
		for _, s := range segments {
			r.send(s)
		}
		if diff := cmp.Diff(want, r.records); diff != "" {
			t.Fatal(diff)
		}
		r.finish(t)
		if r.shared.Counts != (Counts{}) {
			t.Errorf("nothing was lost, but the counts are %+v", r.shared.Counts)
		}
	})
}

func TestLoss(t *testing.T) {
	a, b, c := marked(getattr(1)), marked(write(2, make([]byte, 4000))), marked(getattr(3))
	data := slices.Concat(a, b, c)
	startB, startC := len(a), len(a)+len(b)
	for name, test := range map[string]struct {
		parts [][2]int
		xids  []uint32
		cut   bool
		lost  uint64
	}{
		"in file data":            {[][2]int{{0, 1000}, {2000, len(data)}}, []uint32{1, 2, 3}, false, 1000},
		"in the arguments":        {[][2]int{{0, startB + 50}, {2000, len(data)}}, []uint32{1, 2, 3}, true, uint64(1950 - startB)},
		"over a mark":             {[][2]int{{0, startB}, {2000, startC}, {startC, len(data)}}, []uint32{1, 3}, false, uint64(2000 - startB)},
		"of a record's tail":      {[][2]int{{0, 1000}, {startC, len(data)}}, []uint32{1, 2, 3}, false, uint64(startC - 1000)},
		"made good late, twice":   {[][2]int{{0, startB}, {startC, len(data)}, {startB, startC}, {startB, startC}}, []uint32{1, 3, 2}, false, 0},
		"of all but a few bytes":  {[][2]int{{0, startB + 10}, {startC, len(data)}}, []uint32{1, 3}, false, uint64(len(b) - 10)},
		"at the end of the input": {[][2]int{{0, 1000}}, []uint32{1, 2}, false, uint64(len(data) - 1000)},
	} {
		t.Run(name, func(t *testing.T) {
			r := newReader().syn(0)
			r.half.Acknowledged(uint32(len(data)), 0)
			for _, part := range test.parts {
				r.part(data, part[0], part[1])
			}
			r.finish(t)
			if !slices.Equal(r.xids, test.xids) || r.shared.LostBytes != test.lost {
				t.Fatalf("read %v and lost %d bytes, want %v and %d", r.xids, r.shared.LostBytes, test.xids, test.lost)
			}
			if r.records[1].Cut != test.cut {
				t.Errorf("Cut is %v", r.records[1].Cut)
			}
		})
	}
}

func TestSearchPassesOverRPCInFileData(t *testing.T) {
	var copied []byte
	for xid := range uint32(20) {
		copied = slices.Concat(copied, bytes.Repeat([]byte{0xee}, 82), marked(getattr(100+xid)))
	}
	data := marked(write(1, append(copied, "tail"...)), getattr(2), getattr(3))
	for from := 1; from < 400; from++ {
		r := newReader()
		r.part(data, from, len(data))
		r.finish(t)
		if want := []uint32{2, 3}; !slices.Equal(r.xids, want) {
			t.Fatalf("from byte %d: read %v, want %v", from, r.xids, want)
		}
	}
}

func TestSegmentBeforeTheFirstSeen(t *testing.T) {
	data := marked(getattr(1), getattr(2))
	r := newReader()
	r.part(data, len(data)/2, len(data))
	r.part(data, 0, len(data)/2)
	if want := []uint32{2, 1}; !slices.Equal(r.xids, want) {
		t.Errorf("read %v, want %v", r.xids, want)
	}
}

func TestHugeMarkCostsOnlyItself(t *testing.T) {
	data := slices.Concat(marked(getattr(1)), []byte{0xff, 0xff, 0xff, 0xff}, marked(getattr(2), getattr(3)))
	r := newReader().syn(0)
	r.part(data, 0, len(data))
	if want := []uint32{1, 2, 3}; !slices.Equal(r.xids, want) {
		t.Errorf("read %v, want %v", r.xids, want)
	}
}

func TestFileDataBehindAHoleIsNotKept(t *testing.T) {
	data := marked(write(1, make([]byte, 1<<20)))
	r := newReader().syn(0)
	r.part(data, 0, 1000)
	r.part(data, 2000, len(data))
	if r.half.heldBytes != 0 || r.shared.buffers.used > 1<<smallestBuffer {
		t.Errorf("%d bytes are held, and %d are buffered", r.half.heldBytes, r.shared.buffers.used)
	}
	r.part(data, 1000, 2000)
	if len(r.records) != 1 {
		t.Errorf("read %d records", len(r.records))
	}
}

func TestLimits(t *testing.T) {
	long := marked(call(2, 3, wiretest.XDR("a handle", make([]byte, 2*MaxKept))))
	data := append(marked(getattr(1)), long...)
	r := newReader().syn(0)
	r.part(data, 0, len(data))
	if got := r.records[1]; !got.Cut || len(got.Bytes) != MaxKept || r.shared.EvictedRecords != 1 {
		t.Errorf("kept %d bytes of a long record; counts %+v", len(got.Bytes), r.shared.Counts)
	}

	next := marked(getattr(3))
	for i := range maxHeldSegments + 1 {
		r.send(packet.Segment{Seq: uint32(len(data) + (i+1)*len(next)), Payload: next})
	}
	if r.shared.EvictedHoles != 1 || len(r.records) != maxHeldSegments+3 {
		t.Errorf("read %d records; counts %+v", len(r.records), r.shared.Counts)
	}
	r.finish(t)
}

func TestArrival(t *testing.T) {
	data := marked(getattr(1), getattr(2))
	r := newReader().syn(0)
	for _, step := range []struct {
		name      string
		from, to  int
		timestamp uint32
		ipid      uint16
		want      Arrival
	}{
		{"the first", 0, 10, 5, 1, Ordinary},
		{"its copy", 0, 10, 5, 1, Duplicate},
		{"a later IP ID", 0, 10, 5, 2, Resent},
		{"ahead of a hole", 30, 40, 5, 5, Ordinary},
		{"its copy", 30, 40, 5, 5, Duplicate},
		{"overtaken", 20, 30, 5, 4, Reordered},
		{"a later timestamp", 10, 20, 6, 0, Resent},
		{"a keepalive", 39, 40, 9, 9, Ordinary},
	} {
		s := packet.Segment{Seq: uint32(step.from), Payload: data[step.from:step.to], Timestamp: step.timestamp, IPID: step.ipid}
		if got := r.send(s); got != step.want {
			t.Errorf("%s: arrival %d, want %d", step.name, got, step.want)
		}
	}
}

// FuzzHalf reads data in the segments that plan describes, three bytes each.
func FuzzHalf(f *testing.F) {
	data := marked(getattr(1), write(2, make([]byte, 300)), getattr(3), wiretest.ReplyMessage(4, nil))
	f.Add(data, []byte{0, 255, 1, 0, 255, 0, 0, 255, 0})
	f.Add(data, []byte{9, 60, 0, 40, 90, 2, 200, 255, 4, 0, 255, 8})
	f.Fuzz(func(t *testing.T, data, plan []byte) {
		r, at := newReader(), 0
		for ; len(plan) >= 3; plan = plan[3:] {
			from := min(max(at+int(int8(plan[0])), 0), len(data))
			at = min(from+int(plan[1]), len(data))
			s, how := packet.Segment{Seq: uint32(from), Payload: data[from:at]}, plan[2]
			if how&1 != 0 {
				r.syn(s.Seq)
			}
			if how&2 != 0 {
				s.Missing = len(s.Payload) / 2
				s.Payload = s.Payload[:len(s.Payload)-s.Missing]
			}
			if how&4 != 0 {
				r.half.Acknowledged(uint32(at), 0)
			}
			r.send(s)
			if how&8 != 0 {
				r.half.Expire(2*shortTimeout, false)
			}
		}
		r.finish(t)
		for _, record := range r.records {
			if len(record.Bytes) > record.Size || !identifiable(record.Bytes) {
				t.Errorf("delivered %+v", record)
			}
		}
	})
}
