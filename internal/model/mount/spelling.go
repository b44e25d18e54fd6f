package mount

import (
	"slices"
	"strings"
	"unicode"

	"github.com/hbollon/go-edlib"
)

// Modelled lists the options that the cache model understands.
const Modelled = "actimeo=N, acregmin=N, acregmax=N, acdirmin=N, acdirmax=N, ac, noac, cto, nocto, lookupcache=all|positive|none"

var modelledNames = append([]string{"actimeo", "lookupcache", "noac", "nocto", "sync", "async", "ac", "cto"}, limitNames...)

// others are real options that leave the attribute and name caches alone, from nfs(5), mount(8) and
// the kernel. Each may also be written with "no" before it.
var others = strings.Fields(`_netdev acl addr alignwrite atime auto bg bsize clientaddr comment context defaults defcontext
	dev diratime dirsync exec extend fail fatal_neterrors fg fsc fscontext fstype group hard intr iversion lazytime local_lock
	lock loud mand max_connect migration minorversion mountaddr mounthost mountport mountproto mountvers namlen nconnect nfsvers
	owner port posix proto rdirplus rdma relatime resvport retrans retry ro rootcontext rsize rw sec seclabel sharecache
	sharetransport silent sloppy soft softerr softreval strictatime suid symfollow tcp timeo trunkdiscovery udp user users
	v2 v3 v4 v4.0 v4.1 v4.2 vers write wsize xprtsec`)

func isReal(option string) bool {
	name, _, _ := strings.Cut(option, "=")
	// mount(8) leaves those that begin with x- or X- to other programs.
	return strings.HasPrefix(strings.ToLower(name), "x-") || isOther(name)
}

func isOther(name string) bool {
	return slices.Contains(others, name) || slices.Contains(others, strings.TrimPrefix(name, "no"))
}

// meantBy returns the modelled option that an unknown one is a near miss of, or "".
func meantBy(option string) string {
	if isReal(strings.ToLower(option)) {
		return ""
	}
	name, _, _ := strings.Cut(strings.ToLower(option), "=")
	words := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })
	letters := strings.Join(words, "")
	best, fewest := "", 0
	for _, known := range modelledNames {
		// About one slip in four letters leaves a name recognisable, and two are the most that a typist makes.
		edits := edlib.OSADamerauLevenshteinDistance(letters, known)
		if edits <= min((len(known)+1)/4, 2) && (best == "" || edits < fewest) {
			best, fewest = known, edits
		}
	}
	for _, word := range words {
		if best == "" && slices.Contains(modelledNames, word) { // Something other than a comma has joined it to the next.
			best = word
		}
	}
	return best
}
