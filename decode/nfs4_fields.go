package decode

import "math"

// The parts of NFSv4's operations that end up in an Op.

func sets(flags Flags) layout { return func(_ *cursor, op *Op) { op.Flags |= flags } }

func theResult(c *cursor, op *Op) { op.Result = c.handle() }

func theName(c *cursor, op *Op) { op.Name = c.name() }

func theToName(c *cursor, op *Op) { op.ToName = c.name() }

func theOffset(c *cursor, op *Op) { op.Offset = c.uint64() }

func theCount(c *cursor, op *Op) { c.count(op) }

func theVerifier(c *cursor, op *Op) { op.Verifier = c.uint64() }

func theClientOwner(c *cursor, op *Op) { op.encoded = c.opaque(maxName) }

func theTested(c *cursor, op *Op) { op.encoded = c.take(4 * c.upTo(maxOpaque/4)) }

// setsUnlessZero reads a boolean, or how stable a write is.
func setsUnlessZero(flags Flags) layout {
	return func(c *cursor, op *Op) {
		if c.uint32() != 0 {
			op.Flags |= flags
		}
	}
}

// theData steps over a run of file data, whose length is the count.
func theData(c *cursor, op *Op) {
	ahead := cursor{data: c.rest()}
	ahead.count(op)
	c.fileData()
}

var rootName = []byte("/")

func theRoot(_ *cursor, op *Op) { op.Name = rootName }

// readPlusContents adds up the data and the holes that a READ_PLUS returns.
func readPlusContents(c *cursor, op *Op) {
	const data, hole = 0, 1
	n, total, holes := c.uint32(), uint64(0), uint64(0)
	for ; n > 0 && c.err == nil; n-- {
		switch c.uint32() {
		case data:
			c.take(8) // offset
			ahead := cursor{data: c.rest()}
			total += uint64(ahead.uint32())
			c.fileData()
		case hole:
			c.take(8)
			holes += c.uint64()
		}
	}
	if c.err == nil {
		// A hole may reach past what was asked for, which a cut call does not tell.
		op.Count = max(total, min(total+holes, op.Count))
	}
}

// slotsInUse reads the arguments of SEQUENCE (RFC 8881, section 18.46).
func slotsInUse(c *cursor, op *Op) {
	theSession(c, op)
	c.take(8) // sequence number, slot
	op.Offset = uint64(c.uint32())
	c.take(4) // whether to cache the reply
}

// slotsAllowed reads its results, which hold the highest slot that the server takes and the highest that it wants used.
func slotsAllowed(c *cursor, op *Op) {
	c.take(24)
	if highest := min(c.uint32(), c.uint32()); c.err == nil {
		op.Count = uint64(highest) + 1
	}
	c.take(4) // flags
}

func lockRange(c *cursor, op *Op) {
	op.Offset = c.uint64()
	op.Count = c.uint64()
	if op.Count == math.MaxUint64 {
		op.Count = 0 // That is how NLM says "to the end".
	}
}

var (
	lockType = union(arms{2: sets(Exclusive), 3: sets(Blocking), 4: sets(Exclusive | Blocking)})
	locker   = union(arms{0: all(theLockState, word), 1: all(word, stateID, word, theLockOwner)})

	createType = union(arms{uint32(BlockDevice): hyper, uint32(CharDevice): hyper, uint32(Symlink): blob})
	createHow  = union(arms{
		0: setAttr4,
		1: setAttr4,
		2: all(sets(Exclusive), hyper),
		3: all(sets(Exclusive), hyper, setAttr4),
	})
	openHow   = union(arms{1: all(sets(Creates), createHow)})
	openClaim = union(arms{0: theName, 1: word, 2: all(stateID, theName), 3: theName, 5: stateID})
)

// openChange keeps the directory's change only if the OPEN may have made one.
// Otherwise a server may put anything there, and clients ignore it.
func openChange(c *cursor, op *Op) {
	dirChange(c, op)
	if op.Flags&Creates == 0 {
		op.DirAttr = Attr{}
	}
}

// spaceLimit reads a write delegation's nfs_space_limit4 (RFC 8881, section 18.16). Like
// Linux, it takes a limit of an unknown type for no room at all.
func spaceLimit(c *cursor, op *Op) {
	const bySize, byBlocks = 1, 2
	how, limit := c.uint32(), c.uint64()
	switch how {
	case bySize:
		op.Count = limit
	case byBlocks:
		op.Count = (limit >> 32) * (limit & math.MaxUint32)
	}
}
