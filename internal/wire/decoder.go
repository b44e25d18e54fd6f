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
)

// Decoder decodes the records of messages. The zero value is ready for use.
type Decoder struct {
	pending table.Rows[pending]           // by the messages' slots
	calls   [decodedSlots + 1]decode.Call // the same; all later slots share the last
}

// pending is a call that has no reply yet.
type pending struct {
	record  []byte // It is a copy, because the names in it are needed again with the reply.
	skipped int    // runs of file data that were left out of record
}

// Decode returns the call of a Call or a Reply, and otherwise nil. The call is valid until
// the next message. What cannot be read is noted in the message's flags.
func (d *Decoder) Decode(m *exchange.Message, record []byte) *decode.Call {
	if m.Kind != exchange.Call && m.Kind != exchange.Reply {
		return nil
	}
	p, call := d.pending.At(m.Slot), &d.calls[min(m.Slot, decodedSlots)]
	if m.Kind == exchange.Call {
		if cap(p.record) > keptRecord { // A rare large call must not hold its memory for good.
			p.record = nil
		}
		p.record, p.skipped = append(p.record[:0], record...), int(m.Skipped)
		DecodeCall(call, m, p.record)
		return call
	}
	if m.Slot >= decodedSlots {
		_ = call.DecodeSkipping(p.record, p.skipped) // The call's own message has noted any error.
	}
	DecodeReply(call, m, record)
	return call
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
