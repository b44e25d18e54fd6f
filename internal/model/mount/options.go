// Package mount reads the Linux NFS mount options that govern a client's caches.
package mount

import (
	"fmt"
	"strings"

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
)

// Options are a mount's cache settings. Timeouts are in seconds.
type Options struct {
	RegMin, RegMax uint32
	DirMin, DirMax uint32
	CTO            bool
	Sync           bool
	Lookup         LookupCache

	// Stated are the groups that were spelled out rather than inherited.
	Stated Group
}

// Default returns what Linux uses when a mount names no option.
func Default() Options {
	return Options{RegMin: linux.AcRegMin, RegMax: linux.AcRegMax, DirMin: linux.AcDirMin, DirMax: linux.AcDirMax, CTO: true}
}

// Uncached reports whether attributes are never cached, as with noac or actimeo=0.
func (o Options) Uncached() bool { return o.RegMin == 0 && o.DirMin == 0 }

// String writes the options as mount takes them.
func (o Options) String() string {
	var parts []string
	if n := o.RegMin; [...]uint32{o.RegMax, o.DirMin, o.DirMax} == [...]uint32{n, n, n} {
		parts = append(parts, fmt.Sprintf("actimeo=%d", o.RegMin))
	} else {
		parts = append(parts, fmt.Sprintf("acregmin=%d,acregmax=%d,acdirmin=%d,acdirmax=%d", o.RegMin, o.RegMax, o.DirMin, o.DirMax))
	}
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

// MustWith returns the options after a change such as "nocto,actimeo=60", which
// is a constant in the program. Only the groups that it names are Stated.
func (o Options) MustWith(change string) Options {
	o.Stated = 0
	for _, option := range split(change) {
		if modelled, err := o.apply(option); !modelled || err != nil {
			panic(fmt.Sprintf("mount: %q is not a valid cache option", option))
		}
	}
	return o
}
