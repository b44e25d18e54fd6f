package model_test

import (
	"fmt"
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

const callbackProgram = 0x40000000 // the one that Linux chooses

func TestWhatACallsMessagesSay(t *testing.T) {
	flagged := func(call, reply exchange.Flags) func(*script) {
		return func(s *script) {
			s.flags = pick(s, call, 0)
			answer := s.send(getAttr("f"))
			s.flags = pick(s, reply, 0)
			answer()
		}
	}
	checkRules(t, last(marked(map[event.Marks]string{
		event.UDP: "udp", event.Undecoded: "undecoded", event.Timed: "timed", event.TCPResent: "resent",
		event.ServerShut: "shut", event.ClientShut: "own", event.ReplyHeld: "held",
		event.HasUID: "uid", event.Callback: "callback", event.Reconnected: "reconnected",
	})), []rule{
		{"UDP", "timed+udp", "timed", flagged(exchange.UDP, 0)},
		{"a call that cannot be read", "timed+undecoded", "timed", flagged(exchange.Undecoded, 0)},
		{"a reply that cannot be read", "timed+undecoded", "timed", flagged(0, exchange.Undecoded)},
		{"a reply that is stamped before its call", "", "timed", flagged(0, exchange.ReplyFirst)},
		{"bytes that TCP resent", "resent+timed", "timed", flagged(0, exchange.TCPResent)},
		{"a shut window", "shut+timed", "timed", flagged(0, exchange.CalleeShut)},
		{"the client's shut window", "own+timed", "timed", flagged(0, exchange.CallerShut)},
		{"a reply that waited for a delayed ACK", "held+timed", "timed", flagged(0, exchange.ReplyHeld)},
		{"only AUTH_SYS gives a user", "uid", "", func(s *script) {
			s.header.Auth = pick(s, decode.AuthSys, decode.AuthGSS)
			s.send(getAttr("f"))
		}},
		{"a callback", "callback", "", func(s *script) {
			s.header.Program = pick(s, callbackProgram, decode.NFS)
			s.send(getAttr("f"))
		}},
		{"a call that is resent on a new connection", "reconnected", "", func(s *script) {
			s.send(getAttr("f"))
			s.flags = pick(s, exchange.NewConnection, 0)
			s.apply(exchange.Message{Kind: exchange.Resend, Slot: s.slots}, nil)
		}},
	})
}

func TestACallsFields(t *testing.T) {
	const operation = decode.Proc(1<<31 | 9)
	field := func(get func(*told) any, rules ...rule) {
		t.Helper()
		checkRules(t, last(func(ev *told) string { return fmt.Sprint(get(ev)) }), rules)
	}
	numbered := func(o op, proc decode.Proc) op {
		o.Proc = proc
		return o
	}
	v4 := func(s *script, minor uint32) { s.header.Version, s.minor = 4, minor }
	field(func(ev *told) any { return ev.Version },
		rule{"only an operation of a COMPOUND has a minor version", "4.0", "4", func(s *script) {
			v4(s, 0)
			s.do(numbered(getAttr("f"), pick(s, operation, 0)))
		}},
		rule{"a callback has none", "4", "4.1", func(s *script) {
			v4(s, 1)
			s.header.Program = pick(s, callbackProgram, decode.NFS)
			s.do(numbered(getAttr("f"), operation))
		}},
		rule{"a cut call has the one that it showed, unless that is 0", "4.1", "4", func(s *script) {
			v4(s, pick[uint32](s, 1, 0))
			s.do(numbered(getAttr("f"), operation).cut(func(o *decode.Op) { o.Proc = 0 }))
		}})
	field(func(ev *told) any { return ev.Kind == decode.KindRead },
		rule{"the reply says what a cut call was", "true", "false", func(s *script) {
			pick(s, s.do, func(o ...op) { s.send(o...) })(numbered(read(0, 1), operation).cut(func(o *decode.Op) { *o = decode.Op{} }))
		}})
	field(func(ev *told) any { return ev.Bytes },
		rule{"a WRITE has its data before any reply", "1000", "0", func(s *script) { s.send(pick(s, write(0), read(0, block))) }})
	field(func(ev *told) any { return ev.NameHash != 0 },
		rule{"a name has a hash", "true", "false", func(s *script) { s.do(pick(s, lookUp("f"), getAttr("f"))) }})
	field(func(ev *told) any { return ev.Entry },
		rule{"the name is kept if paths were asked for", "f", "", func(s *script) {
			s.options.Paths = pick(s, true, false)
			s.do(lookUp("f"))
		}})
	field(func(ev *told) any { return ev.Resends },
		rule{"a resend counts until the reply", "1", "0", func(s *script) {
			pick(s, func(o ...op) { s.send(o...) }, s.do)(getAttr("f"))
			s.apply(exchange.Message{Kind: exchange.Resend, Slot: s.slots}, nil)
		}})
	field(func(ev *told) any { return rounded(ev.Until-ev.Start, sec) },
		rule{"a call is waited for if its reply would have shown", "3s", "0s", func(s *script) {
			s.send(getAttr("f"))
			s.sleep(3 * sec)
			s.apply(exchange.Message{Kind: exchange.NoReply, Slot: s.slots, Outcome: pick(s, exchange.Unanswered, exchange.ReplyLost)}, nil)
		}})
	checkRules(t, func(r *record) string { return r.Host(r.events[0].Client).String() }, []rule{
		{"the client answers a callback", "192.0.2.1", "192.0.2.11", func(s *script) {
			s.header.Program = pick(s, callbackProgram, decode.NFS)
			s.do(on(decode.KindRecall, "f"))
		}},
	})
}

func TestListsOfOperations(t *testing.T) {
	ops := func(procs ...decode.Proc) (list []op) {
		for _, proc := range procs {
			list = append(list, op{Op: decode.Op{Proc: proc}})
		}
		return list
	}
	checkRules(t, func(r *record) string {
		n := r.events[len(r.events)-1].Ops
		return fmt.Sprintf("%d %d", n, r.Operations(n))
	}, []rule{
		{"they are kept if asked for", "1 [5 6]", "0 []", func(s *script) {
			s.options.ListOps = pick(s, true, false)
			s.compound(ops(5, 6)...)
		}},
		{"one operation is no list", "0 []", "1 [5 6]", func(s *script) { s.compound(pick(s, ops(5), ops(5, 6))...) }},
		{"equal lists have one number", "1 [5 6]", "3 [5 8]", func(s *script) {
			s.compound(ops(5, 6)...)
			s.compound(ops(5, 7)...)
			s.compound(pick(s, ops(5, 6), ops(5, 8))...)
		}},
	}, func(s *script) { s.options.ListOps = true })
}

func TestWhatCannotBeReadIsCounted(t *testing.T) {
	flagged := func(decided, missed exchange.Flags) func(*script) {
		return func(s *script) {
			s.flags = pick(s, decided, missed)
			s.do(getAttr("f"))
		}
	}
	checkRules(t, func(r *record) string { return fmt.Sprint(r.losses.Undecoded, r.losses.UnknownOps) }, []rule{
		{"a call counts once", "1 0", "0 0", flagged(exchange.Undecoded, 0)},
		{"an unknown operation counts too", "1 1", "1 0", flagged(exchange.Undecoded|exchange.UnknownOp, exchange.Undecoded)},
	})
}

type hostCounter struct {
	event.Ignore
	nameless int
}

func (c *hostCounter) Call(ev *event.Call) {
	if ev.Client == 0 || ev.Server == 0 {
		c.nameless++
	}
}

func TestHostsPastTheLimitAreCounted(t *testing.T) {
	var sink hostCounter
	m, err := model.New(model.Options{}, func(event.Catalog, event.Clock) event.Sink { return &sink })
	if err != nil {
		t.Fatal(err)
	}
	host := func(n int) exchange.Addr { return exchange.Addr{13: byte(n >> 16), 14: byte(n >> 8), 15: byte(n)} }
	call := func(client, server int) {
		m.Apply(&exchange.Message{Kind: exchange.Call, Time: wiretest.Start, Caller: host(client), Callee: host(server)}, new(decode.Call))
		m.Apply(&exchange.Message{Kind: exchange.NoReply, Time: wiretest.Start}, nil)
	}
	for n := 0; n < model.MaxHosts; n += 2 {
		call(n, n+1)
	}
	call(0, 1)
	call(model.MaxHosts, 1)
	call(0, model.MaxHosts)
	m.Finish()
	if counted := m.Losses().HostOverflow; counted != 2 || sink.nameless != 2 {
		t.Errorf("%d calls have a nameless host and %d are counted, want 2", sink.nameless, counted)
	}
}
