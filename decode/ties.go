package decode

import "hash/crc64"

// This file reads what ties an operation to those of other calls: owners, sessions, states and cookies.

// tie says what an Op's encoded bytes are to Token and Outcome.
type tie uint8

const (
	plainToken    tie = iota + 1
	lockResult        // an nlm4_res: a cookie and a status
	offloadStatus     // an nfsstat4
)

// Token returns the opaque value that the operation shares with those of other calls, or nil:
//
//   - the session of a SEQUENCE or a BIND_CONN_TO_SESSION, or that a CREATE_SESSION made
//   - the state of a LOCK or a LOCKU, without its sequence number. A LOCK by a new Owner has none until it is granted
//   - the cookie of one of NLM's _MSG calls, and of the _RES call that answers it
func (o *Op) Token() []byte {
	switch o.tie {
	case plainToken:
		return o.encoded
	case lockResult:
		return (&cursor{data: o.encoded}).name()
	default:
		return nil
	}
}

// Outcome returns the status that a CB_OFFLOAD or one of NLM's _RES calls reports of an
// earlier, Deferred operation. For any other it is NoReply.
func (o *Op) Outcome() Status {
	switch o.tie {
	case lockResult:
		return nlmStatus(&cursor{data: o.encoded})
	case offloadStatus:
		return nfsStatus(&cursor{data: o.encoded})
	default:
		return NoReply
	}
}

func (o *Op) setToken(token []byte) { o.encoded, o.tie = token, plainToken }

func theSession(c *cursor, op *Op) { op.setToken(c.take(16)) }

func theLockState(c *cursor, op *Op) {
	c.take(4)
	op.setToken(c.take(12))
}

var checksums = crc64.MakeTable(crc64.ECMA)

// addsToOwner reads a part, and makes the Owner depend on its bytes.
func addsToOwner(part layout) layout {
	return func(c *cursor, op *Op) {
		from := c.at
		part(c, op)
		op.Owner = crc64.Update(op.Owner, checksums, c.data[from:c.at])
	}
}

var (
	theLockOwner = addsToOwner(stateOwner)
	// The client ID, and the server's major ID and scope, show two addresses to be one server (RFC 8881, section 2.10.5).
	theServerOwner = all(addsToOwner(hyper), hyper, protectionGiven, hyper, addsToOwner(all(blob, blob)))
)

// copyResults reads a write_response4, which has a state if the copy goes on (RFC 7862, section 15.2).
func copyResults(c *cursor, op *Op) {
	if wordAt(c.data, c.at) != 0 {
		op.Flags |= Deferred
	}
	writeResponse(c, op)
}

// copyCount reads the offsets and the count of a COPY or a CLONE.
func copyCount(c *cursor, op *Op) {
	op.Flags |= Copies
	c.take(8) // offset in the source
	op.Offset, op.Count = c.uint64(), c.uint64()
}

func offloadOutcome(c *cursor, op *Op) {
	op.encoded, op.tie = c.rest(), offloadStatus
	if nfsStatus(c) == OK {
		writeResponse(c, op)
	} else {
		c.take(8) // bytes copied
	}
}

// lockResultArgs reads one of NLM's _RES calls.
func lockResultArgs(c *cursor, op *Op) {
	op.encoded, op.tie = c.rest(), lockResult
	nlmStatus(c)
}

// lockMessageArgs returns a reader of one of NLM's _MSG calls, which has the arguments of its synchronous twin.
func lockMessageArgs(args layout) layout {
	return func(c *cursor, op *Op) {
		ahead := *c
		op.setToken(ahead.name())
		op.Flags |= Deferred
		args(c, op)
	}
}
