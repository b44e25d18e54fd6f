package exchange

import (
	"encoding/binary"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/wire/stream"
)

// subjectOf guesses where a call's first file handle is, or returns 0.
func subjectOf(r *stream.Record) uint16 {
	// With an empty tag, a COMPOUND's head is 12 bytes, a SEQUENCE 36, and PUTFH's number 4.
	const minorAt, afterPutFH, sequence = 4, 16, 36
	at := r.Args
	if r.Header.Program != decode.NFS || at == 0 || at+minorAt+4 > len(r.Bytes) {
		return 0
	}
	if r.Header.Version == 4 {
		if binary.BigEndian.Uint32(r.Bytes[at+minorAt:]) > 0 {
			at += sequence
		}
		at += afterPutFH
	}
	return uint16(at)
}

// Subject returns the bytes that are probably a Call's file handle, without
// decoding it. They serve only to fetch that file's state from memory early.
func (b *Batch) Subject(m *Message) []byte {
	if m.SubjectAt == 0 || uint32(m.SubjectAt)+4 > m.Length {
		return nil
	}
	rest := b.Record(m)[m.SubjectAt:]
	return rest[4:][:min(binary.BigEndian.Uint32(rest), uint32(len(rest)-4))]
}
