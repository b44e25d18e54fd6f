package main

import (
	"fmt"
	"net/netip"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/capture/note"
	"github.com/nfssniff/nfssniff/internal/capture/savefile"
	"github.com/nfssniff/nfssniff/internal/testkit/sample"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

// told is a source with more notes on its first packet, and some at its end.
type told struct {
	capture.Source
	first, totals []byte
}

func (s *told) Next(p *capture.Packet) error {
	err := s.Source.Next(p)
	p.Notes, s.first = slices.Concat(s.first, p.Notes), nil
	return err
}

func (s *told) Stats() capture.Stats { return capture.Stats{Notes: string(s.totals)} }

// save writes a source as -w does, and returns the file's name.
func (s *told) save(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "saved.pcapng")
	file, err := savefile.Create(path, nil)
	if err != nil {
		t.Fatal(err)
	}
	source := savefile.Tee(s, savefile.Pace(file, s.Stats), file)
	for err == nil {
		err = source.Next(new(capture.Packet))
	}
	return path
}

func hostNotes(run bool, m note.Mount) []byte {
	m.Options += ",vers=3,addr=192.0.2.1"
	return note.Append(note.Append(nil, note.Host{Addresses: []netip.Addr{netip.MustParseAddr("192.0.2.11")}, Run: run}), m)
}

// savedRun is the file of a command that writes so many files, on a mount at a directory.
func savedRun(t *testing.T, caller note.Caller, files int, dir string, totals []byte) string {
	t.Helper()
	c := wiretest.New()
	client := c.Server("192.0.2.1", "/export").Mount("192.0.2.11")
	for i := range files {
		client.Create(fmt.Sprint(i), wiretest.By(caller))
		client.Write(fmt.Sprint(i), 0, 10, wiretest.FileSync, wiretest.By(caller))
	}
	packets := c.Packets()
	if files == 0 {
		packets = nil
	}
	return (&told{wiretest.Source(packets), hostNotes(true, note.Mount{Source: "nas:/export", Dir: dir, Options: "sync"}), totals}).save(t)
}

func TestTheOpeningClaimsNoMoreThanWasCaptured(t *testing.T) {
	ended := note.Append(nil, note.Command{Name: "tar", PID: 7, Wall: 2e9, Traced: true})
	with := func(missed note.Trace) []byte { return note.Append(slices.Clone(ended), missed) }
	for _, c := range []struct {
		files  int
		flags  string
		totals []byte
		want   string
	}{
		{0, "", ended, "tar (pid 7) ran 2.00 s and made no NFS call\n"},
		{0, "", with(note.Trace{Lost: 1}), "ran 2.00 s, and the capture shows no NFS call of it\n"},
		{0, "", with(note.Trace{Uncaptured: 9}), "9 NFS calls that the kernel made for the command, and that the capture lacks"},
		{60, "", with(note.Trace{Uncaptured: 1}), "ran 2.00 s and waited 0.12 s for NFS on /mnt\n"},
		{60, "", with(note.Trace{Uncaptured: 13}), "ran 2.00 s and waited at least 0.12 s"},
		{60, "", with(note.Trace{Uncaptured: 13}), "There is no verdict, since the capture lacks calls that the kernel made"},
		{60, "", with(note.Trace{Uncaptured: 13}), "unknown 1.88 s\n"},
		{60, "", ended, "If the work was slow, NFS is not why: the client waited for it only 0.12 s out of 2.00 s"},
		{60, "", note.Append(nil, note.Command{Name: "tar", PID: 7, Wall: 2e8, Traced: true}), "This is slow because of the server"},
		{0, "--by process", ended, "made no NFS call"},
		{60, "", with(note.Trace{Lost: 5}), "5 events lost from the kernel's trace"},
		{60, "--proc WRITE", ended, "The calls that match --proc WRITE waited"},
		{60, "", []byte("nfssniff/2 command {}\n"), "1 note on processes or mounts that cannot be read"},
		{60, "", nil, "ends before the command"},
		{60, "", note.Append(slices.Clone(ended), note.Queue{Dir: "/mnt", Calls: 10, Queued: 2e9, OnWire: 1e9}), "for 0.20 s on average before it was sent (10 calls, of all processes). That is longer"},
		{60, "", note.Append(slices.Clone(ended), note.Queue{Dir: "/mnt", Calls: 10, Queued: 1e9, OnWire: 1e9}), "of all processes)\n"},
	} {
		got := execute(t, nil, "--width 500 "+c.flags+" "+savedRun(t, note.Caller{Command: "tar", PID: 7, Syscall: "close", InRun: true}, c.files, "/mnt", c.totals))
		if got.code != exitResult || !strings.Contains(strings.ReplaceAll(got.stdout, "\n         ", " "), c.want) || strings.Contains(got.stderr, "no call has") {
			t.Errorf("%s: exit %d, and no %q in\n%s%s", c.totals, got.code, c.want, got.stdout, got.stderr)
		}
	}
}

