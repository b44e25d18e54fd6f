package diagnose

import (
	"fmt"
	"slices"
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// counter is a detector that holds all that it is told of against the client.
type counter struct {
	tally
	only event.FileID // If it is not 0, other files are passed over.
}

func (d *counter) observe(c *event.Call) {
	if d.only == 0 || d.only == c.File {
		d.add(c)
	}
}

func (d *counter) observeOutage(o *event.Outage) { d.addSpan(&o.Span, event.StepReconnect, o.Wait) }

func (*counter) diagnose() Diagnosis { return Diagnosis{Variant: "counted"} }

// RegisterCounter adds a kind of finding until the test ends, and returns its name.
func RegisterCounter(t *testing.T, call decode.Kind, trouble bool, only event.FileID) string {
	before, name := kinds, fmt.Sprint("counter-", len(kinds))
	t.Cleanup(func() { kinds = before })
	kinds = append(slices.Clone(kinds), kind{name: name, calls: []decode.Kind{call}, trouble: trouble, new: func() detector { return &counter{only: only} }})
	return name
}

// KindNames lists the registered kinds.
func KindNames() (names []string) {
	for _, k := range kinds {
		names = append(names, k.name)
	}
	for _, k := range outageKinds[exchange.Stall:] {
		names = append(names, k.name)
	}
	return names
}
