package savefile

import (
	"bytes"
	"io"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// compression is one that Wireshark reads too. What its encoder returns is valid until the next call.
type compression struct {
	newEncoder func() func([]byte) []byte
	newReader  func(io.Reader) (io.ReadCloser, error)
}

var compressions = map[string]compression{
	".gz":  {newGzip, func(r io.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) }},
	".zst": {newZstd, readZstd},
}

var plain = compression{
	func() func([]byte) []byte { return func(b []byte) []byte { return b } },
	func(r io.Reader) (io.ReadCloser, error) { return io.NopCloser(r), nil },
}

func compressionOf(name string) compression {
	if c, known := compressions[strings.ToLower(filepath.Ext(name))]; known {
		return c
	}
	return plain
}

// IsCompressed reports whether a file of this name is written so.
func IsCompressed(name string) bool {
	_, known := compressions[strings.ToLower(filepath.Ext(name))]
	return known
}

// SplitName divides a name such as nfs.pcapng.zst before the extension of its format.
func SplitName(name string) (stem, extension string) {
	stem = name
	if IsCompressed(name) {
		stem = strings.TrimSuffix(stem, filepath.Ext(stem))
	}
	stem = strings.TrimSuffix(stem, filepath.Ext(stem))
	return stem, name[len(stem):]
}

// HasComment reports whether a file of this name has a comment near its start, as in its header.
func HasComment(name string, file io.Reader, comment string) bool {
	const headerSize = 1 << 10
	r, err := compressionOf(name).newReader(file)
	if err != nil {
		return false
	}
	defer r.Close()
	start, _ := io.ReadAll(io.LimitReader(r, headerSize)) // What could be read decides.
	return bytes.Contains(start, []byte(comment))
}

func newGzip() func([]byte) []byte {
	var out bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed) // The level is valid.
	return func(b []byte) []byte {
		out.Reset()
		writer.Reset(&out)
		_, _ = writer.Write(b) // Writing to memory cannot fail.
		_ = writer.Close()
		return out.Bytes()
	}
}

func newZstd() func([]byte) []byte {
	var out []byte
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1)) // The options are valid.
	return func(b []byte) []byte {
		out = encoder.EncodeAll(b, out[:0])
		return out
	}
}

func readZstd(r io.Reader) (io.ReadCloser, error) {
	decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	return decoder.IOReadCloser(), nil
}
