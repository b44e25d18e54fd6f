package model_test

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

var faultNames = map[event.Fault]string{
	event.NoFault: "-", event.DataDropped: "dropped", event.MountRefused: "mount", event.AccessDenied: "denied",
	event.StateLost: "state", event.StaleHandle: "stale", event.SillyRename: "silly", event.OtherError: "other",
}

var statuses = func() map[string]decode.Status {
	all := map[string]decode.Status{}
	for n := range decode.Status(100) {
		for _, status := range []decode.Status{n, 10000 + n, decode.NoReply + n} {
			all[status.String()] = status
		}
	}
	return all
}()

// fails gives the operation the status of that name.
func (o op) fails(name string) op { return o.status(statuses[name]) }

func session(name string) op { return on(decode.KindSession, "").bare().called(name) }

// faultsOf names the fault of each call that failed.
func faultsOf(r *record) string {
	var words []string
	for _, ev := range r.events {
		if ev.Status.Failed() {
			words = append(words, faultNames[ev.Fault])
		}
	}
	return strings.Join(words, " ")
}

// oneOf plays one of two calls, and then the rest.
func oneOf(decided, missed op, rest ...op) func(*script) {
	return func(s *script) { s.do(append([]op{pick(s, decided, missed)}, rest...)...) }
}

// then plays a call, and then one of two.
func then(first, decided, missed op) func(*script) {
	return func(s *script) { s.do(first, pick(s, decided, missed)) }
}

// paused plays two calls with one of two pauses between them.
func paused(first op, decided, missed time.Duration, second op) func(*script) {
	return func(s *script) {
		s.do(first)
		s.sleep(pick(s, decided, missed))
		s.do(second)
	}
}

func TestWhichFailuresAreFaults(t *testing.T) {
	f, w, acl := getAttr("f"), write(0), askAccess("f").called("GETACL")
	program := func(decided decode.Program) func(*script) {
		return func(s *script) {
			s.header.Program = pick(s, decided, decode.Program(100000))
			s.do(f.fails("IO"))
		}
	}
	checkRules(t, faultsOf, []rule{
		{"those of NFS can be, and not the portmapper's", "other", "-", program(decode.NFS)},
		{"so can those of NFSACL", "other", "-", program(decode.NFSACL)},
		{"and of NLM", "other", "-", program(decode.NLM)},
		{"a ping's is not", "-", "other", func(s *script) {
			s.header.Program = decode.NFSACL
			s.do(pick(s, session("NULL"), session("PATHCONF")).fails("SYSTEM_ERR"))
		}},
		{"a lock that another holds is none", "-", "other", oneOf(lock(0, 1).fails("DENIED"), lock(0, 1).fails("DENIED_NOLOCKS"))},
		{"a lost session drops no data", "state", "dropped", oneOf(w.fails("BADSESSION"), w.fails("NOSPC"))},
		{"nor does a bad state", "state", "dropped", oneOf(w.fails("BAD_STATEID"), w.fails("STALE"))},
		{"nor a delay", "-", "dropped", oneOf(w.fails("JUKEBOX"), w.fails("ACCES"))},
		{"nor a grace period", "-", "dropped", oneOf(commit().fails("GRACE"), commit().fails("FBIG"))},
		{"nor any other request to try later", "other", "dropped", oneOf(w.fails("RECALLCONFLICT"), w.fails("NOTSUPP"))},
		{"a file that is closed may be stale", "-", "stale", oneOf(closeFile().fails("STALE"), read(0, 1).fails("STALE"))},
		{"so may a delegation's", "-", "other", oneOf(on(decode.KindReturn, "f").fails("STALE"), on(decode.KindReturn, "f").fails("IO"))},
		{"an ACL that cannot be read denies no access", "other", "denied", oneOf(acl.fails("ACCES"), f.fails("ACCES"))},
		{"a LOOKUP is a search", "-", "other", oneOf(lookUp("f").fails("NOENT"), in(decode.KindRemove, "/", "f").fails("NOENT"))},
		{"so is an OPEN", "-", "other", oneOf(open().fails("ISDIR"), open().fails("EXIST"))},
		{"a server may lack ACLs", "-", "other", oneOf(acl.fails("NOTSUPP"), acl.fails("IO"))},
		{"or an optional call", "-", "other", oneOf(read(0, 1).called("READ_PLUS").fails("NOTSUPP"), read(0, 1).called("READ").fails("NOTSUPP"))},
	})
}

