// Package wire turns packets into decoded calls and replies. Its packages walk the
// headers (packet), put TCP in order (stream), and pair calls with replies (exchange).
package wire

import (
	"errors"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/table"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

const (
	// decodedSlots is how many calls stay decoded until their replies. Later ones are
	// decoded twice, since a COMPOUND takes far more room decoded than not.
	decodedSlots = 512
	// keptRecord is the largest record whose memory is used again.
	keptRecord = 4096
	// lookahead is how many calls are decoded before their turn.
	lookahead = 16
)

// Decoder decodes the records of messages. The zero value is ready for use.
type Decoder struct {
	pending table.Rows[*pending] // by the messages' slots
	ahead   [lookahead]*pending  // a ring of the calls whose turn has not come
	spare   decode.Call          // for the calls that are decoded twice
}

// pending is a call that has no reply yet.
type pending struct {
	call    decode.Call
	record  []byte // It is a copy, because the names in it are needed again with the reply.
	skipped int    // runs of file data that were left out of record
}

// Visitor takes a message with the call that it is about, which is valid only until it returns.
type Visitor func(*exchange.Message, *decode.Call)

// Decode gives each message of a batch to apply, with its call if it is a Call or a Reply.
// It also gives each Call to expect, a little earlier. What cannot be read is noted in
// the message's flags.
func (d *Decoder) Decode(batch *exchange.Batch, expect, apply Visitor) {
	var next, decoded, applied int
	for i := range batch.Messages {
		for ; next < len(batch.Messages) && decoded-applied < lookahead; next++ {
			if m := &batch.Messages[next]; m.Kind == exchange.Call {
				p := made(&d.ahead[decoded%lookahead])
				p.record, p.skipped = append(p.record[:0], batch.Record(m)...), int(m.Skipped)
				DecodeCall(&p.call, m, p.record)
				expect(m, &p.call)
				decoded++
			}
		}
		switch m := &batch.Messages[i]; m.Kind {
		case exchange.Call:
			apply(m, d.keep(m.Slot, &d.ahead[applied%lookahead]))
			applied++
		case exchange.Reply:
			call := d.callOf(m.Slot)
			DecodeReply(call, m, batch.Record(m))
			apply(m, call)
			d.release(m.Slot)
		case exchange.NoReply:
			apply(m, nil)
			d.release(m.Slot)
		default:
			apply(m, nil)
		}
	}
}

func made(p **pending) *pending {
	if *p == nil {
		*p = new(pending)
	}
	return *p
}

// keep moves a call from the ring to its slot, in exchange for the memory that the slot had.
func (d *Decoder) keep(slot uint32, inRing **pending) *decode.Call {
	p, inSlot := *inRing, d.pending.At(slot)
	if slot < decodedSlots {
		*inSlot, *inRing = p, *inSlot
	} else {
		kept := made(inSlot)
		kept.record, p.record = p.record, kept.record
		kept.skipped = p.skipped
	}
	return &p.call
}

func (d *Decoder) callOf(slot uint32) *decode.Call {
	p := *d.pending.Peek(slot)
	if slot < decodedSlots {
		return &p.call
	}
	_ = d.spare.DecodeSkipping(p.record, p.skipped) // The call's own message has noted any error.
	return &d.spare
}

// release keeps a rare large call from holding its memory for good.
func (d *Decoder) release(slot uint32) {
	if p := d.pending.Peek(slot); cap((*p).record) > keptRecord {
		*p = nil
	}
}

// DecodeCall reads the record of a Call into call, and notes in m what it could not read.
func DecodeCall(call *decode.Call, m *exchange.Message, record []byte) {
	err := call.DecodeSkipping(record, int(m.Skipped))
	if err == nil {
		return
	}
	m.Flags |= exchange.Undecoded
	if call.Auth != decode.AuthGSSPrivacy && errors.Is(err, decode.ErrUnsupported) {
		m.Flags |= exchange.UnknownOp
	}
}

// DecodeReply does the same for the record of a Reply.
func DecodeReply(call *decode.Call, m *exchange.Message, record []byte) {
	if call.DecodeReplySkipping(record, int(m.Skipped)) != nil {
		m.Flags |= exchange.Undecoded
	}
}
