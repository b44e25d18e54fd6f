package report

import (
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/event"
)

func clientAt(last byte) event.Client {
	return event.Client{Addr: netip.AddrFrom4([4]byte{192, 0, 2, last})}
}

// lockWaits is a finding of 5 calls on 3 files.
func lockWaits(client byte, cost int64) diagnose.Finding {
	return diagnose.Finding{
		Kind: "lock-wait", Client: clientAt(client), Calls: 5, Files: 3, Cost: cost,
		Diagnosis: diagnose.Diagnosis{Evidence: diagnose.LockWait{Waits: 5}},
	}
}

func TestATitleSaysInWordsThatNothingWasWaitedFor(t *testing.T) {
	for cost, want := range map[int64]string{
		0:   "Waiting for locks on 3 files costs no waiting, as far as the capture shows",
		1e6: "Waiting for locks on 3 files costs 1.0 ms",
	} {
		if got := Describe([]diagnose.Finding{lockWaits(1, cost)})[0].Title; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestATitleHasTheWorstClientAndTheCostOfTheOthers(t *testing.T) {
	const worst = "Waiting for locks on 3 files costs 4.00 s (client 192.0.2.1)"
	for want, others := range map[string][]diagnose.Finding{
		worst: nil,
		worst + ". The same happens on 192.0.2.2":                                 {lockWaits(2, 0)},
		worst + ". The same happens on 192.0.2.2, and costs another 2.00 s":       {lockWaits(2, 2e9)},
		worst + ". The same happens on 2 other clients, and costs another 3.00 s": {lockWaits(2, 2e9), lockWaits(3, 1e9)},
	} {
		entries, note := Entries(append([]diagnose.Finding{lockWaits(1, 4e9)}, others...), true)
		if len(entries) != 1 || entries[0].Title != want || (note == "") != (others == nil) {
			t.Errorf("got %+v and the note %q, want the title %q", entries, note, want)
		}
	}
}

func TestACureThatWasGivenBeforeIsReferredTo(t *testing.T) {
	cure := func(risk string, lines ...string) *Finding {
		f := &Finding{Risk: risk}
		f.do.say(lines...)
		return f
	}
	ofFault := func(f *Finding) *Finding {
		f.harm(f.Risk)
		return f
	}
	type all = []*Finding
	for name, c := range map[string]struct {
		findings all
		do, risk string // those of the last one
	}{
		"the whole cure":           {all{cure("R", "A", "B"), cure("R", "A", "B")}, "Do as in finding 1", noRisk},
		"with no risk":             {all{cure(noRisk, "X"), cure(noRisk, "A"), cure(noRisk, "A")}, "Do as in finding 2", noRisk},
		"for the third time":       {all{cure("R", "A"), cure("R", "A"), cure("R", "A")}, "Do as in finding 1", noRisk},
		"with another risk":        {all{cure("R", "A", "B"), cure("S", "A", "B")}, "A. B", "S"},
		"with a fault's impact":    {all{cure("R", "A"), ofFault(cure("R", "A"))}, "A", "R"},
		"a choice and its risk":    {all{cure("R", "A", "B"), cure("R", "C", "B", "D")}, "C. Or do as in finding 1. D", noRisk},
		"a choice with no risk":    {all{cure(noRisk, "A", "B"), cure(noRisk, "C", "B")}, "C. B", noRisk},
		"only the first choice":    {all{cure("R", "A", "B"), cure("R", "A", "C")}, "A. C", "R"},
		"the risk, but no choices": {all{cure("R", "A"), cure("R", "C")}, "C", "R"},
	} {
		for i, f := range c.findings {
			referBack(f, c.findings[:i])
		}
		if last := c.findings[len(c.findings)-1]; last.do.String() != c.do || last.Risk != c.risk {
			t.Errorf("%s: got %q with the risk %q, want %q with %q", name, last.do.String(), last.Risk, c.do, c.risk)
		}
	}
}

func TestOnlyEntriesReferBack(t *testing.T) {
	findings := []diagnose.Finding{lockWaits(1, 2e9), lockWaits(1, 1e9)}
	findings[1].Kind = "another"
	entries, _ := Entries(findings, false)
	if !slices.Contains(entries[1].Details, Remark{"Do", "Do as in finding 1.", Good}) {
		t.Errorf("the second entry has %+v", entries[1].Details)
	}
	if all := Describe(findings); all[1].Do != all[0].Do {
		t.Errorf("a script would read %q", all[1].Do)
	}
}

func TestOverlapIsMentionedOnceTheSumIsAQuarterAboveTheCost(t *testing.T) {
	const calls, cost = 100, 4e9
	for mean, want := range map[int64]bool{50e6: false, 50e6 + 1: true} {
		for _, evidence := range []any{diagnose.ManyCalls{Step: event.StepRemove, Mean: mean}, diagnose.SlowStorage{Disk: mean}} {
			f := diagnose.Finding{Calls: calls, Files: 2, Cost: cost, Diagnosis: diagnose.Diagnosis{Evidence: evidence}}
			if seen := Describe([]diagnose.Finding{f})[0].Seen; strings.Contains(seen, overlapped) != want {
				t.Errorf("%T with a mean of %d ns says %q", evidence, mean, seen)
			}
		}
	}
}

func TestACommandHasALineOfItsOwnAndNoFullStop(t *testing.T) {
	f := diagnose.Finding{Diagnosis: diagnose.Diagnosis{Evidence: diagnose.SillyRename{Directory: "/d", Name: ".nfs01"}}}
	entries, _ := Entries([]diagnose.Finding{f}, false)
	got := slices.DeleteFunc(entries[0].Details, func(r Remark) bool { return r.Tone != Good && r.Tone != Verbatim })
	want := []Remark{
		{"Do", "On a client, find the process that has the file open. In that directory, run:", Good},
		{"", "fuser -v .nfs01", Verbatim},
		{"", "End that process, or have it close the file. Then remove the directory.", Good},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the cure (-want +got):\n%s", diff)
	}
}
