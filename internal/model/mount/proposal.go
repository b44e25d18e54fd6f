package mount

import (
	"fmt"
	"slices"
	"strings"
)

// Proposal is a change of options that a user asks about.
type Proposal struct {
	Text     string // the change, as mount takes it
	From, To Options
	// NotModelled are the real options in the change that the cache model leaves out.
	NotModelled []string
	// ReplacesNoAC says that noac is taken away for the change to have any effect, and sync is kept.
	ReplacesNoAC bool
}

// opposites pairs the options that exclude each other without a "no" before one.
var opposites = map[string]string{"async": "sync", "soft": "hard", "rw": "ro", "udp": "tcp", "bg": "fg"}

// Unchanged returns the proposal that changes no option.
func (o Options) Unchanged() Proposal {
	p := Proposal{From: o, To: o}
	p.To.Stated = 0
	return p
}

// Propose checks a change such as "nocto,actimeo=60", and applies it.
func (o Options) Propose(change string) (Proposal, error) {
	list, p := splitOptions(change), o.Unchanged()
	p.Text = strings.Join(list, ",")
	if len(list) == 0 {
		return p, invalid("no option is given")
	}
	alone, others, err := Default().with(list)
	if err != nil {
		return p, err
	}
	var replayed []string
	for i, option := range list {
		switch other := slices.Contains(others, option); {
		case other && !isReal(option):
			return p, invalid("unknown mount option %q", option)
		case !other && option != "sync" && option != "async": // No write is replayed.
			replayed = append(replayed, option)
		case !slices.Contains(p.NotModelled, option):
			p.NotModelled = append(p.NotModelled, option)
		}
		for _, earlier := range list[:i] {
			if contradicts(earlier, option) {
				return p, invalid("%q contradicts %q", option, earlier)
			}
		}
	}
	// A timeout does nothing beside noac, so it can only be meant to take its place.
	p.ReplacesNoAC = o.NoAC && !alone.NoAC && alone.Stated&Timeouts != 0 && !slices.Contains(list, "ac")
	if p.ReplacesNoAC {
		replayed = append(replayed, "ac", "sync")
	}
	p.To = o.MustWith(strings.Join(replayed, ","))
	switch to := p.To; {
	case to.Stated&Timeouts == 0:
	case to.RegMin > to.RegMax:
		return p, invalid("acregmin=%d is above acregmax=%d, so set both", to.RegMin, to.RegMax)
	case to.DirMin > to.DirMax:
		return p, invalid("acdirmin=%d is above acdirmax=%d, so set both", to.DirMin, to.DirMax)
	}
	return p, nil
}

func invalid(format string, args ...any) error {
	return fmt.Errorf("%s; the cache options are %s", fmt.Sprintf(format, args...), Modelled)
}

// contradicts reports whether two valid options cannot both hold. One limit may
// refine an actimeo before it.
func contradicts(earlier, later string) bool {
	first, _, _ := Default().with([]string{earlier}) // Both have been checked.
	second, _, _ := Default().with([]string{later})
	name, _, _ := strings.Cut(earlier, "=")
	laterName, _, _ := strings.Cut(later, "=")
	switch {
	case name == laterName && first.Stated == 0:
		return earlier != later
	case name == laterName:
		return first != second
	case name == "no"+laterName, laterName == "no"+name, opposites[name] == laterName, opposites[laterName] == name:
		return true
	case name == "noac":
		return !sameLimits(&first, &second, laterName)
	case laterName == "noac", laterName == "actimeo":
		return !sameLimits(&first, &second, name)
	}
	return false
}

func sameLimits(a, b *Options, name string) bool {
	return slices.EqualFunc(a.limitsNamed(name), b.limitsNamed(name), func(x, y *uint32) bool { return *x == *y })
}

// Loosened returns the groups in which the change caches more.
func (p *Proposal) Loosened() Group {
	var groups Group
	if len(lowerLimits(p.To, p.From)) > 0 {
		groups |= Timeouts
	}
	if p.From.CTO && !p.To.CTO {
		groups |= CloseToOpen
	}
	if p.To.Lookup < p.From.Lookup {
		groups |= Lookups
	}
	return groups & p.To.Stated
}

func lowerLimits(from, to Options) []string {
	var lower []string
	for _, name := range limitNames {
		if was, is := *from.limitsNamed(name)[0], *to.limitsNamed(name)[0]; is < was {
			lower = append(lower, fmt.Sprintf("%s from %d to %d s", name, was, is))
		}
	}
	return lower
}

// Tightening is the parts of a change that cache less.
type Tightening struct {
	Timeouts          string // those that it lowers, as "acregmax from 60 to 10 s"
	Sync, CTO, Lookup bool
}

// Tightened returns the parts of the change that cache less.
func (p *Proposal) Tightened() Tightening {
	return Tightening{strings.Join(lowerLimits(p.From, p.To), ", "), p.To.Sync && !p.From.Sync, p.To.CTO && !p.From.CTO, p.To.Lookup > p.From.Lookup}
}

// Check returns what is wrong with a change, unless it suits some mount of the table.
func (t *Table) Check(change string) error {
	_, err := Default().Propose(change)
	for _, m := range t.Mounts {
		_, err = m.Options.Propose(change)
		if err == nil {
			break
		}
	}
	return err
}
