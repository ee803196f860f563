package eval

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"loadstone/spec"
	"loadstone/spec/value"
)

type operator func(a, b value.Value) (value.Value, error)

var operators = map[string]operator{
	"-": value.Subtract, "*": value.Multiply, "/": value.Divide, "%": value.Remainder, "**": value.Power, "^": value.Power,
	"==": equality(true), "!=": equality(false), "in": isIn,
	"<": ordering(-1, -1), "<=": ordering(-1, 0), ">": ordering(1, 1), ">=": ordering(0, 1),
	"contains": textTest(strings.Contains), "startsWith": textTest(strings.HasPrefix), "endsWith": textTest(strings.HasSuffix),
}

// equality refuses unlike kinds, since "5" == 5 being quietly false would hide a mistake.
func equality(want bool) operator {
	return func(a, b value.Value) (value.Value, error) {
		if a.IsNull() || b.IsNull() || a.Items() != nil {
			return value.OfBool(value.Equal(a, b) == want), nil
		}
		order, err := value.Compare(a, b)
		return value.OfBool((order == 0) == want), err
	}
}

func ordering(lo, hi int) operator {
	return func(a, b value.Value) (value.Value, error) {
		if a.IsNull() || b.IsNull() {
			return value.Value{}, nil
		}
		order, err := value.Compare(a, b)
		return value.OfBool(order >= lo && order <= hi), err
	}
}

func isIn(item, whole value.Value) (value.Value, error) {
	switch whole.Kind() {
	case value.List:
		return value.OfBool(slices.ContainsFunc(whole.Items(), func(v value.Value) bool { return value.Equal(v, item) })), nil
	case value.Record:
		return value.OfBool(slices.Contains(whole.Names(), item.Text())), nil
	}
	return value.Value{}, fmt.Errorf("in needs a list or a record on its right, not %s", whole.Kind())
}

func textTest(test func(text, part string) bool) operator {
	return func(a, b value.Value) (value.Value, error) {
		if a.IsNull() || b.IsNull() {
			return value.Value{}, nil
		} else if !a.IsText() || !b.IsText() {
			return value.Value{}, fmt.Errorf("this needs text on both sides, not %s and %s", a.Kind(), b.Kind())
		}
		return value.OfBool(test(a.Text(), b.Text())), nil
	}
}

func (c Context) apply(op operator, a, b Expr, pos spec.Pos) Expr {
	left, right := a.Eval, b.Eval
	return c.Derived(func(f *Frame) value.Value {
		v, err := op(left(f), right(f))
		if err != nil {
			return f.Fail(pos, "%v", err)
		}
		return v
	}, a, b)
}

func (c *compiler) unary(node *ast.UnaryNode) Expr {
	operand, pos := c.compile(node.Node), c.pos(node)
	switch node.Operator {
	case "-":
		return c.apply(value.Multiply, operand, Constant(value.OfInt(-1)), pos)
	case "+":
		return operand
	}
	return c.Derived(func(f *Frame) value.Value {
		v := operand.Eval(f)
		if v.IsNull() {
			return v
		}
		return value.OfBool(!f.Truth(pos, v))
	}, operand)
}

func (c *compiler) binary(node *ast.BinaryNode) Expr {
	if node.Operator == "+" {
		return c.sum(node)
	}
	a, b, pos := c.compile(node.Left), c.compile(node.Right), c.pos(node)
	switch node.Operator {
	case "&&", "and":
		return c.logical(a, b, false, pos)
	case "||", "or":
		return c.logical(a, b, true, pos)
	case "??":
		return c.Derived(func(f *Frame) value.Value {
			if v := a.Eval(f); !v.IsNull() {
				return v
			}
			return b.Eval(f)
		}, a, b)
	case "..":
		return c.Derived(func(f *Frame) value.Value {
			return integerRange(f, f.Whole(pos, a.Eval(f)), f.Whole(pos, b.Eval(f)), pos)
		}, a, b)
	case "matches":
		return c.matches(a, b, pos)
	}
	return c.apply(operators[node.Operator], a, b, pos)
}

// logical stops at the first operand whose truth is decisive.
func (c *compiler) logical(a, b Expr, decisive bool, pos spec.Pos) Expr {
	if a.Pure {
		var f Frame
		if f.Truth(pos, a.Eval(&f)) == decisive && f.Err == nil {
			return Constant(value.OfBool(decisive))
		}
	}
	return c.Derived(func(f *Frame) value.Value {
		if f.Truth(pos, a.Eval(f)) == decisive {
			return value.OfBool(decisive)
		}
		return value.OfBool(f.Truth(pos, b.Eval(f)))
	}, a, b)
}

func integerRange(f *Frame, lo, hi int64, pos spec.Pos) value.Value {
	if hi < lo {
		return value.OfList(nil)
	} else if uint64(hi-lo) >= MaxListLength {
		return f.Fail(pos, "a range can have at most %d items", MaxListLength)
	}
	items := f.Arena.Values(int(hi - lo + 1))
	for i := range items {
		items[i] = value.OfInt(lo + int64(i))
	}
	return value.OfList(items)
}

func (c *compiler) matches(text, pattern Expr, pos spec.Pos) Expr {
	if !pattern.Pure {
		c.Problems.Add(pos, "matches needs a pattern that is known before the run")
		return invalid
	}
	compiled, err := regexp.Compile(pattern.Eval(&Frame{}).Text())
	if err != nil {
		c.Problems.Add(pos, "%v", err)
		return invalid
	}
	return c.apply(textTest(func(text, _ string) bool { return compiled.MatchString(text) }), text, pattern, pos)
}

// sum takes a whole chain a + b + c at once, so that joining text copies it once.
func (c *compiler) sum(node *ast.BinaryNode) Expr {
	pos := c.pos(node)
	var nodes []ast.Node
	var rest ast.Node = node
	for link, ok := node, true; ok && link.Operator == "+"; link, ok = rest.(*ast.BinaryNode) {
		nodes, rest = append(nodes, link.Right), link.Left
	}
	nodes = append(nodes, rest)
	slices.Reverse(nodes)
	terms := c.compileAll(nodes)
	first, others := terms[0].Eval, terms[1:]
	return c.Derived(func(f *Frame) value.Value {
		total := first(f)
		if total.IsText() {
			return concatenate(f, total, evalAll(f, others), pos)
		}
		for i := range others {
			var err error
			if total, err = value.Add(total, others[i].Eval(f)); err != nil {
				return f.Fail(pos, "%v", err)
			}
		}
		return total
	}, terms...)
}

func concatenate(f *Frame, first value.Value, others []value.Value, pos spec.Pos) value.Value {
	length := len(first.Text())
	for _, part := range others {
		if part.IsNull() {
			return part
		} else if !part.IsText() {
			return f.Fail(pos, "cannot add text and %s; convert it with string()", part.Kind())
		}
		length += len(part.Text())
	}
	joined := append(f.text(int64(length), pos)[:0], first.Text()...)
	for _, part := range others {
		joined = append(joined, part.Text()...)
	}
	if first.Kind() == value.Bytes {
		return value.OfBytes(joined)
	}
	return value.OfText(joined)
}
