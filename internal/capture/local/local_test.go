package local

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/capture/note"
	"github.com/nfssniff/nfssniff/internal/capture/rpctrace"
	_ "github.com/nfssniff/nfssniff/internal/testkit/seeded"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

func callStart(xid uint32) []byte { return wiretest.XDR(xid, 0, 2, wiretest.NFS, 3, 1) }

func TestANoteGoesWithThePacketInWhichItsCallBegins(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var u unsent
		var stream []byte
		var starts []int
		for i := range rapid.IntRange(1, 6).Draw(t, "calls") {
			u.add(rpctrace.Event{XID: 0xabcd0000 + uint32(i), Caller: "{}", OfCommand: true})
			stream = append(stream, slices.Repeat([]byte{0, 2, 0, 1}, rapid.IntRange(0, 9).Draw(t, "filler"))...)
			starts, stream = append(starts, len(stream)), append(stream, callStart(0xabcd0000+uint32(i))...)
		}
		size := 4 * rapid.IntRange(1, 30).Draw(t, "words in a segment")
		for from := 0; from < len(stream); from += size {
			var want []byte
			for i, start := range starts {
				if from <= start && start < from+size {
					want = note.AppendCall(want, 0xabcd0000+uint32(i), "{}")
				}
			}
			if got := u.appendNotes(nil, stream[from:min(from+size, len(stream))]); string(got) != string(want) {
				t.Fatalf("the bytes from %d have %q, want %q", from, got, want)
			}
		}
		if u.ofCommand != 0 {
			t.Fatalf("%d calls are left", u.ofCommand)
		}
	})
}

func TestOnlyAnAwaitedCallGetsANote(t *testing.T) {
	var u unsent
	for xid := range uint32(2*generation + 1) {
		u.add(rpctrace.Event{XID: xid + 1})
	}
	for name, packet := range map[string][]byte{"a reply": wiretest.XDR(generation+1, 1, 2, wiretest.NFS, 0xffffffff), "a forgotten call": append(callStart(generation), 0xff)} {
		if got := u.appendNotes(nil, packet); got != nil {
			t.Errorf("%s got %s", name, got)
		}
	}
	if call := callStart(generation + 1); u.appendNotes(nil, call) == nil || u.appendNotes(nil, call) != nil {
		t.Error("a call of the older generation must get a note, and its resend none")
	}
}

// host is a directory with the files of /proc, /sys and /etc that a test gives it.
type host struct {
	*testing.T
	root string
}

func (h host) write(name, text string) {
	h.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(h.root+name), 0o755), os.WriteFile(h.root+name, []byte(text), 0o644)); err != nil {
		h.Fatal(err)
	}
}

const mountInfo = `20 1 8:1 / / rw - ext4 /dev/sda1 rw
31 20 0:45 / /mnt/a\040b ro,noatime shared:7 - nfs nas:/export rw,vers=3,addr=192.0.2.1
32 20 0:45 / /srv/bound rw - nfs nas:/export rw,vers=3,addr=192.0.2.1
33 20 0:45 / /srv/caf` + "\xe9" + ` rw - nfs nas:/export/sub rw,vers=3,addr=192.0.2.1
34 20 0:46 / /mnt/other rw - nfs4 nas:/other rw,vers=4.2,addr=192.0.2.1
35 20 0:47 / /proc/fs/nfsd rw - nfsd nfsd rw
`

func statsOf(calls, queued int) string {
	procedures := fmt.Sprintf("\tevents: 9 9 9 9 9 9 9 9 9\n\tper-op statistics\n\tNULL: 1 1 0 44 24 0 1 1 0\n\tREAD: %d 0 0 0 0 %d 7 0 0\n\n", calls, queued)
	return "device nas:/export mounted on /mnt/a\\040b with fstype nfs statvers=1.1\n" + procedures +
		"device nas:/export/sub mounted on /srv/caf\xe9 with fstype nfs statvers=1.1\n" + procedures
}

func newHost(t *testing.T) host {
	h := host{t, t.TempDir()}
	h.write("/proc/self/mountinfo", mountInfo)
	h.write("/proc/self/mountstats", statsOf(100, 500))
	h.write("/proc/self/net/nfsfs/volumes", "NV SERVER   PORT DEV          FSID  FSC\nv3 c0000201  801 0:45         1:0   no\n")
	h.write("/sys/class/bdi/0:45/read_ahead_kb", "128\n")
	h.write("/etc/fstab", "#nas:/old /mnt/a\\040b nfs soft\r\n/dev/sdb /mnt/a\\040b ext4 noauto\r\nnas:/export\t/mnt/a\\040b/  nfs  vers=3 0 0 # ours\r\n/mnt/a\\040b/sub /srv/caf\xe9 none ro,bind\n")
	return h
}

