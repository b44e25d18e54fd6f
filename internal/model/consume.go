package model

import (
	"errors"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/private"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// streaming decodes records whose file data is left out.
var streaming = decode.Internal(private.Key{})

// decodedSlots is how many pending calls stay decoded until their replies. Later
// ones are decoded twice, since a compound takes far more room decoded than not.
const decodedSlots = 512

// Consume decodes and applies a batch of messages.
func (e *Engine) Consume(batch *exchange.Batch) {
	for i := range batch.Messages {
		if e.fetches.current = i; i%lookahead == 0 {
			e.prefetchCalls(batch, batch.Messages[i:])
		}
		m := &batch.Messages[i]
		switch m.Kind {
		case exchange.Call:
			e.Apply(m, e.decodeCall(m, batch.Record(m)))
		case exchange.Reply:
			e.Apply(m, e.decodeReply(m, batch.Record(m)))
		default:
			e.Apply(m, nil)
		}
	}
}

func (e *Engine) decodeCall(m *exchange.Message, record []byte) *decode.Call {
	p := e.pending.At(m.Slot)
	// The names in the arguments are needed again with the reply.
	p.record, p.skipped = append(p.record[:0], record...), m.Skipped
	call := &p.call
	if m.Slot >= decodedSlots {
		call = &e.spare
	}
	err := streaming.Decode(call, p.record, int(p.skipped))
	if p.undecoded = err != nil; p.undecoded && call.Auth != decode.AuthGSSPrivacy && errors.Is(err, decode.ErrUnsupported) {
		e.stats.UnknownOps++
	}
	return call
}

func (e *Engine) decodeReply(m *exchange.Message, record []byte) *decode.Call {
	p := e.pending.Peek(m.Slot)
	call := &p.call
	if p.row == 0 {
		return call
	}
	if m.Slot >= decodedSlots {
		call = &e.spare
		_ = streaming.Decode(call, p.record, int(p.skipped)) // decodeCall has noted any error
	}
	if streaming.DecodeReply(call, record, int(m.Skipped)) != nil {
		p.undecoded = true
	}
	return call
}
