package summary

import (
	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

// Glyph is the kind of work that a call is in a lane. It follows the call's step, and adds only
// what a story or a table tells apart: a COMMIT, the cause of a GETATTR, and a failure.
type Glyph uint8

// The glyphs, in the order of a legend.
const (
	Create Glyph = iota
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
	Copy
	SetAttr
	Access
	Remove
	Lock
	LockRefused
	Delegation // its recall or return
	Retry      // the server said to try again later, or the client is getting its state back
	Trouble    // a failed call other than a search for a name
	Outage     // also a call that one held up
	Encrypted
	OtherCall
	Glyphs // how many there are
)

// Family returns the glyph that a lane draws for g. Related kinds of work share one, so that there are few letters to learn.
func (g Glyph) Family() Glyph {
	switch g {
	case Remove, SetAttr:
		return Create
	case CloseFile, Delegation:
		return OpenFile
	case Lock:
		return LockRefused
	case CloseCommit:
		return CloseWrite
	case BackgroundCommit:
		return BackgroundWrite
	case OpenCheck, UncachedCheck:
		return Revalidate
	case List, Access:
		return Lookup
	case Copy:
		return Read
	case Retry:
		return Trouble
	case Encrypted:
		return OtherCall
	default:
		return g
	}
}

var glyphOfStep = [event.Steps]Glyph{
	event.StepOther: OtherCall, event.StepCreate: Create, event.StepOpenClose: OpenFile,
	event.StepFlushAtClose: CloseWrite, event.StepSyncWrite: SyncWrite, event.StepWriteback: BackgroundWrite,
	event.StepSetTimes: SetAttr, event.StepSetAttributes: SetAttr, event.StepRemove: Remove, event.StepRename: Remove,
	event.StepList: List, event.StepRevalidate: Revalidate, event.StepLookUp: Lookup, event.StepCheckAccess: Access,
	event.StepRead: Read, event.StepLock: Lock, event.StepDelegation: Delegation, event.StepRecover: Retry,
	event.StepCopy: Copy,
}

// GlyphOf returns the glyph of a call.
func GlyphOf(c *event.Call) Glyph {
	glyph := glyphOfStep[c.Step]
	switch {
	case c.Is(event.Interrupted):
		return Outage
	case c.Encrypted():
		return Encrypted
	case c.Status.Failed():
		return glyphOfFailure(c, glyph)
	case c.Kind == decode.KindClose:
		return CloseFile
	case c.Kind == decode.KindCommit && glyph == CloseWrite:
		return CloseCommit
	case c.Kind == decode.KindCommit && glyph == BackgroundWrite:
		return BackgroundCommit
	case c.Cause == event.Open:
		return OpenCheck
	case c.Cause == event.Uncached:
		return UncachedCheck
	}
	return glyph
}

func glyphOfFailure(c *event.Call, usual Glyph) Glyph {
	switch {
	case c.Postponed():
		return Retry
	case c.Is(event.Refused):
		return LockRefused
	case c.Kind == decode.KindOpen && c.Status == decode.NoEnt: // NFSv4 looks a name up by opening it.
		return Lookup
	case c.Kind == decode.KindLookup, c.Kind == decode.KindLock, !c.IsNFS():
		return usual
	}
	return Trouble
}