func TestTheMountsOfThisNetworkNamespaceAreListedOnce(t *testing.T) {
	got := (&lister{root: newHost(t).root}).list()
	want := listing{elsewhere: []string{"/mnt/other"}, here: []note.Mount{
		{
			Source: "nas:/export", Dir: `/mnt/a\040b`, Options: "ro,noatime,vers=3,addr=192.0.2.1", Device: "0:45", ReadAheadKB: new(128),
			Fstab: `nas:/export /mnt/a\040b/ nfs vers=3 0 0`, FstabLine: 3,
		},
		{
			Source: "nas:/export/sub", Dir: `/srv/caf\xe9`, Options: "rw,vers=3,addr=192.0.2.1", Device: "0:45", ReadAheadKB: new(128),
			Fstab: `nas:/export /mnt/a\040b/ nfs vers=3 0 0`, FstabLine: 3,
		},
	}}
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(listing{})); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestMountsAreToldAgainOnlyOnceTheyChange(t *testing.T) {
	h := newHost(t)
	m := newMounts(h.root, false)
	defer m.close()
	for _, step := range []struct {
		mountInfo string
		notes     int
	}{{mountInfo, 3}, {mountInfo + "36 20 0:48 / /tmp rw - tmpfs none rw\n", 0}, {"", 1}} {
		h.write("/proc/self/mountinfo", step.mountInfo)
		if m.refresh(); strings.Count(string(m.appendNews(nil)), "\n") != step.notes {
			t.Errorf("want %d notes for\n%s", step.notes, step.mountInfo)
		}
	}
	for run, tells := range map[bool]bool{false: false, true: true} {
		if news := newMounts(t.TempDir(), run).appendNews(nil); (news != nil) != tells {
			t.Errorf("a host with no mounts told %q", news)
		}
	}
}

func TestQueuesCountFromTheStartAndOnceForEachDevice(t *testing.T) {
	h := newHost(t)
	m := newMounts(h.root, false)
	defer m.close()
	for _, stats := range []string{statsOf(110, 530), statsOf(110, 530), statsOf(4, 2)} { // The last is of a new mount.
		h.write("/proc/self/mountstats", stats)
		m.sample()
	}
	h.write("/proc/self/mountinfo", "")
	m.refresh()
	want := []note.Queue{{Dir: "/mnt/a b", Calls: 15, Queued: 32e6, OnWire: 8e6}}
	if diff := cmp.Diff(want, note.ReadTotals(string(m.appendQueues(nil))).Queues); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

// events is a trace that has some events, and has lost three.
type events []rpctrace.Event

func (e *events) Drain(take func(rpctrace.Event)) {
	for ; len(*e) > 0; *e = (*e)[1:] {
		take((*e)[0])
	}
}
func (*events) Lost() uint64 { return 3 }
func (*events) Close() error { return nil }

func TestASourceTellsWhatItMissed(t *testing.T) {
	s := &Source{
		packets: wiretest.Source([]capture.Packet{{Time: 1}, {Time: 2, Data: callStart(7)}, {Time: 3}}), awaitsFirst: true,
		trace: &events{{XID: 7, Caller: "{}", OfCommand: true}, {XID: 8, OfCommand: true}, {XID: 9}}, mounts: newMounts(t.TempDir(), false),
	}
	defer s.Close()
	var p capture.Packet
	if err := s.Next(&p); err != nil || string(p.Notes) != "nfssniff/1 call 0x00000007 {}\n" || note.ReadTotals(s.Stats().Notes).Trace.Uncaptured != 0 {
		t.Errorf("first came %+v and %v, with %s", p, err, s.Stats().Notes)
	}
	s.EndCommand(note.Command{Name: "tar"})
	if err := s.Next(&p); err != nil || p.Time != 3 || !errors.Is(s.Next(&p), io.EOF) {
		t.Errorf("then came %+v and %v", p, err)
	}
	if diff := cmp.Diff(note.Totals{Trace: note.Trace{Lost: 3, Uncaptured: 1}, Command: &note.Command{Name: "tar", Traced: true}}, note.ReadTotals(s.Stats().Notes)); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func FuzzKernelFiles(f *testing.F) {
	for line := range strings.Lines(mountInfo) {
		f.Add(line)
	}
	f.Add(statsOf(1, 2))
	f.Fuzz(func(t *testing.T, text string) {
		parseMountStats(strings.NewReader(text))
		findInFstab(text, "/mnt")
		(&unsent{newer: map[uint32]rpctrace.Event{0: {}}}).appendNotes(nil, []byte(text))
		if _, m, isNFS := parseMountInfo(text); isNFS && strings.Count(string(note.Append(nil, m)), "\n") != 1 {
			t.Errorf("%+v is not one line", m)
		}
	})
}
