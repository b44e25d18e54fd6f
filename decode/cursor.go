package decode

import (
	"encoding/binary"
	"errors"
	"math"
)

// The errors of this package. Test for them with [errors.Is].
var (
	// ErrShort means that the record ends before the message does.
	ErrShort = errors.New("RPC record is cut short")
	// ErrMalformed means that the record holds a value that its protocol forbids.
	ErrMalformed = errors.New("RPC record is malformed")
	// ErrUnsupported means that the body is in a form that cannot be read: krb5p,
	// or an NFSv4 operation that this package does not know.
	ErrUnsupported = errors.New("RPC body is encrypted or in an unsupported form")
)

// Limits on lengths from the wire, in bytes.
const (
	maxHandle = 128
	maxName   = 1024
	maxAuth   = 400
	maxOpaque = math.MaxInt32 &^ 7 // still fits an int on 32-bit machines once padded
)

// cursor reads XDR values. After the first error, every read gives zero.
type cursor struct {
	data    []byte
	at      int
	skipped int // runs of file data ahead that were cut out of data
	err     error

	found *run // unless nil, the cursor stops at the next run of file data and notes it here
}

func (c *cursor) reset(data []byte, skipped int) {
	c.data, c.at, c.skipped, c.err = data, 0, skipped, nil
}

func (c *cursor) rest() []byte { return c.data[c.at:] }

func (c *cursor) fail(err error) {
	if c.err == nil {
		c.err = err
	}
	c.at = len(c.data)
}

// wordAt returns the four-byte value at an offset, or 0 if b ends too soon.
func wordAt(b []byte, at int) uint32 {
	if uint(at)+4 > uint(len(b)) {
		return 0
	}
	return binary.BigEndian.Uint32(b[at : at+4])
}

// take returns the next n bytes, or nil.
func (c *cursor) take(n int) []byte {
	if n > len(c.data)-c.at {
		c.fail(ErrShort)
		return nil
	}
	c.at += n
	return c.data[c.at-n : c.at]
}

func (c *cursor) uint32() uint32 {
	if rest := c.rest(); len(rest) >= 4 {
		c.at += 4
		return binary.BigEndian.Uint32(rest)
	}
	c.fail(ErrShort)
	return 0
}

func (c *cursor) uint64() uint64 {
	if b := c.take(8); b != nil {
		return binary.BigEndian.Uint64(b)
	}
	return 0
}

// upTo reads an enumeration or a length that may not exceed limit.
func (c *cursor) upTo(limit uint32) int {
	n := c.uint32()
	if n > limit {
		c.fail(ErrMalformed)
		return 0
	}
	return int(n)
}

func (c *cursor) bool() bool { return c.upTo(1) == 1 }

// opaque reads a string of at most limit bytes, and its padding.
func (c *cursor) opaque(limit uint32) []byte {
	n := wordAt(c.data, c.at)
	if n > limit {
		c.fail(ErrMalformed)
	} else if b := c.take(4 + padded(int(n))); b != nil {
		return b[4:][:n:n]
	}
	return nil
}

func (c *cursor) handle() []byte { return c.opaque(maxHandle) }

func (c *cursor) name() []byte { return c.opaque(maxName) }

// fileData steps over a run of file data, or only its length if it was cut out.
func (c *cursor) fileData() {
	switch n := padded(c.upTo(maxOpaque)); {
	case n == 0:
	case c.skipped > 0:
		c.skipped--
	case c.found != nil:
		*c.found = run{c.at, n}
		c.fail(ErrShort)
	default:
		c.take(n)
	}
}

// count reads a 32-bit byte count into op, unless the record ends first.
func (c *cursor) count(op *Op) {
	if n := c.uint32(); c.err == nil {
		op.Count = uint64(n)
	}
}

func padded(n int) int { return (n + 3) &^ 3 }
