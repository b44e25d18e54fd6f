package model_test

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/capture/note"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model"
	"github.com/nfssniff/nfssniff/internal/testkit/modeltest"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// by takes a command and its system call, such as "tar close". The command "job" is that of `run`, and "tail" only reads.
func by(who string) wiretest.Option {
	command, syscall, _ := strings.Cut(who, " ")
	return wiretest.By(note.Caller{Command: command, Syscall: syscall, Kernel: command == "kworker", InRun: command == "job", ReadOnly: command == "tail"})
}

func caller(ev *told) string {
	switch c := ev.Caller; {
	case c == nil:
		return "-"
	case c.Inferred:
		return c.Command + "?" + c.Syscall
	default:
		return strings.TrimSuffix(c.Command+":"+c.Syscall, ":")
	}
}

// seenCause has an exclamation mark if the cause is seen.
func seenCause(ev *told) string {
	word := ev.Cause.String()
	if ev.Is(event.Seen) {
		word += "!"
	}
	if ev.Is(event.Reopened) {
		word += "+reopened"
	}
	return word
}

func (l lab) dirty(name, who string, options ...wiretest.Option) {
	l.Write(name, 0, 4096, wiretest.Unstable, append(options, by(who))...)
}

func TestAKernelThreadsWritesGoToTheWriter(t *testing.T) {
	after := func(uses ...func(lab)) func(lab) {
		return func(l lab) {
			l.server.AddFile("f", 1<<20)
			for _, use := range uses {
				use(l)
				l.Sleep(time.Minute)
			}
			l.dirty("f", "kworker")
			l.Commit("f", by("kworker"))
		}
	}
	asks := func(who string) func(lab) { return func(l lab) { l.GetAttr("f", by(who)) } }
	writes := func(who string) func(lab) { return func(l lab) { l.Write("f", 0, 10, wiretest.FileSync, by(who)) } }
	runScenarios(t, decode.KindWrite, caller, []scenario{{"a WRITE", "", "app?", after(asks("app open"), asks("tail open"))}})
	runScenarios(t, decode.KindCommit, caller, []scenario{
		{"a stat that waits for it", "", "du?stat", func(l lab) {
			l.Create("g", by("app open"))
			l.dirty("g", "du stat")
			l.Commit("g", by("kworker"))
		}},
		{"not a reader whose open flushed it", "", "app?", after(asks("app open"), writes("tail open"))},
		{"nobody", "", "kworker", after()},
		{"the opener", "", "app?", after(asks("app open"))},
		{"the later opener", "", "new?", after(asks("app open"), asks("new open"))},
		{"not a reader", "", "app?", after(asks("app open"), asks("tail open"), asks("cat read"))},
		{"only a reader", "", "kworker", after(asks("tail open"))},
		{"one whose open failed", "", "kworker", after(func(l lab) { l.GetAttr("f", by("app open"), wiretest.Status(13)) })},
		{"one that synced it", "", "new?", after(asks("app open"), writes("new fsync"))},
		{"not one whose stat flushed it", "", "app?", after(asks("app open"), writes("du stat"))},
		{"not one that only closed it", "", "app?", after(asks("app open"), asks("cat close"))},
		{"the creator", "", "app?", func(l lab) {
			l.Create("g", by("app open"))
			l.dirty("g", "kworker")
			l.Commit("g", by("kworker"))
		}},
		{"one that shows soon after", "", "app?", func(l lab) {
			after()(l)
			writes("app fsync")(l)
		}},
		{"the writer at that time", "", "app?", func(l lab) {
			after(asks("app open"))(l)
			asks("new open")(l)
		}},
		{"the caller that waits for it", "", "tar?close", func(l lab) {
			l.Create("g", by("app open"))
			l.dirty("g", "tar close")
			l.Commit("g", by("kworker"))
		}},
	})
}

func TestAKernelThreadsOtherCallsGoToTheLatestUser(t *testing.T) {
	runScenarios(t, decode.KindRead, caller, []scenario{{"", "", "- tail? cat:read cat?", func(l lab) {
		l.Create("f", by("app open"))
		l.Read("f", 0, 1)
		l.GetAttr("f", by("tail open"))
		l.GetAttr("f", by("du stat"))
		l.Read("f", 0, 1, by("kworker"))
		l.Read("f", 0, 1, by("cat read"))
		l.Read("f", 0, 1, by("kworker"))
	}}, {"a call on no file leaves no user", "", "kworker", func(l lab) {
		l.Call(wiretest.NFS, 3, 0, nil, nil, by("app open"))
		l.Call(wiretest.NFS, 3, 6, nil, nil, by("kworker"))
	}}})
}

