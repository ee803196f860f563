package plan

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"loadstone/drivers"
	"loadstone/runtime/eval"
	"loadstone/spec"
	"loadstone/spec/sqltext"
	"loadstone/spec/value"
)

// Step is one action. Exactly one of the fields from Query on is set.
type Step struct {
	Pos spec.Pos
	// When is nil for a step that always runs.
	When     eval.Func
	WhenText string
	// WhenUses and Uses tell what the condition and the action read, and so what a pipeline must
	// have delivered first.
	WhenUses, Uses eval.Uses
	// Defines lists the slots of the names that the step introduces. They are Null if it is left out.
	Defines []int

	Query    *Query
	Let      []eval.Binding
	Loop     *Loop
	Group    []*Step
	Check    *Check
	Rollback bool
	Sleep    eval.Func
	Load     *Load
	Command  []eval.Func
}

// Query runs a statement.
type Query struct {
	*Statement
	// Result is nil when the step has no result_name. Introduces marks the first step of that name.
	Result     *eval.ResultUse
	Introduces bool
	Pick       string
	PickSite   uint64
	NumRows    eval.Func
	Tolerate   []string
	// Batch, if set, holds the steps whose statements make up this one.
	Batch     []*Step
	BatchType string
}

// Tolerates reports whether the step passes over an error.
func (q *Query) Tolerates(err *drivers.Error) bool {
	return slices.Contains(q.Tolerate, string(err.Class)) || slices.Contains(q.Tolerate, err.Code)
}

// Loop runs steps for each item of a list.
type Loop struct {
	Items eval.Func
	Slot  int
	Site  uint64
	Steps []*Step
}

// What a check does when it does not hold.
const (
	ElseFail     = "fail"
	ElseRetry    = "retry"
	ElseRollback = "rollback"
)

// Check is an expression that must hold.
type Check struct {
	Holds eval.Func
	Text  string
	Else  string
}

// Load inserts generated rows in bulk.
type Load struct {
	*Statement
	Table   string
	Columns []string
	Count   eval.Func
	Site    uint64
	// Bindings make one row from the number in ChildSlot, and Values reads its columns.
	ChildSlot int
	Bindings  []eval.Binding
	Values    []eval.Func
}

type stepBuilder struct {
	*unit
	program *Program
	// splits lets one text hold several statements.
	autocommit, prepares, splits, inBatch bool
	// unreachable is above zero under a `when` that is always false. Such steps are still checked,
	// but ask nothing of the server.
	unreachable int
}

func (b *stepBuilder) steps(c eval.Context, sources []spec.Step) (steps []*Step) {
	for i, source := range sources {
		if b.checkKeys(source) {
			steps = append(steps, b.step(c.Named(fmt.Sprint("step", i)), source)...)
		}
	}
	return steps
}

func (b *stepBuilder) checkKeys(s spec.Step) bool {
	var actions []string
	for _, key := range []struct {
		name  string
		given bool
	}{
		{"query", s.Query.Given()}, {"let", s.Let != nil}, {"do", s.Do != nil || s.ForEach.Given()}, {"check", s.Check.Given()},
		{"rollback", s.Rollback.Given()}, {"sleep", s.Sleep.Given()}, {"load", s.Load != nil}, {"command", s.Command != nil},
		{"batch", s.Batch != nil},
	} {
		if key.given {
			actions = append(actions, key.name)
		}
	}
	switch {
	case len(actions) == 0:
		b.problems.Add(s.Pos, "a step needs one of query, let, for_each, do, check, rollback, sleep, load, batch and command")
	case len(actions) > 1:
		b.problems.Add(s.Pos, "a step does one thing, and this has %s", strings.Join(actions, " and ")).WithHint(`start each step with "- "`)
	case b.inBatch && (s.ResultName.Given() || s.NumRows.Given() || s.Tolerate != nil || !slices.Contains([]string{"query", "let", "do"}, actions[0])):
		b.problems.Add(s.Pos, "a batch holds plain writes, lets and loops").WithHint("give result_name or tolerate to the batch itself")
	case s.BatchType.Given() && s.Batch == nil:
		b.problems.Add(s.BatchType.Pos, "batch_type goes with batch")
	case !s.Query.Given() && s.Batch == nil && (s.ResultName.Given() || s.NumRows.Given() || s.Pick.Given() || s.Tolerate != nil):
		b.problems.Add(s.Pos, "result_name, num_rows, pick and tolerate go with query")
	case s.Else.Given() && !s.Check.Given():
		b.problems.Add(s.Else.Pos, "else goes with check")
	case s.ForEach.Given() && s.Do == nil, s.As.Given() && !s.ForEach.Given():
		b.problems.Add(s.Pos, "a loop has for_each, as and do")
	case b.autocommit && (s.Rollback.Given() || s.Else.Or("") == ElseRollback):
		b.problems.Add(s.Pos, "without a transaction there is nothing to roll back")
	default:
		if b.target.Engine.NoTransactions && (s.Rollback.Given() || s.Else.Or("") == ElseRollback) {
			b.program.Skipped = b.target.Engine.Name + " cannot roll back"
		}
		return true
	}
	return false
}

