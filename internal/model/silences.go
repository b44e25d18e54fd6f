package model

import (
	"math"
	"slices"

	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// silence takes a message about a silence between two addresses. If several clients share
// theirs, it is an outage of those that wait for the server, and for as long as each does.
func (m *Model) silence(msg *exchange.Message) {
	first, server := m.hosts.id(&msg.Caller), m.hosts.id(&msg.Callee)
	if m.hosts.all[first].next == 0 {
		m.outage(route{m.hosts.all[first].main, server}, msg)
		return
	}
	since := map[event.HostID]int64{}
	for client := range m.hosts.sharing(first) {
		if at := m.backlog.waitingSince(route{client, server}); at <= msg.Time-exchange.SlowTime {
			since[client] = at
		}
	}
	told := false
	for _, client := range slices.Collect(m.hosts.sharing(first)) {
		own := *msg
		if at, waits := since[client]; waits {
			own.Since = max(own.Since, at)
		} else if m.outages.ongoing(client, server) == nil {
			continue
		} else if len(since) > 0 { // The silence goes on for others.
			own.Flags &^= exchange.Ongoing
		}
		m.outage(route{client, server}, &own)
		told = true
	}
	if !told { // Nothing says who is trying to connect.
		m.outage(route{first, server}, msg)
	}
}

// waitingSince returns when a client sent its oldest call that a server has yet to answer.
func (b *backlog) waitingSince(r route) int64 {
	since := int64(math.MaxInt64)
	for _, h := range b.unanswered(r) {
		since = min(since, h.Start)
	}
	return since
}

// unanswered returns the calls that a client has sent to a server, and that have not ended.
func (b *backlog) unanswered(r route) (calls []*held) {
	for h := range b.unreleased(r.client) {
		if !h.ended && h.outage == nil && h.Server == r.server && !h.Is(event.Callback) {
			calls = append(calls, h)
		}
	}
	return calls
}
