package model

import (
	"hash/maphash"
	"math"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

const (
	// maxKeptRecord is the largest buffer that a slot keeps for its next call.
	maxKeptRecord = 4096
	// minStall is the shortest time without a connection that counts as a wait.
	minStall = int64(100 * time.Millisecond)
)

// pending is a call that has no reply yet.
type pending struct {
	call      decode.Call
	record    []byte
	row       uint32 // in Engine.held; 0 once the call has ended
	covers    uint64 // for a COMMIT: the unstable bytes that were answered before it
	skipped   uint8  // runs of file data left out of record
	undecoded bool
}

// held is an event that waits for its reply or for hindsight.
type held struct {
	Event
	slot     uint32
	flush    uint32
	owner    uint64  // of a lock
	retryBy  int64   // unless 0, it is in Engine.retries until then
	share    float64 // the client's running share when its wait began
	finished bool
}

// hold makes an event and queues it for its client.
func (e *Engine) hold(client, server *exchange.Addr, start int64) (uint32, *held) {
	e.held.PrefetchNew()
	row, h := e.held.New()
	e.tree.Clock++
	h.Seq, h.Start, h.End, h.Until = e.tree.Clock, start, start, start
	h.Client, h.Server = e.hosts.id(client), e.hosts.id(server)
	h.Status = decode.NoReply
	if h.Client == 0 || h.Server == 0 {
		e.stats.HostOverflow++
	}
	c := e.hosts.client(h.Client)
	c.queue.insert(timed{start, row})
	if !c.active {
		c.active = true
		e.active = append(e.active, c)
	}
	return row, h
}

// start does what depends on the state at the time a call is sent.
func (e *Engine) start(m *exchange.Message, call *decode.Call) {
	client, server, callback := &m.Caller, &m.Callee, call.Callback()
	if callback {
		client, server = server, client
	}
	p, op := e.pending.At(m.Slot), call.Main()
	row, h := e.hold(client, server, m.Time)
	p.row, h.slot = row, m.Slot
	h.Shift, h.Frame, h.Traffic = m.Shift, m.Frame, m.Size
	h.XID, h.Program, h.Version, h.Minor = call.XID, call.Program, uint8(call.Version), uint8(call.Minor)
	h.Proc, h.Kind, h.Flags, h.Offset, h.Auth = op.Proc, op.Kind, op.Flags, op.Offset, call.Auth
	h.mark(Callback, callback)
	h.mark(UDP, m.Flags&exchange.UDP != 0)
	if call.Auth == decode.AuthSys {
		h.UID = call.UID
		h.Marks |= HasUID
	}
	if op.Kind == decode.KindWrite {
		h.Bytes = uint32(min(op.Count, math.MaxUint32))
	}
	if len(op.Name) > 0 {
		h.name, h.NameHash = e.tree.Keep(op.Name), uint32(maphash.Bytes(e.seed, op.Name))
	}
	e.listOps(h, call)
	if e.locate(h, op); h.View == 0 {
		return
	}
	v := e.view(h.View)
	if h.owner = op.Owner; len(e.retries) > 0 {
		e.resume(h)
	}
	if op.Kind != decode.KindOther && op.Kind != decode.KindAccess {
		h.mark(EndsCreate, op.Kind == decode.KindSetAttr && v.flags&justCreated != 0)
		v.flags &^= justCreated
	}
	switch op.Kind {
	case decode.KindGetAttr:
		if len(call.Ops) > 1 && !e.tree.IsDir(h.File) { // a protocol with compounds has an OPEN
			v.flags |= opensSeen
		}
		e.explainGetAttr(h, v)
	case decode.KindLookup:
		e.weighLookup(h)
	case decode.KindGranted:
		v.flags |= obliged
		e.lock(h, op)
	case decode.KindUnlock:
		e.unlock(h, op)
	case decode.KindWrite:
		e.startWrite(h, v)
	case decode.KindCommit:
		p.covers = e.startCommit(h, v)
	case decode.KindClose:
		e.endSpell(v, &h.Event)
		v.flags &^= heldOpen
	case decode.KindRecall:
		v.flags |= delegated // the grant may be older than the capture
	case decode.KindReturn:
		v.flags &^= delegated
	case decode.KindSetAttr, decode.KindOpen, decode.KindRename, decode.KindRemove:
		e.endSpell(v, &h.Event)
	}
}

// locate finds the file and directory that an operation is about.
func (e *Engine) locate(h *held, op *decode.Op) {
	file := e.fetches.likelyFile()
	if len(op.Handle) == 0 || !e.tree.Is(file, uint32(h.Server), op.Handle) {
		file = e.tree.Intern(uint32(h.Server), op.Handle)
	}
	e.setFile(&h.Event, file)
	if len(op.Name) == 0 || file == 0 {
		return
	}
	h.Dir = e.pin(file)
	// Any other reply says which file the name leads to.
	if op.Kind == decode.KindRemove || op.Kind == decode.KindRename {
		e.setFile(&h.Event, e.tree.Child(file, op.Name))
	}
}

func (ev *Event) mark(m Marks, on bool) {
	if on {
		ev.Marks |= m
	}
}

// answer completes a call with its reply.
func (e *Engine) answer(m *exchange.Message, call *decode.Call) {
	p := e.pending.Peek(m.Slot)
	if p.row == 0 {
		return
	}
	h, op := e.held.At(p.row), call.Main()
	if h.Proc != op.Proc { // of a cut compound, only the reply tells them
		h.Proc, h.Kind = op.Proc, op.Kind
		h.mark(MinorUnknown, h.Minor == 0)
	}
	h.End = max(m.Time, h.Start)
	h.Until, h.Status, h.Flags, h.RTT = h.End, call.Status, op.Flags, m.RTT
	h.Traffic += m.Size
	h.mark(Timed, m.Flags&exchange.ReplyFirst == 0)
	h.mark(TCPResent, m.Flags&exchange.TCPResent != 0)
	h.mark(ZeroWindow, m.Flags&exchange.ZeroWindow != 0)
	if op.Status == decode.OK && (op.Kind == decode.KindRead || op.Kind == decode.KindWrite) {
		moved := uint32(min(op.Count, math.MaxUint32))
		if h.Bytes == 0 && h.flush != 0 { // the call was cut before its count
			e.flushes.At(h.flush).Bytes += uint64(moved)
		}
		h.Bytes = moved
	}
	e.listOps(h, call) // the reply shows what a cut call hid
	e.learn(h, call)
	if h.Status != decode.OK && h.View != 0 {
		e.expectRetry(p.row, h, op)
	}
	if h.flush != 0 {
		e.secure(h, op, p.covers)
	}
	e.end(p, h)
}

// abandon completes a call without a reply.
func (e *Engine) abandon(p *pending, outcome exchange.Outcome, at int64) {
	if p.row == 0 {
		return
	}
	h := e.held.At(p.row)
	h.Outcome = outcome
	if outcome == exchange.Unanswered {
		h.Until = max(at, h.Start)
	}
	e.end(p, h)
}

func (e *Engine) end(p *pending, h *held) {
	if h.flush != 0 {
		e.flushes.At(h.flush).callEnded(&h.Event)
	}
	if p.undecoded {
		h.Marks |= Undecoded
		e.stats.Undecoded++
	}
	h.finished, p.row = true, 0
	if cap(p.record) > maxKeptRecord {
		*p = pending{}
	}
}

func (e *Engine) resend(m *exchange.Message) {
	if m.Slot == exchange.NoSlot {
		return
	}
	if row := e.pending.At(m.Slot).row; row != 0 {
		h := e.held.At(row)
		h.Resends = min(h.Resends, math.MaxUint16-1) + 1
		h.mark(Reconnected, m.Flags&exchange.NewConnection != 0)
	}
}

// stall records the time that a client spent trying to connect again.
func (e *Engine) stall(m *exchange.Message) {
	if m.Time-m.Since < minStall {
		return
	}
	_, h := e.hold(&m.Caller, &m.Callee, m.Since)
	h.End, h.Until, h.Shift, h.Frame, h.finished = m.Time, m.Time, m.Shift, m.Frame, true
	h.Marks |= Stall
	h.mark(ServerClosed, m.Flags&exchange.ServerClosed != 0)
}