func TestWhichFailuresTheClientMends(t *testing.T) {
	stale, f, g := getAttr("f").fails("STALE"), in(decode.KindLookup, "d/", "f"), in(decode.KindLookup, "d/", "g")
	wrongFlavour := f.fails("WRONGSEC")
	checkRules(t, faultsOf, []rule{
		{"it looks up the name of a stale handle", "-", "stale", then(stale, f, g)},
		{"or opens it", "-", "stale", then(stale, in(decode.KindOpen, "d/", "f"), in(decode.KindCreate, "d/", "f"))},
		{"the name may be gone", "- -", "stale other", then(stale, f.fails("NOENT"), f.fails("IO"))},
		{"so may its directory", "- -", "stale -", then(stale, lookUp("d/").fails("NOENT"), lookUp("e/").fails("NOENT"))},
		{"any name will do for a file with none", "-", "stale", then(getAttr("x").fails("STALE"), g, open())},
		{"a call on a name has the directory's handle", "-", "stale", then(in(decode.KindRemove, "d/", "f").fails("STALE"), lookUp("d/"), f)},
		{"it does so within a second", "-", "stale", paused(stale, sec, sec+ms, f)},
		{"that holds too behind an unanswered call", "-", "stale", func(s *script) {
			s.send(getAttr("g"))
			paused(stale, sec, sec+ms, f)(s)
		}},
		{"it does so after the reply", "stale", "-", func(s *script) {
			reply := pick(s, s.send, func(o ...op) func() { return func() { s.do(o...) } })(f)
			s.do(stale)
			reply()
		}},
		{"and at that server", "stale", "-", func(s *script) {
			s.do(stale)
			s.at(pick[byte](s, secondServer, 1), func() { s.do(f) })
		}},
		{"a READ has no path to walk again", "stale", "-", oneOf(read(0, 1).fails("STALE"), stale, f)},
		{"nor has a lock", "stale", "-", oneOf(lock(0, 1).fails("STALE"), stale, f)},
		{"nor an unlock", "stale", "-", oneOf(unlock(0, 1).fails("STALE"), stale, f)},
		{"it mends no other error so", "other", "-", oneOf(getAttr("f").fails("IO"), stale, f)},
		{"64 failures can wait at once", strings.Repeat("- ", 63) + "-", "stale " + strings.Repeat("- ", 63) + "-", func(s *script) {
			s.repeat(pick(s, 64, 65), stale)
			s.do(f)
		}},
		{"it asks for a name again with another flavour", "-", "other", then(wrongFlavour, f, g)},
		{"that must succeed", "other denied", "- -", func(s *script) {
			s.do(wrongFlavour, pick(s, f.fails("ACCES"), wrongFlavour))
			s.do(pick(s, g, f))
		}},
		{"asking which flavour is not yet that", "other", "-", then(wrongFlavour, in(decode.KindSession, "d/", "f"), f)},
		{"the way to its directory is not that", "other", "-", then(wrongFlavour, lookUp("d/"), f)},
		{"it follows a referral", "-", "other", oneOf(f.fails("MOVED"), f.fails("IO"), f)},
		{"but only from a name", "other", "-", oneOf(getAttr("f").fails("MOVED"), f.fails("MOVED"), getAttr("f"), f)},
	}, func(s *script) { s.do(lookUp("d/"), f) })
}

