package pipeline

import (
	"cmp"
	"context"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/model"
	"github.com/nfssniff/nfssniff/internal/render/calllist"
)

// Calls writes the selected calls to out as it reads, and stops as soon as out
// fails. The result has no summary and no findings.
func Calls(ctx context.Context, job Job, out calllist.Writer) (*analyze.Result, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	background := calllist.InBackground(out)
	var sink callSink
	p, err := newPass(&job, model.Options{Paths: true, ListOps: true}, func(catalog event.Catalog, clock event.Clock) event.Sink {
		sink.list = calllist.New(catalog, clock, background)
		sink.Sink = job.Filter.Sink(catalog, clock, nil, sink.list)
		return &sink
	})
	if err == nil {
		sink.census = &p.census
		err = p.run(ctx, func() {
			if sink.list.Flush() != nil {
				stop()
			}
		})
	}
	if err == nil {
		err = sink.list.Finish()
	}
	if err := cmp.Or(err, background.Close()); err != nil {
		return nil, err
	}
	r := p.result()
	r.Selected = sink.list.Written
	if late := sink.list.OutOfOrder; late > 0 {
		warn(r, "%s could not be listed in the order sent; sort by time if that matters", units.Plural(late, "call"))
	}
	return r, nil
}

// callSink releases rows after every call, selected or not, so that a rare
// match does not wait for the next one.
type callSink struct {
	event.Sink
	census *census
	list   *calllist.List
}

func (s *callSink) Call(c *event.Call) {
	s.Sink.Call(c)
	if s.census.nfs > 0 { // An input with no NFS gets an error, and no rows.
		s.list.Release()
	}
}
