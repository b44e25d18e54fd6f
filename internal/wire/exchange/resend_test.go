package exchange

import (
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

func TestASessionsRequestIsKnownByItsSlotAndSequenceNumber(t *testing.T) {
	const callbackProgram, sequence, callbackSequence, putRootFH = 0x40000000, 53, 11, 24
	session := wiretest.Raw("sixteen bytes...")
	compound := func(number, slot, highest int) wiretest.Raw {
		return wiretest.XDR("tag", 1, 2, sequence, session, number, slot, highest, false, putRootFH)
	}
	callback := func(number, highest int) wiretest.Raw {
		return wiretest.XDR("", 1, 0, 1, callbackSequence, session, number, 0, highest, false, 0)
	}
	for _, c := range []struct {
		name             string
		program, version uint32
		first, second    wiretest.Raw
		want             string
	}{
		{"another highest slot", wiretest.NFS, 4, compound(7, 3, 3), compound(7, 3, 15), "call resend+moved reply"},
		{"another sequence number", wiretest.NFS, 4, compound(7, 3, 3), compound(8, 3, 3), "call unanswered call reply"},
		{"another slot", wiretest.NFS, 4, compound(7, 3, 3), compound(7, 2, 3), "call unanswered call reply"},
		{"a callback", callbackProgram, 1, callback(7, 0), callback(7, 1), "call resend+moved reply"},
		{"the next callback", callbackProgram, 1, callback(7, 0), callback(8, 0), "call unanswered call reply"},
		{"NFSv3 that looks the same", wiretest.NFS, 3, compound(7, 3, 3), compound(7, 3, 15), "call unanswered call reply"},
	} {
		capture := wiretest.New()
		conn := capture.TCP(client, server).Handshake()
		conn.Call(c.program, c.version, 1, c.first, nil, wiretest.XID(9), wiretest.NoReply)
		capture.Sleep(10 * time.Millisecond)
		conn.Reconnect()
		conn.Call(c.program, c.version, 1, c.second, wiretest.XDR(0, "", 0), wiretest.XID(9))
		if got := track(t, capture.Packets()).story(); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
