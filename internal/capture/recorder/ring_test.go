package recorder

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nfssniff/nfssniff/internal/capture/note"
)

func TestTheRingStaysWithinItsSizeAndEndsWithTheLatestPackets(t *testing.T) {
	for _, name := range []string{"nfs.pcapng", "nfs.pcapng.gz", "nfs.pcapng.zst", "nfs"} {
		t.Run(name, func(t *testing.T) {
			const files = 3
			r, random := newRig(t, Options{Path: filepath.Join(t.TempDir(), name), FileSize: MinFileSize, Files: files}), rand.New(rand.NewPCG(1, 2))
			for range 250 {
				r.send(4+random.IntN(1<<random.IntN(17)), second/5, 5*second)
				names := r.ringFiles()
				if len(names) > files || slices.ContainsFunc(names, func(name string) bool { return r.sizeOf(name) > MinFileSize }) {
					t.Fatalf("the ring is %q, of %d bytes", names, r.sizeOf(names...))
				}
			}
			counts, got := r.end(), r.read(r.ringFiles()...)
			if counts.Deleted == 0 || counts.Made != counts.Deleted+files || got.missing != 0 || number(got.last) != r.count {
				t.Errorf("%+v; the ring ends at packet %d of %d, and lacks %d", counts, number(got.last), r.count, got.missing)
			}
			for _, name := range r.ringFiles() {
				if info, _ := os.Stat(name); info.Mode() != 0o600 {
					t.Errorf("%s has the mode %v", name, info.Mode())
				}
			}
		})
	}
}

func TestWithoutACountNothingIsDeleted(t *testing.T) {
	r := newRig(t, Options{FileSize: MinFileSize})
	r.send(1000, second, 20*minute)
	counts := r.end()
	if got := r.read(r.ringFiles()...); counts.Deleted != 0 || got.packets != r.count {
		t.Errorf("%+v, with %d of %d packets", counts, got.packets, r.count)
	}
	if first := r.ringFiles()[0]; r.sizeOf(first) < MinFileSize*3/4 {
		t.Errorf("a file ended at %d bytes", r.sizeOf(first))
	}
}

func TestOnlyItsOwnFilesAreDeleted(t *testing.T) {
	o := Options{Path: filepath.Join(t.TempDir(), "nfs.pcapng"), FileSize: MinFileSize, Files: 6}
	r := newRig(t, o)
	r.send(1000, second, 20*minute)
	r.end()
	earlier := r.ringFiles()
	text, err := os.ReadFile(earlier[0])
	r.must(err)
	input, renamed, replaced, linked := earlier[0], filepath.Join(r.dir, "nfs_00001_20260101000000.pcapng"), earlier[2], earlier[3]
	r.must(os.Rename(earlier[1], renamed))
	target := filepath.Join(t.TempDir(), "moved")
	r.must(os.Rename(linked, target))
	r.must(os.Symlink(target, linked))
	copied := filepath.Join(r.dir, "nfs_00002_20260101000000.pcapng")
	r.must(os.WriteFile(copied, text, 0o600))
	r.must(os.WriteFile(o.Path, text, 0o600))

	o.Files, o.Spare = 2, func(path string) bool { return path == input }
	r = newRig(t, o)
	r.must(os.WriteFile(replaced, []byte("notes"), 0o600)) // It had been adopted.
	r.now += 30 * minute
	r.send(1000, second, 20*minute)
	r.end()
	left := r.glob("*")
	for _, name := range []string{input, renamed, replaced, linked, copied, o.Path} {
		if !slices.Contains(left, name) {
			t.Errorf("%s was deleted", name)
		}
	}
	if len(left) != 6+o.Files || slices.Contains(left, earlier[5]) {
		t.Errorf("the earlier ring's files must go too; left %q", left)
	}
	if newest := r.ringFiles()[len(r.ringFiles())-1]; r.read(newest).last.Time != r.now-second {
		t.Errorf("%s is last by name and not by time", newest)
	}
}

