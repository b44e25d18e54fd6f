// Package filter selects events. It stands behind the model, which sees every
// call, so a selected event is the same as it would be with no filter.
package filter

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/format/safe"
)

// Flags are the filters as the user typed them. An event must pass every one
// that is set, and passes a list by matching any of its values.
type Flags struct {
	Clients, Servers []string
	UIDs             []string
	Procs            []string
	Files            []string
	From, To         string
	SlowerThan       string
	Errors           bool
}

// Filter is a checked set of filters. The zero value selects everything.
type Filter struct {
	clients, servers []netip.Prefix
	uids             []uint32
	procs            []string
	files            patterns
	from, to         *moment
	slowerThan       *time.Duration
	errors           bool
	words            []string
}

// Parse checks the flags. Its error names the flag and says what is valid.
func Parse(flags Flags) (Filter, error) {
	var p parser
	f := Filter{
		clients:    parseList(&p, "client", flags.Clients, parsePrefix),
		servers:    parseList(&p, "server", flags.Servers, parsePrefix),
		uids:       parseList(&p, "uid", flags.UIDs, parseUID),
		procs:      parseList(&p, "proc", flags.Procs, parseProc),
		files:      parseList(&p, "file", flags.Files, parsePattern),
		from:       parseOptional(&p, "from", flags.From, parseMoment),
		to:         parseOptional(&p, "to", flags.To, parseMoment),
		slowerThan: parseOptional(&p, "slower-than", flags.SlowerThan, parseLatency),
		errors:     flags.Errors,
	}
	if p.err != nil {
		return Filter{}, p.err
	}
	if f.from != nil && f.to != nil && f.from.after(f.to) {
		return Filter{}, fmt.Errorf("--from %s is after --to %s", flags.From, flags.To)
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
	return len(f.servers)+len(f.uids)+len(f.procs)+len(f.files) > 0 || f.slowerThan != nil || f.errors
}

// ByFile reports whether the filter looks at paths.
func (f *Filter) ByFile() bool { return len(f.files) > 0 }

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
