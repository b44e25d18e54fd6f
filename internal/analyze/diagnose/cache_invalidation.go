package diagnose

import (
	"fmt"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/model"
)

const (
	fewRereads  = 3
	manyRereads = 20
)

// cacheInvalidation finds files that are read again after another client's change.
type cacheInvalidation struct {
	tally
	passes, bytes, recalls uint64
}

func (d *cacheInvalidation) observe(ev *model.Event) {
	if ev.Kind == decode.KindRecall {
		d.recalls++
	}
	if !ev.Is(model.Reread) {
		return
	}
	d.add(ev)
	d.bytes += uint64(ev.Bytes)
	if ev.Offset == 0 {
		d.passes++
	}
}

func (d *cacheInvalidation) explain(f *Finding) bool {
	if d.passes < fewRereads || d.passes < manyRereads && d.cost < noticeable || !d.standsOut() {
		return false
	}
	f.Title = fmt.Sprintf("Reading again after changes from elsewhere costs %s in %s", units.Duration(d.cost), d.where())
	f.Seen = fmt.Sprintf("%s, the client found a change that it had not made and read the file again from its start: %s in %s",
		units.Plural(d.passes, "time"), units.Bytes(d.bytes), units.Plural(d.calls, "READ"))
	if d.recalls > 0 {
		f.Seen += ". The server recalled " + units.Plural(d.recalls, "delegation")
	}
	f.Likely = "Another client, or the server itself, writes the file. However small the change, the whole cached copy is dropped"
	f.Do = "Read on the host that writes, or split the file so that what changes is small"
	f.Risk = "The application has to change. Longer caching is no cure: it would return old data"
	return true
}
