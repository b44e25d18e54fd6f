package capture

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/nfssniff/nfssniff/internal/system/oserror"
)

const magicSize = 4

var (
	errEmpty      = errors.New("is empty")
	errNotCapture = errors.New("not a capture: expected pcap, pcapng or snoop, plain or compressed with gzip, zstd, xz, bzip2 or lz4")
)

// format reads the records of one kind of capture file from a buffer. When next
// fails, the buffer's offset is that of the record at fault.
type format interface{ next(p *Packet) error }

// reader is the Source for one file or pipe.
type reader struct {
	name        string
	in          buffer
	format      format
	compression compression
	decoder     io.Closer // nil unless the input is compressed
	file        io.Closer // nil unless Open opened it
	ended       bool
}

// reading says how to read an input.
type reading struct {
	mapFrom int64  // unless it is 0, from a mapping if the file has this size
	lean    bool   // with small buffers, and no goroutine or descriptor of its own
	spool   *spool // if set, decompress to it at once
}

func (how reading) buffer(in io.Reader) buffer {
	if how.lean {
		return buffer{Reader: bufio.NewReaderSize(in, leanReadSize)}
	}
	return buffer{Reader: bufio.NewReaderSize(in, readSize)}
}

// NewReader reads the capture in r, whose format and compression it recognises
// by content. Errors and warnings start with name. Close does not close r.
func NewReader(name string, r io.Reader) (Source, error) {
	return asSource(newReader(name, r, nil, reading{}))
}

func asSource(r *reader, err error) (Source, error) {
	if err != nil {
		return nil, err
	}
	return r, nil
}

func newReader(name string, in io.Reader, file io.Closer, how reading) (*reader, error) {
	r := &reader{name: name, in: how.buffer(in), file: file}
	err := r.decompress(how)
	if err == nil {
		r.format, err = openFormat(&r.in)
	}
	if err == nil {
		return r, nil
	}
	_ = r.Close() // The first error says more.
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = errors.New("cut short before the first packet")
	case r.compression.name != "":
		err = fmt.Errorf("%s content: %w", r.compression.name, err)
	}
	return nil, named(name, err)
}

// named puts the file's name, once, before the cause.
func named(name string, err error) error {
	return fmt.Errorf("%s: %w", name, oserror.Cause(err))
}

func peekMagic(in *bufio.Reader) ([]byte, error) {
	magic, err := in.Peek(magicSize)
	switch {
	case !errors.Is(err, io.EOF):
		return magic, err
	case len(magic) == 0:
		return nil, errEmpty
	}
	return nil, errNotCapture // It is complete, and shorter than any capture.
}

func (r *reader) decompress(how reading) error {
	magic, err := peekMagic(r.in.Reader)
	if err != nil {
		return err
	}
	for _, c := range compressions {
		if c.matches(string(magic)) {
			r.compression = c
			plain, err := r.startDecoder(how)
			r.in = how.buffer(plain)
			return err
		}
	}
	return nil
}

func (r *reader) startDecoder(how reading) (io.Reader, error) {
	plain, err := r.compression.open(r.in.Reader)
	switch {
	case err != nil:
		return nil, err
	case how.spool != nil:
		defer plain.Close()
		return how.spool.store(plain)
	case !how.lean:
		plain = newReadAhead(plain)
	}
	r.decoder = plain
	return plain, nil
}

func openFormat(in *buffer) (format, error) {
	magic, err := peekMagic(in.Reader)
	if err != nil {
		return nil, err
	}
	switch {
	case isPcap(magic):
		return openPcap(in)
	case string(magic) == sectionMagic:
		return openPcapng(in)
	case string(magic) == snoopMagic[:magicSize]:
		return openSnoop(in)
	}
	return nil, errNotCapture
}

func (r *reader) Next(p *Packet) error {
	if r.ended {
		return io.EOF
	}
	err := r.format.next(p)
	if err == nil {
		return nil
	}
	r.ended = true
	if !errors.Is(err, io.EOF) {
		r.in.stats.Warnings = []string{r.describe(err)}
	}
	return io.EOF
}

func (r *reader) describe(damage error) string {
	place := fmt.Sprintf("byte %d", r.in.offset)
	if r.compression.name != "" {
		place += " of its decompressed data"
	}
	if errors.Is(damage, io.ErrUnexpectedEOF) {
		return fmt.Sprintf("%s is cut short at %s; the packets before that were read.", r.name, place)
	}
	return fmt.Sprintf("%s is damaged at %s (%v); only the packets before that were read.", r.name, place, damage)
}

func (r *reader) Stats() Stats { return r.in.stats }

func (r *reader) Close() error {
	decoder, file := r.decoder, r.file
	r.decoder, r.file, r.ended = nil, nil, true
	if decoder != nil {
		_ = decoder.Close() // It only repeats the error of Read.
	}
	if r.in.mapping != nil {
		r.in.mapping.close()
		r.in.mapping = nil
	}
	if file != nil {
		return file.Close()
	}
	return nil
}
