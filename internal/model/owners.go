package model

import (
	"math"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

// owners numbers the distinct owners and modes, of which a server has far fewer than files. Zero is unknown.
type owners struct {
	list    []event.Ownership // number n is list[n-1]
	numbers map[event.Ownership]uint16
	latest  uint16 // It spares most look-ups in numbers.
}

func (t *owners) is(n uint16, o event.Ownership) bool { return n != 0 && t.list[n-1] == o }

// number returns 0 once there are too many.
func (t *owners) number(o event.Ownership) uint16 {
	if t.is(t.latest, o) {
		return t.latest
	}
	if t.numbers[o] == 0 && len(t.list) < math.MaxUint16 {
		if t.numbers == nil {
			t.numbers = map[event.Ownership]uint16{}
		}
		t.list = append(t.list, o)
		t.numbers[o] = uint16(len(t.list))
	}
	t.latest = t.numbers[o]
	return t.latest
}

// describe records the attributes that a reply gave.
func (f *files) describe(file event.FileID, attr *decode.Attr) {
	f.tree.Describe(file, attr)
	state, o := f.states.At(uint32(file)), event.Ownership{UID: attr.UID, GID: attr.GID, Mode: attr.Mode}
	if attr.HasOwner && !f.owners.is(state.owner, o) {
		state.owner = f.owners.number(o)
	}
}

// ownership returns a file's latest owner and mode.
func (f *files) ownership(file event.FileID) (o event.Ownership, known bool) {
	if n := f.states.Peek(uint32(file)).owner; n != 0 {
		return f.owners.list[n-1], true
	}
	return o, false
}
