package event

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/nfssniff/nfssniff/decode"
)

// Version is the version of an RPC program.
type Version struct {
	Major, Minor uint8
	HasMinor     bool // only a readable NFSv4 COMPOUND has one: a NULL or an encrypted call does not
}

// Append appends the version as vers= spells it: "3", "4.2", or "4" with no minor version.
func (v Version) Append(dst []byte) []byte {
	dst = strconv.AppendUint(dst, uint64(v.Major), 10)
	if v.HasMinor {
		dst = strconv.AppendUint(append(dst, '.'), uint64(v.Minor), 10)
	}
	return dst
}

func (v Version) String() string { return string(v.Append(nil)) }

// Compare puts older versions first, and "4" after "4.2".
func (v Version) Compare(w Version) int {
	return cmp.Or(cmp.Compare(v.Major, w.Major), cmp.Compare(v.minorRank(), w.minorRank()))
}

func (v Version) minorRank() int {
	if v.HasMinor {
		return int(v.Minor)
	}
	return 1 << 8
}

// StatusName is a status as the version of the call that got it names it.
func StatusName(program decode.Program, v Version, status decode.Status) string {
	// No other program has this status but NFSACL and NFSv4's callbacks.
	if status == decode.Jukebox && program != decode.NFSACL && (program != decode.NFS || v.Major >= 4) {
		return "DELAY"
	}
	return status.String()
}

// Versions is some of the versions of NFS that are decoded.
type Versions uint8

var decoded = [...]Version{{Major: 3}, {4, 0, true}, {4, 1, true}, {4, 2, true}}

// Add adds the version of a call, if that is known to be one of them.
func (s *Versions) Add(c *Call) {
	if i := slices.Index(decoded[:], c.Version); i >= 0 && c.IsNFS() {
		*s |= 1 << i
	}
}

// Names lists the versions, oldest first.
func (s Versions) Names() []string {
	var names []string
	for i, v := range decoded {
		if s&(1<<i) != 0 {
			names = append(names, v.String())
		}
	}
	return names
}

// String is like "NFSv3+v4.2", or "" if the set is empty.
func (s Versions) String() string {
	if s == 0 {
		return ""
	}
	return "NFSv" + strings.Join(s.Names(), "+v")
}
