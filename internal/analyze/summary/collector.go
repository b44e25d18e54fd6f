// Package summary computes every figure of a report from the engine's events.
// Its memory follows the files seen, never the calls.
package summary

import (
	"net/netip"

	"github.com/nfssniff/nfssniff/internal/model"
	"github.com/nfssniff/nfssniff/internal/model/tree"
	"github.com/nfssniff/nfssniff/internal/table"
)

const overallCells = 2048

// Options say what to keep beyond totals and lanes.
type Options struct {
	Flushes bool // each flush, for Summary.Histories
	Stories bool // single calls, for Summary.Stories
}

// fileNames is what a summary needs of a tree.Tree.
type fileNames interface {
	Last() tree.FileID
	AppendPath(dst []byte, id tree.FileID) []byte
	Named(id tree.FileID) bool
	Parent(id tree.FileID) tree.FileID
	IsDir(id tree.FileID) bool
	Inode(id tree.FileID) uint64
	Server(id tree.FileID) uint32
}

// hostNames is what a summary needs of an model.Engine besides its tree.
type hostNames interface {
	Host(id model.HostID) netip.Addr
	Exports() []model.Export
}

// Collector is an model.Sink that accumulates a Summary.
type Collector struct {
	options Options
	names   func() (fileNames, hostNames)

	started  bool
	from, to int64
	overall  *grid
	hosts    table.Rows[hostCalls]
	procs    procTable
	files    fileTable
	flushes  flushTable
	stories  storyTable
}

// hostCalls counts the NFS calls that a host made and served.
type hostCalls struct{ made, served uint64 }

// New returns a collector for the events of e. It does not use e until
// Summarize, so e may be given the collector as its sink afterwards.
func New(e *model.Engine, options Options) *Collector {
	return newCollector(func() (fileNames, hostNames) { return e.Tree(), e }, options)
}

func newCollector(names func() (fileNames, hostNames), options Options) *Collector {
	scratch := make([]cell, overallCells)
	return &Collector{
		options: options,
		names:   names,
		overall: newGrid(overallCells, scratch),
		files:   fileTable{scratch: scratch},
	}
}

// Prefetch starts to fetch what Event will need for e.
func (c *Collector) Prefetch(e *model.Event) { table.Prefetch(c.files.records.Peek(uint32(e.File))) }

// Event adds one event.
func (c *Collector) Event(e *model.Event) {
	end := max(e.Start, e.End, e.Until)
	if !c.started {
		c.started, c.from, c.to, c.files.base = true, e.Start, end, e.Start
	}
	c.from, c.to = min(c.from, e.Start), max(c.to, end)

	work, weight := WorkOf(e), float32(max(e.Wait, 1))
	c.overall.add(e.Start, end, work, weight)

	r := c.files.records.At(uint32(e.File))
	r.wait += e.Wait
	c.files.draw(r, e.Start, end, work, weight)
	if e.Is(model.Stall) {
		return
	}
	c.files.count(r, e)
	c.procs.count(e)
	if e.IsNFS() {
		c.hosts.At(uint32(e.Client)).made++
		c.hosts.At(uint32(e.Server)).served++
	}
	if c.options.Flushes && e.BeginsFlush() {
		c.flushes.add(e)
	}
	if c.options.Stories && e.File != 0 {
		c.stories.add(e, work)
	}
}

// Fold moves a forgotten file's figures to its directory.
func (c *Collector) Fold(file, into tree.FileID, _ []model.ViewID) {
	c.files.fold(file, into, c.from, c.to)
	if c.options.Flushes {
		c.flushes.fold(file, into)
	}
	delete(c.stories.files, file)
}
