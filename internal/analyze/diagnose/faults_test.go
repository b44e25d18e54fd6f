package diagnose_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

const (
	ioError = 5
	acces   = 13
	noSpace = 28
	stale   = 70
	jukebox = 10008
)

func failing(fails bool, status uint32) wiretest.Option {
	if fails {
		return wiretest.Status(status)
	}
	return func(*wiretest.Call) {}
}

func TestServerRestart(t *testing.T) {
	f := firesOnlyIf(t, "server-restart", func(l lab, miss bool) {
		l.Create("f")
		l.Write("f", 0, 3000, wiretest.Unstable)
		l.server.ChangeVerifier()
		commit := l.Commit("f", wiretest.NoReply)
		if !miss { // a new verifier alone is no restart
			l.Reset()
			l.Sleep(4 * time.Second)
			l.Reconnect()
			commit.Resend()
		}
		commit.Reply()
		l.Write("f", 0, 1000, wiretest.FileSync)
	})
	wantFigures(t, f, 2, 1, 4*time.Second)
	wantText(t, f.Seen, "wrote 1.0 KB again. The server never confirmed that 2.0 KB")
	if !f.LosesData {
		t.Error("uncommitted data does not rank first")
	}
}

func TestRetransmits(t *testing.T) {
	f := firesOnlyIf(t, "retransmits", func(l lab, miss bool) {
		call := l.Lookup("f", wiretest.NoReply)
		if l.Sleep(1500 * time.Millisecond); !miss {
			call.Resend()
		}
		call.Reply()
	})
	wantFigures(t, f, 1, 1, 1500*time.Millisecond)
	if !strings.HasPrefix(f.Seen, "The client sent 1 call again") {
		t.Errorf("seen: %s", f.Seen)
	}
}

func TestJukeboxCostsTheTimeUntilTheRetry(t *testing.T) {
	f := firesOnlyIf(t, "retransmits", func(l lab, miss bool) {
		name := l.listed(1)[0]
		l.Read(name, 0, 100, wiretest.Status(jukebox))
		if l.Sleep(5 * time.Second); !miss {
			l.Read(name, 0, 100)
		}
	})
	wantFigures(t, f, 1, 1, 5*time.Second)
}

// A resend has a newer IP ID than the first sending. A mirrored copy has the same.
func TestPacketLossIsNotMirroring(t *testing.T) {
	const ipID = 14 + 4
	for _, resent := range []bool{true, false} {
		l := newLab()
		l.Access("") // This makes the connection, so that its handshake is not copied with the first call.
		var sent []int64
		for range 10 {
			sent = append(sent, l.GetAttr("", wiretest.Latency(250*time.Millisecond)).Sent)
		}
		var packets []capture.Packet
		for _, p := range l.Packets() {
			if packets = append(packets, p); slices.Contains(sent, p.Time) {
				p.Time, p.Data = p.Time+int64(200*time.Millisecond), slices.Clone(p.Data)
				if resent {
					p.Data[ipID+1]++
				}
				packets = append(packets, p)
			}
		}
		if !resent {
			wantEqual(t, "with copies", kindsIn(t, wiretest.Source(packets)), "slow-server")
			continue
		}
		wantEqual(t, "with resends", kindsIn(t, wiretest.Source(packets)), "packet-loss (revalidate)")
		wantFigures(t, findings(t, wiretest.Source(packets))[0], 10, 1, 2*time.Second)
	}
}

func TestWriteError(t *testing.T) {
	f := firesOnlyIf(t, "write-error", func(l lab, miss bool) {
		l.Create("f")
		l.Write("f", 0, 100, wiretest.FileSync, failing(!miss, noSpace))
		l.Create("g", wiretest.Status(noSpace)) // the caller sees this one at once
	})
	wantFigures(t, f, 1, 1, time.Millisecond)
	if !f.LosesData {
		t.Error("lost data does not rank first")
	}
}

func TestSlowServer(t *testing.T) {
	f := firesOnlyIf(t, "slow-server", func(l lab, miss bool) {
		other := l.server.Mount("192.0.2.12")
		l.Access("")
		for range 5 {
			l.Access("", wiretest.Latency(300*time.Millisecond), wiretest.NoWait)
			if l.Sleep(100 * time.Millisecond); miss {
				other.Access("")
			}
			l.Wait()
		}
	})
	wantFigures(t, f, 5, 1, 1500*time.Millisecond)
}

// The same latency is the server's own if a handshake that took no time shows it to be near.
func TestALongRoundTripIsNoSlowServer(t *testing.T) {
	l := newLab()
	l.Latency = 80 * time.Millisecond
	far := l.server.Attach("192.0.2.12")
	for range 20 {
		far.Access("")
	}
	wantEqual(t, "with no handshake", kindsIn(t, l.Source()), "(check access)")

	l = newLab()
	l.Latency = 80 * time.Millisecond
	for range 20 {
		l.Access("")
	}
	wantEqual(t, "with one", kindsIn(t, l.Source()), "slow-server")
}

func TestServerStall(t *testing.T) {
	f := firesOnlyIf(t, "server-stall", func(l lab, miss bool) {
		other, latency := l.server.Mount("192.0.2.12"), 10*time.Second
		if miss {
			latency = 2 * time.Second
		}
		l.Access("")
		other.Access("", wiretest.Latency(latency), wiretest.NoWait)
		l.Access("", wiretest.Latency(latency))
	})
	wantFigures(t, f, 2, 1, 20*time.Second)
	wantText(t, f.Title, "affects 2 clients")
}

func TestAccessDenied(t *testing.T) {
	f := firesOnlyIf(t, "access-denied", func(l lab, miss bool) {
		l.Create("f", wiretest.Status(acces))
		if miss {
			l.Create("f")
		}
	})
	wantText(t, f.Seen, "CREATE call for /export/f by uid 1000 failed with ACCES")
}

func TestFailingCalls(t *testing.T) {
	f := firesOnlyIf(t, "failing-calls", func(l lab, miss bool) {
		l.Read(l.listed(1)[0], 0, 100, failing(!miss, ioError))
	})
	wantText(t, f.Seen, "READ call for /export/f0 by uid 1000 failed with IO")
}

func TestMakingDirectoriesThatExistIsNoLoop(t *testing.T) {
	const exist = 17
	l := newLab()
	for n := range 12 {
		l.Mkdir(string(rune('a'+n)), wiretest.Status(exist))
	}
	for range 200 {
		l.Access("")
		l.Sleep(50 * time.Millisecond)
	}
	wantEqual(t, "the findings", kindsIn(t, l.Source()), "")
}
