package model

import (
	"encoding/binary"
	"math"

	"github.com/nfssniff/nfssniff/decode"
)

// opLists numbers the distinct lists of operations. Clients use few.
type opLists struct {
	lists   [][]decode.Proc // list n is lists[n-1]
	numbers map[string]uint16
	key     []byte
}

// number returns 0 for a single operation, and once there are too many lists.
func (l *opLists) number(ops []decode.Op) uint16 {
	if len(ops) < 2 {
		return 0
	}
	l.key = l.key[:0]
	for i := range ops {
		l.key = binary.LittleEndian.AppendUint32(l.key, uint32(ops[i].Proc))
	}
	n, ok := l.numbers[string(l.key)]
	if ok || len(l.lists) == math.MaxUint16 {
		return n
	}
	list := make([]decode.Proc, len(ops))
	for i := range ops {
		list[i] = ops[i].Proc
	}
	if l.lists = append(l.lists, list); l.numbers == nil {
		l.numbers = map[string]uint16{}
	}
	l.numbers[string(l.key)] = uint16(len(l.lists))
	return uint16(len(l.lists))
}

func (e *Engine) listOps(h *held, call *decode.Call) {
	if e.options.ListOps {
		h.opList = e.opLists.number(call.Ops)
	}
}

// Operations returns all the operations of a compound call, if Options.ListOps is
// set. It is nil if the event's Proc is the only one. The list never changes.
func (e *Engine) Operations(ev *Event) []decode.Proc {
	if ev.opList == 0 {
		return nil
	}
	return e.opLists.lists[ev.opList-1]
}
