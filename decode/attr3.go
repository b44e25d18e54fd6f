package decode

import "encoding/binary"

// Sizes of RFC 1813's nfstime3, wcc_attr and fattr3.
const (
	timeSize    = 8
	preOpSize   = 24
	attr3Size   = 84
	nanosPerSec = 1e9
)

// modeBits are the permissions, with the set-ID and sticky bits. Some servers add the file's type.
const modeBits = 0o7777

// setToClientTime is the time_how that a time follows.
const setToClientTime = 2

// attr3 reads a fattr3. It leaves a alone unless all of it is there.
func (c *cursor) attr3(a *Attr) {
	b := c.take(attr3Size)
	if b == nil {
		return
	}
	b = b[:attr3Size]
	a.Valid, a.HasSize, a.HasOwner, a.Type = true, true, true, 0
	a.Mode, a.UID, a.GID = binary.BigEndian.Uint16(b[6:])&modeBits, binary.BigEndian.Uint32(b[12:]), binary.BigEndian.Uint32(b[16:])
	a.Size, a.FSID, a.FileID = binary.BigEndian.Uint64(b[20:]), binary.BigEndian.Uint64(b[44:]), binary.BigEndian.Uint64(b[52:])
	a.Mtime, a.Change = int64(nanoseconds(b[68:])), nanoseconds(b[76:])
	if t := binary.BigEndian.Uint32(b); t <= uint32(FIFO) {
		a.Type = FileType(t)
	}
}

func nanoseconds(time []byte) uint64 {
	return uint64(binary.BigEndian.Uint32(time))*nanosPerSec + uint64(binary.BigEndian.Uint32(time[4:]))
}

func (c *cursor) postOpAttr(a *Attr) {
	if c.bool() {
		c.attr3(a)
	}
}

func (c *cursor) postOpHandle() []byte {
	if c.bool() {
		return c.handle()
	}
	return nil
}

// wcc reads a wcc_data, and keeps the attributes from after the change.
func (c *cursor) wcc(after *Attr) {
	c.optional(preOpSize)
	c.postOpAttr(after)
}

// optional steps over a value that may be absent, and reports whether it was present.
func (c *cursor) optional(size int) bool {
	present := c.bool()
	if present {
		c.take(size)
	}
	return present
}

// setAttr3 reads a sattr3 into op's flags.
func (c *cursor) setAttr3(op *Op) {
	for range 3 {
		c.optional(4) // mode, owner, group
	}
	if c.optional(8) {
		op.Flags |= SetsSize
	}
	for range 2 { // atime, mtime
		how := c.upTo(setToClientTime)
		if how != 0 {
			op.Flags |= SetsTimes
		}
		if how == setToClientTime {
			c.take(timeSize)
		}
	}
}
