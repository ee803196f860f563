package plan

import (
	"slices"

	"loadstone/generators"
	"loadstone/runtime/eval"
	"loadstone/spec"
	"loadstone/spec/value"
)

// composite compiles a generator that holds other values. The generator proper gives a stream,
// from which they are evaluated.
func (u *unit) composite(c eval.Context, d *definition, apply func(expand func(value.Value) value.Value) eval.Func) eval.Expr {
	var body eval.Func
	pooled, outerSlots := d.find("cardinality") != nil, len(c.Uses.Slots)
	firstOwnSlot := u.env.Layout.Slot()
	if d.kind.Name == "list" {
		body = u.list(c, d)
	} else {
		body = u.json(c, d)
	}
	if pooled && slices.ContainsFunc(c.Uses.Slots[outerSlots:], func(slot int) bool { return slot < firstOwnSlot }) {
		u.problems.Add(d.find("cardinality").key.Pos, "cardinality cannot be exact for a %s that uses earlier values", d.kind.Name)
	}
	from := func(f *eval.Frame, stream value.Value) value.Value {
		if stream.IsNull() {
			return stream
		}
		outer := f.Moment
		if f.Stream = uint64(stream.Int()); pooled {
			// Members of a pool must not depend on the row that they land in.
			f.Index, f.Position = stream.Int()>>23, stream.Int()>>23
		}
		v := body(f)
		f.Moment = outer
		return v
	}
	var scratch *eval.Frame
	layout := *u.env.Layout
	stream := apply(func(stream value.Value) value.Value {
		if scratch == nil {
			scratch = layout.NewFrame()
		}
		scratch.Arena.Reset()
		return from(scratch, stream)
	})
	return eval.Expr{Eval: func(f *eval.Frame) value.Value { return from(f, stream(f)) }}
}

// valueOrRecord reads a map that is not a generator as a map of values.
func (u *unit) valueOrRecord(c eval.Context, name string, source *spec.Node) eval.Expr {
	isGenerator := source.Get("type").IsString() &&
		(generators.Lookup(spec.Word(source.Get("type").Text)) != nil || u.generators[source.Get("type").Text] != nil)
	if source.Shape == spec.Map && !isGenerator && !source.Get("const").Given() {
		return u.record(c, source)
	}
	return u.value(c, name, source)
}

func (u *unit) json(c eval.Context, d *definition) eval.Func {
	fields := d.find("fields")
	if fields == nil || fields.node.Shape != spec.Map {
		u.problems.Add(d.pos, `json needs the option "fields", a map of values`)
		return eval.Invalid().Eval
	}
	// A record is written as JSON wherever it is sent, and nests inside another one.
	return u.record(fields.within(c), fields.node).Eval
}

// itemKey returns what distinct or sort compares: whole items, or the field that it names.
func (u *unit) itemKey(c eval.Context, o *option, of *spec.Node) func(value.Value) value.Value {
	if o == nil {
		return nil
	}
	c.Note(o.name + o.node.Text)
	if i := slices.IndexFunc(of.Pairs, func(p spec.Pair) bool { return p.Key.Text == o.node.Text }); i >= 0 {
		return func(item value.Value) value.Value { return item.Items()[i] }
	}
	if !u.boolean(spec.Formula{Node: o.node}) {
		return nil
	}
	return func(item value.Value) value.Value { return item }
}

func (u *unit) list(c eval.Context, d *definition) eval.Func {
	of, size := d.find("of"), d.find("len")
	if of == nil || size == nil {
		u.problems.Add(d.pos, `list needs the options "of" and "len"`)
		return eval.Invalid().Eval
	}
	length, site := u.optionValue(size.within(c), d, "len", size.node), c.NewSite()
	item := u.valueOrRecord(of.within(c), "of", of.node).Eval
	distinctBy, sortBy := u.itemKey(c, d.find("distinct"), of.node), u.itemKey(c, d.find("sort"), of.node)
	if length.Pure {
		var f eval.Frame
		lengthRange(&f, length.Eval(&f), size.node.Pos)
		c.Report(&f, size.node.Pos)
	}
	return func(f *eval.Frame) value.Value {
		lo, hi := lengthRange(f, length.Eval(f), size.node.Pos)
		r, outer := f.Rand(site), f.Moment
		count := int(r.Between(lo, hi))
		items := f.Arena.Values(count)[:0]
		var seen eval.Seen
		for attempt := 0; len(items) < count && f.MayGoOn(d.pos); attempt++ {
			// Each list has positions of its own, so a unique generator stays unique across lists.
			f.Stream, f.Position = generators.Mix(outer.Stream, uint64(attempt)), outer.Position*hi+int64(attempt)
			if v := item(f); distinctBy == nil || seen.Add(distinctBy(v)) {
				items = append(items, v)
			} else if attempt > 100*count+1000 {
				f.Fail(d.pos, "could not find %d distinct items", count)
			}
		}
		if f.Moment = outer; sortBy != nil {
			f.Sort(d.pos, items, sortBy)
		}
		return value.OfList(items)
	}
}

func lengthRange(f *eval.Frame, length value.Value, pos spec.Pos) (lo, hi int64) {
	if ends := length.Items(); len(ends) == 2 {
		lo, hi = f.Whole(pos, ends[0]), f.Whole(pos, ends[1])
	} else {
		lo = f.Whole(pos, length)
		hi = lo
	}
	if lo < 0 || lo > hi || hi > eval.MaxListLength {
		f.Fail(pos, "len takes a number or [lo, hi], from 0 to %d", eval.MaxListLength)
		return 0, 0
	}
	return lo, hi
}
