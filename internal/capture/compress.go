package capture

import (
	"bufio"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

var errWindow = fmt.Errorf("its decompression window is over the limit of %d MiB", maxWindow>>20)

type compression struct {
	name    string
	matches func(magic string) bool
	open    func(*bufio.Reader) (io.ReadCloser, error)
	memory  int // about the most that a decoder holds; only xz and zstd let a file ask for more
}

var compressions = []compression{
	{"gzip", func(magic string) bool { return magic[:2] == "\x1f\x8b" }, openGzip, 128 << 10},
	{"zstd", isZstd, openZstd, maxWindow},
	{"xz", func(magic string) bool { return magic == "\xfd7zX" }, openXz, maxWindow},
	{"bzip2", func(magic string) bool { return magic[:3] == "BZh" }, openBzip2, 8 << 20},
	{"lz4", isLz4, openLz4, 24 << 20},
}

func openGzip(in *bufio.Reader) (io.ReadCloser, error) { return gzip.NewReader(in) }

func openBzip2(in *bufio.Reader) (io.ReadCloser, error) {
	return io.NopCloser(bzip2.NewReader(in)), nil
}

// isLz4 also accepts the legacy format of `lz4 -l`.
func isLz4(magic string) bool { return magic == "\x04\x22\x4d\x18" || magic == "\x02\x21\x4c\x18" }

func openLz4(in *bufio.Reader) (io.ReadCloser, error) { return io.NopCloser(lz4.NewReader(in)), nil }

// isZstd also accepts a skippable frame, with which pzstd starts its files.
func isZstd(magic string) bool {
	return magic == "\x28\xb5\x2f\xfd" || magic[0]&0xf0 == 0x50 && magic[1:] == "\x2a\x4d\x18"
}

func openZstd(in *bufio.Reader) (io.ReadCloser, error) {
	d, err := zstd.NewReader(in, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(false),
		zstd.WithDecoderMaxWindow(maxWindow), zstd.WithDecoderMaxMemory(maxWindow))
	if err != nil {
		return nil, err
	}
	return zstdReader{d.IOReadCloser()}, nil
}

// zstdReader names the limit in an error.
type zstdReader struct{ io.ReadCloser }

func (z zstdReader) Read(p []byte) (int, error) {
	n, err := z.ReadCloser.Read(p)
	if errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		err = errWindow
	}
	return n, err
}