func TestANameThatIsTakenIsPassedOver(t *testing.T) {
	first := newRig(t, Options{FileSize: MinFileSize})
	first.send(100, second, second)
	first.end()
	taken := first.ringFiles()[0]
	first.must(os.WriteFile(taken, []byte("mine"), 0o600))
	r := newRig(t, Options{Path: filepath.Join(first.dir, "nfs.pcapng"), FileSize: MinFileSize})
	r.send(100, second, second)
	r.end()
	if text, _ := os.ReadFile(taken); string(text) != "mine" || len(r.ringFiles()) != 2 {
		t.Errorf("%s holds %q, among %q", taken, text, r.ringFiles())
	}
}

func TestEachFileKnowsTheMountsItsLinksAndItsOwnDrops(t *testing.T) {
	r := newRig(t, Options{FileSize: MinFileSize, Keep: 10 * MinKeep})
	list := func(dir string) []byte {
		return note.Append(note.Append(nil, note.Host{ID: "a"}), note.Mount{Dir: dir})
	}
	r.notes = list("/old")
	r.send(1000, second, 10*second)
	r.notes, r.link, r.stats.Dropped = note.AppendCall(list("/new"), 1, "{}"), 113, 7
	r.send(1000, second, 10*minute)
	r.fault("server-stall")
	r.stats.Dropped += 5
	r.send(1000, second, 10*second)
	r.end()
	for i, name := range append(r.ringFiles(), r.keptFiles()...)[1:] {
		got := r.read(name)
		if !bytes.Equal(got.first.Notes, list("/new")) || got.first.Link != 113 || !got.DropsKnown || i == 0 && got.Dropped != 0 {
			t.Errorf("%s begins with link %d and the notes %q, and has %+v", name, got.first.Link, got.first.Notes, got.Stats)
		}
	}
	if kept, _ := r.onlyKept(); kept.Dropped != 5 || r.read(r.ringFiles()...).Dropped != 12 {
		t.Errorf("%d drops in the kept file and %d in the ring, want 5 and 12", kept.Dropped, r.read(r.ringFiles()...).Dropped)
	}
}

func TestSavingGoesOnOnceItCanAndCountsWhatItLost(t *testing.T) {
	r := newRig(t, Options{FileSize: 100 * MinFileSize, Files: 2, Keep: MinKeep})
	r.send(1000, second, minute)
	good := r.ring.out.File
	var err error
	r.ring.out.File, err = os.Open(good.Name()) // Writes fail, as on a full disk.
	r.must(err)
	r.send(1000, second, minute)
	r.fault("server-stall")
	r.wait(second)
	if len(r.keptFiles()) > 0 || len(r.failures) != 2 || !strings.Contains(r.failures[1].Error(), "server-stall at") {
		t.Errorf("kept %q, and told %q", r.keptFiles(), r.failures)
	}
	if got := r.read(r.ringFiles()...); got.packets > 60 {
		t.Errorf("%d packets were saved", got.packets)
	}
	r.must(r.ring.out.Close())
	r.ring.out.File = good
	r.send(1000, second, minute)
	r.end()
	got := r.read(r.ringFiles()...)
	if number(got.last) != r.count || got.missing < 55 || got.missing > 65 || got.Dropped != uint64(got.missing) {
		t.Errorf("the ring ends at %d of %d, lacks %d and says that it lacks %d", number(got.last), r.count, got.missing, got.Dropped)
	}
	if len(r.failures) != 2 || !strings.Contains(r.Trouble().Error(), " packets could not be saved") {
		t.Errorf("told %q, and in the end %q", r.failures, r.Trouble())
	}
}

func TestAMissingDirectoryIsNamed(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing")
	if _, err := Open(Options{Path: filepath.Join(missing, "nfs.pcapng")}); err == nil || !strings.HasPrefix(err.Error(), "cannot write in "+missing+": ") {
		t.Errorf("got %v", err)
	}
}
