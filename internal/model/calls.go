package model

import (
	"hash/maphash"
	"math"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/table"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// nameSeed keeps hostile names from being made to collide.
var nameSeed = maphash.MakeSeed()

func tokenOf(op *decode.Op) uint64 { return maphash.Bytes(nameSeed, op.Token()) }

// pending is a call that has no reply yet.
type pending struct {
	held   *held  // nil once the call has ended
	covers uint64 // the bytes that the server may have to move: for a COMMIT, the unstable ones that were answered before it
}

// hold puts a new call or outage into the backlog.
func (m *Model) hold(r route, start, shift int64) *held {
	h := m.backlog.add(r.client, start)
	h.Server, h.home = r.server, m.files.tree.Servers.Home(r.server)
	h.Shift, h.Seq = shift, m.files.tree.Tick()
	if h.Client == 0 || h.Server == 0 {
		m.losses.HostOverflow++
	}
	return h
}

// start does what depends on the state at the time that a call is sent.
func (m *Model) start(msg *exchange.Message, call *decode.Call) {
	op := call.Main()
	h, p := m.hold(m.connections.of(msg, call), msg.Time, msg.Shift), m.pending.At(msg.Slot)
	*p = pending{held: h}
	h.sent(msg, call)
	m.callers.sent(h)
	if msg.Flags&exchange.UnknownOp != 0 {
		m.losses.UnknownOps++
	}
	if m.options.Paths {
		h.Entry = string(op.Name[:min(len(op.Name), table.MaxString)])
	}
	m.listOps(h, call)
	if file := m.layouts.fileOf(h, op); file != 0 {
		m.files.setFile(h, file)
	} else if file := m.trunks.borrow(h, op); file != 0 {
		m.files.setFile(h, file)
	} else {
		m.files.locate(h, op)
	}
	h.Mount = m.settings.of(h)
	if op.Kind == decode.KindSession || op.Kind == decode.KindMount {
		m.recoveries.begin(h, op)
	}
	if op.Kind == decode.KindLock || op.Kind == decode.KindUnlock {
		h.owner = m.locks.ownerOf(h, op)
	}
	m.retries.resume(h)
	m.followDeferrals(h, msg, op)
	if h.view != nil {
		m.startOnFile(p, call)
	}
	m.attribute(h)
}

// startOnFile is the part of start for a call that has a file.
func (m *Model) startOnFile(p *pending, call *decode.Call) {
	h, v, op := p.held, p.held.view, call.Main()
	m.hashName(h, op)
	if op.Kind != decode.KindOther && op.Kind != decode.KindAccess {
		h.mark(event.EndsCreate, op.Kind == decode.KindSetAttr && v.has(justCreated))
		v.flags &^= justCreated
	}
	h.mark(event.Guarded, v.has(locked))
	switch op.Kind {
	case decode.KindGetAttr:
		m.caches.explainGetAttr(h, v, len(call.Ops) > 1)
		if mayReopen(h, v) {
			m.flushes.endWriting(v, h)
		} else {
			m.flushes.stat(h, v)
		}
	case decode.KindLookup:
		m.caches.noac.weighLookup(h)
	case decode.KindGranted:
		m.locks.lock(h, v, op)
	case decode.KindLock:
		m.flushes.locking(h, v)
	case decode.KindUnlock:
		m.flushes.locking(h, v)
		m.locks.unlock(h, op)
	case decode.KindRead:
		m.streams.begin(h, op.Count)
		m.flushes.read(h, v)
	case decode.KindWrite:
		m.streams.begin(h, op.Count)
		m.flushes.write(h, v)
	case decode.KindAccess, decode.KindOther:
		m.caches.weighAccess(h, op)
		h.mark(event.PerEntry, readsExtras(op) && m.files.listed(h.Client, m.files.tree.Parent(h.File)))
	case decode.KindCommit:
		p.covers = m.flushes.commit(h, v)
	case decode.KindClose:
		m.flushes.endWriting(v, h)
		v.flags &^= heldOpen
	case decode.KindRecall:
		v.flags |= delegated // The grant may be older than the capture.
	case decode.KindReturn:
		v.flags &^= delegated
	case decode.KindSetAttr, decode.KindOpen, decode.KindRename, decode.KindRemove:
		m.flushes.endWriting(v, h) // Linux flushes a file before each of these.
		if op.Flags&decode.Copies != 0 {
			p.covers = m.flushes.copy(v, op.Count)
		}
	}
}

// mayReopen reports whether a GETATTR may be that of an open, which follows a close.
func mayReopen(h *held, v *view) bool {
	switch {
	case v.has(heldOpen):
		return false
	case syscallOf(h) != "":
		return opens(h)
	}
	return h.Cause == event.Open || h.Cause == event.Expired || h.Cause == event.Invalidated && !v.has(locked|opensSeen)
}

// sent copies what the call's own message says.
func (h *held) sent(msg *exchange.Message, call *decode.Call) {
	op := call.Main()
	h.slot, h.Frame, h.Traffic, h.Status = msg.Slot, msg.Frame, msg.Size, decode.NoReply
	h.ToFirst = int32(msg.FirstFrame - msg.Frame)
	h.XID, h.Program, h.Auth = call.XID, call.Program, call.Auth
	h.Proc, h.Kind, h.Flags, h.Offset, h.owner = op.Proc, op.Kind, op.Flags, op.Offset, op.Owner
	h.Version.Major = uint8(call.Version)
	if op.Proc.IsOperation() && h.IsNFS() {
		h.Version.Minor, h.Version.HasMinor = uint8(call.Minor), true
	}
	h.mark(event.Callback, call.Callback())
	h.mark(event.HighPort, msg.Flags&exchange.HighPort != 0)
	h.mark(event.UDP, msg.Flags&exchange.UDP != 0)
	h.mark(event.Undecoded, msg.Flags&exchange.Undecoded != 0)
	if call.Auth == decode.AuthSys {
		h.UID = call.UID
		h.Marks |= event.HasUID
	}
	if op.Kind == decode.KindWrite {
		h.Bytes = uint32(min(op.Count, math.MaxUint32))
	}
	if len(op.Name) > 0 {
		h.owner = maphash.Bytes(nameSeed, op.Name)
	}
}

// hashName sets the NameHash of a call whose directory has been found.
func (m *Model) hashName(h *held, op *decode.Op) {
	dir, name := h.Dir, h.owner
	if len(op.ToName) > 0 {
		dir, name = m.files.tree.Intern(h.Server, op.ToHandle), maphash.Bytes(nameSeed, op.ToName)
	}
	if dir != 0 {
		h.NameHash = uint32(name) + uint32(dir)*0x9e3779b1
	}
}

// readsExtras reports whether an operation reads an ACL or extended attributes, which no listing brings.
func readsExtras(op *decode.Op) bool {
	name := op.Proc.String()
	return op.Kind == decode.KindAccess && name != "ACCESS" || name == "GETXATTR" || name == "LISTXATTRS"
}

// answered copies what the reply's message says.
func (h *held) answered(msg *exchange.Message, call *decode.Call) {
	op := call.Main()
	if h.Proc != op.Proc { // The call was cut, perhaps even before its minor version.
		h.Proc, h.Kind = op.Proc, op.Kind
		h.Version.Minor, h.Version.HasMinor = uint8(call.Minor), call.Minor != 0
	}
	h.End = max(msg.Time, h.Start)
	h.Until, h.Status, h.Flags = h.End, statusOf(call), op.Flags
	h.Traffic += msg.Size
	h.ToReply = int32(msg.Frame - h.Frame)
	h.mark(event.Timed, msg.Flags&exchange.ReplyFirst == 0)
	h.mark(event.TCPResent, msg.Flags&exchange.TCPResent != 0)
	h.mark(event.ClientShut, msg.Flags&exchange.CallerShut != 0)
	h.mark(event.ServerShut, msg.Flags&exchange.CalleeShut != 0)
	h.mark(event.ReplyHeld, msg.Flags&exchange.ReplyHeld != 0)
	if first := &call.Ops[0]; first.Kind == decode.KindSession && first.Count > 0 && first.Offset+1 >= first.Count {
		h.Slots = uint16(min(first.Count, math.MaxUint16))
	}
	h.mark(event.Undecoded, msg.Flags&exchange.Undecoded != 0)
}

func (m *Model) listOps(h *held, call *decode.Call) {
	if m.options.ListOps {
		h.Ops = m.opLists.number(call.Ops)
	}
}

// answer completes a call with its reply.
func (m *Model) answer(msg *exchange.Message, call *decode.Call) {
	p := m.pending.Peek(msg.Slot)
	h := p.held
	switch {
	case h == nil:
		return
	case h.isMessage() && call.Status == decode.OK: // The reply is empty.
		h.answered(msg, call)
		h.Status = decode.Unknown
	default:
		m.applyReply(h, msg, call, p.covers)
		if h.deferred && (h.Status != decode.OK || h.Flags&decode.Deferred == 0) {
			m.stopDeferring(h)
		}
	}
	m.end(p)
}

// applyReply does all that follows from the outcome of a call.
func (m *Model) applyReply(h *held, msg *exchange.Message, call *decode.Call, covers uint64) {
	op := call.Main()
	h.answered(msg, call)
	if !h.Is(event.Callback) {
		m.links.answered(h, &msg.Passage)
	}
	if op.Status == decode.OK && (op.Kind == decode.KindRead || op.Kind == decode.KindWrite) {
		moved := uint32(min(op.Count, math.MaxUint32))
		m.flushes.moved(h, moved)
		h.Bytes = moved
	}
	m.listOps(h, call) // The reply shows what a cut call hid.
	switch {
	case h.lender != 0:
		m.trunks.judge(h, op)
	case op.Kind != decode.KindSession:
	case op.Proc.String() == "EXCHANGE_ID" && op.Owner != 0: // The call may have failed, or the capture cut that off.
		m.trunks.exchanged(h, op)
	case op.Proc.String() == "CREATE_SESSION" && op.Token() != nil:
		m.connections.created(h, call)
	}
	m.learner.learn(h, call)
	if h.Caller != nil && op.Status == decode.OK {
		m.callers.used(h)
		if opens(h) {
			m.caches.seeOpen(h)
		}
	}
	if !h.Is(event.Callback) {
		m.outages.answered(h)
		m.faults.judge(h, call)
	}
	if h.Status != decode.OK || h.Is(event.Recovery) {
		m.recoveries.answered(h, op)
		m.failed(h, op)
	} else {
		m.retries.worked(h)
	}
	if h.view != nil && op.Status == decode.OK {
		m.flushes.answered(h, call)
	}
	if h.flush != 0 && op.Status == decode.OK {
		h.mark(event.NewVerifier, m.verifiers.changed(h, m.files.tree.Volume(h.File), op.Verifier))
		m.flushes.secure(h, op, covers)
	}
}

// failed finds who stood in the way of a call, and expects the retry if there will be one.
func (m *Model) failed(h *held, op *decode.Op) {
	if h.Fault != event.NoFault { // No mount option is the cure for that.
		h.Saved, h.Stale = 0, 0
	}
	switch {
	case h.Is(event.Recovery):
	case h.View == 0:
		return
	case h.Kind == decode.KindLock && (h.Status == decode.Blocked || h.Status == decode.Denied):
		h.Marks |= event.Refused
		h.Holder = m.locks.holder(h, op)
	case h.Postponed():
		// The wait is the file's, though this reply does not lead to it.
		m.files.setFile(h, m.files.tree.Child(h.Dir, op.Name))
		if h.Status == decode.Jukebox {
			h.Holder = m.files.delegate(h)
		}
	case h.Fault == event.NoFault:
		return
	}
	m.retries.expect(h)
}

// abandon completes a call that has no reply.
func (m *Model) abandon(p *pending, outcome exchange.Outcome, at int64) {
	if p.held == nil {
		return
	}
	p.held.Outcome = outcome
	if outcome == exchange.Unanswered { // Otherwise the reply may have come at once.
		p.held.Until = max(at, p.held.Start)
	}
	if p.held.deferred && !p.held.isMessage() {
		m.stopDeferring(p.held)
	}
	m.end(p)
}

// end takes a call of which its own messages will say no more.
func (m *Model) end(p *pending) {
	m.flushes.callEnded(p.held)
	m.streams.end(p.held)
	if p.held.Is(event.Undecoded) {
		m.losses.Undecoded++
	}
	h := p.held
	h.ended, p.held = true, nil
	if !h.deferred {
		m.finish(h)
	}
}

func (m *Model) finish(h *held) {
	h.finished = true
	m.backlog.finished(h)
}

func (m *Model) resend(msg *exchange.Message) {
	if h := m.pending.Peek(msg.Slot).held; h != nil {
		h.Resends = min(h.Resends, math.MaxUint16-1) + 1
		h.mark(event.Reconnected, msg.Flags&exchange.NewConnection != 0)
	}
}
