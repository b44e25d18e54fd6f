package calllist

import (
	"slices"

	"github.com/parquet-go/parquet-go"
)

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
	case kindXID, kindPath:
		return parquet.Encoded(parquet.String(), &parquet.Plain)
	case kindUnsigned:
		return parquet.Uint(64)
	case kindBoolean:
		return parquet.Leaf(parquet.BooleanType)
	case kindSeconds:
		return parquet.Leaf(parquet.DoubleType)
	case kindTime:
		return parquet.Timestamp(parquet.Microsecond) // Spark refuses a file with nanoseconds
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
