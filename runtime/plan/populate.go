package plan

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"loadstone/generators"
	"loadstone/runtime/eval"
	"loadstone/spec"
	"loadstone/spec/value"
)

// Populate computes any row of a table from its index.
type Populate struct {
	Name, Table string
	Columns     []string
	// Definition is a hash of all that the rows depend on, other than how many there are.
	Definition string
	Parent     *Populate
	// Siblings are the spec's other populates of the same table.
	Siblings []string

	// count is the number of rows or, with a parent, the fixed number for each of its rows.
	count int64
	// children replaces count where it differs from parent to parent.
	children eval.Func
	pos      spec.Pos

	key      uint64
	layout   *eval.Layout
	state    *loadState
	bindings []eval.Binding
	// needs has, for each binding, the earlier ones that it reads.
	needs [][]int
	// reads gives each binding's value once it has run, and columns picks from them.
	reads   []eval.Expr
	columns []eval.Func
	// place is where a child's parent and number are kept in a frame.
	place childPlace
}

// loadState is shared by every compilation of one populate.
type loadState struct {
	instant atomic.Int64
	// firstChildren has the index of the first child of every checkpointStride-th parent.
	firstChildren atomic.Pointer[[]int64]
	extending     sync.Mutex
	rows          atomic.Pointer[int64]
}

// Instant is what now() means in this load, in microseconds.
func (p *Populate) Instant() int64 { return p.state.instant.Load() }

// SetInstant makes now() mean what it meant when the load first ran.
func (p *Populate) SetInstant(micros int64) { p.state.instant.Store(micros) }

func (p *Populate) root() *Populate {
	for p.Parent != nil {
		p = p.Parent
	}
	return p
}

func (u *unit) populateNamed(name *spec.Node) *spec.Workload {
	w := u.workloadNamed(name)
	if w != nil && w.KindName() != spec.KindPopulate {
		u.problems.Add(name.Pos, "%s is a %s, not a populate", name.Text, w.KindName())
		return nil
	}
	return w
}

// populate compiles a populate into this unit's frame, once.
func (u *unit) populate(user eval.Context, w *spec.Workload, pos spec.Pos) *Populate {
	name := w.Name.Text
	p := u.populates[name]
	if p == nil {
		p = &Populate{Name: name, pos: w.Count.Pos, key: generators.Mix(u.options.Seed, generators.Salt(name)), layout: u.env.Layout, state: &loadState{}, count: 1}
		user, ok := user.Expand("populate "+name, pos)
		if !ok {
			return p
		}
		c := u.rowContext(name).Nested()
		c.Expanding, c.Uses = user.Expanding, &eval.Uses{Source: []string{name, strconv.FormatUint(u.options.Seed, 10)}}
		wasInData := u.inData
		u.inData = true
		u.compilePopulate(c, p, w)
		u.inData, u.populates[name] = wasInData, p
	}
	user.Note(p.Definition)
	return p
}

func (u *unit) compilePopulate(c eval.Context, p *Populate, w *spec.Workload) {
	p.Table = u.fixedText(u.context("table"), w.Table)
	for _, other := range u.spec.Workloads {
		if other.Table.Or("") == w.Table.Text && other.Name.Text != p.Name {
			p.Siblings = append(p.Siblings, other.Name.Text)
		}
	}
	if w.Parent.Given() {
		u.compileChildren(c, p, w)
	} else {
		p.count = u.integer(spec.Formula(w.Count), 1, 0, math.MaxInt64)
	}
	for i, entry := range slices.Concat(w.Let, w.Columns) {
		from := len(c.Uses.Slots)
		p.bindings = append(p.bindings, u.bindAll(c, []spec.Entry[spec.Value]{entry}, false)...)
		var needs []int
		for earlier, binding := range p.bindings[:i] {
			if slices.Contains(c.Uses.Slots[from:], binding.Slot) {
				needs = append(append(needs, p.needs[earlier]...), earlier)
			}
		}
		slices.Sort(needs)
		read, _ := c.Scope.Find(entry.Key.Text)
		if p.needs, p.reads = append(p.needs, slices.Compact(needs)), append(p.reads, read.Expr); i >= len(w.Let) {
			p.Columns, p.columns = append(p.Columns, entry.Key.Text), append(p.columns, read.Expr.Eval)
		}
	}
	if len(p.Columns) == 0 {
		u.problems.Add(w.Pos, "a populate needs columns")
	}
	p.Definition = digest(c.Uses.Source)
	key := p.Definition + strconv.FormatInt(p.root().count, 10)
	if u.loads[key] == nil {
		u.loads[key] = p.state
		p.state.instant.Store(u.now)
	}
	p.state = u.loads[key]
	u.tryRows(p, w)
}

