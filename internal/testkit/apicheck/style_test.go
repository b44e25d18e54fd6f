package apicheck

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"testing"
)

const maxMethods = 40

func TestNoTypeHasTooManyMethods(t *testing.T) {
	methods := map[string][]string{} // by directory and type
	for _, file := range sources(t) {
		for _, declaration := range file.Decls {
			function, ok := declaration.(*ast.FuncDecl)
			if !ok || function.Recv == nil {
				continue
			}
			receiver, _, _ := strings.Cut(types.ExprString(function.Recv.List[0].Type), "[")
			name := file.dir + "." + strings.TrimPrefix(receiver, "*")
			if !slices.Contains(methods[name], function.Name.Name) { // Each platform may declare it.
				methods[name] = append(methods[name], function.Name.Name)
			}
		}
	}
	for name, list := range methods {
		if len(list) > maxMethods {
			t.Errorf("%s has %d methods; split it into types of at most %d", name, len(list), maxMethods)
		}
	}
}

// opening returns the statement before the condition of an if or a switch, or nil.
func opening(node ast.Node) ast.Stmt {
	switch node := node.(type) {
	case *ast.IfStmt:
		return node.Init
	case *ast.SwitchStmt:
		return node.Init
	case *ast.TypeSwitchStmt:
		return node.Init
	}
	return nil
}

// A reader takes a header for a question, and overlooks an effect in it.
func TestHeadersOnlyDeclare(t *testing.T) {
	for _, file := range sources(t) {
		for node := range ast.Preorder(file.File) {
			statement := opening(node)
			if assignment, ok := statement.(*ast.AssignStmt); statement != nil && (!ok || assignment.Tok != token.DEFINE) {
				t.Errorf("%s: give this effect a line of its own, before the if or switch", file.at(statement))
			}
		}
	}
}
