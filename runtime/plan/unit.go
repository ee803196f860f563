package plan

import (
	"maps"
	"math"
	"slices"
	"time"

	"loadstone/runtime/eval"
	"loadstone/spec"
	"loadstone/spec/value"
)

// pass compiles one phase under one set of vars.
type pass struct {
	*compiler
	// key tells its random streams from other passes'.
	key      string
	vars     map[string]value.Value
	selected bool
	// discoveries holds each discover, by name and target, so that its users share it.
	discoveries map[string]*Entry
	discovering []string
}

func (c *compiler) newPass(key string, vars map[string]value.Value, selected bool) *pass {
	return &pass{compiler: c, key: key, vars: vars, selected: selected, discoveries: map[string]*Entry{}}
}

// unit compiles the expressions that share a worker's frame. It implements eval.Globals.
type unit struct {
	*pass
	target *Target
	env    *eval.Env
	uses   *eval.Uses
	// inData is set while compiling a populate, where all randomness is data.
	inData bool
	// countingIndex is set while next_index compiles a first_index, which must not use it again.
	countingIndex bool
	// sqloadStream is the place of the stream that the program being compiled walks.
	sqloadStream int
	populates    map[string]*Populate
	facts        []FactUse
}

func (p *pass) newUnit(target *Target) *unit {
	u := &unit{pass: p, target: target, uses: &eval.Uses{}, populates: map[string]*Populate{}}
	u.env = &eval.Env{Problems: p.problems, Layout: &eval.Layout{}, Vars: p.vars, Functions: p.functions, Globals: u}
	u.sqloadStream = u.env.Layout.Stream()
	return u
}

// context sees vars, generators and the dialect.
func (u *unit) context(site string) eval.Context {
	c := eval.Context{Env: u.env, Uses: u.uses}.Nested().Rooted(site)
	var chain []value.Value
	for _, dialect := range u.target.dialects() {
		chain = append(chain, value.OfString(dialect))
	}
	u.predefine(c, "database", eval.Constant(value.OfString(u.target.Config.URL.Path)))
	u.predefine(c, "dialect", eval.Constant(value.OfList(chain)))
	return c
}

// predefine adds one of the language's own names, which a var of that name hides.
func (u *unit) predefine(c eval.Context, name string, e eval.Expr) {
	if _, isVar := u.vars[name]; !isVar {
		c.Scope.Define(name, eval.Name{Expr: e, Slot: -1})
	}
}

// rowContext also sees index.
func (u *unit) rowContext(site string) eval.Context {
	c := u.context(site)
	u.predefine(c, "index", eval.Expr{Eval: func(f *eval.Frame) value.Value { return value.OfInt(f.Index) }})
	return c
}

// executionContext also sees worker and workers.
func (u *unit) executionContext(site string) eval.Context {
	c := u.rowContext(site)
	u.predefine(c, "worker", eval.Expr{Eval: func(f *eval.Frame) value.Value { return value.OfInt(f.Worker) }})
	u.predefine(c, "workers", eval.Expr{Eval: func(f *eval.Frame) value.Value { return value.OfInt(f.Workers) }})
	return c
}

// Names implements eval.Globals.
func (u *unit) Names() []string {
	names := slices.Collect(maps.Keys(u.generators))
	for name, w := range u.workloads {
		if w.KindName() == spec.KindDiscover {
			names = append(names, name)
		}
	}
	return names
}

// constant evaluates something that must be known before the run. It returns false if the key is
// absent or wrong.
func (u *unit) constant(source *spec.Node, read func(*eval.Frame, value.Value)) bool {
	if source == nil {
		return false
	}
	before := u.problems.Count()
	e := u.value(u.context("constant"), "", source)
	if u.problems.Count() > before {
		return false
	}
	if !e.Pure {
		u.problems.Add(source.Pos, "this must be known before the run").WithHint("it can use vars, but not random values, generators or facts")
		return false
	}
	var f eval.Frame
	read(&f, e.Eval(&f))
	return u.context("").Report(&f, source.Pos)
}

func (u *unit) integer(source spec.Formula, fallback, lo, hi int64) int64 {
	var n int64
	if !u.constant(source.Node, func(f *eval.Frame, v value.Value) {
		if n = f.Whole(source.Pos, v); n < lo && hi == math.MaxInt64 {
			f.Fail(source.Pos, "this must be at least %d, not %d", lo, n)
		} else if n < lo || n > hi {
			f.Fail(source.Pos, "this must be from %d to %d, not %d", lo, hi, n)
		}
	}) {
		return fallback
	}
	return n
}

func (u *unit) number(source spec.Formula, fallback, highest float64) float64 {
	var n float64
	if !u.constant(source.Node, func(f *eval.Frame, v value.Value) {
		if n = v.Float(); !v.IsNumber() || n < 0 || n > highest || math.IsNaN(n) {
			f.Fail(source.Pos, "expected a number from 0 to %.0f, not %s", highest, v)
		}
	}) {
		return fallback
	}
	return n
}

// MaxDuration leaves room to add durations without overflow.
const MaxDuration = 10 * 365 * 24 * time.Hour

func (u *unit) duration(source spec.Formula, fallback time.Duration) time.Duration {
	var d time.Duration
	if !u.constant(source.Node, func(f *eval.Frame, v value.Value) { d = f.Duration(source.Pos, v) }) {
		return fallback
	}
	return min(d, MaxDuration)
}

// boolean also takes YAML 1.1's yes, no, on and off.
func (u *unit) boolean(source spec.Formula) (holds bool) {
	if _, isVar := u.vars[source.Or("")]; source.IsString() && !isVar {
		if word, err := value.Convert(source.Literal, value.Bool, nil); err == nil {
			return word.Bool()
		}
	}
	u.constant(source.Node, func(f *eval.Frame, v value.Value) {
		converted, err := value.Convert(v, value.Bool, nil)
		holds = f.Check(source.Pos, converted, err).Bool()
	})
	return holds
}
