package model_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

const (
	ms  = time.Millisecond
	sec = time.Second
)

// rule is one rule of the model. Its play runs twice, and differs only where it
// picks: once as a case that the rule decides, and once as a near miss.
type rule struct {
	name, decided, missed string
	play                  func(s *script)
}

func pick[T any](s *script, decided, missed T) T {
	if s.nearMiss {
		return missed
	}
	return decided
}

// checkRules compares what describe says of each play.
func checkRules(t *testing.T, describe func(*record) string, rules []rule, prepare ...func(*script)) {
	t.Helper()
	for _, r := range rules {
		for i, want := range []string{r.decided, r.missed} {
			s := newScript(t)
			s.nearMiss = i == 1
			for _, step := range prepare {
				step(s)
			}
			r.play(s)
			if got := describe(s.end()); got != want {
				t.Errorf("%s: %s gives %q, want %q", r.name, pick(s, "the case", "the near miss"), got, want)
			}
		}
	}
}

// each describes the calls of a kind. It says "-" of one of which word says nothing.
func each(kind decode.Kind, word func(*told) string) func(*record) string {
	return func(r *record) string {
		return r.describe(kind, func(ev *told) string { return cmp.Or(word(ev), "-") })
	}
}

// last describes the call that was sent last.
func last(word func(*told) string) func(*record) string {
	return func(r *record) string { return word(&r.events[len(r.events)-1]) }
}

func cause(ev *told) string { return ev.Cause.String() }

// marked names those of the marks that a call has.
func marked(names map[event.Marks]string) func(*told) string {
	return func(ev *told) string {
		var words []string
		for mark, name := range names {
			if ev.Is(mark) {
				words = append(words, name)
			}
		}
		slices.Sort(words)
		return strings.Join(words, "+")
	}
}

// script gives a model calls that are already decoded, so it can say what NFSv3 cannot.
type script struct {
	record
	tb       testing.TB
	options  model.Options // It can be changed until the first message.
	model    *model.Model
	nearMiss bool

	now            int64
	client, server byte // the last bytes of their addresses
	slots          uint32
	header         decode.Header
	minor          uint32
	flags          exchange.Flags   // of the messages from now on
	passage        exchange.Passage // of the replies from now on
	stuck          bool             // An unanswered call comes first, and holds the others back.
}

func newScript(tb testing.TB) *script {
	return &script{
		tb: tb, options: mounted(tb, ""), now: wiretest.Start, client: 11, server: 1,
		header: decode.Header{Program: decode.NFS, Version: 3},
	}
}

func (s *script) mount(options string) { s.options.Mounts = mounted(s.tb, options).Mounts }

func address(host byte) exchange.Addr {
	return exchange.Addr{10: 0xff, 11: 0xff, 12: 192, 14: 2, 15: host}
}

func (s *script) apply(msg exchange.Message, call *decode.Call) {
	if s.model == nil {
		s.model = s.start(s.tb, s.options)
		if s.stuck {
			s.send(on(decode.KindSession, "").bare())
		}
	}
	msg.Time, msg.Flags, msg.Caller, msg.Callee = s.now, s.flags, address(s.client), address(s.server)
	s.model.Apply(&msg, call)
}

func (s *script) end() *record {
	s.finish(s.tb, s.model)
	return &s.record
}

// sleep moves the clock on in steps of 10 ms, as other traffic would.
func (s *script) sleep(d time.Duration) {
	for ; d > 0; d -= 10 * ms {
		s.now += int64(min(d, 10*ms))
		s.apply(exchange.Message{Kind: exchange.Tick}, nil)
	}
}

// send sends one call, whose first operation is its main one.
func (s *script) send(ops ...op) (reply func()) {
	s.slots++
	slot, call, answer := s.slots, decode.Call{Header: s.header, Minor: s.minor}, decode.Call{Header: s.header, Minor: s.minor}
	for _, o := range ops {
		asked := decode.Op{
			Proc: o.Proc, Kind: o.Kind, Flags: o.Flags &^ (decode.Committed | decode.Delegated), Status: decode.NoReply,
			Handle: o.Handle, Name: o.Name, ToHandle: o.ToHandle, ToName: o.ToName, Offset: o.Offset, Count: o.Count, Owner: o.Owner,
		}
		if o.asked != nil {
			o.asked(&asked)
		}
		call.Ops, answer.Ops = append(call.Ops, asked), append(answer.Ops, o.Op)
		answer.Status = cmp.Or(answer.Status, o.Status)
	}
	s.apply(exchange.Message{Kind: exchange.Call, Slot: slot}, &call)
	return func() { s.apply(exchange.Message{Kind: exchange.Reply, Slot: slot, Passage: s.passage}, &answer) }
}

