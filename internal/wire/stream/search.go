package stream

import (
	"bytes"
	"sort"
)

// backlog is the bytes from a possible record start onwards, kept until it is
// clear whether to believe it.
type backlog struct {
	data  []byte
	spans []span
	at    int // all before this has been ruled out
}

// span is the part of a backlog that one segment brought.
type span struct {
	from, to      int
	end           uint32 // the sequence number at to
	stamp         Stamp
	startsSegment bool
	endsSegment   bool
}

func (b *backlog) spanIndex(at int) int {
	return sort.Search(len(b.spans)-1, func(i int) bool { return b.spans[i].to > at })
}

func (b *backlog) spanAt(at int) *span { return &b.spans[b.spanIndex(at)] }

// compact forgets what was ruled out, once that is worth the copying.
func (b *backlog) compact() {
	if b.at < len(b.data)/2 {
		return
	}
	b.spans = append(b.spans[:0], b.spans[b.spanIndex(b.at):]...)
	for i := range b.spans {
		b.spans[i].from -= b.at
		b.spans[i].to -= b.at
	}
	b.data, b.at = append(b.data[:0], b.data[b.at:]...), 0
}

// The two words that follow a mark and an XID.
var (
	callSignature  = []byte{0, 0, 0, typeCall, 0, 0, 0, rpcVersion}
	replySignature = []byte{0, 0, 0, typeReply, 0, 0, 0, accepted}
)

// nextCandidate returns the first place at or after from where a record may start.
func nextCandidate(data []byte, from int) int {
	const (
		lead   = markSize + typeAt
		reach  = markSize + headSize - 1
		stride = 2048 // A missing signature is then not sought to the end again and again.
	)
	for ; from+reach < len(data); from = min(from+stride, len(data)-reach) {
		window := data[from+lead : min(from+stride+reach, len(data))]
		call, reply := bytes.Index(window, callSignature), bytes.Index(window, replySignature)
		if call >= 0 && (reply < 0 || call < reply) {
			return from + call
		}
		if reply >= 0 {
			return from + reply
		}
	}
	return from
}

// search looks for a record's start in the next bytes of the stream.
func (h *Half) search(data []byte, end uint32, at Stamp, startsSegment bool) {
	if h.backlog == nil {
		h.backlog = h.shared.newBacklog()
	}
	b := h.backlog
	b.spans = append(b.spans, span{len(b.data), len(b.data) + len(data), end, at, startsSegment, !h.snapped})
	b.data = h.shared.buffers.append(b.data, data)
	h.scan(len(b.data)-b.at > maxBacklogBytes || len(b.spans) > maxBacklogSpans)
}

// scan works through the backlog until it needs more bytes. If final, there
// will be none, and it decides with what it has.
func (h *Half) scan(final bool) {
	b := h.backlog
	if b == nil {
		return
	}
	for b.at < len(b.data) {
		switch v := h.weigh(b, final); v {
		case yes, perhaps:
			h.doubt = doubt{active: v == perhaps}
			h.replay(b)
		case no:
			next := nextCandidate(b.data, b.at+1)
			h.pass(next - b.at)
			b.at = next
		case needMore:
			b.compact()
			return
		}
	}
	h.backlog = nil
	h.shared.freeBacklog(b)
	if !h.proven && h.passed > maxSearch {
		h.mode = skimming
	}
}

func (h *Half) pass(n int) {
	if h.proven {
		h.shared.PassedBytes += uint64(n)
	} else {
		h.passed += n
	}
	h.sink.Lost()
}

// replay follows the marks from b.at, with the packets' original stamps.
func (h *Half) replay(b *backlog) {
	h.prove()
	h.mode, h.decoys = following, false
	for i := b.spanIndex(b.at); i < len(b.spans) && h.mode == following; i++ {
		s := &b.spans[i]
		b.at = s.to - len(h.follow(b.data[b.at:s.to], s.end, s.stamp))
	}
}

// weigh decides whether a record starts at b.at. Looking like one is not
// enough, because file data can hold RPC.
func (h *Half) weigh(b *backlog, final bool) verdict {
	v := probeMarked(b.data[b.at:])
	if v == no || v == needMore && !final {
		return v
	}
	message := b.data[min(b.at+markSize, len(b.data)):]
	if !identifiable(message) {
		return no
	}
	s := b.spanAt(b.at)
	aligned := s.startsSegment && s.from == b.at
	evidence := h.sink.Judge(word(message, 0), isReply(message), s.stamp.Time)
	switch {
	case evidence == Expected:
		return yes
	case evidence == Stale && !aligned:
		return no
	}
	v = b.chain(aligned)
	h.decoys = h.decoys || v == no && word(b.data, b.at)&lastFragment != 0
	switch {
	case v != needMore || !final:
		return v
	case aligned && evidence != Stale && !h.decoys && word(b.data, b.at)&lastFragment != 0:
		return perhaps // Any small number would pass for the mark of an earlier fragment.
	}
	return no
}

// chain follows the marks from b.at. Senders end segments where records end,
// while the records in a copied capture have packet headers between them.
func (b *backlog) chain(aligned bool) verdict {
	at, records, startsRecord := b.at, 0, true
	for range maxChainMarks {
		if at+markSize > len(b.data) {
			return needMore
		}
		if startsRecord {
			if v := probeMarked(b.data[at:]); v != yes {
				return v
			}
		}
		mark := word(b.data, at)
		size := int(mark &^ lastFragment)
		if mark == 0 || size > MaxRecord {
			return no
		}
		at += markSize + size
		startsRecord = mark&lastFragment != 0
		if !startsRecord || at > len(b.data) {
			continue
		}
		records++
		if s := b.spanAt(at - 1); records == convincingChain || (aligned || records > 1) && s.to == at && s.endsSegment {
			return yes
		}
	}
	return no
}

func (s *Shared) newBacklog() *backlog {
	last := len(s.backlogs) - 1
	if last < 0 {
		return new(backlog)
	}
	b := s.backlogs[last]
	s.backlogs = s.backlogs[:last]
	return b
}

func (s *Shared) freeBacklog(b *backlog) {
	s.buffers.put(b.data)
	if len(s.backlogs) < maxSpareBacklogs {
		*b = backlog{spans: b.spans[:0]}
		s.backlogs = append(s.backlogs, b)
	}
}
