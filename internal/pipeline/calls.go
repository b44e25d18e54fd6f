package pipeline

import (
	"cmp"
	"context"

	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/model"
	"github.com/nfssniff/nfssniff/internal/model/tree"
	"github.com/nfssniff/nfssniff/internal/render/calllist"
)

// Calls writes the selected calls to out as it reads, and stops as soon as out
// fails. The result has no summary and no findings.
func Calls(ctx context.Context, job Job, out calllist.Writer) (*Result, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	p := newPass(&job, model.Options{WaitForNames: true, ListOps: true})
	background := calllist.InBackground(out)
	list := calllist.New(p.engine, p.origin, background)
	sink := &callSink{pass: p, list: list, filtered: p.filtered(nil, list)}
	p.next = sink
	err := p.run(ctx, func() {
		if list.Flush() != nil {
			stop()
		}
	})
	if err == nil {
		err = list.Finish()
	}
	if err = cmp.Or(err, background.Close()); err != nil {
		return nil, err
	}
	r := p.result()
	r.Selected = list.Written()
	if late := list.OutOfOrder(); late > 0 {
		r.warn("%s could not be listed in the order sent; sort by time if that matters", units.Plural(late, "call"))
	}
	return r, nil
}

// callSink releases rows after every event, selected or not, so that a rare
// match does not wait for the next one.
type callSink struct {
	pass     *pass
	list     *calllist.List
	filtered model.Sink
}

func (s *callSink) Event(ev *model.Event) {
	s.filtered.Event(ev)
	if s.pass.nfsCalls > 0 { // an input with no NFS gets an error, and no rows
		s.list.Release()
	}
}

func (s *callSink) Fold(file, into tree.FileID, views []model.ViewID) {
	s.filtered.Fold(file, into, views)
}
