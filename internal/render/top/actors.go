package top

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/render/terminal"
	"github.com/nfssniff/nfssniff/internal/report"
)

// maxActorCells is how many kinds of work of how many actors a tick tells apart in each list. The rest count together.
const maxActorCells = 1024

// These rows stand for no single actor.
const (
	otherActors = "(others)"
	noUser      = "(no uid)"
	noProcess   = "(no known process)"
)

// An actor is whom calls came from: a client, a user or a process.
type actor interface {
	comparable
	name(event.Catalog) string
}

type client event.HostID

func (c client) name(catalog event.Catalog) string {
	return report.ClientName(catalog.Client(event.HostID(c)))
}

// user has no name but its number, since that may be another account on this host than on the client.
type user struct {
	uid   uint32
	known bool
}

func (u user) name(event.Catalog) string {
	if !u.known {
		return noUser
	}
	return "uid " + strconv.FormatUint(uint64(u.uid), 10)
}

// process is zero if it is unknown.
type process struct {
	command, cgroup string
	pid             uint32
	kernel          bool
}

func (p process) name(event.Catalog) string {
	if p == (process{}) {
		return noProcess
	}
	return report.ProcessIn(p.command, p.pid, p.kernel, p.cgroup)
}

// actors is who did what during one tick.
type actors struct {
	clients   roll[client]
	users     roll[user]
	processes roll[process]
}

func (a *actors) charge(from event.HostID, c *event.Call, glyph summary.Glyph, more summary.Totals) {
	var u user
	if c.Is(event.HasUID) {
		u = user{c.UID, true}
	}
	var p process
	if c.Caller != nil {
		p = process{c.Caller.Command, c.Caller.Cgroup, c.Caller.PID, c.Caller.Kernel}
	}
	a.clients.charge(client(from), glyph, more)
	a.users.charge(u, glyph, more)
	a.processes.charge(p, glyph, more)
}

func (a *actors) clear() {
	a.clients.clear()
	a.users.clear()
	a.processes.clear()
}

// roll is the work of the actors of one list during one tick. The zero value is empty.
type roll[A actor] struct {
	cells  []actorCell[A]
	index  map[work[A]]int // of cells
	latest int             // the cell that was charged last, and most often is again
}

// work is one kind of work of one actor, or of all those past the limit.
type work[A actor] struct {
	actor  A
	glyph  summary.Glyph
	others bool
}

type actorCell[A actor] struct {
	work[A]
	summary.Totals
}

func (r *roll[A]) charge(who A, glyph summary.Glyph, more summary.Totals) {
	if w := (work[A]{actor: who, glyph: glyph}); len(r.cells) == 0 || r.cells[r.latest].work != w {
		r.latest = r.find(w)
	}
	r.cells[r.latest].Add(more)
}

func (r *roll[A]) find(w work[A]) int {
	at, known := r.index[w]
	switch {
	case known:
		return at
	case len(r.cells) >= maxActorCells && !w.others:
		return r.find(work[A]{glyph: w.glyph, others: true})
	case r.index == nil:
		r.index = map[work[A]]int{}
	}
	r.index[w] = len(r.cells)
	r.cells = append(r.cells, actorCell[A]{work: w})
	return len(r.cells) - 1
}

func (r *roll[A]) clear() {
	r.cells = r.cells[:0]
	clear(r.index)
}

// lanesOf adds up one roll of each tick, and returns a lane for each actor.
func lanesOf[A actor](ticks []*tick, catalog event.Catalog, rollOf func(*tick) *roll[A]) (lanes []terminal.ActorLane) {
	laneOf := map[work[A]]int{}
	for _, t := range ticks {
		for _, c := range rollOf(t).cells {
			who := work[A]{actor: c.actor, others: c.others}
			at, known := laneOf[who]
			if !known {
				name := otherActors
				if !c.others {
					name = c.actor.name(catalog)
				}
				at, laneOf[who] = len(lanes), len(lanes)
				lanes = append(lanes, terminal.ActorLane{Name: name})
			}
			e := entry{cell: cell{Totals: c.Totals, glyph: c.glyph}, start: t.number * tickLength}
			e.draw(&lanes[at].Group)
		}
	}
	return lanes
}

func (s *snapshot) addActors(ticks []*tick, catalog event.Catalog) {
	s.actors[terminal.ClientList] = lanesOf(ticks, catalog, func(t *tick) *roll[client] { return &t.clients })
	s.actors[terminal.UserList] = lanesOf(ticks, catalog, func(t *tick) *roll[user] { return &t.users })
	s.actors[terminal.ProcessList] = lanesOf(ticks, catalog, func(t *tick) *roll[process] { return &t.processes })
}

// rankActors lists the busiest actors whose names contain filter, and sums the others.
func (s *snapshot) rankActors(list terminal.List, order summary.Order, filter string) (a terminal.Actors) {
	all := s.actors[list]
	a.Unnamed = len(all) == 1 && (all[0].Name == noUser || all[0].Name == noProcess)
	if a.Unnamed {
		return a
	}
	filter = strings.ToLower(filter)
	for _, lane := range all {
		if strings.Contains(strings.ToLower(lane.Name), filter) {
			a.Lanes = append(a.Lanes, lane)
		}
	}
	slices.SortStableFunc(a.Lanes, func(x, y terminal.ActorLane) int {
		return cmp.Or(cmp.Compare(y.Cost(order), x.Cost(order)), cmp.Compare(x.Name, y.Name))
	})
	listed := min(len(a.Lanes), maxListed)
	for _, lane := range a.Lanes[listed:] {
		a.LeftOut.Add(lane.Totals)
		a.RowsLeftOut++
	}
	a.Lanes = a.Lanes[:listed]
	return a
}
