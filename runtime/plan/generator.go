package plan

import (
	"cmp"
	"errors"
	"slices"
	"strconv"

	"loadstone/generators"
	"loadstone/runtime/eval"
	"loadstone/spec"
	"loadstone/spec/value"
)

// application is one use of a generator.
type application struct {
	// name gives the default salt.
	name   string
	offset uint64
	// declared marks a generator from the spec's generators.
	declared bool
	// drawn asks for access randomness, which unique, sequence and random_salt overrule unless it
	// is forced by draw().
	drawn, forced bool
}

// definition is a generator with the options that it inherits.
type definition struct {
	kind    *generators.Type
	pos     spec.Pos
	options []option
	// base is the declared generator that its type names, if any.
	base string
}

type option struct {
	name      string
	key, node *spec.Node
	declared  bool
}

func (d *definition) find(name string) *option {
	if i := slices.IndexFunc(d.options, func(o option) bool { return o.name == name }); i >= 0 {
		return &d.options[i]
	}
	return nil
}

func (u *unit) define(c eval.Context, source *spec.Node, declared bool) *definition {
	typeName := source.Get("type")
	d := &definition{kind: generators.Lookup(spec.Word(typeName.Text))}
	if base := u.generators[typeName.Text]; d.kind == nil && base.Get("type").Given() {
		u.usedGenerators[typeName.Text] = true
		inner, ok := c.Expand(typeName.Text, typeName.Pos)
		if !ok {
			return nil
		}
		if d = u.define(inner, base, true); d == nil {
			return nil
		}
		d.base = typeName.Text
	} else if d.kind == nil {
		var names []string
		for _, kind := range generators.Types {
			names = append(names, kind.Name)
		}
		u.problems.Add(typeName.Pos, "unknown generator type %q", typeName.Text).Suggest(typeName.Text, append(names, u.Names()...))
		return nil
	}
	d.pos = source.Pos
	sound := true
	for _, pair := range source.Pairs {
		name := spec.Word(pair.Key.Text)
		if name == "type" {
			continue
		}
		if !slices.Contains(d.kind.Options(), name) {
			u.problems.Add(pair.Key.Pos, "%s has no option %q", d.kind.Name, pair.Key.Text).Suggest(name, d.kind.Options())
			sound = false
		}
		d.options = slices.DeleteFunc(d.options, func(o option) bool { return o.name == name })
		d.options = append(d.options, option{name, pair.Key, pair.Value, declared})
	}
	if !sound {
		return nil
	}
	slices.SortFunc(d.options, func(a, b option) int { return cmp.Compare(a.name, b.name) })
	return d
}

// within returns the context in which an option was written.
func (o *option) within(c eval.Context) eval.Context {
	c.VarsFirst = c.VarsFirst || o.declared
	return c
}

func (u *unit) generator(c eval.Context, source *spec.Node, use application) eval.Expr {
	d := u.define(c, source, use.declared)
	if d == nil {
		return eval.Invalid()
	}
	c.Note(d.kind.Name)
	salt, site := generators.Salt(use.name), uint64(0)
	if !use.declared && d.base != "" {
		salt = generators.Salt(d.base)
	}
	explicit, unique := d.find("random_salt"), d.find("unique")
	if explicit != nil {
		salt = u.salt(c, explicit.node)
	}
	if u.spec.Random.Or("") == "sqload" && (d.kind.InSqload() || d.kind.Name == "row") {
		if explicit == nil {
			salt = u.sqloadSalt(cmp.Or(d.base, use.name))
		}
		return fromNow(d, u.sqloadGenerator(c, d, salt+use.offset))
	}
	// A version 7 UUID that is drawn reads the clock, which a populate must not.
	isData := explicit != nil || d.kind.Name == "sequence" || u.inData && d.kind.Name == "uuid" && d.find("version") != nil ||
		unique != nil && u.boolean(spec.Formula{Node: unique.node})
	if use.drawn = use.forced || use.drawn && !isData; use.drawn {
		site = c.NewSite()
	}
	if use.forced && d.kind.Name == "sequence" {
		u.problems.Add(source.Pos, "a sequence has no end, so it cannot be drawn from").WithHint("write at(%s, uniform(0, n - 1))", use.name)
	}
	if use.declared || d.base != "" {
		c = c.Rooted(cmp.Or(d.base, use.name))
	}
	key := generators.Mix(u.options.Seed, salt+use.offset)
	switch d.kind.Name {
	case "row":
		return u.rowGenerator(c, d, func(extra map[string]eval.Expr) eval.Func { return u.apply(c, d, key, site, extra, nil) })
	case "list", "json":
		return u.composite(c, d, func(expand func(value.Value) value.Value) eval.Func { return u.apply(c, d, key, site, nil, expand) })
	}
	return fromNow(d, u.apply(c, d, key, site, nil, nil))
}

// fromNow adds the current time, for the types that give a distance from it.
func fromNow(d *definition, generate eval.Func) eval.Expr {
	if !d.kind.FromNow {
		return eval.Expr{Eval: generate}
	}
	return eval.Expr{Eval: func(f *eval.Frame) value.Value {
		instant, err := value.Add(f.Now(), generate(f))
		return f.Check(d.pos, instant, err)
	}}
}

