package model_test

import (
	"fmt"
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	w "github.com/nfssniff/nfssniff/internal/testkit/wiretest"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// servers gives the addresses of the last call's server, and counts the files that had calls.
func (r *record) servers() string {
	files := map[event.FileID]bool{}
	for _, ev := range r.events {
		if ev.File != 0 && !r.IsDir(ev.File) {
			files[ev.File] = true
		}
	}
	return fmt.Sprint(len(r.ServerAddresses(r.events[len(r.events)-1].Server)), " addresses, ", len(files), " files")
}

func TestNFSv4ShowsTwoAddressesToBeOneServer(t *testing.T) {
	const one, two = "2 addresses, 1 files", "1 addresses, 2 files"
	for name, c := range map[string]struct{ session, server, want string }{
		"one session": {"s", "B", one}, "one server owner": {"t", "A", one}, "neither": {"t", "B", two},
	} {
		capture := wire{Capture: w.New()}
		for i, side := range [][2]string{{"s", "A"}, {c.session, c.server}} {
			conn := capture.open(peer{11, 1 + i, "a", "", ""}, 800+i)
			conn.Compound([]w.Operation{exchangeID("owner", side[1])})
			conn.Session = side[0]
			conn.Compound(w.On("dir", w.Lookup4("file")...))
		}
		if got := capture.run(t).servers(); got != c.want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestOnlyAServersOwnerJoinsItsAddresses(t *testing.T) {
	cut := exchangeID("owner", "")
	cut.Results = nil
	for name, op := range map[string]w.Operation{
		"a refused EXCHANGE_ID": exchangeID("owner", "A").Failing(10008),
		"one that was cut":      cut,
		"RELEASE_LOCKOWNER":     {Number: 39, Args: w.XDR(uint64(7), "owner")},
	} {
		capture := wire{Capture: w.New()}
		for i := range 2 {
			conn := capture.open(peer{11, 1 + i, "a", "", ""}, 800+i)
			conn.Compound([]w.Operation{op})
			conn.Compound(w.On("dir", w.Lookup4("file")...))
		}
		if got := capture.run(t).servers(); got != "1 addresses, 2 files" {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestAHandleShowsTwoAddressesToBeOneServer(t *testing.T) {
	const one, two = "2 addresses, 1 files", "1 addresses, 2 files"
	f, read := getAttr("f"), on(decode.KindRead, "f")
	inode := func(o op, n uint64) op {
		o.Attr.FileID = n
		return o
	}
	written := func(verifier uint64) op { return on(decode.KindWrite, "f").at(0, 1).verifier(verifier) }
	then := func(s *script, first, second op) {
		s.do(first)
		s.server = 2
		s.do(second)
	}
	checkRules(t, (*record).servers, []rule{
		{"the second address never gave the handle", one, two, func(s *script) { then(s, lookUp("f"), pick(s, f, lookUp("f"))) }},
		{"it must know the handle", one, two, func(s *script) { then(s, lookUp("f"), f.status(pick(s, decode.OK, decode.Stale))) }},
		{"a file with no name must move data", one, two, func(s *script) { then(s, f, pick(s, read, f)) }},
		{"the attributes must agree", one, two, func(s *script) { then(s, lookUp("f"), f.change(pick[uint64](s, 1, 2))) }},
		{"unless the call changes them", one, one, func(s *script) { then(s, lookUp("f"), pick(s, on(decode.KindSetAttr, "f").change(2), f.bare())) }},
		{"with no name, it needs them", one, two, func(s *script) { then(s, f, pick(s, read, read.bare())) }},
		{"the inode must agree", one, two, func(s *script) { then(s, inode(f, 5), inode(read, pick[uint64](s, 5, 6))) }},
		{"if both have one", one, one, func(s *script) { then(s, inode(f, pick[uint64](s, 0, 5)), inode(read, pick[uint64](s, 5, 0))) }},
		{"so must the write verifier", one, two, func(s *script) {
			then(s, written(7), written(pick[uint64](s, 7, 8)))
			s.do(written(pick[uint64](s, 7, 8)))
		}},
		{"if both have that", one, one, func(s *script) {
			s.do(lookUp("f"))
			then(s, pick(s, f, written(7)), pick(s, written(7), f))
		}},
		{"a directory may be the root of an export", one, "1 addresses, 0 files", func(s *script) {
			name := pick(s, "f", "d/")
			then(s, lookUp(name), getAttr(name))
		}},
		{"it takes one client", one, two, func(s *script) {
			s.doAs(pick[byte](s, 11, 12), f)
			then(s, on(decode.KindSession, "").bare(), read)
		}},
		{"which has had the handle itself, if not first", one, "1 addresses, 3 files", func(s *script) {
			s.doAs(12, f)
			then(s, on(decode.KindWrite, pick(s, "f", "g")).at(0, 1).verifier(7), written(7))
			s.do(written(7))
		}},
		{"and a call to NFS", one, two, func(s *script) {
			s.do(lookUp("f"))
			s.server, s.header.Program = 2, pick(s, decode.NFS, decode.NLM)
			s.do(f)
		}},
	})
}

func TestAWriteToACloneStaysInItsFlush(t *testing.T) {
	s := newScript(t)
	s.do(on(decode.KindWrite, "f").at(0, 1).verifier(7))
	s.server = 2
	clone := on(decode.KindWrite, "f").at(1, 1).verifier(8)
	clone.Attr.FileID = 9
	s.do(clone, getAttr("f"))
	got := s.end().events
	if got[1].File != got[0].File || got[2].File == got[0].File || s.Inode(got[0].File) == 9 {
		t.Errorf("the calls are on the files %d, %d and %d, and the first has the inode %d", got[0].File, got[1].File, got[2].File, s.Inode(got[0].File))
	}
}

func TestJoinedServersShareTheirNames(t *testing.T) {
	for _, mountedAt := range []byte{1, 2} {
		s := newScript(t)
		s.do(getAttr("/"))
		s.server = mountedAt
		s.do(mnt("/export", "/"))
		s.server = 3 - mountedAt
		s.do(in(decode.KindLookup, "/", "d/"), in(decode.KindLookup, "d/", "f"))
		s.server = mountedAt
		s.do(on(decode.KindRead, "f"), in(decode.KindLookup, "d/", "g"), on(decode.KindRead, "g"))
		if got := s.end().describe(decode.KindRead, func(ev *told) string { return s.Path(ev.File) }); got != "/export/d/f /export/d/g" {
			t.Errorf("mounted at %d: got %s", mountedAt, got)
		}
	}
}

func layoutGet(kind int, body w.Raw) w.Operation {
	const whole = uint64(1<<64 - 1)
	return w.Operation{
		Number: 50, Args: w.XDR(false, kind, 2, uint64(0), whole, uint64(0), w.StateID(""), 4096),
		Results: w.XDR(false, w.StateID(""), 1, uint64(0), whole, 2, kind, []byte(body)),
	}
}

func TestADataServersCallsBelongToTheFileOfTheLayout(t *testing.T) {
	device := w.SessionID("device")
	mirror := func(handle string) w.Raw { return w.XDR(1, device, 1, w.StateID(""), 1, handle, "0", "0") }
	files := func(handles ...any) w.Operation {
		return layoutGet(1, w.XDR(device, 65536, 0, uint64(0), len(handles), w.XDR(handles...)))
	}
	for name, c := range map[string]struct {
		layout  w.Operation
		handles [2]string
		want    string
	}{
		"mirrors":          {layoutGet(4, w.XDR(uint64(0), 2, mirror("x"), mirror("y"), 0, 0)), [2]string{"x", "y"}, "file file"},
		"stripes":          {files("x", "y"), [2]string{"x", "y"}, "file file"},
		"its own handle":   {files(), [2]string{"file", "file"}, "file file"},
		"an unlisted one":  {files("x"), [2]string{"x", "y"}, "file "},
		"a layout refused": {files("x", "y").Failing(10059), [2]string{"x", "y"}, " "},
	} {
		capture := newWire()
		capture.Compound(w.On("dir", append(w.Lookup4("file"), w.GetAttr4(5, 1))...))
		capture.Compound(w.On("file", c.layout))
		var servers []*w.Conn
		for i, handle := range c.handles {
			servers = append(servers, capture.open(peer{11, 2 + i, "client", handle + fmt.Sprint(i), ""}, 801+i))
			servers[i].Compound(w.On(handle, w.Write4(0, 100, uint64(10+i)), w.GetAttr4(90, 90)))
		}
		for i, handle := range c.handles {
			servers[i].Compound(w.On(handle, w.Commit4(uint64(10+i))))
		}
		capture.Compound(w.On("file", w.Close4()))
		r, secured := capture.run(t), uint64(0)
		var names [2]string
		for _, ev := range r.events {
			secured += ev.Secured
			if ev.Kind == decode.KindWrite {
				names[r.Host(ev.Server).As4()[3]-2] = string(r.Name(ev.File))
			}
		}
		file := r.events[0].File
		if got := names[0] + " " + names[1]; got != c.want || secured != 200 || r.Inode(file) != 5 || len(r.ServerAddresses(r.Server(file))) != 1 {
			t.Errorf("%s: the WRITEs are of %q, %d bytes are stable, and the inode is %d", name, got, secured, r.Inode(file))
		}
	}
}

func TestALayoutChangesOnlyTheDataServersReadsAndWrites(t *testing.T) {
	layout := layoutGet(1, w.XDR(w.SessionID("device"), 65536, 0, uint64(0), 2, "x", "file"))
	for want, play := range map[string]func(c wire, data *w.Conn){
		"the inode 5": func(c wire, _ *w.Conn) { c.Compound(w.On("file", w.Write4(0, 1, 1), w.GetAttr4(5, 1))) },
		"the inode 7": func(c wire, _ *w.Conn) {
			c.Compound(w.On("other", w.Commit4(1)))
			c.Compound(w.On("other", w.Write4(0, 1, 1), w.GetAttr4(7, 1)))
		},
		"the inode 90": func(_ wire, data *w.Conn) { data.Compound(w.On("x", w.GetAttr4(90, 1))) },
		"the inode 91": func(c wire, data *w.Conn) { // The file has been folded, and another has its number.
			c.idle(10 * sec)
			c.Compound(w.On("other", w.GetAttr4(6, 1)))
			data.Compound(w.On("x", w.Write4(0, 1, 1), w.GetAttr4(91, 1)))
		},
	} {
		c := newWire()
		c.Compound(w.On("file", layout))
		play(c, c.open(peer{11, 2, "client", "data", ""}, 801))
		options := mounted(t, "")
		options.MaxIdle, options.Paths = 2*sec, false
		r := run(t, c.Source(), options)
		if got := fmt.Sprint("the inode ", r.Inode(r.events[len(r.events)-1].File)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestCallsInFlightFollowAJoin(t *testing.T) {
	s := newScript(t)
	s.do(lookUp("f"), lookUp("g"))
	for range 20 { // The first address stays known through many connections to the second.
		s.server, s.flags = 2, exchange.Opens
		s.do(on(decode.KindSession, "").bare())
	}
	first, second := s.send(getAttr("f")), s.send(getAttr("g").change(2))
	first()
	second()
	if got := s.end().servers(); got != "2 addresses, 2 files" {
		t.Errorf("got %s", got)
	}
}
