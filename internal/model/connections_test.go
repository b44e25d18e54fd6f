package model_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	w "github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

// peer is a connection from 192.0.2.from to 192.0.2.to, which says so much of its client.
type peer struct {
	from, to                int
	machine, session, owner string
}

func (c wire) open(p peer, port int) *w.Conn {
	conn := c.connect(fmt.Sprint("192.0.2.", p.from, ":", port), fmt.Sprint("192.0.2.", p.to, ":2049"), p.machine, "")
	if p.owner != "" {
		conn.Compound([]w.Operation{exchangeID(p.owner, fmt.Sprint("server ", p.to))})
	}
	conn.Session = p.session
	return conn
}

func exchangeID(owner, server string) w.Operation {
	return w.Operation{Number: 42, Args: w.XDR(uint64(0), owner, 0, 0, 0), Results: w.XDR(uint64(7), 1, 0, 0, uint64(0), server, "scope", 0)}
}

func check(conn *w.Conn, options ...w.Option) {
	conn.Compound(w.On("file", w.GetAttr4(1, 1)), options...)
}

// who names the client of each GETATTR, with a question mark if it may be several.
func (r *record) who() string {
	return r.describe(decode.KindGetAttr, func(ev *told) string {
		c := r.Client(ev.Client)
		return strings.Replace(c.String(), "192.0.2.", "", 1) + map[bool]string{true: "?"}[c.Doubtful]
	})
}

func TestAConnectionShowsItsClient(t *testing.T) {
	for name, c := range map[string]struct {
		peers []peer
		want  string
	}{
		"nconnect":                     {[]peer{{11, 1, "a", "", ""}, {11, 1, "a", "", ""}}, "11 11"},
		"two names behind NAT":         {[]peer{{11, 1, "a", "", ""}, {11, 1, "b", "", ""}, {11, 2, "a", "", ""}}, "a@11 b@11 a@11"},
		"a name with its domain":       {[]peer{{11, 1, "a.example.org", "", ""}, {11, 1, "A", "", ""}}, "11 11"},
		"a name that only begins so":   {[]peer{{11, 1, "a", "", ""}, {11, 1, "ab", "", ""}}, "a@11 ab@11"},
		"an odd name":                  {[]peer{{11, 1, "-\x1b[2J =", "", ""}, {11, 1, "(none)", "", ""}}, "%2D%1B%5B2J%20%3D@11 11"},
		"one session, and no name":     {[]peer{{11, 1, "", "s", ""}, {11, 1, "", "s", ""}}, "11 11"},
		"two sessions, and no name":    {[]peer{{11, 1, "", "s", ""}, {11, 1, "", "t", ""}, {11, 1, "", "s", ""}}, "11 #2@11 11"},
		"two sessions, and one name":   {[]peer{{11, 1, "a", "s", ""}, {11, 1, "a", "t", ""}}, "a@11 a#2@11"},
		"a session with each server":   {[]peer{{11, 1, "a", "s", ""}, {11, 2, "a", "t", ""}}, "11 11"},
		"a mount after an unmount":     {[]peer{{11, 1, "a", "s", "o"}, {11, 1, "a", "t", "o"}}, "11 11"},
		"two owners":                   {[]peer{{11, 1, "a", "s", "o"}, {11, 1, "a", "t", "p"}, {11, 1, "a", "u", "p"}}, "a@11 a#2@11 a#2@11"},
		"trunking over two networks":   {[]peer{{11, 1, "a", "s", "o"}, {12, 2, "a", "s", "o"}, {12, 3, "", "", ""}}, "11 11 11"},
		"that session, but not a name": {[]peer{{11, 1, "a", "s", ""}, {12, 2, "b", "s", ""}}, "11 12"},
		"nor another server's address": {[]peer{{11, 1, "a", "s", ""}, {12, 1, "a", "s", ""}}, "11 12"},
		"no name and no session":       {[]peer{{11, 1, "", "", ""}, {11, 1, "", "", ""}}, "11? 11?"},
		"a name that many have":        {[]peer{{11, 1, "localhost", "", ""}, {11, 1, "localhost", "", ""}}, "11? 11?"},
		"that name, on two servers":    {[]peer{{11, 1, "localhost", "", ""}, {11, 2, "localhost", "", ""}}, "11 11"},
		"as many as nconnect allows":   {slices.Repeat([]peer{{11, 1, "a", "", ""}}, 16), "11" + strings.Repeat(" 11", 15)},
		"one more":                     {slices.Repeat([]peer{{11, 1, "a", "", ""}}, 17), "11?" + strings.Repeat(" 11?", 16)},
	} {
		capture := wire{Capture: w.New()}
		var conns []*w.Conn
		for i, p := range c.peers {
			conns = append(conns, capture.open(p, 800+i))
			check(conns[i])
		}
		for _, conn := range conns {
			check(conn)
		}
		if got := capture.run(t).who(); got != c.want+" "+c.want {
			t.Errorf("%s: got %q, want %q twice", name, got, c.want)
		}
	}
}

