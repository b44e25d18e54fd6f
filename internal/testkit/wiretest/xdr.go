package wiretest

import (
	"encoding/binary"
	"fmt"
)

// Raw is encoded XDR, or any other bytes that [XDR] should pass through.
type Raw []byte

// XDR encodes values in order. An int, uint32 or bool takes four bytes, and an
// int64 or uint64 eight. A string or []byte gets its length and padding. Raw
// is copied as it is, so the results of XDR nest.
func XDR(values ...any) Raw {
	var out []byte
	for _, value := range values {
		switch v := value.(type) {
		case int:
			out = binary.BigEndian.AppendUint32(out, uint32(v))
		case uint32:
			out = binary.BigEndian.AppendUint32(out, v)
		case int64:
			out = binary.BigEndian.AppendUint64(out, uint64(v))
		case uint64:
			out = binary.BigEndian.AppendUint64(out, v)
		case bool:
			out = append(out, 0, 0, 0, 0)
			if v {
				out[len(out)-1] = 1
			}
		case string:
			out = appendOpaque(out, []byte(v))
		case []byte:
			out = appendOpaque(out, v)
		case Raw:
			out = append(out, v...)
		default:
			panic(fmt.Sprintf("wiretest: XDR cannot encode a %T", value))
		}
	}
	return out
}

func appendOpaque(out, data []byte) []byte {
	out = binary.BigEndian.AppendUint32(out, uint32(len(data)))
	out = append(out, data...)
	return append(out, make([]byte, -len(data)&3)...)
}
