package recorder

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var roomy = Options{FileSize: MinFileSize, Files: 20, Keep: 100 * MinKeep}

// expectSpan allows each end to be out by a stretch.
func expectSpan(t *testing.T, got contents, from, to int64) {
	t.Helper()
	first, last := got.first.Time, max(got.last.Time, got.End)
	if first > from || first < from-20*second || last < to || last > to+20*second || got.missing != 0 {
		t.Errorf("kept %d to %d s without %d packets, want %d to %d s", (first-start)/second, (last-start)/second, got.missing, (from-start)/second, (to-start)/second)
	}
}

func TestTheMinutesAroundAFaultOutlastTheRing(t *testing.T) {
	for _, name := range []string{"nfs.pcapng", "nfs.pcapng.zst"} {
		o := roomy
		o.Path, o.Files = filepath.Join(t.TempDir(), name), 3
		r := newRig(t, o)
		r.send(200, second, 30*minute)
		at := r.fault("server-stall")
		r.send(200, second, 120*minute)
		counts := r.end()
		got, kept := r.onlyKept()
		expectSpan(t, got, at-2*minute, at+minute)
		if r.read(r.ringFiles()...).first.Time < got.last.Time || counts.Kept != 1 {
			t.Errorf("the ring has not turned, or the counts are wrong: %+v", counts)
		}
		if kept.From != got.first.Time || kept.To != got.last.Time || kept.Late || kept.Full || !slices.Equal(kept.News, []string{"server-stall"}) {
			t.Errorf("the report was told %+v", kept)
		}
		text, err := os.ReadFile(reportName(kept.Path))
		r.must(err)
		if !strings.HasSuffix(string(text), fmt.Sprint("\n", r.sizeOf(kept.Path), " bytes")) {
			t.Errorf("the report is not on the whole file: %q", text)
		}
	}
}

func TestAHangIsKeptAndReportedWhileItLasts(t *testing.T) {
	r := newRig(t, roomy)
	r.send(200, second, minute)
	from := r.now
	r.wait(4 * second)
	r.Keep(Fault{Kind: "server-stall", From: from, To: r.now})
	r.wait(second / 5)
	r.keeper.reports.running.Wait()
	if got, kept := r.onlyKept(); got.End < from+4*second || kept.Path == "" {
		t.Errorf("at once, the file lasts %d ms into the hang, and the report has %+v", (got.End-from)/1e6, kept)
	}
	r.end()
}

func TestAFaultThatGoesOnProlongsItsFileUpToALimit(t *testing.T) {
	for length, want := range map[int64]int64{5 * minute: 6 * minute, 40 * minute: 15 * minute} {
		r := newRig(t, roomy)
		r.send(200, second, 5*minute)
		at := r.fault("server-stall")
		for r.now < at+length {
			r.wait(second)
			r.Prolong(r.now)
		}
		r.send(200, second, 5*minute)
		r.end()
		got, _ := r.onlyKept()
		expectSpan(t, got, at-2*minute, at+want)
	}
}

func TestTheEndOfALongFaultHasAFileOfItsOwn(t *testing.T) {
	r := newRig(t, roomy)
	r.send(200, second, 5*minute)
	from := r.fault("server-stall")
	r.send(200, second, 20*minute)
	to := r.now
	r.Keep(Fault{Kind: "server-stall", From: from, To: to})
	r.send(200, second, 5*minute)
	r.end()
	if names := r.keptFiles(); len(names) != 2 {
		t.Fatalf("kept %q", names)
	}
	expectSpan(t, r.read(r.keptFiles()[1]), to-2*minute, to+minute)
}

