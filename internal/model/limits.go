package model

import "time"

const (
	// DefaultMaxFiles is the number of files past which the coldest are folded
	// into their directories.
	DefaultMaxFiles = 2_000_000
	// MaxHosts is the number of client and server addresses told apart.
	MaxHosts = 1 << 16

	// maxHeld is the number of calls that may wait for hindsight.
	maxHeld = 1 << 18
	// maxExports is the number of mounts that are remembered.
	maxExports = 1 << 12
	// maxSideTable is the number of entries in each sideTable.
	maxSideTable = 1 << 18

	// tickInterval is how often, in packet time, held calls are looked at.
	tickInterval = int64(10 * time.Millisecond)
	// visitsPerMessage spaces the ticks out further when very many clients are active,
	// because a tick visits each of them.
	visitsPerMessage = 16
	// settleTime lets a call that took long to send find its place in the order.
	settleTime = int64(20 * time.Millisecond)
	// stragglerTime is how late a call may be reported without passing the horizon.
	stragglerTime = int64(5 * time.Second)
	// longestHold is how long a hung call keeps back the calls that are answered behind it. Most stalls are over by then.
	longestHold = int64(15 * time.Second)
	// longestHorizon is how long a parked call keeps the horizon back, for the sake of those who list calls in order.
	longestHorizon = int64(3 * time.Minute)
	// nameTime is how long a call waits for its file's path.
	nameTime = int64(5 * time.Second)
)

// sideTable is a map of facts that the model can do without. The zero value is empty.
type sideTable[K comparable, V any] map[K]V

// put empties the table first if it is full.
func (t *sideTable[K, V]) put(key K, value V) {
	if *t == nil || len(*t) >= maxSideTable {
		*t = sideTable[K, V]{}
	}
	(*t)[key] = value
}
