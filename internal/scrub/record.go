package scrub

import (
	"slices"

	"github.com/nfssniff/nfssniff/internal/scrub/allow"
	"github.com/nfssniff/nfssniff/internal/wire/stream"
)

// Record marking is RFC 5531, section 11.
const (
	markSize     = 4
	lastFragment = 1 << 31
)

// record is what may stay of a call or a reply, at the offsets that it had in its flow.
type record struct {
	start, end int64
	parts      []part // in order; zeros lie between them
	frame      uint64 // the latest when it was found
	counts     recordCounts
}

type part struct {
	offset int64
	bytes  []byte
}

// lay puts the allowed bytes back among the marks and the file data that the stream has taken out.
func lay(allowed *allow.Record, from *stream.Record, start int64, marked bool) record {
	r := record{start: start, end: start}
	marks := from.Place.Marks
	if marks == nil {
		marks = []uint32{from.Size | lastFragment}
	}
	body := cursor{bytes: slices.Clone(allowed.Bytes), runs: allowed.Runs}
	for _, mark := range marks {
		if marked {
			r.parts = append(r.parts, part{r.end, order.AppendUint32(nil, mark)})
			r.end += markSize
		}
		for left := int(mark &^ lastFragment); left > 0; {
			bytes, n := body.next(left)
			if bytes != nil {
				r.parts = append(r.parts, part{r.end, bytes})
			}
			r.end += int64(n)
			left -= n
		}
	}
	return r
}

// cursor reads a record's bytes as if it still had its file data.
type cursor struct {
	bytes []byte
	at    int
	runs  []allow.Run
	inRun int // bytes of the first that have been passed
}

// next returns up to limit bytes, or else nil and how many zeros come next.
func (c *cursor) next(limit int) (bytes []byte, n int) {
	until := len(c.bytes)
	if len(c.runs) > 0 {
		until = c.runs[0].At
	}
	switch {
	case c.at < until:
		n = min(until-c.at, limit)
		c.at += n
		return c.bytes[c.at-n : c.at], n
	case len(c.runs) == 0:
		return nil, limit
	}
	n = min(c.runs[0].Length-c.inRun, limit)
	c.inRun += n
	if c.inRun == c.runs[0].Length {
		c.runs, c.inRun = c.runs[1:], 0
	}
	return nil, n
}

// fill copies the record's bytes that fall into zeros, which lie at an offset. It returns how far they reach.
func (r *record) fill(zeros []byte, offset int64) (reach int) {
	end := min(offset+int64(len(zeros)), r.end)
	first, _ := slices.BinarySearchFunc(r.parts, offset, func(p part, offset int64) int { return int(min(max(p.offset-offset, -1), 1)) })
	for _, p := range r.parts[max(first-1, 0):] {
		if p.offset >= end {
			break
		}
		if from, to := max(p.offset, offset), min(p.offset+int64(len(p.bytes)), end); from < to {
			reach = int(to - offset)
			copy(zeros[from-offset:], p.bytes[from-p.offset:to-p.offset])
		}
	}
	return reach
}
