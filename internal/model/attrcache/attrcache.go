// Package attrcache models how long a Linux NFS client trusts the attributes of
// one file. It follows nfs_update_inode in Linux's fs/nfs/inode.c.
package attrcache

import "github.com/nfssniff/nfssniff/internal/model/mount"

// Entry is one file in one client's cache: when it was refreshed, and how often
// its timeout has doubled. It is one word because every file has one for each
// set of options that is tried. Zero is a file that was never seen.
type Entry uint32

const (
	doublingMask Entry = 1<<4 - 1
	known        Entry = 1 << 4
	outdated     Entry = 1 << 5
	timeShift          = 6

	// tickShift makes a tick 4.2 ms, about one of the kernel's own. Ages wrap
	// after three days.
	tickShift = 22
	// slack allows for the rounding of both clocks.
	slack = 2
)

func stamp(now int64) Entry { return Entry(now>>tickShift) << timeShift }

// Known reports whether the attributes were ever seen.
func (e Entry) Known() bool { return e&known != 0 }

// Outdated reports whether the file has changed without this cache hearing of it.
func (e Entry) Outdated() bool { return e&outdated != 0 }

// Missed returns the entry after a change that the cache did not hear of.
func (e Entry) Missed() Entry { return e | outdated }

// Age returns the nanoseconds since the last refresh.
func (e Entry) Age(now int64) int64 { return int64(e.ticks(now)) << tickShift }

func (e Entry) ticks(now int64) int32 {
	// Signed, because replies can overtake each other.
	return max(int32(stamp(now)-e>>timeShift<<timeShift)>>timeShift, 0)
}

// Policy is the timeout, in ticks, after each number of doublings.
type Policy [doublingMask + 1]int32

// Policies are those of one mount.
type Policies struct{ files, directories Policy }

// NewPolicies returns the policies that some options set.
func NewPolicies(o mount.Options) Policies {
	return Policies{newPolicy(o.RegMin, o.RegMax), newPolicy(o.DirMin, o.DirMax)}
}

// For returns the policy for a directory, or for any other file.
func (p *Policies) For(directory bool) *Policy {
	if directory {
		return &p.directories
	}
	return &p.files
}

func newPolicy(least, most uint32) (p Policy) {
	for n := range p {
		seconds := int64(least)
		if n > 0 {
			seconds = min(seconds<<n, int64(most))
		}
		p[n] = int32(min(seconds*1e9>>tickShift, 1<<24)) - slack
	}
	return p
}

// Fresh reports whether the client would answer from its cache at now.
func (p *Policy) Fresh(e Entry, now int64) bool {
	return e.Known() && e.ticks(now) < p[e&doublingMask]
}

// Refresh returns the entry after a reply brought attributes asked for at now.
// Another client's change resets the timeout. Otherwise it doubles if it had run
// out, and an earlier refresh only restarts the clock.
func (p *Policy) Refresh(e Entry, now int64, changed bool) Entry {
	doublings := e & doublingMask
	switch {
	case changed || e&(known|outdated) != known:
		doublings = 0
	case e.ticks(now) >= p[doublings] && doublings < doublingMask:
		doublings++
	}
	return stamp(now) | known | doublings
}

// Revalidated is the entry of a file that is first seen being revalidated at
// now: its timeout ran out before the capture began, so it has doubled at least once.
func Revalidated(now int64) Entry { return stamp(now) | known | 1 }
