package summary

import (
	"cmp"
	"slices"

	"github.com/DataDog/sketches-go/ddsketch"
	"github.com/DataDog/sketches-go/ddsketch/mapping"
	"github.com/DataDog/sketches-go/ddsketch/store"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/dialect"
	"github.com/nfssniff/nfssniff/internal/model"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

const (
	maxProcs    = 512
	maxStatuses = 128
	accuracy    = 0.005 // of a percentile, relative
)

// Tally counts calls by how they ended.
type Tally struct {
	Calls      uint64
	Answered   uint64
	Unanswered uint64 // the capture would have shown a reply
	ReplyLost  uint64 // the capture lacks the packets where the reply would be
	CutOff     uint64 // the capture ended first
	Evicted    uint64
	Errors     uint64
	Resent     uint64 // calls sent more than once
	Malformed  uint64 // of a decoded version, but cut or unreadable
	Encrypted  uint64 // by krb5p
	Undecoded  uint64 // of a version other than 3 and 4
	TCP, UDP   uint64
	Auths      uint32 // a bit for each decode.Auth
}

// Uses reports whether any call was authenticated in this way.
func (t *Tally) Uses(auth decode.Auth) bool { return t.Auths&(1<<auth) != 0 }

// Unread counts the calls whose files and results are unknown by their nature.
func (t *Tally) Unread() uint64 { return t.Undecoded + t.Encrypted }

// Procedure is one row of the table of procedures. Times are nanoseconds.
type Procedure struct {
	Program decode.Program
	Version dialect.Version
	Proc    decode.Proc

	Calls, Errors uint64
	ProgramCalls  uint64 // of all procedures of this program and version
	Traffic       uint64 // bytes of calls and replies
	Data          uint64 // bytes of file data
	Wait          int64
	Timed         uint64 // calls with a latency; with none, the three below mean nothing
	P50, P99, Max int64
}

// Failure counts the NFS calls that failed with one status.
type Failure struct {
	Status string
	Calls  uint64
}

// failure keeps numbers, because naming an unknown status allocates.
type failure struct {
	status  decode.Status
	version dialect.Version
	calls   uint64
}

type procKey struct {
	program decode.Program
	proc    decode.Proc
	version dialect.Version
}

type procRow struct {
	Procedure
	latency *ddsketch.DDSketch
}

type procTable struct {
	rows     map[procKey]*procRow
	recent   [256]*procRow // by a hash of the key, to spare the map
	unlisted uint64        // calls of procedures past the limit
	nfs      Tally
	failures []failure
}

func (t *procTable) count(e *model.Event) {
	failed := e.Status.Failed()
	if e.IsNFS() {
		t.nfs.count(e)
		if failed {
			t.countFailure(e)
		}
	}
	row := t.row(e)
	if row == nil {
		t.unlisted++
		return
	}
	row.Calls++
	row.Traffic += uint64(e.Traffic)
	row.Data += Moved(e)
	row.Wait += e.Wait
	if failed {
		row.Errors++
	}
	if e.Is(model.Timed) && row.latency.Add(float64(e.Latency())) == nil {
		row.Timed++
		row.Max = max(row.Max, e.Latency())
	}
}

func (t *Tally) count(e *model.Event) {
	t.Calls++
	switch e.Outcome {
	case exchange.Answered:
		t.Answered++
	case exchange.Unanswered:
		t.Unanswered++
	case exchange.ReplyLost:
		t.ReplyLost++
	case exchange.CutOff:
		t.CutOff++
	case exchange.Evicted:
		t.Evicted++
	}
	if e.Is(model.UDP) {
		t.UDP++
	} else {
		t.TCP++
	}
	if e.Resends > 0 {
		t.Resent++
	}
	t.Auths |= 1 << e.Auth
	switch {
	case e.Version != 3 && e.Version != 4 && e.Kind != decode.KindSession:
		t.Undecoded++
	case e.Encrypted():
		t.Encrypted++
	case e.Is(model.Undecoded):
		t.Malformed++
	}
}

func (t *procTable) countFailure(e *model.Event) {
	t.nfs.Errors++
	version := dialect.Version{Major: e.Version}
	for i := range t.failures {
		if f := &t.failures[i]; f.status == e.Status && f.version == version {
			f.calls++
			return
		}
	}
	if len(t.failures) < maxStatuses {
		t.failures = append(t.failures, failure{e.Status, version, 1})
	}
}

// row returns nil if the table is full.
func (t *procTable) row(e *model.Event) *procRow {
	version := dialect.Of(e)
	slot := &t.recent[(uint32(e.Proc)+uint32(version.Minor)<<8)*2654435761>>24]
	if row := *slot; row != nil && row.Proc == e.Proc && row.Program == e.Program && row.Version == version {
		return row
	}
	key := procKey{e.Program, e.Proc, version}
	row := t.rows[key]
	if row == nil && len(t.rows) < maxProcs {
		if t.rows == nil {
			t.rows = map[procKey]*procRow{}
		}
		row = &procRow{Procedure{Program: e.Program, Version: version, Proc: e.Proc}, newSketch()}
		t.rows[key] = row
	}
	*slot = row
	return row
}

func newSketch() *ddsketch.DDSketch {
	// The linear mapping needs no logarithm. It fails only for an accuracy outside (0, 1).
	bins, _ := mapping.NewLinearlyInterpolatedMapping(accuracy)
	return ddsketch.NewDDSketch(bins, store.NewDenseStore(), store.NewDenseStore())
}

// list returns the rows by program and version, NFS first, and then busiest first.
func (t *procTable) list() []Procedure {
	programCalls := map[procKey]uint64{}
	for key, row := range t.rows {
		programCalls[procKey{program: key.program, version: key.version}] += row.Calls
	}
	list := make([]Procedure, 0, len(t.rows))
	for key, row := range t.rows {
		p := row.Procedure
		p.ProgramCalls = programCalls[procKey{program: key.program, version: key.version}]
		p.P50, p.P99 = row.percentile(50), row.percentile(99)
		list = append(list, p)
	}
	rank := func(p Procedure) int64 {
		if p.Program == decode.NFS {
			return -1
		}
		return int64(p.Program)
	}
	slices.SortFunc(list, func(a, b Procedure) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), a.Version.Compare(b.Version),
			cmp.Compare(b.Calls, a.Calls), cmp.Compare(a.Proc, b.Proc))
	})
	return list
}

// percentile is by nearest rank, so that p99 of a few calls is the slowest of
// them; the sketch alone would round the rank down.
func (r *procRow) percentile(percent uint64) int64 {
	rank := (r.Timed*percent + 99) / 100
	if rank >= r.Timed {
		return r.Max
	}
	value, err := r.latency.GetValueAtQuantile((float64(rank) - 0.5) / float64(r.Timed-1))
	if err != nil {
		return r.Max
	}
	return min(int64(value), r.Max)
}

func (t *procTable) rankedFailures() []Failure {
	var ranked []Failure
	for _, f := range t.failures {
		name := dialect.StatusName(decode.NFS, f.version, f.status)
		if at := slices.IndexFunc(ranked, func(r Failure) bool { return r.Status == name }); at >= 0 {
			ranked[at].Calls += f.calls
		} else {
			ranked = append(ranked, Failure{name, f.calls})
		}
	}
	slices.SortFunc(ranked, func(a, b Failure) int {
		return cmp.Or(cmp.Compare(b.Calls, a.Calls), cmp.Compare(a.Status, b.Status))
	})
	return ranked
}
