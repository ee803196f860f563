package eval

import (
	"maps"
	"slices"
	"strings"

	"github.com/expr-lang/expr/parser"

	"loadstone/generators"
	"loadstone/spec"
	"loadstone/spec/value"
)

// Func computes a value.
type Func func(*Frame) value.Value

// Expr is a compiled expression.
type Expr struct {
	Eval Func
	// Pure means that it needs nothing from the frame, so it can be evaluated while compiling.
	Pure bool
	// Fields, if set, resolves x.name while compiling, so that nothing is looked up or computed
	// for the fields that go unused.
	Fields *Fields
}

// Fields are the parts of a value whose shape is known while compiling.
type Fields struct {
	// Names are offered when a name is misspelt.
	Names []string
	Get   func(c Context, name string, pos spec.Pos) (Expr, bool)
	// Handle, if set, is a small value that stands for the whole, and From rebuilds the
	// expression from one that gives the handle back.
	Handle Func
	From   func(handle Func) Expr
}

// Constant returns an expression that always gives v.
func Constant(v value.Value) Expr {
	return Expr{Pure: true, Eval: func(*Frame) value.Value { return v }}
}

// invalid stands in after a reported problem. It is not pure, so it causes no further reports.
var invalid = Expr{Eval: func(*Frame) value.Value { return value.Value{} }}

// Invalid returns the stand-in for an expression whose problem has been reported.
func Invalid() Expr { return invalid }

// Slot returns an expression that reads a slot.
func Slot(slot int) Expr { return Expr{Eval: func(f *Frame) value.Value { return f.Slots[slot] }} }

// Name is something in scope.
type Name struct {
	Expr Expr
	// Slot is where its value is kept, or -1.
	Slot int
	// Assignable marks a param or let, which a later let may change.
	Assignable bool
	// Result is set for a statement's result.
	Result *ResultUse
}

// Scope holds names, and falls back on the scope around it.
type Scope struct {
	outer *Scope
	names map[string]Name
}

// Find returns the innermost meaning of a name.
func (s *Scope) Find(name string) (Name, bool) {
	for ; s != nil; s = s.outer {
		if found, ok := s.names[name]; ok {
			return found, true
		}
	}
	return Name{}, false
}

// Define adds a name.
func (s *Scope) Define(name string, meaning Name) { s.names[name] = meaning }

// Globals resolves the names that a spec declares outside any workload, other than vars.
type Globals interface {
	// Bare is the name by itself: a generator's data value, or discovered facts.
	Bare(c Context, name string, pos spec.Pos) (Expr, bool)
	// Drawn is draw(name), and Indexed is name in at(name, i).
	Drawn(c Context, name string, pos spec.Pos) (Expr, bool)
	Indexed(c Context, name string, pos spec.Pos) (Expr, bool)
	// NextIndex is next_index(workload).
	NextIndex(c Context, workload string, pos spec.Pos) (Expr, bool)
	Names() []string
}

// Env is what all the expressions of one worker share.
type Env struct {
	Problems  *spec.Problems
	Layout    *Layout
	Vars      map[string]value.Value
	Functions map[string]spec.Function
	Globals   Globals
	nodes     int
	// parsed spares parsing a function again for each call.
	parsed map[*spec.Node]*parser.Tree
}

// Uses records what compiled expressions depend on.
type Uses struct {
	Slots   []int
	Results []int
	// Source is every text and var that went into them, for telling whether a definition changed.
	Source []string
}

// Context is where an expression stands. It is passed by value, and changed on the way down.
type Context struct {
	*Env
	Scope *Scope
	Uses  *Uses
	// VarsFirst keeps a workload's own names from changing what a named generator means.
	VarsFirst bool
	// Expanding lists the functions and generators being compiled, to catch a cycle.
	Expanding []string
	site      *site
}

type site struct{ salt, count uint64 }

// Nested returns the context with a new scope inside the present one.
func (c Context) Nested() Context {
	c.Scope = &Scope{c.Scope, map[string]Name{}}
	return c
}