func TestWhichFailuresRefuseAMount(t *testing.T) {
	root, missing, denied := mnt("/", "/").called("PUTROOTFH"), lookUp("e/").fails("NOENT"), lookUp("e/").fails("ACCES")
	exchangeID, leave, work := session("EXCHANGE_ID"), session("DESTROY_SESSION"), read(0, 1)
	oldMinor := exchangeID.fails("MINOR_VERS_MISMATCH")
	mount3 := func(s *script, o op) {
		header := s.header
		s.header = decode.Header{Program: decode.Mount, Version: 3}
		s.do(o.called("MNT"))
		s.header = header
	}
	noPort := func(s *script) {
		header := s.header
		s.header = decode.Header{Program: decode.Portmap, Version: 2}
		s.do(session("SEQUENCE").fails("PROG_UNAVAIL"))
		s.header = header
	}
	checkRules(t, faultsOf, []rule{
		{"a MNT that fails does", "mount", "-", func(s *script) {
			mount3(s, mnt("/e", "/").fails("ACCES"))
			mount3(s, mnt(pick(s, "/other", "/e"), "/"))
		}},
		{"no other call of that program does", "-", "mount", func(s *script) {
			s.header.Program = decode.Mount
			s.do(pick(s, session("NULL"), mnt("/e", "/")).fails("PROG_MISMATCH"))
		}},
		{"no later walk mends a MNT", "mount", "-", func(s *script) {
			pick(s, func() { mount3(s, mnt("/e", "/").fails("NOENT")) }, func() { s.do(oldMinor) })()
			s.do(root)
		}},
		{"a set-up that fails does, unless another version works", "-", "mount", then(oldMinor, exchangeID, session("SEQUENCE"))},
		{"it must work", "mount mount", "- -", func(s *script) { s.do(oldMinor, oldMinor, pick(s, leave, exchangeID)) }},
		{"within 5 s", "-", "mount", paused(oldMinor, 5*sec, 5*sec+ms, exchangeID)},
		{"another flavour mends a bad credential, but not a refusal", "-", "mount", oneOf(root.fails("AUTH_ERROR"), root.fails("PERM"), root)},
		{"a delay is no refusal", "-", "mount", oneOf(exchangeID.fails("JUKEBOX"), exchangeID.fails("INVAL"))},
		{"nor is a failure in a recovery", "state other", "mount", func(s *script) {
			s.do(session("SEQUENCE").fails(pick(s, "BADSESSION", "OK")), exchangeID.fails("INVAL"))
		}},
		{"NFSv4 may fall back to NFSv3", "-", "mount", func(s *script) {
			s.header.Version = pick[uint32](s, 4, 3)
			s.do(session("NULL").fails("PROG_MISMATCH"))
			s.header.Version = 3
			s.do(session("FSINFO"))
		}},
		{"only a mount's own call shows that", "mount", "-", func(s *script) {
			s.header.Version = 4
			s.do(oldMinor, pick(s, session("PATHCONF"), session("FSINFO")))
		}},
		{"any MNT shows that", "-", "mount mount", func(s *script) {
			s.do(lookUp("d/"), on(decode.KindSession, "d/").called("FSINFO").fails("IO"))
			mount3(s, mnt("/e", "/").fails(pick(s, "OK", "ACCES")))
		}},
		{"after a walk, it must be of that path", "-", "mount", func(s *script) {
			s.do(root, missing)
			mount3(s, mnt(pick(s, "/e/sub", "/other"), "/"))
		}},
		{"a walk from the root that fails does", "mount", "-", oneOf(root, getAttr("/"), missing)},
		{"a MNT begins no walk", "-", "mount", func(s *script) {
			pick(s, func() { mount3(s, mnt("/", "/")) }, func() { s.do(root) })()
			s.do(missing)
		}},
		{"nor does a recovery", "state -", "mount", func(s *script) {
			s.do(session("SEQUENCE").fails(pick(s, "BADSESSION", "OK")), root, missing)
		}},
		{"a walk pauses for under 2 s", "mount", "-", paused(root, 1990*ms, 2*sec, missing)},
		{"each step prolongs it", "mount", "-", func(s *script) {
			paused(root, 1500*ms, 2*sec, getAttr("/"))(s)
			s.sleep(sec)
			s.do(missing)
		}},
		{"it stays on one server", "-", "mount", func(s *script) {
			s.do(root)
			s.at(pick[byte](s, secondServer, 1), func() { s.do(missing) })
		}},
		{"it touches only directories", "mount", "-", between(root, getAttr("/"), getAttr("f"), missing)},
		{"it checks their access, and does not list them", "mount", "-", between(root, askAccess("/"), on(decode.KindReadDir, "/"), missing)},
		{"a refusal may hide that one is", "denied mount", "-", between(root, getAttr("x").fails("ACCES"), getAttr("x"), missing)},
		{"it may ask about the server", "mount", "denied", between(root, session("SECINFO"), work, denied)},
		{"only a LOOKUP ends it", "denied", "mount", then(root, askAccess("/").fails("ACCES"), denied)},
		{"or one that starts at the root", "mount", "-", func(s *script) {
			s.do(pick(s, root, getAttr("/")), mnt("/e", "e/").called("LOOKUP").fails("NOENT"))
		}},
		{"work after it shows a program's failure", "denied", "mount", func(s *script) { s.do(root, denied, pick(s, work, session("SEQUENCE"))) }},
		{"so its next search is one too", "- -", "- mount", func(s *script) { s.do(root, missing, missing, pick(s, session("SEQUENCE"), leave)) }},
		{"a walk may need another flavour", "-", "mount", func(s *script) { s.do(root, lookUp("e/").fails("WRONGSEC"), pick(s, lookUp("e/"), leave)) }},
		{"with a mount already, a search is a program's", "-", "mount", func(s *script) { s.do(work, root, pick(s, missing, denied)) }},
		{"a first mount's search is a program's too, unless the client hangs up", "-", "mount", func(s *script) {
			s.do(session("SETCLIENTID_CONFIRM"), root, missing)
			s.apply(exchange.Message{Kind: pick(s, exchange.Tick, exchange.Hangup)}, nil)
		}},
		{"it must be on that server", "-", "mount", func(s *script) {
			s.do(session("CREATE_SESSION"), root, missing)
			s.at(pick(s, s.server+1, s.server), func() { s.apply(exchange.Message{Kind: exchange.Hangup}, nil) })
		}},
		{"a hang-up makes no other failure a mount's", "stale", "stale", func(s *script) {
			s.do(getAttr("f").fails("STALE"))
			s.apply(exchange.Message{Kind: pick(s, exchange.Tick, exchange.Hangup)}, nil)
		}},
		{"a first mount walks within 2 s of its client ID", "-", "mount", func(s *script) {
			paused(session("CREATE_SESSION"), 1990*ms, 2*sec, root)(s)
			s.do(missing)
		}},
		{"a port that is not registered does, unless NFS then answers", "mount", "-", func(s *script) {
			noPort(s)
			s.at(pick(s, s.server+1, s.server), func() { s.do(exchangeID) })
		}},
		{"or has answered before", "-", "mount", func(s *script) {
			s.do(pick(s, work, exchangeID))
			noPort(s)
		}},
		{"a walk that failed is no such answer, unless work follows it", "mount mount", "denied -", func(s *script) {
			s.do(root, denied, pick(s, session("SEQUENCE"), work))
			noPort(s)
		}},
		{"nor is the portmapper's answer to a ping", "mount", "-", func(s *script) {
			noPort(s)
			s.header.Program = pick(s, decode.Portmap, decode.NFS)
			s.do(session("NULL"))
		}},
		{"unless the client starts afresh", "mount", "-", func(s *script) { s.do(work, root, missing, pick(s, root, work)) }},
	})
}