func TestTheSystemCallGivesAFlushItsCause(t *testing.T) {
	flushes := func(ev *told) string {
		if !ev.BeginsFlush() {
			return ""
		}
		return fmt.Sprintf("%s/%d+%d/%x", seenCause(ev), ev.Flush.Writes, ev.Flush.Commits, ev.Flush.Forced)
	}
	one := func(who string) func(lab) {
		return func(l lab) { l.Create("f"); l.Write("f", 0, 10, wiretest.FileSync, by(who)) }
	}
	flush := func(forces event.Forces) string { return fmt.Sprintf("sync!/1+0/%x", forces) }
	runScenarios(t, decode.KindWrite, flushes, []scenario{
		{"a lone fsync", "", flush(event.ByFsync), one("app fsync")},
		{"O_SYNC", "", flush(event.ByWrite), one("app write")},
		{"a write on a sync mount", "sync", flush(event.ByMount), one("app write")},
		{"an fsync on a sync mount", "sync", flush(event.ByMount | event.ByFsync), one("app fsync")},
		{"a lock", "", flush(event.ByLock), one("app lock")},
		{"a stat", "", flush(event.ByStat), one("du stat")},
		{"utime", "", "close!/1+0/0", one("tar utime")},
		{"writeback", "", "background!/1+0/0", one("kworker")},
		{"a system call that says nothing", "", "close/1+0/0", one("app io_submit")},
		{"closes with no reopen on the wire", "nocto", "close!/1+0/0 close!/1+0/0", func(l lab) {
			one("app close")(l)
			l.Write("f", 0, 10, wiretest.FileSync, by("app close"))
		}},
		{"a close takes over from writeback", "", "background!/1+0/0 close!/3+1/0", func(l lab) {
			l.Create("f")
			l.dirty("f", "kworker", wiretest.NoWait)
			l.dirty("f", "app close", wiretest.NoWait)
			l.dirty("f", "app close", wiretest.NoWait)
			l.dirty("f", "kworker")
			l.Commit("f", by("kworker"))
		}},
		{"writeback before the COMMIT of an fsync", "", fmt.Sprintf("sync!/2+1/%x", event.ByFsync), func(l lab) {
			l.Create("f")
			l.dirty("f", "app fsync")
			l.dirty("f", "kworker")
			l.Commit("f", by("app fsync"))
		}},
		{"writeback right after an fsync", "", fmt.Sprintf("sync!/2+1/%x background!/1+0/0", event.ByFsync), func(l lab) {
			l.Create("f")
			for _, offset := range []uint64{0, 1<<19 + 4096} { // The wire takes a WRITE between them for a late one.
				l.Write("f", offset, 1<<19, wiretest.Unstable, by("app fsync"))
			}
			l.Commit("f", by("kworker"))
			l.Write("f", 1<<19, 4096, wiretest.Unstable, by("kworker"))
		}},
		{"data that is written again", "", "close!/2+2/0", func(l lab) {
			l.Create("f")
			l.dirty("f", "app close")
			l.server.ChangeVerifier()
			l.Commit("f", by("kworker"))
			l.dirty("f", "kworker")
			l.Commit("f", by("kworker"))
		}},
		{"an open comes between", "", "close/1+0/0 close/1+0/0", func(l lab) {
			one("app io_submit")(l)
			l.GetAttr("f", by("app open"))
			l.Write("f", 0, 10, wiretest.FileSync)
		}},
		{"a GETATTR that is no stat", "", flush(event.ByFsync), func(l lab) {
			l.Create("f")
			l.Write("f", 0, 10, wiretest.FileSync, by("app fsync"))
			l.GetAttr("f", by("app read"))
		}},
		{"a stat follows", "", flush(event.ByFsync | event.ByStat), func(l lab) {
			l.Create("f")
			l.Write("f", 0, 10, wiretest.FileSync, by("app fsync"))
			l.GetAttr("f", by("app stat"))
		}},
		{"a cause that shows late", "", fmt.Sprintf("sync!/1+1/%x", event.ByFsync), func(l lab) {
			l.Create("f")
			l.Write("f", 0, 10, wiretest.Unstable)
			l.Commit("f", by("app fsync"))
		}},
	})
	runScenarios(t, decode.KindCommit, seenCause, []scenario{
		{"a close commits what writeback wrote", "", "close!", func(l lab) { l.Create("f"); l.dirty("f", "kworker"); l.Commit("f", by("app close")) }},
		{"a kernel thread's COMMIT says nothing", "", "close", func(l lab) {
			l.Create("f")
			l.Write("f", 0, 10, wiretest.Unstable)
			l.Commit("f", by("kworker"))
		}},
	})
}

