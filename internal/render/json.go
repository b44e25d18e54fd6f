package render

import (
	"encoding/json"
	"io"
	"net/netip"

	"github.com/nfssniff/nfssniff/internal/format/safe"
)

const schema = 1

// object is a JSON object that keeps its fields in order.
type object []field

type field struct {
	key   string
	value any
}

func writeJSON(w io.Writer, o object) error {
	out := json.NewEncoder(w)
	out.SetEscapeHTML(false)
	out.SetIndent("", "  ")
	return out.Encode(o)
}

func (o object) MarshalJSON() ([]byte, error) {
	out := []byte{'{'}
	for i, f := range o {
		value, err := marshal(f.value)
		if err != nil {
			return nil, err
		}
		if i > 0 {
			out = append(out, ',')
		}
		out = append(append(safe.AppendJSON(out, []byte(f.key)), ':'), value...)
	}
	return append(out, '}'), nil
}

// marshal writes every string as safe.AppendJSON does: most hold names from the wire.
func marshal(value any) ([]byte, error) {
	switch v := value.(type) {
	case string:
		return safe.AppendJSON(nil, []byte(v)), nil
	case object:
		return v.MarshalJSON()
	case []any:
		out := []byte{'['}
		for i, item := range v {
			one, err := marshal(item)
			if err != nil {
				return nil, err
			}
			if i > 0 {
				out = append(out, ',')
			}
			out = append(out, one...)
		}
		return append(out, ']'), nil
	}
	return json.Marshal(value)
}

func each[T, U any](items []T, convert func(T) U) []any {
	list := make([]any, len(items))
	for i, item := range items {
		list[i] = convert(item)
	}
	return list
}

func listOf[T any](items []T) []any { return each(items, func(item T) T { return item }) }

func seconds(nanos int64) json.RawMessage { return json.RawMessage(jsonLine(nil).seconds("", nanos)) }

func orNull(known bool, value any) any {
	if known {
		return value
	}
	return nil
}

func address(addr netip.Addr) any { return orNull(addr.IsValid(), addr.String()) }
