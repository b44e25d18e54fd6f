// Package mount reads a client's NFS mounts, and the options of each that govern its caches.
package mount

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/nfssniff/nfssniff/internal/linux"
)

// LookupCache is the value of the lookupcache option.
type LookupCache uint8

// The values of lookupcache, from the most caching to the least.
const (
	LookupAll LookupCache = iota
	LookupPositive
	LookupNone
)

func (l LookupCache) String() string { return [...]string{"all", "positive", "none"}[l] }

// Group is a set of related options.
type Group uint8

// The groups of options.
const (
	Timeouts Group = 1 << iota
	CloseToOpen
	Lookups
	Writes

	allGroups = Timeouts | CloseToOpen | Lookups | Writes
)

// Options are the cache settings that are in force on a mount. Timeouts are in seconds.
type Options struct {
	RegMin, RegMax uint32
	DirMin, DirMax uint32
	CTO            bool
	Sync           bool
	NoAC           bool // It is why the timeouts are 0 and Sync is set.
	Lookup         LookupCache

	// Stated are the groups that were spelled out rather than inherited.
	Stated Group

	// These are what noac overrides, and what would be in force without it.
	hiddenLimits [4]uint32
	hiddenSync   bool
}

// Default returns what Linux uses when a mount names no option.
func Default() Options {
	return Options{RegMin: linux.AcRegMin, RegMax: linux.AcRegMax, DirMin: linux.AcDirMin, DirMax: linux.AcDirMax, CTO: true}
}

// Uncached reports whether attributes are never cached, as with noac or actimeo=0.
func (o Options) Uncached() bool { return o.RegMin == 0 && o.DirMin == 0 }

// String writes the options as mount takes them.
func (o Options) String() string {
	parts := []string{spell(o.limits(), nil)}
	if o.CTO {
		parts = append(parts, "cto")
	} else {
		parts = append(parts, "nocto")
	}
	if o.Lookup != LookupAll {
		parts = append(parts, "lookupcache="+o.Lookup.String())
	}
	if o.Sync {
		parts = append(parts, "sync")
	}
	return strings.Join(parts, ",")
}

// MustWith returns the options once a change such as "nocto,actimeo=60" is put after them. The
// change is a constant in the program. Only the groups that it names are Stated.
func (o Options) MustWith(change string) Options {
	o.Stated = 0
	o, others, err := o.with(splitOptions(change))
	if len(others) > 0 || err != nil {
		panic(fmt.Sprintf("mount: %q are not valid cache options", change))
	}
	return o
}

// with puts more options after these, and returns those of them that the model leaves out.
//
// Of two that set the same thing, the later wins (nfs_fs_context_parse_param in Linux's
// fs/nfs/fs_context.c). But ac and noac set only a flag. If it ends up as noac, it zeroes the timeouts
// (nfs_server_set_fsinfo in client.c) and makes writes synchronous (nfs_get_tree_common in super.c).
func (o Options) with(list []string) (_ Options, others []string, err error) {
	if o.NoAC {
		o.setLimits(o.hiddenLimits)
		o.Sync = o.hiddenSync
		o.hiddenLimits, o.hiddenSync = [4]uint32{}, false
	}
	for _, option := range list {
		modelled, err := o.apply(option)
		if err != nil {
			return o, nil, err
		}
		if !modelled {
			others = append(others, option)
		}
	}
	if o.NoAC {
		o.hiddenLimits, o.hiddenSync = o.limits(), o.Sync
		o.setLimits([4]uint32{})
		o.Sync = true
	}
	return o, others, nil
}

// apply sets one option, and reports whether it is one that the model knows.
func (o *Options) apply(option string) (bool, error) {
	name, value, _ := strings.Cut(option, "=")
	if limits := o.limitsNamed(name); limits != nil {
		// As for the kernel, a leading 0 or 0x sets the base (fs_param_is_u32 in fs/fs_parser.c).
		seconds, err := strconv.ParseUint(value, 0, 31)
		if err != nil || strings.ContainsAny(value, "_oO") {
			return true, fmt.Errorf("mount option %q needs whole seconds, as in %s=60", option, name)
		}
		for _, limit := range limits {
			*limit = uint32(seconds)
		}
		o.Stated |= Timeouts
		return true, nil
	}
	switch option {
	case "ac", "noac":
		o.NoAC = option == "noac"
		o.Stated |= Timeouts
	case "cto", "nocto":
		o.CTO = option == "cto"
		o.Stated |= CloseToOpen
	case "sync", "async":
		o.Sync = option == "sync"
		o.Stated |= Writes
	default:
		if name != "lookupcache" {
			return false, nil
		}
		mode, ok := map[string]LookupCache{"all": LookupAll, "pos": LookupPositive, "positive": LookupPositive, "none": LookupNone}[value]
		if !ok {
			return true, fmt.Errorf("mount option %q: lookupcache is all, positive or none", option)
		}
		o.Lookup = mode
		o.Stated |= Lookups
	}
	return true, nil
}

// limitNames are in the order of limits.
var limitNames = []string{"acregmin", "acregmax", "acdirmin", "acdirmax"}

func (o Options) limits() [4]uint32 { return [...]uint32{o.RegMin, o.RegMax, o.DirMin, o.DirMax} }

func (o *Options) setLimits(l [4]uint32) {
	o.RegMin, o.RegMax, o.DirMin, o.DirMax = l[0], l[1], l[2], l[3]
}

func (o *Options) limitsNamed(name string) []*uint32 {
	all := []*uint32{&o.RegMin, &o.RegMax, &o.DirMin, &o.DirMax}
	if name == "actimeo" {
		return all
	}
	if at := slices.Index(limitNames, name); at >= 0 {
		return all[at : at+1]
	}
	return nil
}

// spell writes some limits as options, but for those that are the same in was, unless that is nil.
func spell(limits [4]uint32, was *[4]uint32) string {
	var parts []string
	for i, seconds := range limits {
		if was == nil || was[i] != seconds {
			parts = append(parts, fmt.Sprintf("%s=%d", limitNames[i], seconds))
		}
	}
	if n := limits[0]; len(parts) > 0 && limits == [...]uint32{n, n, n, n} {
		return fmt.Sprintf("actimeo=%d", n)
	}
	return strings.Join(parts, ",")
}

// splitOptions cuts a list at its commas and spaces, but for those in double quotes, as an SELinux context has.
func splitOptions(list string) []string {
	return splitUnquoted(list, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

func splitUnquoted(text string, isBreak func(rune) bool) (parts []string) {
	start, quoted := 0, false
	for at, r := range text {
		switch {
		case r == '"': // One that is never closed would hide all the options after it.
			quoted = !quoted && strings.Contains(text[at+1:], `"`)
		case !quoted && isBreak(r):
			parts = append(parts, text[start:at])
			start = at + utf8.RuneLen(r)
		}
	}
	return slices.DeleteFunc(append(parts, text[start:]), func(part string) bool { return part == "" })
}
