package model_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// firstBudget gives the parts of the first wait.
func firstBudget(r *record) string {
	budget := r.spans()[0].Budget
	var words []string
	for party := range event.Parties {
		if budget[party] != 0 {
			words = append(words, fmt.Sprint(party, ":", time.Duration(budget[party])))
		}
	}
	return strings.Join(words, " ")
}

// slowly answers a call after 10 ms, of which the server and the way to it take 8 ms.
func (s *script) slowly(o op, meanwhile ...func()) {
	s.passage.Held = 8000
	reply := s.send(o)
	s.sleep(10 * ms)
	for _, step := range meanwhile {
		step()
	}
	reply()
}

func TestHowACallIsDivided(t *testing.T) {
	f := getAttr("f")
	const usual = "network:7ms server:3ms"
	checkRules(t, firstBudget, []rule{
		{"the way to the server is the network's", usual, "network:8ms server:2ms", func(s *script) {
			s.apart(prompt(10), prompt(pick[exchange.Micros](s, 5000, 6000)))
			s.slowly(f)
		}},
		{"a server cannot be farther than its reply shows", "network:10ms", "network:9ms server:1ms", func(s *script) {
			s.apart(prompt(10), prompt(pick[exchange.Micros](s, 9000, 7000)))
			s.slowly(f)
		}},
		{"on the server, the way to the client is added", "network:7ms server:8ms", "network:9ms server:6ms", func(s *script) {
			s.apart(prompt(5000), prompt(pick[exchange.Micros](s, 1000, 2000)))
			s.slowly(f)
		}},
		{"a server's doubtful distance is nobody's", "network:4ms server:3ms unknown:5ms", "network:9ms server:3ms", func(s *script) {
			s.apart(prompt(2000), pick(s, delayed(5000), prompt(5000)))
			s.slowly(f)
		}},
		{"without a distance nothing is known", "unknown:10ms", usual, func(s *script) {
			s.apart(unmeasured, pick(s, unmeasured, prompt(5000)))
			s.slowly(f)
		}},
		{"either copy of a resent call may have been answered", "unknown:10ms", usual, func(s *script) {
			s.slowly(f, func() { s.apply(exchange.Message{Kind: pick(s, exchange.Resend, exchange.Tick), Slot: s.slots}, nil) })
		}},
		{"a reply that is stamped before its call has no times", "unknown:10ms", usual, func(s *script) {
			s.slowly(f, func() { s.flags = pick(s, exchange.ReplyFirst, 0) })
		}},
		{"calls that overlap keep their proportions", "network:3.5ms server:1.5ms", usual, func(s *script) {
			s.passage.Held = 8000
			reply := s.send(f)
			s.client = pick[byte](s, 11, 12)
			s.slowly(f, reply)
		}},
	}, func(s *script) { s.apart(prompt(10), prompt(5000)) })
}

func TestWhoKeptTheClientWaitingAfterTheReply(t *testing.T) {
	retry := func(s *script, o op, status decode.Status) {
		s.slowly(o.status(status))
		s.sleep(100 * ms)
		s.do(o)
	}
	checkRules(t, firstBudget, []rule{
		{"a refused lock is another client's", "network:7ms server:3ms other_clients:100ms", "network:7ms server:103ms", func(s *script) {
			retry(s, lock(0, 1), pick(s, decode.Denied, decode.Grace))
		}},
		{"another owner's request is no retry", "network:7ms server:3ms", "network:7ms server:3ms other_clients:100ms", func(s *script) {
			s.slowly(lock(0, 1).status(decode.Denied))
			s.sleep(100 * ms)
			next := lock(0, 1)
			next.Owner = pick[uint64](s, 7, 0)
			s.do(next)
		}},
		{"a delay is the server's", "network:7ms server:103ms", "network:7ms server:3ms", func(s *script) {
			retry(s, getAttr("f"), pick(s, decode.Jukebox, decode.Denied))
		}},
		{"a call that is never answered is nobody's", "unknown:100ms", "", func(s *script) {
			s.send(getAttr("f"))
			s.sleep(100 * ms)
			s.apply(exchange.Message{Kind: exchange.NoReply, Slot: s.slots, Outcome: pick(s, exchange.Unanswered, exchange.Evicted)}, nil)
		}},
		{"an outage is the server's if it closed the connection", "server:1s", "unknown:1s", func(s *script) {
			s.flags = pick(s, exchange.ServerClosed, 0)
			s.apply(exchange.Message{Kind: exchange.Outage, Signs: exchange.Disconnected, Since: s.now - int64(sec)}, nil)
		}},
	}, func(s *script) { s.apart(prompt(10), prompt(5000)) })

	others := func(ev *told) string { return rounded(ev.Budget[event.OtherClients], ms) }
	checkRules(t, each(decode.KindSetAttr, others), []rule{
		{"a delay is that of a delegation's holder", "100ms 0s", "0s 0s", func(s *script) {
			s.doAs(12, open().with(pick(s, decode.Delegated, 0)))
			retry(s, on(decode.KindSetAttr, "f"), decode.Jukebox)
		}},
	})
}

func TestTheUnseenRoundTripIsPartOfTheWait(t *testing.T) {
	twice := func(s *script, client exchange.Micros, pause time.Duration) {
		s.apart(prompt(client), prompt(10))
		s.do(getAttr("f"))
		s.sleep(pause)
		s.do(getAttr("f"))
	}
	describe := func(ev *told) string { return fmt.Sprint(rounded(ev.Wait, ms), "/", ev.InFlight, "/", ev.Run) }
	checkRules(t, each(decode.KindGetAttr, describe), []rule{
		{"calls overlap if the client sent one before it had the other's reply", "16ms/1/1 16ms/2/1", "21ms/1/1 21ms/1/1", func(s *script) {
			twice(s, 20_000, pick(s, 10*ms, 20*ms))
		}},
		{"it is not idle time between runs", "21ms/1/1 21ms/1/1", "21ms/1/1 21ms/1/2", func(s *script) {
			twice(s, 20_000, pick(s, 2019*ms, 2020*ms))
		}},
	})
}

func TestBudgetsAddUpWhateverTCPShows(t *testing.T) {
	ops := []op{
		getAttr("f"), read(0, 1), write(0), commit(), lock(0, 1), lock(0, 1).status(decode.Blocked), getAttr("f").status(decode.Jukebox),
	}
	for seed := range uint64(30) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random, s := rand.New(rand.NewPCG(seed, 0)), newScript(t)
			micros := func() exchange.Micros { return exchange.Micros(random.Uint32N(1 << random.IntN(22))) }
			distance := func() exchange.Distance {
				return exchange.Distance{Trip: micros(), Basis: exchange.Basis(random.IntN(4)), Young: random.IntN(4) == 0}
			}
			var replies []func()
			for range 100 {
				s.client = byte(11 + random.IntN(2))
				replies = append(replies, s.send(ops[random.IntN(len(ops))]))
				for len(replies) > random.IntN(4) {
					s.sleep(time.Duration(random.IntN(int(20 * ms))))
					s.passage = exchange.Passage{Caller: distance(), Callee: distance(), Held: micros()}
					replies[0]()
					replies = replies[1:]
				}
			}
			r := s.end() // That checks the budgets.
			for _, ev := range r.events {
				if trips := ev.Trips(); trips < 0 || trips > ev.Budget[event.Network] {
					t.Errorf("call %d has %d ns of round trips in the budget %v", ev.Seq, trips, ev.Budget)
				}
			}
		})
	}
}
