package diagnose_test

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/capture/note"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model"
	"github.com/nfssniff/nfssniff/internal/report"
	"github.com/nfssniff/nfssniff/internal/testkit/modeltest"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

func by(command string, pid uint32, syscall string) wiretest.Option {
	return wiretest.By(note.Caller{Command: command, PID: pid, Syscall: syscall, Kernel: command == "kworker"})
}

// onClient plays a scenario on a client that tells of its mount, and returns a kind of finding.
func onClient(t *testing.T, kind string, m note.Mount, play func(lab)) report.Finding {
	t.Helper()
	c := wiretest.New()
	c.Latency = 20 * time.Millisecond
	server := c.Server("192.0.2.1", "/export")
	m.Source, m.Dir, m.Device, m.Options = "nas:/export", `/mnt/a\040b`, "0:45", m.Options+",vers=3,addr=192.0.2.1"
	c.Notes = note.Append(note.Append(nil, note.Host{Addresses: []netip.Addr{netip.MustParseAddr("192.0.2.11")}}), m)
	play(lab{c, server.Mount("192.0.2.11"), server})
	c.Wait()
	mounts := mountedWith("")
	found := modeltest.Run(t, c.Source(), model.Options{Mounts: mounts, Alternatives: diagnose.Remedies}, func(catalog event.Catalog) *diagnose.Doctor {
		return diagnose.New(catalog, mounts)
	}).Findings()
	at := slices.IndexFunc(found, func(f diagnose.Finding) bool { return f.Kind == kind })
	if at < 0 {
		t.Fatalf("there is no %s among %s", kind, kindsOf(found))
	}
	return report.Describe(found)[at]
}

// saves writes a hundred files, each in one WRITE by the caller that who gives.
func saves(who func(i int) wiretest.Option) func(lab) {
	return func(l lab) {
		for i := range 100 {
			l.Create(fmt.Sprint(i))
			l.Write(fmt.Sprint(i), 0, 10, wiretest.FileSync, who(i))
		}
	}
}

func TestAFindingNamesItsProcesses(t *testing.T) {
	nobody := func(*wiretest.Call) {}
	either := func(first int, a, b wiretest.Option) func(int) wiretest.Option {
		return func(i int) wiretest.Option { return map[bool]wiretest.Option{true: a, false: b}[i < first] }
	}
	in := func(digit string) wiretest.Option {
		return wiretest.By(note.Caller{Command: "cp", PID: 7, Syscall: "close", Cgroup: "/docker/" + strings.Repeat(digit, 64)})
	}
	tar := by("tar", 7, "close")
	for want, who := range map[string]func(int) wiretest.Option{
		"":                                    either(0, nil, nobody),
		"tar (pid 7), in close()":             either(97, tar, by("cp", 8, "close")),
		"tar (pid 7), in close(): 2%":         either(2, tar, nobody),
		"tar (pid 7), mostly in utime()":      either(30, tar, by("tar", 7, "utime")),
		"tar (pid 7)":                         either(40, tar, by("tar", 7, "")),
		"tar (several processes), in close()": either(50, tar, by("tar", 8, "close")),
		"cp (pid 8), in close(): 70%; tar (pid 7), in close(): 30%": either(30, tar, by("cp", 8, "close")),
		"cp (pid 7) in container aaaaaaaaaaaa, in close()":          either(0, nil, in("a")),
		"cp (pid 7), in close()":                                    either(50, in("a"), in("b")),
		// One with a good part of the cost outlasts any number of others, whichever place it has.
		"tar (pid 7), in close(): 50%":   func(i int) wiretest.Option { return either(i+1-i%2, tar, by(fmt.Sprint(i), 1, "close"))(i) },
		"tar (pid 7), in close(): 43%":   func(i int) wiretest.Option { return either(i+i%2*min(i/15, 1), tar, by(fmt.Sprint(i), 1, "close"))(i) },
		"tar (pid 7), mostly in close()": either(60, tar, by("tar", 7, "")),
		"tar (pid 8)":                    either(30, by("tar", 8, "close"), by("tar", 8, "")),
	} {
		f := onClient(t, "close-flush", note.Mount{}, saves(who))
		if f.Who != want || len(f.Processes) > 16 {
			t.Errorf("got  %s, of %d\nwant %s", f.Who, len(f.Processes), want)
		}
	}
}

func TestACommandsSystemCallsAreBounded(t *testing.T) {
	// A file can claim any number of names. Past 64, the further ones count for none.
	f := onClient(t, "close-flush", note.Mount{}, saves(func(i int) wiretest.Option { return by("tar", 7, fmt.Sprint(min(i, 64))) }))
	if p := f.Processes[0]; p.Syscall == "64" || p.Calls != 100 {
		t.Errorf("got %+v", p)
	}
	f = onClient(t, "close-flush", note.Mount{}, saves(func(i int) wiretest.Option { return by("tar", 7, map[bool]string{true: "close"}[i < 10]) }))
	if p := f.Processes[0]; p.Syscall != "close" {
		t.Errorf("no system call has outweighed one: %+v", p)
	}
}

