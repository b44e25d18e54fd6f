package model

import (
	"encoding/binary"
	"math"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

// opLists numbers the distinct lists of operations. Clients use few.
type opLists struct {
	lists   [][]decode.Proc // list n is lists[n-1]
	numbers map[string]event.OpList
	key     []byte
}

// number returns 0 for a single operation, and once there are too many lists.
func (l *opLists) number(ops []decode.Op) event.OpList {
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
	if l.numbers == nil {
		l.numbers = map[string]event.OpList{}
	}
	l.lists = append(l.lists, list)
	l.numbers[string(l.key)] = event.OpList(len(l.lists))
	return event.OpList(len(l.lists))
}

func (l *opLists) list(n event.OpList) []decode.Proc {
	if n == 0 {
		return nil
	}
	return l.lists[n-1]
}
