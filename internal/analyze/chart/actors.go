package chart

import (
	"cmp"
	"maps"
	"slices"

	"github.com/nfssniff/nfssniff/internal/event"
)

// A Chart tells apart up to maxActors clients, and as many processes. To make room
// for marks it goes down to fewActors of each before any file loses its row.
const maxActors, fewActors = 1000, 16

// Process is a program on a client. It is zero if the capture does not say.
type Process struct {
	Command, Cgroup string
	PID             uint32
	Kernel          bool
	Others          bool // It stands for the processes that there was no room for.
}

// Actor is who sent a mark's calls, and who stood in their way.
type Actor struct {
	Client  event.HostID // 0 for the clients that there was no room for
	Process Process
	Refused bool         // Someone else had the lock that it asked for.
	Holder  event.HostID // of that lock, or else of a delegation; 0 if unknown
}

func actorOf(client event.HostID, e *event.Call) Actor {
	a := Actor{Client: client, Refused: e.Is(event.Refused), Holder: e.Holder}
	if c := e.Caller; c != nil {
		a.Process = Process{Command: c.Command, Cgroup: c.Cgroup, PID: c.PID, Kernel: c.Kernel}
	}
	return a
}

// sender leaves out who stood in the way.
func (a Actor) sender() Actor { return Actor{Client: a.Client, Process: a.Process} }

// actors gives each actor of the marks a small number.
type actors struct {
	list    []Actor
	numbers map[Actor]uint32
	latest  uint32 // Most calls have the actor of the one before.
	pooled  bool   // Some have lost their names.
}

func (t *actors) number(a Actor) uint32 {
	if len(t.list) > 0 && t.list[t.latest] == a {
		return t.latest
	}
	n, known := t.numbers[a]
	if !known {
		n = uint32(len(t.list))
		t.numbers[a] = n
		t.list = append(t.list, a)
	}
	t.latest = n
	return n
}

// keep pools all but the limit clients and the limit processes that waited most, and numbers the marks anew.
func (t *actors) keep(limit int, marks []Mark) {
	costs := make([]int64, len(t.list))
	for i := range marks {
		costs[marks[i].Actor] += marks[i].Wait + int64(marks[i].Calls)
	}
	clients := costliest(t.list, costs, limit, func(a Actor) Actor { return Actor{Client: a.Client} })
	processes := costliest(t.list, costs, limit, Actor.sender)
	old, renumbered := t.list, make([]uint32, len(t.list))
	t.list = nil
	clear(t.numbers)
	for i, a := range old {
		if a.Process != (Process{}) && !processes[a.sender()] {
			a.Process = Process{Others: true}
		}
		if !clients[Actor{Client: a.Client}] {
			a = Actor{Process: Process{Others: a.Process != Process{}}, Refused: a.Refused}
		}
		if len(clients) == limit && !clients[Actor{Client: a.Holder}] {
			a.Holder = 0
		}
		t.pooled = t.pooled || a != old[i]
		renumbered[i] = t.number(a)
	}
	for i := range marks {
		marks[i].Actor = renumbered[marks[i].Actor]
	}
}

// costliest returns up to limit of the actors' keys. Of equal ones it takes the first.
func costliest(list []Actor, costs []int64, limit int, keyOf func(Actor) Actor) map[Actor]bool {
	sums, first := map[Actor]int64{}, map[Actor]int{}
	for i, a := range slices.Backward(list) {
		if key := keyOf(a); key.Client != 0 && !key.Process.Others {
			sums[key] += costs[i]
			first[key] = i
		}
	}
	keys := slices.SortedFunc(maps.Keys(sums), func(a, b Actor) int {
		return cmp.Or(cmp.Compare(sums[b], sums[a]), cmp.Compare(first[a], first[b]))
	})
	kept := map[Actor]bool{}
	for _, key := range keys[:min(len(keys), limit)] {
		kept[key] = true
	}
	return kept
}