func TestFaultsThatComeTogetherShareAFile(t *testing.T) {
	r := newRig(t, roomy)
	r.send(200, second, 5*minute)
	first := r.now
	for range maxNews + 3 {
		r.fault("write-error")
		r.send(200, second, 10*second)
	}
	last := r.now - 10*second
	r.send(200, second, 5*minute)
	r.Keep(Fault{Kind: "stale-handle", From: first, To: first}) // It is found when the file has been closed.
	r.end()
	got, kept := r.onlyKept()
	expectSpan(t, got, first-2*minute, last+minute)
	if len(kept.News) != maxNews || kept.MoreNews != 4 {
		t.Errorf("%d news and %d more", len(kept.News), kept.MoreNews)
	}
}

func TestAFaultThatBeginsAsAFileEndsHasAnother(t *testing.T) {
	r := newRig(t, roomy)
	r.send(200, second, 5*minute)
	at := r.fault("write-error") + minute
	r.send(200, second, minute+3*second)
	r.Keep(Fault{Kind: "server-stall", From: at - second, To: r.now})
	r.end()
	if names := r.keptFiles(); len(names) != 2 {
		t.Errorf("kept %q", names)
	}
}

func TestUnderLoadThePacketsNearestTheFaultAreKept(t *testing.T) {
	const keep = 4 * MinKeep
	r := newRig(t, Options{FileSize: MinFileSize, Files: 15, Keep: keep})
	r.send(1500, second/1000, 5*second)
	at := r.fault("server-stall")
	r.send(1500, second/1000, 5*second)
	r.Keep(Fault{Kind: "server-stall", From: at, To: r.now})
	r.end()
	got, kept := r.onlyKept()
	before, after := at-got.first.Time, got.last.Time-at
	if size := r.sizeOf(kept.Path); size > keep/2 || size < keep/2*9/10 || got.missing != 0 || before < after*8/10 || after < before*8/10 {
		t.Errorf("kept %d bytes without %d packets: %d ms before and %d ms after", size, got.missing, before/1e6, after/1e6)
	}
	if !kept.Full || kept.Late || len(kept.News) != 2 {
		t.Errorf("the report was told %+v", kept)
	}
}

func TestWhatIsAboutToLeaveTheRingIsCopiedFirst(t *testing.T) {
	r := newRig(t, Options{FileSize: 10 * MinFileSize, Files: 2, Keep: 100 * MinKeep})
	r.send(1500, second/100, minute)
	r.Keep(Fault{Kind: "server-stall", From: r.now - second, To: r.now - second})
	r.Flush(r.now)
	waiting := r.keeper.current.backlog[0].file
	r.keeper.release(waiting)
	r.must(os.Remove(filepath.Join(r.dir, waiting)))
	r.end()
	if got, _ := r.onlyKept(); got.missing != 0 || number(got.last) != r.count || len(r.failures) > 0 {
		t.Errorf("the file lacks %d packets; %q", got.missing, r.failures)
	}
}

func TestAFaultThatIsFoundTooLateIsSaidToBe(t *testing.T) {
	r := newRig(t, Options{FileSize: MinFileSize, Files: 2, Keep: MinKeep})
	r.send(1500, second/100, 5*minute)
	r.Keep(Fault{Kind: "write-error", From: r.now - 4*minute, To: r.now - 4*minute})
	to := r.now
	r.Keep(Fault{Kind: "server-stall", From: to - 10*second, To: to})
	r.send(1500, second/100, minute)
	r.end()
	if got, kept := r.onlyKept(); !kept.Late || got.first.Time > to || got.last.Time < to {
		t.Errorf("the report was told %+v", kept)
	}
	if len(r.failures) != 1 || !strings.Contains(r.failures[0].Error(), "write-error") {
		t.Errorf("told %q", r.failures)
	}
}

func TestAFaultWaitsForARingThatIsBehindTheAnalysis(t *testing.T) {
	r := newRig(t, Options{FileSize: MinFileSize, Files: 20, Keep: MinKeep})
	r.send(1500, second/100, minute)
	at := r.now + 10*second
	r.Keep(Fault{Kind: "server-stall", From: at, To: at})
	r.send(1500, second/100, minute)
	r.end()
	if got, _ := r.onlyKept(); got.first.Time > at || got.last.Time < at {
		t.Errorf("kept %d to %d ms from the fault", (got.first.Time-at)/1e6, (got.last.Time-at)/1e6)
	}
}

