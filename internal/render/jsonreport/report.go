package jsonreport

import (
	"io"
	"math"
	"reflect"
	"slices"
	"strconv"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/analyze/runs"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/report"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
	"github.com/nfssniff/nfssniff/internal/wire/packet"
)

// Report writes the report as one object.
func Report(w io.Writer, r *report.Report) error {
	sum := r.Summary
	return write(w, object{
		{"schema", schema},
		{"capture", captureJSON(r)},
		{"filter", textOrNull(r.Filter)},
		{"command", commandJSON(r)},
		{"mount", mountJSON(r)},
		{"verdict_possible", r.VerdictPossible()},
		{"verdict_obstacle", textOrNull(string(r.Obstacle()))},
		{"headline", r.Headline.Text},
		{"bottleneck", bottleneckJSON(r)},
		{"budget", budgetJSON(&r.Runs.Total.Budget)},
		{"links", each(sum.Links, linkJSON)},
		{"findings", each(r.Findings, findingJSON)},
		{"runs", each(r.Runs.Runs, runJSON)},
		{"runs_left_out", r.Runs.Folded},
		{"wait", seconds(sum.Everything.Wait)},
		{"steps", stepsJSON(&r.Runs.Total)},
		{"transfers", object{{"read", transferJSON(&r.Runs.Total.Reads)}, {"written", transferJSON(&r.Runs.Total.Writes)}}},
		{"top_directories", each(sum.Directories, directoryJSON)},
		{"top_files", each(sum.Files, fileJSON)},
		{"files_left_out", groupJSON(sum.LeftOut)},
		{"procedures", each(sum.Procedures, procedureJSON)},
		{"by", breakdownJSON(r.Breakdown)},
		{"data_safety", dataSafetyJSON(r)},
		{"health", healthJSON(r)},
	})
}

func captureJSON(r *report.Report) object {
	sum := r.Summary
	server := func(h summary.Host) object {
		return object{{"address", h.Addr}, {"nfs_calls", h.Calls}, {"addresses", listOf(h.Addresses)}}
	}
	client := func(h summary.Host) object {
		return append(server(h), field{"name", nameOf(h.Client)}, field{"may_be_several", h.Doubtful})
	}
	failed := object{}
	for _, f := range sum.Failures {
		failed = append(failed, field{f.Status, f.Calls})
	}
	return object{
		{"inputs", listOf(r.Inputs)},
		{"time", seconds(r.Origin)},
		{"seconds", seconds(r.Health.Last - r.Health.First)},
		{"active_seconds", seconds(sum.To - sum.From)},
		{"nfs_calls", sum.NFS.Calls},
		{"dropped", orNull(r.Capture.DropsKnown, r.Capture.Dropped)},
		{"answered", sum.NFS.Ended[exchange.Answered]},
		{"errors", sum.NFS.Errors},
		{"errors_by_status", failed},
		{"versions", listOf(report.MajorVersions(sum))},
		{"full_versions", each(sum.Versions(), event.Version.String)},
		{"security", listOf(report.Flavors(sum))},
		{"transports", listOf(report.Transports(sum))},
		{"clients", each(sum.Clients, client)},
		{"servers", each(sum.Servers, server)},
		{"exports", listOf(sum.Exports)},
		{"files", sum.Everything.Files},
		{"directories", sum.Everything.Directories},
	}
}

func nameOf(c event.Client) any { return textOrNull(c.Name) }

