package model

import "github.com/nfssniff/nfssniff/decode"

// Step is what the application was doing when it waited for a call.
type Step uint8

// The steps. Their names are keys in JSON.
const (
	StepOther Step = iota
	StepCreate
	StepFlushAtClose
	StepSyncWrite
	StepWriteback // nobody waits for it
	StepSetTimes
	StepSetAttributes
	StepList
	StepRevalidate
	StepLookUp
	StepCheckAccess
	StepRead
	StepOpenClose
	StepRemove
	StepRename
	StepLock
	StepReconnect
	Steps // how many there are
)

var stepNames = [Steps]string{
	"other", "create", "flush at close", "synchronous write", "background write", "set times", "set attributes",
	"list", "revalidate", "look up", "check access", "read", "open and close", "remove", "rename",
	"wait for a lock", "reconnect",
}

func (s Step) String() string { return stepNames[s] }

var stepOfKind = [256]Step{
	decode.KindGetAttr: StepRevalidate, decode.KindLookup: StepLookUp, decode.KindAccess: StepCheckAccess,
	decode.KindRead: StepRead, decode.KindReadLink: StepRead, decode.KindReadDir: StepList,
	decode.KindCreate: StepCreate, decode.KindLink: StepCreate, decode.KindRemove: StepRemove,
	decode.KindRename: StepRename, decode.KindOpen: StepOpenClose, decode.KindClose: StepOpenClose,
	decode.KindLock: StepLock, decode.KindUnlock: StepLock, decode.KindSetAttr: StepSetAttributes,
}

func stepOf(ev *Event) Step {
	switch {
	case ev.Is(Stall):
		return StepReconnect
	case ev.Is(EndsCreate), ev.Kind == decode.KindOpen && ev.Flags&decode.Creates != 0:
		return StepCreate
	case ev.Kind == decode.KindSetAttr && ev.Flags&(decode.SetsTimes|decode.SetsSize) == decode.SetsTimes:
		return StepSetTimes
	case ev.Cause == Close:
		return StepFlushAtClose
	case ev.Cause == Sync:
		return StepSyncWrite
	case ev.Cause == Background:
		return StepWriteback
	}
	return stepOfKind[ev.Kind]
}
