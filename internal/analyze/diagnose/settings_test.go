package diagnose_test

import (
	"testing"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
)

func TestSuggestedSettingsFitTheEvidence(t *testing.T) {
	background := func(bursts, bytes uint64) uint64 {
		return (&diagnose.CloseFlush{Flushes: diagnose.Flushes{Count: bursts, Bytes: bytes}}).BackgroundBytes()
	}
	buffer := func(roundTrip int64) uint64 {
		return (&diagnose.TCPWindow{Transport: diagnose.Transport{RoundTrip: roundTrip}}).BufferBytes()
	}
	slots := func(now uint64) uint64 { return (&diagnose.SlotLimit{Slots: now}).MoreSlots() }
	for name, test := range map[string]struct{ got, want uint64 }{
		"writeback starts within a quarter of a burst": {background(2, 200<<20), 16 << 20},
		"but after one full WRITE":                     {background(1, 2<<20), 1 << 20},
		"and soon in a huge burst":                     {background(1, 1<<40), 256 << 20},
		"a buffer is no less than Linux's default":     {buffer(30 * ms), 32 << 20},
		"it holds two round trips of data":             {buffer(200 * ms), 64 << 20},
		"slots are no fewer than Linux's default":      {slots(2), 64},
		"they double":                       {slots(64), 128},
		"up to the most that has an effect": {slots(600), 1024},
	} {
		if test.got != test.want {
			t.Errorf("%s: got %d, want %d", name, test.got, test.want)
		}
	}
}