func TestTheSystemCallGivesAGetAttrItsCause(t *testing.T) {
	after := func(age time.Duration, name, who string) func(lab) {
		return func(l lab) {
			l.Create("f")
			l.Mkdir("d")
			l.Sleep(age)
			l.GetAttr(name, by(who))
		}
	}
	unseen := func(name, who string) func(lab) {
		return func(l lab) { l.server.AddFile("f", 1); l.server.AddDir("d"); l.GetAttr(name, by(who)) }
	}
	doubled := func(name string, age time.Duration) func(lab) { // The model's timeout has doubled, and the kernel's has not.
		return func(l lab) { after(age, name, "du stat")(l); l.Sleep(age); l.GetAttr(name, by("du stat")) }
	}
	runScenarios(t, decode.KindGetAttr, seenCause, []scenario{
		{"an open of an expired file", "", "open!", after(time.Hour, "f", "cat open")},
		{"an exec", "", "open!", after(time.Hour, "f", "sh exec")},
		{"an open of a fresh one", "", "open!", after(0, "f", "cat open")},
		{"an open under nocto", "nocto", "expired!", after(time.Hour, "f", "cat open")},
		{"a fresh one under nocto", "nocto", "", after(0, "f", "cat open")},
		{"an open under noac", "noac", "uncached", after(0, "f", "cat open")},
		{"an opendir", "", "open!", after(0, "d", "ls open")},
		{"NFSv4, whose opens are OPENs", "", "expired", func(l lab) { l.Compound(wiretest.On("f", wiretest.GetAttr4(7, 1)), by("cat open")) }},
		{"a directory on the way", "", "expired!", after(time.Hour, "d", "cat open")},
		{"a stat of an expired file", "", "expired!", after(time.Hour, "f", "du stat")},
		{"a stat of a fresh one", "", "invalidated!", after(0, "f", "du stat")},
		{"a stat of a fresh directory", "", "invalidated!", after(4*time.Second, "d", "du stat")},
		{"a stat past the least timeout", "", "expired! expired!", doubled("f", 4*time.Second)},
		{"the same for a directory", "", "expired! expired!", doubled("d", 40*time.Second)},
		{"an open of an unseen file", "", "open!", unseen("f", "cat open")},
		{"an unseen directory on the way", "", "expired", unseen("d", "cat open")},
		{"a stat of an unseen file", "", "expired", unseen("f", "du stat")},
		{"a stat and then an access", "", "expired!", func(l lab) { after(time.Hour, "f", "du stat")(l); l.Access("f", by("du access")) }},
		{"an open after a change of its own", "", "open!", func(l lab) { l.Create("e"); l.Rename("e", "f"); l.GetAttr("f", by("cat open")) }},
		{"a stat of a file that is often opened", "", "open! open! expired!", func(l lab) {
			after(0, "f", "cat open")(l)
			l.GetAttr("f", by("cat open"))
			l.Sleep(time.Hour)
			l.GetAttr("f", by("du stat"))
		}},
	})
}

func (l lab) tell(id string, run bool, mounts ...note.Mount) {
	address := map[bool]string{true: "192.0.2.12", false: "192.0.2.11"}[id == "other"]
	l.Notes = note.Append(l.Notes, note.Host{ID: id, Addresses: []netip.Addr{netip.MustParseAddr(address)}, Run: run})
	for _, m := range mounts {
		l.Notes = note.Append(l.Notes, m)
	}
}

func onlyJob(c *note.Caller) bool { return c.Command == "job" }

