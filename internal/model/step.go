package model

import (
	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

var stepOfKind = [256]event.Step{
	decode.KindGetAttr: event.StepRevalidate, decode.KindLookup: event.StepLookUp, decode.KindAccess: event.StepCheckAccess,
	decode.KindRead: event.StepRead, decode.KindReadLink: event.StepRead, decode.KindReadDir: event.StepList,
	decode.KindCreate: event.StepCreate, decode.KindLink: event.StepCreate, decode.KindSetAttr: event.StepSetAttributes,
	decode.KindRemove: event.StepRemove, decode.KindRename: event.StepRename,
	decode.KindOpen: event.StepOpenClose, decode.KindClose: event.StepOpenClose,
	decode.KindLock: event.StepLock, decode.KindUnlock: event.StepLock, decode.KindGranted: event.StepLock,
	decode.KindRecall: event.StepDelegation, decode.KindReturn: event.StepDelegation,
}

// stepOf says what a call was for.
func stepOf(c *event.Call) event.Step {
	switch {
	case c.Is(event.EndsCreate), c.Flags&decode.Creates != 0:
		return event.StepCreate
	case c.Kind == decode.KindSetAttr && c.Flags&(decode.SetsTimes|decode.SetsSize) == decode.SetsTimes:
		return event.StepSetTimes // A truncation sets the times too, but that is not its purpose.
	case c.Cause == event.Close:
		return event.StepFlushAtClose
	case c.Cause == event.Sync:
		return event.StepSyncWrite
	case c.Cause == event.Background:
		return event.StepWriteback
	}
	return stepOfKind[c.Kind]
}
