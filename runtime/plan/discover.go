package plan

import (
	"slices"
	"sync/atomic"
	"time"

	"loadstone/runtime/eval"
	"loadstone/spec"
	"loadstone/spec/value"
)

// Discovery is what a discover workload publishes.
type Discovery struct {
	// Refresh is zero for never, unless EachRound is set.
	Refresh   time.Duration
	EachRound bool

	names  []string
	values []eval.Func
	latest atomic.Pointer[value.Value]
	shared *factState
}

// factState is the last record that a discover published on any target, for metrics.
type factState struct {
	names  []string
	latest atomic.Pointer[value.Value]
}

// FactUse puts a discovery's record into a slot of the frames that read it.
type FactUse struct {
	Entry *Entry
	Slot  int
}

// Publish takes the facts from the frame in which the discovery's steps have just run.
func (d *Discovery) Publish(f *eval.Frame) value.Value {
	values := make([]value.Value, len(d.values))
	for i, read := range d.values {
		values[i] = read(f).Clone()
	}
	record := value.OfRecord(&value.Fields{Names: d.names, Values: values})
	d.latest.Store(&record)
	d.shared.latest.Store(&record)
	return record
}

// Published reports whether the discovery has run.
func (d *Discovery) Published() bool { return d.latest.Load() != nil }

// LoadFacts gives a frame the latest facts, so that one execution sees one state.
func (e *Entry) LoadFacts(f *eval.Frame) {
	for _, use := range e.Facts {
		if record := use.Entry.Discovery.latest.Load(); record != nil {
			f.Slots[use.Slot] = *record
		}
	}
}

func (u *unit) compileDiscovery(c eval.Context, p *Program) *Discovery {
	w := p.Source
	d := &Discovery{EachRound: spec.Word(w.Refresh.Or("")) == "round"}
	if v, isVar := u.vars[w.Refresh.Or("")]; isVar && v.Text() == "round" {
		d.EachRound = true
	} else if !d.EachRound {
		d.Refresh = u.duration(w.Refresh, 0)
	}
	p.Tx.ReadOnly, p.Retries = !u.options.AllowWrites, defaultRetries
	p.Steps = (&stepBuilder{unit: u, program: p, autocommit: true}).steps(c, w.Transaction)
	for _, step := range w.Transaction {
		for _, let := range step.Let {
			d.add(c, let.Key.Text)
		}
		if step.ResultName.Given() {
			d.add(c, step.ResultName.Text)
		}
	}
	if u.compiler.facts[w.Name.Text] == nil {
		u.compiler.facts[w.Name.Text] = &factState{names: d.names}
	}
	d.shared = u.compiler.facts[w.Name.Text]
	return d
}

func (d *Discovery) add(c eval.Context, name string) {
	found, defined := c.Scope.Find(name)
	if !defined || slices.Contains(d.names, name) {
		return
	}
	read := found.Expr.Eval
	if use := found.Result; use != nil {
		use.AllRows = true
		read = func(f *eval.Frame) value.Value { return resultRecord(&f.Results[use.Place], &f.Arena) }
	}
	d.names, d.values = append(d.names, name), append(d.values, read)
}

// resultRecord has row_count and, if there is one row to read, its columns. Otherwise it has rows.
func resultRecord(r *eval.Result, arena *value.Arena) value.Value {
	if !r.Ran {
		return value.Value{}
	}
	rows := r.List(arena)
	names, values := []string{"row_count", "rows"}, []value.Value{value.OfInt(r.RowCount), rows}
	if items := rows.Items(); len(items) == 1 || len(items) > 1 && r.Picked >= 0 {
		row := items[max(r.Picked, 0)]
		names, values = append(names, row.Names()...), append(values, row.Items()...)
	}
	return arena.Record(names, values)
}

// factsOf returns the expression for a discover's name. It runs on its own target, or else on
// that of the workload which uses it.
func (u *unit) factsOf(w *spec.Workload, pos spec.Pos) eval.Expr {
	if u.inData {
		u.problems.Add(pos, "a populate cannot use discovered facts: its rows must follow from the seed and vars alone")
		return eval.Invalid()
	}
	if slices.Contains(u.discovering, w.Name.Text) {
		u.problems.Add(pos, "%s needs its own facts", w.Name.Text)
		return eval.Invalid()
	}
	target := u.targetNamed(w.Target, u.target, u.selected)
	key := w.Name.Text + "\x00" + target.Name
	if u.discoveries[key] == nil {
		u.discovering = append(u.discovering, w.Name.Text)
		u.discoveries[key] = u.newUnit(target).entry(w, spec.PhaseEntry{}, false)
		u.discovering = u.discovering[:len(u.discovering)-1]
	}
	entry := u.discoveries[key]
	i := slices.IndexFunc(u.facts, func(use FactUse) bool { return use.Entry == entry })
	if i < 0 {
		i, u.facts = len(u.facts), append(u.facts, FactUse{entry, u.env.Layout.Slot()})
	}
	return recordFields(entry.Discovery.names, eval.Slot(u.facts[i].Slot).Eval)
}

// recordFields is a record whose names are known while compiling. It is Null until discovered.
func recordFields(names []string, record eval.Func) eval.Expr {
	get := func(_ eval.Context, name string, _ spec.Pos) (eval.Expr, bool) {
		i := slices.Index(names, name)
		return eval.Expr{Eval: func(f *eval.Frame) value.Value {
			if values := record(f).Items(); values != nil {
				return values[i]
			}
			return value.Value{}
		}}, i >= 0
	}
	return eval.Expr{Eval: record, Fields: &eval.Fields{Names: names, Get: get}}
}
