package model

import (
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/table"
)

// overtaken is how many requests can pass one another on their way out of a client, which sends them from several threads.
const overtaken = 8

// streams tells sequential READs and WRITEs from those that jump about.
type streams struct {
	byView table.Rows[stream]
}

// stream is one client's reading and writing of one file.
type stream struct {
	next     uint64 // where the latest request ended, or 0
	inFlight uint32
}

// begin takes a READ or a WRITE of count bytes.
func (t *streams) begin(h *held, count uint64) {
	s := t.byView.At(uint32(h.View))
	if s.next != 0 && h.Offset != 0 { // A new pass from the start is neither.
		distance := max(h.Offset, s.next) - min(h.Offset, s.next)
		again := h.Offset < s.next && distance < count // A WRITE that appends starts with the last page again.
		onward := distance == 0 || again || s.inFlight > 0 && distance <= overtaken*count
		h.mark(event.Onward, onward)
		h.mark(event.Jumps, !onward)
	}
	h.mark(event.Alone, s.inFlight == 0)
	s.next = h.Offset + count
	s.inFlight++
	h.stream = s
}

func (*streams) end(h *held) {
	if h.stream != nil {
		h.stream.inFlight--
	}
}

func (t *streams) forget(id event.ViewID) {
	t.byView.Clear(uint32(id))
}