func TestBystandersHaveNoPartInTheWait(t *testing.T) {
	for name, c := range map[string]struct {
		options model.Options
		run     bool
		want    string
	}{
		"everyone":             {model.Options{}, true, "job:stat=20ms ls:stat=20ms -=20ms kworker=20ms -=80ms"},
		"a capture of live":    {model.Options{OnlyCommand: true}, false, "job:stat=20ms ls:stat=20ms -=20ms kworker=20ms -=80ms"},
		"the command":          {model.Options{OnlyCommand: true}, true, "job:stat=40ms -=40ms"},
		"a focus":              {model.Options{Focus: onlyJob}, false, "job:stat=80ms"},
		"a focus in a command": {model.Options{OnlyCommand: true, Focus: func(c *note.Caller) bool { return c.Command == "ls" }}, true, "ls:stat=80ms"},
	} {
		l := newLab()
		other := l.server.Mount("192.0.2.12")
		l.tell("a", c.run)
		l.tell("a", false)
		slow := []wiretest.Option{wiretest.NoWait, wiretest.Latency(80 * time.Millisecond)}
		l.GetAttr(".", append(slow, by("job stat"))...)
		l.GetAttr(".", append(slow, by("ls stat"))...)
		l.GetAttr(".", slow...)
		l.GetAttr(".", append(slow, by("kworker"))...)
		other.GetAttr(".", slow...)
		l.Wait()
		got := run(t, l.Source(), c.options).describe(decode.KindGetAttr, func(ev *told) string {
			if ev.Bystander && ev.Wait == 0 && ev.Run == 0 {
				return ""
			}
			return caller(ev) + "=" + time.Duration(ev.Wait).Round(10*time.Millisecond).String()
		})
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestAnOutageCountsOnlyWhileItHoldsUpTheFocus(t *testing.T) {
	const stall = 10 * time.Second
	for name, c := range map[string]struct {
		play         func(stalled, healthy lab)
		outage, wait time.Duration
	}{
		"it was first": {func(s, _ lab) { s.GetAttr(".", by("job stat"), wiretest.Latency(stall)) }, stall, stall},
		"it came later": {func(s, _ lab) {
			s.GetAttr(".", by("ls stat"), wiretest.Latency(stall), wiretest.NoWait)
			s.Sleep(4 * time.Second)
			s.GetAttr(".", by("job stat"), wiretest.Latency(6*time.Second))
		}, 6 * time.Second, 6 * time.Second},
		"it comes once the outage has been set aside": {func(s, h lab) {
			s.GetAttr(".", by("ls stat"), wiretest.Latency(3*stall), wiretest.NoWait)
			for range 20 {
				h.GetAttr(".", by("job stat"), wiretest.Latency(time.Second))
			}
			s.GetAttr(".", by("job stat"), wiretest.Latency(stall))
		}, 0, 3 * stall},
		"it uses another server": {func(s, h lab) {
			for range 2 {
				s.GetAttr(".", by("ls stat"), wiretest.Latency(stall), wiretest.NoWait)
				s.Sleep(100 * time.Millisecond)
			}
			for range 8 {
				h.GetAttr(".", by("job stat"), wiretest.Latency(time.Second))
			}
		}, 0, 8 * time.Second},
	} {
		l := newLab()
		l.tell("a", true)
		second := l.Server("192.0.2.2", "/other")
		c.play(l, lab{l.Capture, second.Mount("192.0.2.11"), second})
		l.Wait()
		var outage, wait time.Duration
		r := new(record)
		m := r.start(t, model.Options{OnlyCommand: true})
		m.Consume(modeltest.Messages(t, l.Source()))
		m.Finish()
		for _, span := range r.spans() {
			wait += time.Duration(span.Wait)
		}
		for _, o := range r.outages {
			if outage += time.Duration(o.Wait); o.Bystander != (o.Calls == 0) || o.Calls > 1 {
				t.Errorf("%s: the outage has %d calls", name, o.Calls)
			}
		}
		if outage.Round(time.Second) != c.outage || wait.Round(time.Second) != c.wait {
			t.Errorf("%s: the wait is %v, and %v of it in an outage", name, wait, outage)
		}
	}
}

func TestOnlyAnOutageOfTheFocusIsNews(t *testing.T) {
	for who, want := range map[string]int{"job stat": 1, "ls stat": 0} {
		l := newLab()
		l.tell("a", true)
		l.GetAttr(".", by(who), wiretest.NoReply)
		batch := modeltest.Messages(t, wiretest.Source(append(l.Packets(), capture.Packet{Time: l.Now() + 5e9}, capture.Packet{Time: l.Now() + 6e9})))
		// What follows the last heartbeat is the end of the capture.
		for batch.Messages[len(batch.Messages)-1].Kind != exchange.Tick {
			batch.Messages = batch.Messages[:len(batch.Messages)-1]
		}
		m := new(record).start(t, model.Options{OnlyCommand: true, Focus: onlyJob})
		if m.Consume(batch); len(m.Outages()) != want || m.OnCommand() {
			t.Errorf("%s is held up by %+v", who, m.Outages())
		}
	}
}

func TestTheCommandWaitsForItsKernelToRecover(t *testing.T) {
	const testStateID = 55
	for who, bystander := range map[string]bool{"kworker": false, "ls stat": true} {
		l := newLab()
		l.tell("a", true)
		l.Compound([]wiretest.Operation{{Number: testStateID, Args: wiretest.XDR(0), Results: wiretest.XDR(0)}}, by(who))
		if events := run(t, l.Source(), model.Options{OnlyCommand: true}).events; !events[1].Is(event.Recovery) || events[1].Bystander != bystander {
			t.Errorf("the call of %s is %+v", who, events[1])
		}
	}
}

func TestCallersAreForgotten(t *testing.T) {
	l := newLab()
	for i := range 300 {
		l.Create(fmt.Sprint("f", i), by("app open"))
		l.Sleep(time.Second)
	}
	m := new(record).start(t, model.Options{MaxFiles: 100})
	m.Consume(modeltest.Messages(t, l.Source()))
	if waiting, files := m.Callers(); waiting != 0 || files == 0 || files > 110 {
		t.Errorf("%d XIDs and the users of %d files are kept", waiting, files)
	}
}
