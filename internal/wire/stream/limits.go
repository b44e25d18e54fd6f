package stream

import "time"

// Sizes.
const (
	// MaxRecord is the largest record. A mark that claims more is not a mark.
	MaxRecord = 17 << 20
	// MaxKept is how much of one record is kept, file data aside.
	MaxKept = 1<<20 + 1<<16
	// MaxKeptUnpaired is how much is kept of a reply whose call is unknown.
	MaxKeptUnpaired = 4 << 10
	// MaxBuffered is the budget for the buffers of all connections together.
	MaxBuffered = 96 << 20

	maxSpare         = 32 << 20 // free buffers kept for reuse
	maxSpareBacklogs = 64
	maxHeldBytes     = 16 << 20 // behind holes, in one direction
	maxHeldSegments  = 16 << 10
	maxIdleSegments  = 64            // room for held segments that a direction keeps for next time
	maxBacklogBytes  = 2<<20 - 1<<17 // behind an unconfirmed record start
	maxBacklogSpans  = 4 << 10
	maxSearch        = 4 << 20 // searched without any RPC before only segment starts are tried
	maxRuns          = 255     // runs of file data cut out of one record
	maxKeptMarks     = 1 << 16 // of one record, which allows for the largest in fragments of 272 bytes
	headerStep       = 256     // bytes gathered before asking where the file data is

	// A sequence number further off than this belongs to another connection.
	maxAhead  = 1 << 30
	maxBehind = 1 << 26

	recentHoles = 4       // given-up holes in which a late segment is still read
	lateWindow  = 1 << 20 // and how far before the first segment seen

	convincingChain = 8  // records in a row that prove themselves
	maxChainMarks   = 64 // marks followed to find out
)

// Times, in nanoseconds of packet time.
const (
	// holeTimeout is long because the peer's ACKs normally settle a hole, and
	// TCP backs off for a long time before it fills one.
	holeTimeout = int64(60 * time.Second)
	// shortTimeout is the wait for evidence that is unlikely to come.
	shortTimeout = int64(time.Second)
	// mirrorDelay is the longest that a mirror port's copy trails the original.
	mirrorDelay = int64(5 * time.Millisecond)
)
