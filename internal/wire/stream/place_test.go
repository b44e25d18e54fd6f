package stream

import (
	"bytes"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

func TestRecordsKnowTheirPlaces(t *testing.T) {
	a, b, c := marked(getattr(1)), getattr(2), marked(getattr(3))
	inTwo := wiretest.XDR(30, wiretest.Raw(b[:30]), wiretest.Raw(marked(b[30:])))
	data := slices.Concat([]byte("the end of some file data"), a, inTwo, c)
	start := len(data) - len(a) - len(inTwo) - len(c)
	for _, keepMarks := range []bool{false, true} {
		want := []Place{{Seq: uint32(start)}, {Seq: uint32(start + len(a))}, {Seq: uint32(len(data) - len(c))}}
		if keepMarks {
			want[1].Marks = []uint32{30, lastFragment | uint32(len(b)-30)}
		}
		for _, size := range []int{1, 7, 64, len(data)} {
			for _, searched := range []bool{false, true} {
				r, from := newReader(), 0
				r.shared.KeepMarks = keepMarks
				if !searched {
					r.syn(uint32(start))
					from = start
				}
				for ; from < len(data); from += size {
					r.part(data, from, min(from+size, len(data)))
				}
				r.finish(t)
				if diff := cmp.Diff(want, r.places); diff != "" {
					t.Errorf("in segments of %d bytes, searched %t: %s", size, searched, diff)
				}
			}
		}
	}
}

func TestTheMarksOfOneRecordAreCapped(t *testing.T) {
	var data []byte
	for part := range slices.Chunk(write(1, make([]byte, maxKeptMarks)), 1) {
		data = append(data, 0, 0, 0, 1, part[0])
	}
	data = append(data, marked(nil)...)
	r := newReader().syn(0)
	r.shared.KeepMarks = true
	r.part(data, 0, len(data))
	if len(r.places) != 1 || len(r.places[0].Marks) != maxKeptMarks {
		t.Errorf("got %d records, or another number of marks", len(r.places))
	}
}

func TestPeekShowsAnUnfinishedRecordAndChangesNothing(t *testing.T) {
	first, second := marked(getattr(1)), write(2, bytes.Repeat([]byte("data"), 25))
	data := slices.Concat(first, marked(second))
	for cut := len(first); cut < len(data); cut++ {
		r, peeked := newReader().syn(0), newReader()
		r.part(data, 0, cut)
		r.half.Peek(peeked.Record)
		r.part(data, cut, len(data))
		r.finish(t)
		if diff := cmp.Diff(seen{second[:writeHead], len(second), 1, false}, r.records[1]); diff != "" {
			t.Fatalf("after a look at %d bytes: %s", cut, diff)
		}
		var want []seen
		if come := cut - len(first) - markSize; come >= writeHead {
			want = []seen{{second[:writeHead], len(second), 1, true}}
		} else if come >= callHeadSize {
			want = []seen{{second[:come], len(second), 0, true}}
		}
		if diff := cmp.Diff(want, peeked.records); diff != "" {
			t.Fatalf("a look at %d bytes: %s", cut, diff)
		}
	}
}

func TestPeekShowsNothingThatMayBeFileData(t *testing.T) {
	data := marked(write(1, make([]byte, 4000)))
	unproven, doubtful, peeked := newReader().syn(0), newReader(), newReader()
	unproven.part(data, 0, 200)
	doubtful.part(data, 0, 200) // It is found by search, and nothing follows to confirm it.
	doubtful.half.Expire(2*shortTimeout, true)
	for _, r := range []*reader{unproven, doubtful} {
		r.half.Peek(peeked.Record)
		if !r.half.inRecord || len(peeked.records) > 0 {
			t.Errorf("got %v, while a record is being read: %t", peeked.records, r.half.inRecord)
		}
	}
}
