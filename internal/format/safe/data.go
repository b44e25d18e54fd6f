package safe

import (
	"unicode"
	"unicode/utf8"
)

// AppendUTF8 appends the string that AppendJSON encodes: raw, but with a byte
// that is not UTF-8 as the four characters \xe9.
func AppendUTF8(dst, raw []byte) []byte {
	if utf8.Valid(raw) {
		return append(dst, raw...)
	}
	for len(raw) > 0 {
		r, size := utf8.DecodeRune(raw)
		if r == utf8.RuneError && size == 1 {
			dst = appendHex(dst, raw[:1])
		} else {
			dst = append(dst, raw[:size]...)
		}
		raw = raw[size:]
	}
	return dst
}

// UTF8 is AppendUTF8 for strings.
func UTF8(raw string) string { return string(AppendUTF8(nil, []byte(raw))) }

// AppendCSV appends raw as a quoted cell, or nothing if it is empty.
//
// An apostrophe goes before what a spreadsheet would take for a formula, and
// before an apostrophe, so that a reader can always remove it. Tabs and line
// ends are kept. Other controls, which a terminal would obey, become \x1b, as do
// bytes that are not UTF-8.
func AppendCSV(dst, raw []byte) []byte {
	if len(raw) == 0 {
		return dst
	}
	dst = append(dst, '"') // It is always quoted, as some spreadsheets also split at semicolons or spaces.
	switch raw[0] {
	case '=', '+', '-', '@', '\t', '\r', '\n', '\'':
		dst = append(dst, '\'')
	}
	for {
		dst, raw = appendPlain(dst, raw)
		if len(raw) == 0 {
			return append(dst, '"')
		}
		r, size := utf8.DecodeRune(raw)
		switch {
		case r == '"':
			dst = append(dst, `""`...)
		case r == '\t' || r == '\r' || r == '\n':
			dst = append(dst, raw[0])
		case r == utf8.RuneError && size == 1, unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			dst = appendHex(dst, raw[:size])
		default:
			dst = append(dst, raw[:size]...)
		}
		raw = raw[size:]
	}
}

func appendHex(dst, raw []byte) []byte {
	for _, b := range raw {
		dst = append(dst, '\\', 'x', hexDigits[b>>4], hexDigits[b&15])
	}
	return dst
}
