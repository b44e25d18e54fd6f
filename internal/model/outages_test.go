package model_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

const (
	stall        = exchange.NoReplies
	resentToUs   = exchange.DataResent | exchange.ToClient
	sweepEvery   = 250 * ms
	secondServer = 2
)

// tell gives the model news of a silence that began at since and has lasted until until.
func (s *script) tell(signs exchange.Signs, since, until int64, flags exchange.Flags) {
	if s.model == nil {
		s.model = s.start(s.tb, s.options)
	}
	s.model.Apply(&exchange.Message{
		Kind: exchange.Outage, Caller: address(s.client), Callee: address(s.server), Signs: signs, Since: since, Time: until, Flags: flags,
	}, nil)
}

// silence is one that a script plays as the wire would tell of it.
type silence struct {
	*script
	signs exchange.Signs
	since int64
}

func (s *script) silence(signs exchange.Signs) silence { return silence{s, signs, s.now} }

func (s silence) lasts(d time.Duration) silence {
	for ; d > 0; d -= sweepEvery {
		s.sleep(min(d, sweepEvery))
		if s.now-s.since >= exchange.StallTime {
			s.tell(s.signs, s.since, s.now, exchange.Ongoing)
		}
	}
	return s
}

// ends ends the silence now. The news of that comes after the replies, and after whatever else is given.
func (s silence) ends(replies ...func()) {
	end := s.now
	for _, reply := range replies {
		reply()
	}
	s.tell(s.signs, s.since, end, 0)
}

// hang has some calls wait through an outage.
func (s *script) hang(d time.Duration, ops ...op) {
	var replies []func()
	for _, o := range ops {
		replies = append(replies, s.send(o))
	}
	s.silence(stall).lasts(d).ends(replies...)
}

// at does something with another server.
func (s *script) at(server byte, do func()) {
	server, s.server = s.server, server
	do()
	s.server = server
}

// park has a call wait through 20 s of an outage, with a quick one behind it.
func (s *script) park(o op) (reply func(), outage silence) {
	reply = s.send(o)
	outage = s.silence(stall).lasts(4 * sec)
	s.do(askAccess("/"))
	return reply, outage.lasts(16 * sec)
}

// outageWaits gives the outages' waits, and then the wait and the stalled time of each GETATTR.
func outageWaits(r *record) (text string) {
	for _, o := range r.outages {
		text += rounded(o.Wait, 100*ms) + " "
	}
	return text + "| " + r.describe(decode.KindGetAttr, func(ev *told) string { return rounded(ev.Wait, 100*ms) + "+" + rounded(ev.Stalled, 100*ms) })
}

