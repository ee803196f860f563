package plan

import (
	"regexp"
	"strconv"

	"loadstone/runtime/eval"
	"loadstone/spec"
	"loadstone/spec/sqltext"
	"loadstone/spec/value"
)

var nameWithOffset = regexp.MustCompile(`^([^?:]+):(\d+)$`)

// value compiles a param, a column or a let. Its name salts an inline generator.
func (u *unit) value(c eval.Context, name string, source *spec.Node) eval.Expr {
	switch {
	case source.Shape == spec.List:
		c.Note("[")
		defer c.Note("]")
		items := make([]eval.Expr, len(source.Items))
		for i, item := range source.Items {
			items[i] = u.value(c, name+strconv.Itoa(i), item)
		}
		return c.ListOf(items)
	case source.Get("const").Given():
		if len(source.Pairs) > 1 {
			u.problems.Add(source.Pos, "const stands alone")
		}
		literal := source.Get("const").Data()
		c.Note(string(literal.AppendJSON([]byte("const="))))
		return eval.Constant(literal)
	case source.Get("type").Given():
		return u.generator(c, source, application{name: name, drawn: true})
	case source.Shape == spec.Map:
		problem := u.problems.Add(source.Pos, "a map here is a generator, which needs a type, or {const: ...}")
		for _, pair := range source.Pairs {
			if hint := spec.Suggestion(pair.Key.Text, []string{"type", "const"}); hint[0] == 'd' {
				problem.Pos, problem.Hint = pair.Key.Pos, hint
			}
		}
		return eval.Invalid()
	}
	// A generator's name need not be one that an expression could spell.
	if match := nameWithOffset.FindStringSubmatch(source.Text); match != nil && source.IsString() && (u.generators[match[1]] != nil || sqltext.IsPlainName(match[1])) {
		offset, err := strconv.ParseUint(match[2], 10, 64)
		if declared := u.generators[match[1]]; declared != nil && err == nil {
			c.Note(source.Text)
			return u.named(c, application{name: match[1], offset: offset}, source.Pos)
		}
		u.problems.Add(source.Pos, "an offset goes after a generator's name, and %q is not one", match[1]).Suggest(match[1], u.Names())
		return eval.Invalid()
	}
	if u.generators[source.Text] != nil {
		c.Note(source.Text)
		e, _ := c.Lookup(source.Text, source.Pos)
		return e
	}
	return c.Compile(source)
}

// record compiles a map of values, in which each sees those before it.
func (u *unit) record(c eval.Context, source *spec.Node) eval.Expr {
	c = c.Nested()
	var entries []spec.Entry[spec.Value]
	for _, pair := range source.Pairs {
		entries = append(entries, spec.Entry[spec.Value]{Key: spec.Text{Node: pair.Key}, Value: spec.Value{Node: pair.Value}})
	}
	bindings := u.bindAll(c, entries, false)
	var names []string
	var fields []eval.Expr
	for _, binding := range bindings {
		field, _ := c.Scope.Find(binding.Name)
		names, fields = append(names, binding.Name), append(fields, field.Expr)
	}
	whole := c.RecordOf(names, fields).Eval
	return eval.Expr{Eval: func(f *eval.Frame) value.Value {
		f.Run(bindings)
		return whole(f)
	}}
}

// bindAll compiles a map of values in written order, and defines their names.
func (u *unit) bindAll(c eval.Context, entries []spec.Entry[spec.Value], assignable bool) (bindings []eval.Binding) {
	for _, entry := range entries {
		name := entry.Key.Text
		c.Note(name)
		bindings = append(bindings, c.Bind(name, u.value(c.Named(name), name, entry.Value.Node), assignable))
	}
	return bindings
}

// Bare implements eval.Globals.
func (u *unit) Bare(c eval.Context, name string, pos spec.Pos) (eval.Expr, bool) {
	if w := u.workloads[name]; w != nil && w.KindName() == spec.KindDiscover && u.generators[name] == nil {
		return u.factsOf(w, pos), true
	}
	if u.generators[name] == nil {
		return eval.Expr{}, false
	}
	return u.named(c, application{name: name}, pos), true
}

// Drawn implements eval.Globals.
func (u *unit) Drawn(c eval.Context, name string, pos spec.Pos) (eval.Expr, bool) {
	if u.generators[name] == nil {
		return eval.Expr{}, false
	}
	return u.named(c, application{name: name, drawn: true, forced: true}, pos), true
}

// Indexed implements eval.Globals. A populate's name gives its rows.
func (u *unit) Indexed(c eval.Context, name string, pos spec.Pos) (eval.Expr, bool) {
	if w := u.workloads[name]; w != nil && w.KindName() == spec.KindPopulate && u.generators[name] == nil {
		return u.populate(c, w, pos).row(func(f *eval.Frame) value.Value { return value.OfInt(f.Position) }), true
	}
	if u.generators[name] == nil {
		return eval.Expr{}, false
	}
	return u.named(c, application{name: name}, pos), true
}

// named compiles one use of a declared generator.
func (u *unit) named(c eval.Context, use application, pos spec.Pos) eval.Expr {
	u.usedGenerators[use.name] = true
	c, ok := c.Expand(use.name, pos)
	if !ok {
		return eval.Invalid()
	}
	source := u.generators[use.name]
	if !source.Get("type").Given() {
		u.problems.Add(source.Pos, "a generator needs a type, as in {type: int, range: [1, 10]}")
		return eval.Invalid()
	}
	use.declared = true
	return u.generator(c, source, use)
}
