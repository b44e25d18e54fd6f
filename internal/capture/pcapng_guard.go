package capture

import (
	"bytes"
	"errors"
	"fmt"
	"iter"

	"github.com/nfssniff/nfssniff/internal/capture/note"
)

// These are the types of block that are read.
const (
	blockInterface  = 1
	blockOldPacket  = 2
	blockSimple     = 3
	blockStatistics = 5
	blockPacket     = 6
	blockSection    = 0x0a0d0d0a
)

const (
	sectionMagic   = "\n\r\r\n" // blockSection, in either byte order
	byteOrderMagic = 0x1a2b3c4d
	blockFrame     = 12 // the type, and the length at both ends
)

// fixedSize gives the size of the fields with which the body of a type of block starts.
func fixedSize(kind uint32) int {
	switch kind {
	case blockPacket, blockOldPacket:
		return 20
	case blockSection:
		return 16
	case blockStatistics:
		return 12
	case blockInterface:
		return 8
	case blockSimple:
		return 4
	}
	return 0
}

// blockGuard hands pcapgo one whole block at a time, because pcapgo trusts every
// length and cannot say at which byte it failed. It also hides the parts that
// pcapgo gets wrong; pcapgo_test.go shows each of them. A packet's block passes
// unchanged unless it has options.
type blockGuard struct {
	in      *buffer
	order   byteOrder
	size    int      // of the current block
	unread  []byte   // what pcapgo has yet to take of that block
	damage  error    // pcapgo would reword it, or take a cut for the end
	devices []device // the interfaces of the current section
	notes   []byte   // of the current packet
}

func (g *blockGuard) Read(p []byte) (int, error) {
	for len(g.unread) == 0 {
		g.damage = g.advance()
		if g.damage != nil {
			return 0, g.damage
		}
	}
	n := copy(p, g.unread)
	g.unread = g.unread[n:]
	return n, nil
}

// advance checks the next block, and leaves it in unread if pcapgo is to have it.
func (g *blockGuard) advance() error {
	block, err := g.takeBlock()
	if err != nil {
		return err
	}
	if g.in.mapping != nil { // That cannot be written.
		g.in.large = append(g.in.large[:0], block...)
		block = g.in.large
	}
	kind, body := g.order.Uint32(block), bodyOf(block)
	options := fixedSize(kind) // where in the body they start
	switch kind {
	case blockPacket, blockOldPacket, blockSimple:
		options, err = g.checkPacket(kind, body, options)
	case blockSection:
		clear(body[6:8]) // pcapgo refuses version 1.2, which is the same format as 1.0.
		g.devices = g.devices[:0]
	case blockInterface:
		err = g.addDevice(body)
	case blockStatistics:
		return g.readStatistics(body)
	default:
		return nil // pcapgo would keep every name record in memory.
	}
	if err != nil {
		return err
	}
	// Four zeros end the options, for which pcapgo allocates, and which it follows past the block.
	if options < len(body) {
		clear(block[8+options:][:4])
	}
	g.unread = block
	return nil
}

func bodyOf(block []byte) []byte { return block[8 : len(block)-4] }

// takeBlock returns the next block, which is whole and has room for its type's fields.
func (g *blockGuard) takeBlock() ([]byte, error) {
	g.in.offset += int64(g.size)
	head, err := g.in.peek(blockFrame)
	if err != nil {
		return nil, err
	}
	if string(head[:4]) == sectionMagic {
		g.order = orderOf(head[8:], byteOrderMagic>>24)
		if g.order.Uint32(head[8:]) != byteOrderMagic {
			return nil, errors.New("a section has no byte-order mark")
		}
	}
	size := g.order.Uint32(head[4:])
	if size < blockFrame {
		return nil, fmt.Errorf("a block claims %d bytes", size)
	} else if size > maxBlock {
		return nil, fmt.Errorf("a block claims %d bytes, over the limit of %d MiB", size, maxBlock>>20)
	}
	block, err := g.in.take(int(size))
	switch {
	case err != nil:
		return nil, err
	case g.order.Uint32(block[size-4:]) != size:
		return nil, errors.New("a block's two lengths differ")
	case len(bodyOf(block)) < fixedSize(g.order.Uint32(block)):
		return nil, errors.New("a block is too short for its type")
	}
	g.size = len(block)
	return block, nil
}

// checkPacket returns where in body the packet ends. pcapgo would read on into the next block.
func (g *blockGuard) checkPacket(kind uint32, body []byte, start int) (end int, err error) {
	kept := g.order.Uint32(body)
	if kind != blockSimple {
		kept = g.order.Uint32(body[12:])
	} else if len(g.devices) > 0 && g.devices[0].snapLength != 0 {
		kept = min(kept, g.devices[0].snapLength)
	}
	if kept > maxPacket {
		return 0, sizeError(kept, kept)
	}
	end = start + padded(int(kept))
	if end > len(body) {
		return 0, errors.New("a packet is longer than its block")
	}
	g.notes = g.notes[:0]
	if kind == blockPacket && end < len(body) {
		g.notes = g.appendNotes(g.notes, body[end:])
	}
	if kind == blockPacket {
		err = g.readPacketDrops(g.order.Uint32(body), body[end:])
	}
	return end, err
}

// each yields the codes and values of some options.
func (g *blockGuard) each(options []byte) iter.Seq2[uint16, []byte] {
	return func(yield func(uint16, []byte) bool) {
		for len(options) >= 4 {
			code, size := g.order.Uint16(options), int(g.order.Uint16(options[2:]))
			options = options[4:]
			if code == 0 || size > len(options) || !yield(code, options[:size]) {
				return
			}
			options = options[min(padded(size), len(options)):]
		}
	}
}

// option returns the value of the option with this code, or nil.
func (g *blockGuard) option(options []byte, code uint16) []byte {
	for found, value := range g.each(options) {
		if found == code {
			return value
		}
	}
	return nil
}

// appendNotes appends the comments that are notes. What a person has added below one in Wireshark is left out.
func (g *blockGuard) appendNotes(notes, options []byte) []byte {
	for code, value := range g.each(options) {
		if code == optionComment && bytes.HasPrefix(value, []byte(note.Prefix)) {
			line, _, _ := bytes.Cut(value, []byte("\n"))
			notes = append(append(notes, line...), '\n')
		}
	}
	return notes
}

func padded(size int) int { return (size + 3) &^ 3 }
