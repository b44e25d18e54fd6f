// Package apicheck holds the exported names of the public packages to a golden list,
// and the source to the rules of its structure.
package apicheck

import (
	"flag"
	"fmt"
	"go/types"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/go/packages"
)

var update = flag.Bool("update", false, "rewrite testdata/api.txt")

const module = "github.com/nfssniff/nfssniff/"

// cannotGrow marks a struct whose fields are all exported: a new one would break a literal that names none.
const cannotGrow = "open to unkeyed literals"

// describe returns a line for each exported name, field and method, with its
// type, and for a constant its value.
func describe(pkg *types.Package) (lines []string) {
	short := func(p *types.Package) string { return strings.TrimPrefix(p.Path(), module) }
	for _, name := range pkg.Scope().Names() {
		object := pkg.Scope().Lookup(name)
		if !object.Exported() {
			continue
		}
		switch object := object.(type) {
		case *types.Const:
			lines = append(lines, types.ObjectString(object, short)+" = "+object.Val().String())
		case *types.TypeName:
			lines = append(lines, describeType(object, short)...)
		default:
			lines = append(lines, types.ObjectString(object, short))
		}
	}
	return lines
}

func describeType(name *types.TypeName, short types.Qualifier) []string {
	lines := []string{types.ObjectString(name, short)}
	if fields, ok := name.Type().Underlying().(*types.Struct); ok {
		full := types.TypeString(name.Type(), short)
		lines = []string{"type " + full + " struct"}
		closed := false
		for field := range fields.Fields() {
			if field.Exported() {
				lines = append(lines, fmt.Sprintf("field %s.%s %s", full, field.Name(), types.TypeString(field.Type(), short)))
			} else {
				closed = true
			}
		}
		if types.Comparable(name.Type()) {
			lines[0] += ", comparable"
		}
		if !closed {
			lines[0] += ", " + cannotGrow
		}
	}
	if named, ok := name.Type().(*types.Named); ok {
		for method := range named.Methods() {
			if method.Exported() {
				lines = append(lines, types.ObjectString(method, short))
			}
		}
	}
	return lines
}

// A released line may never change or go. New ones are promises too.
func TestExportedNamesAreTheGoldenOnes(t *testing.T) {
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes}, module+"...")
	if err != nil {
		t.Fatal(err)
	}
	byPath := map[string][]string{}
	for _, pkg := range loaded {
		if pkg.Name != "main" && !strings.Contains(pkg.PkgPath, "/internal/") {
			byPath[pkg.PkgPath] = describe(pkg.Types)
		}
	}
	var got string
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		for _, line := range byPath[path] {
			got += line + "\n"
		}
	}
	if strings.Contains(got, "internal/") {
		t.Error("an internal type shows in the public API")
	}
	if strings.Contains(got, cannotGrow) {
		t.Errorf("a struct is %s: give it a first field `_ struct{}`", cannotGrow)
	}
	if *update {
		if err := os.WriteFile("testdata/api.txt", []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile("testdata/api.txt")
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("the public API changed (-golden +now); if that only adds, run with -update:\n%s", diff)
	}
}
