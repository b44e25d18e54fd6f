package model_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	w "github.com/nfssniff/nfssniff/internal/testkit/wiretest"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

const nlm = 100021

// wire is a capture with one NFSv4.2 connection, for what a script cannot say.
type wire struct {
	*w.Capture
	*w.Conn
}

func newWire() wire {
	c := wire{Capture: w.New()}
	c.Conn = c.connect("192.0.2.11:800", "192.0.2.1:2049", "client", "session")
	return c
}

func (c wire) connect(client, server, machine, session string) *w.Conn {
	conn := c.TCP(client, server).Handshake()
	conn.Machine, conn.Session = machine, session
	return conn
}

// idle lets time pass, while the client renews its lease each second.
func (c wire) idle(d time.Duration) {
	for end := c.Now() + int64(d); c.Now() < end; c.Sleep(min(sec, time.Duration(end-c.Now()))) {
		c.Compound(nil)
	}
}

func (c wire) run(t *testing.T) *record {
	t.Helper()
	return run(t, c.Source(), mounted(t, ""))
}

func copyOf(bytes uint64, goesOn bool) w.Operation {
	state := w.XDR(0)
	if goesOn {
		state = w.XDR(1, w.StateID("copy"))
	}
	return w.Operation{
		Number: 60, Args: w.XDR(w.StateID(""), w.StateID(""), uint64(0), uint64(0), bytes, true, false, 0),
		Results: w.XDR(state, uint64(0), 0, uint64(1), true, !goesOn),
	}
}

func offloaded(handle string, status int) w.Operation {
	outcome := w.XDR(status, uint64(0))
	if status == 0 {
		outcome = w.XDR(0, 0, uint64(0), 0, uint64(1))
	}
	return w.Operation{Number: 15, Args: w.XDR(handle, w.StateID("copy"), outcome)}
}

