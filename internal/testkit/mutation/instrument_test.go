package mutation

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// switches is added to the package. MUTANT picks the mutant, and INFECTED names a file that
// gets the number of each one that would have changed a value.
const switches = `

import ("fmt"; "os"; "strconv"; "sync")

var mutantOn, _ = strconv.Atoi(os.Getenv("MUTANT"))
var mutantLog, _ = os.OpenFile(os.Getenv("INFECTED"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
var mutantLogged [1 << 12]sync.Once

func mutantDiffers(n int) bool {
	if mutantLog != nil {
		mutantLogged[n].Do(func() { fmt.Fprintln(mutantLog, n) })
	}
	return n == mutantOn
}

func mutantBool(n int, forced, value bool) bool { return value != (value != forced && mutantDiffers(n)) }

func mutantCase[T ~uint8 | ~uint32 | ~int32](n int, value T) T {
	if mutantDiffers(n) {
		return ^value
	}
	return value
}
`

// mutant is one way to disable one rule. Its name does not depend on line numbers.
type mutant struct{ name, place string }

// insertion is text to put into a source file.
type insertion struct {
	at, order int
	text      string
}

// instrumenter rewrites one file, so that the environment can switch on any one of its mutants.
type instrumenter struct {
	files      *token.FileSet
	source     string
	function   string
	mutants    *[]mutant
	insertions []insertion
	seen       map[ast.Expr]bool
}

func instrument(t *testing.T, path string, mutants *[]mutant) (text, pkg string) {
	t.Helper()
	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	in := instrumenter{files: token.NewFileSet(), source: string(source), mutants: mutants, seen: map[ast.Expr]bool{}}
	file, err := parser.ParseFile(in.files, path, source, 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, decl := range file.Decls {
		if f, ok := decl.(*ast.FuncDecl); ok {
			in.function = filepath.Base(path) + " " + f.Name.Name
			ast.Inspect(f.Body, in.visit)
		}
	}
	slices.SortFunc(in.insertions, func(a, b insertion) int { return cmp.Or(b.at-a.at, b.order-a.order) })
	text = in.source
	for _, i := range in.insertions {
		text = text[:i.at] + i.text + text[i.at:]
	}
	return text, file.Name.Name
}

func (in *instrumenter) visit(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.IfStmt:
		in.condition(n.Cond)
	case *ast.SwitchStmt:
		for _, clause := range n.Body.List {
			for _, e := range clause.(*ast.CaseClause).List {
				if n.Tag == nil {
					in.condition(e)
				} else {
					in.wrap(e, "never matches", "mutantCase(%d, ", ")")
				}
			}
		}
	case *ast.BinaryExpr:
		if slices.Contains([]token.Token{token.LAND, token.LOR, token.EQL, token.NEQ, token.LSS, token.LEQ, token.GTR, token.GEQ}, n.Op) {
			in.condition(n)
		}
	case *ast.ForStmt:
		in.skip(n.Cond) // It only ends the loop.
	case *ast.AssignStmt:
		if n.Tok == token.OR_ASSIGN || n.Tok == token.AND_NOT_ASSIGN {
			in.wrap(n, "is left out", "if !mutantDiffers(%d) { ", " }")
		}
	}
	return true
}

func (in *instrumenter) skip(e ast.Expr) {
	if e == nil {
		return
	}
	ast.Inspect(e, func(n ast.Node) bool {
		if inner, ok := n.(ast.Expr); ok {
			in.seen[inner] = true
		}
		return true
	})
}

// condition makes a whole condition never hold, and drops each of its terms in turn.
// A condition of one term is also made to hold always.
func (in *instrumenter) condition(e ast.Expr) {
	if in.seen[e] {
		return
	}
	if b, ok := ast.Unparen(e).(*ast.BinaryExpr); !ok || b.Op != token.LAND && b.Op != token.LOR {
		in.force(e, true)
	}
	in.terms(e, token.LOR)
}

// terms takes an operand of parent.
func (in *instrumenter) terms(e ast.Expr, parent token.Token) {
	in.seen[ast.Unparen(e)] = true
	b, ok := ast.Unparen(e).(*ast.BinaryExpr)
	if !ok || b.Op != parent {
		in.force(e, parent == token.LAND)
	}
	if ok && (b.Op == token.LAND || b.Op == token.LOR) {
		in.terms(b.X, b.Op)
		in.terms(b.Y, b.Op)
	}
}

func (in *instrumenter) force(e ast.Expr, value bool) {
	in.wrap(e, fmt.Sprint("is ", value), fmt.Sprintf("mutantBool(%%d, %t, ", value), ")")
}

func (in *instrumenter) wrap(n ast.Node, change, before, after string) {
	from, to := in.files.Position(n.Pos()), in.files.Position(n.End())
	code := strings.Join(strings.Fields(in.source[from.Offset:to.Offset]), " ")
	*in.mutants = append(*in.mutants, mutant{fmt.Sprintf("%s: %s %s", in.function, code, change), fmt.Sprintf("line %d", from.Line)})
	number := len(*in.mutants)
	in.insertions = append(in.insertions, insertion{from.Offset, number, fmt.Sprintf(before, number)}, insertion{to.Offset, -number, after})
}