func findingJSON(f report.Finding) object {
	return object{
		{"kind", f.Kind},
		{"variant", string(f.Variant)},
		{"client", f.Client.Addr},
		{"client_name", nameOf(f.Client)},
		{"calls", f.Calls},
		{"files", f.Files},
		{"seconds", seconds(f.Cost)},
		{"budget", budgetJSON(&f.Budget)},
		{"saves", orNull(f.Cure.Saves > 0, seconds(f.Cure.Saves))},
		{"loses_data", f.LosesData},
		{"evidence", evidenceJSON(reflect.ValueOf(f.Evidence))},
		{"title", f.Title},
		{"seen", f.Seen},
		{"likely", f.Likely},
		{"cause_seen", f.Certain},
		{"processes", each(f.Processes, processJSON)},
		{"do", f.Do},
		{"change", textOrNull(f.Change.Line)},
		{"risk", f.Risk},
		{"from", seconds(f.From)},
		{"to", seconds(f.To)},
		{"frames", listOf(f.Frames)},
		{"wireshark_filter", textOrNull(f.Filter)},
		{"examples", each(f.Examples, func(e diagnose.Example) string { return e.Path })},
	}
}

func totalsJSON(t summary.Totals) object {
	return object{{"wait", seconds(t.Wait)}, {"calls", t.Calls}, {"read_bytes", t.Read}, {"written_bytes", t.Written}}
}

func groupJSON(t summary.Totals) object {
	return append(object{{"files", t.Files}, {"directories", t.Directories}}, totalsJSON(t)...)
}

func nameJSON(f summary.File) object {
	return object{{"path", f.Path}, {"server", f.Server}, {"inode", orNull(f.Inode != 0, f.Inode)}}
}

func directoryJSON(f summary.File) object { return append(nameJSON(f), groupJSON(f.Totals)...) }

func fileJSON(f summary.File) object {
	return append(append(nameJSON(f), totalsJSON(f.Totals)...),
		field{"directory", f.IsDir},
		field{"getattrs", getAttrsJSON(f.GetAttrs)},
		field{"folded_files", f.Folded})
}

func minorVersionJSON(v event.Version) field {
	return field{"minor_version", orNull(v.HasMinor, v.Minor)}
}

func procedureJSON(p summary.Procedure) object {
	return object{
		{"program", p.Program.String()},
		{"version", p.Version.Major},
		minorVersionJSON(p.Version),
		{"proc", p.Proc.String()},
		{"calls", p.Calls},
		{"errors", p.Errors},
		{"bytes", p.Traffic},
		{"data_bytes", p.Data},
		{"wait", seconds(p.Wait)},
		{"p50", orNull(p.Timed > 0, seconds(p.P50))},
		{"p99", orNull(p.Timed > 0, seconds(p.P99))},
		{"max", orNull(p.Timed > 0, seconds(p.Max))},
	}
}

func stepsJSON(w *runs.Work) object {
	o := object{}
	for _, step := range w.Ranked() {
		if wait := w.Steps[step].Wait; wait > 0 {
			o = append(o, field{step.String(), seconds(wait)})
		}
	}
	return o
}

func workJSON(w *runs.Work) object {
	return object{
		{"seconds", seconds(w.Wall)}, {"wait", seconds(w.Wait)}, {"calls", w.Calls},
		{"budget", budgetJSON(&w.Budget)},
		{"in_flight", float64(int64(w.InFlight()*100+0.5)) / 100},
		{"created", w.Created}, {"removed", w.Removed}, {"read_bytes", w.Read}, {"written_bytes", w.Written},
		{"steps", stepsJSON(w)},
	}
}

func runJSON(r runs.Run) object {
	return append(object{{"run", r.Number}, {"client", r.Client.Addr}, {"client_name", nameOf(r.Client)}, {"time", seconds(r.From)}}, workJSON(&r.Work)...)
}

func dataSafetyJSON(r *report.Report) any {
	l, reasons := r.Ledger, r.DataDoubts
	return orNull(l.Written+l.Refused > 0, object{
		{"written_bytes", l.Written},
		{"committed_bytes", l.Committed},
		{"written_again_bytes", l.Again},
		{"uncommitted_bytes", l.Uncommitted()},
		{"refused_bytes", l.Refused},
		{"uncertain", len(reasons) > 0},
		{"uncertain_because", listOf(reasons)},
	})
}