// tracked compiles with its uses recorded apart, and also in the whole.
func tracked(c eval.Context, uses *eval.Uses, compile func(eval.Context)) {
	outer := c.Uses
	c.Uses = uses
	compile(c)
	outer.Source, uses.Source = append(outer.Source, uses.Source...), nil
}

// step returns no step for one that is skipped, and several for a script's text.
func (b *stepBuilder) step(c eval.Context, source spec.Step) []*Step {
	step := &Step{Pos: source.Pos, WhenText: source.When.Or("")}
	if source.When.Given() {
		var when eval.Expr
		tracked(c, &step.WhenUses, func(c eval.Context) { when = c.Compile(source.When.Node) })
		if !when.Pure {
			step.When = when.Eval
		} else if !b.boolean(spec.Formula{Node: literal(when, source.When.Pos)}) {
			step.When = eval.Constant(value.OfBool(false)).Eval
			b.unreachable++
			defer func() { b.unreachable-- }()
		}
	}
	if source.Batch != nil && !b.target.Engine.NoTransactions {
		if source.Do = source.Batch; source.ResultName.Given() || source.Tolerate != nil {
			b.program.Skipped = "a batch has no outcome of its own on " + b.target.Engine.Name
			return b.queries(c, step, source)
		}
	} else if source.Query.Given() || source.Batch != nil {
		return b.queries(c, step, source)
	}
	tracked(c, &step.Uses, func(c eval.Context) { b.action(c, step, source) })
	return []*Step{step}
}

func literal(pure eval.Expr, pos spec.Pos) *spec.Node {
	v := pure.Eval(&eval.Frame{})
	return spec.NewLiteral(v, pos)
}

func (b *stepBuilder) action(c eval.Context, step *Step, source spec.Step) {
	switch {
	case source.Let != nil:
		b.let(c, step, source.Let)
	case source.ForEach.Given():
		step.Loop = &Loop{Items: b.value(c, source.As.Or("item"), source.ForEach.Node).Eval, Site: c.NewSite()}
		c = c.Nested()
		step.Loop.Slot = c.Bind(source.As.Or("item"), eval.Invalid(), false).Slot
		step.Loop.Steps = b.steps(c, source.Do)
	case source.Do != nil:
		step.Group = b.steps(c.Nested(), source.Do)
	case source.Check.Given():
		step.Check = &Check{c.Compile(source.Check.Node).Eval, source.Check.Text, source.Else.Or(ElseFail)}
	case source.Rollback.Given():
		step.Rollback = b.boolean(source.Rollback)
	case source.Sleep.Given():
		pause := c.Compile(source.Sleep.Node)
		if step.Sleep, b.program.Sleeps = pause.Eval, true; pause.Pure {
			b.duration(spec.Formula{Node: literal(pause, source.Sleep.Pos)}, 0)
		}
	case source.Load != nil:
		step.Load = b.load(c, source.Load)
	default:
		b.program.Commands = b.program.Commands || b.unreachable == 0
		for _, argument := range source.Command {
			step.Command = append(step.Command, b.plainText(c, argument.Node).Eval)
		}
	}
}

func (b *stepBuilder) let(c eval.Context, step *Step, values []spec.Entry[spec.Value]) {
	for _, entry := range values {
		name := entry.Key.Text
		e := b.value(c.Named(name), name, entry.Value.Node)
		switch existing, found := c.Scope.Find(name); {
		case found && existing.Assignable:
			step.Let = append(step.Let, eval.Binding{Name: name, Slot: existing.Slot, Eval: e.Eval})
		case found && (existing.Slot >= 0 || existing.Result != nil):
			b.problems.Add(entry.Key.Pos, "%s cannot be assigned: it is a worker param, a loop's item, a row or a result", name)
		default:
			step.Let = append(step.Let, c.Bind(name, e, true))
			step.Defines = append(step.Defines, step.Let[len(step.Let)-1].Slot)
		}
	}
}