// Named returns the context for the value or step of that name. Call sites are numbered within a
// name, so that changing one column leaves the others' data as it was.
func (c Context) Named(name string) Context {
	salt := generators.Salt(name)
	if c.site != nil {
		salt = generators.Mix(c.site.salt, salt)
	}
	c.site = &site{salt: salt}
	return c
}

// Rooted is Named, regardless of where the context stands.
func (c Context) Rooted(name string) Context {
	c.site = nil
	return c.Named(name)
}

// NewSite numbers a place that draws random values.
func (c Context) NewSite() uint64 {
	c.site.count++
	return generators.Mix(c.site.salt, c.site.count)
}

// Note adds to the definition's source.
func (c Context) Note(text string) { c.Uses.Source = append(c.Uses.Source, text) }

// maxNodes bounds one worker's expressions, with functions and generators expanded.
const maxNodes = 1_000_000

// Expand enters a function or generator. It reports a cycle or a passed limit, and returns false.
func (c Context) Expand(name string, pos spec.Pos) (Context, bool) {
	if slices.Contains(c.Expanding, name) {
		c.Problems.Add(pos, "%s refers to itself: %s", name, strings.Join(append(slices.Clone(c.Expanding), name), " -> "))
		return c, false
	}
	if c.nodes += 40; c.nodes > maxNodes || len(c.Expanding) > 100 {
		c.Problems.Add(spec.Pos{File: pos.File}, "with functions and generators expanded, a workload passes the limit of %d terms or 100 levels", maxNodes)
		return c, false
	}
	c.Expanding = append(slices.Clip(c.Expanding), name)
	return c, true
}

// Binding computes a value into a slot.
type Binding struct {
	Name string
	Slot int
	Eval Func
}

// Bind gives a value a name in the present scope.
func (c Context) Bind(name string, e Expr, assignable bool) Binding {
	slot := c.Layout.Slot()
	binding, read := Binding{name, slot, e.Eval}, Slot(slot)
	if e.Fields != nil && e.Fields.Handle != nil {
		binding.Eval, read, assignable = e.Fields.Handle, e.Fields.From(read.Eval), false
	}
	c.Scope.Define(name, Name{Expr: read, Slot: slot, Assignable: assignable})
	return binding
}

// Run evaluates bindings in order.
func (f *Frame) Run(bindings []Binding) {
	for i := range bindings {
		f.Slots[bindings[i].Slot] = bindings[i].Eval(f)
	}
}

// Lookup resolves a name: earlier values, then vars, then generators and facts.
func (c Context) Lookup(name string, pos spec.Pos) (Expr, bool) {
	variable, isVar := c.Vars[name]
	if found, ok := c.Scope.Find(name); ok && (!isVar || !c.VarsFirst || found.Slot < 0) {
		if found.Slot >= 0 {
			c.Uses.Slots = append(c.Uses.Slots, found.Slot)
		}
		if found.Result != nil {
			c.Uses.Results = append(c.Uses.Results, found.Result.Place)
		}
		return found.Expr, true
	}
	if isVar {
		c.Note(string(variable.AppendJSON([]byte(name + "="))))
		return Constant(variable), true
	}
	return c.Globals.Bare(c, name, pos)
}

// Visible lists the names that Lookup knows.
func (c Context) Visible() []string {
	names := slices.AppendSeq(c.Globals.Names(), maps.Keys(c.Vars))
	for s := c.Scope; s != nil; s = s.outer {
		names = slices.AppendSeq(names, maps.Keys(s.names))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Fold evaluates a pure expression now. One that fails is left as it is, since it may stand in a
// branch that is never taken.
func (c Context) Fold(e Expr) Expr {
	if e.Pure {
		var f Frame
		if v := e.Eval(&f); f.Err == nil {
			return Constant(v)
		}
	}
	return e
}

// Report adds a frame's failure to the problems, and returns whether there was none.
func (c Context) Report(f *Frame, pos spec.Pos) bool {
	if f.Err != nil {
		message := f.Err.Message
		if pos.File != nil && strings.HasPrefix(message, pos.File.Name+":") {
			_, message, _ = strings.Cut(message[len(pos.File.Name):], ": ")
		}
		c.Problems.Add(pos, "%s", message)
	}
	return f.Err == nil
}
