package summary

import (
	"cmp"
	"slices"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/analyze/latency"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

const (
	maxProcs    = 512
	maxStatuses = 128
	failedProcs = 3 // named for each status
)

// Tally counts calls by how they ended.
type Tally struct {
	Calls     uint64
	Ended     exchange.Outcomes
	Errors    uint64
	Resent    uint64 // calls sent more than once
	Malformed uint64 // of a decoded version, but cut or unreadable
	Encrypted uint64 // by krb5p
	Undecoded uint64 // of a version other than 3 and 4
	TCP, UDP  uint64
	Auths     uint32 // a bit for each decode.Auth

	Latency   int64 // summed over the calls that were answered
	OpenSince int64 // when the oldest call was sent that the capture's end cut off
}

// Uses reports whether any call was authenticated in this way.
func (t *Tally) Uses(auth decode.Auth) bool { return t.Auths&(1<<auth) != 0 }

// Unread counts the calls whose files and results are unknown by their nature.
func (t *Tally) Unread() uint64 { return t.Undecoded + t.Encrypted }

// Procedure is one row of the table of procedures. Times are nanoseconds.
type Procedure struct {
	Program decode.Program
	Version event.Version
	Proc    decode.Proc

	Calls, Errors uint64
	ProgramCalls  uint64 // of all procedures of this program and version
	Traffic       uint64 // bytes of calls and replies
	Data          uint64 // bytes of file data
	Wait          int64
	Timed         uint64 // calls with a latency; with none, the three below mean nothing
	P50, P99, Max int64
}

// Failure counts the calls that failed with one status.
type Failure struct {
	Status string
	Calls  uint64
	Procs  []string // the first few that failed so
}

// failure keeps numbers, because naming an unknown status allocates.
type failure struct {
	status  decode.Status
	program decode.Program
	version event.Version
	calls   uint64
	procs   []decode.Proc
}

type procKey struct {
	program decode.Program
	proc    decode.Proc
	version event.Version
}

type procRow struct {
	Procedure
	latency latency.Sketch
}

type procTable struct {
	rows     map[procKey]*procRow
	recent   [256]*procRow // by a hash of the key, to spare the map
	unlisted uint64        // calls of procedures past the limit
	nfs      Tally
	failures failureList
	side     failureList // of the other programs
}

type failureList []failure

func (t *procTable) count(e *event.Call) {
	failed := e.Status.Failed()
	if e.IsNFS() {
		t.nfs.count(e)
		if failed {
			t.nfs.Errors++
			t.failures.count(e)
		}
	} else if failed {
		t.side.count(e)
	}
	row := t.row(e)
	if row == nil {
		t.unlisted++
		return
	}
	row.Calls++
	row.Traffic += uint64(e.Traffic)
	row.Data += e.Moved()
	row.Wait += e.Wait
	if failed {
		row.Errors++
	}
	if e.Is(event.Timed) {
		row.latency.Add(e.Latency())
	}
}

func (t *Tally) count(e *event.Call) {
	t.Calls++
	t.Ended[e.Outcome]++
	if e.Is(event.Timed) {
		t.Latency += e.Latency()
	} else if e.Outcome == exchange.CutOff && (t.OpenSince == 0 || e.Start < t.OpenSince) {
		t.OpenSince = e.Start
	}
	if e.Is(event.UDP) {
		t.UDP++
	} else {
		t.TCP++
	}
	if e.Resends > 0 {
		t.Resent++
	}
	t.Auths |= 1 << e.Auth
	switch {
	case e.Version.Major != 3 && e.Version.Major != 4 && e.Kind != decode.KindSession:
		t.Undecoded++
	case e.Encrypted():
		t.Encrypted++
	case e.Is(event.Undecoded):
		t.Malformed++
	}
}

func (l *failureList) count(e *event.Call) {
	version := event.Version{Major: e.Version.Major}
	at := slices.IndexFunc(*l, func(f failure) bool { return f.status == e.Status && f.program == e.Program && f.version == version })
	if at < 0 {
		if len(*l) == maxStatuses {
			return
		}
		at, *l = len(*l), append(*l, failure{status: e.Status, program: e.Program, version: version})
	}
	f := &(*l)[at]
	f.calls++
	if len(f.procs) < failedProcs && !slices.Contains(f.procs, e.Proc) {
		f.procs = append(f.procs, e.Proc)
	}
}

// row returns nil if the table is full.
func (t *procTable) row(e *event.Call) *procRow {
	version := e.Version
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
		row = &procRow{Procedure: Procedure{Program: e.Program, Version: version, Proc: e.Proc}}
		t.rows[key] = row
	}
	*slot = row
	return row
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
		p.Timed, p.P50, p.P99, p.Max = row.latency.Count(), row.latency.Percentile(50), row.latency.Percentile(99), row.latency.Percentile(100)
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

func (l *failureList) ranked() []Failure {
	var ranked []Failure
	for _, f := range *l {
		name := event.StatusName(f.program, f.version, f.status)
		at := slices.IndexFunc(ranked, func(r Failure) bool { return r.Status == name })
		if at < 0 {
			at, ranked = len(ranked), append(ranked, Failure{Status: name})
		}
		ranked[at].Calls += f.calls
		for _, proc := range f.procs {
			if !slices.Contains(ranked[at].Procs, proc.String()) {
				ranked[at].Procs = append(ranked[at].Procs, proc.String())
			}
		}
	}
	slices.SortFunc(ranked, func(a, b Failure) int {
		return cmp.Or(cmp.Compare(b.Calls, a.Calls), cmp.Compare(a.Status, b.Status))
	})
	return ranked
}
