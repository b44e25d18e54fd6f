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
	return append(object{{"options", r.Mount.String()}, {"assumed", !r.MountGiven}, {"mounts", each(r.MountUses(), use)}}, doubtsJSON(r)...)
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
	return object{{"source", orNull(m.Export != "", m.Source())}, {"directory", orNull(m.Dir != "", m.Dir)}}
}

func doubtsJSON(r *report.Report) object {
	var unused []*mount.Mount
	if r.Mounts != nil {
		unused = r.Mounts.Unused()
	}
	return object{{"unmatched", each(unused, givenJSON)}, {"doubts", listOf(report.MountDoubts(r.Mounts))}}
}