var errorCode = regexp.MustCompile(`^[0-9A-Z]*[0-9][0-9A-Z]*$`)

func (b *stepBuilder) queries(c eval.Context, pattern *Step, source spec.Step) (steps []*Step) {
	query := Query{Pick: source.Pick.Or(""), PickSite: c.NewSite()}
	var classes []string
	for _, class := range drivers.Classes {
		classes = append(classes, string(class))
	}
	for _, tolerated := range source.Tolerate {
		if query.Tolerate = append(query.Tolerate, tolerated.Text, spec.Word(tolerated.Text)); !slices.Contains(classes, spec.Word(tolerated.Text)) && !errorCode.MatchString(tolerated.Text) {
			b.problems.Add(tolerated.Pos, "%q is neither an error class nor a server's code", tolerated.Text).Suggest(tolerated.Text, classes)
		}
	}
	var texts []*spec.Node
	if source.Batch == nil {
		texts = b.statementTexts(source.Query)
	} else {
		query.BatchType, b.inBatch = source.BatchType.Or("logged"), true
		query.Batch, b.inBatch = b.steps(c.Nested(), source.Batch), false
		query.Statement = b.register(&Statement{Label: query.BatchType + " batch", Pos: source.Pos, Effect: sqltext.Effect{Writes: true}})
		pattern.Query, steps = &query, []*Step{pattern}
	}
	for _, text := range texts {
		step, each := *pattern, query
		tracked(c, &step.Uses, func(c eval.Context) {
			if each.Statement = b.statement(c, text); source.NumRows.Given() {
				each.NumRows, each.ExpectsCount = c.Compile(source.NumRows.Node).Eval, true
			}
		})
		step.Query = &each
		steps = append(steps, &step)
	}
	if name := source.ResultName; name.Given() {
		existing, found := c.Scope.Find(name.Text)
		if query.Result, query.Introduces = existing.Result, existing.Result == nil; query.Introduces {
			if found && existing.Slot >= 0 {
				b.problems.Add(name.Pos, "%s already names a value", name.Text)
			}
			query.Result = c.DefineResult(name.Text, name.Pos)
		}
		if len(steps) > 0 {
			last := steps[len(steps)-1].Query
			last.Result, last.Introduces = query.Result, query.Introduces
		}
	}
	return steps
}

func (b *stepBuilder) load(c eval.Context, source *spec.Rows) *Load {
	load := &Load{Table: b.fixedText(c, source.Table), Count: b.value(c, "rows", source.Count.Node).Eval, Site: c.NewSite()}
	load.Statement = b.register(&Statement{Label: "load " + load.Table, Pos: source.Table.Pos, Effect: sqltext.Effect{Writes: true}})
	c = c.Nested()
	load.ChildSlot = c.Bind("child", eval.Invalid(), false).Slot
	load.Bindings = slices.Concat(b.bindAll(c.Named("let"), source.Let, false), b.bindAll(c, source.Columns, false))
	for _, column := range source.Columns {
		read, _ := c.Lookup(column.Key.Text, column.Key.Pos)
		load.Columns, load.Values = append(load.Columns, column.Key.Text), append(load.Values, read.Eval)
	}
	if len(load.Columns) == 0 {
		b.problems.Add(source.Table.Pos, "a load needs columns")
	}
	return load
}

// plainText compiles text that is not SQL, with each ${...} written as it is.
func (u *unit) plainText(c eval.Context, source *spec.Node) eval.Expr {
	parts, err := sqltext.ParsePlain(source.Text)
	if err != nil {
		u.reportLexing(source, err)
	}
	var pieces []eval.Expr
	for _, part := range parts {
		if c.Note(part.Text); part.Inline == nil {
			pieces = append(pieces, eval.Constant(value.OfString(part.Text)))
		} else {
			pieces = append(pieces, c.Compile(source.Slice(part.Offset+2, part.Inline.Expression)))
		}
	}
	return c.Derived(func(f *eval.Frame) value.Value {
		var text []byte
		for _, piece := range pieces {
			text = piece.Eval(f).Append(text)
		}
		return value.OfText(text)
	}, pieces...)
}

// fixedText may hold ${...} over vars.
func (u *unit) fixedText(c eval.Context, source spec.Text) string {
	name := u.plainText(c, source.Node)
	if !name.Pure {
		u.problems.Add(source.Pos, "this must be known before the run")
		return ""
	}
	return name.Eval(&eval.Frame{}).Text()
}
