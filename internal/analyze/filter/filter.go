// Package filter selects events. It stands behind the model, which sees every
// call, so a selected event is the same as it would be with no filter.
package filter

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/nfssniff/nfssniff/internal/capture/note"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/format/safe"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// Flags are the filters as the user typed them. An event must pass every one
// that is set, and passes a list by matching any of its values.
type Flags struct {
	Clients, Servers     []string
	UIDs, PIDs, Commands []string
	Procs                []string
	Files                []string
	From, To             string
	SlowerThan           string
	Errors               bool
}

// Filter is a checked set of filters. The zero value selects everything.
type Filter struct {
	clients    []clientPattern
	servers    []netip.Prefix
	uids, pids []uint32
	commands   []string
	procs      []string
	files      patterns
	period     period
	slowerThan *time.Duration
	errors     bool
	words      []string
}

// Parse checks the flags. Its error names the flag and says what is valid.
func Parse(flags Flags) (Filter, error) {
	var p parser
	f := Filter{
		clients:    parseList(&p, "client", flags.Clients, parseClient),
		servers:    parseList(&p, "server", flags.Servers, parsePrefix),
		uids:       parseList(&p, "uid", flags.UIDs, parseUID),
		pids:       parseList(&p, "pid", flags.PIDs, parsePID),
		commands:   parseList(&p, "command", flags.Commands, parseCommand),
		procs:      parseList(&p, "proc", flags.Procs, parseProc),
		files:      parseList(&p, "file", flags.Files, parsePattern),
		period:     parsePeriod(&p, flags.From, flags.To, time.Local),
		slowerThan: parseOptional(&p, "slower-than", flags.SlowerThan, parseLatency),
		errors:     flags.Errors,
	}
	if p.err != nil {
		return Filter{}, p.err
	}
	if f.period.backwards() {
		return Filter{}, fmt.Errorf("--from %s is after --to %s", safe.Shell(flags.From), safe.Shell(flags.To))
	}
	f.words = p.words
	if f.errors {
		f.words = append(f.words, "--errors")
	}
	return f, nil
}

// IsSet reports whether there is anything to filter by.
func (f *Filter) IsSet() bool { return len(f.words) > 0 }

// Partial reports whether the filter can leave out some of the calls that a client made in the time that it selects.
func (f *Filter) Partial() bool {
	return len(f.servers) > 0 || f.byCall()
}

func (f *Filter) byCall() bool {
	return len(f.uids)+len(f.procs)+len(f.files) > 0 || f.slowerThan != nil || f.errors
}

// Focus returns the test of --pid and --command, or nil without them. The model applies it, and no sink: while
// two processes wait each has half of the client's time, but one that is asked about has waited all of it.
func (f *Filter) Focus() func(*note.Caller) bool {
	if len(f.pids)+len(f.commands) == 0 {
		return nil
	}
	return func(c *note.Caller) bool {
		return (len(f.pids) == 0 || slices.Contains(f.pids, c.PID) || slices.Contains(f.pids, c.TID)) && (len(f.commands) == 0 || slices.Contains(f.commands, c.Command))
	}
}

// ByFile reports whether the filter looks at paths.
func (f *Filter) ByFile() bool { return len(f.files) > 0 }

// TimeWarning tells of a --from or --to that is outside a capture with these first and last packet
// times, or that is in it more than once. It is "" if there is none.
func (f *Filter) TimeWarning(first, last int64) string { return f.period.warning(first, last) }

// String returns the filter as it could be typed, or "" if it is not set.
func (f *Filter) String() string { return strings.Join(f.words, " ") }

// parser keeps the first error, and the flags that it has seen.
type parser struct {
	words []string
	err   error
}

func parseList[T any](p *parser, flag string, texts []string, parse func(string) (T, error)) []T {
	var values []T
	for _, text := range texts {
		word := "--" + flag + " " + safe.Shell(text)
		value, err := parse(text)
		if err != nil && p.err == nil {
			p.err = fmt.Errorf("%s: %w", word, err)
		}
		if !slices.Contains(p.words, word) {
			p.words = append(p.words, word)
		}
		values = append(values, value)
	}
	return values
}

func parseOptional[T any](p *parser, flag, text string, parse func(string) (T, error)) *T {
	if text == "" {
		return nil
	}
	return &parseList(p, flag, []string{text}, parse)[0]
}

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
	dated   *datedPeriod // nil until the first event, before which the clock has no origin
}

func (s *sink) Call(c *event.Call) {
	if s.selectsHosts(&c.Span) && s.selectsTime(&c.Span, 0) && s.selectsCall(c) {
		s.Sink.Call(c)
	}
}

// Outage passes an outage that reaches into the time selected. Under a filter on calls, it
// passes the part of one that held up the selected calls.
func (s *sink) Outage(o *event.Outage) {
	if !s.selectsHosts(&o.Span) || !s.selectsTime(&o.Span, o.End-o.Start) {
		return
	}
	part := *o
	part.HeldUp = slices.DeleteFunc(slices.Clone(o.HeldUp), func(h event.HeldUp) bool { return !s.selectsCall(&h.Call) })
	if len(part.HeldUp) == 0 && s.filter.byCall() {
		return
	}
	if kept, all := uint64(len(part.HeldUp)), uint64(len(o.HeldUp)); kept < all {
		part.Calls = o.Calls * kept / all
		part.Files = min(o.Files, filesOf(part.HeldUp)+part.Calls-kept)
		part.Wait = o.Wait / int64(all) * int64(kept)
		part.Budget = o.Budget.ScaledTo(part.Wait)
	}
	s.Sink.Outage(&part)
}

func filesOf(calls []event.HeldUp) uint64 {
	files := map[event.FileID]bool{}
	for i := range calls {
		files[calls[i].File] = true
	}
	delete(files, 0)
	return uint64(len(files))
}

// selectsHosts takes any address of a host for the whole of it.
func (s *sink) selectsHosts(span *event.Span) bool {
	client := func(p clientPattern) bool {
		return slices.ContainsFunc(s.catalog.ClientAddresses(span.Client), p.network.Contains) && (p.name == "" || p.name == s.catalog.Client(span.Client).Name)
	}
	server := func(network netip.Prefix) bool {
		return slices.ContainsFunc(s.catalog.ServerAddresses(span.Server), network.Contains)
	}
	f := s.filter
	return (len(f.clients) == 0 || slices.ContainsFunc(f.clients, client)) && (len(f.servers) == 0 || slices.ContainsFunc(f.servers, server))
}

// selectsTime reports whether a span begins in the time selected, or at most so long before it.
func (s *sink) selectsTime(span *event.Span, before int64) bool {
	if origin := s.clock.Origin(); s.dated == nil || s.dated.origin != origin {
		s.dated = s.filter.period.in(origin)
	}
	return s.dated.selects(span, time.Duration(before))
}

func (s *sink) selectsCall(c *event.Call) bool {
	return s.filter.selectsCall(c) && (!s.filter.ByFile() || s.files.match(c))
}

// selectsCall applies the filters that ask about the call itself.
func (f *Filter) selectsCall(ev *event.Call) bool {
	switch {
	case len(f.uids) > 0 && (!ev.Is(event.HasUID) || !slices.Contains(f.uids, ev.UID)):
		return false
	case len(f.procs) > 0 && !slices.Contains(f.procs, ev.Proc.String()):
		return false
	case f.slowerThan != nil && ev.Took() <= int64(*f.slowerThan):
		return false
	}
	return !f.errors || ev.Status.Failed() || ev.Outcome == exchange.Unanswered
}
