package model_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model"
	w "github.com/nfssniff/nfssniff/internal/testkit/wiretest"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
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
		"nconnect":                            {[]peer{{11, 1, "a", "", ""}, {11, 1, "a", "", ""}}, "11 11"},
		"two names behind NAT":                {[]peer{{11, 1, "a", "", ""}, {11, 1, "b", "", ""}, {11, 2, "a", "", ""}}, "a@11 b@11 a@11"},
		"a name with its domain":              {[]peer{{11, 1, "a.example.org", "", ""}, {11, 1, "A", "", ""}}, "11 11"},
		"a name that only begins so":          {[]peer{{11, 1, "a", "", ""}, {11, 1, "ab", "", ""}}, "a@11 ab@11"},
		"an odd name":                         {[]peer{{11, 1, "-\x1b[2J =", "", ""}, {11, 1, "(none)", "", ""}}, "%2D%1B%5B2J%20%3D@11 11"},
		"one session, and no name":            {[]peer{{11, 1, "", "s", ""}, {11, 1, "", "s", ""}}, "11 11"},
		"two sessions, and no name":           {[]peer{{11, 1, "", "s", ""}, {11, 1, "", "t", ""}, {11, 1, "", "s", ""}}, "11 #2@11 11"},
		"two sessions, and one name":          {[]peer{{11, 1, "a", "s", ""}, {11, 1, "a", "t", ""}}, "a@11 a#2@11"},
		"a session with each server":          {[]peer{{11, 1, "a", "s", ""}, {11, 2, "a", "t", ""}}, "11 11"},
		"a mount after an unmount":            {[]peer{{11, 1, "a", "s", "o"}, {11, 1, "a", "t", "o"}}, "11 11"},
		"an old session again":                {[]peer{{11, 1, "a", "s", "o"}, {11, 1, "a", "t", "o"}, {11, 1, "a", "s", ""}}, "11 11 11"},
		"owners, and nothing else":            {[]peer{{11, 1, "", "", "o"}, {11, 1, "", "", "p"}}, "11 #2@11"},
		"a name, and then no owner":           {[]peer{{11, 1, "a", "", "o"}, {11, 1, "a", "", ""}}, "11 11"},
		"the first that has no session there": {[]peer{{11, 1, "a", "s", ""}, {11, 1, "a", "t", ""}, {11, 2, "a", "u", ""}}, "a@11 a#2@11 a@11"},
		"trunking from behind NAT":            {[]peer{{12, 2, "b", "t", ""}, {11, 1, "a", "s", "o"}, {12, 2, "a", "s", "o"}}, "b@12 11 11"},
		"trunking through another's address":  {[]peer{{12, 2, "b", "t", ""}, {11, 1, "a", "s", ""}, {12, 2, "a", "s", ""}}, "12 11 11"},
		"or through that of two":              {[]peer{{12, 2, "", "t", ""}, {12, 2, "", "u", ""}, {11, 1, "", "s", ""}, {12, 2, "", "s", ""}}, "12 #2@12 11 11"},
		"a number stays with its client":      {[]peer{{11, 1, "", "s", ""}, {11, 1, "", "t", ""}, {11, 1, "", "u", ""}, {11, 1, "", "t", ""}}, "11 #2@11 #3@11 #2@11"},
		"two owners":                          {[]peer{{11, 1, "a", "s", "o"}, {11, 1, "a", "t", "p"}, {11, 1, "a", "u", "p"}}, "a@11 a#2@11 a#2@11"},
		"trunking over two networks":          {[]peer{{11, 1, "a", "s", "o"}, {12, 2, "a", "s", "o"}, {12, 3, "", "", ""}}, "11 11 11"},
		"that session, but not a name":        {[]peer{{11, 1, "a", "s", ""}, {12, 2, "b", "s", ""}}, "11 12"},
		"nor another server's address":        {[]peer{{11, 1, "a", "s", ""}, {12, 1, "a", "s", ""}}, "11 12"},
		"no name and no session":              {[]peer{{11, 1, "", "", ""}, {11, 1, "", "", ""}}, "11? 11?"},
		"a name that many have":               {[]peer{{11, 1, "localhost", "", ""}, {11, 1, "localhost", "", ""}}, "11? 11?"},
		"that name, on two servers":           {[]peer{{11, 1, "localhost", "", ""}, {11, 2, "localhost", "", ""}}, "11 11"},
		"as many as nconnect allows":          {slices.Repeat([]peer{{11, 1, "a", "", ""}}, 16), "11" + strings.Repeat(" 11", 15)},
		"one more":                            {slices.Repeat([]peer{{11, 1, "a", "", ""}}, 17), "11?" + strings.Repeat(" 11?", 16)},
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

