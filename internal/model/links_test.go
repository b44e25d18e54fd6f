package model_test

import (
	"cmp"
	"fmt"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// These make a distance of each basis, in microseconds.
func prompt(trip exchange.Micros) exchange.Distance {
	return exchange.Distance{Trip: trip, Basis: exchange.Prompt}
}
func answers(trip exchange.Micros) exchange.Distance {
	return exchange.Distance{Trip: trip, Basis: exchange.Answers}
}
func delayed(trip exchange.Micros) exchange.Distance {
	return exchange.Distance{Trip: trip, Basis: exchange.Delayed}
}

var unmeasured exchange.Distance

func young(d exchange.Distance) exchange.Distance {
	d.Young = true
	return d
}

// apart sets the distances of the client and the server from the place of capture.
func (s *script) apart(client, server exchange.Distance) {
	s.passage.Caller, s.passage.Callee = client, server
}

// link gives a call's vantage, its round trip and the part of that which the capture did not see.
func link(ev *told) string {
	return fmt.Sprintf("%s %d/%d", cmp.Or(ev.Link.Vantage.String(), "?"), ev.Link.RoundTrip, ev.Unseen)
}

func TestWhereTheCaptureWasTaken(t *testing.T) {
	type ends [2]exchange.Distance
	at := func(decided, missed ends) func(*script) {
		return func(s *script) {
			e := pick(s, decided, missed)
			s.apart(e[0], e[1])
			s.do(getAttr("f"))
		}
	}
	checkRules(t, last(link), []rule{
		{"on the client if the server is over four times as far", "client 4001/0", "between 5000/1000",
			at(ends{prompt(1000), prompt(4001)}, ends{prompt(1000), prompt(4000)})},
		{"on the server if the client is", "server 4001/4001", "between 5000/4000",
			at(ends{prompt(4001), prompt(1000)}, ends{prompt(4000), prompt(1000)})},
		{"twice will do if the near host's time to answer is included", "client 2001/0", "between 3000/1000",
			at(ends{answers(1000), prompt(2001)}, ends{answers(1000), prompt(2000)})},
		{"below a millisecond it takes ten times", "client 901/0", "between 990/90",
			at(ends{prompt(90), prompt(901)}, ends{prompt(90), prompt(900)})},
		{"a whole millisecond is clear", "client 1000/0", "between 1199/200",
			at(ends{prompt(200), prompt(1000)}, ends{prompt(200), prompt(999)})},
		{"below it, the far host's time to answer can pass for distance", "between 910/10", "client 900/0",
			at(ends{prompt(10), answers(900)}, ends{prompt(10), prompt(900)})},
		{"a client's delayed ACKs are no distance", "? 1000/0", "server 40000/40000",
			at(ends{delayed(40000), prompt(1000)}, ends{answers(40000), prompt(1000)})},
		{"nor are a server's", "? 1000/1000", "client 40000/0",
			at(ends{prompt(1000), delayed(40000)}, ends{prompt(1000), answers(40000)})},
		{"one host's distance is part of the round trip", "? 1000/1000", "? 0/0", at(ends{prompt(1000), unmeasured}, ends{})},
		{"so is the other's", "? 1000/0", "? 0/0", at(ends{unmeasured, prompt(1000)}, ends{})},
	})
	checkRules(t, last(func(ev *told) string { return fmt.Sprint(ev.Link.Confirmed) }), []rule{
		{"the client's ACKs must be prompt", "true", "false", at(ends{prompt(500), prompt(500)}, ends{answers(500), prompt(500)})},
		{"so must the server's", "true", "false", at(ends{prompt(500), prompt(500)}, ends{prompt(500), answers(500)})},
		{"a client at the capture needs none", "true", "false", at(ends{answers(50), prompt(5000)}, ends{prompt(50), answers(5000)})},
		{"nor does a server", "true", "false", at(ends{prompt(5000), answers(50)}, ends{answers(5000), prompt(50)})},
	})
}

func TestAServersTimeToAnswerMayBeItsDisk(t *testing.T) {
	f, change := getAttr("f"), on(decode.KindSetAttr, "f")
	checkRules(t, each(decode.KindSetAttr, link), []rule{
		{"a change alone does not show the distance", "? 10/10", "client 9000/0", func(s *script) {
			s.apart(prompt(10), pick(s, answers(9000), prompt(9000)))
			s.do(change)
		}},
		{"an earlier call that changes nothing does", "client 9000/0", "? 10/10", func(s *script) {
			s.apart(prompt(10), answers(9000))
			s.do(pick(s, f, in(decode.KindRemove, "/", "g")), change)
		}},
		{"so does a later one", "client 2000/0", "? 10/10", func(s *script) {
			s.apart(prompt(10), answers(9000))
			s.aSecondAfter(change)
			s.apart(prompt(10), answers(2000))
			s.do(pick(s, f, in(decode.KindRemove, "/", "g")))
		}},
	})
}

func TestAYoungLinkWaitsForBetterDistances(t *testing.T) {
	// The ACCESS has the first distances, and another call finds a shorter way after a pause.
	play := func(s *script, client, server exchange.Distance, pause time.Duration, before ...func()) {
		s.apart(client, server)
		s.do(on(decode.KindAccess, "f"))
		s.sleep(pause)
		s.apart(prompt(10), prompt(2000))
		for _, step := range before {
			step()
		}
		s.do(getAttr("f"))
	}
	near, far := prompt(10), prompt(9000)
	const revised, kept = "client 2000/0", "client 9000/0"
	checkRules(t, each(decode.KindAccess, link), []rule{
		{"the server's is young", revised, kept, func(s *script) { play(s, near, pick(s, young(far), far), sec) }},
		{"the client's is", revised, kept, func(s *script) { play(s, pick(s, young(near), near), far, sec) }},
		{"the client has acknowledged nothing yet", revised, kept, func(s *script) { play(s, pick(s, unmeasured, near), far, sec) }},
		{"a call that is held for another reason keeps a settled link", kept, revised, func(s *script) {
			s.stuck = true
			play(s, near, pick(s, far, young(far)), sec)
		}},
		{"it waits for two seconds", revised, kept, func(s *script) { play(s, near, young(far), pick(s, 1980*ms, 2020*ms)) }},
		{"a call over UDP takes nothing from the link", "? 0/0", revised, func(s *script) {
			play(s, unmeasured, pick(s, unmeasured, far), sec)
		}},
		{"another server has its own", kept, revised, func(s *script) {
			play(s, near, young(far), sec, func() { s.server = pick[byte](s, 2, 1) })
		}},
		{"so has another client", kept, revised, func(s *script) {
			play(s, near, young(far), sec, func() { s.client = pick[byte](s, 12, 11) })
		}},
		{"the oldest of 65 servers is forgotten", "? 0/0", kept, func(s *script) {
			play(s, near, young(far), 0, func() {
				for s.server = 100; s.server < pick[byte](s, 163, 162); s.server++ {
					s.do(getAttr("f"))
				}
			})
		}},
	}, func(s *script) { s.options.Paths = false })
}

func TestACallbackIsNotMeasured(t *testing.T) {
	checkRules(t, last(link), []rule{
		{"its caller is the server", "? 0/0", "server 9000/9000", func(s *script) {
			s.header.Program = pick(s, callbackProgram, decode.NFS)
			s.apart(prompt(9000), prompt(10))
			s.do(getAttr("f"))
		}},
	})
}
