package eval

import (
	"fmt"
	"maps"
	"slices"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"

	"loadstone/spec"
	"loadstone/spec/value"
)

// call is one use of a function.
type call struct {
	*Frame
	args []value.Value
	pos  spec.Pos
	site uint64
}

func (c call) whole(arg int) int64 { return c.Whole(c.pos, c.args[arg]) }

func (c call) list(arg int) []value.Value { return c.List(c.pos, c.args[arg]) }

func (c call) fail(format string, args ...any) value.Value { return c.Fail(c.pos, format, args...) }

func (c call) check(v value.Value, err error) value.Value { return c.Check(c.pos, v, err) }

type function struct {
	minArgs, maxArgs int
	// impure marks a function that draws random values or reads the clock.
	impure bool
	run    func(call) value.Value
}

const many = 1000

var generatorFunctions = []string{"draw", "at", "next_index"}

func (c *compiler) call(node *ast.CallNode) Expr {
	switch callee := node.Callee.(type) {
	case *ast.IdentifierNode:
		return c.function(callee.Value, node.Arguments, c.pos(callee))
	case *ast.MemberNode:
		if name, ok := callee.Property.(*ast.StringNode); ok {
			args := c.compileAll(append([]ast.Node{callee.Node}, node.Arguments...))
			return c.invoke(function{run: method(name.Value)}, args, c.pos(name))
		}
	}
	c.Problems.Add(c.pos(node), "only a function's name can be called")
	return invalid
}

func (c *compiler) function(name string, args []ast.Node, pos spec.Pos) Expr {
	if declared, ok := c.Functions[name]; ok {
		return c.inline(name, declared, args, pos)
	}
	if slices.Contains(generatorFunctions, name) {
		return c.generatorFunction(name, args, pos)
	}
	if _, ok := loops[name]; ok {
		return c.loop(name, args, pos)
	}
	f, ok := functions[name]
	if !ok {
		f, ok = borrowed(name)
	}
	if !ok {
		known := slices.Concat(slices.Sorted(maps.Keys(c.Functions)), slices.Sorted(maps.Keys(functions)), generatorFunctions, builtin.Names)
		c.Problems.Add(pos, "unknown function %q", name).Suggest(name, known)
		return invalid
	}
	if !c.takes(name, len(args), f.minArgs, f.maxArgs, pos) {
		return invalid
	}
	return c.invoke(f, c.compileAll(args), pos)
}

func (c *compiler) takes(name string, given, fewest, most int, pos spec.Pos) bool {
	if given >= fewest && given <= most {
		return true
	}
	wanted := fmt.Sprint(fewest)
	if most == many {
		wanted += " or more"
	} else if most > fewest {
		wanted += fmt.Sprint(" to ", most)
	}
	c.Problems.Add(pos, "%s takes %s argument(s), not %d", name, wanted, given)
	return false
}

func (c *compiler) invoke(fn function, args []Expr, pos spec.Pos) Expr {
	var site uint64
	if fn.impure {
		site = c.NewSite()
	}
	run := fn.run
	eval := func(f *Frame) value.Value { return run(call{f, evalAll(f, args), pos, site}) }
	if !fn.impure {
		return c.Derived(eval, args...)
	}
	if all := c.ListOf(args); all.Pure {
		var scratch Frame
		if fixed := all.Eval(&scratch).Items(); scratch.Err == nil {
			eval = func(f *Frame) value.Value { return run(call{f, fixed, pos, site}) }
		}
	}
	return Expr{Eval: eval}
}

// inline compiles a declared function anew for each call, so that each call draws its own values.
func (c *compiler) inline(name string, declared spec.Function, args []ast.Node, pos spec.Pos) Expr {
	body, ok := c.Expand(name+"()", pos)
	if !ok || !c.takes(name, len(args), len(declared.Args), len(declared.Args), pos) {
		return invalid
	}
	body.Scope, body.VarsFirst = c.Scope.root(), false
	body = body.Nested()
	var bindings []Binding
	for i, arg := range c.compileAll(args) {
		if arg.Pure {
			body.Scope.Define(declared.Args[i].Text, Name{Expr: arg, Slot: -1})
		} else {
			bindings = append(bindings, body.Bind(declared.Args[i].Text, arg, false))
		}
	}
	return withBindings(bindings, body.Compile(declared.Value.Node))
}

// root returns the outermost scope, which holds index and its like.
func (s *Scope) root() *Scope {
	for s != nil && s.outer != nil {
		s = s.outer
	}
	return s
}

func (c *compiler) generatorFunction(function string, args []ast.Node, pos spec.Pos) Expr {
	count, resolve := 1, c.Globals.Drawn
	switch function {
	case "at":
		count, resolve = 2, c.Globals.Indexed
	case "next_index":
		resolve = c.Globals.NextIndex
	}
	if !c.takes(function, len(args), count, count, pos) {
		return invalid
	}
	name := args[0].String()
	if quoted, ok := args[0].(*ast.StringNode); ok {
		name = quoted.Value
	}
	source, found := resolve(c.Context, name, c.pos(args[0]))
	if !found {
		c.Problems.Add(c.pos(args[0]), "%s does not know %q", function, name).Suggest(name, c.Globals.Names())
		return invalid
	}
	if function != "at" {
		return source
	}
	position := c.compile(args[1])
	return source.Within(func(inner Func) Func {
		return func(f *Frame) value.Value {
			outer := f.Position
			f.Position = f.Whole(pos, position.Eval(f))
			v := inner(f)
			f.Position = outer
			return v
		}
	})
}

// Within returns the expression evaluated through a wrapper, with its known fields kept.
func (e Expr) Within(wrap func(Func) Func) Expr {
	if e.Fields != nil && e.Fields.Handle != nil {
		return e.Fields.From(wrap(e.Fields.Handle))
	}
	return Expr{Eval: wrap(e.Eval)}
}