func TestTimeInWritebackIsNotCalledTheCommandsOwn(t *testing.T) {
	for closing, want := range map[time.Duration]string{time.Millisecond: "There is no verdict, since the client was writing in the background", time.Second: "This is slow because of the server: it accounts for all of the 1.00 s spent waiting. That may not be the whole cause, since the client was writing"} {
		c := wiretest.New()
		client, dd := c.Server("192.0.2.1", "/export").Mount("192.0.2.11"), note.Caller{Command: "dd", PID: 7, Syscall: "open", InRun: true}
		client.Create("f", wiretest.By(dd))
		for i := range uint64(30) {
			client.Write("f", i<<12, 1<<12, wiretest.Unstable, wiretest.By(note.Caller{Kernel: true}), wiretest.Latency(100*time.Millisecond))
		}
		dd.Syscall = "close"
		client.Commit("f", wiretest.By(dd), wiretest.Latency(closing))
		ended := note.Append(nil, note.Command{Name: "dd", PID: 7, Wall: 5e9, Traced: true})
		out := succeed(t, (&told{c.Source(), hostNotes(true, note.Mount{Source: "nas:/export", Dir: "/mnt"}), ended}).save(t))
		expectAll(t, strings.ReplaceAll(out, "\n", " "), want, "waited at least", "in the background for 3.00 s", "unknown 3.00 s")
	}
}

func TestAnExportThatIsMountedTwiceIsFoundByEitherPath(t *testing.T) {
	c := wiretest.New()
	c.Server("192.0.2.1", "/export").Mount("192.0.2.11").Create("f")
	notes := note.Append(hostNotes(false, note.Mount{Source: "nas:/export", Dir: "/rw"}), note.Mount{Source: "nas:/export", Dir: "/ro", Options: "ro,addr=192.0.2.1"})
	saved := (&told{Source: c.Source(), first: notes}).save(t)
	for _, path := range []string{"/rw/f", "/ro/f", "/export/f"} {
		expectAll(t, succeed(t, "calls --file "+path+" "+saved), " /export/f\n")
	}
}

func TestWhatAClientTellsStaysText(t *testing.T) {
	const odd = "=<b>\x1b[2J\u202e$(id)"
	totals := note.Append(note.Append(nil, note.Command{Name: odd, Traced: true}), note.Queue{Dir: "/" + odd, Calls: 1, Queued: 1})
	saved := savedRun(t, note.Caller{Command: odd, PID: 7, Syscall: odd, Cgroup: odd, InRun: true}, 60, "/"+odd, totals)
	for _, line := range []string{"--by process", "--by syscall", "--by cgroup", "--by process --format html", "--format json", "timeline", "calls", "calls --format csv", "calls --format json", "live -r"} {
		got := execute(t, nil, line+" "+saved)
		if all := got.stdout + got.stderr; got.code != exitResult || !strings.Contains(all, "(id)") || strings.ContainsAny(all, "\x1b\u202e") ||
			strings.Contains(line, "html") && strings.Contains(all, "=<b>") || strings.Contains(line, "csv") && strings.Contains(all, `,"=`) {
			t.Errorf("%s: exit %d, and %.2000q", line, got.code, all)
		}
	}
	expectAll(t, succeed(t, saved), `umount $'/=<b>\033[2J`)
}

func TestTheReadAheadInForcePicksTheCure(t *testing.T) {
	for kb, want := range map[int]string{128: "/sys/class/bdi/0:45/read_ahead_kb", 1 << 20: "which is enough. So the program reads with O_DIRECT"} {
		source, err := capture.Open([]string{sample.Path(t, "tickets/readahead-128")}, nil, nil)
		if err != nil {
			t.Fatal(err)
		}
		saved := (&told{Source: source, first: hostNotes(false, note.Mount{Source: "nas:/", Dir: "/mnt", Device: "0:45", ReadAheadKB: &kb})}).save(t)
		expectAll(t, succeed(t, "--format json "+saved), want, fmt.Sprint("The setting read_ahead_kb of /mnt is ", kb))
		_ = source.Close()
	}
}
