package diagnose

import (
	"slices"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/table"
)

// detector looks for one kind of finding in one client's events. It embeds a tally,
// which supplies the figures that all findings share.
type detector interface {
	counts() *tally
	observe(c *event.Call)
	observeOutage(o *event.Outage)
	diagnose() Diagnosis
	finding(d Diagnosis) Finding
}

// role is how a kind of finding relates to the others.
type role uint8

const (
	pattern   role = iota // It says why calls were sent. Patterns do not share calls.
	limit                 // It says why calls were slow, whichever pattern they belong to.
	fault                 // Something broke, which matters whatever it cost.
	remainder             // It is what the others leave of one step.
)

// kind registers a detector.
type kind struct {
	name    string
	role    role
	calls   []decode.Kind // It sees every call of these kinds.
	trouble bool          // It also sees the outages, and every call that failed, was resent or was held up by its connection.
	faults  bool          // Among those, it sees the calls that are broken: see isBroken. Every fault does.
	new     func() detector

	index    int
	discount uint64     // see weighFleet
	counted  table.Bits // the views that its tallies have counted
}

// maker returns a function that makes a D.
func maker[D any, P interface {
	*D
	detector
}]() func() detector {
	return func() detector { return P(new(D)) }
}

// kinds ends with one many-calls for each step, in the order of the steps.
var kinds = slices.Concat([]kind{
	{name: "close-flush", calls: writes, new: maker[closeFlush]()},
	{name: "sync-writes", calls: writes, new: maker[syncWrites]()},
	{name: "getattr-sweep", calls: getattrs, new: maker[getattrSweep]()},
	{name: "getattr-reopen", calls: opens, new: maker[getattrReopen]()},
	{name: "getattr-uncached", calls: getattrs, new: maker[getattrUncached]()},
	{name: "lookup-repeat", calls: []decode.Kind{decode.KindLookup}, new: maker[lookupRepeat]()},
	{name: "missing-names", calls: namings, new: maker[missingNames]()},
	{name: "call-per-entry", calls: []decode.Kind{decode.KindReadDir, decode.KindLookup, decode.KindAccess, decode.KindOther}, new: maker[callPerEntry]()},
	{name: "relisting", calls: []decode.Kind{decode.KindReadDir}, new: maker[relisting]()},
	{name: "cache-invalidation", calls: []decode.Kind{decode.KindRead, decode.KindRecall}, new: maker[cacheInvalidation]()},
	{name: "lock-wait", calls: []decode.Kind{decode.KindLock}, new: maker[lockWait]()},
	{name: "retransmits", trouble: true, faults: true, new: maker[retransmits]()},

	{name: "server-restart", role: fault, calls: writes, trouble: true, new: maker[serverRestart]()},
	{name: "stale-handle", role: fault, trouble: true, new: maker[staleHandle]()},
	{name: "write-error", role: fault, trouble: true, new: maker[writeError]()},
	{name: "mount-refused", role: fault, trouble: true, new: maker[mountRefused]()},
	{name: "access-denied", role: fault, trouble: true, new: maker[accessDenied]()},
	{name: "state-recovery", role: fault, calls: []decode.Kind{decode.KindSession}, trouble: true, new: maker[stateRecovery]()},
	{name: "rewrite-loop", role: fault, trouble: true, new: maker[rewriteLoop]()},
	{name: "silly-rename", role: fault, trouble: true, new: maker[sillyRename]()},
	{name: "failing-calls", role: fault, trouble: true, new: maker[failingCalls]()},
	{name: "failing-calls", role: fault, trouble: true, new: maker[failingQuestions]()},

	// Of two limits on the same calls, the earlier is the deeper cause.
	{name: "delayed-ack", role: limit, trouble: true, new: maker[delayedACK]()},
	{name: "link-full", role: limit, calls: transfers[:1], new: maker[linkFull]()},
	{name: "link-full", role: limit, calls: transfers[1:], new: maker[linkFull]()},
	{name: "packet-loss", role: limit, trouble: true, new: maker[packetLoss]()},
	{name: "tcp-window", role: limit, calls: transfers[:1], new: maker[tcpWindow]()},
	{name: "tcp-window", role: limit, calls: transfers[1:], new: maker[tcpWindow]()},
	{name: "tcp-window", role: limit, trouble: true, new: maker[clientShut]()},
	{name: "slow-storage", role: limit, calls: changes, new: maker[slowStorage]()},
	{name: "slow-server", role: limit, calls: []decode.Kind{decode.KindGetAttr, decode.KindAccess}, new: maker[slowServer]()},
	{name: "slow-server", role: limit, trouble: true, new: maker[serverShut]()},
	{name: "slot-limit", role: limit, calls: transfers, trouble: true, new: maker[slotLimit]()},
	{name: "small-io", role: limit, calls: transfers[:1], new: maker[smallIO]()},
	{name: "small-io", role: limit, calls: transfers[1:], new: maker[smallIO]()},
	{name: "read-ahead", role: limit, calls: transfers[:1], new: maker[readAhead]()},
}, slices.Repeat([]kind{{name: "many-calls", role: remainder, new: maker[manyCalls]()}}, int(event.Steps)))

// firstStep is the index in kinds of the first step's many-calls.
var firstStep = len(kinds) - int(event.Steps)

var (
	transfers = []decode.Kind{decode.KindRead, decode.KindWrite}
	writes    = []decode.Kind{decode.KindWrite, decode.KindCommit}
	getattrs  = []decode.Kind{decode.KindGetAttr}
	opens     = []decode.Kind{decode.KindGetAttr, decode.KindOpen, decode.KindClose}
	namings   = []decode.Kind{decode.KindLookup, decode.KindOpen, decode.KindCreate, decode.KindRename, decode.KindLink}
	changes   = []decode.Kind{
		decode.KindSetAttr, decode.KindWrite, decode.KindCommit, decode.KindCreate, decode.KindRemove, decode.KindRename, decode.KindLink, decode.KindOpen,
	}
)

// networkMarks are those of a call whose connection lost or refused data.
const networkMarks = event.TCPResent | event.ClientShut | event.ServerShut

// faultMarks are those of a call that succeeded, and may yet be part of a fault.
const faultMarks = event.Recovery | event.Rewritten | event.NewVerifier

// isBroken reports whether a call's time went on a fault. No pattern or limit may have it, for their cures would not help.
func isBroken(c *event.Call) bool {
	return c.Fault != event.NoFault || c.Is(event.Recovery) || isRework(c) || c.Postponed()
}

// asWork returns a call without what a fault added to it: the time of outages, and the claim that a mount option would spare it.
func asWork(c *event.Call) *event.Call {
	c = c.WithoutOutages()
	if c.Saved == 0 || !isBroken(c) {
		return c
	}
	unspared := *c
	unspared.Saved, unspared.Stale = 0, 0
	return &unspared
}

// sees reports whether a kind may be told of a call.
func (k *kind) sees(broken bool) bool { return !broken || k.faults || k.role == fault }

func hadTrouble(c *event.Call) bool {
	return c.Status != decode.OK || c.Resends > 0 || c.Is(networkMarks|faultMarks) || c.TCP.Resent|c.TCP.Needless > 0 || c.TCP.HeldACK > 0 || c.Slots > 0
}
