package spec

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"loadstone/spec/sqltext"
)

// decoder fills the structs of spec.go from Nodes.
type decoder struct {
	problems *Problems
	fields   map[reflect.Type][]field
	dialects []string
}

func (d *decoder) decode(n *Node, into reflect.Value, key string) {
	switch into.Interface().(type) {
	case Text, Formula:
		if d.expect(n, Scalar, key) {
			into.Field(0).Set(reflect.ValueOf(n))
		}
		return
	case Statement:
		d.checkStatement(n, key)
		into.Field(0).Set(reflect.ValueOf(n))
		return
	case Data, Value:
		into.Field(0).Set(reflect.ValueOf(n))
		return
	case Params:
		n = numbered(n)
	}
	switch {
	case isEntryList(into.Type()):
		if d.expect(n, Map, key) {
			into.Set(reflect.MakeSlice(into.Type(), len(n.Pairs), len(n.Pairs)))
			for i, pair := range n.Pairs {
				into.Index(i).Field(0).Set(reflect.ValueOf(Text{pair.Key}))
				d.decode(pair.Value, into.Index(i).Field(1), pair.Key.Text)
			}
		}
	case into.Kind() == reflect.Slice:
		items := itemsOf(n)
		into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
		for i, item := range items {
			d.decode(item, into.Index(i), key)
		}
	case into.Kind() == reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		d.decode(n, into.Elem(), key)
	default:
		d.decodeStruct(n, into, key)
	}
}

// itemsOf lets a lone item stand for a list of one.
func itemsOf(n *Node) []*Node {
	switch {
	case n == nil || n.isNull():
		return nil
	case n.Shape == List:
		return n.Items
	}
	return []*Node{n}
}

func numbered(n *Node) *Node {
	if n.Shape == Map {
		return n
	}
	params := &Node{Pos: n.Pos, Shape: Map}
	for i, item := range itemsOf(n) {
		params.Pairs = append(params.Pairs, Pair{NewText(strconv.Itoa(i+1), item.Pos), item})
	}
	return params
}

func (d *decoder) expect(n *Node, shape Shape, key string) bool {
	if n.Shape == shape {
		return true
	}
	problem := d.problems.Add(n.Pos, "%s takes %s here, not %s", key, shape, n.Shape)
	if shape == Scalar && n.Shape == Map {
		problem.WithHint(`quote text that holds ": " or starts with {`)
	}
	return false
}

func (d *decoder) checkStatement(n *Node, key string) {
	if n.Shape == List {
		d.problems.Add(n.Pos, "%s takes a statement, or a map of statements by dialect, not a list", key)
	}
	for _, pair := range n.Pairs {
		if !slices.Contains(sqltext.Dialects, DialectName(pair.Key.Text)) {
			d.problems.Add(pair.Key.Pos, "unknown dialect %q", pair.Key.Text).Suggest(pair.Key.Text, sqltext.Dialects)
		}
		if d.expect(pair.Value, Scalar, pair.Key.Text); !slices.Contains(d.dialects, DialectName(pair.Key.Text)) {
			d.dialects = append(d.dialects, DialectName(pair.Key.Text))
		}
	}
}

// DialectName gives the usual name for a key of a statement map.
func DialectName(key string) string { return strings.Replace(Word(key), "postgresql", "postgres", 1) }

func (d *decoder) decodeStruct(n *Node, into reflect.Value, key string) {
	fields, known := d.fields[into.Type()]
	if !known {
		fields = fieldsOf(into.Type())
		d.fields[into.Type()] = fields
	}
	if pos := into.FieldByName("Pos"); pos.IsValid() {
		pos.Set(reflect.ValueOf(n.Pos))
	}
	if short := slices.IndexFunc(fields, func(f field) bool { return f.short }); short >= 0 && isShortForm(n, fields[short]) {
		d.decode(n, into.FieldByIndex(fields[short].index), key)
		return
	}
	if !d.expect(n, Map, key) {
		return
	}
	kind := ""
	if into.Type() == reflect.TypeFor[Workload]() {
		kind = Word(n.Get("kind").Or(KindTransaction))
		if !slices.ContainsFunc(fields, func(f field) bool { return slices.Contains(f.words, kind) }) {
			kind = "unknown"
		}
	}
	given, sound := map[string]bool{}, true
	for _, pair := range n.Pairs {
		f, found := d.fieldFor(pair.Key, fields, kind)
		switch {
		case !found:
			sound = false
		case pair.Value.isNull():
		case given[f.key]:
			d.problems.Add(pair.Key.Pos, "%q is given twice", f.key)
		default:
			given[f.key] = true
			d.decode(d.asWord(pair.Value, f), into.FieldByIndex(f.index), f.key)
		}
	}
	for _, f := range fields {
		// After an unknown key, a missing one is most likely the same mistake.
		if sound && f.required && f.appliesTo(kind) && !given[f.key] && (kind == "" || kind != f.optionalFor) {
			d.problems.Add(n.Pos, "this entry of %s needs the key %q", key, f.key)
		}
	}
}

func isShortForm(n *Node, short field) bool {
	if n.Shape == Map && len(n.Pairs) > 0 && short.goType == reflect.TypeFor[Statement]() {
		return slices.Contains(sqltext.Dialects, DialectName(n.Pairs[0].Key.Text))
	}
	return n.Shape == Scalar
}

func (d *decoder) fieldFor(key *Node, fields []field, kind string) (field, bool) {
	word := Word(key.Text)
	var candidates []string
	for _, f := range fields {
		switch {
		case f.key == word && (f.appliesTo(kind) || kind == "unknown"):
			return f, true
		case f.key == word:
			d.problems.Add(key.Pos, "a %s has no key %q", kind, word).WithHint("it belongs to kind: %s", strings.Join(f.kinds, " or "))
			return f, false
		case f.appliesTo(kind):
			candidates = append(candidates, f.key)
		}
	}
	problem := d.problems.Add(key.Pos, "unknown key %q", key.Text).Suggest(word, candidates)
	if strings.Count(key.Text, " ") > 1 {
		problem.WithHint(`YAML took the ": " for the end of a key; quote the whole text`)
	}
	return field{}, false
}

// asWord checks a value that must be one of a few words, and gives it its usual spelling.
func (d *decoder) asWord(n *Node, f field) *Node {
	if len(f.words) == 0 || n.Shape != Scalar {
		return n
	}
	if !slices.Contains(f.words, Word(n.Text)) {
		d.problems.Add(n.Pos, "unknown %s %q", f.key, n.Text).Suggest(n.Text, f.words)
	}
	return NewText(Word(n.Text), n.Pos)
}