func TestAnAsynchronousCopyWaitsForItsEnd(t *testing.T) {
	cancel := w.Operation{Number: 66, Args: w.StateID("copy")}
	for name, c := range map[string]struct {
		then func(c wire)
		want string
	}{
		"its callback":            {func(c wire) { c.Callback(offloaded("to", 0)) }, "40s OK"},
		"a callback that failed":  {func(c wire) { c.Callback(offloaded("to", 28)) }, "40s NOSPC fault"},
		"another file's callback": {func(c wire) { c.Callback(offloaded("other", 0)) }, "50s OK"},
		"a CLOSE":                 {func(c wire) { c.Compound(w.On("to", w.Close4())) }, "40s OK"},
		"a COMMIT":                {func(c wire) { c.Compound(w.On("to", w.Commit4(1))) }, "40s OK"},
		"a cancellation":          {func(c wire) { c.Compound(w.On("to", cancel)) }, "40s OK"},
		"the next copy":           {func(c wire) { c.Compound(w.On("to", copyOf(1, false))) }, "40s OK 0s OK"},
		"a GETATTR":               {func(c wire) { c.Compound(w.On("to", w.GetAttr4(1, 1))) }, "50s OK"},
		"another client's CLOSE": {func(c wire) {
			c.connect("192.0.2.12:800", "192.0.2.1:2049", "other", "other").Compound(w.On("to", w.Close4()))
		}, "50s OK"},
	} {
		capture := newWire()
		capture.Compound(w.On("to", copyOf(1<<30, true)))
		capture.idle(40 * sec)
		c.then(capture)
		capture.idle(10 * sec)
		capture.Compound(nil)
		got := capture.run(t).describe(decode.KindSetAttr, func(ev *told) string {
			if ev.Step != event.StepCopy || ev.Budget[event.Server] < ev.Wait-int64(ms) {
				t.Errorf("%s: the step is %q, and the budget %v", name, ev.Step, ev.Budget)
			}
			return fmt.Sprint(rounded(ev.Wait, sec), " ", ev.Status) + map[bool]string{true: " fault"}[ev.Fault != event.NoFault]
		})
		if got != c.want {
			t.Errorf("after %s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestTheCommitOfACopyIsNoFlush(t *testing.T) {
	c := newWire()
	c.Compound(w.On("to", copyOf(1<<30, false)))
	c.Compound(w.On("to", w.Commit4(1)), w.Latency(8*sec))
	c.Compound(w.On("to", w.Write4(0, 10, 1)))
	c.Compound(w.On("to", w.Commit4(1)))
	c.Compound(w.On("to", w.Close4()))
	r := c.run(t)
	if got := r.describe(decode.KindCommit, func(ev *told) string { return ev.Step.String() + "," }); got != "copy on the server, flush at close," || len(r.outages) > 0 {
		t.Errorf("the COMMITs are %q, with %d outages", got, len(r.outages))
	}
}

func TestACopyThatIsOverWaitsForNothing(t *testing.T) {
	for name, play := range map[string]func(c wire){
		"synchronous": func(c wire) { c.Compound(w.On("to", copyOf(1, false))) },
		"refused":     func(c wire) { c.Compound(w.On("to", copyOf(1, true).Failing(10004))) },
		"overtaken by its callback": func(c wire) {
			c.Compound(w.On("to", copyOf(1, true)), w.NoWait)
			c.Callback(offloaded("to", 0))
		},
	} {
		c := newWire()
		play(c)
		c.idle(20 * sec)
		if got := c.run(t).describe(decode.KindSetAttr, func(ev *told) string { return rounded(ev.Wait, sec) }); got != "0s" {
			t.Errorf("%s: it waited %s", name, got)
		}
	}
}

func TestALongCopyDoesNotHoldBackTheCallsBehindIt(t *testing.T) {
	c := newWire()
	c.Compound(w.On("to", copyOf(1<<30, true)))
	c.Compound(w.On("other", w.GetAttr4(1, 1)))
	c.idle(time.Minute)
	if got := c.run(t).describe(decode.KindGetAttr, func(ev *told) string { return rounded(ev.at-ev.Start, 10*sec) }); got != "20s" {
		t.Errorf("the GETATTR was told after %s", got)
	}
}

func TestOnlySoManyCopiesWaitAtOnce(t *testing.T) {
	c := newWire()
	for n := range 1025 {
		c.Compound(w.On(fmt.Sprint(n), copyOf(1, true)))
	}
	c.idle(5 * sec)
	if r := c.run(t); r.events[0].Until != r.events[0].End || r.events[1].Until-r.events[1].End < int64(4*sec) {
		t.Errorf("the first two copies went on for %d and %d ns", r.events[0].Until-r.events[0].End, r.events[1].Until-r.events[1].End)
	}
}

func TestACopyPastTheLimitStillWaitsForItsReply(t *testing.T) {
	c := newWire()
	c.Compound(w.On("first", copyOf(1<<40, false)), w.NoWait, w.Latency(9*sec))
	for n := range 1024 {
		c.Compound(w.On(fmt.Sprint(n), copyOf(1, true)))
	}
	c.idle(10 * sec)
	if first := c.run(t).events[0]; first.Status != decode.OK || first.End-first.Start < int64(9*sec) {
		t.Errorf("it got %v after %d ns", first.Status, first.End-first.Start)
	}
}

func TestACopyIsNotEndedBeforeItsReply(t *testing.T) {
	c := newWire()
	c.Compound(w.On("to", copyOf(1, true)), w.NoWait, w.Latency(10*ms))
	c.Compound(w.On("to", w.Commit4(1)))
	c.idle(5 * sec)
	c.Callback(offloaded("to", 0))
	if got := rounded(c.run(t).events[0].Wait, sec); got != "5s" {
		t.Errorf("it waited %s", got)
	}
}

func TestACopyWhoseReplyWasLostIsNotTakenToGoOn(t *testing.T) {
	s := newScript(t)
	s.send(on(decode.KindSetAttr, "to").with(decode.Copies))
	s.apply(exchange.Message{Kind: exchange.NoReply, Slot: s.slots, Outcome: exchange.ReplyLost}, nil)
	s.sleep(4 * sec)
	if ev := s.end().events[0]; ev.Until > ev.Start {
		t.Errorf("it lasted %d ns", ev.Until-ev.Start)
	}
}

func TestALargeSynchronousCopyIsNoStall(t *testing.T) {
	for bytes, want := range map[uint64]int{0: 0, 1 << 30: 0, 1 << 63: 0, 1 << 10: 1} {
		c := newWire()
		c.Compound(w.On("to", w.GetAttr4(1, 1)))
		c.Compound(w.On("to", copyOf(bytes, false)), w.Latency(8*sec))
		c.idle(sec)
		if got := len(c.run(t).outages); got != want {
			t.Errorf("copying %d bytes gives %d outages, want %d", bytes, got, want)
		}
	}
}

// messenger locks as macOS and the BSDs do. Each host calls the other's lock manager, and neither replies.
type messenger struct{ out, in *w.Conn }

func (c wire) messenger(client string) messenger {
	return messenger{c.UDP(client+":900", "192.0.2.1:4045"), c.UDP("192.0.2.1:901", client+":4045")}
}

func lockArgs(owner int) w.Raw { return w.XDR("host", "file", "", owner, uint64(0), uint64(0)) }

func (m messenger) lock(cookie string, options ...w.Option) {
	m.out.Call(nlm, 4, 7, w.XDR(cookie, true, true, lockArgs(1)), nil, options...)
}

func (m messenger) result(cookie string, status int) {
	m.in.Call(nlm, 4, 12, w.XDR(cookie, status), nil, w.NoReply)
}

func TestALockMessageIsAnsweredByItsResult(t *testing.T) {
	const granted, denied, blocked = 0, 1, 3
	for name, c := range map[string]struct {
		play func(c wire, m messenger)
		want string
	}{
		"granted at once": {func(c wire, m messenger) {
			m.lock("a", w.NoReply)
			c.Sleep(20 * ms)
			m.result("a", granted)
		}, "OK 20ms"},
		"after an empty reply": {func(c wire, m messenger) {
			m.lock("a")
			c.Sleep(19 * ms)
			m.result("a", granted)
		}, "OK 20ms"},
		"after the wire has given it up": {func(c wire, m messenger) {
			m.lock("a", w.NoReply)
			c.idle(3 * sec)
			m.result("a", granted)
		}, "OK 3s"},
		"before an empty reply": {func(_ wire, m messenger) {
			m.lock("a", w.NoWait)
			m.result("a", denied)
		}, "DENIED 0s"},
		"each of two by its own": {func(c wire, m messenger) {
			m.lock("a", w.NoReply)
			c.idle(2 * sec)
			m.lock("b", w.NoReply)
			m.result("a", granted)
			m.lock("b", w.NoReply) // The same cookie in another request is no result.
			m.result("b", granted)
		}, "OK 2s OK 0s NO_REPLY 0s"},
		"a plain LOCK has a reply of its own": {func(_ wire, m messenger) {
			m.out.Call(nlm, 4, 2, w.XDR("a", true, true, lockArgs(1), false, 0), w.XDR("a", granted), w.Latency(20*ms))
		}, "OK 20ms"},
		"another cookie": {func(_ wire, m messenger) {
			m.lock("a")
			m.result("b", granted)
		}, "UNKNOWN 0s"},
		"a result that is long overdue": {func(c wire, m messenger) {
			m.lock("a")
			c.idle(7 * sec)
			m.result("a", granted)
		}, "UNKNOWN 0s"},
		"an unlock has another cookie": {func(c wire, m messenger) {
			holder := c.messenger("192.0.2.12")
			holder.lock("a", w.NoReply)
			holder.result("a", granted)
			holder.out.Call(nlm, 4, 9, w.XDR("b", lockArgs(1)), nil)
			m.lock("a", w.NoReply)
			m.result("a", denied)
		}, "OK 0s DENIED 0s"},
		"queued behind another client": {func(c wire, m messenger) {
			holder := c.messenger("192.0.2.12")
			holder.lock("a", w.NoReply)
			holder.result("a", granted)
			m.lock("a", w.NoReply)
			m.result("a", blocked)
			c.idle(8 * sec)
			m.in.Call(nlm, 4, 10, w.XDR("g", true, lockArgs(1)), nil, w.NoReply)
		}, "OK 0s BLOCKED 8s 192.0.2.12"},
	} {
		capture := newWire()
		c.play(capture, capture.messenger("192.0.2.11"))
		capture.idle(2 * sec)
		r := capture.run(t)
		if got := r.describe(decode.KindLock, r.lockWait); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestALockMessageThatRPCRefusesAwaitsNoResult(t *testing.T) {
	for status, want := range map[decode.Status]int{decode.OK: 1, decode.IO: 0} {
		s := newScript(t)
		s.header.Program = decode.NLM
		s.do(on(decode.KindLock, "f").bare().with(decode.Deferred).status(status))
		if got := s.model.Deferrals(); got != want {
			t.Errorf("after the status %v, %d calls await a result", status, got)
		}
	}
}

func (r *record) lockWait(ev *told) string {
	text := fmt.Sprint(ev.Status, " ", rounded(ev.Wait, 10*ms))
	if ev.Holder != 0 {
		text += " " + r.Host(ev.Holder).String()
	}
	return text
}

func TestNFSv4LocksHaveOwners(t *testing.T) {
	const denied, blockingWrite = 10010, 4
	lock := func(offset uint64, locker w.Raw, state string) w.Operation {
		return w.Operation{Number: 12, Args: w.XDR(blockingWrite, false, offset, uint64(1), locker), Results: w.StateID(state)}
	}
	first := func(owner string) w.Raw { return w.XDR(true, 0, w.StateID("open"), 0, uint64(7), owner) }
	again := func(state string) w.Raw { return w.XDR(false, w.StateID(state), 0) }
	unlock := func(state string) w.Operation {
		return w.Operation{Number: 14, Args: w.XDR(2, 0, w.StateID(state), uint64(0), uint64(1)), Results: w.StateID(state)}
	}
	for name, c := range map[string]struct {
		ops  []w.Operation
		want string
	}{
		"two processes of one client": {
			[]w.Operation{lock(0, first("a"), "A"), lock(0, first("b"), "").Failing(denied), unlock("A"), lock(0, first("b"), "B")},
			"OK 0s DENIED 2s 192.0.2.11 OK 0s",
		},
		"an owner is not in its own way, under either name": {
			[]w.Operation{lock(0, first("a"), "A"), lock(0, again("A"), "").Failing(denied)}, "OK 0s DENIED 0s",
		},
		"an unlock frees its owner's lock": {
			[]w.Operation{lock(0, first("a"), "A"), unlock("A"), lock(0, first("b"), "").Failing(denied)}, "OK 0s DENIED 0s",
		},
		"and no other": {
			[]w.Operation{lock(0, again("A"), "A"), unlock("B"), lock(0, first("c"), "").Failing(denied)}, "OK 0s DENIED 0s 192.0.2.11",
		},
	} {
		capture := newWire()
		for _, op := range c.ops {
			capture.Compound(w.On("file", op))
			capture.Sleep(sec - ms)
		}
		r := capture.run(t)
		if got := r.describe(decode.KindLock, r.lockWait); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestACallWithNoHandleHasNoFile(t *testing.T) {
	s := newScript(t)
	remove := on(decode.KindRemove, "").bare()
	remove.Name = []byte("/export")
	s.do(mnt("/export", "/"), on(decode.KindWrite, "").at(0, 10).bare(), remove)
	for _, ev := range s.end().events[1:] {
		if ev.File != 0 {
			t.Errorf("the %v is of the file %d", ev.Proc, ev.File)
		}
	}
}

func TestOnlyTheWorkOfACompoundDecidesItsStatus(t *testing.T) {
	const delay = 10008
	failed := w.GetAttr4(1, 1).Failing(delay)
	root := w.Operation{Number: 24}
	for want, ops := range map[string][]w.Operation{
		"WRITE OK":          w.On("file", w.Write4(0, 10, 1), failed),
		"WRITE JUKEBOX":     w.On("file", w.Write4(0, 10, 1), w.Commit4(1).Failing(delay)),
		"CLOSE JUKEBOX":     w.On("file", failed, w.Close4()),
		"LOOKUP JUKEBOX":    w.On("dir", append(w.Lookup4("file"), failed)...),
		"PUTROOTFH JUKEBOX": {root, failed},
	} {
		c := newWire()
		c.Compound(ops)
		if ev := c.run(t).events[0]; fmt.Sprint(ev.Proc, " ", ev.Status) != want {
			t.Errorf("got %v %v, want %s", ev.Proc, ev.Status, want)
		}
	}
}
