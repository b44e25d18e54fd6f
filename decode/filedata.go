package decode

import "math"

// restOfRecord is the length of a run that lasts until the record ends.
const restOfRecord = math.MaxInt32

// FileData finds the next run of file data in a call or a reply, so that a
// reader of the stream can leave it out. A run is the bytes and padding of a
// WRITE's or READ's data, without the length in front of them.
//
// record is the start of the message, less the first skipped runs, and h is the
// header of the call. The run begins at offset, which is at most len(record).
// The length is 0 if there is no further run, and the error is ErrShort if it
// takes more bytes to tell. The part of a body that this package does not read,
// if it may be large, is one run of length math.MaxInt32.
func FileData(h *Header, record []byte, skipped int) (offset, length int, err error) {
	if !h.mayBeLarge() || skipped > 0 && (!h.isCompound() || h.Auth == AuthGSSPrivacy) {
		return 0, 0, nil
	}
	var c cursor
	c.reset(record, skipped)
	c.take(4) // XID
	if reply := c.bool(); reply {
		length = h.replyData(&c)
	} else {
		length = h.callData(&c)
	}
	if c.err != nil || length == 0 {
		return 0, 0, c.err
	}
	return c.at, length, nil
}

// mayBeLarge reports whether the call or its reply can hold a run.
func (h *Header) mayBeLarge() bool {
	switch {
	case !h.hasBody():
		return false
	case h.Auth == AuthGSSPrivacy:
		return true
	case h.isNFS3():
		return h.Procedure == nfs3Read || h.Procedure == nfs3Write
	case h.Program == NFS && h.Version == 2:
		return h.Procedure == nfs2Read || h.Procedure == nfs2Write
	}
	return h.isCompound() || h.procedure() == &unknownProcedure
}

func (h *Header) isNFS3() bool { return h.Program == NFS && h.Version == 3 }

// callData moves c from just after the message type to the run, and returns its length.
func (h *Header) callData(c *cursor) int {
	encrypted := h.Auth == AuthGSSPrivacy
	if !encrypted && h.isNFS3() && h.Procedure != nfs3Write {
		return 0
	}
	c.take(16)  // RPC version, program, version, procedure
	skipAuth(c) // credential
	skipAuth(c) // verifier
	h.unwrap(c)
	switch {
	case encrypted:
	case h.isNFS3():
		c.handle()
		c.take(16) // offset, count, stability
		return padded(c.upTo(maxOpaque))
	case h.isCompound():
		return h.compoundData(c, false)
	}
	return restOfRecord
}

// replyData moves c from just after the message type to the run, and returns its length.
func (h *Header) replyData(c *cursor) int {
	encrypted := h.Auth == AuthGSSPrivacy
	if !encrypted && h.isNFS3() && h.Procedure != nfs3Read {
		return 0
	}
	switch status := h.readReply(c); {
	case status == Unknown && c.skipped == 0:
		return restOfRecord
	case status != OK:
		return 0
	}
	h.unwrap(c)
	switch {
	case encrypted:
	case h.isNFS3():
		if nfsStatus(c) != OK {
			return 0
		}
		c.optional(attr3Size)
		c.take(8) // count, end of file
		return padded(c.upTo(maxOpaque))
	case h.isCompound():
		return h.compoundData(c, true)
	case h.Program == NFS:
		c.take(4) // status
	}
	return restOfRecord
}
