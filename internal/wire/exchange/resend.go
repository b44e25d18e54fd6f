package exchange

import (
	"encoding/binary"
	"math/bits"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/wire/stream"
)

// firstTransientProgram begins the range from which NFSv4 clients number their callback programs (RFC 5531, section 8.3).
const firstTransientProgram = 0x40000000

// fingerprint tells a resend from a new call under an old XID.
type fingerprint struct {
	procedure uint32
	arguments uint32 // 0 if they cannot be compared
}

func fingerprintOf(r *stream.Record) fingerprint {
	h := &r.Header
	f := fingerprint{procedure: uint32(h.Program)<<12 ^ h.Version<<8 ^ h.Procedure}
	args := r.Bytes[r.Args:]
	// GSS wraps the arguments anew for each sending.
	plain := h.Auth == decode.AuthSys || h.Auth == decode.AuthNone
	if r.Args == 0 || !plain {
		return f
	}
	if request := sessionRequest(h, args); request != nil {
		f.arguments = checksum(request) | 1
	} else if !r.Cut || len(args) >= comparedArguments {
		f.arguments = checksum(args[:min(len(args), comparedArguments)]) | 1
	}
	return f
}

// sessionRequest returns the session, sequence number and slot with which an NFSv4.1 COMPOUND
// begins, or nil. Those alone identify a request (RFC 8881, section 2.10.6.1). The rest may
// differ in a resend, for which Linux encodes the highest slot in use afresh.
func sessionRequest(h *decode.Header, args []byte) []byte {
	const compound, sequence, callbackSequence, size = 1, 53, 11, 24
	first, head := uint32(sequence), 8 // The minor version and the count of operations follow the tag.
	switch {
	case h.Procedure != compound || len(args) < 4:
		return nil
	case h.Program >= firstTransientProgram:
		first, head = callbackSequence, 12 // So does a callback's identifier.
	case h.Program != decode.NFS || h.Version != 4:
		return nil
	}
	at := 4 + (uint64(binary.BigEndian.Uint32(args))+3)&^3 + uint64(head)
	if at+4+size > uint64(len(args)) || binary.BigEndian.Uint32(args[at:]) != first {
		return nil
	}
	return args[at+4:][:size]
}

// checksum covers whole XDR words.
func checksum(b []byte) uint32 {
	sum := uint64(len(b))
	for ; len(b) >= 8; b = b[8:] {
		sum = mix(sum, binary.LittleEndian.Uint64(b))
	}
	if len(b) >= 4 {
		sum = mix(sum, uint64(binary.LittleEndian.Uint32(b)))
	}
	return uint32(sum)
}

func (f fingerprint) matches(g fingerprint) bool {
	return f.procedure == g.procedure && (f.arguments == g.arguments || f.arguments == 0 || g.arguments == 0)
}

// answered is a call that has had its reply. A newer one may take its slot.
type answered struct {
	portsHash uint64
	sent      int64
	print     fingerprint
	xid       uint32
	epoch     uint16
	ipid      uint16
}

// answeredCalls remembers the latest of them, so that their resends are known.
type answeredCalls [answeredSlots]answered

// slot puts successive XIDs, in either byte order, next to each other.
func (all *answeredCalls) slot(caller *side, xid uint32) *answered {
	return &all[(uint32(caller.portsHash)+xid+bits.ReverseBytes32(xid))%answeredSlots]
}

func (all *answeredCalls) find(caller *side, xid uint32, now int64) *answered {
	a := all.slot(caller, xid)
	if a.xid == xid && a.portsHash == caller.portsHash && now-a.sent < answeredTimeout {
		return a
	}
	return nil
}

// mirrored reports, and counts, whether the current datagram is only a copy of
// one sent at the given time with the given IP ID.
func (t *Tracker) mirrored(d *side, sent int64, ipid uint16) bool {
	if d.path.tcp || t.stamp.Time-sent > mirrorDelay && (ipid == 0 || ipid != t.segment.IPID) {
		return false
	}
	t.health.Duplicates++
	return true
}

// abandoned reports whether c's connection is dead, so that the call may go on over next.
func (t *Tracker) abandoned(c *call, next *connection) bool {
	old := t.connections.get(c.conn, c.connID)
	return old == nil || old.ended || old.epoch != c.epoch || t.replaces(next, old)
}

func (t *Tracker) resendPending(row uint32, d *side, r *stream.Record) {
	c := t.pending.At(row)
	moved := c.connID != d.conn.id || c.epoch != d.conn.epoch
	if !moved && t.mirrored(d, c.sent, c.ipid) {
		return
	}
	t.emitResend(row, d, r, c.sent, moved)
	t.detach(c)
	t.attach(c, d, r)
	countUp(&c.resends)
}

func (t *Tracker) resendAnswered(a *answered, d *side, r *stream.Record) {
	if t.mirrored(d, a.sent, a.ipid) {
		return
	}
	epoch := uint16(d.conn.epoch)
	t.emitResend(NoSlot, d, r, a.sent, a.epoch != epoch)
	a.sent, a.ipid, a.epoch = r.First.Time, t.segment.IPID, epoch
}

func (t *Tracker) emitResend(slot uint32, d *side, r *stream.Record, previous int64, moved bool) {
	m := Message{
		Kind: Resend, Slot: slot, Flags: d.path.flags(), Size: r.Size, Caller: d.path.src, Callee: d.path.dst,
		Time: r.First.Time, Shift: r.First.Shift, Frame: r.Frame(), Since: previous,
	}
	if moved {
		m.Flags |= NewConnection
	}
	t.out.add(m)
}
