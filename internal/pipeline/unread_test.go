package pipeline_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

const (
	macsec, lldp = "\x88\xe5", "\x88\xcc"
	etherTypeAt  = 12
)

func retyped(p capture.Packet, etherType string) capture.Packet {
	p.Data = slices.Clone(p.Data)
	copy(p.Data[etherTypeAt:], etherType)
	return p
}

func fromServer(p capture.Packet) bool { return p.Data[29] == 1 }

// steadyWork is 8 s of calls. Each has an ACK, a reply and its ACK, so call n is packet 3+4n.
func steadyWork() []capture.Packet {
	return wiretest.Script("c,syn s,syn c "+strings.Repeat("c200 1ms s 1ms s200 c 98ms ", 80), wiretest.Origin{})
}

func TestUnreadPacketsAreNeitherOneDirectionNorAnOutage(t *testing.T) {
	const third = 3 + 4*26
	for name, hidden := range map[string]func(i int, p capture.Packet) bool{
		"all replies":                    func(_ int, p capture.Packet) bool { return fromServer(p) },
		"the first replies":              func(i int, p capture.Packet) bool { return fromServer(p) && i < third },
		"the later replies":              func(i int, p capture.Packet) bool { return fromServer(p) && i > third },
		"the replies, but not the ACKs":  func(_ int, p capture.Packet) bool { return fromServer(p) && len(p.Data) > 200 },
		"the later calls":                func(i int, p capture.Packet) bool { return !fromServer(p) && i >= third },
		"all after a call":               func(i int, _ capture.Packet) bool { return i > third },
		"all after its ACK":              func(i int, _ capture.Packet) bool { return i > third+1 },
		"a packet, and all after a call": func(i int, _ capture.Packet) bool { return i == 4 || i > third },
		"all after a reply":              func(i int, _ capture.Packet) bool { return i > third+2 },
	} {
		for want, hide := range map[string]func(capture.Packet) capture.Packet{
			"of ethertype 0x88e5 (MACsec)": func(p capture.Packet) capture.Packet { return retyped(p, macsec) },
			"of link type 105":             func(p capture.Packet) capture.Packet { p.Link = 105; return p },
		} {
			packets := steadyWork()
			for i, p := range packets {
				if hidden(i, p) {
					packets[i] = hide(p)
				}
			}
			r, text, err := reportOn(t, wiretest.Source(packets))
			if err != nil {
				t.Fatal(err)
			}
			text = strings.Join(strings.Fields(text), " ")
			if !strings.Contains(text, want) || strings.Contains(text, "one direction") || strings.Contains(text, "larger buffer") || r.VerdictPossible() {
				t.Errorf("with %s %s:\n%s", name, want, text)
			}
		}
	}
}

func TestUnreadCallsAreNamedInTheError(t *testing.T) {
	packets := steadyWork()
	for i, p := range packets {
		if !fromServer(p) {
			packets[i] = retyped(p, macsec)
		}
	}
	_, _, err := reportOn(t, wiretest.Source(packets))
	if err == nil || !strings.Contains(err.Error(), "162 packets of ethertype 0x88e5") || strings.Contains(err.Error(), "both directions") {
		t.Errorf("got %v", err)
	}
}

func TestOtherFramesDoNotExcuseOneDirection(t *testing.T) {
	for name, test := range map[string]struct {
		etherType string
		group     byte
		every     int
	}{
		"LLDP":                  {lldp, 0, 1},
		"an unknown multicast":  {macsec, 1, 1},
		"a few unknown packets": {macsec, 0, 41},
	} {
		var packets []capture.Packet
		for i, p := range steadyWork() {
			if !fromServer(p) {
				packets = append(packets, p)
			} else if i%test.every == 0 {
				p = retyped(p, test.etherType)
				p.Data[0] |= test.group
				packets = append(packets, p)
			}
		}
		r, text, err := reportOn(t, wiretest.Source(packets))
		if err != nil || !r.Gaps().OneWay || !strings.Contains(text, "one direction only") || strings.Contains(text, "seem to be") {
			t.Errorf("with %s: %v\n%s", name, err, text)
		}
	}
}

func TestAStrayUnreadPacketHidesNoOutage(t *testing.T) {
	busy := "c,syn s,syn c " + strings.Repeat("c200 1ms s200 ", 30)
	for script, after := range map[string]int{ // The stray packet comes after so many of the script's.
		"c200 40ms s 5s c,probe 20s tick":                                 3,
		"c200 200ms c200,back=200 1s c200,back=200 4s c200,back=200 tick": 2,
	} {
		packets := wiretest.Script(busy+script, wiretest.Origin{})
		at := 3 + 60 + after
		stray := retyped(packets[at-1], macsec)
		r, text, err := reportOn(t, wiretest.Source(slices.Insert(packets, at, stray)))
		if err != nil || r.Runs.Total.OutageWait() < 5e9 || r.Obstacle() == analyze.UnreadPackets {
			t.Errorf("%s: %v\n%s", script, err, text)
		}
	}
}
