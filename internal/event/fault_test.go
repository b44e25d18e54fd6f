package event

import (
	"testing"

	"github.com/nfssniff/nfssniff/decode"
)

func TestEverySeverityIsOfAKnownStatus(t *testing.T) {
	known := map[string]bool{}
	for n := range decode.Status(100) {
		for _, status := range []decode.Status{n, 10000 + n, decode.NoReply + n} {
			known[status.String()] = true
		}
	}
	for name := range severities {
		if !known[name] {
			t.Errorf("no status is called %s", name)
		}
	}
}

func TestWhichRepliesPostponeACall(t *testing.T) {
	const expired, badSession = 10011, 10052
	for status, want := range map[decode.Status]bool{
		decode.Jukebox: true, expired: true, badSession: true,
		decode.OK: false, decode.NoReply: false, decode.NoEnt: false, decode.Stale: false, decode.Denied: false,
	} {
		if c := (Call{Status: status}); c.Postponed() != want {
			t.Errorf("%v: want %t", status, want)
		}
	}
}

func TestDataThatIsSentAgainIsNotDropped(t *testing.T) {
	for c, want := range map[Call]bool{{Fault: DataDropped}: true, {Fault: DataDropped, Marks: Retried}: false, {Fault: OtherError}: false} {
		if c.DroppedData() != want {
			t.Errorf("the fault %d with the marks %b: want %t", c.Fault, c.Marks, want)
		}
	}
}
