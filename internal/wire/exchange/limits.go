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
	maxRoutes       = 1 << 17              // pairs of a client and a server
	maxDoubted      = 64                   // calls that may be file data, waiting for evidence
	maxHalfSent     = linux.MaxConnections // connections with a half-sent call on one route
	answeredSlots   = 1 << 16              // answered calls remembered, to recognise their resends
	maxOtherPorts   = 16                   // listed in Health.Other

	// largePacket is the size of an IP packet that every path must carry whole (RFC 8200, section 5).
	largePacket = 1280
	// A call is an outlier, and not part of a queue, once it has waited so many times as long as the slowest of the rest.
	outlier = 10

	comparedArguments = 96      // leading bytes that tell a resend from a new call
	xidsAhead         = 1 << 12 // how far the next call's XID may be past the newest
	xidsBehind        = 1 << 24 // how far back an XID still looks like this connection's
)

// The times of outages, in nanoseconds of packet time.
const (
	// StallTime is the least silence that is an outage. A busy disk answers sooner, TCP has
	// by then resent lost data three times, and a live view can still tell of it within 5 s.
	StallTime = int64(3 * time.Second)
	// SlowTime is the least latency that can excuse a silence, or that a silence can explain.
	SlowTime = StallTime / outlier
	// proofTime is how far into a silence a packet must come to be no late answer to what went before.
	proofTime = int64(time.Second)
	// leastGap is the shortest time without a connection that is told of. An idle connection
	// is closed now and then, and its successor takes only a round trip.
	leastGap = int64(100 * time.Millisecond)
	// leastTimeout is half of the least time after which Linux resends (TCP_RTO_MIN).
	leastTimeout = int64(100 * time.Millisecond)
	// firstPause and longestPause bound the time between two attempts. The first is that of mount.nfs.
	firstPause   = int64(10 * time.Second)
	longestPause = linux.LongestReconnectPause + linux.Timeo
)

// Other times, in nanoseconds of packet time.
const (
	unansweredTimeout = 3 * linux.Timeo          // for a call that nobody is known to wait for any more
	orphanTimeout     = linux.Timeo / 2          // for a call to be resent, once its client has a new connection
	lostTimeout       = int64(10 * time.Second)  // if the capture may have lost the reply
	unseenTimeout     = int64(5 * time.Second)   // if it shows no replies, or a UDP caller did not try again
	oneWayTimeout     = int64(time.Second)       // for calls that need no reply
	cutOffWindow      = int64(time.Second)       // before the capture's end
	earlyTimeout      = int64(5 * time.Second)   // for a reply to wait for its call
	answeredTimeout   = int64(120 * time.Second) // for an answered call to be resent
	quietTimeout      = int64(time.Second)       // after which an ended or replaced connection sends no more
	mirrorDelay       = int64(5 * time.Millisecond)
	clockSkew         = int64(50 * time.Millisecond) // between the two directions of a capture
	maxStepBack       = int64(time.Second)           // more is a change of clock, not disorder

	// Timeouts bound how long an entry lives, so these bound how often it is visited.
	streamSweep = int64(250 * time.Millisecond)
	callSweep   = int64(time.Second)
)
