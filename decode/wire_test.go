package decode

import (
	"encoding/binary"
	"fmt"
)

// xdr encodes an int as 32 bits, a uint64 as 64, and a string as a counted
// opaque. A []byte is taken as already encoded.
func xdr(values ...any) []byte {
	var b []byte
	for _, value := range values {
		switch v := value.(type) {
		case int:
			b = binary.BigEndian.AppendUint32(b, uint32(v))
		case uint64:
			b = binary.BigEndian.AppendUint64(b, v)
		case string:
			b = append(binary.BigEndian.AppendUint32(b, uint32(len(v))), v...)
			b = append(b, make([]byte, -len(v)&3)...)
		case []byte:
			b = append(b, v...)
		default:
			panic(fmt.Sprintf("xdr: cannot encode %T", v))
		}
	}
	return b
}

const testXID = 0x1234

var (
	noAuth      = xdr(0, "")
	sysAuth     = xdr(1, string(xdr(77, "client", 1000, 100, 2, 4, 27)))
	gssVerifier = xdr(6, "checksum!")
)

func gssCredential(procedure, service int) []byte {
	return xdr(6, string(xdr(1, procedure, 9, service, "context")))
}

// target is a program, its version and a procedure.
type target [3]int

func v3(procedure int) target { return target{100003, 3, procedure} }

func (t target) callWith(credential, args []byte) []byte {
	return xdr(testXID, 0, 2, t[0], t[1], t[2], credential, noAuth, args)
}

func (t target) call(args ...any) []byte { return t.callWith(sysAuth, xdr(args...)) }

func replyWith(verifier, results []byte) []byte { return xdr(testXID, 1, 0, verifier, 0, results) }

func reply(results ...any) []byte { return replyWith(noAuth, xdr(results...)) }

// fattr encodes a fattr3 in which every field differs.
func fattr(fileType int, id uint64) []byte {
	return xdr(fileType, 0o644, 1, 1000, 100, uint64(1<<33), uint64(4096), 8, 9, uint64(0xf51d), id,
		10, 11, 20, 21, 30, 31)
}

func wantAttr(fileType FileType, id uint64) Attr {
	return Attr{
		Valid: true, HasSize: true, HasOwner: true, Mode: 0o644, UID: 1000, GID: 100, Type: fileType, Size: 1 << 33, FSID: 0xf51d, FileID: id,
		Mtime: 20_000_000_021, Change: 30_000_000_031,
	}
}

// wcc puts attributes from before a change in front of those after it.
func wcc(after []byte) []byte { return xdr(1, uint64(5), 1, 2, 3, 4, after) }
