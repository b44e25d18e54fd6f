package mount

import (
	"errors"
	"slices"
	"strings"

	"github.com/nfssniff/nfssniff/internal/capture/note"
	"github.com/nfssniff/nfssniff/internal/linux"
)

// MaxOwn is how many different mounts the clients of a capture can tell of.
const MaxOwn = 1 << 12

// ParseOwn reads a mount that a client has told of itself.
func ParseOwn(told note.Mount) (Mount, error) {
	var t Table
	if err := t.add(listed{source: told.Source, dir: linux.Unescape(told.Dir), options: told.Options}); err != nil {
		return Mount{}, err
	}
	m := t.Mounts[0]
	if m.Export == "" || !m.Addr.IsValid() || !strings.HasPrefix(m.Dir, "/") {
		return m, errors.New("the mount lacks its export, its address or its directory")
	}
	m.Own = &told
	return m, nil
}

// Adopt makes a mount one of those that a machine has now, unless the user has given the mounts.
func (s *Settings) Adopt(m Mount, machine uint8) {
	if len(s.Mounts) == 0 {
		s.Mounts, s.Own = make([]Mount, 0, MaxOwn), true // Settings point into it, so it never moves.
	}
	if !s.Own {
		return
	}
	at := slices.IndexFunc(s.Mounts, func(n Mount) bool {
		return n.Machine == machine && n.Own.Source == m.Own.Source && n.Dir == m.Dir && n.Own.Options == m.Own.Options
	})
	switch {
	case at >= 0:
		s.Mounts[at].Own, s.Mounts[at].Unmounted = m.Own, false
	case len(s.Mounts) == MaxOwn:
		s.Overflowed = true
	default:
		m.Machine, m.line = machine, len(s.Mounts)+1
		s.Mounts = append(s.Mounts, m)
	}
}

// unstated are what the kernel prints of a mount that did not ask for them: its defaults, and what it found out.
var unstated = []string{
	"rw", "relatime", "hard", "proto=tcp", "timeo=600", "retrans=2", "sec=sys", "rsize=1048576", "wsize=1048576", "local_lock=none", "mountproto=udp",
	"addr", "clientaddr", "mountaddr", "mountvers", "mountport", "namlen",
}

// overrides lists the other options that one of a cure takes the place of.
var overrides = map[string][]string{"actimeo": limitNames, "nocto": {"cto"}}

// Changed returns the options of an own mount with some added, and those of some names removed.
// They are those of its line in fstab, if it has one, and otherwise those in force.
func (m *Mount) Changed(add string, remove ...string) string {
	if m.Own.FstabLine == 0 {
		return changed(m.stated(), add, remove)
	}
	_, options, _ := m.fstabFields()
	return changed(splitOptions(options), add, remove)
}

// FstabWith returns the mount's line in fstab with other options.
func (m *Mount) FstabWith(options string) string {
	before, _, after := m.fstabFields()
	return strings.Join(slices.Concat(before, []string{options}, after), " ")
}

func (m *Mount) fstabFields() (before []string, options string, after []string) {
	const at = 3
	words := strings.Fields(m.Own.Fstab)
	if len(words) <= at {
		return words, "", nil
	}
	return words[:at], words[at], words[at+1:]
}

// stated returns the options in force as someone would have typed them.
func (m *Mount) stated() []string {
	all, implied := splitOptions(m.Own.Options), slices.Clone(unstated)
	if m.Options.NoAC {
		implied = append(append(implied, "sync"), limitNames...)
	}
	if slices.Contains(all, "nolock") {
		implied = append(implied, "local_lock=all")
	}
	return slices.DeleteFunc(all, func(option string) bool { return isAmong(option, implied) })
}

// isAmong reports whether a list has an option, whole or by its name.
func isAmong(option string, list []string) bool {
	name, _, _ := strings.Cut(option, "=")
	return slices.Contains(list, option) || slices.Contains(list, name)
}

func changed(options []string, add string, remove []string) string {
	added := splitOptions(add)
	for _, option := range added {
		name, _, _ := strings.Cut(option, "=")
		remove = slices.Concat(remove, []string{name}, overrides[name])
	}
	options = append(slices.DeleteFunc(options, func(option string) bool { return isAmong(option, remove) }), added...)
	if len(options) == 0 {
		return "defaults"
	}
	return strings.Join(options, ",")
}