func healthJSON(r *report.Report) object {
	h := &r.Health
	o := object{
		{"complete", len(r.Shortcomings) == 0},
		{"warnings", listOf(r.Shortcomings)},
		{"capture_command", textOrNull(r.Recapture)},
		{"packets", h.Packets},
		{"bytes", h.Bytes},
		{"tcp_connections", h.TCPConnections},
		{"udp_connections", h.UDPConnections},
		{"lost_bytes", h.LostBytes},
		{"snap_length", orNull(h.CutPackets > 0, h.SnapLength)},
	}
	for _, y := range r.Symptoms {
		known := y.Key != "dropped_packets" || r.Capture.DropsKnown
		o = append(o, field{y.Key, orNull(known, y.Count)})
	}
	o = append(o, field{"unknown_ethertypes", each(h.Walk.Unread.Types(), func(t packet.EtherTypeCount) object {
		return object{{"ethertype", report.EtherType(t.EtherType)}, {"packets", t.Packets}}
	})})
	return append(o, field{"other_ports", each(report.OtherPorts(h), func(port exchange.Other) object {
		return object{{"transport", port.Transport()}, {"port", port.Port}, {"packets", port.Packets}}
	})})
}

func breakdownJSON(b *summary.Breakdown) any {
	if b == nil {
		return nil
	}
	load := func(l summary.Load) object {
		whole := b.All.Cost(b.Sort)
		share := orNull(whole > 0, fraction(float64(l.Cost(b.Sort))/float64(whole)))
		return append(totalsJSON(l.Totals), field{"errors", l.Errors}, field{"share", share})
	}
	row := func(c summary.Consumer) object {
		mostly := object{{"mostly", report.Works[c.Mostly].Key}, {"mostly_share", fraction(c.MostlyShare)}}
		return slices.Concat(consumerJSON(b.Key, c), load(c.Load), mostly)
	}
	return object{
		{"key", string(b.Key)},
		{"sort", b.Sort.String()},
		{"rows", each(b.Rows, row)},
		{"left_out", append(object{{"rows", b.RowsLeftOut}, {"calls_past_limit", b.PastLimit}}, load(b.LeftOut)...)},
	}
}

func fraction(x float64) float64 { return math.Round(x*1e6) / 1e6 }

// consumerJSON names a row. The row with no key has the same fields, all null.
func consumerJSON(key summary.Key, c summary.Consumer) object {
	var name object
	switch key {
	case summary.PerClient:
		name = object{{"client", c.Client.Addr}, {"client_name", nameOf(c.Client)}}
	case summary.PerUID:
		name = object{{"uid", c.UID}}
	case summary.PerProc:
		name = object{{"program", c.Program.String()}, {"version", c.Version.Major}, minorVersionJSON(c.Version), {"proc", c.Proc.String()}}
	case summary.PerProcess:
		name = append(object{{"pid", c.Caller.PID}, {"command", c.Caller.Command}, {"kernel", c.Caller.Kernel}}, cgroupJSON(c.Caller.Cgroup)...)
	case summary.PerSyscall:
		name = object{{"syscall", textOrNull(c.Caller.Syscall)}, {"kernel", c.Caller.Kernel}}
	case summary.PerCgroup:
		name = cgroupJSON(c.Caller.Cgroup)
	case summary.PerServer:
		name = object{{"server", c.Share.Server}}
	case summary.PerExport:
		name = object{{"server", c.Share.Server}, {"export", textOrNull(c.Share.Path)}, {"fsid", orNull(c.Share.HasFSID, strconv.FormatUint(c.Share.FSID, 16))}}
	case summary.PerDir:
		name = nameJSON(c.File)
	case summary.PerFile:
		name = append(nameJSON(c.File), field{"folded_files", c.File.Folded})
	}
	for i := range name {
		name[i].value = orNull(c.Known, name[i].value)
	}
	return name
}