func TestAnOutageHasTheWaitOfItsCalls(t *testing.T) {
	f := getAttr("f")
	checkRules(t, outageWaits, []rule{
		{"a silence of 3 s is one", "3s | 0s+3s", "| 2.9s+0s", func(s *script) { s.hang(pick(s, 3000*ms, 2900*ms), f) }},
		{"so is any time without a connection", "1s | ", "| ", func(s *script) {
			s.tell(pick(s, exchange.Disconnected, exchange.DataResent), s.now-int64(sec), s.now, 0)
		}},
		{"or with SYNs that have no answer", "1s | ", "| ", func(s *script) {
			s.tell(pick(s, exchange.SYNsIgnored, exchange.DataResent), s.now-int64(sec), s.now, 0)
		}},
		{"or with a refusal", "1s | ", "| ", func(s *script) { s.tell(pick(s, exchange.Refused, 0), s.now-int64(sec), s.now, 0) }},
		{"one that is taken back is none", "| 4s+0s", "4s | 0s+4s", func(s *script) {
			reply := s.send(f)
			outage := s.silence(stall).lasts(4 * sec)
			outage.signs = pick(s, 0, stall)
			outage.ends(reply)
		}},
		{"a call keeps the time before and after", "4s | 3s+4s", "4s | 1s+4s", func(s *script) {
			reply := s.send(f)
			s.sleep(sec)
			s.silence(stall).lasts(4 * sec).ends()
			s.sleep(pick(s, 2*sec, 0))
			reply()
		}},
		{"a call to another server shares the time", "2s | 2s+0s", "4s | 0s+4s", func(s *script) {
			var reply func()
			s.at(pick[byte](s, secondServer, 1), func() { reply = s.send(f) })
			s.silence(stall).lasts(4 * sec).ends(reply)
		}},
		{"a call that is answered within 300 ms was not held up", "3.9s | 100ms+0s", "4s | 0s+300ms", func(s *script) {
			stuck := s.send(askAccess("/"))
			outage := s.silence(stall).lasts(3 * sec)
			reply := s.send(f)
			outage.lasts(pick(s, 200*ms, 300*ms))
			reply()
			outage.lasts(pick(s, 800*ms, 700*ms)).ends(stuck)
		}},
		{"one that the end sets free was", "4.2s | 0s+200ms", "4s | 200ms+0s", func(s *script) {
			stuck := s.send(askAccess("/"))
			outage := s.silence(stall).lasts(4 * sec)
			if s.nearMiss {
				outage.ends(stuck)
			}
			reply := s.send(f)
			s.sleep(200 * ms)
			pick(s, func() { outage.ends(stuck, reply) }, reply)()
		}},
		{"a callback is not held up", "4s | 0s+0s", "4s | 0s+4s", func(s *script) {
			if !s.nearMiss {
				s.header.Program, s.client, s.server = callbackProgram, s.server, s.client
			}
			reply := s.send(f)
			s.client, s.server = 11, 1
			s.silence(stall).lasts(4 * sec).ends(reply)
		}},
		{"a call that is given up was held up until then", "4s | 0s+4s", "4s | 0s+0s", func(s *script) {
			s.send(f)
			s.silence(stall).lasts(4 * sec).ends(func() {
				s.apply(exchange.Message{Kind: exchange.NoReply, Slot: s.slots, Outcome: pick(s, exchange.Unanswered, exchange.ReplyLost)}, nil)
			})
		}},
		{"each of two outages has its own time", "4s 5s | 1s+9s", "4s 5s | 0s+9s", func(s *script) {
			reply := s.send(f)
			s.silence(stall).lasts(4 * sec).ends()
			s.sleep(pick(s, sec, 0))
			s.silence(stall).lasts(5 * sec).ends(reply)
		}},
		{"an earlier one takes nothing from a call", "4s 5s | 0s+5s", "5s | 0s+5s", func(s *script) {
			s.hang(pick(s, 4*sec, 0), askAccess("/"))
			s.sleep(sec)
			s.hang(5*sec, f)
		}},
		{"the end of the capture ends one", "4s | 0s+0s", "| 0s+0s", func(s *script) {
			s.send(f)
			s.silence(stall).lasts(pick(s, 4*sec, 2*sec))
		}},
		{"a parked call that outlasts its outage has the time after it", "20s | 2s+20s", "20s | 0s+20s", func(s *script) {
			reply, outage := s.park(f)
			outage.ends()
			s.sleep(pick(s, 2*sec, 0))
			reply()
		}},
		{"it has none of the next outage", "20s 5s | 1s+25s", "20s | 6s+20s", func(s *script) {
			reply, outage := s.park(f)
			outage.ends()
			s.sleep(sec)
			pick(s, func() { s.silence(stall).lasts(5 * sec).ends(reply) }, func() { s.sleep(5 * sec); reply() })()
		}},
		{"a call just after the end is not held up by late news", "20s | 0s+20s 400ms+0s", "20.5s | 0s+20.5s 0s+400ms", func(s *script) {
			reply, outage := s.park(f)
			next := func() {
				reply := s.send(f)
				s.sleep(400 * ms)
				reply()
				s.sleep(100 * ms)
			}
			pick(s, func() { outage.ends(reply, next) }, func() { next(); outage.ends(reply) })()
		}},
	}, func(s *script) { s.options.Paths = false })
}

func TestACommitMayTakeAsLongAsASlowDisk(t *testing.T) {
	checkRules(t, func(r *record) string { return fmt.Sprint(len(r.outages)) }, []rule{
		{"50 MB add 5 s", "0", "1", func(s *script) { s.hang(pick(s, 7900*ms, 8000*ms), commit()) }},
		{"they excuse only a stall", "1", "0", func(s *script) {
			reply := s.send(commit())
			s.silence(pick(s, exchange.ProbesIgnored, stall)).lasts(4 * sec).ends(reply)
		}},
		{"they excuse no later silence", "1", "0", func(s *script) {
			s.hang(4*sec, commit())
			s.hang(pick(s, 4*sec, 2*sec), getAttr("f"))
		}},
		{"nor that of another server", "1", "0", func(s *script) {
			s.send(commit())
			s.at(pick[byte](s, secondServer, 1), func() { s.hang(4*sec, getAttr("f")) })
		}},
		{"nor one after the COMMIT's reply", "1", "0", func(s *script) {
			reply := s.send(commit())
			pick(s, reply, func() {})()
			s.hang(4*sec, getAttr("f"))
		}},
		{"nor one of a call that took over the COMMIT's slot", "1", "1", func(s *script) {
			s.do(commit())
			s.slots -= pick[uint32](s, 1, 0)
			s.hang(4*sec, getAttr("f"))
		}},
		{"nor one that began 300 ms before the COMMIT", "1", "0", func(s *script) {
			reply := s.send(getAttr("g"))
			outage := s.silence(stall).lasts(pick(s, 300*ms, 290*ms))
			committed := s.send(commit())
			outage.lasts(4*sec).ends(reply, committed)
		}},
	}, func(s *script) { s.do(write(0).at(0, 50_000_000)) })
}

