package filter

import (
	"net/netip"
	"slices"

	"github.com/nfssniff/nfssniff/internal/model"
	"github.com/nfssniff/nfssniff/internal/model/tree"
)

// Scope is what a filter needs to know about the analysis that it is part of.
type Scope struct {
	Engine *model.Engine
	// Origin returns the time of the first packet.
	Origin func() int64
	// Files makes --file follow a file through its renames. If it is nil, each
	// call is judged by its own path.
	Files *FileSet
}

// Sink returns a sink that passes the selected events to next. With no filter
// set, that is next itself.
func (f *Filter) Sink(scope Scope, next model.Sink) model.Sink {
	if !f.IsSet() {
		return next
	}
	return &sink{
		filter: f,
		scope:  scope,
		next:   next,
		files:  fileMatcher{patterns: f.files, engine: scope.Engine, set: scope.Files},
	}
}

type sink struct {
	filter *Filter
	scope  Scope
	next   model.Sink
	files  fileMatcher
}

func (s *sink) Event(ev *model.Event) {
	f := s.filter
	if s.hostIn(f.clients, ev.Client) && s.hostIn(f.servers, ev.Server) && s.inTime(ev) &&
		f.selectsCall(ev) && (!f.ByFile() || s.files.match(ev)) {
		s.next.Event(ev)
	}
}

func (s *sink) Fold(file, into tree.FileID, views []model.ViewID) {
	s.next.Fold(file, into, views)
}

func (s *sink) hostIn(networks []netip.Prefix, host model.HostID) bool {
	for _, network := range networks {
		if network.Contains(s.scope.Engine.Host(host)) {
			return true
		}
	}
	return len(networks) == 0
}

func (s *sink) inTime(ev *model.Event) bool {
	from, to := s.filter.from, s.filter.to
	return (from == nil || from.until(ev, s.scope.Origin()) >= 0) &&
		(to == nil || to.until(ev, s.scope.Origin()) <= 0)
}

// selectsCall applies the filters that ask about the call itself.
func (f *Filter) selectsCall(ev *model.Event) bool {
	switch {
	case len(f.uids) > 0 && (!ev.Is(model.HasUID) || !slices.Contains(f.uids, ev.UID)):
		return false
	case len(f.procs) > 0 && (ev.Is(model.Stall) || !slices.Contains(f.procs, ev.Proc.String())):
		return false
	case f.slowerThan != nil && (!ev.Is(model.Timed) || ev.Latency() <= int64(*f.slowerThan)):
		return false
	}
	return !f.errors || ev.Status.Failed()
}
