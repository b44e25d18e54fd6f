// Package safe keeps names from the wire as text, wherever they are written.
package safe

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const hexDigits = "0123456789abcdef"

// Text makes s safe for a terminal. Control characters, invisible characters
// such as bidi overrides, and bytes that are not UTF-8 become \n, \x1b, \u202e
// or \xe9. Escaping the result again changes nothing.
func Text(s string) string { return escape(s, visible) }

// ASCII is Text that also escapes every character outside ASCII.
func ASCII(s string) string { return escape(s, printableASCII) }

func printableASCII(r rune) bool { return r >= ' ' && r <= '~' }

// visible leaves out U+FFFD, which a range over a string also yields for a bad byte.
func visible(r rune) bool { return r != utf8.RuneError && unicode.IsGraphic(r) }

func escape(s string, keep func(rune) bool) string {
	if all(s, keep) {
		return s
	}
	var out strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case keep(r):
			out.WriteString(s[:size])
		case r == '\n':
			out.WriteString(`\n`)
		case r == '\r':
			out.WriteString(`\r`)
		case r == '\t':
			out.WriteString(`\t`)
		case size == 1:
			fmt.Fprintf(&out, `\x%02x`, s[0])
		case r > 0xffff:
			fmt.Fprintf(&out, `\U%08x`, r)
		default:
			fmt.Fprintf(&out, `\u%04x`, r)
		}
		s = s[size:]
	}
	return out.String()
}

func all(s string, keep func(rune) bool) bool {
	for _, r := range s {
		if !keep(r) {
			return false
		}
	}
	return true
}

var plainInQuotes = func() (plain [256]bool) {
	for b := range plain {
		plain[b] = printableASCII(rune(b)) && b != '"' && b != '\\'
	}
	return plain
}()

// appendPlain moves to dst the start of raw that neither JSON nor CSV escapes.
func appendPlain(dst, raw []byte) (longer, rest []byte) {
	plain := 0
	for plain < len(raw) && plainInQuotes[raw[plain]] {
		plain++
	}
	return append(dst, raw[:plain]...), raw[plain:]
}

// AppendJSON appends raw as a quoted JSON string. A byte that is not UTF-8
// becomes the four characters \xe9. Invisible characters are written as JSON
// escapes, so the output is safe on a terminal too.
func AppendJSON(dst, raw []byte) []byte {
	dst = append(dst, '"')
	for len(raw) > 0 {
		dst, raw = appendPlain(dst, raw)
		if len(raw) == 0 {
			break
		}
		r, size := utf8.DecodeRune(raw)
		switch {
		case r == '"' || r == '\\':
			dst = append(dst, '\\', raw[0])
		case r == '\n':
			dst = append(dst, `\n`...)
		case r == utf8.RuneError && size == 1:
			dst = appendHex(append(dst, '\\'), raw[:1])
		case r > 0xffff || visible(r):
			dst = append(dst, raw[:size]...)
		default:
			dst = append(dst, '\\', 'u', hexDigits[r>>12], hexDigits[r>>8&15], hexDigits[r>>4&15], hexDigits[r&15])
		}
		raw = raw[size:]
	}
	return append(dst, '"')
}

// Shell quotes s as one word of a suggested command. A word with characters
// that cannot be shown uses the $'...' form of bash, ksh and zsh.
func Shell(s string) string {
	if s != "" && all(s, plainInShell) {
		return s
	}
	if all(s, visible) {
		return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
	}
	var out strings.Builder
	for _, b := range []byte(s) {
		if printableASCII(rune(b)) && b != '\'' && b != '\\' {
			out.WriteByte(b)
		} else {
			fmt.Fprintf(&out, `\%03o`, b)
		}
	}
	return "$'" + out.String() + "'"
}

func plainInShell(r rune) bool {
	return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-./:,+@%", r))
}
