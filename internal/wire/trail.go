package wire

import "github.com/nfssniff/nfssniff/internal/wire/exchange"

// Trail is every message of one call, so that a reader can hand calls out in the order
// sent and the model can still get the messages in the order in which they came. It has
// no exported field or method, so a public type can embed it and show nothing.
type Trail struct{ arrivals []Arrival }

// Arrival is a message with its place among all messages.
type Arrival struct {
	exchange.Message
	At     int64 // the latest time of any message so far
	Number uint64
}

func (t *Trail) trail() *Trail { return t }

// Arrivals returns the list in the Trail that holder embeds.
func Arrivals(holder interface{ trail() *Trail }) *[]Arrival { return &holder.trail().arrivals }
