package linux

import (
	"fmt"
	"regexp"
	"strconv"
)

// escape is a byte as the kernel and fstab write it, in octal, or as findmnt does.
var escape = regexp.MustCompile(`\\([0-3][0-7][0-7]|x[0-9a-fA-F]{2})`)

// Unescape returns the bytes that a field of a list of mounts stands for.
func Unescape(field string) string {
	return escape.ReplaceAllStringFunc(field, func(code string) string {
		b, _ := strconv.ParseUint("0"+code[1:], 0, 8) // The pattern allows only what parses.
		return string([]byte{byte(b)})
	})
}

// Escape returns a field that stands for some bytes, and is plain ASCII.
func Escape(raw []byte) string {
	var field []byte
	for _, b := range raw {
		if b <= ' ' || b > '~' || b == '\\' {
			field = fmt.Appendf(field, `\%03o`, b)
		} else {
			field = append(field, b)
		}
	}
	return string(field)
}