func TestOnlyAClientsOwnCallsToNFSSayWhoItIs(t *testing.T) {
	for name, play := range map[string]func(c wire, first, second *w.Conn){
		"a callback has the server's name": func(_ wire, _, second *w.Conn) {
			second.Machine = "server"
			second.Callback(offloaded("file", 0))
			second.Machine = "client"
			second.Call(w.NFS, 3, 0, nil, nil)
		},
		"even after the client's": func(_ wire, first, second *w.Conn) {
			first.Machine, second.Machine = "client", "server"
			first.Call(w.NFS, 3, 0, nil, nil)
			second.Callback(offloaded("file", 0))
		},
		"a ping is no work": func(_ wire, _, second *w.Conn) { second.Call(w.NFS, 3, 0, nil, nil) },
		"nor is a lock, whose cookie is no session": func(c wire, _, _ *w.Conn) {
			for port, cookie := range []string{"a", "b"} {
				conn := c.UDP(fmt.Sprint("192.0.2.11:", 900+port), "192.0.2.1:4045")
				conn.Machine = ""
				messenger{out: conn}.lock(cookie)
			}
		},
	} {
		c := wire{Capture: w.New()}
		first, second := c.open(peer{11, 1, "", "", ""}, 800), c.open(peer{11, 1, "", "", ""}, 801)
		check(first)
		play(c, first, second)
		check(first)
		if r := c.run(t); r.who() != "11 11" || r.Client(1).Shared {
			t.Errorf("%s: got %q", name, r.who())
		}
	}
}

func TestASessionRefinesWhatANameSaid(t *testing.T) {
	c := wire{Capture: w.New()}
	for port, session := range []string{"s", "t"} {
		conn := c.open(peer{11, 1, "a", "", ""}, 800+port)
		conn.Call(w.NFS, 4, 0, nil, nil)
		conn.Session = session
		check(conn)
	}
	if got := c.run(t).who(); got != "a@11 a#2@11" {
		t.Errorf("got %q", got)
	}
}

func TestANameMayFollowTheSession(t *testing.T) {
	c := wire{Capture: w.New()}
	for port, name := range []string{"a", "b"} {
		conn := c.open(peer{11, 1, "", "session of " + name, ""}, 800+port)
		conn.Compound(nil)
		conn.Machine = name
		check(conn)
	}
	if got := c.run(t).who(); got != "a@11 b@11" {
		t.Errorf("got %q", got)
	}
}

func TestAClientOfNFSv40AlsoUsesNFSv3(t *testing.T) {
	const setClientID = 35
	c := wire{Capture: w.New()}
	c.open(peer{11, 1, "a", "", ""}, 800).Call(w.NFS, 4, 1,
		w.XDR("", 0, 1, setClientID, uint64(1), "owner", 0, "tcp", "", 0), w.XDR(0, "", 1, setClientID, 0, uint64(7), uint64(1)))
	check(c.open(peer{11, 1, "a", "", ""}, 801))
	if got := c.run(t).who(); got != "11" {
		t.Errorf("got %q", got)
	}
}

func TestNconnectAddsNoAddress(t *testing.T) {
	c := wire{Capture: w.New()}
	for port := range 2 {
		check(c.open(peer{11, 1, "a", "s", ""}, 800+port))
	}
	if r := c.run(t); len(r.ClientAddresses(r.events[0].Client)) != 1 {
		t.Errorf("the client has the addresses %v", r.ClientAddresses(r.events[0].Client))
	}
}

func TestBehindNATAHangUpIsThatOfItsConnection(t *testing.T) {
	const createSession, putRoot = 43, 24
	channel := w.XDR(0, 0, 0, 0, 0, 0, 0)
	c := wire{Capture: w.New()}
	check(c.open(peer{11, 1, "a", "", ""}, 800))
	mounter := c.open(peer{11, 1, "b", "", ""}, 801)
	mounter.Compound([]w.Operation{{
		Number: createSession, Args: w.XDR(uint64(7), 1, 0, channel, channel, 0, 0), Results: w.XDR(w.SessionID("new"), 1, 0, channel, channel),
	}})
	mounter.Compound([]w.Operation{{Number: putRoot}, w.GetAttr4(2, 1)})
	mounter.Compound(w.On("root", w.Lookup4("export")[0].Failing(2)))
	mounter.Close()
	if r := c.run(t); r.events[len(r.events)-1].Fault != event.MountRefused {
		t.Errorf("the LOOKUP's fault is %v", r.events[len(r.events)-1].Fault)
	}
}

