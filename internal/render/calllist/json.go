package calllist

import (
	"encoding/binary"
	"encoding/hex"
	"io"

	"github.com/nfssniff/nfssniff/internal/format/safe"
)

// NewJSON returns a writer of one JSON object a line.
func NewJSON(out io.Writer) Writer { return &lines{out: out, appendRow: appendJSON} }

func appendJSON(b []byte, r *Row) []byte {
	separator := `{"`
	for i := range dataColumns {
		c := &dataColumns[i]
		b = append(append(append(b, separator...), c.name...), `":`...)
		start := len(b)
		b = appendJSONValue(b, c, r)
		if len(b) == start {
			b = append(b, "null"...)
		}
		separator = `,"`
	}
	return append(b, "}\n"...)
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
	case kindPath:
		if len(r.Path) > 0 {
			return safe.AppendJSON(b, r.Path)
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