func TestAClockThatIsSetBackEndsTheFile(t *testing.T) {
	r := newRig(t, roomy)
	r.send(200, second, 5*minute)
	r.fault("server-stall")
	r.now -= 60 * minute
	r.send(200, second, 5*minute)
	if names := r.keptFiles(); len(names) != 1 || r.keeper.isOpen() {
		t.Errorf("kept %q, and open is %v", names, r.keeper.isOpen())
	}
	r.end()
}

func TestAFrequentFaultDoesNotPushOutARareOne(t *testing.T) {
	o := Options{Path: filepath.Join(t.TempDir(), "nfs.pcapng"), FileSize: MinFileSize, Files: 5, Keep: MinKeep}
	var r *rig
	var evicted int
	for run, kind := range append([]string{"server-stall"}, slices.Repeat([]string{"write-error"}, 8)...) { // Each is another run of the program.
		r = newRig(t, o)
		r.now += int64(run) * 60 * minute
		r.send(1000, second, 5*minute)
		r.fault(kind)
		r.send(1000, second, 5*minute)
		evicted += r.end().Evicted
		if size := r.sizeOf(r.glob("nfs_faults/*")...); size > o.Keep {
			t.Fatalf("%d bytes are kept", size)
		}
	}
	names := r.keptFiles()
	if len(names) < 3 || evicted != 9-len(names) || !strings.Contains(names[0], "server-stall") || r.read(names[len(names)-1]).first.Time < r.now-10*minute {
		t.Errorf("evicted %d, and kept %q", evicted, names)
	}
	if reports := r.glob("nfs_faults/*.txt"); len(reports) != len(names) {
		t.Errorf("the reports are %q", reports)
	}
}

func TestAUsersReportAndCaptureAreLeftAlone(t *testing.T) {
	r := newRig(t, roomy)
	r.send(200, second, minute)
	r.fault("server-stall")
	r.wait(second)
	r.keeper.reports.running.Wait()
	mine := reportName(r.keptFiles()[0])
	r.must(os.WriteFile(mine, []byte("mine"), 0o600))
	r.end()
	r.must(os.Remove(r.keptFiles()[0]))

	o := roomy
	o.Path = filepath.Join(r.dir, "nfs.pcapng")
	r = newRig(t, o)
	r.send(200, second, minute)
	r.fault("server-stall")
	r.end()
	if text, _ := os.ReadFile(mine); string(text) != "mine" || len(r.glob("nfs_faults/*_2.txt")) != 1 {
		t.Errorf("the user's file holds %q, among %q", text, r.glob("nfs_faults/*"))
	}
}

func TestNothingIsKeptWithoutRoom(t *testing.T) {
	r := newRig(t, Options{FileSize: MinFileSize, Files: 2})
	r.send(200, second, minute)
	r.fault("server-stall")
	r.send(200, second, minute)
	if counts := r.end(); counts.Kept != 0 || len(r.glob("nfs_faults")) != 0 {
		t.Errorf("%+v", counts)
	}
}

func TestAFileThatGetsNoPacketsIsNotKept(t *testing.T) {
	r := newRig(t, roomy)
	r.send(200, second, minute)
	r.must(os.Remove(r.ringFiles()[0]))
	r.fault("server-stall")
	r.send(200, second, 2*minute)
	if counts := r.end(); counts.Kept != 0 || len(r.glob("nfs_faults/*")) != 0 || !strings.Contains(fmt.Sprint(r.failures), "server-stall at") {
		t.Errorf("%+v, with %q and the failures %q", counts, r.glob("nfs_faults/*"), r.failures)
	}
}
