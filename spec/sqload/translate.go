// Package sqload translates the JSON files of the tool sqload into a spec.
package sqload

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"loadstone/spec"
	"loadstone/spec/value"
)

// Options are sqload's flags, as far as a spec holds them.
type Options struct {
	Work, Generators string
	TestTime         time.Duration
	// RolloverThresh is -1 for none.
	RolloverThresh int64
	Repeat         bool
	// Timeout is 0 for the default.
	Timeout time.Duration
	// Graphite is an address, or empty.
	Graphite      string
	FlushInterval time.Duration
}

// Defaults returns sqload's own, without Graphite.
func Defaults() Options {
	return Options{Work: "./workload.json", Generators: "./generators.json", TestTime: 30 * time.Second, RolloverThresh: -1, FlushInterval: 10 * time.Second}
}

var startsWithList = regexp.MustCompile(`^(\s*//.*\n)*\s*\[`)

// IsWorkload reports whether a file is a list, as sqload's workloads are and no spec is.
func IsWorkload(path string) bool {
	// A pipe can be read only once.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	text, err := spec.ReadText(path)
	return err == nil && startsWithList.MatchString(text)
}

type translator struct {
	Options
	problems *spec.Problems
	// declared is the generator file, and used holds the ids that workloads name.
	declared *spec.Node
	used     map[string]bool
}

// Load translates the two files. It also returns warnings, which may be empty.
func Load(options Options, builtins fs.FS) (*spec.Spec, string, error) {
	t := &translator{Options: options, problems: &spec.Problems{}, declared: &spec.Node{Shape: spec.Map}, used: map[string]bool{}}
	work := spec.ReadJSON(options.Work, t.problems)
	if _, err := os.Stat(options.Generators); errors.Is(err, fs.ErrNotExist) {
		t.problems.Warn(spec.Pos{}, "there is no generator file %s", options.Generators)
	} else {
		t.declared = spec.ReadJSON(options.Generators, t.problems)
	}
	if work == nil || t.declared == nil || !t.expect(work, spec.List, "a workload file") || !t.expect(t.declared, spec.Map, "a generator file") {
		return nil, "", t.problems
	}
	root := t.translate(work)
	if err := t.problems.Err(); err != nil {
		return nil, "", err
	}
	s, err := spec.FromTree(root, builtins)
	return s, t.problems.Error(), err
}

func (t *translator) expect(n *spec.Node, shape spec.Shape, what string) bool {
	if n.Shape != shape {
		t.problems.Add(n.Pos, "%s is %s, not %s", what, shape, n.Shape)
	}
	return n.Shape == shape
}

// knownKeys warns of the others, which sqload passes over in silence.
func (t *translator) knownKeys(n *spec.Node, known ...string) {
	for _, pair := range n.Pairs {
		if !slices.Contains(known, spec.Word(pair.Key.Text)) {
			t.problems.Warn(pair.Key.Pos, "the key %q is ignored", pair.Key.Text).Suggest(pair.Key.Text, known)
		}
	}
}

// field returns a key's value, or nil if it is absent or null.
func field(n *spec.Node, key string) *spec.Node {
	if v := n.Get(key); v != nil && (v.Shape != spec.Scalar || !v.Literal.IsNull()) {
		return v
	}
	return nil
}

func list(pos spec.Pos, items ...*spec.Node) *spec.Node {
	return &spec.Node{Pos: pos, Shape: spec.List, Items: items}
}

func number(n int64, pos spec.Pos) *spec.Node { return spec.NewLiteral(value.OfInt(n), pos) }

func truth(pos spec.Pos) *spec.Node { return spec.NewLiteral(value.OfBool(true), pos) }

