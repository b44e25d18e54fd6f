package analyze

import "github.com/nfssniff/nfssniff/internal/wire/exchange"

const (
	// One part in muchUnread of a capture could hold a share of the wait that matters.
	muchUnread = smallShare
	// Calls or replies that are sent together share a packet, but on the whole not more than sharingAPacket of them.
	sharingAPacket = 4
)

// MuchUnread reports whether enough packets have an unknown EtherType or link type to hold work of their own.
func MuchUnread(h *exchange.Health) bool {
	return h.Walk.MayHoldNFS() > 0 && h.Walk.MayHoldNFS()*muchUnread >= h.Packets
}

// InUnread reports whether the capture lacks calls or replies, and has enough packets of an
// unknown EtherType or link type to hold them. noReply counts the calls that lack their reply.
func InUnread(h *exchange.Health, noReply uint64) bool {
	unread, missing := h.Walk.MayHoldNFS(), noReply+h.RepliesWithoutCall
	// Any capture may begin with some replies. Only a hole, a lone direction or a lost reply shows a lack.
	lacks := h.OneDirection > 0 || h.Holes > 0 || noReply > 0
	return lacks && unread > 0 && unread*sharingAPacket >= missing && unread >= h.Holes
}

func (r *Result) inUnread() bool { return InUnread(&r.Health, r.Summary.NFS.Ended[exchange.ReplyLost]) }