func TestWhatExplainsAFault(t *testing.T) {
	owned := func(o op, uid uint32) op {
		o.Attr.HasOwner, o.Attr.UID = true, uid
		return o
	}
	details := last(func(ev *told) string {
		d := ev.Details
		if d == nil {
			return "none"
		}
		return strings.Join(strings.Fields(fmt.Sprintln(faultNames[ev.Fault], d.Path, d.OwnerOf, d.UID, d.SillyName, d.FormerName)), " ")
	})
	hide, rmdir := in(decode.KindRename, "d/", "f").to("d/", ".nfs0001"), in(decode.KindRemove, "/", "d/")
	checkRules(t, details, []rule{
		{"a search has none", "none", "other /g 0", oneOf(lookUp("g").fails("NOENT"), lookUp("g").fails("IO"))},
		{"only a denial has the owner", "denied /d/f /d/f 2", "other /d/f 0", oneOf(read(0, 1).fails("ACCES"), read(0, 1).fails("IO"))},
		{"it may be unknown", "denied / 0", "denied /d /d 1", oneOf(getAttr("/").fails("ACCES"), getAttr("d/").fails("ACCES"))},
		{"it is the latest that was given", "denied /d/f /d/f 1", "denied /d/f /d/f 2", oneOf(owned(getAttr("f"), 1), getAttr("f"), read(0, 1).fails("ACCES"))},
		{"the directory guards a name, and the file an OPEN", "denied /d/f /d 1", "denied /d/f /d/f 2",
			oneOf(in(decode.KindLookup, "d/", "f").fails("ACCES"), in(decode.KindOpen, "d/", "f").fails("ACCES"))},
		{"the directory guards an unknown file only if the OPEN may create it", "denied /d/g /d 1", "denied /d/g 0", func(s *script) {
			open := in(decode.KindOpen, "d/", "g").fails("ACCES")
			open.Flags = pick(s, decode.Creates, 0)
			s.do(open)
		}},
		{"a known file guards itself even then", "denied /d/f /d/f 2", "denied /d/g /d 1", func(s *script) {
			s.do(in(decode.KindOpen, "d/", pick(s, "f", "g")).with(decode.Creates).fails("ACCES"))
		}},
		{"so does one that is opened by its handle", "denied /d/f /d/f 2", "denied /d/g 0",
			oneOf(on(decode.KindOpen, "f").fails("ACCES"), in(decode.KindOpen, "d/", "g").fails("ACCES"))},
		{"a silly name keeps a directory", "silly /d 0 .nfs0001 f", "other /d 0", oneOf(hide, hide.to("d/", "g"), rmdir.fails("NOTEMPTY"))},
		{"it explains no other error", "other /d 0", "silly /d 0 .nfs0001 f", then(hide, rmdir.fails("IO"), rmdir.fails("NOTEMPTY"))},
		{"nor that of an unknown directory beside it", "other /d/sub 0", "silly /d 0 .nfs0001 f",
			then(hide, in(decode.KindRemove, "d/", "sub/").fails("NOTEMPTY"), rmdir.fails("NOTEMPTY"))},
	}, func(s *script) {
		s.do(mnt("/", "/"), owned(lookUp("d/"), 1), owned(in(decode.KindLookup, "d/", "f"), 2))
	})
}

