package exchange

import "github.com/nfssniff/nfssniff/decode"

// route is all the traffic between one client and one server of NFS, from any port.
type route struct {
	tracker        *Tracker
	client, server Addr
	port           uint16 // on which the server takes NFS

	slow      slowness  // of this route
	answering slowness  // of its replies alone
	load      *slowness // of all the server's routes
	repliedAt int64
	newest    int64 // when the latest connection that carried NFS began

	attempts attempts
	found    silence // in the sweep under way
	outage   silence // the one that has been reported and has not ended, if it has any signs
	resumed  int64   // when the previous outage ended
	listed   bool    // it is in routes.troubled
}

// slowness is the slowest thing that has come to an end or moved on in one sweep's time:
// a reply, a part of a long message, or an ACK. That shows a queue that moves. Quick
// replies do not, since a server can answer them while one call hangs.
type slowness struct {
	at, took int64
	first    int64 // when the first slow thing of that sweep moved
}

// excuses reports whether something that has waited since a time is only as slow as the rest.
func (s slowness) excuses(since int64) bool { return s.at > since && s.took*outlier >= s.at-since }

func (s *slowness) add(at, took, sweptAt int64) {
	if s.at < sweptAt {
		*s = slowness{at, took, at}
	} else if took > s.took {
		s.at, s.took = at, took
	}
}

// moved notes that what d sends has moved on, after it took so long.
func (d *side) moved(took int64) {
	if c := d.conn; took >= SlowTime && c.route != nil {
		t := c.tracker
		c.route.slow.add(t.stamp.Time, took, t.routes.sweptAt)
		if d != c.client {
			c.route.answering.add(t.stamp.Time, took, t.routes.sweptAt)
		}
	}
}

// unanswered reports whether the route has an outage, and no reply since that began.
func (r *route) unanswered() bool {
	return r.outage.signs != 0 && r.repliedAt-r.outage.since < proofTime
}

// tried notes a packet that shows a host still waiting, which may be the last of an outage.
func (c *connection) tried() {
	if c.route != nil {
		c.route.outage.last = c.tracker.stamp.Time
	}
}

// replied notes a reply to a call that took so long.
func (r *route) replied(at, took, sweptAt int64) {
	r.repliedAt = at
	if took >= SlowTime {
		r.slow.add(at, took, sweptAt)
		r.answering.add(at, took, sweptAt)
		r.load.add(at, took, sweptAt)
	}
}

// routes holds the route of each pair of hosts.
type routes struct {
	byHosts  map[[2]Addr]*route
	loads    map[Addr]*slowness // by server
	troubled []*route           // those that each sweep must review
	sweptAt  int64
	evicted  uint64
}

// join puts a connection on the route from one of its sides to the other.
func (rs *routes) join(client *side) {
	key := [2]Addr{client.path.src, client.path.dst}
	r := rs.byHosts[key]
	if r == nil {
		rs.makeRoom()
		if rs.loads[key[1]] == nil {
			rs.loads[key[1]] = new(slowness)
		}
		r = &route{tracker: client.conn.tracker, client: key[0], server: key[1], port: nfsPort, load: rs.loads[key[1]]}
		rs.byHosts[key] = r
	}
	client.conn.route, client.conn.client = r, client
}

// makeRoom empties a full table. Connections keep the routes that they have.
func (rs *routes) makeRoom() {
	if rs.byHosts == nil || len(rs.byHosts) >= maxRoutes {
		for _, r := range rs.byHosts {
			if r.attempts != (attempts{}) { // Its next connection will be on another.
				rs.evicted++
			}
		}
		rs.byHosts, rs.loads = map[[2]Addr]*route{}, map[Addr]*slowness{}
	}
}

// joinByPort joins a connection that has shown no call yet, if it leads to where NFS is served.
func (rs *routes) joinByPort(client *side) {
	known := rs.byHosts[[2]Addr{client.path.src, client.path.dst}]
	if port := client.path.dstPort; port == nfsPort || known != nil && port == known.port {
		rs.join(client)
	}
}

// watch makes sure that the next sweep reviews r.
func (rs *routes) watch(r *route) {
	if !r.listed {
		r.listed = true
		rs.troubled = append(rs.troubled, r)
	}
}

// holdsUpMount reports whether a mount or its user waits for a call's reply.
func holdsUpMount(h *decode.Header) bool {
	const unlock = 4 // NLM's later procedures are the server's own calls, or have no reply.
	return h.Program == decode.NFS || h.Program == decode.NFSACL || h.Program == decode.Mount || h.Program == decode.NLM && h.Procedure <= unlock
}
