// Package jsonreport writes reports, timelines, comparisons and predictions for scripts.
package jsonreport

import (
	"bytes"
	"encoding/json"
	"io"
	"net/netip"
	"reflect"
	"strconv"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/format/safe"
	"github.com/nfssniff/nfssniff/internal/format/units"
)

const schema = 1

// object is a JSON object that keeps its fields in order.
type object []field

type field struct {
	key   string // one of our own, which needs no escapes
	value any
}

// seconds is a time in nanoseconds. It is written with all its digits, which a float64
// could not keep for a date.
type seconds int64

func write(w io.Writer, o object) error {
	var out bytes.Buffer
	if err := json.Indent(&out, append(appendValue(nil, o), '\n'), "", "  "); err != nil {
		return err
	}
	_, err := out.WriteTo(w)
	return err
}

// appendValue writes every string as safe.AppendJSON does, since most hold names from the wire.
func appendValue(b []byte, value any) []byte {
	switch v := value.(type) {
	case nil:
		return append(b, "null"...)
	case string:
		return safe.AppendJSON(b, []byte(v))
	case []byte:
		return safe.AppendJSON(b, v)
	case bool:
		return strconv.AppendBool(b, v)
	case float64:
		text, _ := json.Marshal(v) // Ours are finite.
		return append(b, text...)
	case seconds:
		b = bytes.TrimRight(units.AppendDecimal(b, int64(v), 1e9), "0")
		if b[len(b)-1] == '.' {
			b = append(b, '0')
		}
		return b
	case netip.Addr:
		return appendValue(b, orNull(v.IsValid(), v.AppendTo(make([]byte, 0, 64))))
	case object:
		b = append(b, '{')
		for _, f := range v {
			b = append(append(append(b, '"'), f.key...), `":`...)
			b = append(appendValue(b, f.value), ',')
		}
		return append(bytes.TrimSuffix(b, []byte(",")), '}')
	case []any:
		b = append(b, '[')
		for _, item := range v {
			b = append(appendValue(b, item), ',')
		}
		return append(bytes.TrimSuffix(b, []byte(",")), ']')
	}
	// Only whole numbers are left. Handing them to json.Marshal would move every value to the heap.
	if number := reflect.ValueOf(value); number.CanInt() {
		return strconv.AppendInt(b, number.Int(), 10)
	}
	return strconv.AppendUint(b, reflect.ValueOf(value).Uint(), 10)
}

// evidenceJSON turns the evidence of a finding into the values above: see diagnose.Diagnosis.
func evidenceJSON(v reflect.Value) any {
	switch value := v.Interface().(type) {
	case int64:
		return seconds(value)
	case decode.Status:
		return value.String()
	case event.Step:
		return value.String()
	case float64:
		return fraction(value)
	case event.Client:
		return value.Addr
	case bool, uint32, uint64, netip.Addr:
		return value
	}
	switch v.Kind() {
	case reflect.String:
		return orNull(v.Len() > 0, v.String())
	case reflect.Pointer:
		if v.IsNil() {
			return nil
		}
		return evidenceJSON(v.Elem())
	case reflect.Slice:
		list := make([]any, v.Len())
		for i := range list {
			list[i] = evidenceJSON(v.Index(i))
		}
		return list
	default:
	}
	var o object
	for _, f := range reflect.VisibleFields(v.Type()) {
		if !f.Anonymous {
			o = append(o, field{f.Tag.Get("json"), evidenceJSON(v.FieldByIndex(f.Index))})
		}
	}
	return o
}

func each[T, U any](items []T, convert func(T) U) []any {
	list := make([]any, len(items))
	for i, item := range items {
		list[i] = convert(item)
	}
	return list
}

func listOf[T any](items []T) []any { return each(items, func(item T) T { return item }) }

func textOrNull(text string) any { return orNull(text != "", text) }

func orNull(known bool, value any) any {
	if known {
		return value
	}
	return nil
}
