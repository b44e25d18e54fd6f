package capture

import (
	"bufio"
	"errors"
	"io"
	"slices"
)

const (
	// readSize is small enough for a read to stay in the processor's cache, and
	// large enough to make the system call cheap.
	readSize = 128 << 10
	// leanReadSize is for each of many files that are read at once. It must be at
	// least bufio's default, or pcapgo would add a buffer of its own.
	leanReadSize = 16 << 10
)

// buffer is the input of a format, and what the format has learnt from it so far.
// It never waits for more bytes than were asked for.
type buffer struct {
	*bufio.Reader
	large  []byte // holds a record that does not fit in the Reader
	offset int64  // of the record being read
	held   int    // bytes that the format and pcapgo hold beside the buffer
	stats  Stats

	mapping *mapping // if set, it takes the place of the Reader
}

// memory is the size of the parts that a file can make grow.
func (in *buffer) memory() int { return in.Size() + cap(in.large) + in.held }

// take reads n bytes that must be there. They stay valid until the next read.
func (in *buffer) take(n int) ([]byte, error) {
	if in.mapping != nil {
		return in.mapping.take(n)
	}
	if n > in.Size() {
		in.large = slices.Grow(in.large[:0], n)[:n]
		_, err := io.ReadFull(in, in.large)
		return in.large, cutShort(err)
	}
	b, err := in.Peek(n)
	_, _ = in.Discard(len(b)) // It cannot fail for bytes that Peek has returned.
	return b, cutShort(err)
}

// peek returns the next n bytes of the mapping or the Reader, and leaves them unread.
func (in *buffer) peek(n int) ([]byte, error) {
	if in.mapping != nil {
		return in.mapping.peek(n)
	}
	return peek(in.Reader, n)
}

// peek returns the next n bytes, which must fit in the Reader. If there are
// fewer, it returns those, and io.EOF only if there are none.
func peek(in *bufio.Reader, n int) ([]byte, error) {
	b, err := in.Peek(n)
	if len(b) > 0 {
		err = cutShort(err)
	}
	return b, err
}

// cutShort is for an error that came where the input may not end.
func cutShort(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}
