package apicheck

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const testkit = "internal/testkit"

// layers go from the bottom to the top. A directory stands for all that is under it.
var layers = [][]string{
	{"decode", "internal/table", "internal/linux", "internal/format", "internal/system"},
	{"internal/capture"},
	{"internal/wire"},
	{"internal/event"},
	{"internal/model"},
	{"internal/names", "internal/scrub"},
	{"internal/analyze"},
	{"internal/report"},
	{"internal/render"},
	{"internal/pipeline"},
	{"flows", "timeline", "cmd"},
}

// source is one Go file that is not a test.
type source struct {
	*ast.File
	dir       string // from the module's root
	positions *token.FileSet
}

func (s source) at(node ast.Node) token.Position { return s.positions.Position(node.Pos()) }

// sources parses the files of every platform, which loading the packages would not.
func sources(t *testing.T) (all []source) {
	t.Helper()
	root, positions := os.DirFS("../../.."), token.NewFileSet()
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (entry.Name() == "testdata" || strings.HasPrefix(entry.Name(), ".")):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		text, err := fs.ReadFile(root, name)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(positions, name, text, parser.SkipObjectResolution)
		all = append(all, source{file, path.Dir(name), positions})
		return err
	})
	if err != nil || len(all) == 0 {
		t.Fatalf("found %d files: %v", len(all), err)
	}
	return all
}

func within(dir string, trees ...string) bool {
	return slices.ContainsFunc(trees, func(tree string) bool { return strings.HasPrefix(dir+"/", tree+"/") })
}

// layerOf is -1 for a directory in no layer.
func layerOf(dir string) int {
	return slices.IndexFunc(layers, func(layer []string) bool { return within(dir, layer...) })
}

// objection says why one directory may not import another, or is empty.
func objection(from, to string) string {
	switch {
	case within(to, testkit):
		return "only tests may use the test kit"
	case layerOf(to) > layerOf(from):
		return "that is in a higher layer"
	case within(from, "internal/analyze", "internal/report", "internal/render") && within(to, "internal/model") && to != "internal/model/mount":
		return "it may know the model only through package event"
	}
	return ""
}

func TestImportsGoDownwards(t *testing.T) {
	for _, file := range sources(t) {
		if within(file.dir, testkit) {
			continue
		}
		if layerOf(file.dir) < 0 {
			t.Errorf("%s is in no layer", file.dir)
			continue
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value) // The parser has checked it.
			if to, ours := strings.CutPrefix(imported, module); ours && objection(file.dir, to) != "" {
				t.Errorf("%s: imports %s, but %s", file.at(spec), to, objection(file.dir, to))
			}
		}
	}
}

func TestWrongImportsAreNoticed(t *testing.T) {
	for from, to := range map[string]string{
		"decode":                 "internal/capture",
		"internal/wire/stream":   "internal/event",
		"internal/analyze/chart": "internal/model/tree",
		"internal/render/top":    "internal/model",
		"cmd/nfssniff":           "internal/testkit/sample",
	} {
		if objection(from, to) == "" {
			t.Errorf("%s may import %s", from, to)
		}
	}
}
