package capture

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"

	"github.com/ulikunitz/xz"
)

const (
	xzHeaderSize = 12 // of a stream's header, and of its footer
	xzLZMA2      = 0x21
	// The decoder clears a whole window for each block, so a file earns that
	// work by its size, after an allowance.
	xzWindowPerByte   = 16 << 10
	xzWindowAllowance = 32 * maxWindow
)

var errXzHeader = errors.New("xz: bad block header, or a filter other than LZMA2")

func openXz(in *bufio.Reader) (io.ReadCloser, error) {
	g := &xzGuard{in: in}
	g.step = g.stream
	r, err := xz.ReaderConfig{DictCap: 4096}.NewReader(g) // That is the least, and a block raises it.
	return io.NopCloser(r), err
}

// xzGuard walks the framing of xz data on its way to the decoder, which would
// allocate any window that a block asks for, and take a cut between blocks for
// the end.
type xzGuard struct {
	in        *bufio.Reader
	offset    int64                        // how much of in has been read
	step      func() (size int, err error) // measures the next piece, and sets the step after it
	left      int                          // bytes of the current piece
	between   bool                         // the input may end here
	checkSize int
	numbers   uint64 // still to come in the index
	windows   int64  // the sum of all blocks' windows
}

func (g *xzGuard) Read(p []byte) (n int, err error) {
	for g.left == 0 && err == nil {
		g.left, err = g.step()
	}
	if err == nil {
		n, err = g.in.Read(p[:min(len(p), g.left)])
		g.left -= n
		g.offset += int64(n)
	}
	if !g.between {
		err = cutShort(err)
	}
	return n, err
}

func (g *xzGuard) stream() (int, error) {
	g.between = true
	if b, err := peek(g.in, 4); err != nil {
		return 0, err
	} else if binary.BigEndian.Uint32(b) == 0 {
		return 4, nil // padding
	}
	b, err := peek(g.in, xzHeaderSize)
	if err != nil {
		return 0, err
	}
	g.between, g.checkSize, g.step = false, 0, g.block
	if check := b[7] & 0x0f; check != 0 {
		g.checkSize = 4 << ((check - 1) / 3)
	}
	return xzHeaderSize, nil
}

func (g *xzGuard) block() (int, error) {
	b, err := peek(g.in, xzHeaderSize) // An index and a footer are longer.
	if err != nil {
		return 0, err
	}
	if b[0] == 0 {
		records, size := binary.Uvarint(b[1:])
		if size <= 0 {
			return 0, errors.New("xz: bad index")
		}
		g.numbers, g.step = 2*records, g.index
		return 1 + size, nil
	}
	b, err = peek(g.in, 4*(int(b[0])+1))
	if err != nil {
		return 0, err
	}
	window, err := xzWindow(b)
	if err != nil {
		return 0, err
	}
	g.windows += window
	if g.windows > xzWindowAllowance+xzWindowPerByte*g.offset {
		return 0, errors.New("xz: too many small blocks with large windows")
	}
	g.step = g.chunk
	return len(b), nil
}

func xzWindow(header []byte) (int64, error) {
	flags, rest := header[1], header[2:]
	for _, sizePresent := range [...]byte{0x40, 0x80} {
		if flags&sizePresent != 0 {
			_, size := binary.Uvarint(rest)
			if size <= 0 {
				return 0, errXzHeader
			}
			rest = rest[size:]
		}
	}
	if flags&3 != 0 || len(rest) < 3 || rest[0] != xzLZMA2 || rest[2] > 40 {
		return 0, errXzHeader
	}
	window := int64(2|rest[2]&1) << (rest[2]/2 + 11)
	if window > maxWindow {
		return 0, errWindow
	}
	return window, nil
}

func (g *xzGuard) chunk() (int, error) {
	b, err := peek(g.in, 5) // More than that follows even the last chunk.
	switch {
	case err != nil:
		return 0, err
	case b[0] == 0:
		g.step = g.block
		return 1 + g.padding(1) + g.checkSize, nil
	case b[0] < 0x80: // stored
		return 3 + int(binary.BigEndian.Uint16(b[1:])) + 1, nil
	case b[0] < 0xc0:
		return 5 + int(binary.BigEndian.Uint16(b[3:])) + 1, nil
	}
	return 6 + int(binary.BigEndian.Uint16(b[3:])) + 1, nil // with new properties
}

func (g *xzGuard) index() (int, error) {
	if g.numbers == 0 {
		g.step = g.stream
		return g.padding(0) + 4 + xzHeaderSize, nil // a CRC and the footer
	}
	b, err := peek(g.in, 1)
	if err != nil {
		return 0, err
	}
	if b[0] < 0x80 {
		g.numbers--
	}
	return 1, nil
}

// padding is what aligns the input to four bytes after n more.
func (g *xzGuard) padding(n int64) int { return int(-(g.offset + n) & 3) }
