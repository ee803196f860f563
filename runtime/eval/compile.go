package eval

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"loadstone/spec"
	"loadstone/spec/value"
)

// MaxListLength is the most items in a list that an expression or generator makes.
const MaxListLength = 1_000_000

// Compile compiles a scalar: a literal, or else an expression. Text that spells a date or a
// duration is that, however it is quoted: 2024-01-31 is never a subtraction.
func (c Context) Compile(source *spec.Node) Expr {
	c.Note(strings.Join(strings.Fields(source.Text), " "))
	if !source.IsString() {
		return Constant(source.Literal)
	}
	text := strings.TrimSpace(source.Text)
	if instant, ok := value.ParseTime(text); ok {
		return Constant(instant)
	}
	if d, ok := value.ParseDuration(text); ok && strings.ContainsAny(text, "smhdSMHD") {
		return Constant(value.OfDuration(d))
	}
	tree := c.parsed[source]
	if tree == nil {
		var err error
		if tree, err = parser.Parse(source.Text); err != nil {
			c.reportSyntax(source, err)
			return invalid
		}
		if c.parsed == nil {
			c.parsed = map[*spec.Node]*parser.Tree{}
		}
		c.parsed[source] = tree
	}
	e := (&compiler{c, source}).compile(tree.Node)
	if e.Pure && len(c.Expanding) == 0 {
		var f Frame
		if e.Eval(&f); !c.Report(&f, source.Pos) {
			return invalid
		}
	}
	return e
}

var sqlStyleName = regexp.MustCompile(`\$\{?[A-Za-z_0-9]`)

func (c Context) reportSyntax(source *spec.Node, err error) {
	pos, message := source.Pos, err.Error()
	if syntax, ok := errors.AsType[*file.Error](err); ok {
		pos, message = source.PosAt(byteOffset(source.Text, syntax.From)), syntax.Message
	}
	problem := c.Problems.Add(pos, "this is not a valid expression: %s", message)
	switch {
	case sqlStyleName.MatchString(source.Text):
		problem.WithHint("an expression uses names without $")
	case strings.Contains(source.Text, " = "):
		problem.WithHint("compare with ==")
	case !strings.Contains(source.Text, "("):
		problem.WithHint("for literal text, write {const: %q}", source.Text)
	}
}

func byteOffset(text string, runes int) (offset int) {
	for ; runes > 0 && offset < len(text); runes-- {
		_, size := utf8.DecodeRuneInString(text[offset:])
		offset += size
	}
	return offset
}

type compiler struct {
	Context
	source *spec.Node
}

func (c *compiler) pos(node ast.Node) spec.Pos {
	return c.source.PosAt(byteOffset(c.source.Text, node.Location().From))
}

func (c *compiler) nested() *compiler { return &compiler{c.Nested(), c.source} }

func (c *compiler) compileAll(nodes []ast.Node) []Expr {
	all := make([]Expr, len(nodes))
	for i, node := range nodes {
		all[i] = c.compile(node)
	}
	return all
}

// Derived returns an expression that is pure when all its inputs are, and then already evaluated.
func (c Context) Derived(eval Func, inputs ...Expr) Expr {
	return c.Fold(Expr{Eval: eval, Pure: !slices.ContainsFunc(inputs, func(e Expr) bool { return !e.Pure })})
}

