package diagnose_test

import (
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/event"
)

func TestEachKindIsToldOfWhatItAskedFor(t *testing.T) {
	plain := diagnose.RegisterCounter(t, decode.KindRead, false, 0)
	troubled := diagnose.RegisterCounter(t, decode.KindRead, true, 0)
	for _, c := range []struct {
		says            string
		step            step
		plain, troubled int64
	}{
		{"Both see a call of their kind.", read, ms, ms},
		{"Neither sees a call of another kind.", lookup, 0, 0},
		{"A call that failed is trouble.", lookup.got(decode.NoEnt), 0, ms},
		{"Neither sees a fault.", read.got(decode.IO), 0, 0},
		{"Neither sees a call that was put off.", delayed, 0, 0},
		{"Neither sees a recovery.", read.marked(event.Recovery), 0, 0},
		{"Neither sees data that is written again.", write.marked(event.Rewritten), 0, 0},
		{"Neither sees the COMMIT that asks for that.", newVerifier, 0, 0},
		{"A WRITE that finds a new verifier is only trouble.", write.marked(event.NewVerifier), 0, ms},
		{"A call that was resent is trouble.", lookup.resent(), 0, ms},
		{"A resend by TCP is trouble.", lookup.marked(event.TCPResent), 0, ms},
		{"A shut window is trouble.", lookup.marked(event.ServerShut), 0, ms},
		{"An outage is trouble.", dropped, 0, second},
		{"Trouble with a call of their kind is seen once.", read.resent(), ms, ms},
	} {
		cost := map[string]int64{}
		for _, f := range doctorAfter(c.step).Findings() {
			cost[f.Kind] = f.Cost
		}
		wantEqual(t, c.says, []int64{cost[plain], cost[troubled]}, []int64{c.plain, c.troubled})
	}
}

func TestMoreThan64KindsCountTheirFilesApart(t *testing.T) {
	const more = 70
	fileOf := map[string]event.FileID{}
	for n := range event.FileID(more) {
		fileOf[diagnose.RegisterCounter(t, decode.KindRead, false, n+1)] = n + 1
	}
	for range more {
		fileOf[diagnose.RegisterCounter(t, decode.KindRead, false, 0)] = 0
	}
	doctor := doctorAfter(read.times(2 * more).over(more))
	groups := diagnose.Groups(doctor.Findings())
	wantEqual(t, "kinds found", len(groups), 2*more)
	for _, g := range groups {
		f, files := g.Findings[0], doctor.Files(g)
		if own := fileOf[f.Kind]; own != 0 {
			wantEqual(t, f.Kind, f.Files, 1)
			wantEqual(t, f.Kind, files, map[event.FileID]bool{own: true})
		} else {
			wantEqual(t, f.Kind, []int{int(f.Files), len(files)}, []int{more, more})
		}
	}
}

func TestFilesAreThoseOfTheGroupsClientsThatAreNotFolded(t *testing.T) {
	doctor := doctorAfter(uncached.times(50).over(3), uncached.by(2).on(4).times(50), uncached.by(3).on(5).times(49), getattr.on(6), fold(2))
	wantEqual(t, "files", doctor.Files(diagnose.Groups(doctor.Findings())[0]), map[event.FileID]bool{1: true, 3: true, 4: true})
}