func TestWhatElseAFailureShows(t *testing.T) {
	denied := getAttr("f").fails("ACCES")
	checkRules(t, last(func(ev *told) string {
		return fmt.Sprint(ev.Details != nil && ev.Details.AllGroups, ev.Is(event.HighPort))
	}), []rule{
		{"a credential has room for 16 groups", "true false", "false false", func(s *script) {
			s.header.Groups = pick[uint8](s, 16, 15)
			s.do(denied)
		}},
		{"a port may be unprivileged", "false true", "false false", func(s *script) {
			s.flags = pick(s, exchange.HighPort, 0)
			s.do(denied)
		}},
	})
	checkRules(t, faultsOf, []rule{
		{"that of a callback is no fault", "-", "denied", func(s *script) {
			s.header = pick(s, decode.Header{Program: decode.NLM, Version: 4, Procedure: 5}, s.header)
			s.do(denied)
		}},
	})
	checkRules(t, last(func(ev *told) string { return fmt.Sprint(ev.Saved != 0) }), []rule{
		{"no mount option would have spared it", "false", "true", func(s *script) {
			s.try("nocto")
			s.do(lookUp("f"), pick(s, denied, getAttr("f")))
		}},
	})
	checkRules(t, each(decode.KindGetAttr, func(ev *told) string { return rounded(ev.at-ev.Start, sec) }), []rule{
		{"a doubt holds it back no longer than it lasts", "1s", "0s", func(s *script) {
			s.options.Paths = false
			s.do(pick(s, getAttr("f").fails("STALE"), getAttr("f")))
			s.sleep(3 * sec)
		}},
	})
}

// decoded is the one operation of an NFSv4.1 COMPOUND, for what only package decode can set.
func decoded(tb testing.TB, number uint32, arguments, results []uint32) op {
	tb.Helper()
	words := func(head, rest []uint32) (record []byte) {
		for _, word := range append(head, rest...) {
			record = binary.BigEndian.AppendUint32(record, word)
		}
		return record
	}
	var call decode.Call
	if err := call.Decode(words([]uint32{1, 0, 2, uint32(decode.NFS), 4, 1, 0, 0, 0, 0, 0, 1, 1, number}, arguments)); err != nil {
		tb.Fatal(err)
	}
	asked := *call.Main()
	_ = call.DecodeReply(words([]uint32{1, 1, 0, 0, 0, 0, 0, 0, 1, number, 0}, results)) // The results may be left out.
	return op{*call.Main(), func(o *decode.Op) { *o = asked }}
}

