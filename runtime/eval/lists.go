package eval

import (
	"slices"

	"github.com/expr-lang/expr/ast"

	"loadstone/generators"
	"loadstone/spec"
	"loadstone/spec/value"
)

func itemAt(items []value.Value, i int) value.Value {
	if len(items) == 0 {
		return value.Value{}
	}
	return items[i]
}

func (c call) copyOf(arg int) []value.Value {
	items := c.list(arg)
	return append(c.Arena.Values(len(items))[:0], items...)
}

func concatLists(c call) value.Value {
	total := 0
	for i := range c.args {
		total += len(c.list(i))
	}
	if total > MaxListLength {
		return c.fail("a list can have at most %d items", MaxListLength)
	}
	all := c.Arena.Values(total)[:0]
	for i := range c.args {
		all = append(all, c.list(i)...)
	}
	return value.OfList(all)
}

func reversed(c call) value.Value {
	items := c.copyOf(0)
	slices.Reverse(items)
	return value.OfList(items)
}

// Sort orders items by a key, with Null first.
func (f *Frame) Sort(pos spec.Pos, items []value.Value, key func(value.Value) value.Value) {
	slices.SortStableFunc(items, func(a, b value.Value) int {
		if a, b = key(a), key(b); a.IsNull() || b.IsNull() {
			return int(min(a.Kind(), 1)) - int(min(b.Kind(), 1))
		}
		order, err := value.Compare(a, b)
		f.Check(pos, a, err)
		return order
	})
}

func (c call) inOrder(items []value.Value, direction value.Value) value.Value {
	if direction.Text() == "desc" {
		slices.Reverse(items)
	} else if !direction.IsNull() && direction.Text() != "asc" {
		c.fail(`an order is "asc" or "desc", not %s`, direction)
	}
	return value.OfList(items)
}

func sorted(c call) value.Value {
	items := c.copyOf(0)
	c.Sort(c.pos, items, func(v value.Value) value.Value { return v })
	return c.inOrder(items, itemAt(c.args[1:], 0))
}

// Seen tells new values from repeated ones.
type Seen struct {
	few  [16]value.Value
	size int
	more map[string]bool
}

// Add reports whether v is new. It allocates nothing for the first few.
func (s *Seen) Add(v value.Value) bool {
	for _, known := range s.few[:s.size] {
		if value.Equal(known, v) {
			return false
		}
	}
	if s.size < len(s.few) {
		s.few[s.size] = v
		s.size++
		return true
	}
	if s.more == nil {
		s.more = map[string]bool{}
	}
	text := string(v.AppendJSON(nil))
	isNew := !s.more[text]
	s.more[text] = true
	return isNew
}

func distinct(c call) value.Value {
	var seen Seen
	return value.OfList(slices.DeleteFunc(c.copyOf(0), func(v value.Value) bool { return !seen.Add(v) }))
}

// loops holds the functions that take a predicate. Each gets the items and what the predicate
// gave for them, and any further argument in args.
var loops = map[string]func(c call, items, mapped []value.Value) value.Value{
	"map":           func(_ call, _, mapped []value.Value) value.Value { return value.OfList(mapped) },
	"filter":        func(c call, items, mapped []value.Value) value.Value { return value.OfList(c.matching(items, mapped)) },
	"count":         counting(func(matches, _ int) value.Value { return value.OfInt(int64(matches)) }),
	"all":           counting(func(matches, total int) value.Value { return value.OfBool(matches == total) }),
	"any":           counting(func(matches, _ int) value.Value { return value.OfBool(matches > 0) }),
	"one":           counting(func(matches, _ int) value.Value { return value.OfBool(matches == 1) }),
	"none":          counting(func(matches, _ int) value.Value { return value.OfBool(matches == 0) }),
	"find":          finding(false, false),
	"findLast":      finding(true, false),
	"findIndex":     finding(false, true),
	"findLastIndex": finding(true, true),
	"sum":           total,
	"sortBy":        sortedBy,
	"groupBy":       groupedBy,
	"reduce":        func(c call, _, mapped []value.Value) value.Value { return c.args[0] },
}

func (c *compiler) loop(name string, args []ast.Node, pos spec.Pos) Expr {
	list, extra := c.compile(args[0]), Constant(value.Value{})
	if len(args) > 2 {
		extra = c.compile(args[2])
	}
	inner := c.nested()
	item, index, carried := inner.Bind("#", invalid, false).Slot, inner.Bind("#index", invalid, false).Slot, inner.Bind("#acc", invalid, false).Slot
	predicate := Slot(item)
	if len(args) > 1 {
		predicate = inner.compile(args[1])
	}
	finish, reduces, seeded := loops[name], name == "reduce", len(args) > 2
	return Expr{Eval: func(f *Frame) value.Value {
		items, stream := f.List(pos, list.Eval(f)), f.Stream
		mapped, rest := f.Arena.Values(len(items)), f.Arena.Values(1)
		rest[0] = extra.Eval(f)
		for i := range items {
			if !f.MayGoOn(pos) {
				f.Stream = stream
				return value.Value{}
			}
			f.Slots[item], f.Slots[index], f.Slots[carried] = items[i], value.OfInt(int64(i)), rest[0]
			f.Stream = generators.Mix(stream, uint64(i))
			if mapped[i] = items[i]; !reduces || seeded || i > 0 {
				mapped[i] = predicate.Eval(f)
			}
			if reduces {
				rest[0] = mapped[i]
			}
		}
		f.Stream = stream
		return finish(call{Frame: f, args: rest, pos: pos}, items, mapped)
	}}
}

// matching reuses mapped for its answer.
func (c call) matching(items, mapped []value.Value) []value.Value {
	kept := mapped[:0]
	for i, v := range mapped {
		if c.Truth(c.pos, v) {
			kept = append(kept, items[i])
		}
	}
	return kept
}

func counting(answer func(matches, total int) value.Value) func(call, []value.Value, []value.Value) value.Value {
	return func(c call, items, mapped []value.Value) value.Value {
		return answer(len(c.matching(items, mapped)), len(items))
	}
}

func finding(last, position bool) func(call, []value.Value, []value.Value) value.Value {
	return func(c call, items, mapped []value.Value) (found value.Value) {
		for i, v := range mapped {
			if !c.Truth(c.pos, v) {
				continue
			}
			if found = items[i]; position {
				found = value.OfInt(int64(i))
			}
			if !last {
				break
			}
		}
		return found
	}
}

func total(c call, _, mapped []value.Value) value.Value {
	sum := value.OfInt(0)
	for _, v := range mapped {
		sum = c.check(value.Add(sum, v))
	}
	return sum
}

func sortedBy(c call, items, keys []value.Value) value.Value {
	order := c.Arena.Values(len(items))
	for i := range order {
		order[i] = value.OfInt(int64(i))
	}
	c.Sort(c.pos, order, func(i value.Value) value.Value { return keys[i.Int()] })
	for i, place := range order {
		order[i] = items[place.Int()]
	}
	return c.inOrder(order, c.args[0])
}

func groupedBy(_ call, items, keys []value.Value) value.Value {
	var fields value.Fields
	groups := map[string][]value.Value{}
	for i, key := range keys {
		name := key.String()
		if groups[name] == nil {
			fields.Names = append(fields.Names, name)
		}
		groups[name] = append(groups[name], items[i])
	}
	for _, name := range fields.Names {
		fields.Values = append(fields.Values, value.OfList(groups[name]))
	}
	return value.OfRecord(&fields)
}
