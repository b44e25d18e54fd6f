package calllist

import (
	"io"
	"strconv"
	"time"

	"github.com/nfssniff/nfssniff/internal/format/safe"
)

// NewCSV returns a writer of a header and a record for each row. Null is an
// empty cell. encoding/csv would need a string to be made for every cell.
func NewCSV(out io.Writer) Writer {
	var header []byte
	for _, c := range dataColumns {
		header = append(append(header, c.name...), ',')
	}
	header[len(header)-1] = '\n'
	return &lines{out: out, header: header, appendRow: appendCSV}
}

func appendCSV(b []byte, r *Row) []byte {
	for i := range dataColumns {
		b = append(appendCSVCell(b, &dataColumns[i], r), ',')
	}
	b[len(b)-1] = '\n'
	return b
}

func appendCSVCell(b []byte, c *column, r *Row) []byte {
	switch c.kind {
	case kindWord:
		return append(b, c.word(r)...)
	case kindXID:
		return appendXID(b, r.XID)
	case kindText:
		return safe.AppendCSV(b, c.text(r))
	case kindOps:
		return r.appendOps(b, " ")
	}
	switch n, known := c.number(r); {
	case !known:
		return b
	case c.kind == kindBoolean:
		return strconv.AppendBool(b, n != 0)
	case c.kind == kindSeconds:
		return appendSeconds(b, n)
	case c.kind == kindTime:
		return appendTimestamp(b, n)
	default:
		return strconv.AppendUint(b, uint64(n), 10)
	}
}

// appendTimestamp writes RFC 3339 in UTC, with the decimals of appendSeconds.
// Only the standard layout is formatted quickly, so they are added to it.
func appendTimestamp(b []byte, nanos int64) []byte {
	t := time.Unix(0, nanos).UTC()
	b = t.AppendFormat(b, time.RFC3339)
	var fraction [len("0.123456789")]byte
	decimals := appendSeconds(fraction[:0], int64(t.Nanosecond()))[1:]
	return append(append(b[:len(b)-len("Z")], decimals...), 'Z')
}
