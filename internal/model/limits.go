package model

import "time"

const (
	// DefaultMaxFiles is the number of files past which the coldest are folded
	// into their directories.
	DefaultMaxFiles = 2_000_000
	// MaxHosts is the number of client and server addresses told apart.
	MaxHosts = 1 << 16
	// MaxAlternatives is the number of other mount options that one pass can try.
	MaxAlternatives = 7

	// maxHeld is the number of calls that may wait for hindsight.
	maxHeld = 1 << 18
	// maxExports is the number of mounts that are remembered.
	maxExports = 1 << 12
	// maxSideTable bounds each of the small maps, which are emptied when full.
	maxSideTable = 1 << 18

	// tickInterval is how often, in packet time, held calls are looked at.
	tickInterval = int64(10 * time.Millisecond)
	// settleTime lets a call that took long to send find its place in the order.
	settleTime = int64(20 * time.Millisecond)
	// stragglerTime is how late a call may be reported without passing Horizon.
	stragglerTime = int64(5 * time.Second)
	// nameTime is how long a call waits for its file's path.
	nameTime = int64(5 * time.Second)
)
