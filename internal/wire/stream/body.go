package stream

import (
	"errors"

	"github.com/nfssniff/nfssniff/decode"
)

// body gathers a record's bytes and leaves out its file data.
type body struct {
	kept        []byte
	first, last Stamp
	place       Place
	size        int // on the wire, as far as the marks have told
	want        int // the length of kept at which to look for file data again
	skip        int // bytes still to come of a run of file data
	runs        uint8
	noMoreRuns  bool
	unpaired    bool // a reply whose call is unknown, so that its file data cannot be found
	cut         bool
	snapped     bool
	unfinished  bool
	doubtful    bool
}

// Message delivers a record that is in one piece, such as a datagram. Its last
// missing bytes were not captured.
func (s *Shared) Message(sink Sink, data []byte, missing int, first, last Stamp, place Place) {
	r := &s.record
	if !r.identify(data) {
		return
	}
	size := len(data) + missing
	if kept, runs, ok := inPlace(r.call(sink), data, size); ok && len(kept) <= MaxKept {
		r.Bytes, r.First, r.Last, r.Place, r.Size = kept, first, last, place, uint32(size)
		r.Skipped, r.Cut, r.Snapped, r.Unfinished, r.Doubtful = runs, false, missing > 0, false, false
		sink.Record(r)
		return
	}
	b := body{first: first, last: last, place: place, size: size, want: headerStep, snapped: missing > 0}
	b.add(s, sink, data)
	b.lose(s, sink, missing)
	b.emit(s, sink)
	s.buffers.put(b.kept)
}

// inPlace returns what to keep of a record of the given size, if that is simply
// the start of data: the record has no file data, or ends with it.
func inPlace(call *decode.Header, data []byte, size int) (kept []byte, runs uint8, ok bool) {
	if call != nil {
		if offset, length, err := decode.FileData(call, data, 0); err == nil && length > 0 {
			return data[:offset], 1, length >= size-offset
		}
	}
	return data, 0, len(data) == size
}

// identify fills in what the start of a record says, if enough of it is there.
func (r *Record) identify(data []byte) bool {
	if !identifiable(data) {
		return false
	}
	r.XID, r.Reply, r.Args = word(data, 0), isReply(data), 0
	if r.Reply {
		return true
	}
	args, err := decode.ParseHeader(&r.Header, data)
	if err == nil {
		r.Args = args
	}
	return err == nil || errors.Is(err, decode.ErrShort)
}

// call returns the header of the call that r is or answers, or nil.
func (r *Record) call(sink Sink) *decode.Header {
	if r.Reply {
		return sink.Call(r.XID)
	}
	return &r.Header
}

func (b *body) touch(at Stamp) {
	if at.Frame < b.first.Frame {
		b.first = at
	}
	if at.Frame > b.last.Frame {
		b.last = at
	}
}

func (b *body) add(s *Shared, sink Sink, data []byte) {
	for !b.cut {
		n := min(b.skip, len(data))
		b.skip, data = b.skip-n, data[n:]
		if len(data) == 0 {
			return
		}
		limit := MaxKept
		if b.unpaired {
			limit = MaxKeptUnpaired
		}
		if len(b.kept) >= limit {
			b.cut = true
			if !b.unpaired {
				s.EvictedRecords++
			}
			return
		}
		goal := min(b.want, limit)
		n = min(goal-len(b.kept), len(data))
		b.kept, data = s.buffers.append(b.kept, data[:n]), data[n:]
		if len(b.kept) == goal {
			b.dropFileData(s, sink)
		}
	}
}

// lose passes over n bytes that were not captured.
func (b *body) lose(s *Shared, sink Sink, n int) {
	if n == 0 || b.cut {
		return
	}
	b.dropFileData(s, sink)
	b.cut = n > b.skip
	b.skip = max(b.skip-n, 0)
}

// dropFileData removes the file data gathered so far, and notes how much is to come.
func (b *body) dropFileData(s *Shared, sink Sink) {
	if b.noMoreRuns || b.skip > 0 {
		return
	}
	if r := &s.record; r.identify(b.kept) {
		call := r.call(sink)
		b.unpaired = call == nil
		if call != nil {
			b.dropRuns(call)
		}
	}
	// Growing by half keeps the parsing of a long record linear.
	b.want = len(b.kept) + max(headerStep, len(b.kept)/2)
	if b.noMoreRuns {
		b.want = MaxKept
	}
}

func (b *body) dropRuns(call *decode.Header) {
	for b.skip == 0 {
		offset, length, err := decode.FileData(call, b.kept, int(b.runs))
		if errors.Is(err, decode.ErrShort) {
			return
		}
		if err != nil || length <= 0 || b.runs == maxRuns {
			b.noMoreRuns = true
			return
		}
		gathered := min(length, len(b.kept)-offset)
		b.kept = append(b.kept[:offset], b.kept[offset+gathered:]...)
		b.skip = length - gathered
		b.runs++
	}
}

// emit delivers the record, unless too little of it is known.
func (b *body) emit(s *Shared, sink Sink) bool {
	r := b.record(s, sink)
	if r != nil {
		sink.Record(r)
	}
	return r != nil
}

// record returns nil if too little is known.
func (b *body) record(s *Shared, sink Sink) *Record {
	b.dropFileData(s, sink)
	r := &s.record
	if !r.identify(b.kept) {
		return nil
	}
	r.Bytes, r.First, r.Last, r.Place, r.Size = b.kept, b.first, b.last, b.place, uint32(b.size)
	r.Skipped, r.Cut, r.Snapped, r.Unfinished, r.Doubtful = b.runs, b.cut, b.snapped, b.unfinished, b.doubtful
	return r
}