func TestAHungCallIsParked(t *testing.T) {
	f := getAttr("f")
	quickWasTold := each(decode.KindAccess, func(ev *told) string { return rounded(ev.at-ev.Start, sec) })
	behind := func(s *script, server byte, first func()) {
		first()
		var outage silence
		s.at(server, func() { outage = s.silence(stall).lasts(4 * sec) })
		s.do(askAccess("/"))
		s.at(server, func() { outage.lasts(26 * sec) })
	}
	checkRules(t, quickWasTold, []rule{
		{"it holds others back for 15 s if an outage explains it", "11s", "26s", func(s *script) {
			behind(s, pick[byte](s, 1, secondServer), func() { s.send(f) })
		}},
		{"so does the flush that it is part of", "11s", "26s", func(s *script) {
			behind(s, 1, func() {
				s.do(pick(s, write(0), lock(0, 1).status(decode.Blocked)))
				s.send(write(1))
			})
		}},
		{"it does so though the latest call is always in flight", "11s", "26s", func(s *script) {
			s.send(f)
			outage := s.silence(stall).lasts(4 * sec)
			s.do(askAccess("/"))
			s.send(f)
			pick(s, func(d time.Duration) { outage.lasts(d) }, func(d time.Duration) { outage.ends(); s.sleep(d) })(26 * sec)
		}},
	}, func(s *script) { s.options.Paths = false })

	checkRules(t, each(decode.KindGetAttr, func(ev *told) string { return rounded(ev.at-ev.Start, sec) }), []rule{
		{"it is told once it has its reply, though the outage goes on", "20s", "30s", func(s *script) {
			reply, outage := s.park(f)
			pick(s, reply, func() {})()
			outage.lasts(10 * sec).ends(reply)
		}},
		{"an earlier outage does not delay that", "20s", "30s", func(s *script) {
			s.hang(4*sec, askAccess("/"))
			s.sleep(sec)
			reply, outage := s.park(f)
			pick(s, reply, func() {})()
			outage.lasts(10 * sec).ends(reply)
		}},
	})
	checkRules(t, func(r *record) string { return fmt.Sprint(r.losses.DecidedEarly) }, []rule{
		{"its flush's cause is no loss to a limit", "0", "0", func(s *script) { s.park(pick(s, write(0), f)) }},
	})

	first := func(r *record) string {
		ev := &r.events[0]
		return fmt.Sprint(ev.Status, " ", faultNames[ev.Fault], " ", rounded(ev.Until-ev.End, sec), " ", ev.Run)
	}
	checkRules(t, first, []rule{
		{"it keeps its reply, and waits for its retry", "GRACE - 5s 1", "GRACE - 0s 1", func(s *script) {
			reply, outage := s.park(f.status(decode.Grace))
			outage.ends(reply)
			s.sleep(5 * sec)
			s.do(getAttr(pick(s, "f", "g")))
		}},
		{"its client may mend its failure", "STALE - 0s 1", "STALE stale 0s 1", func(s *script) {
			reply, outage := s.park(f.status(decode.Stale))
			outage.ends(reply)
			s.do(pick(s, lookUp("f"), getAttr("g")))
		}},
	})
	checkRules(t, last(func(ev *told) string { return fmt.Sprint(ev.Run) }), []rule{
		{"its run lasts as long as it waits", "1", "1", func(s *script) {
			_, outage := s.park(f)
			outage.lasts(pick(s, 0, 5*sec))
			s.do(f)
			outage.lasts(sec)
		}},
		{"an outage that is taken back is in no run", "1", "2", func(s *script) {
			outage := s.silence(stall).lasts(4 * sec)
			outage.signs = pick(s, 0, stall)
			outage.ends()
			s.sleep(2 * sec)
			s.do(f)
		}},
		{"its run lasts until 2 s after its reply", "1", "2", func(s *script) {
			reply, outage := s.park(f)
			outage.ends(reply)
			s.sleep(pick(s, 1990*ms, 2*sec))
			s.do(f)
		}},
	})
	checkRules(t, each(decode.KindWrite, cause), []rule{
		{"with nothing behind it, its flush keeps its hindsight", "sync sync", "close close", func(s *script) {
			if s.nearMiss {
				reply, outage := s.park(stableWrite(0))
				outage.ends(reply)
			} else {
				s.hang(20*sec, stableWrite(0))
			}
			s.do(stableWrite(1))
		}},
	})
}

