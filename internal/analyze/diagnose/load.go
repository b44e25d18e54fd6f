package diagnose

import (
	"time"

	"github.com/nfssniff/nfssniff/internal/event"
)

// maxLoads is how many seconds of one client's load on one server are kept, over all clients.
const maxLoads = 1 << 16

// loads finds who kept a server busy in the seconds in which it was slow. Clients' calls
// come in no common order, so it keeps both until it is asked.
type loads struct {
	served map[loadKey]int64 // the server's time for the calls that it took long over
	slow   map[loadKey]bool  // with no client
	worst  map[event.HostID]load
}

type loadKey struct {
	second         int64
	server, client event.HostID
}

// load is one client's part in a server's slow seconds.
type load struct {
	client      event.HostID
	served, all int64
}

func secondOf(c *event.Call) loadKey {
	return loadKey{second: c.End / int64(time.Second), server: c.Server}
}

func (l *loads) add(c *event.Call) {
	if len(l.served) == 0 || len(l.served) >= maxLoads {
		l.served, l.slow = map[loadKey]int64{}, map[loadKey]bool{}
	}
	key := secondOf(c)
	key.client = c.Client
	l.served[key] += c.Served.Nanos()
	l.worst = nil
}

// wasSlow takes a call that shows its server to be slow.
func (l *loads) wasSlow(c *event.Call) {
	if c.Served.Nanos() >= slowCall { // Then add has seen it.
		l.slow[secondOf(c)] = true
	}
}

// heaviest returns the client that took most of a server's time while that was slow.
func (l *loads) heaviest(server event.HostID) load {
	if l.worst != nil {
		return l.worst[server]
	}
	sums := map[loadKey]int64{}
	for key, served := range l.served {
		if l.slow[loadKey{second: key.second, server: key.server}] {
			sums[loadKey{server: key.server, client: key.client}] += served
		}
	}
	l.worst = map[event.HostID]load{}
	for key, served := range sums {
		worst := l.worst[key.server]
		worst.all += served
		if served > worst.served {
			worst.client, worst.served = key.client, served
		}
		l.worst[key.server] = worst
	}
	return l.worst[server]
}