func TestConnectionsInTurnAreOneClients(t *testing.T) {
	c := wire{Capture: w.New()}
	for port := range 2 {
		conn := c.open(peer{11, 1, "", "", ""}, 800+port)
		check(conn)
		check(conn)
	}
	if got := c.run(t).who(); got != "11 11 11 11" {
		t.Errorf("got %q", got)
	}
}

func TestAConnectionKeepsItsClientUntilItEnds(t *testing.T) {
	c := wire{Capture: w.New()}
	conn := c.open(peer{11, 1, "a", "", ""}, 800)
	check(conn)
	conn.Machine = "jail"
	check(conn)
	conn.Reconnect() // NAT gives the port to another host.
	conn.Machine = "b"
	check(conn)
	if got := c.run(t).who(); got != "a@11 a@11 b@11" {
		t.Errorf("got %q", got)
	}
}

func TestANewSessionIsThatOfTheClientThatMadeIt(t *testing.T) {
	channel := w.XDR(0, 0, 0, 0, 0, 0, 0)
	c := wire{Capture: w.New()}
	first := c.open(peer{11, 1, "a", "old", ""}, 800)
	check(first)
	first.Session = ""
	first.Compound([]w.Operation{{
		Number: 43, Args: w.XDR(uint64(7), 1, 0, channel, channel, 0, 0), Results: w.XDR(w.SessionID("new"), 1, 0, channel, channel),
	}})
	check(c.open(peer{11, 1, "a", "new", ""}, 801))
	if got := c.run(t).who(); got != "11 11" {
		t.Errorf("got %q", got)
	}
}

func TestCopiesOfAClientAreNotOne(t *testing.T) {
	c := wire{Capture: w.New()}
	check(c.open(peer{11, 1, "a", "s", ""}, 800), w.XID(5))
	check(c.open(peer{12, 2, "a", "s", ""}, 800), w.XID(5))
	if got := c.run(t).who(); got != "11 12" {
		t.Errorf("got %q", got)
	}
}

func TestBehindNATAnOutageIsThatOfThoseWhoWait(t *testing.T) {
	c := wire{Capture: w.New()}
	var conns []*w.Conn
	for i, name := range []string{"idle", "early", "late"} {
		conns = append(conns, c.open(peer{11, 1, name, "", ""}, 800+i))
		check(conns[i])
	}
	check(conns[1], w.NoWait, w.Latency(10*sec))
	c.Sleep(4 * sec)
	check(conns[2], w.NoWait, w.Latency(6*sec))
	for other := c.open(peer{12, 2, "", "", ""}, 800); c.Now() < w.Start+int64(12*sec); c.Sleep(100 * ms) {
		other.Compound(nil)
	}
	r := c.run(t)
	var got []string
	for _, o := range r.outages {
		got = append(got, fmt.Sprint(r.Client(o.Client).Name, " ", rounded(o.Wait, sec), " ", o.Calls))
	}
	if slices.Sort(got); strings.Join(got, ", ") != "early 10s 1, late 6s 1" {
		t.Errorf("got %q", got)
	}
}
