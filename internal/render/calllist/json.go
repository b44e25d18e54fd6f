package calllist

import (
	"encoding/binary"
	"encoding/hex"
	"io"

	"github.com/nfssniff/nfssniff/internal/format/safe"
)

// NewJSON returns a writer of one JSON object a line.
func NewJSON(out io.Writer) Writer {
	var keys []string
	for _, c := range dataColumns {
		keys = append(keys, `,"`+c.name+`":`)
	}
	keys[0] = "{" + keys[0][1:]
	return &lines{out: out, appendRow: func(b []byte, r *Row) []byte {
		for i, key := range keys {
			start := len(b) + len(key)
			b = appendJSONValue(append(b, key...), &dataColumns[i], r)
			if len(b) == start {
				b = append(b, "null"...)
			}
		}
		return append(b, "}\n"...)
	}}
}

// appendJSONValue appends nothing for null.
func appendJSONValue(b []byte, c *column, r *Row) []byte {
	switch c.kind {
	case kindWord:
		if word := c.word(r); word != "" {
			return append(append(append(b, '"'), word...), '"')
		}
	case kindXID:
		return append(appendXID(append(b, '"'), r.XID), '"')
	case kindText:
		if text := c.text(r); len(text) > 0 {
			return safe.AppendJSON(b, text)
		}
	case kindOps:
		return append(r.appendOps(append(b, `["`...), `","`), `"]`...)
	case kindTime:
		return appendSeconds(b, r.Stamp())
	default:
		return appendCSVCell(b, c, r) // Numbers and booleans are the same in both.
	}
	return b
}

func appendXID(b []byte, xid uint32) []byte {
	return hex.AppendEncode(append(b, "0x"...), binary.BigEndian.AppendUint32(make([]byte, 0, 4), xid))
}
