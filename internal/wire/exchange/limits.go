package exchange

import (
	"time"

	"github.com/nfssniff/nfssniff/internal/linux"
)

// Sizes. Past one of the first three, the oldest entry is evicted and counted.
const (
	maxConnections  = 1 << 17
	maxPending      = 1 << 17
	maxEarlyReplies = 1 << 12
	maxOutages      = 1 << 17              // pairs of hosts that have yet to reconnect
	maxDoubted      = 64                   // calls that may be file data, waiting for evidence
	maxStalled      = linux.MaxConnections // connections with a half-sent call on one route
	answeredSlots   = 1 << 16              // answered calls remembered, to recognise their resends
	maxOtherPorts   = 16                   // listed in Health.Other

	comparedArguments = 96      // leading bytes that tell a resend from a new call
	xidsAhead         = 1 << 12 // how far the next call's XID may be past the newest
	xidsBehind        = 1 << 24 // how far back an XID still looks like this connection's
)

// Times, in nanoseconds of packet time.
const (
	unansweredTimeout = 3 * linux.Timeo                           // for a reply that the capture would have shown
	lostTimeout       = int64(10 * time.Second)                   // if the capture may have lost the reply
	unseenTimeout     = int64(5 * time.Second)                    // if it shows no replies, or a UDP caller did not try again
	oneWayTimeout     = int64(time.Second)                        // for calls that need no reply
	cutOffWindow      = int64(time.Second)                        // before the capture's end
	earlyTimeout      = int64(5 * time.Second)                    // for a reply to wait for its call
	answeredTimeout   = int64(120 * time.Second)                  // for an answered call to be resent
	outageTimeout     = linux.LongestReconnectPause + linux.Timeo // between attempts to connect
	quietTimeout      = int64(time.Second)                        // after which an ended or replaced connection sends no more
	mirrorDelay       = int64(5 * time.Millisecond)
	clockSkew         = int64(50 * time.Millisecond) // between the two directions of a capture
	maxStepBack       = int64(time.Second)           // more is a change of clock, not disorder

	// Timeouts bound how long an entry lives, so these bound how often it is visited.
	streamSweep = int64(250 * time.Millisecond)
	callSweep   = int64(time.Second)
)
