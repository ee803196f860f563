package eval

import (
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"

	"loadstone/spec"
	"loadstone/spec/value"
)

// Field returns the expression for whole.name.
func (c Context) Field(whole Expr, name string, pos spec.Pos) Expr {
	if whole.Fields == nil {
		return c.lookUp(whole, Constant(value.OfString(name)), false, pos)
	}
	field, ok := whole.Fields.Get(c, name, pos)
	if !ok {
		c.Problems.Add(pos, "there is no %q here", name).Suggest(name, whole.Fields.Names)
		return invalid
	}
	return field
}

func (c *compiler) member(node *ast.MemberNode) Expr {
	whole, pos := c.compile(node.Node), c.pos(node.Property)
	key := c.compile(node.Property)
	if key.Pure && whole.Fields != nil {
		return c.Field(whole, key.Eval(&Frame{}).String(), pos)
	}
	return c.lookUp(whole, key, node.Optional, pos)
}

func (c Context) lookUp(whole, key Expr, optional bool, pos spec.Pos) Expr {
	return c.Derived(func(f *Frame) value.Value {
		switch container, wanted := whole.Eval(f), key.Eval(f); {
		case container.IsNull():
			return container
		case container.Kind() == value.List && wanted.IsNumber():
			items, i := container.Items(), f.Whole(pos, wanted)
			if i < 0 {
				i += int64(len(items))
			}
			if i >= 0 && i < int64(len(items)) {
				return items[i]
			} else if !optional {
				f.Fail(pos, "there is no item %s in a list of %d", wanted, len(items))
			}
		case container.Kind() == value.Record:
			name := wanted.Text()
			if !wanted.IsText() {
				name = wanted.String()
			}
			if field, found := container.Field(name); found {
				return field
			} else if !optional {
				f.Fail(pos, "there is no field %q; there are %s", name, strings.Join(container.Names(), ", "))
			}
		default:
			f.Fail(pos, "%s has no part %q", container.Kind(), wanted.String())
		}
		return value.Value{}
	}, whole, key)
}

func (c *compiler) slice(node *ast.SliceNode) Expr {
	whole, pos := c.compile(node.Node), c.pos(node)
	from, to := Constant(value.OfInt(0)), Constant(value.OfInt(1<<62))
	if node.From != nil {
		from = c.compile(node.From)
	}
	if node.To != nil {
		to = c.compile(node.To)
	}
	return c.Derived(func(f *Frame) value.Value {
		return sliceOf(f, whole.Eval(f), f.Whole(pos, from.Eval(f)), f.Whole(pos, to.Eval(f)), pos)
	}, whole, from, to)
}

// sliceOf counts text in characters, and a negative position from the end.
func sliceOf(f *Frame, v value.Value, from, to int64, pos spec.Pos) value.Value {
	bounds := func(length int) (lo, hi int) {
		place := func(n int64) int {
			if n < 0 {
				n += int64(length)
			}
			return int(min(max(n, 0), int64(length)))
		}
		return min(place(from), place(to)), place(to)
	}
	switch text := v.Text(); v.Kind() {
	case value.Null:
		return v
	case value.Bytes:
		lo, hi := bounds(len(text))
		return value.OfBytes(v.Bytes()[lo:hi])
	case value.String:
		characters := utf8.RuneCountInString(text)
		lo, hi := bounds(characters)
		if characters != len(text) {
			lo, hi = byteOffset(text, lo), byteOffset(text, hi)
		}
		return value.OfString(text[lo:hi])
	}
	items := f.List(pos, v)
	lo, hi := bounds(len(items))
	return value.OfList(items[lo:hi])
}
