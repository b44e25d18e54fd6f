package mount

import (
	"cmp"
	"encoding/binary"
	"net/netip"
	"slices"

	"github.com/nfssniff/nfssniff/internal/event"
)

// MaxSettings is how many ways of matching calls to mounts are told apart.
const MaxSettings = 1 << 12

// Match is what the wire shows of the mount that some calls went through.
type Match struct {
	Server      netip.Addr
	ServerNamed bool     // Some mount of the table is of that server.
	Mounts      []*Mount // It was one of these. With none, no mount of the table fits.
	Outer       *Mount   // one with other options, whose export holds theirs, or nil
	// Unlisted is the first path that was in none of the exports, if that is why none fits.
	Unlisted []byte
}

// Setting is the options that some calls are taken to be made under, and why. It never changes.
type Setting struct {
	Match
	Options
	Known Group // see Mount.Known
	Doubt Group // where the Mounts disagree
}

// Given reports whether the options come from the user or the client, and are not the defaults for want of any.
func (m Match) Given() bool { return len(m.Mounts) > 0 }

// Sole returns the one mount of a match if the client has told of it, and otherwise nil.
func (m Match) Sole() *Mount {
	if len(m.Mounts) != 1 || m.Mounts[0].Own == nil {
		return nil
	}
	return m.Mounts[0]
}

// Places returns where the mounts are, as their user knows them. With no mount, it has the server.
func (m Match) Places() (places []string) {
	if !m.Given() {
		return []string{m.Server.String()}
	}
	for _, mount := range m.Mounts {
		places = append(places, cmp.Or(mount.Dir, mount.Source()))
	}
	return places
}

// Settings numbers the settings of one read of a capture. The model adds to them, and any
// goroutine may ask At for the number in a call that it was given.
type Settings struct {
	Table
	// Servers are those that a table ForAll was applied to. Named says that its mount names one of them.
	Servers []netip.Addr
	Named   bool
	// Overflowed says that some calls got the defaults, since there were too many settings.
	Overflowed bool

	all     [MaxSettings]*Setting
	count   int
	numbers map[string]event.MountID
	key     []byte
}

// NewSettings returns settings that have only number 0: the table's mount if it is for all, and otherwise the defaults.
func NewSettings(t Table) *Settings {
	s := &Settings{Table: t, count: 1, numbers: map[string]event.MountID{}}
	var match Match
	if t.ForAll {
		match.Mounts = []*Mount{&t.Mounts[0]}
	}
	s.all[0] = agree(match)
	return s
}

// At returns the setting that a call's Mount numbers.
func (s *Settings) At(id event.MountID) *Setting { return s.all[id] }

// All returns the settings so far, by number.
func (s *Settings) All() []*Setting { return s.all[:s.count] }

// Unused returns the mounts that no call can have gone through.
func (s *Settings) Unused() (unused []*Mount) {
	if s.Own { // Nobody said that they would be used.
		return nil
	}
	used := map[*Mount]bool{}
	for _, setting := range s.All() {
		for _, m := range setting.Mounts {
			used[m] = true
		}
	}
	for i := range s.Mounts {
		if !used[&s.Mounts[i]] {
			unused = append(unused, &s.Mounts[i])
		}
	}
	return unused
}

// Number returns the number of a match's setting. It copies what it keeps.
func (s *Settings) Number(match Match) event.MountID {
	server := match.Server.As16()
	s.key = append(s.key[:0], server[:]...)
	for _, m := range match.Mounts {
		s.key = binary.AppendUvarint(s.key, uint64(m.line))
	}
	if match.Outer != nil {
		s.key = binary.AppendUvarint(append(s.key, 0), uint64(match.Outer.line))
	}
	id, ok := s.numbers[string(s.key)]
	switch {
	case ok:
	case s.count == MaxSettings:
		s.Overflowed = true
	default:
		id = event.MountID(s.count)
		match.Mounts, match.Unlisted = slices.Clone(match.Mounts), slices.Clone(match.Unlisted)
		s.all[id], s.numbers[string(s.key)] = agree(match), id
		s.count++
	}
	return id
}

// agree returns what the mounts of a match have in common. Where they differ it has the
// defaults, which are then not Stated, so that the wire may overrule them.
func agree(match Match) *Setting {
	s := &Setting{Match: match, Options: Default()}
	if len(match.Mounts) == 0 {
		return s
	}
	first := match.Mounts[0].Options
	s.Options, s.Known = first, allGroups
	for _, m := range match.Mounts {
		s.Known &= m.Known
		s.Stated &= m.Options.Stated
		s.Doubt |= first.Differs(m.Options)
		s.NoAC = s.NoAC && m.Options.NoAC
		s.Sync = s.Sync && m.Options.Sync
	}
	s.Known &^= s.Doubt
	s.Stated &^= s.Doubt
	if s.Doubt&Timeouts != 0 {
		s.setLimits(shortestLimits(match.Mounts))
	}
	if s.Doubt&CloseToOpen != 0 {
		s.CTO = true
	}
	if s.Doubt&Lookups != 0 {
		s.Lookup = LookupAll
	}
	return s
}

// Differs returns the groups in which two sets of options differ.
func (o Options) Differs(p Options) (groups Group) {
	if o.limits() != p.limits() {
		groups |= Timeouts
	}
	if o.CTO != p.CTO {
		groups |= CloseToOpen
	}
	if o.Lookup != p.Lookup {
		groups |= Lookups
	}
	if o.Sync != p.Sync || o.NoAC != p.NoAC {
		groups |= Writes
	}
	return groups
}

// shortestLimits returns the times for which all the mounts trust their attributes. Those that
// cache none are left out if any other does, because the wire shows which calls are theirs.
func shortestLimits(mounts []*Mount) (shortest [4]uint32) {
	found := false
	for _, m := range mounts {
		if m.Options.Uncached() {
			continue
		}
		for i, limit := range m.Options.limits() {
			if !found || limit < shortest[i] {
				shortest[i] = limit
			}
		}
		found = true
	}
	return shortest
}
