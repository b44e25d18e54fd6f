package exchange

import (
	"fmt"
	"strings"
	"time"

	"pgregory.net/rapid"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/capture"
	_ "github.com/nfssniff/nfssniff/internal/testkit/seeded"
)

type result struct {
	Batch
	health Health
}

// track runs packets through a tracker, and checks what must always hold.
func track(t rapid.TB, packets []capture.Packet) *result {
	t.Helper()
	tracker, r := NewTracker(), new(result)
	for i := range packets {
		tracker.Packet(&packets[i], &r.Batch)
	}
	tracker.Finish(0, &r.Batch)
	r.health = tracker.Health()

	open := map[uint32]*Message{}
	for i := range r.Messages {
		m := &r.Messages[i]
		call := open[m.Slot]
		switch {
		case m.Kind == Call && (call != nil || m.Slot == NoSlot):
			t.Fatalf("message %d: a call takes slot %d, which is not free", i, m.Slot)
		case m.Kind == Call:
			open[m.Slot] = m
		case m.Slot == NoSlot && m.Kind != Reply && m.Kind != NoReply:
		case call == nil || call.Caller != m.Caller || call.Callee != m.Callee:
			t.Fatalf("message %d belongs to no call: %+v", i, m)
		case m.Kind == Resend:
		case m.Time < call.Time:
			t.Fatalf("message %d ends a call before it began", i)
		case m.Kind == Reply && string(r.Record(m)[:4]) != string(r.Record(call)[:4]):
			t.Fatalf("message %d answers another XID", i)
		default:
			delete(open, m.Slot)
		}
	}
	if len(open) > 0 {
		t.Fatalf("%d calls never ended", len(open))
	}
	return r
}

func (r *result) xid(m *Message) uint32 {
	var h decode.Header
	_, _ = decode.ParseHeader(&h, r.Record(m)) // a cut call still has its XID
	return h.XID
}

// story tells the messages in a line, such as "call resend+moved reply".
func (r *result) story() string {
	kinds := [...]string{Call: "call", Reply: "reply", Resend: "resend", Outage: "outage", Hangup: "hangup", Tick: "tick"}
	outcomes := [...]string{Unanswered: "unanswered", ReplyLost: "lost", CutOff: "cutoff", Evicted: "evicted"}
	flags := [...]string{"+cut", "", "+resent", "+own", "+shut", "+held", "+moved", "+first", "+server", "", "", "+high"}
	var words []string
	for _, m := range r.Messages {
		if m.Flags&Ongoing != 0 {
			continue
		}
		word := kinds[m.Kind] + outcomes[m.Outcome]
		for bit, name := range flags {
			if m.Flags&(1<<bit) != 0 {
				word += name
			}
		}
		if m.Kind == Resend && m.Slot == NoSlot {
			word += "+answered"
		}
		if m.Kind == Outage {
			word += fmt.Sprintf("(%v)", time.Duration(m.Time-m.Since).Round(time.Second))
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}
