package summary

import (
	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/model"
)

// Work is what a call was for, as finely as a lane tells calls apart.
type Work uint8

// The kinds of work, in the order of a legend.
const (
	Create Work = iota
	OpenFile
	CloseFile
	CloseWrite
	CloseCommit
	SyncWrite
	BackgroundWrite
	BackgroundCommit
	Revalidate
	OpenCheck
	UncachedCheck
	Lookup
	List
	Read
	SetAttr
	Access
	Remove
	Lock
	LockRefused
	Delegation // its recall or return
	Retry      // the server said to try again later
	Trouble    // a stall, or a failed call other than a search for a name
	Encrypted
	OtherWork
	Works // how many there are
)

var workOfKind = map[decode.Kind]Work{
	decode.KindGetAttr: Revalidate,
	decode.KindSetAttr: SetAttr,
	decode.KindLookup:  Lookup,
	decode.KindAccess:  Access,
	decode.KindRead:    Read, decode.KindReadLink: Read,
	decode.KindCreate: Create, decode.KindLink: Create,
	decode.KindRemove: Remove, decode.KindRename: Remove,
	decode.KindReadDir: List,
	decode.KindOpen:    OpenFile, decode.KindClose: CloseFile,
	decode.KindRecall: Delegation, decode.KindReturn: Delegation,
	decode.KindLock: Lock, decode.KindUnlock: Lock, decode.KindGranted: Lock,
}

// workTable is workOfKind for every kind, at the speed of an array.
var workTable = func() (all [256]Work) {
	for kind := range all {
		work, known := workOfKind[decode.Kind(kind)]
		if !known {
			work = OtherWork
		}
		all[kind] = work
	}
	return all
}()

var workOfCause = [model.Causes]Work{
	model.Close:      CloseWrite,
	model.Sync:       SyncWrite,
	model.Background: BackgroundWrite,
	model.Expired:    Revalidate,
	model.Open:       OpenCheck,
	model.Uncached:   UncachedCheck,
}

// WorkOf says what an event was for.
func WorkOf(e *model.Event) Work {
	switch {
	case e.Is(model.Stall):
		return Trouble
	case e.Encrypted():
		return Encrypted
	case e.Status.Failed():
		return workOfFailure(e)
	case e.Is(model.EndsCreate), e.Kind == decode.KindOpen && e.Flags&decode.Creates != 0:
		return Create
	case e.Cause == model.NoCause:
		return workTable[e.Kind]
	case e.Kind == decode.KindCommit && e.Cause == model.Close:
		return CloseCommit
	case e.Kind == decode.KindCommit && e.Cause == model.Background:
		return BackgroundCommit
	}
	return workOfCause[e.Cause]
}

func workOfFailure(e *model.Event) Work {
	switch {
	case e.Status == decode.Jukebox, e.Status == decode.Grace:
		return Retry
	case e.Is(model.Refused):
		return LockRefused
	case e.Kind == decode.KindOpen && e.Status == decode.NoEnt: // NFSv4 looks a name up by opening it
		return Lookup
	case e.Kind == decode.KindLookup, e.Kind == decode.KindLock, !e.IsNFS():
		return workTable[e.Kind]
	}
	return Trouble
}
