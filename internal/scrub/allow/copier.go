package allow

import (
	"encoding/binary"

	"github.com/nfssniff/nfssniff/internal/scrub/pseudonym"
)

// fault says why a copier has stopped.
type fault uint8

const (
	short fault = iota + 1 // The bytes end before the fields do.
	unfit                  // They hold a value that is not on the list.
	ended                  // Nothing more may stay, whatever fields follow.
)

// unknownByte fills what was not understood. Zeros would read as a success, or as an empty list.
const unknownByte = 0xff

// copier copies a record field by field into bytes that start as zeros. After a fault, it copies nothing more.
type copier struct {
	in, out []byte
	at, end int
	runs    []Run // those that have not been passed
	key     *pseudonym.Key

	fault         fault
	sure          int // What comes before this stays, even if the rest is unfit.
	misunderstood bool
}

func (c *copier) fail(f fault) {
	if c.fault == 0 {
		c.fault = f
	}
}

// skip passes over n bytes, which stay zero. It reports whether they are all there.
func (c *copier) skip(n int) bool {
	if n > c.end-c.at {
		c.fail(short)
	}
	if c.fault == 0 {
		c.at += n
	}
	return c.fault == 0
}

// keep copies n bytes, and returns the copy or nil.
func (c *copier) keep(n int) []byte {
	from := c.at
	if !c.skip(n) {
		return nil
	}
	copy(c.out[from:], c.in[from:c.at])
	return c.out[from:c.at:c.at]
}

// ahead returns the next number, or 0 at the end.
func (c *copier) ahead() uint32 {
	if c.end-c.at < 4 {
		return 0
	}
	return binary.BigEndian.Uint32(c.in[c.at:])
}

// upTo copies a number that may not exceed limit. After a fault it returns 0.
func (c *copier) upTo(limit uint32) int {
	n := c.ahead()
	if n > limit {
		c.fail(unfit)
	}
	if c.keep(4) == nil {
		return 0
	}
	return int(n)
}

// opaque copies a string of at most limit bytes, but not its padding, and returns the copy or nil.
func (c *copier) opaque(limit uint32) []byte {
	n := c.upTo(limit)
	b := c.keep(n)
	c.skip(-n & 3)
	return b
}

// commit says that all so far has been understood.
func (c *copier) commit() {
	if c.fault == 0 {
		c.sure = c.at
	}
}

// settle ends the fields that should have led to c.end, or to before it if the bytes are cut. Any
// bytes may pass for numbers, so if they did not, all since the last commit is taken back.
func (c *copier) settle(cut bool) {
	fits := c.fault == ended || c.fault == short && cut
	if c.fault == 0 {
		fits = isZero(c.in[c.at:c.end]) // Some senders pad a record.
	}
	if !fits {
		c.misunderstood = true
		for i := c.sure; i < c.end; i++ {
			c.out[i] = unknownByte
		}
	}
}

func isZero(b []byte) bool {
	for _, each := range b {
		if each != 0 {
			return false
		}
	}
	return true
}

// within copies a string that holds fields. What is wrong inside it does not harm the fields that follow.
func (c *copier) within(inner field) {
	n := c.upTo(maxLength)
	if c.fault != 0 {
		return
	}
	part := *c
	part.sure, part.end = c.at, min(c.at+n, c.end)
	inner(&part)
	part.settle(n > c.end-c.at)
	c.misunderstood = part.misunderstood
	c.skip(padded(n))
}

func padded(n int) int { return (n + 3) &^ 3 }
