package filter

import (
	"net/netip"
	"slices"

	"github.com/nfssniff/nfssniff/internal/event"
)

// Sink returns a sink that passes the selected events to next. With files set, --file
// follows a file through its renames. If it is nil, each call is judged by its own path.
func (f *Filter) Sink(catalog event.Catalog, clock event.Clock, files *FileSet, next event.Sink) event.Sink {
	if !f.IsSet() {
		return next
	}
	return &sink{Sink: next, filter: f, catalog: catalog, clock: clock, files: fileMatcher{patterns: f.files, files: catalog, set: files}}
}

type sink struct {
	event.Sink
	filter  *Filter
	catalog event.Catalog
	clock   event.Clock
	files   fileMatcher
}

func (s *sink) Call(c *event.Call) {
	if s.selectsSpan(&c.Span) && s.filter.selectsCall(c) && (!s.filter.ByFile() || s.files.match(c)) {
		s.Sink.Call(c)
	}
}

// Outage passes only the filters by host and by time, since it has nothing else to match.
func (s *sink) Outage(o *event.Outage) {
	f := s.filter
	if s.selectsSpan(&o.Span) && len(f.uids)+len(f.procs)+len(f.files) == 0 && f.slowerThan == nil && !f.errors {
		s.Sink.Outage(o)
	}
}

func (s *sink) selectsSpan(span *event.Span) bool {
	f := s.filter
	return s.hostIn(f.clients, span.Client) && s.hostIn(f.servers, span.Server) &&
		(f.from == nil || f.from.until(span, s.clock.Origin()) >= 0) && (f.to == nil || f.to.until(span, s.clock.Origin()) <= 0)
}

func (s *sink) hostIn(networks []netip.Prefix, host event.HostID) bool {
	for _, network := range networks {
		if network.Contains(s.catalog.Host(host)) {
			return true
		}
	}
	return len(networks) == 0
}

// selectsCall applies the filters that ask about the call itself.
func (f *Filter) selectsCall(ev *event.Call) bool {
	switch {
	case len(f.uids) > 0 && (!ev.Is(event.HasUID) || !slices.Contains(f.uids, ev.UID)):
		return false
	case len(f.procs) > 0 && !slices.Contains(f.procs, ev.Proc.String()):
		return false
	case f.slowerThan != nil && (!ev.Is(event.Timed) || ev.Latency() <= int64(*f.slowerThan)):
		return false
	}
	return !f.errors || ev.Status.Failed()
}
