package exchange

import "github.com/nfssniff/nfssniff/internal/wire/packet"

// unread follows the packets whose link type or EtherType is not read. A change of path can put one direction, or both, into those.
type unread struct {
	packets       uint64
	first, latest int64
}

// note reports whether the latest packet was one of those.
func (u *unread) note(stats *packet.Stats, now int64) bool {
	if u.packets == 0 {
		u.first = now
	}
	if stats.MayHoldNFS() == u.packets {
		return false
	}
	u.packets, u.latest = stats.MayHoldNFS(), now
	return true
}

// replyMayBeUnread reports whether the unread packets since a call explain its silence better than an outage does.
func (c *call) replyMayBeUnread(t *Tracker, caller *side) bool {
	u, replies := &t.unread, caller.peer
	switch {
	case u.packets == 0 || u.latest < c.sent || caller.flow.trouble.repeats > 0: // A caller that resends has had no answer either.
		return false
	case replies.flow.started && after(replies.flow.trouble.latestACK, replies.flow.sent+1): // A FIN takes one number.
		return true
	}
	// The callee fell silent with the call, or just when the unread packets began.
	return replies.heardAt <= c.sent || replies.heardAt <= u.first && u.first-c.sent < StallTime
}
