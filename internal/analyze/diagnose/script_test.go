package diagnose_test

import (
	"cmp"
	"fmt"
	"net/netip"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// Times are in nanoseconds, as in events.
const (
	us     = 1000
	ms     = 1000 * us
	second = 1000 * ms
	minute = 60 * second

	origin = 1_700_000_000 * second // when a script begins
)

// catalog names host 1 192.0.2.1, and file 1 /export/f1.
type catalog struct{ event.Catalog }

const viewsPerClient = 1000

func viewOf(client event.HostID, file event.FileID) event.ViewID {
	if file == 0 {
		return 0
	}
	return event.ViewID(client)*viewsPerClient + event.ViewID(file)
}

func (catalog) View(id event.ViewID) (event.HostID, event.FileID) {
	return event.HostID(id / viewsPerClient), event.FileID(id % viewsPerClient)
}

func (catalog) Path(id event.FileID) string { return fmt.Sprint("/export/f", id) }

func (catalog) Host(id event.HostID) netip.Addr {
	if id == 0 {
		return netip.Addr{}
	}
	return host(byte(id))
}

func (c catalog) Client(id event.HostID) event.Client { return event.Client{Addr: c.Host(id)} }

func client(n byte) event.Client { return event.Client{Addr: host(n)} }

func host(n byte) netip.Addr { return netip.AddrFrom4([4]byte{192, 0, 2, n}) }

// script tells a sink of events that are made by hand. Each begins when the one before it is over.
type script struct {
	sink  event.Sink
	now   int64
	frame uint64
}

type step interface{ play(s *script) }

// steps are played in turn.
type steps []step

func (all steps) play(s *script) {
	for _, each := range all {
		each.play(s)
	}
}

func (all steps) tell(sink event.Sink) { all.play(&script{sink: sink, now: origin}) }

func repeat(n int, round ...step) (all steps) {
	for range n {
		all = append(all, round...)
	}
	return all
}

// pause moves the clock, which a negative one sets back.
type pause int64

func (p pause) play(s *script) { s.now += int64(p) }

// fold makes the model forget a file that client 1 has used.
type fold event.FileID

func (f fold) play(s *script) {
	s.sink.Fold(&event.Folding{File: event.FileID(f), Views: []event.ViewID{viewOf(1, event.FileID(f))}})
}

// outage is a time in which client 1 gets nothing from server 9. Unless it has signs, it only has no connection.
type outage struct {
	length                int64
	serverClosed, ongoing bool
	signs                 exchange.Signs
	client, server, home  event.HostID
	frame                 uint64
	size                  uint32
	tries                 uint8
	held                  calls
}

func (o outage) play(s *script) {
	end := s.now + o.length
	e := event.Outage{
		Span: event.Span{Start: s.now, End: end, Until: end, Wait: o.length, Client: cmp.Or(o.client, 1), Server: cmp.Or(o.server, 9), Run: 1, Waited: true},
		Home: o.home, Signs: cmp.Or(o.signs, exchange.Disconnected), Frame: o.frame, Size: o.size, Tries: o.tries, ServerClosed: o.serverClosed, Ongoing: o.ongoing,
	}
	e.Budget[e.Party()] = o.length
	for n := range o.held.count {
		s.frame++
		h := event.HeldUp{Call: o.held.Call}
		h.Frame, h.XID = s.frame, 0x100+uint32(s.frame)
		if h.File != 0 {
			h.File += event.FileID(n % o.held.files)
			h.Path = catalog{}.Path(h.File)
			e.Files = uint64(min(n+1, o.held.files))
		}
		e.Calls++
		e.HeldUp = append(e.HeldUp, h)
	}
	s.sink.Outage(&e)
	s.now = end
}

func (o outage) with(change func(o *outage)) outage {
	change(&o)
	return o
}

func (o outage) lasting(t int64) outage          { return o.with(func(o *outage) { o.length = t }) }
func (o outage) showing(s exchange.Signs) outage { return o.with(func(o *outage) { o.signs |= s }) }
func (o outage) by(id event.HostID) outage       { return o.with(func(o *outage) { o.client = id }) }
func (o outage) from(id event.HostID) outage     { return o.with(func(o *outage) { o.server = id }) }
func (o outage) of(id event.HostID) outage       { return o.with(func(o *outage) { o.home = id }) }
func (o outage) holding(c calls) outage          { return o.with(func(o *outage) { o.held = c }) }
func (o outage) going() outage                   { return o.with(func(o *outage) { o.ongoing = true }) }

// at plays a step so long after the script began.
type at struct {
	after int64
	step  step
}

func (a at) play(s *script) {
	s.now = origin + a.after
	a.step.play(s)
}

// calls are some like calls. Each method returns a changed copy.
type calls struct {
	event.Call
	count, files  int
	latency, held int64
	sharers       int64
	details       event.Details
	harmless      bool
}

// call is one NFS call by client 1 on file 1, which takes 1 ms and succeeds. Nothing shows where that time goes.
func call(kind decode.Kind) calls {
	span := event.Span{Client: 1, Server: 9, Run: 1}
	return calls{Call: event.Call{Span: span, Program: decode.NFS, Kind: kind, File: 1, Marks: event.Timed}, count: 1, files: 1, latency: ms, sharers: 1}
}

var (
	getattr = call(decode.KindGetAttr)
	lookup  = call(decode.KindLookup)
	read    = call(decode.KindRead)
	write   = call(decode.KindWrite)
	commit  = call(decode.KindCommit)
	remove  = call(decode.KindRemove)

	// instant takes no time, so it only shows that the client's work goes on.
	instant = call(decode.KindOther).taking(0)
)

// otherWork is calls that belong to no pattern, so slow that a finding can stand out only by its calls.
func otherWork(n int) calls { return call(decode.KindOther).taking(10 * second).times(n) }

// otherWait is one call that belongs to no pattern, and takes so long.
func otherWait(t int64) calls { return call(decode.KindOther).taking(t) }

func (c calls) play(s *script) {
	for n := range c.count {
		s.frame++
		e := c.Call
		e.Frame = s.frame
		e.XID = 0x100 + uint32(s.frame)
		e.File += event.FileID(n % c.files)
		e.View = viewOf(e.Client, e.File)
		e.Start = s.now
		e.End = e.Start + c.latency
		e.Until = e.End + c.held
		e.Flush.End = e.End
		e.Step = stepOf(&e)
		if !c.harmless {
			e.Fault = cmp.Or(e.Fault, faultOf(&e))
		}
		if details := c.details; e.Fault != event.NoFault || details != (event.Details{}) {
			if e.File != 0 {
				details.Path = cmp.Or(details.Path, catalog{}.Path(e.File))
			}
			e.Details = &details
		}
		if e.Run != 0 && e.Cause != event.Background && e.Until > e.Start {
			e.Waited = true
			e.Wait = (e.Until - e.Start) / c.sharers
			e.InFlight = cmp.Or(e.InFlight, uint16(c.sharers))
			e.Budget = budgetOf(&e)
		}
		s.sink.Call(&e)
		s.now = e.Until
	}
}

// stepOf is the step that the model would give a call.
func stepOf(c *event.Call) event.Step {
	if c.Is(event.Recovery) {
		return event.StepRecover
	}
	if c.Flags&decode.Creates != 0 {
		return event.StepCreate
	}
	return cmp.Or(stepOfCause[c.Cause], stepOfKind[c.Kind])
}

var (
	stepOfCause = [event.Causes]event.Step{event.Close: event.StepFlushAtClose, event.Sync: event.StepSyncWrite, event.Background: event.StepWriteback}
	stepOfKind  = [256]event.Step{
		decode.KindGetAttr: event.StepRevalidate, decode.KindSetAttr: event.StepSetAttributes, decode.KindLookup: event.StepLookUp,
		decode.KindAccess: event.StepCheckAccess, decode.KindRead: event.StepRead, decode.KindReadDir: event.StepList,
		decode.KindCreate: event.StepCreate, decode.KindLink: event.StepCreate, decode.KindRemove: event.StepRemove, decode.KindRename: event.StepRename,
		decode.KindOpen: event.StepOpenClose, decode.KindClose: event.StepOpenClose, decode.KindLock: event.StepLock,
	}
)

// faultOf is the fault that the model would give a call that is no part of a mount.
func faultOf(c *event.Call) event.Fault {
	switch severity := event.SeverityOf(c.Status); {
	case severity == event.Routine, c.Status == decode.Jukebox, c.Status == decode.Grace:
		return event.NoFault
	case c.Status == decode.NoEnt && (c.Kind == decode.KindLookup || c.Kind == decode.KindOpen):
		return event.NoFault
	case severity == event.LostSession, severity == event.BadState:
		return event.StateLost
	case c.Kind == decode.KindWrite, c.Kind == decode.KindCommit:
		return event.DataDropped
	case c.Status == decode.Stale:
		return event.StaleHandle
	case severity == event.Forbidden:
		return event.AccessDenied
	}
	return event.OtherError
}

// statusNamed returns the status with a name, since few have constants.
func statusNamed(name string) decode.Status {
	for _, first := range []decode.Status{0, 10000, decode.NoReply} {
		for status := first; status < first+100; status++ {
			if status.String() == name {
				return status
			}
		}
	}
	panic("there is no status " + name)
}

// procNamed returns the NFSv4 operation with a name.
func procNamed(name string) decode.Proc {
	const first decode.Proc = 1<<31 | 1<<27 | 4<<20
	for proc := first; proc < first+100; proc++ {
		if proc.String() == name {
			return proc
		}
	}
	panic("there is no operation " + name)
}

// budgetOf divides a call's wait as the model would.
func budgetOf(c *event.Call) event.Budget {
	var parts event.Budget
	if c.Is(event.Timed) && c.Resends == 0 {
		parts[event.Server] = min(c.Served.Nanos(), c.Latency())
		if c.Link.ToServer {
			parts[event.Network] = c.Latency() - parts[event.Server]
		}
	}
	switch held := c.Until - c.End; {
	case c.Is(event.Refused) || c.Holder != 0:
		parts[event.OtherClients] += held
	case c.Postponed():
		parts[event.Server] += held
	}
	parts[event.Unknown] = c.Until - c.Start - parts.Total()
	return parts.ScaledTo(c.Wait)
}

func (c calls) with(change func(c *calls)) calls {
	change(&c)
	return c
}

func (c calls) times(n int) calls           { return c.with(func(c *calls) { c.count = n }) }
func (c calls) taking(t int64) calls        { return c.with(func(c *calls) { c.latency = t }) }
func (c calls) on(file event.FileID) calls  { return c.with(func(c *calls) { c.File = file }) }
func (c calls) by(id event.HostID) calls    { return c.with(func(c *calls) { c.Client = id }) }
func (c calls) as(kind decode.Kind) calls   { return c.with(func(c *calls) { c.Kind = kind }) }
func (c calls) cause(why event.Cause) calls { return c.with(func(c *calls) { c.Cause = why }) }
func (c calls) got(s decode.Status) calls   { return c.with(func(c *calls) { c.Status = s }) }
func (c calls) marked(m event.Marks) calls  { return c.with(func(c *calls) { c.Marks |= m }) }
func (c calls) without(m event.Marks) calls { return c.with(func(c *calls) { c.Marks &^= m }) }
func (c calls) flag(f decode.Flags) calls   { return c.with(func(c *calls) { c.Flags |= f }) }
func (c calls) bytes(n uint32) calls        { return c.with(func(c *calls) { c.Bytes = n }) }
func (c calls) aged(t int64) calls          { return c.with(func(c *calls) { c.Age = t }) }
func (c calls) resent() calls               { return c.with(func(c *calls) { c.Resends = 1 }) }
func (c calls) to(p decode.Program) calls   { return c.with(func(c *calls) { c.Program = p }) }
func (c calls) holder(h event.HostID) calls { return c.with(func(c *calls) { c.Holder = h }) }
func (c calls) securing(n uint64) calls     { return c.with(func(c *calls) { c.Secured = n }) }
func (c calls) at(offset uint64) calls      { return c.with(func(c *calls) { c.Offset = offset }) }
func (c calls) from(id event.HostID) calls  { return c.with(func(c *calls) { c.Server = id }) }
func (c calls) inRun(n uint32) calls        { return c.with(func(c *calls) { c.Run = n }) }

func (c calls) failing(status string) calls { return c.got(statusNamed(status)) }
func (c calls) named(proc string) calls     { return c.with(func(c *calls) { c.Proc = procNamed(proc) }) }
func (c calls) judged(f event.Fault) calls  { return c.with(func(c *calls) { c.Fault = f }) }
func (c calls) retried() calls              { return c.marked(event.Retried) }

func (c calls) explained(d event.Details) calls { return c.with(func(c *calls) { c.details = d }) }

// mended makes a failure one that the client mends by itself, which is no fault.
func (c calls) mended() calls { return c.with(func(c *calls) { c.harmless = true }) }

// user gives the calls a credential.
func (c calls) user(uid uint32) calls {
	return c.marked(event.HasUID).with(func(c *calls) { c.UID = uid })
}

func micros(t int64) exchange.Micros { return exchange.Micros(t / us) }

// across gives the calls a round trip, as a capture on the client shows it. Their latency is then the network's.
func (c calls) across(trip int64) calls {
	c.Link = event.Link{RoundTrip: micros(trip), Vantage: event.AtClient, ToServer: true, Confirmed: true}
	return c
}

// served makes so much of the latency the server's own time.
func (c calls) served(t int64) calls { return c.with(func(c *calls) { c.Served = micros(t) }) }

// atServer makes the calls take so long, all of it at a server that is no distance away.
func (c calls) atServer(t int64) calls { return c.across(0).taking(t).served(t) }

// These say what TCP did during each call.
func (c calls) paused(t int64) calls     { return c.with(func(c *calls) { c.TCP.Paused = micros(t) }) }
func (c calls) moving(t int64) calls     { return c.with(func(c *calls) { c.TCP.Moving = micros(t) }) }
func (c calls) loaded(t int64) calls     { return c.with(func(c *calls) { c.TCP.Loaded = micros(t) }) }
func (c calls) repaired(t int64) calls   { return c.with(func(c *calls) { c.TCP.Repair = micros(t) }) }
func (c calls) heldACK(t int64) calls    { return c.with(func(c *calls) { c.TCP.HeldACK = micros(t) }) }
func (c calls) window(n uint32) calls    { return c.with(func(c *calls) { c.TCP.Window = n }) }
func (c calls) tcpResends(n uint8) calls { return c.with(func(c *calls) { c.TCP.Resent = n }) }
func (c calls) needless(n uint8) calls   { return c.with(func(c *calls) { c.TCP.Needless = n }) }

// over spreads the calls over so many files, in turn.
func (c calls) over(files int) calls { return c.with(func(c *calls) { c.files = files }) }

// heldFor makes the caller go on waiting after the reply.
func (c calls) heldFor(t int64) calls { return c.with(func(c *calls) { c.held = t }) }

// sharedBy gives each call its share of a wait that n calls have in common.
func (c calls) sharedBy(n int64) calls { return c.with(func(c *calls) { c.sharers = n }) }

// savedBy names the alternative mount options under which the calls would not be sent.
func (c calls) savedBy(a event.Alternatives) calls { return c.with(func(c *calls) { c.Saved = a }) }

// staleUnder names those under which the cached answer would be wrong.
func (c calls) staleUnder(a event.Alternatives) calls { return c.with(func(c *calls) { c.Stale = a }) }

// These are the alternatives of diagnose.Remedies, in its order.
const (
	actimeo1 event.Alternatives = 1 << iota
	acregmin10
	acregmin30
	actimeo60
	actimeo600
	nocto
	lookupcacheAll
)