// duration reads Go's text, or a number of nanoseconds. It returns nil for none, and for zero.
func (t *translator) duration(n *spec.Node) *spec.Node {
	if n == nil {
		return nil
	}
	d, ok := value.ParseDuration(n.Text)
	if nanos, err := strconv.ParseInt(n.Text, 10, 64); err == nil {
		d, ok = time.Duration(nanos), true
	}
	if !ok {
		t.problems.Add(n.Pos, `expected a duration such as "1.5s", not %q`, n.Text)
	}
	if d == 0 {
		return nil
	}
	return spec.NewText(d.String(), n.Pos)
}

func (t *translator) isSet(n *spec.Node) bool {
	if n == nil {
		return false
	}
	v, err := value.Convert(n.Literal, value.Bool, nil)
	if err != nil {
		t.problems.Add(n.Pos, "expected true or false")
	}
	return v.Bool()
}

func (t *translator) translate(work *spec.Node) *spec.Node {
	pos := work.Pos
	text := func(s string) *spec.Node { return spec.NewText(s, pos) }
	workloads, names := list(pos), list(pos)
	for i, source := range work.Items {
		if !t.expect(source, spec.Map, "a workload") {
			continue
		}
		if w := t.workload(source, i); w != nil {
			workloads.Items, names.Items = append(workloads.Items, w), append(names.Items, w.Get("name"))
		}
	}
	if len(names.Items) == 0 && t.problems.Err() == nil {
		t.problems.Add(pos, "there is no workload to run")
	}
	phase := (&spec.Node{Pos: pos}).Set("name", text("measure")).Set("together", names).Set("duration", text(t.TestTime.String())).Set("grace", text("30s"))
	graphite := (&spec.Node{Pos: pos}).Set("prefix", text("sqload.${host}.${seed}")).Set("naming", text("sqload")).Set("interval", text(t.FlushInterval.String()))
	if t.Graphite != "" {
		graphite.Set("address", text(t.Graphite))
	}
	return (&spec.Node{Pos: pos}).Set("name", text(strings.TrimSuffix(filepath.Base(t.Work), filepath.Ext(t.Work)))).Set("random", text("sqload")).
		Set("generators", t.generators()).Set("workloads", workloads).Set("phases", list(pos, phase)).Set("graphite", graphite)
}

var generatorOptions = map[string][]string{
	"int_uniform": {"min", "max", "cardinality"}, "int_gaussian": {"mean", "sd", "cardinality"}, "float_histo": {"value", "cardinality"},
	"str_histo_prefix_len": {"len", "prefix", "cardinality"}, "timestamp_offset": {"offset", "max_deviation"},
}

func (t *translator) generatorIDs() (ids []string) {
	for _, pair := range t.declared.Pairs {
		ids = append(ids, pair.Key.Text)
	}
	slices.Sort(ids)
	return ids
}

// generators keeps those in use. Each gets its salt written out, since an omitted one is its place
// among all in the file.
func (t *translator) generators() *spec.Node {
	all, ids := &spec.Node{Pos: t.declared.Pos, Shape: spec.Map}, t.generatorIDs()
	for _, pair := range t.declared.Pairs {
		kind, params := field(pair.Value, "name"), field(pair.Value, "params")
		if !t.used[pair.Key.Text] {
			continue
		}
		options, known := generatorOptions[spec.Word(kind.Or(""))]
		if !known {
			t.problems.Add(pair.Value.Pos, "%s has no known generator in its \"name\"", pair.Key.Text).Suggest(kind.Or(""), slices.Sorted(maps.Keys(generatorOptions)))
			continue
		}
		g := (&spec.Node{Pos: pair.Value.Pos}).Set("type", kind)
		for _, option := range options {
			if v := field(params, option); option == "offset" || option == "max_deviation" {
				g.Set(option, t.duration(v))
			} else {
				g.Set(option, v)
			}
		}
		if params != nil {
			t.knownKeys(params, append(options, "random_salt")...)
		}
		place, _ := slices.BinarySearch(ids, pair.Key.Text)
		all.Set(pair.Key.Text, g.Set("random_salt", cmp.Or(field(params, "random_salt"), number(int64(place), pair.Key.Pos))))
	}
	return all
}
