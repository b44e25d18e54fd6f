package scrub

import (
	"bytes"
	"cmp"
	"slices"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/scrub/allow"
	"github.com/nfssniff/nfssniff/internal/scrub/pseudonym"
	"github.com/nfssniff/nfssniff/internal/wire/stream"
)

// harm applies a list of steps, each of four bytes: what to do, to which packet, and two numbers. It reports whether it has changed any bytes.
func harm(packets []capture.Packet, steps []byte) (harmed []capture.Packet, corrupt bool) {
	const maxSteps = 16
	for ; len(steps) >= 4 && len(packets) > 0; steps = steps[4:min(len(steps), 4*maxSteps)] {
		i, a, b := int(steps[1])%len(packets), int(steps[2]), steps[3]
		switch p := &packets[i]; steps[0] % 7 {
		case 0:
			packets = slices.Delete(packets, i, i+1)
		case 1:
			packets = slices.Insert(packets, a%len(packets), *p)
		case 2:
			other := &packets[a%len(packets)]
			*p, *other = *other, *p
		case 3:
			p.Data = p.Data[:min(1+a+int(b), len(p.Data))]
		case 4:
			for later := range packets[i:] {
				packets[i+later].Time += int64(int8(a)) * int64(time.Second)
			}
		case 5:
			packets = slices.Insert(packets, i, capture.Packet{Time: p.Time})
		case 6:
			if at := a + int(steps[0]/128)*256; at < len(p.Data) && b != contentByte && b != nameByte {
				p.Data = slices.Clone(p.Data)
				p.Data[at] = b
				corrupt = true
			}
		}
	}
	return packets, corrupt
}

func FuzzNoMarkerPasses(f *testing.F) {
	const atOnce = 4
	rpcs := everyRPC()
	for first := 0; first < len(rpcs); first += atOnce {
		n := byte(first / atOnce)
		f.Add(uint16(first), n, uint16(n%3)*100, n%2*40, []byte{n, 3, 150, 1, n + 1, 4, 90, 0})
	}
	f.Fuzz(func(t *testing.T, first uint16, kind byte, mss uint16, fragment byte, steps []byte) {
		shape := form{security: security(kind>>3) % securities, udp: kind&1 != 0, ipv6: kind&2 != 0, mss: int(mss % 1500), fragment: int(fragment)}
		if shape.mss > 0 {
			shape.mss = max(shape.mss, 16) // Smaller ones only take longer.
		}
		if shape.fragment > 0 {
			shape.fragment = max(shape.fragment, 16)
		}
		some := rpcs[int(first)%len(rpcs):]
		packets, corrupt := harm(shape.send(some[:min(atOnce, len(some))]...), steps)
		piece := shortestPiece
		if corrupt { // A changed length or type can make a few of a marker's bytes a size or an offset, in a record that is sound.
			piece = markerSize
		}
		key := fixedKey(t)
		r := scrubbed(packets, Options{Key: key, Live: kind&4 != 0}, capture.Stats{})
		for _, marker := range []byte{contentByte, nameByte} {
			if found := r.find(marker, piece); found != nil {
				t.Fatalf("the marker %c is in %q", marker, found)
			}
		}
		captured := slices.DeleteFunc(slices.Clone(packets), func(p capture.Packet) bool { return p.Data == nil })
		if told := r.Kept + r.Other + r.Unread; told != uint64(len(captured)) || key.Err() != nil {
			t.Fatalf("got %+v of %d packets, and %v", r.Counts, len(captured), key.Err())
		}
		if found := plain(packets).find(contentByte, piece); found != nil && !corrupt { // A changed length could make contents a part of a name.
			t.Fatalf("without a key, contents are in %q", found)
		}
	})
}

// lister is a stream.Sink that puts a call and its reply through the list.
type lister struct {
	stream.Sink
	key    *pseudonym.Key
	call   *decode.Header
	copied []byte
}

func (l *lister) Call(uint32) *decode.Header { return l.call }

func (l *lister) Record(r *stream.Record) {
	if !r.Reply {
		l.call = new(r.Header)
	}
	var allowed allow.Record
	allowed.Copy(r, l.call, l.key)
	l.copied = append(l.copied, allowed.Bytes...)
}

// FuzzTheList changes words of one call and its reply, or cuts them. With no tracker to set up, it runs far more often.
func FuzzTheList(f *testing.F) {
	rpcs := everyRPC()
	for i := range rpcs {
		f.Add(uint16(i), byte(i), uint16(i), []byte{byte(i), 1, 0, 1}[:i%2*4])
	}
	f.Fuzz(func(t *testing.T, which uint16, kind byte, cut uint16, edits []byte) {
		call, reply := (security(kind) % securities).messages(1, rpcs[int(which)%len(rpcs)])
		both := slices.Concat(call, reply)
		for edit := range slices.Chunk(edits[:len(edits)&^3], 4) {
			at := int(order.Uint16(edit)) % (len(both) / 4) * 4
			order.PutUint32(both[at:], uint32(order.Uint16(edit[2:])))
		}
		piece := shortestPiece
		if len(edits) >= 4 {
			piece = markerSize
			cut = 0 // Only a record's end shows that it was misread, so one that is both corrupt and cut can pass text as numbers.
		}
		l, shared := lister{key: fixedKey(t)}, new(stream.Shared)
		for _, message := range [][]byte{both[:len(call)], both[len(call):]} {
			kept := min(cmp.Or(int(cut), len(message)), len(message))
			shared.Message(&l, message[:kept], len(message)-kept, stream.Stamp{}, stream.Stamp{}, stream.Place{})
		}
		if bytes.Contains(l.copied, []byte(content[:piece])) || bytes.Contains(l.copied, []byte(name[:piece])) {
			t.Fatalf("a marker is in %q", l.copied)
		}
	})
}
