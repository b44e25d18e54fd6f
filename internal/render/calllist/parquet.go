package calllist

import (
	"cmp"
	"io"
	"slices"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress/zstd"

	"github.com/nfssniff/nfssniff/internal/format/safe"
)

const (
	// A row group is held in memory, compressed, until it reaches either limit.
	groupRows  = 500_000
	groupBytes = 64 << 20 // of text

	// A batch is turned from rows to columns while it is still in the processor's cache.
	batchRows  = 128
	batchBytes = 128 << 10 // of text
)

// Parquet's definition levels say how much of a column's nesting is not null.
const (
	levelValue       = 1
	levelListElement = 2
)

type parquetWriter struct {
	out  *firstError
	file *parquet.GenericWriter[any]

	values [][]parquet.Value // the batch, by column
	text   []byte            // behind the batch's strings
	rows   int

	rowsInGroup, bytesInGroup int
	maxGroupRows              int
}

// NewParquet returns a writer of one Parquet file. It never seeks, so out may be a pipe.
func NewParquet(out io.Writer) Writer {
	w := &parquetWriter{out: &firstError{Writer: out}, values: make([][]parquet.Value, len(dataColumns)), maxGroupRows: groupRows}
	w.file = parquet.NewGenericWriter[any](w.out, parquetSchema(),
		parquet.Compression(&zstd.Codec{Level: zstd.SpeedFastest}),
		parquet.DataPageVersion(1), // Every reader knows this one.
	)
	return w
}

func (w *parquetWriter) Write(r *Row) error {
	for i := range dataColumns {
		if c := &dataColumns[i]; c.kind == kindOps {
			w.addOps(i, r)
		} else if value := w.value(c, r); value.IsNull() {
			w.values[i] = append(w.values[i], value.Level(0, 0, i))
		} else {
			w.values[i] = append(w.values[i], value.Level(0, levelValue, i))
		}
	}
	w.rows++
	w.rowsInGroup++
	if w.rowsInGroup == w.maxGroupRows || w.bytesInGroup+len(w.text) >= groupBytes {
		return w.endGroup()
	}
	if w.rows == batchRows || len(w.text) >= batchBytes {
		return w.endBatch()
	}
	return nil
}

func (w *parquetWriter) value(c *column, r *Row) parquet.Value {
	switch c.kind {
	case kindWord:
		return w.added(append(w.text, c.word(r)...))
	case kindXID:
		return w.added(appendXID(w.text, r.XID))
	case kindText:
		return w.added(safe.AppendUTF8(w.text, c.text(r)))
	}
	switch n, known := c.number(r); {
	case !known:
		return parquet.NullValue()
	case c.kind == kindBoolean:
		return parquet.BooleanValue(n != 0)
	case c.kind == kindSeconds:
		return parquet.DoubleValue(float64(n) / 1e9)
	case c.kind == kindTime:
		return parquet.Int64Value(time.Unix(0, n).UnixMicro())
	default:
		return parquet.Int64Value(n)
	}
}

func (w *parquetWriter) addOps(column int, r *Row) {
	for i := range max(len(r.Ops), 1) {
		op := r.Proc
		if len(r.Ops) > 0 {
			op = r.Ops[i]
		}
		repetition := min(i, 1) // 0 starts a row.
		w.values[column] = append(w.values[column], w.added(append(w.text, op.String()...)).Level(repetition, levelListElement, column))
	}
}

// added takes w.text with a string appended, and returns that string, or null for "".
func (w *parquetWriter) added(text []byte) parquet.Value {
	start := len(w.text)
	w.text = text
	if len(text) == start {
		return parquet.NullValue()
	}
	return parquet.ByteArrayValue(text[start:])
}

func (w *parquetWriter) endBatch() error {
	if w.rows == 0 {
		return nil
	}
	for i, column := range w.file.ColumnWriters() {
		if _, err := column.WriteRowValues(w.values[i]); err != nil {
			return err
		}
		w.values[i] = w.values[i][:0]
	}
	w.bytesInGroup += len(w.text)
	w.rows, w.text = 0, w.text[:0]
	return nil
}

func (w *parquetWriter) endGroup() error {
	if err := w.endBatch(); err != nil {
		return err
	}
	w.rowsInGroup, w.bytesInGroup = 0, 0
	return w.out.explain(w.file.Flush())
}

// Flush does nothing, as no row can be read before the file's end.
func (w *parquetWriter) Flush() error { return nil }

func (w *parquetWriter) End() error {
	if err := w.endGroup(); err != nil {
		return err
	}
	return w.out.explain(w.file.Close())
}

// firstError keeps the output's own error, which the library wraps in talk of pages and columns.
type firstError struct {
	io.Writer
	err error
}

func (f *firstError) Write(p []byte) (int, error) {
	n, err := f.Writer.Write(p)
	f.err = cmp.Or(f.err, err)
	return n, err
}

func (f *firstError) explain(err error) error { return cmp.Or(f.err, err) }

// parquetSchema keeps to the types and encodings that every reader knows. It is
// the same for every capture, so any files can be queried together.
func parquetSchema() *parquet.Schema {
	group := parquet.Group{}
	for _, c := range dataColumns {
		group[c.name] = parquet.Optional(parquetNode(c.kind))
	}
	return parquet.NewSchema("call", inColumnOrder{group})
}

func parquetNode(k kind) parquet.Node {
	word := parquet.Encoded(parquet.String(), &parquet.RLEDictionary)
	switch k {
	case kindWord:
		return word
	case kindOps:
		return parquet.List(word)
	case kindXID, kindText:
		return parquet.Encoded(parquet.String(), &parquet.Plain)
	case kindUnsigned:
		return parquet.Uint(64)
	case kindBoolean:
		return parquet.Leaf(parquet.BooleanType)
	case kindSeconds:
		return parquet.Leaf(parquet.DoubleType)
	case kindTime:
		return parquet.Timestamp(parquet.Microsecond) // Spark refuses a file with nanoseconds.
	default:
		return parquet.Int(64)
	}
}

// inColumnOrder is a group whose fields are not sorted by name.
type inColumnOrder struct{ parquet.Group }

func (g inColumnOrder) Fields() []parquet.Field {
	sorted := g.Group.Fields()
	fields := make([]parquet.Field, len(dataColumns))
	for i, c := range dataColumns {
		fields[i] = sorted[slices.IndexFunc(sorted, func(f parquet.Field) bool { return f.Name() == c.name })]
	}
	return fields
}