func TestWhatAnOutageTakesFromACall(t *testing.T) {
	checkRules(t, func(r *record) string {
		ev := &r.events[0]
		marks := marked(map[event.Marks]string{event.Interrupted: "interrupted", event.TCPResent: "resent"})(ev)
		return fmt.Sprint(marks, " ", rounded(ev.Served.Nanos(), sec), " ", rounded(ev.Flush.Stalled, sec))
	}, []rule{
		{"it takes the server's time and TCP's troubles", "interrupted 0s 0s", "resent 2s 0s", func(s *script) {
			s.hang(pick(s, 4*sec, 2*sec), getAttr("f"))
		}},
		{"a flush loses the time that any of its calls did", "resent 2s 4s", "resent 2s 0s", func(s *script) {
			s.do(write(0))
			s.hang(4*sec, pick(s, commit(), getAttr("g")))
		}},
	}, func(s *script) {
		s.apart(prompt(10), prompt(5000))
		s.flags, s.passage.Held = exchange.TCPResent, 2_000_000
	})
}

// heldUp gives each outage's counts of calls and files, and its first paths. A call with no reply has a question mark.
func heldUp(outages []event.Outage) string {
	var words []string
	for _, o := range outages {
		words = append(words, fmt.Sprint(o.Calls, "/", o.Files))
		for _, call := range o.HeldUp[:min(len(o.HeldUp), 2)] {
			words = append(words, call.Path+map[exchange.Outcome]string{exchange.Unanswered: "?"}[call.Outcome])
		}
	}
	return strings.Join(words, " ")
}

func TestWhichCallsAnOutageLists(t *testing.T) {
	f, g := getAttr("f"), getAttr("g")
	lostReply := func(s *script, signs exchange.Signs, pause time.Duration) {
		s.sleep(sec)
		s.do(f)
		s.sleep(pause)
		s.silence(signs).lasts(4 * sec).ends()
	}
	checkRules(t, func(r *record) string { return heldUp(r.outages) }, []rule{
		{"a file counts once", "2/1 /f /f", "2/2 /f /g", func(s *script) { s.hang(4*sec, f, pick(s, f, g)) }},
		{"a callback is none of them", "1/1 /f", "2/1 /f /f", func(s *script) {
			if !s.nearMiss {
				s.header.Program, s.client, s.server = callbackProgram, s.server, s.client
			}
			reply := s.send(f)
			s.header.Program, s.client, s.server = decode.NFS, 11, 1
			s.hang(4*sec, f)
			reply()
		}},
		{"nor is a call that only waits for its retry", "0/0", "1/1 /f", func(s *script) {
			reply := s.send(f.status(decode.Grace))
			pick(s, reply, func() {})()
			s.silence(stall).lasts(4 * sec).ends(reply)
			s.do(f)
		}},
		{"a call may have none", "1/0 ", "1/1 /f", func(s *script) { s.hang(4*sec, pick(s, putFH(), f)) }},
		{"a parked call counts once in each, with no reply so far", "1/1 /f? 1/1 /f?", "1/1 /f?", func(s *script) {
			reply, outage := s.park(f)
			outage.ends()
			pick(s, func() { s.silence(stall).lasts(4 * sec).ends(reply) }, reply)()
		}},
		{"a reply that the server resends has not arrived", "1/1 /f?", "0/0", func(s *script) {
			lostReply(s, pick(s, resentToUs, exchange.DataResent|exchange.ToServer), 0)
		}},
		{"data that never passed is not that reply", "0/0", "1/1 /f?", func(s *script) {
			lostReply(s, pick(s, exchange.DataMissing|exchange.ToClient, resentToUs), 0)
		}},
		{"it came within 300 ms of the silence", "1/1 /f?", "0/0", func(s *script) { lostReply(s, resentToUs, pick(s, 300*ms, 310*ms)) }},
		{"it came before the silence", "0/0", "1/1 /g?", func(s *script) {
			s.at(secondServer, func() { s.send(session("NULL")) }) // It holds the calls back until the outage is known.
			s.do(g)
			outage := s.silence(resentToUs).lasts(sec)
			s.doAs(pick[byte](s, 11, 12), f)
			outage.lasts(3 * sec).ends()
		}},
		{"it came from that server", "0/0", "1/1 /f?", func(s *script) {
			s.do(f)
			s.at(pick[byte](s, secondServer, 1), func() { s.silence(resentToUs).lasts(4 * sec).ends() })
		}},
		{"no other call explains the silence", "1/1 /g", "1/1 /f?", func(s *script) {
			s.do(f)
			reply := pick(s, s.send, func(...op) func() { return func() {} })(g)
			s.silence(resentToUs).lasts(4 * sec).ends(reply)
		}},
		{"its file has not been folded", "0/0", "1/1 /f?", func(s *script) {
			s.do(f)
			outage := s.silence(resentToUs).lasts(2 * sec)
			s.at(secondServer, func() {
				for n := range pick(s, 20, 0) {
					s.send(getAttr(fmt.Sprint(n)))
				}
			})
			outage.lasts(2 * sec).ends()
		}},
	}, func(s *script) {
		s.options.MaxFiles = 10
		s.do(mnt("/", "/"), lookUp("f"), lookUp("g"))
	})
	checkRules(t, func(r *record) string {
		o := &r.outages[0]
		return fmt.Sprint(o.Calls, o.Files, len(o.HeldUp))
	}, []rule{
		{"it lists 64 calls, and tells 4,096 files apart", "4097 4096 64", "63 63 63", func(s *script) {
			ops := make([]op, pick(s, 4097, 63))
			for n := range ops {
				ops[n] = getAttr(fmt.Sprint(n))
			}
			s.hang(3*sec, ops...)
		}},
	})
}