func TestClientsPastTheLimitsShareANumber(t *testing.T) {
	c := wire{Capture: w.New()}
	call := func(from, machine string) { check(c.connect(from, "192.0.2.1:2049", machine, "")) }
	for n := range 1025 {
		call(fmt.Sprint("192.0.2.11:", 1000+n), fmt.Sprint("n", n))
	}
	for n := range model.MaxHosts - 1025 {
		call(fmt.Sprint("10.0.", n>>8, ".", n&255, ":800"), "a")
	}
	call("10.0.0.0:801", "b")
	call("10.1.0.0:800", "c")
	r := c.run(t)
	client := func(i int) string {
		return fmt.Sprint(r.Client(r.events[i].Client), r.Client(r.events[i].Client).Doubtful)
	}
	if got := client(1022) + ", " + client(1024) + ", " + client(len(r.events)-2); got != "n1022@192.0.2.11 false, n1023@192.0.2.11 true, 10.0.0.0 true" {
		t.Errorf("got %s", got)
	}
	if last := r.events[len(r.events)-1]; last.Client != 0 || r.Client(0) != (event.Client{}) {
		t.Errorf("the last client is %d, %+v", last.Client, r.Client(0))
	}
}

func TestBehindNATAnOutageIsThatOfThoseWhoWait(t *testing.T) {
	hang := func(conn *w.Conn, d time.Duration) { check(conn, w.NoWait, w.Latency(d)) }
	for want, play := range map[string]func(c wire, a, b, d *w.Conn){
		"b 10s, d 6s": func(c wire, _, b, d *w.Conn) {
			hang(b, 10*sec)
			c.Sleep(4 * sec)
			hang(d, 6*sec)
		},
		"b 9s": func(_ wire, _, b, d *w.Conn) { // It is the server that waits for a callback.
			hang(b, 9*sec)
			d.Receive(d.Record(d.CallMessage(1<<20, 0x40000000, 1, 1, w.XDR("", 2, 0, 0))))
		},
		"b 10s": func(c wire, _, b, d *w.Conn) {
			hang(b, 10*sec)
			hang(c.open(peer{11, 2, "a", "", ""}, 900), 2*sec) // Another server is no matter.
			c.Sleep(1500 * ms)
			for range 40 { // Nor are calls that are answered in good time.
				check(d, w.Latency(200*ms))
			}
		},
	} {
		c := wire{Capture: w.New()}
		var conns []*w.Conn
		for i, name := range []string{"a", "b", "d"} {
			conns = append(conns, c.open(peer{11, 1, name, "", ""}, 800+i))
			check(conns[i])
		}
		play(c, conns[0], conns[1], conns[2])
		for other := c.open(peer{12, 2, "", "", ""}, 800); c.Now() < w.Start+int64(12*sec); c.Sleep(100 * ms) {
			other.Compound(nil)
		}
		if got := c.run(t).waitedFor(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func (r *record) waitedFor() string {
	var all []string
	for _, o := range r.outages {
		all = append(all, fmt.Sprint(r.Client(o.Client).Name, " ", rounded(o.Wait, sec)))
	}
	slices.Sort(all)
	return strings.Join(all, ", ")
}

// TestBehindNATEachClientHasItsOwnPartOfASilence tells the model of a silence of 10 s, once a second.
func TestBehindNATEachClientHasItsOwnPartOfASilence(t *testing.T) {
	type pending struct {
		server   byte
		from, to time.Duration
	}
	for _, c := range []struct {
		b, d pending
		want string
	}{
		{pending{1, 0, 10 * sec}, pending{1, 0, 5 * sec}, "b 10s, d 5s"},
		{pending{1, 0, 5 * sec}, pending{}, "b 10s"},
		{pending{1, 0, 10 * sec}, pending{2, 0, 10 * sec}, "b 10s"},
		{pending{}, pending{}, "a 10s"},
	} {
		r := new(record)
		m := r.start(t, mounted(t, ""))
		message := func(kind exchange.Kind, slot uint32, server byte, at time.Duration) *exchange.Message {
			return &exchange.Message{Kind: kind, Slot: slot, Connection: slot, Caller: address(11), Callee: address(server), Time: w.Start + int64(at)}
		}
		calls := make([]decode.Call, 3)
		for slot, name := range []string{"a", "b", "d"} {
			_ = calls[slot].Decode((&w.Conn{Machine: name}).CallMessage(1, w.NFS, 3, 1, w.XDR("file")))
			m.Apply(message(exchange.Call, uint32(slot), 1, -sec), &calls[slot])
			m.Apply(message(exchange.NoReply, uint32(slot), 1, -sec), nil)
		}
		for now := time.Duration(0); now <= 10*sec; now += sec {
			for i, p := range []pending{c.b, c.d} {
				if slot := uint32(i + 1); p.server != 0 && now == p.from {
					m.Apply(message(exchange.Call, slot, p.server, now), &calls[slot])
				} else if p.server != 0 && now == p.to {
					m.Apply(message(exchange.Reply, slot, p.server, now), &calls[slot])
				}
			}
			if silence := message(exchange.Outage, exchange.NoSlot, 1, now); now >= 3*sec {
				silence.Since, silence.Signs = w.Start, exchange.DataResent
				if now < 10*sec {
					silence.Flags = exchange.Ongoing
				}
				m.Apply(silence, nil)
			}
		}
		m.Finish()
		if got := r.waitedFor(); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
