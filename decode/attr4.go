package decode

import (
	"math"
	"math/bits"
)

// maxBitmapWords leaves room for 256 attributes, where NFSv4.2 has about 90.
const maxBitmapWords = 8

// The numbers of the attributes that are read or looked for.
const (
	attrSupported  = 0
	attrType       = 1
	attrChange     = 3
	attrSize       = 4
	attrFSID       = 8
	attrACL        = 12
	attrHandle     = 19
	attrFileID     = 20
	attrFilesFree  = 22
	attrLocations  = 24
	attrMIMEType   = 32
	attrMode       = 33
	attrLinks      = 35
	attrOwner      = 36
	attrGroup      = 37
	attrSpaceAvail = 42
	attrSpaceFree  = 43
	attrSpaceUsed  = 45
	attrAtime      = 47
	attrSetAtime   = 48
	attrCtime      = 52
	attrMtime      = 53
	attrSetMtime   = 54
	attrDACL       = 58
	attrSACL       = 59
)

// attrSizes holds the sizes of the other attributes in front of the last one that
// is read. Values have no lengths, so each must be known to reach the next.
var attrSizes = [attrMtime]uint8{
	2: 4, 5: 4, 6: 4, 7: 4, 9: 4, 10: 4, 11: 4, 13: 4, 14: 4, 15: 4, 16: 4, 17: 4, 18: 4,
	21: 8, 22: 8, 23: 8, 25: 4, 26: 4, 27: 8, 28: 4, 29: 4, 30: 8, 31: 8, 34: 4, 35: 4,
	38: 8, 39: 8, 40: 8, 41: 8, 42: 8, 43: 8, 44: 8, 45: 8, 46: 4, 47: 12, 49: 12, 50: 12, 51: 12, 52: 12,
}

// mask reads a bitmap, and returns its first 64 bits.
func (c *cursor) mask() (mask uint64) {
	for i := range c.upTo(maxBitmapWords) {
		mask |= uint64(c.uint32()) << (32 * i)
	}
	return mask
}

func bitmap(c *cursor, _ *Op) { c.mask() }

// attr4 reads an fattr4, and returns the handle in it. It leaves a alone unless
// all of it is there. Without a change attribute or a size, it is not Valid.
func (c *cursor) attr4(a *Attr) (handle []byte) {
	const ownership = 1<<attrMode | 1<<attrOwner | 1<<attrGroup
	mask := c.mask() & (1<<(attrMtime+1) - 1)
	values := cursor{data: c.opaque(maxOpaque)}
	if c.err != nil {
		return nil
	}
	read := Attr{Valid: mask&(1<<attrChange|1<<attrSize) != 0, HasSize: mask&(1<<attrSize) != 0, HasOwner: mask&ownership == ownership}
	for ; mask != 0; mask &= mask - 1 {
		if number := bits.TrailingZeros64(mask); number == attrHandle {
			handle = values.handle()
		} else {
			values.attrValue(number, &read)
		}
	}
	if values.err != nil {
		c.fail(ErrMalformed) // More bytes would not help.
		return nil
	}
	*a = read
	return handle
}

func (c *cursor) attrValue(number int, a *Attr) {
	switch number {
	case attrType:
		if t := c.uint32(); t <= uint32(FIFO) {
			a.Type = FileType(t)
		}
	case attrChange:
		a.Change = c.uint64()
	case attrSize:
		a.Size = c.uint64()
	case attrFSID:
		a.FSID = c.uint64() ^ bits.RotateLeft64(c.uint64(), 32)
	case attrFileID:
		a.FileID = c.uint64()
	case attrMtime:
		a.Mtime = int64(c.uint64())*nanosPerSec + int64(c.uint32())
	case attrSupported:
		c.mask()
	case attrMode:
		a.Mode = uint16(c.uint32() & modeBits)
	case attrOwner:
		a.UID = c.numericID(a)
	case attrGroup:
		a.GID = c.numericID(a)
	case attrMIMEType:
		c.opaque(maxOpaque)
	case attrACL:
		for n := c.uint32(); n > 0 && c.err == nil; n-- {
			c.take(12)
			c.opaque(maxOpaque)
		}
	case attrLocations:
		c.strings() // the root's path
		for n := c.uint32(); n > 0 && c.err == nil; n-- {
			c.strings() // servers
			c.strings() // path
		}
	case attrSetAtime:
		c.optional(12)
	default:
		c.take(int(attrSizes[number]))
	}
}

// numericID reads an owner or a group, which under sec=sys is a number in digits (RFC 8881, section 5.9).
func (c *cursor) numericID(a *Attr) uint32 {
	digits, id := c.opaque(maxOpaque), uint64(0)
	for _, digit := range digits {
		id = id*10 + uint64(digit-'0')
		if digit-'0' > 9 || id > math.MaxUint32 {
			digits = nil
			break
		}
	}
	if len(digits) == 0 {
		a.HasOwner, id = false, 0
	}
	return uint32(id)
}

func (c *cursor) strings() {
	for n := c.uint32(); n > 0 && c.err == nil; n-- {
		c.opaque(maxOpaque)
	}
}

// setAttr4 reads the attributes that a client sets into op's flags.
func setAttr4(c *cursor, op *Op) {
	mask := c.mask()
	if mask&(1<<attrSize) != 0 {
		op.Flags |= SetsSize
	}
	if mask&(1<<attrSetAtime|1<<attrSetMtime) != 0 {
		op.Flags |= SetsTimes
	}
	blob(c, op)
}

// getAttr4Args tells a check on a file from what NFSv3 has other procedures for.
func getAttr4Args(c *cursor, op *Op) {
	// A client with a delegation asks only for what the server still decides. Under RFC 9754, not even the times are that.
	const ofOneFile = 1<<attrType | 1<<attrFileID | 1<<attrLinks | 1<<attrOwner | 1<<attrGroup | 1<<attrSpaceUsed | 1<<attrAtime
	switch mask := c.mask(); {
	case c.err != nil, mask&(1<<attrChange|1<<attrSize|1<<attrMode|1<<attrCtime|1<<attrMtime) != 0:
	case mask&(1<<attrACL|1<<attrDACL|1<<attrSACL) != 0:
		op.Kind = KindAccess
	case mask&(1<<attrFilesFree|1<<attrSpaceAvail|1<<attrSpaceFree) != 0:
		op.Kind = KindStatFS
	case mask == 0: // A security label is the only later attribute that is asked for by itself.
		op.Kind = KindAccess
	case mask&ofOneFile == 0:
		op.Kind = KindSession
	}
}

func getAttr4Results(c *cursor, op *Op) { op.Result = c.attr4(&op.Attr) }

// changeInfo reads a change_info4, and keeps the value from after the change.
func (c *cursor) changeInfo(a *Attr) {
	c.take(12) // atomic, before
	if after := c.uint64(); after != 0 {
		*a = Attr{Valid: true, Change: after}
	}
}

func fileChange(c *cursor, op *Op) { c.changeInfo(&op.Attr) }

func dirChange(c *cursor, op *Op) { c.changeInfo(&op.DirAttr) }

func toDirChange(c *cursor, op *Op) { c.changeInfo(&op.ToAttr) }