func TestTheOutagesOfThePresent(t *testing.T) {
	var seen string
	look := func(s *script) {
		list := s.model.Outages()
		seen = heldUp(list)
		for _, o := range list {
			seen += fmt.Sprint(" ", rounded(o.Budget.Total(), sec), " untold=", o.Untold, " file=", len(o.HeldUp) > 0 && o.HeldUp[0].File != 0)
		}
	}
	f := getAttr("f")
	checkRules(t, func(*record) string { return seen }, []rule{
		{"one that goes on has the calls that it holds up so far", "1/1 /f? 4s untold=true file=true", "", func(s *script) {
			s.send(f)
			s.silence(stall).lasts(pick(s, 4*sec, 2*sec))
			s.do(askAccess("/"))
			s.model.Outages()
			look(s)
		}},
		{"a parked call counts once", "1/1 /f? 20s untold=true file=true", "2/2 /f? /? 20s untold=true file=true", func(s *script) {
			s.park(f)
			pick(s, func(...op) func() { return nil }, s.send)(getAttr("/"))
			look(s)
		}},
		{"one that is taken back is gone", "", "1/1 /f? 4s untold=true file=true", func(s *script) {
			s.send(f)
			outage := s.silence(stall).lasts(4 * sec)
			s.tell(pick(s, 0, stall), outage.since, s.now, 0)
			look(s)
		}},
		{"one that has ended is news for a minute", "2/1 /f 4s untold=false file=true", "", func(s *script) {
			s.hang(4*sec, f, f)
			s.sleep(pick(s, 60*sec, 61*sec))
			look(s)
		}},
		{"it may have held up no call", "0/0 4s untold=false file=false", "1/1 /f 4s untold=false file=true", func(s *script) {
			s.hang(4*sec, pick(s, nil, []op{f})...)
			s.sleep(sec)
			look(s)
		}},
		{"once it is told, it takes no call that is met late", "1/1 /f 4s untold=false file=true", "2/1 /f /f 4s untold=true file=true", func(s *script) {
			s.hang(4*sec, f)
			end := s.now
			s.sleep(pick(s, sec, 0))
			s.now = end - int64(sec)
			reply := s.send(f)
			s.now = end
			reply()
			s.sleep(pick(s, 2*sec, 0))
			look(s)
		}},
		{"it does not keep the number of a folded file", "1/1 /f 4s untold=false file=false", "1/1 /f 4s untold=false file=true", func(s *script) {
			s.hang(4*sec, f)
			s.sleep(pick(s, 50*sec, sec))
			for n := range pick(s, 20, 0) {
				s.do(getAttr(fmt.Sprint(n)))
			}
			look(s)
		}},
	}, func(s *script) {
		s.options.MaxFiles = 10
		s.do(mnt("/", "/"), lookUp("f"))
	})
}