func TestACauseIsCertainOnceMostOfItIsSeen(t *testing.T) {
	for seen, want := range map[int]bool{50: false, 51: true} {
		f := onClient(t, "close-flush", note.Mount{}, saves(func(i int) wiretest.Option { return by("tar", 7, map[bool]string{true: "close"}[i < seen]) }))
		if f.Certain != want {
			t.Errorf("with %d seen, it says %q", seen, f.Seen)
		}
	}
}

func TestTheSystemCallPicksTheCureForSynchronousWrites(t *testing.T) {
	for _, c := range []struct {
		syscall string
		mount   note.Mount
		want    string
	}{
		{"fsync", note.Mount{}, "call fsync() once for several records or transactions. The cure saves"},
		{"write", note.Mount{}, "open the file without O_SYNC, O_DSYNC and O_DIRECT"},
		{"write", note.Mount{Options: "sync"}, `umount '/mnt/a b' && mount -t nfs -o vers=3 nas:/export '/mnt/a b'`},
		{"write", note.Mount{Options: "sync,noac", Fstab: "nas:/export /x nfs noac,soft", FstabLine: 4}, "nas:/export /x nfs soft,actimeo=0"},
	} {
		f := onClient(t, "sync-writes", c.mount, saves(func(int) wiretest.Option { return by("app", 7, c.syscall) }))
		if got := f.Likely + "\n" + f.Do + "\n" + f.Change.Line; !strings.Contains(strings.ReplaceAll(got, "'vers=3'", "vers=3"), c.want) || !f.Certain || strings.Contains(got, "do not show") {
			t.Errorf("%s on %q:\n%s\nlacks %s", c.syscall, c.mount.Options, got, c.want)
		}
	}
	// The mount has an option that its line in fstab lacks, so no change to that line is the cure.
	f := onClient(t, "sync-writes", note.Mount{Options: "sync", Fstab: "nas:/export /x nfs soft", FstabLine: 4}, saves(func(int) wiretest.Option { return by("app", 7, "write") }))
	if f.Change != (report.Change{}) {
		t.Errorf("got %+v", f.Change)
	}
}

func TestFlushesOfAFileThatStaysOpenAreNotBlamedOnClose(t *testing.T) {
	for syscall, want := range map[string]string{"truncate": "Write bursts in truncate(): sending", "close": "Write bursts at close: closing", "exit": "Write bursts at close: closing"} {
		f := onClient(t, "close-flush", note.Mount{}, func(l lab) {
			l.Create("f")
			for range 100 {
				l.Write("f", 0, 10, wiretest.FileSync, by("app", 7, syscall))
			}
		})
		if !strings.HasPrefix(f.Title, want) || strings.HasPrefix(f.Do, "Change the program to keep the file open") == (syscall == "truncate") {
			t.Errorf("%s: %s. %s", syscall, f.Title, f.Do)
		}
	}
}

func TestARemainderIsNotBlamedOnThePatternsProcess(t *testing.T) {
	f := onClient(t, "many-calls", note.Mount{Options: "lookupcache=none"}, func(l lab) {
		l.server.AddFile("known", 1)
		for i := range 300 {
			l.server.AddFile(fmt.Sprint(i), 1)
		}
		l.Lookup("known", by("find", 8, "open"))
		for i := range 300 {
			l.Lookup("known", by("ls", 7, "stat"))
			l.Lookup(fmt.Sprint(i), by("find", 8, "open"), wiretest.Latency(30*time.Millisecond))
		}
	})
	if f.Who != "find (pid 8), in open()" || len(f.Processes) > 1 {
		t.Errorf("got %+v", f.Processes)
	}
}

func TestAnOutageNamesWhomItHeldUp(t *testing.T) {
	f := onClient(t, "server-stall", note.Mount{}, func(l lab) {
		l.Create("f", by("app", 7, "open"))
		for _, who := range []wiretest.Option{by("kworker", 2, ""), by("kworker", 2, ""), by("ls", 8, "stat"), func(*wiretest.Call) {}} {
			l.Read("f", 0, 1, who, wiretest.NoWait, wiretest.Latency(10*time.Second))
		}
	})
	if want := "app (pid 7), judging by its use of the files: 50%; ls (pid 8), in stat(): 25%"; f.Who != want {
		t.Errorf("got  %s\nwant %s", f.Who, want)
	}
}