// tryRows makes the first and last rows, to find before any load what would stop it.
func (u *unit) tryRows(p *Populate, w *spec.Workload) {
	if u.problems.Err() != nil || p.varies() || slices.ContainsFunc(slices.Collect(maps.Values(u.populates)), (*Populate).varies) {
		return
	}
	f := p.layout.NewFrame()
	rows, err := p.Rows()
	if f.Check(p.pos, value.Value{}, err); rows > 0 {
		p.Row(f, 0, nil)
		p.Row(f, rows-1, nil)
	}
	if f.Err != nil {
		u.problems.Add(w.Name.Pos, "%s cannot make its rows", p.Name).WithHint("%s", f.Err.Message)
	}
}

// enter sets the frame to one row.
func (p *Populate) enter(f *eval.Frame, index int64) {
	if p.Parent != nil {
		p.locate(f, index)
	}
	f.Moment = eval.Moment{Index: index, Position: index, Stream: generators.Mix(p.key, uint64(index)), Instant: p.Instant()}
}

// Row appends the columns of one row. It resets the frame's arena, and a failure is in f.Err.
func (p *Populate) Row(f *eval.Frame, index int64, row []value.Value) []value.Value {
	f.Arena.Reset()
	p.enter(f, index)
	f.Run(p.bindings)
	for _, read := range p.columns {
		row = append(row, read(f))
	}
	return row
}

// row returns the expression for the row at an index. A field computes only what it needs.
func (p *Populate) row(index eval.Func) eval.Expr {
	at := func(bindings []eval.Binding, read eval.Func) eval.Func {
		return func(f *eval.Frame) value.Value {
			i, outer := index(f), f.Moment
			if i.IsNull() {
				return i
			} else if i.Int() < 0 {
				return f.Fail(p.pos, "%s has no row %d", p.Name, i.Int())
			}
			p.enter(f, i.Int())
			f.Run(bindings)
			v := read(f)
			f.Moment = outer
			return v
		}
	}
	fields := &eval.Fields{Handle: index, From: p.row}
	for _, binding := range p.bindings {
		fields.Names = append(fields.Names, binding.Name)
	}
	fields.Get = func(_ eval.Context, name string, _ spec.Pos) (eval.Expr, bool) {
		for i, binding := range slices.Backward(p.bindings) {
			if binding.Name == name {
				var needed []eval.Binding
				for _, earlier := range p.needs[i] {
					needed = append(needed, p.bindings[earlier])
				}
				needed = append(needed, binding)
				return p.reads[i].Within(func(read eval.Func) eval.Func { return at(needed, read) }), true
			}
		}
		switch {
		case name == "index":
			return eval.Expr{Eval: index}, true
		case name == "child" && p.Parent != nil:
			return eval.Expr{Eval: at(nil, eval.Slot(p.place.child).Eval)}, true
		case name == "parent" && p.Parent != nil:
			return p.Parent.row(at(nil, eval.Slot(p.place.parent).Eval)), true
		}
		return eval.Expr{}, false
	}
	return eval.Expr{Fields: fields, Eval: at(p.bindings, func(f *eval.Frame) value.Value {
		values := f.Arena.Values(len(p.columns))
		for i, read := range p.columns {
			values[i] = read(f)
		}
		return f.Arena.Record(p.Columns, values)
	})}
}

// ChunkRows sizes a populate's chunks from a sample of its rows, so that wide rows make no huge
// transactions.
func (e *Entry) ChunkRows(rows int64) int64 {
	const sampled, chunkBytes = 16, 4 << 20
	mostRows := int64(20_000)
	if e.Target.Engine.NoTransactions {
		mostRows = 2000 // each row is a request of its own
	}
	f, size := e.Layout.NewFrame(), 1
	var row []value.Value
	for i := range min(rows, sampled) {
		row = e.Populate.Row(f, i, row[:0])
		for _, v := range row {
			size += len(v.String()) + 1
		}
	}
	return min(max(chunkBytes*min(rows, sampled)/int64(size), 1), mostRows)
}
