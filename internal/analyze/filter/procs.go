package filter

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/nfssniff/nfssniff/decode"
)

// isUnnamed reports whether a procedure or an operation is known only by its number.
func isUnnamed(name string) bool {
	prefix, number, _ := strings.Cut(name, "_")
	return (prefix == "PROC" || prefix == "OP") && number != "" && strings.Trim(number, "0123456789") == ""
}

// procNames lists every name that decode gives a procedure, NFS's first. It
// asks for the name of each code, in the layout of decode/proc.go.
var procNames = sync.OnceValue(func() []string {
	const operationBit, programShift, versionShift = 1 << 31, 27, 20
	const illegalOperation = 10044
	var names []string
	add := func(code decode.Proc) {
		if name := code.String(); !isUnnamed(name) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for program := decode.Proc(1); program < operationBit>>programShift; program++ {
		for _, version := range []decode.Proc{3, 4, 2, 1} {
			procedures := program<<programShift | version<<versionShift
			for _, first := range []decode.Proc{procedures, operationBit | procedures} {
				for number := range decode.Proc(128) {
					add(first | number)
				}
				add(first | illegalOperation)
			}
		}
	}
	return append(names, decode.Proc(0).String())
})

func parseProc(text string) (string, error) {
	name := strings.ToUpper(text)
	if slices.Contains(procNames(), name) || isUnnamed(name) {
		return name, nil
	}
	return "", fmt.Errorf("want one of %s", strings.Join(procNames(), ", "))
}
