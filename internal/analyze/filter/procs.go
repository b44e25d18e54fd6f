package filter

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nfssniff/nfssniff/decode"
)

// isUnnamed reports whether a procedure or an operation is known only by its number.
func isUnnamed(name string) bool {
	prefix, number, _ := strings.Cut(name, "_")
	return (prefix == "PROC" || prefix == "OP") && number != "" && strings.Trim(number, "0123456789") == ""
}

func parseProc(text string) (string, error) {
	name := strings.ToUpper(text)
	if slices.Contains(decode.ProcNames(), name) || isUnnamed(name) {
		return name, nil
	}
	return "", fmt.Errorf("want one of %s", strings.Join(decode.ProcNames(), ", "))
}
