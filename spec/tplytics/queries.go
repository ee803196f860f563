// Package tplytics translates the query files and the modes of the tool tplytics into a spec.
package tplytics

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"loadstone/spec"
	"loadstone/spec/value"
)

// Query is one analytical query.
type Query struct {
	ID, Name, Description string
	Complexity            int
	Tables                []string
	Serial, Concurrent    float64
	// file is nil for one of the built-in spec.
	file *queryFile
}

type queryFile struct {
	ID, Name, Description string
	Complexity            int
	Tables, Unsupported   []string
	Weight                struct{ Serial, Concurrent float64 }
	Params                map[string]map[string]any
	SQL                   map[string]any
	pos                   spec.Pos
}

// Builtin lists the queries of the built-in spec.
func Builtin(builtins fs.FS) ([]*Query, error) {
	s, err := spec.Load("workloads/tplytics", builtins)
	if err != nil {
		return nil, err
	}
	weights := s.Vars[slices.IndexFunc(s.Vars, func(v spec.Entry[spec.Data]) bool { return v.Key.Text == "weights" })].Value.Data()
	var queries []*Query
	for _, w := range s.Workloads {
		if weight, isQuery := weights.Field(w.Name.Text); isQuery {
			q := &Query{ID: w.Name.Text, Complexity: int(w.Complexity.Literal.Int()), Serial: weight.Items()[0].Float(), Concurrent: weight.Items()[1].Float()}
			q.Name, q.Description, _ = strings.Cut(w.Description.Text, ": ")
			for _, table := range w.Tables {
				q.Tables = append(q.Tables, table.Text)
			}
			queries = append(queries, q)
		}
	}
	return queries, nil
}

// ReadFolder reads each TOML file of a folder, in the order of their names.
func ReadFolder(folder string) (queries []*Query, _ error) {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if !strings.EqualFold(filepath.Ext(entry.Name()), ".toml") || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		q, fileErr := readFile(filepath.Join(folder, entry.Name()))
		if fileErr == nil && slices.ContainsFunc(queries, func(other *Query) bool { return other.ID == q.ID }) {
			fileErr = fmt.Errorf("%s: another file has the id %s", entry.Name(), q.ID)
		} else if fileErr == nil {
			queries = append(queries, q)
		}
		err = errors.Join(err, fileErr)
	}
	if err == nil && queries == nil {
		err = fmt.Errorf("%s has no .toml file", folder)
	}
	return queries, err
}

func readFile(path string) (*Query, error) {
	text, err := spec.ReadText(path)
	if err != nil {
		return nil, err
	}
	f := &queryFile{Complexity: 1, pos: spec.Pos{File: &spec.File{Name: path}}}
	f.Weight.Serial, f.Weight.Concurrent = 1, 1
	if err := toml.Unmarshal([]byte(text), f); err != nil {
		if located, ok := errors.AsType[*toml.DecodeError](err); ok {
			f.pos.Line, f.pos.Column = located.Position()
		}
		return nil, fmt.Errorf("%s: %w", f.pos, err)
	}
	if f.ID == "" || f.Name == "" || len(f.SQL) == 0 {
		return nil, fmt.Errorf("%s: a query needs an id, a name and a [sql] table", path)
	}
	return &Query{f.ID, f.Name, strings.TrimSpace(f.Description), f.Complexity, f.Tables, f.Weight.Serial, f.Weight.Concurrent, f}, nil
}

// text returns the SQL for an engine, whose chain starts with its own name, or "" if it has none.
func (f *queryFile) text(chain []string) string {
	if slices.ContainsFunc(f.Unsupported, func(engine string) bool { return spec.DialectName(engine) == chain[0] }) {
		return ""
	}
	for _, dialect := range append(slices.Clone(chain), "default") {
		for key, sql := range f.SQL {
			if text, _ := sql.(string); spec.DialectName(key) == dialect { // false gives no text
				if strings.EqualFold(strings.TrimSpace(text), "unsupported") {
					return ""
				}
				return text
			}
		}
	}
	return ""
}

// Supports reports whether the query has a text for an engine's chain.
func (q *Query) Supports(chain []string) bool { return q.file == nil || q.file.text(chain) != "" }

var placeholder = regexp.MustCompile(`\$?\{[a-z][a-z0-9_]*\}`)

func (f *queryFile) workload(chain []string) *spec.Node {
	text := func(s string) *spec.Node { return spec.NewText(s, f.pos) }
	params, inlined := &spec.Node{Pos: f.pos, Shape: spec.Map}, map[string]string{}
	typed := "TIMESTAMP "
	if chain[0] == "sqlite" {
		typed = ""
	}
	for _, name := range slices.Sorted(maps.Keys(f.Params)) {
		options := maps.Clone(f.Params[name])
		inlined[name] = "${" + name + "}"
		if raw, _ := options["raw"].(bool); raw {
			inlined[name] = "${ident(" + name + ")}"
		}
		if options["type"] == "time_window" {
			options["type"] = fmt.Sprint(cmp.Or(options["source"], any("orders")), "_window")
			if anchor := options["anchor"]; anchor != nil && anchor != "recent" && anchor != "mixed" {
				options["anchor"] = "any"
			}
		}
		delete(options, "raw")
		delete(options, "source")
		for _, field := range []string{"lo", "hi", "count", "seconds", "bucket", "start", "mid", "end"} {
			if inlined[name+"_"+field] = "${" + name + "." + field + "}"; field == "start" || field == "mid" || field == "end" {
				inlined[name+"_"+field] = typed + inlined[name+"_"+field]
			}
		}
		params.Set(name, spec.NewData(value.FromNative(reflect.ValueOf(options)), f.pos))
	}
	for name, options := range f.Params {
		if raw, _ := options["raw"].(bool); !raw {
			inlined[name] = "${" + name + "}" // a param's own name wins over another's field
		}
	}
	query := text(placeholder.ReplaceAllStringFunc(f.text(chain), func(found string) string {
		before, name, _ := strings.Cut(strings.TrimSuffix(found, "}"), "{")
		return before + cmp.Or(inlined[name], "${"+name+"}")
	}))
	if query.Text == "" {
		query = (&spec.Node{Pos: f.pos}).Set("default", spec.NewLiteral(value.OfBool(false), f.pos))
	}
	return (&spec.Node{Pos: f.pos}).Set("name", text(f.ID)).Set("kind", text(spec.KindQuery)).Set("params", params).Set("query", query)
}

// EngineName is what the tool's outputs call an engine.
func EngineName(engine string) string { return strings.Replace(engine, "postgres", "postgresql", 1) }
