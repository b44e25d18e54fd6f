package mount

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Modelled lists the options that the cache model understands.
const Modelled = "actimeo=N, acregmin=N, acregmax=N, acdirmin=N, acdirmax=N, ac, noac, cto, nocto, lookupcache=all|positive|none"

var limitNames = []string{"acregmin", "acregmax", "acdirmin", "acdirmax"}

// others are real options that leave the attribute and name caches alone. Each
// may also be written with "no" before it.
var others = strings.Fields(`_netdev acl addr alignwrite atime auto bg bsize clientaddr context defaults defcontext
	dev diratime dirsync exec fail fatal_neterrors fg fsc fscontext hard intr lazytime local_lock lock mand max_connect
	migration minorversion mountaddr mounthost mountport mountproto mountvers namlen nconnect nfsvers port posix proto
	rdirplus rdma relatime resvport retrans retry ro rootcontext rsize rw sec seclabel sharecache sloppy soft softerr
	softreval strictatime suid tcp timeo trunkdiscovery udp user users v3 v4 v4.0 v4.1 v4.2 vers write wsize xprtsec`)

// Parse reads a client's options as /proc/mounts, nfsstat -m or fstab show them.
// It also takes a whole line of /proc/mounts or of the output of mount.
func Parse(text string) (Options, error) {
	options := Default()
	list := split(text)
	// Only the kernel adds addr=, and a newer one may print options unknown here.
	fromKernel := slices.ContainsFunc(list, func(option string) bool { return strings.HasPrefix(option, "addr=") })
	for _, option := range list {
		modelled, err := options.apply(option)
		if err != nil {
			return options, err
		}
		if !modelled && !fromKernel && !isReal(option) {
			return options, unknown(option)
		}
	}
	return options, nil
}

func split(text string) []string {
	fields := strings.Fields(text)
	if at := slices.IndexFunc(fields, func(f string) bool { return f == "nfs" || f == "nfs4" || f == "Flags:" }); at >= 0 && at+1 < len(fields) {
		text = strings.Trim(fields[at+1], "()")
	}
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

func isReal(option string) bool {
	name, _, _ := strings.Cut(option, "=")
	return strings.HasPrefix(name, "x-") || slices.Contains(others, name) || slices.Contains(others, strings.TrimPrefix(name, "no"))
}

func unknown(option string) error {
	return invalid("unknown mount option %q", option)
}

// apply sets one option, and reports whether it is one that the model knows.
func (o *Options) apply(option string) (bool, error) {
	name, value, _ := strings.Cut(option, "=")
	if limits := o.limitsNamed(name); limits != nil {
		seconds, err := strconv.ParseUint(value, 10, 31)
		if err != nil {
			return true, fmt.Errorf("mount option %q needs whole seconds, as in %s=60", option, name)
		}
		for _, limit := range limits {
			*limit = uint32(seconds)
		}
		o.Stated |= Timeouts
		return true, nil
	}
	switch option {
	case "noac":
		o.RegMin, o.RegMax, o.DirMin, o.DirMax, o.Sync = 0, 0, 0, 0, true
		o.Stated |= Timeouts
	case "ac":
		if d := Default(); o.Uncached() {
			o.RegMin, o.RegMax, o.DirMin, o.DirMax, o.Sync = d.RegMin, d.RegMax, d.DirMin, d.DirMax, false
		}
		o.Stated |= Timeouts
	case "cto", "nocto":
		o.CTO = option == "cto"
		o.Stated |= CloseToOpen
	case "sync", "async":
		o.Sync = option == "sync"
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