func (c *compiler) compile(node ast.Node) Expr {
	c.nodes++
	switch node := node.(type) {
	case *ast.NilNode:
		return Constant(value.Value{})
	case *ast.BoolNode:
		return Constant(value.OfBool(node.Value))
	case *ast.IntegerNode:
		return Constant(value.OfInt(int64(node.Value)))
	case *ast.FloatNode:
		return Constant(c.exactNumber(node))
	case *ast.StringNode:
		return Constant(value.OfString(node.Value))
	case *ast.BytesNode:
		return Constant(value.OfBytes(node.Value))
	case *ast.IdentifierNode:
		return c.identifier(node.Value, c.pos(node))
	case *ast.PointerNode:
		return c.identifier("#"+node.Name, c.pos(node))
	case *ast.UnaryNode:
		return c.unary(node)
	case *ast.BinaryNode:
		return c.binary(node)
	case *ast.ConditionalNode:
		return c.conditional(node)
	case *ast.ChainNode:
		return c.compile(node.Node)
	case *ast.PredicateNode:
		return c.compile(node.Node)
	case *ast.MemberNode:
		return c.member(node)
	case *ast.SliceNode:
		return c.slice(node)
	case *ast.CallNode:
		return c.call(node)
	case *ast.BuiltinNode:
		return c.function(node.Name, node.Arguments, c.pos(node))
	case *ast.ArrayNode:
		return c.ListOf(c.compileAll(node.Nodes))
	case *ast.MapNode:
		return c.record(node)
	case *ast.VariableDeclaratorNode:
		inner := c.nested()
		bindings := []Binding{inner.Bind(node.Name, c.compile(node.Value), false)}
		return withBindings(bindings, inner.compile(node.Expr))
	}
	c.Problems.Add(c.pos(node), "this form of expression is not supported")
	return invalid
}

func withBindings(bindings []Binding, body Expr) Expr {
	if len(bindings) == 0 || body.Pure {
		return body
	}
	return Expr{Eval: func(f *Frame) value.Value {
		f.Run(bindings)
		return body.Eval(f)
	}}
}

// exactNumber rereads a literal, since the parser has already rounded it to a float.
func (c *compiler) exactNumber(node *ast.FloatNode) value.Value {
	text := c.source.Text
	text = text[byteOffset(text, node.Location().From):byteOffset(text, node.Location().To)]
	if exact, ok := value.ParseDecimal(strings.ReplaceAll(text, "_", "")); ok {
		return exact
	}
	return value.OfFloat(node.Value)
}

func (c *compiler) identifier(name string, pos spec.Pos) Expr {
	if e, ok := c.Lookup(name, pos); ok {
		return e
	}
	if name == "null" {
		return Constant(value.Value{})
	}
	problem := c.Problems.Add(pos, "unknown name %q", name).Suggest(name, c.Visible())
	if name == strings.TrimSpace(c.source.Text) && !strings.HasPrefix(problem.Hint, "did") {
		problem.WithHint("declare it as a var, a generator or an earlier value; for literal text, write {const: %s}", name)
	}
	return invalid
}

func (c *compiler) conditional(node *ast.ConditionalNode) Expr {
	test, yes, no, pos := c.compile(node.Cond), c.compile(node.Exp1), c.compile(node.Exp2), c.pos(node.Cond)
	if test.Pure {
		var f Frame
		if holds := f.Truth(pos, test.Eval(&f)); f.Err == nil && holds {
			return yes
		} else if f.Err == nil {
			return no
		}
	}
	return Expr{Pure: test.Pure, Eval: func(f *Frame) value.Value {
		if f.Truth(pos, test.Eval(f)) {
			return yes.Eval(f)
		}
		return no.Eval(f)
	}}
}

func evalAll(f *Frame, items []Expr) []value.Value {
	values := f.Arena.Values(len(items))
	for i := range items {
		values[i] = items[i].Eval(f)
	}
	return values
}

// ListOf returns the expression for a list of values.
func (c Context) ListOf(items []Expr) Expr {
	return c.Derived(func(f *Frame) value.Value { return value.OfList(evalAll(f, items)) }, items...)
}

// RecordOf returns the expression for a record.
func (c Context) RecordOf(names []string, items []Expr) Expr {
	return c.Derived(func(f *Frame) value.Value { return f.Arena.Record(names, evalAll(f, items)) }, items...)
}

func (c *compiler) record(node *ast.MapNode) Expr {
	var names []string
	var items []Expr
	for _, pair := range node.Pairs {
		pair := pair.(*ast.PairNode)
		key, isText := pair.Key.(*ast.StringNode)
		if !isText {
			c.Problems.Add(c.pos(pair.Key), "a field's name must be written out")
			return invalid
		}
		names, items = append(names, key.Value), append(items, c.compile(pair.Value))
	}
	return c.RecordOf(names, items)
}
