package main

import (
	"errors"
	"reflect"
	"strings"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/parser"
)

// functionFile is what stack traces call a function that was compiled from its body.
const functionFile = "script"

// mistake is what is wrong with a source, and where.
type mistake struct {
	text string
	line int
}

// compileFunction compiles the body of a function, and runs none of it. It
// returns {error, line}, or else {run, properties}. run returns nothing, or
// {thrown, line}. properties are the {name, line} that follow `entity.` or `old.`.
func (in *interpreter) compileFunction(source string) map[string]any {
	tree, program, wrong := compileBody(source)
	if wrong != nil {
		// A body that ends early is found out on the line that closes it.
		return map[string]any{"error": wrong.text, "line": min(wrong.line, strings.Count(source, "\n")+1)}
	}
	function, _ := goja.AssertFunction(must(in.vm.RunProgram(program)))
	run := func(goja.FunctionCall) goja.Value {
		_, err := function(goja.Undefined())
		if overflow, ok := errors.AsType[*goja.StackOverflowError](err); ok {
			return in.thrown(in.vm.NewTypeError("too much recursion"), overflow.Stack())
		}
		if exception, ok := errors.AsType[*goja.Exception](err); ok {
			return in.thrown(exception.Value(), exception.Stack())
		}
		return must(goja.Undefined(), err)
	}
	return map[string]any{"run": run, "properties": propertiesIn(tree)}
}

func (in *interpreter) thrown(value goja.Value, stack []goja.StackFrame) goja.Value {
	line := 0
	for _, frame := range stack {
		if at := frame.Position(); at.Filename == functionFile {
			line = at.Line
			break
		}
	}
	return in.vm.ToValue(map[string]any{"thrown": value, "line": line})
}

func compileBody(source string) (*ast.Program, *goja.Program, *mistake) {
	tree, err := parser.ParseFile(nil, functionFile, "(function () {"+source+"\n})", 0, parser.WithDisableSourceMaps)
	if list, ok := errors.AsType[parser.ErrorList](err); ok && len(list) > 0 {
		return nil, nil, &mistake{list[0].Message, list[0].File.Position(list[0].Offset).Line}
	}
	if wrong := checkBody(must(tree, err)); wrong != nil {
		return nil, nil, wrong
	}
	program, err := goja.CompileAST(tree, true)
	if syntax, ok := errors.AsType[*goja.CompilerSyntaxError](err); ok && syntax.File != nil {
		return nil, nil, &mistake{syntax.Message, syntax.File.Position(syntax.Offset).Line}
	} else if err != nil {
		return nil, nil, &mistake{err.Error(), 1}
	}
	return tree, program, nil
}

// checkBody refuses a body that closes its function and goes on, and one whose work could outlast the call of it.
func checkBody(tree *ast.Program) (wrong *mistake) {
	var function *ast.FunctionLiteral
	if statement, ok := tree.Body[0].(*ast.ExpressionStatement); ok && len(tree.Body) == 1 {
		function, _ = statement.Expression.(*ast.FunctionLiteral)
	}
	if function == nil {
		return &mistake{"a } has no { before it", 1}
	}
	walk(function, func(node ast.Node) {
		plain, _ := node.(*ast.FunctionLiteral)
		arrow, _ := node.(*ast.ArrowFunctionLiteral)
		if wrong == nil && (plain != nil && plain.Async || arrow != nil && arrow.Async) {
			wrong = &mistake{"a script cannot be async, and need not be: cellarer.call returns its result", lineOf(tree, node)}
		}
	})
	return wrong
}

func lineOf(tree *ast.Program, node ast.Node) int {
	return tree.File.Position(int(node.Idx0()) - tree.File.Base()).Line
}

// propertiesIn passes over a name that the source declares for something of its own.
func propertiesIn(tree *ast.Program) []any {
	given := map[string]bool{"entity": true, "old": true}
	declare := func(target ast.Node) {
		walk(target, func(node ast.Node) {
			if name, ok := node.(*ast.Identifier); ok {
				delete(given, name.Name.String())
			} else if short, ok := node.(*ast.PropertyShort); ok {
				delete(given, short.Name.Name.String())
			}
		})
	}
	var dots []*ast.DotExpression
	walk(tree.Body[0], func(node ast.Node) {
		switch node := node.(type) {
		case *ast.DotExpression:
			dots = append(dots, node)
		case *ast.Binding:
			declare(node.Target)
		case *ast.ForDeclaration:
			declare(node.Target)
		case *ast.CatchStatement:
			declare(node.Parameter)
		case *ast.ParameterList:
			declare(node.Rest)
		}
	})
	properties := []any{}
	for _, dot := range dots {
		left := dot.Left
		if optional, ok := left.(*ast.Optional); ok {
			left = optional.Expression
		}
		if object, ok := left.(*ast.Identifier); ok && given[object.Name.String()] {
			properties = append(properties, map[string]any{"name": dot.Identifier.Name.String(), "line": lineOf(tree, dot)})
		}
	}
	return properties
}

// walk visits a node and all that are under it. goja has no walker of its own.
func walk(root ast.Node, visit func(ast.Node)) {
	var descend func(reflect.Value)
	descend = func(v reflect.Value) {
		switch v.Kind() {
		case reflect.Interface:
			descend(v.Elem())
		case reflect.Pointer:
			if v.IsNil() {
				return
			}
			if node, ok := v.Interface().(ast.Node); ok {
				visit(node)
			}
			descend(v.Elem())
		case reflect.Slice:
			for i := range v.Len() {
				descend(v.Index(i))
			}
		case reflect.Struct:
			for i := range v.NumField() {
				// A list of declarations repeats what the body has.
				if field := v.Type().Field(i); field.IsExported() && field.Name != "DeclarationList" {
					descend(v.Field(i))
				}
			}
		}
	}
	descend(reflect.ValueOf(root))
}
