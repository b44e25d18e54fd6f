package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/model/mount"
)

// namedMounts is how many mounts or servers a sentence lists, and listedMounts how many get a line of their own.
const namedMounts, listedMounts = 3, 10

func mountRemarks(r *analyze.Result) []Remark {
	lines := phrases{r.Mount.String()}
	if uses := r.MountUses(); len(uses) > 0 {
		lines = nil
		for _, use := range uses[:min(len(uses), listedMounts)] {
			lines = append(lines, fmt.Sprintf("%s, %s: %s", settingName(use.Setting), units.Plural(use.Calls, "call"), optionsOf(use.Setting)))
		}
		lines.add(len(uses) > listedMounts, fmt.Sprintf("%s and %d more, which the JSON lists", Ellipsis, len(uses)-listedMounts))
	}
	source := "These are Linux's defaults, since packets do not show mount options. If yours differ, give them with --mounted-with."
	switch {
	case r.Mounts == nil || len(r.Mounts.Mounts) == 0:
	case r.Mounts.Own && r.MountGiven:
		source = "These options were read from the client."
	case r.Mounts.Own:
		source = "Linux's defaults are assumed, since most calls went through no mount of the capturing host. If yours differ, give them with --mounted-with."
	case r.MountGiven:
		source = "These options were given with --mounted-with."
	default:
		source = "Linux's defaults are assumed where --mounted-with has no mount that fits."
	}
	return slices.Concat(lines.lines("Mount", Plain), []Remark{{"", source, Faint}}, phrases(MountDoubts(r.Mounts)).lines("", Warning), queueRemarks(r))
}

// queueRemarks tell of the time before the wire, on the mounts that the selected calls used.
func queueRemarks(r *analyze.Result) (remarks []Remark) {
	label := "Queue"
	for _, q := range r.Queues {
		used := func(u analyze.MountUse) bool {
			return slices.ContainsFunc(u.Mounts, func(m *mount.Mount) bool { return m.Dir == q.Dir })
		}
		if q.Calls == 0 || q.Queued <= 0 || len(remarks) == listedMounts || r.Mounts.Own && !slices.ContainsFunc(r.MountUses(), used) {
			continue
		}
		text := fmt.Sprintf("On %s, a call queued in the client for %s on average before it was sent (%s, of all processes)",
			q.Dir, units.Duration(q.Queued/int64(q.Calls)), units.Plural(q.Calls, "call"))
		remark := Remark{label, text, Plain}
		if q.Queued > q.OnWire {
			remark.Text, remark.Tone = text+". That is longer than the network and the server took, and the times above leave it out. A call queues when too many others are under way, when there is no connection, or when TCP cannot send", Warning
		}
		remarks, label = append(remarks, remark), ""
	}
	return remarks
}

func optionsOf(s *mount.Setting) string {
	if !s.Given() {
		return s.String() + " (assumed)"
	}
	if m := s.Sole(); m != nil && m.Own.ReadAheadKB != nil {
		return fmt.Sprintf("%s; read_ahead_kb %d", s.String(), *m.Own.ReadAheadKB)
	}
	return s.String()
}

// settingName says which mounts a setting is of, or else which server.
func settingName(s *mount.Setting) string {
	if !s.Given() {
		return HostName(s.Server)
	}
	return some(sources(s.Mounts), "or")
}

// sources names mounts, with their directories where that alone tells them apart or the client has told of them.
func sources(mounts []*mount.Mount) (names []string) {
	count := map[string]int{}
	for _, m := range mounts {
		count[m.Source()]++
	}
	for _, m := range mounts {
		if count[m.Source()] > 1 && m.Dir != "" || m.Own != nil {
			names = append(names, m.Source()+" on "+m.Dir)
		} else {
			names = append(names, m.Source())
		}
	}
	return names
}

// some lists the first few names, and counts the rest.
func some(names []string, conjunction string) string {
	if len(names) > namedMounts {
		names = append(names[:namedMounts-1:namedMounts-1], units.Plural(len(names)-namedMounts+1, "other"))
	}
	return english.WordSeries(names, conjunction)
}

// MountDoubts are sentences on where the mounts that were given do not settle the options of a capture's calls.
func MountDoubts(all *mount.Settings) []string {
	switch {
	case all == nil || len(all.Mounts) == 0:
		return nil
	case all.ForAll:
		return soleMountDoubts(all)
	}
	var doubts phrases
	var unmatched []string
	for _, s := range all.All()[1:] {
		name, server := settingName(s), HostName(s.Server)
		switch {
		case s.Given(), all.Own: // The remark on the mounts shows the others as assumed.
		case !s.ServerNamed:
			unmatched = append(unmatched, server)
		case len(s.Unlisted) > 0:
			doubts.add(true, fmt.Sprintf("None of the mounts given for %s holds %s, so Linux's defaults are assumed outside them.", server, s.Unlisted))
		default:
			doubts.add(true, fmt.Sprintf("Some files of %s are on another file system than its mounts that were given, so Linux's defaults are assumed for them.", server))
		}
		doubts.addNew(s.Doubt != 0, fmt.Sprintf("The capture does not show whether some calls went through %s, which differ in %s. "+
			"They are judged as %s, unless the calls themselves show otherwise.", name, groupNames(s.Doubt), s.String()))
		if s.Given() && !s.Mounts[0].Addr.IsValid() {
			doubts.addNew(true, fmt.Sprintf("No address is given for %s, which is taken to be on %s. Add addr= to be sure.", name, server))
		}
		if s.Outer != nil {
			doubts.addNew(true, fmt.Sprintf("The files of %s can also be reached through %s, which has other options. They are taken not to be.", name, s.Outer.Source()))
		}
	}
	doubts.add(len(unmatched) > 0, fmt.Sprintf("No mount is given for %s, so Linux's defaults are assumed there.", some(unmatched, "or")))
	unused := all.Unused()
	doubts.add(len(unused) > 0, fmt.Sprintf("No call in the capture matches %s.", some(sources(unused), "or")))
	doubts.add(all.Overflowed, "There are too many mounts and servers to tell apart, so Linux's defaults are assumed for the last.")
	return doubts
}

func soleMountDoubts(all *mount.Settings) (doubts phrases) {
	var servers []string
	for _, server := range all.Servers {
		servers = append(servers, HostName(server))
	}
	addr := all.Mounts[0].Addr
	switch {
	case !addr.IsValid() || len(servers) == 0:
	case !all.Named:
		doubts.add(true, fmt.Sprintf("The mount that was given is of %s, which is not a server in the capture. Its options are applied to %s all the same.",
			HostName(addr), some(servers, "and")))
	case len(servers) > 1:
		doubts.add(true, fmt.Sprintf("Only a mount of %s was given, so its options are applied to all %d servers.", HostName(addr), len(servers)))
	}
	return doubts
}

// GroupNames names groups of options by one option of each.
func GroupNames(groups mount.Group) []string {
	var names phrases
	names.add(groups&mount.Timeouts != 0, "actimeo")
	names.add(groups&mount.CloseToOpen != 0, "cto")
	names.add(groups&mount.Lookups != 0, "lookupcache")
	names.add(groups&mount.Writes != 0, "sync")
	return names
}

func groupNames(groups mount.Group) string {
	return strings.Replace(phrases(GroupNames(groups)).and(), "actimeo", "their timeouts", 1)
}
