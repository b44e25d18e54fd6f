package model

import (
	"slices"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/capture/note"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// maxCounted bounds the files that an outage tells apart, and the calls that are searched for it.
const maxCounted = 4096

// claimFor gives a new outage the calls that will not come to it by being released.
func (m *Model) claimFor(o *outage, signs exchange.Signs) {
	for h := range m.backlog.parked(o.Client) {
		m.outages.claim(h)
	}
	if !signs.Has(exchange.DataResent) || !signs.Has(exchange.ToClient) {
		return
	}
	for h := range m.backlog.unreleased(o.Client) {
		if o.holds(h) {
			return
		}
	}
	m.outages.claimReply(o)
}

// counts reports whether the outage holds up a call that is no bystander.
func (o *outage) counts(h *held) bool { return !h.Bystander && o.holds(h) }

// weighOutage makes a bystander of an outage that holds up only bystanders. A later call that runs into it is merely slow.
func (m *Model) weighOutage(o *outage) {
	for h := range m.backlog.unreleased(o.Client) {
		if o.counts(h) {
			return
		}
	}
	o.Bystander, o.held.Bystander = o.Calls == 0, o.Calls == 0
}

// claim adds a call to the outages that hold it up, once for each.
func (t *outages) claim(h *held) {
	for _, o := range t.since(h.Client, h.Start) {
		if o.seq > h.claimed && o.held != nil && o.counts(h) {
			h.claimed = o.seq
			if o.add(h, t.files) {
				t.files.pin(h.File)
			}
		}
	}
}

// add counts a call, and reports whether there was room to list it.
func (o *outage) add(h *held, files *files) (listed bool) {
	o.Calls++
	if h.File != 0 && !o.files[h.File] && len(o.files) < maxCounted {
		if o.files == nil {
			o.files = map[event.FileID]bool{}
		}
		o.files[h.File] = true
		o.Files++
	}
	if len(o.HeldUp) == event.MaxHeldUp {
		return false
	}
	call := event.HeldUp{Call: h.Call, Path: string(h.AppendPath(nil, files.shown))}
	call.Until, call.Marks = min(h.awaitedUntil(), files.clock.now), call.Marks|event.Interrupted
	if !h.finished { // So it is for now, which is what a filter must go by.
		call.Outcome = exchange.Unanswered
		call.Details = nil // The reply may yet change them, while another goroutine reads the copy.
	}
	o.HeldUp = append(o.HeldUp, call)
	return true
}

// dropCalls lets go of the calls of an outage that has been told. One says enough for the news.
func (o *outage) dropCalls(files *files) {
	for i := range o.HeldUp {
		files.unpin(o.HeldUp[i].File)
	}
	o.files, o.HeldUp = nil, slices.Clone(o.HeldUp[:min(len(o.HeldUp), 1)])
	for i := range o.HeldUp {
		o.serial = files.tree.Serial(o.HeldUp[i].File)
	}
}

// reply is what is kept of an answered call, in case its reply turns out not to have arrived.
type reply struct {
	at         int64
	seq, frame uint64
	serial     uint64 // of the file, whose number may go to another
	caller     *note.Caller
	xid, uid   uint32
	server     event.HostID
	file       event.FileID
	program    decode.Program
	proc       decode.Proc
	marks      event.Marks
	version    event.Version
}

// answered takes each reply of a server.
func (t *outages) answered(h *held) {
	t.byClient.At(uint32(h.Client)).reply = reply{
		h.End, h.Seq, h.Frame, t.files.tree.Serial(h.File), h.Caller, h.XID, h.UID, h.Server, h.File, h.Program, h.Proc, h.Marks & event.HasUID, h.Version,
	}
}

// claimReply takes an outage in which the server resends its data. If that began
// with a reply, its client is still waiting, though the capture has seen the reply.
func (t *outages) claimReply(o *outage) {
	r := t.byClient.At(uint32(o.Client)).reply
	if r.server != o.Server || r.at > o.Start || o.Start-r.at > exchange.SlowTime || t.files.tree.Serial(r.file) != r.serial {
		return
	}
	h := held{Call: event.Call{
		Span: o.Span, Seq: r.seq, Frame: r.frame, Caller: r.caller, XID: r.xid, UID: r.uid, File: r.file, Program: r.program, Proc: r.proc, Marks: r.marks, Version: r.version,
	}}
	o.add(&h, t.files)
	t.files.pin(r.file)
}
