package render

import (
	"io"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/dialect"
	"github.com/nfssniff/nfssniff/internal/pipeline"
)

// ReportJSON writes the report as one object.
func ReportJSON(w io.Writer, r *pipeline.Result) error {
	sum := r.Summary
	return writeJSON(w, object{
		{"schema", schema},
		{"capture", captureJSON(r)},
		{"filter", orNull(r.Filter != "", r.Filter)},
		{"mount", object{{"options", r.Mount.String()}, {"assumed", !r.MountGiven}}},
		{"findings", each(r.Findings, findingJSON)},
		{"runs", each(r.Runs.Runs, runJSON)},
		{"runs_left_out", r.Runs.Folded},
		{"wait", seconds(sum.Everything.Wait)},
		{"steps", stepsJSON(&r.Runs.Total)},
		{"top_directories", each(sum.Directories, directoryJSON)},
		{"top_files", each(sum.Files, fileJSON)},
		{"files_left_out", groupJSON(sum.LeftOut)},
		{"procedures", each(sum.Procedures, procedureJSON)},
		{"by", breakdownJSON(r.Breakdown)},
		{"data_safety", dataSafetyJSON(r)},
		{"health", healthJSON(r)},
	})
}

func captureJSON(r *pipeline.Result) object {
	sum := r.Summary
	host := func(h summary.Host) object { return object{{"address", address(h.Addr)}, {"nfs_calls", h.Calls}} }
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
		{"answered", sum.NFS.Answered},
		{"errors", sum.NFS.Errors},
		{"errors_by_status", failed},
		{"versions", majorVersions(sum)},
		{"full_versions", each(sum.Versions(), dialect.Version.String)},
		{"security", listOf(flavors(r))},
		{"transports", transports(sum)},
		{"clients", each(sum.Clients, host)},
		{"servers", each(sum.Servers, host)},
		{"exports", listOf(sum.Exports)},
		{"files", sum.Everything.Files},
		{"directories", sum.Everything.Directories},
	}
}

func findingJSON(f diagnose.Finding) object {
	return object{
		{"kind", f.Kind},
		{"client", orNull(f.Client != "", f.Client)},
		{"calls", f.Calls},
		{"files", f.Files},
		{"seconds", seconds(f.Cost)},
		{"loses_data", f.LosesData},
		{"title", f.Title},
		{"seen", f.Seen},
		{"likely", f.Likely},
		{"do", f.Do},
		{"risk", f.Risk},
		{"from", seconds(f.From)},
		{"to", seconds(f.To)},
		{"frames", listOf(f.Frames)},
		{"wireshark_filter", orNull(f.Filter != "", f.Filter)},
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
	return object{{"path", f.Path}, {"server", address(f.Server)}, {"inode", orNull(f.Inode != 0, f.Inode)}}
}

func directoryJSON(f summary.File) object { return append(nameJSON(f), groupJSON(f.Totals)...) }

func fileJSON(f summary.File) object {
	g := f.GetAttrs
	return append(append(nameJSON(f), totalsJSON(f.Totals)...),
		field{"directory", f.IsDir},
		field{"getattrs", object{{"expired", g.Expired}, {"open", g.Open}, {"uncached", g.Uncached}, {"other", g.Other}}},
		field{"folded_files", f.Folded})
}

func minorVersionJSON(v dialect.Version) field {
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
