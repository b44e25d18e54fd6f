package wire

import (
	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// Trail is every message of one call, so that a reader can hand calls out in the order
// sent and the model can still get the messages in the order in which they came. It has
// no exported field or method, so a public type can embed it and show nothing.
type Trail struct{ arrivals []Arrival }

// Arrival is a message with its place among all messages.
type Arrival struct {
	exchange.Message
	At     int64 // the latest time of any message so far
	Number uint64
	Asked  Asked // of a Call
}

// Asked is what a reply may overwrite in the main operation of its call.
type Asked struct {
	Count uint64
	Proc  decode.Proc
	Kind  decode.Kind
}

// AskedOf returns those fields as they are now.
func AskedOf(call *decode.Call) Asked {
	return Asked{call.Main().Count, call.Main().Proc, call.Main().Kind}
}

func (t *Trail) trail() *Trail { return t }

// Arrivals returns the list in the Trail that holder embeds.
func Arrivals(holder interface{ trail() *Trail }) *[]Arrival { return &holder.trail().arrivals }