// compound sends one call, and answers it after a millisecond.
func (s *script) compound(ops ...op) {
	reply := s.send(ops...)
	s.sleep(ms)
	reply()
}

// do makes a call of each operation, in turn.
func (s *script) do(ops ...op) {
	for _, o := range ops {
		s.compound(o)
	}
}

// doAs is do from another client.
func (s *script) doAs(client byte, ops ...op) {
	client, s.client = s.client, client
	s.do(ops...)
	s.client = client
}

// op is an operation with its result. A file's handle is its name. That of a directory
// ends in a slash, and that of a file on the second file system begins with "2:".
type op struct {
	decode.Op
	asked func(*decode.Op) // It changes what the call shows.
}

func attributes(handle string) decode.Attr {
	attr := decode.Attr{Valid: true, Type: decode.Regular, FSID: 1, Change: 1}
	if strings.HasSuffix(handle, "/") {
		attr.Type = decode.Directory
	}
	if strings.HasPrefix(handle, "2:") {
		attr.FSID = 2
	}
	return attr
}

// on is an operation on a handle, whose reply has the file's attributes.
func on(kind decode.Kind, handle string) op {
	return op{Op: decode.Op{Kind: kind, Handle: []byte(handle), Attr: attributes(handle)}}
}

// in is an operation on a name in a directory, which leads to the file unless it removes the name.
func in(kind decode.Kind, dir, file string) op {
	o := op{Op: decode.Op{Kind: kind, Handle: []byte(dir), Name: []byte(strings.Trim(file, "/")), DirAttr: attributes(dir)}}
	if kind != decode.KindRemove && kind != decode.KindRename {
		o.Result, o.Attr = []byte(file), attributes(file)
	}
	return o
}

func getAttr(handle string) op { return on(decode.KindGetAttr, handle) }
func lookUp(file string) op    { return in(decode.KindLookup, "/", file) }
func putFH() op                { return on(decode.KindOther, "").bare() }

func mnt(path, root string) op {
	return op{Op: decode.Op{Kind: decode.KindMount, Name: []byte(path), Result: []byte(root)}}
}

// bare leaves the attributes out of the reply.
func (o op) bare() op {
	o.Attr, o.DirAttr, o.ToAttr = decode.Attr{}, decode.Attr{}, decode.Attr{}
	return o
}

// partial leaves only the attributes that tell whether the file has changed, as NFSv4's WRITE, ACCESS and CLOSE do.
func (o op) partial() op {
	o.Attr.Type = 0
	return o
}

func (o op) status(status decode.Status) op {
	o.Status = status
	if status != decode.OK {
		o.Result, o.Attr = nil, decode.Attr{}
	}
	return o
}

func (o op) with(flags decode.Flags) op {
	o.Flags |= flags
	return o
}

func (o op) at(offset, count uint64) op {
	o.Offset, o.Count = offset, count
	return o
}

// change sets the file's change attribute, which is otherwise 1.
func (o op) change(n uint64) op {
	o.Attr.Change = n
	return o
}

func (o op) dirChange(n uint64) op {
	o.DirAttr.Change = n
	return o
}

func (o op) to(dir, name string) op {
	o.ToHandle, o.ToName, o.ToAttr = []byte(dir), []byte(name), attributes(dir)
	return o
}

func (o op) verifier(n uint64) op {
	o.Verifier = n
	return o
}

// cut has the call show less than its reply does.
func (o op) cut(hide func(*decode.Op)) op {
	o.asked = hide
	return o
}

func rounded(ns int64, unit time.Duration) string { return fmt.Sprint(time.Duration(ns).Round(unit)) }
