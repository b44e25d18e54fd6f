package jsonreport

import (
	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/model/mount"
	"github.com/nfssniff/nfssniff/internal/report"
)

func mountJSON(r *report.Report) object {
	use := func(u analyze.MountUse) object {
		return append(settingJSON(u.Setting), object{{"calls", u.Calls}, {"options", u.String()}}...)
	}
	return append(object{
		{"options", r.Mount.String()}, {"assumed", !r.MountGiven}, {"mounts", each(r.MountUses(), use)}, {"queues", each(r.Queues, queueJSON)},
	}, doubtsJSON(r)...)
}

func changedMountJSON(r *report.Report, p *report.WhatIf) object {
	var several []diagnose.Trial
	if len(r.MountUses()) > 0 {
		several = p.Trials
	}
	trial := func(t diagnose.Trial) object {
		return append(settingJSON(t.Setting), object{{"options", t.From.String()}, {"changed", t.To.String()}}...)
	}
	return append(object{
		{"options", p.From.String()}, {"assumed", !r.MountGiven}, {"change", p.Text}, {"changed", p.To.String()}, {"mounts", each(several, trial)},
	}, doubtsJSON(r)...)
}

func settingJSON(s *mount.Setting) object {
	return object{
		{"server", s.Server.String()}, {"candidates", each(s.Mounts, givenJSON)}, {"assumed", !s.Given()}, {"differ_in", listOf(report.GroupNames(s.Doubt))},
	}
}

func givenJSON(m *mount.Mount) object {
	var options, readAhead any
	if m.Own != nil {
		options = m.Own.Options
		if m.Own.ReadAheadKB != nil {
			readAhead = *m.Own.ReadAheadKB
		}
	}
	return object{{"source", orNull(m.Export != "", m.Source())}, {"directory", textOrNull(m.Dir)}, {"all_options", options}, {"read_ahead_kb", readAhead}}
}

func doubtsJSON(r *report.Report) object {
	var unused []*mount.Mount
	if r.Mounts != nil {
		unused = r.Mounts.Unused()
	}
	return object{{"unmatched", each(unused, givenJSON)}, {"doubts", listOf(report.MountDoubts(r.Mounts))}}
}
