package model

import (
	"time"

	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// slowestDisk is the rate, in bytes a second, below which a COMMIT is no longer just busy. Any disk that works is faster.
const slowestDisk = 10_000_000

// mostCovered keeps an absurd count from overflowing the allowance.
const mostCovered = 1 << 40

// route is a client and its server.
type route struct{ client, server event.HostID }

// allowance is how long the latest silence of a route may last before it is a stall.
type allowance struct{ since, length int64 }

// allowance returns how long a silence may last for the sake of the COMMITs and copies that were open when it began.
// That is remembered, because they have their replies by the time that its end is told.
func (m *Model) allowance(client, server event.HostID, since int64) int64 {
	if known := m.allowances[route{client, server}]; known.since == since {
		return known.length
	}
	var bytes uint64
	for _, h := range m.backlog.unanswered(route{client, server}) {
		// The COMMITs of several files go out together, so the silence may date from a call just before.
		if h.Start < since+exchange.SlowTime {
			bytes += min(m.pending.Peek(h.slot).covers, mostCovered)
		}
	}
	length := exchange.StallTime + int64(float64(bytes)/slowestDisk*float64(time.Second))
	m.allowances.put(route{client, server}, allowance{since, length})
	return length
}