func TestStateRecovery(t *testing.T) {
	lost, create, test := session("SEQUENCE").fails("BADSESSION"), session("CREATE_SESSION"), session("TEST_STATEID")
	checkRules(t, last(func(ev *told) string { return fmt.Sprint(ev.Step == event.StepRecover, " ", faultNames[ev.Fault]) }), []rule{
		{"a test of states is one", "true -", "false -", oneOf(test, create)},
		{"so is a renewal that finds the session lost", "true state", "false other", oneOf(lost, lost.fails("IO"))},
		{"a program's call keeps its step", "false state", "true state", oneOf(getAttr("f").fails("BADSESSION"), lost)},
		{"so does a delegation's return", "false state", "true state", oneOf(on(decode.KindReturn, "f").fails("EXPIRED"), lost)},
		{"a client that is leaving needs no session", "false -", "true state", oneOf(lost.called("DESTROY_SESSION"), lost)},
		{"nor a client ID", "false -", "true state", oneOf(lost.called("DESTROY_CLIENTID"), lost)},
		{"a lost state begins one", "true -", "false -", oneOf(write(0).fails("EXPIRED"), write(0).fails("IO"), create)},
		{"it has only some calls", "true -", "false -", then(lost, create, session("SEQUENCE"))},
		{"they come within 5 s of each other", "true -", "false -", paused(test, 4990*ms, 5*sec, create)},
		{"and go to one server", "false -", "true -", func(s *script) {
			s.do(lost)
			s.at(pick[byte](s, secondServer, 1), func() { s.do(create) })
		}},
	})
	across := func(decided, missed op) func(*script) {
		return func(s *script) {
			s.do(lost, pick(s, decided, missed))
			s.sleep(2 * sec)
			s.do(create)
		}
	}
	checkRules(t, func(r *record) string { return rounded(r.events[0].Wait, sec) }, []rule{
		{"the client waits from one step to the next", "4s", "0s", paused(test, 4*sec, 6*sec, test)},
		{"it does not if its programs work meanwhile", "0s", "2s", across(read(0, 1), session("SEQUENCE"))},
		{"an OPEN or a lock may be a reclaim", "2s", "2s", across(open(), lock(0, 1))},
		{"a call that was in flight shows nothing", "2s", "2s", func(s *script) {
			failed, worked := s.send(lost), s.send(read(0, 1))
			s.sleep(ms)
			failed()
			pick(s, worked, func() {})()
			s.sleep(2 * sec)
			s.do(create)
		}},
	})

	const exchangeID, testStateID = 42, 55
	claim := func(name uint32) op { return decoded(t, exchangeID, []uint32{0, 0, 4, name, 0, 0, 0}, nil) }
	tested := func(first, second uint32) op { return decoded(t, testStateID, []uint32{0}, []uint32{2, first, second}) }
	const abcd, abce, expired, bad = 0x61626364, 0x61626365, 10011, 10025
	checkRules(t, func(r *record) string {
		d := r.events[len(r.events)-1].Details
		if d == nil {
			return "none"
		}
		return fmt.Sprintf("%q %t %s", d.ClientOwner, d.Rival != 0, d.Tested)
	}, []rule{
		{"a recovery names the client's owner", `"abcd" false OK`, "none", oneOf(lost, create, claim(abcd), claim(abcd))},
		{"another client may use the same", `"abcd" true OK`, "none", func(s *script) {
			s.doAs(12, claim(pick[uint32](s, abcd, abce)))
			s.do(claim(abcd))
		}},
		{"other calls have no owner", "none", `"abcd" false OK`, then(lost, create, claim(abcd))},
		{"a test gives the first bad state", `"" false EXPIRED`, `"" false BAD_STATEID`, oneOf(tested(expired, bad), tested(0, bad))},
	})
}
