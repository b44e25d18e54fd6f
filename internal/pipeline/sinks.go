package pipeline

import (
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/analyze/runs"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/model"
	"github.com/nfssniff/nfssniff/internal/model/tree"
)

// reportSinks are all that every report is made from. They take events through a
// relay, so they never look at the engine to do so.
type reportSinks struct {
	collector *summary.Collector
	runs      *runs.Collector
	doctor    *diagnose.Doctor
	ledger    model.Ledger
	calls     uint64
}

func (s *reportSinks) events(events []model.Event) {
	const ahead = 8
	for i := range events {
		if i+ahead < len(events) {
			s.collector.Prefetch(&events[i+ahead])
			s.doctor.Prefetch(&events[i+ahead])
		}
		ev := &events[i]
		if !ev.Is(model.Stall) {
			s.calls++
		}
		s.collector.Event(ev)
		s.runs.Event(ev)
		s.doctor.Event(ev)
		s.ledger.Add(ev)
	}
}

func (s *reportSinks) fold(file, into tree.FileID, views []model.ViewID) {
	s.collector.Fold(file, into, views)
	s.runs.Fold(file, into, views)
	s.doctor.Fold(file, into, views)
}

// fanOut passes each event to several sinks.
type fanOut []model.Sink

func (f fanOut) Event(ev *model.Event) {
	for _, sink := range f {
		sink.Event(ev)
	}
}

func (f fanOut) Fold(file, into tree.FileID, views []model.ViewID) {
	for _, sink := range f {
		sink.Fold(file, into, views)
	}
}
