package mount

// Advice is how to change a mount's options, and what the kernel then makes of them.
type Advice struct {
	Add      string // the options to add, or "" if the mount is known to have them
	Last     bool   // They must come after the others, some of which may set the same thing.
	DropNoAC bool   // They do nothing unless noac is taken away.
	To       Options
}

// Set advises a change such as "nocto", which is a constant in the program. A timeout takes the place of noac,
// and keeps its synchronous writes, on which the mount's programs may count.
func (s *Setting) Set(change string) Advice {
	groups := Default().MustWith(change).Stated
	a := Advice{Add: change, Last: groups&s.statedByAny() != 0, To: s.MustWith(change)}
	switch {
	case s.NoAC && groups&Timeouts != 0:
		a.Add, a.DropNoAC, a.To = "sync,"+change, true, s.MustWith("ac,sync,"+change)
	case groups&^s.Known == 0 && a.To.Differs(s.Options) == 0:
		return Advice{To: s.MustWith("")}
	}
	return a
}

// Raise is Set for a change of timeouts. It lowers none of the mount's, for that would add calls that no replay
// counts. And it takes each maximum along with its minimum, since the kernel falls back to the maximum after
// the first timeout (nfs_update_inode in Linux's fs/nfs/inode.c).
func (s *Setting) Raise(change string) Advice {
	was := s.limits()
	limits := s.MustWith("ac," + change).limits()
	for least := 0; least < len(limits); least += 2 {
		most := least + 1
		limits[least] = max(limits[least], was[least])
		limits[most] = max(limits[most], was[most], limits[least])
	}
	if s.NoAC || s.Doubt&Timeouts != 0 { // The limits that are left out might then be anything.
		return s.Set(spell(limits, nil))
	}
	return s.Set(spell(limits, &was))
}

// statedByAny returns the groups that some candidate spells out. Its option would overrule one put before it.
func (s *Setting) statedByAny() (groups Group) {
	for _, m := range s.Mounts {
		groups |= m.Options.Stated
	}
	return groups
}
