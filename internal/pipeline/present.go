package pipeline

import (
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model"
)

// present passes what the model has not yet told through the job's filter.
type present struct {
	event.Ignore
	model  *model.Model
	filter event.Sink // It passes what it selects back to the present.

	selectedCall    bool
	selectedOutages []event.Outage
}

func (p *present) Call(*event.Call) { p.selectedCall = true }

func (p *present) Outage(o *event.Outage) { p.selectedOutages = append(p.selectedOutages, *o) }

func (p *present) outages() []event.Outage {
	p.selectedOutages = nil
	for _, o := range p.model.Outages() {
		p.filter.Outage(&o)
	}
	return p.selectedOutages
}

func (p *present) held(yield func(*event.Call, bool) bool) {
	for c, ended := range p.model.Held {
		p.selectedCall = false
		if !c.Bystander {
			p.filter.Call(c)
		}
		if p.selectedCall && !yield(c, ended) {
			return
		}
	}
}
