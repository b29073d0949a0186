package docs_test

import (
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// code is the product's source. Most limits are private to their packages, so they are read and not imported.
// A name is a package's folder, a dot, and a constant, a test or a variable's field.
type code struct {
	values map[string]ast.Expr
	tests  map[string]bool
	// named are the names in errors with the code `limit`.
	named []string
}

var parseCode = sync.OnceValues(func() (*code, error) {
	c, root := &code{values: map[string]ast.Expr{}, tests: map[string]bool{}}, os.DirFS("..")
	for _, folder := range []string{"host", "internal", "knowledge-index"} {
		err := fs.WalkDir(root, folder, func(name string, _ fs.DirEntry, err error) error {
			if err != nil || path.Ext(name) != ".go" || strings.Contains(name, "/testdata/") {
				return err
			}
			file, err := parser.ParseFile(token.NewFileSet(), "../"+name, nil, parser.SkipObjectResolution)
			if err == nil {
				c.add(path.Dir(name)+".", file, strings.HasSuffix(name, "_test.go"))
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return c, nil
})

func readCode(t *testing.T) *code {
	t.Helper()
	c, err := parseCode()
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func (c *code) add(prefix string, file *ast.File, isTest bool) {
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			c.tests[prefix+node.Name.Name] = isTest
		case *ast.CallExpr:
			if len(node.Args) > 0 && types.ExprString(node.Args[0]) == "abi.CodeLimit" {
				for part := range ast.Preorder(node) {
					if name, ok := part.(*ast.Ident); ok {
						c.named = append(c.named, prefix+name.Name)
					}
				}
			}
		}
		return !isTest || node == file
	})
	for _, declaration := range file.Decls {
		if group, ok := declaration.(*ast.GenDecl); ok && !isTest && (group.Tok == token.CONST || group.Tok == token.VAR) {
			for _, spec := range group.Specs {
				for i, value := range spec.(*ast.ValueSpec).Values {
					c.define(prefix+spec.(*ast.ValueSpec).Names[i].Name, value)
				}
			}
		}
	}
}

func (c *code) define(name string, value ast.Expr) {
	c.values[name] = value
	if literal, ok := value.(*ast.CompositeLit); ok {
		for _, element := range literal.Elts {
			if field, ok := element.(*ast.KeyValueExpr); ok {
				c.values[name+"."+types.ExprString(field.Key)] = field.Value
			}
		}
	}
}

// refusals returns the numbers that errors with the code `limit` name.
func (c *code) refusals() []string {
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(c.named))), func(name string) bool {
		_, isNumber := c.value(name)
		return !isNumber
	})
}

func (c *code) value(name string) (int64, bool) {
	folder, _, _ := strings.Cut(name, ".")
	value := c.evaluate(folder+".", c.values[name])
	if value.Kind() != constant.Int {
		return 0, false
	}
	return constant.Int64Val(value)
}

func (c *code) evaluate(prefix string, e ast.Expr) constant.Value {
	switch e := e.(type) {
	case *ast.BasicLit:
		return constant.MakeFromLiteral(e.Value, e.Kind, 0)
	case *ast.Ident:
		return c.evaluate(prefix, c.values[prefix+e.Name])
	case *ast.SelectorExpr:
		if types.ExprString(e) == "time.Second" {
			return constant.MakeInt64(int64(time.Second))
		}
	case *ast.BinaryExpr:
		left, right := c.evaluate(prefix, e.X), c.evaluate(prefix, e.Y)
		if e.Op != token.SHL {
			return constant.BinaryOp(left, e.Op, right)
		}
		bits, _ := constant.Uint64Val(right)
		return constant.Shift(left, e.Op, uint(bits))
	}
	return constant.MakeUnknown()
}
