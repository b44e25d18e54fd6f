// Package summary computes every figure of a report from the events.
// Its memory follows the model's files, never the calls.
package summary

import (
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/table"
)

const overallCells = 2048

// Options say what to keep beyond totals and lanes.
type Options struct {
	Flushes int  // how many flushes, for Summary.Histories
	Stories bool // single calls, for Summary.Stories
}

// Collector is an event.Sink that accumulates a Summary.
type Collector struct {
	options Options
	catalog event.Catalog

	started  bool
	from, to int64
	overall  *grid
	hosts    table.Rows[hostCalls]
	procs    procTable
	links    linkTable
	files    fileTable
	flushes  flushTable
	stories  storyTable
}

// hostCalls counts the NFS calls that a host made and served.
type hostCalls struct {
	made, served   uint64
	tried, awaited bool // It was the client or the server of an outage, or of a mount that failed.
}

// New returns an empty collector. It takes calls and outages without asking the catalog.
func New(catalog event.Catalog, options Options) *Collector {
	scratch := make([]cell, overallCells)
	return &Collector{options: options, catalog: catalog, overall: newGrid(overallCells, scratch), files: fileTable{scratch: scratch, removed: map[event.FileID]*record{}}}
}

// Call implements event.Sink.
func (c *Collector) Call(e *event.Call) {
	glyph := GlyphOf(e)
	c.files.count(c.draw(&e.Span, e.File, glyph), e)
	c.procs.count(e)
	if e.IsNFS() {
		c.hosts.At(uint32(e.Client)).made++
		c.hosts.At(uint32(e.Server)).served++
		c.links.count(e)
	}
	if e.Fault == event.MountRefused {
		c.hosts.At(uint32(e.Client)).tried = true
		c.hosts.At(uint32(e.Server)).awaited = true
	}
	if c.options.Flushes > 0 && e.BeginsFlush() {
		c.flushes.add(e, c.options.Flushes)
	}
	if c.options.Stories && e.File != 0 {
		c.stories.add(e, glyph)
	}
}

// Outage implements event.Sink.
func (c *Collector) Outage(o *event.Outage) {
	for call, share := range o.Shares {
		c.draw(share, call.File, Outage)
	}
	c.hosts.At(uint32(o.Client)).tried = true
	c.hosts.At(uint32(o.Server)).awaited = true
}

// draw adds a span to the lanes, and returns its file's record.
func (c *Collector) draw(s *event.Span, file event.FileID, glyph Glyph) *record {
	end, weight := s.Last(), float32(max(s.Wait, 1))
	if !c.started {
		c.started, c.from, c.to, c.files.base = true, s.Start, end, s.Start
	}
	c.from, c.to = min(c.from, s.Start), max(c.to, end)
	c.overall.add(s.Start, end, glyph, weight)
	r := c.files.records.At(uint32(file))
	table.Prefetch(c.files.records.Peek(uint32(file + 1))) // Files are mostly visited in order.
	r.wait += s.Wait
	c.files.draw(r, s.Start, end, glyph, weight)
	return r
}

// Fold moves a forgotten file's figures to its namesake or its directory.
func (c *Collector) Fold(f *event.Folding) {
	c.files.fold(f, c.catalog.IsDir(f.File), c.from, c.to)
	if c.options.Flushes > 0 {
		c.flushes.fold(f.File, f.Dir)
	}
	delete(c.stories.files, f.File)
}

// Cost is the figure by which a file ranks. A directory's includes the removed files that were folded into it.
func (c *Collector) Cost(file event.FileID, order Order) uint64 {
	cost := c.files.cost(c.files.records.Peek(uint32(file)), order)
	if removed := c.files.removed[file]; removed != nil {
		cost += c.files.cost(removed, order)
	}
	return cost
}
