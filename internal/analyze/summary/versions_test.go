package summary

import (
	"fmt"
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

const null4 decode.Proc = 1<<27 | 4<<20

func in4(minor uint8, e *event.Call) *event.Call {
	e.Version, e.Proc = event.Version{Major: 4, Minor: minor, HasMinor: true}, e.Proc|1<<31|null4
	return e
}

func TestVersionsStayApart(t *testing.T) {
	w := newWorld(Options{})
	ping := call(0, decode.KindSession, event.NoCause, 0, ms)
	ping.Version.Major, ping.Proc = 4, null4
	w.Call(ping)
	for _, e := range []*event.Call{in4(2, getAttr(0, 0, ms)), getAttr(0, 0, ms), in4(0, getAttr(0, 0, ms)), in4(1, getAttr(0, 0, ms))} {
		e.Status = decode.Jukebox
		w.Call(e)
	}
	s := w.Summarize(View{})
	equal(t, "rows", len(s.Procedures), 5)
	equal(t, "versions", fmt.Sprint(s.Versions()), "[3 4.0 4.1 4.2]")
	equal(t, "failures", s.Failures, []Failure{{"DELAY", 3, []string{in4(0, getAttr(0, 0, ms)).Proc.String()}}, {"JUKEBOX", 1, []string{getAttr(0, 0, ms).Proc.String()}}})

	hidden := call(0, decode.KindOther, event.NoCause, 0, ms)
	hidden.Version.Major, hidden.Proc, hidden.Status, hidden.Marks = 4, null4+1, decode.Encrypted, event.Undecoded
	hidden.Auth = decode.AuthGSSPrivacy
	w.Call(hidden)
	s = w.Summarize(View{})
	equal(t, "versions with krb5p", fmt.Sprint(s.Versions()), "[3 4.0 4.1 4.2 4]")
	equal(t, "tally", s.NFS, Tally{Calls: 6, Ended: exchange.Outcomes{exchange.Answered: 6}, Errors: 4, Encrypted: 1, TCP: 6, Latency: 5 * ms, Auths: 1<<decode.AuthNone | 1<<decode.AuthGSSPrivacy})
}

func TestGlyphsOfStatefulCalls(t *testing.T) {
	for want, e := range map[Glyph]event.Call{
		OpenFile:    {Step: event.StepOpenClose, Kind: decode.KindOpen},
		Create:      {Step: event.StepCreate, Kind: decode.KindOpen, Flags: decode.Creates},
		Lookup:      {Step: event.StepOpenClose, Kind: decode.KindOpen, Status: decode.NoEnt},
		Trouble:     {Step: event.StepOpenClose, Kind: decode.KindOpen, Status: decode.Stale},
		Retry:       {Step: event.StepOpenClose, Kind: decode.KindOpen, Status: decode.Grace},
		CloseFile:   {Step: event.StepOpenClose, Kind: decode.KindClose},
		Delegation:  {Step: event.StepDelegation, Kind: decode.KindRecall},
		LockRefused: {Step: event.StepLock, Kind: decode.KindLock, Status: decode.Denied, Marks: event.Refused},
		Encrypted:   {Step: event.StepRevalidate, Kind: decode.KindGetAttr, Status: decode.NoReply, Auth: decode.AuthGSSPrivacy, Marks: event.Undecoded},
	} {
		e.Program = decode.NFS
		equal(t, fmt.Sprint("kind ", e.Kind, ", status ", e.Status), GlyphOf(&e), want)
	}
}
