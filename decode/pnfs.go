package decode

// The types of pNFS layout whose data servers speak NFS.
const (
	layoutFiles     = 1 // RFC 8881, section 13.3
	layoutFlexFiles = 4 // RFC 8435, section 5.1
)

// theLayouts steps over the segments that a LAYOUTGET returns, and keeps them for DataHandles.
func theLayouts(c *cursor, op *Op) {
	from := c.at
	layoutSegments(c, op)
	if c.err == nil {
		op.encoded = c.data[from:c.at]
	}
}

var layoutSegments = array(byteRange, word, typedBlob)

// DataHandles yields the handles under which pNFS data servers know the file of a successful
// LAYOUTGET. It reads file and flexible file layouts, and stops where one is malformed.
func (o *Op) DataHandles(yield func([]byte) bool) {
	if !o.is(opLayoutGet) {
		return
	}
	segments := cursor{data: o.encoded}
	for n := segments.uint32(); n > 0 && segments.err == nil; n-- {
		segments.take(20) // range, mode
		kind := segments.uint32()
		body := cursor{data: segments.opaque(maxOpaque)}
		if kind == layoutFiles && !body.fileLayout(o.Handle, yield) || kind == layoutFlexFiles && !body.flexFileLayout(yield) {
			return
		}
	}
}

// fileLayout reads an nfsv4_1_file_layout4. With no handles in it, the data servers take the file's own.
func (c *cursor) fileLayout(own []byte, yield func([]byte) bool) bool {
	c.take(32) // device, stripe unit, first stripe, offset of the pattern
	if ahead := *c; ahead.uint32() == 0 {
		return ahead.err == nil && yield(own)
	}
	return c.handles(yield)
}

// flexFileLayout reads an ff_layout4.
func (c *cursor) flexFileLayout(yield func([]byte) bool) bool {
	c.take(8) // stripe unit
	for mirrors := c.uint32(); mirrors > 0 && c.err == nil; mirrors-- {
		for servers := c.uint32(); servers > 0 && c.err == nil; servers-- {
			c.take(36) // device, efficiency, state
			if !c.handles(yield) {
				return false
			}
			c.name() // user
			c.name() // group
		}
	}
	return c.err == nil
}

// handles yields a list of handles, and reports whether to go on.
func (c *cursor) handles(yield func([]byte) bool) bool {
	for n := c.uint32(); n > 0; n-- {
		if handle := c.handle(); c.err != nil || !yield(handle) {
			return false
		}
	}
	return c.err == nil
}
