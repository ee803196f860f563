package plan

import (
	"strings"

	"loadstone/drivers"
	"loadstone/runtime/eval"
	"loadstone/spec"
	"loadstone/spec/value"
)

const defaultRetries = 10

// compileProgram fills in a transaction or a query.
func (u *unit) compileProgram(c eval.Context, p *Program) {
	w := p.Source
	c, u.sqloadStream = c.Nested(), u.env.Layout.Stream()
	p.Params = u.bindAll(c.Named("params"), w.Params, true)
	p.Retries = int(u.integer(w.Retries, defaultRetries, 0, 1_000_000))
	p.LatencyThresh = u.duration(w.LatencyThresh, 0)
	if w.Consistency.Given() || w.SerialConsistency.Given() {
		p.Consistency = &drivers.Consistency{Level: strings.ToUpper(w.Consistency.Or("")), Serial: strings.ToUpper(w.SerialConsistency.Or(""))}
	}
	b := &stepBuilder{unit: u, program: p, prepares: !u.options.NoPrepare}
	defer u.readThePast(p)
	if p.Kind == spec.KindQuery {
		p.Tx.ReadOnly = !u.options.AllowWrites
		p.Steps = b.steps(c, []spec.Step{{Pos: w.Query.Pos, Query: w.Query}})
		if len(p.Steps) == 0 && p.Skipped == "" {
			p.Skipped = "its query is skipped on " + u.target.Engine.Name
		}
		b.prepares = false
		p.Before, p.After = b.steps(c.Named("before"), asSteps(w.Before)), b.steps(c.Named("after"), asSteps(w.After))
		return
	}
	b.autocommit = u.boolean(w.RunWithoutTx)
	p.Steps = b.steps(c, w.Transaction)
	p.Tx.Isolation = strings.ToUpper(strings.ReplaceAll(w.Isolation.Or(""), "_", " "))
	p.Tx.ReadOnly = u.boolean(w.ReadOnly)
	lone := len(p.Steps) == 1 && p.Steps[0].Query != nil && p.Tx.Isolation == "" && !u.boolean(w.ExplicitTx)
	if p.Transactional = !b.autocommit && !lone && !u.target.Engine.NoTransactions; b.autocommit && w.Isolation.Given() {
		u.problems.Add(w.Isolation.Pos, "isolation needs a transaction, and run_without_tx has none")
	}
	p.Pipeline = u.boolean(w.Pipeline) && p.Transactional
	if len(w.Transaction) == 0 {
		u.problems.Add(w.Pos, "the transaction has no steps")
	} else if len(p.Steps) == 0 && p.Skipped == "" {
		p.Skipped = "all its steps are skipped on " + u.target.Engine.Name
	}
}

// readThePast applies as_of, which may be written with or without a minus.
func (u *unit) readThePast(p *Program) {
	source := p.Source.AsOf
	u.constant(source.Node, func(f *eval.Frame, v value.Value) {
		p.Tx.AsOf = f.Duration(source.Pos, value.OfString(strings.TrimPrefix(v.String(), "-")))
	})
	if p.Tx.AsOf == 0 {
		return
	}
	if p.Transactional, p.Tx.ReadOnly = true, true; !u.target.Engine.ReadsThePast {
		p.Skipped = u.target.Engine.Name + " has no as_of"
	}
}

func asSteps(statements []spec.Statement) (steps []spec.Step) {
	for _, statement := range statements {
		steps = append(steps, spec.Step{Pos: statement.Pos, Query: statement})
	}
	return steps
}

func (u *unit) compileScript(c eval.Context, p *Program) {
	w := p.Source
	steps := w.Statements
	if w.File.Given() == (len(steps) > 0) {
		u.problems.Add(w.Pos, "a script needs either statements or file")
		return
	}
	if w.File.Given() {
		text, err := w.File.ReadNamed()
		if err != nil {
			u.problems.Add(w.File.Pos, "%v", err)
			return
		}
		steps = asSteps([]spec.Statement{{Node: text}})
	}
	p.Retries = defaultRetries
	p.Steps = (&stepBuilder{unit: u, program: p, autocommit: true, splits: true}).steps(c, steps)
}
