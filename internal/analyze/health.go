package analyze

import "github.com/nfssniff/nfssniff/internal/wire/exchange"

// Obstacle is what keeps a capture from being judged in full. The values are in JSON.
type Obstacle string

// The obstacles, greatest first.
const (
	Uncaptured      Obstacle = "uncaptured-calls"
	NoCalls         Obstacle = "no-calls"
	MostlyEncrypted Obstacle = "encrypted"
	MostlyUndecoded Obstacle = "undecoded"
	MostlyNoReply   Obstacle = "no-replies"
	MostlyMalformed Obstacle = "malformed"
	UnreadPackets   Obstacle = "unread-packets"
	PartlyUnread    Obstacle = "partly-unread"
	OpenCall        Obstacle = "open-call"
	LongWriteback   Obstacle = "writeback"
	UnmeasuredLink  Obstacle = "unmeasured-link"
	SmallSelection  Obstacle = "small-selection"
)

// Obstacle returns the greatest one, or "" if there is none. With under half of the
// calls readable, the lack of a finding would say nothing of the work as a whole.
func (r *Result) Obstacle() Obstacle {
	switch nfs := &r.Summary.NFS; {
	case r.MuchUncaptured():
		return Uncaptured
	case r.Summary.Everything.Calls == 0 && len(r.Findings) == 0:
		return NoCalls
	case nfs.Encrypted > nfs.Calls/2:
		return MostlyEncrypted
	case nfs.Unread() > nfs.Calls/2:
		return MostlyUndecoded
	case nfs.Ended[exchange.Answered]+r.hungCalls() < nfs.Calls/2:
		return MostlyNoReply
	case nfs.Malformed > nfs.Calls/2:
		return MostlyMalformed
	case r.inUnread(), MuchUnread(&r.Health):
		return UnreadPackets
	case nfs.Unread() > 0:
		return PartlyUnread
	case r.mayEndInHang():
		return OpenCall
	}
	return r.hiddenWait()
}

// mayEndInHang reports whether the capture could have gone on in silence, with a call open. A file from tcpdump
// ends at its last packet, and a hung connection has none until TCP probes it. Busy work has a call open at any
// time, so there the call must be overdue: the server's TCP had time to send a delayed ACK, and that is unusual.
func (r *Result) mayEndInHang() bool {
	const unusual = 3
	nfs := &r.Summary.NFS
	mean := nfs.Latency / int64(max(nfs.Ended[exchange.Answered], 1))
	overdue := r.Health.Last-nfs.OpenSince >= max(exchange.HeldBack.Nanos(), unusual*mean)
	return nfs.Ended[exchange.CutOff] > 0 && r.Capture.End == 0 && (overdue || !r.WaitMatters)
}

// hungCalls counts the calls without a reply that an outage explains. A brief loss of the connection explains none.
func (r *Result) hungCalls() uint64 {
	if r.Runs.Total.OutageWait() < exchange.StallTime {
		return 0
	}
	return r.Summary.NFS.Ended[exchange.Unanswered] + r.Summary.NFS.Ended[exchange.CutOff]
}

// VerdictPossible reports whether there is a finding, or else whether nothing could have hidden one.
func (r *Result) VerdictPossible() bool {
	return len(r.Findings) > 0 || r.Obstacle() == ""
}

// Gaps are the ways in which the calls of a result may not be all that were sent.
type Gaps struct {
	Cut        bool // The snap length cut packets.
	Dropped    bool // Packets were lost while capturing.
	Fragments  bool // IP fragments are missing.
	OneWay     bool // A connection was seen in one direction only.
	OtherLinks bool // Packets of an unknown link type, or many of an unknown EtherType, were passed over.
	InUnread   bool // Such packets seem to hold what is missing. They then explain holes and a lone direction too.
	Undecoded  bool // Calls or replies were cut, malformed, given up or of an unknown version.
}

// OfCapture reports whether there are any that a better capture would avoid.
func (g Gaps) OfCapture() bool {
	return g.Cut || g.Dropped || g.Fragments || g.OneWay || g.OtherLinks || g.InUnread
}

// Gaps returns those of the result.
func (r *Result) Gaps() Gaps {
	nfs, h := &r.Summary.NFS, &r.Health
	inUnread := r.inUnread()
	return Gaps{
		Cut:       h.CutPackets > 0 || h.Walk.Cut > 0,
		Dropped:   r.Capture.Dropped > 0 || !inUnread && (h.Holes > 0 || nfs.Ended[exchange.ReplyLost] > 0),
		Fragments: h.Walk.IncompleteDatagrams > 0, OneWay: h.OneDirection > 0 && !inUnread,
		OtherLinks: h.Walk.UnknownLink > 0 || MuchUnread(h), InUnread: inUnread,
		Undecoded: nfs.Malformed+nfs.Undecoded+nfs.Ended[exchange.Evicted] > 0,
	}
}

// Malformed counts the selected calls that were cut or malformed, but for those that only
// have an unknown operation. Those are counted over the whole input, so a filter hides how many are left.
func (r *Result) Malformed() uint64 {
	malformed := r.Summary.NFS.Malformed
	if r.Filter == "" {
		malformed -= min(r.Losses.UnknownOps, malformed)
	}
	return malformed
}