// salt takes any 64 bits, signed or not.
func (u *unit) salt(c eval.Context, source *spec.Node) (salt uint64) {
	u.constant(source, func(f *eval.Frame, v value.Value) {
		var err error
		if salt, err = strconv.ParseUint(v.String(), 10, 64); err != nil {
			salt = uint64(f.Whole(source.Pos, v))
		}
	})
	c.Note("salt=" + strconv.FormatUint(salt, 10))
	return salt
}

// apply returns the function that generates. A site of 0 asks for data, and any other for access.
func (u *unit) apply(c eval.Context, d *definition, key, site uint64, extra map[string]eval.Expr, expand func(value.Value) value.Value) eval.Func {
	before := u.problems.Count()
	options := u.generatorOptions(c, d, extra)
	if u.problems.Count() > before {
		return eval.Invalid().Eval
	}
	build := func(options value.Value) (*generators.Generator, error) {
		return generators.New(generators.Config{Type: d.kind, Options: options, Seed: u.options.Seed, Expand: expand})
	}
	generate := func(f *eval.Frame, g *generators.Generator) (v value.Value) {
		var err error
		if site == 0 {
			v, err = g.At(key, f.Position, &f.Arena)
		} else {
			v, err = g.Draw(key, uint64(f.Rand(site)), &f.Arena)
		}
		if err != nil {
			return f.Fail(d.pos, "%v", err)
		}
		return v
	}
	if options.Pure {
		g, err := build(options.Eval(&eval.Frame{}))
		if err != nil {
			u.reportOption(d, err)
			return eval.Invalid().Eval
		}
		return func(f *eval.Frame) value.Value { return generate(f, g) }
	}
	place := u.env.Layout.Generator()
	return func(f *eval.Frame) value.Value {
		built, now := &f.Generators[place], options.Eval(f)
		if built.Generator == nil || !value.Equal(built.Options, now) {
			var err error
			built.Options = now.Clone()
			if built.Generator, err = build(built.Options); err != nil {
				return f.Fail(d.pos, "%v", err)
			}
		}
		return generate(f, built.Generator)
	}
}

func (u *unit) reportOption(d *definition, err error) {
	problem := u.problems.Add(d.pos, "%v", err)
	if wrong, ok := errors.AsType[*generators.OptionError](err); ok && d.find(wrong.Option) != nil {
		source := d.find(wrong.Option).node
		problem.Pos = source.Pos
		problem.Suggest(source.Text, wrong.Expected)
	}
}

// generatorOptions compiles the options that package generators reads, as a record.
func (u *unit) generatorOptions(c eval.Context, d *definition, extra map[string]eval.Expr) eval.Expr {
	var names []string
	var values []eval.Expr
	for _, o := range d.options {
		e, given := extra[o.name]
		switch {
		case given:
		case o.name == "random_salt", d.kind.Composite && o.name != "cardinality" && o.name != "null_pct":
			continue
		case o.name == "unique" || o.name == "scramble":
			e = eval.Constant(value.OfBool(u.boolean(spec.Formula{Node: o.node})))
			c.Note(e.Eval(nil).String())
		default:
			e = u.optionValue(o.within(c), d, o.name, o.node)
		}
		c.Note(o.name)
		names, values = append(names, o.name), append(values, e)
	}
	return c.RecordOf(names, values)
}

func (u *unit) optionValue(c eval.Context, d *definition, name string, source *spec.Node) eval.Expr {
	_, isVar := u.vars[source.Text]
	isChoice := func() bool {
		values := d.find("values")
		return values != nil && slices.ContainsFunc(values.node.Items, func(item *spec.Node) bool { return item.Text == source.Text })
	}
	switch isText := source.IsString(); {
	// A word may come from a var, and a whole list of values from any expression.
	case d.kind.TakesLiteral(name) && (!isText || !isVar && name != "values"), name == "except" && isText && isChoice():
		literal := source.Data()
		c.Note(string(literal.AppendJSON(nil)))
		return eval.Constant(literal)
	case source.Shape == spec.Scalar, source.Get("const").Given(), source.Get("type").Given():
		return u.value(c, name, source)
	}
	var names []string
	var items []eval.Expr
	for _, item := range source.Items {
		items = append(items, u.optionValue(c, d, name, item))
	}
	for _, pair := range source.Pairs {
		c.Note(pair.Key.Text)
		names, items = append(names, pair.Key.Text), append(items, u.optionValue(c, d, name, pair.Value))
	}
	if source.Shape == spec.List {
		return c.ListOf(items)
	}
	return c.RecordOf(names, items)
}

func (u *unit) rowGenerator(c eval.Context, d *definition, apply func(map[string]eval.Expr) eval.Func) eval.Expr {
	of := d.find("of")
	if of == nil {
		u.problems.Add(d.pos, `row needs the option "of", the populate to draw from`)
		return eval.Invalid()
	}
	w := u.populateNamed(of.node)
	if w == nil {
		return eval.Invalid()
	}
	populate := u.populate(c, w, of.node.Pos)
	count := eval.Expr{Pure: !populate.varies(), Eval: func(f *eval.Frame) value.Value {
		rows, err := populate.Rows()
		return f.Check(d.pos, value.OfInt(rows), err)
	}}
	c.Note(strconv.FormatInt(populate.root().count, 10))
	return populate.row(apply(map[string]eval.Expr{"of": count}))
}
