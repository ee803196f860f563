package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"loadstone/generators"
	"loadstone/runtime/eval"
	"loadstone/spec"
	"loadstone/spec/sqltext"
	"loadstone/spec/value"
)

// StartWorker sets a frame up for one worker, and draws its worker_params.
func (e *Entry) StartWorker(f *eval.Frame, worker int) {
	f.Worker, f.Workers = int64(worker), int64(e.Concurrency)
	f.Moment = eval.Moment{Index: f.Worker, Position: f.Worker, Stream: generators.Mix(^e.Stream, uint64(worker))}
	e.LoadFacts(f)
	for _, binding := range e.WorkerParams {
		f.Slots[binding.Slot] = binding.Eval(f).Clone()
	}
}

// Moment returns the state for one execution. The sequence number never repeats, even when the
// index does.
func (p *Program) Moment(index, sequence int64) eval.Moment {
	return eval.Moment{Index: index, Position: index, Stream: generators.Mix(p.Stream, uint64(sequence))}
}

// preview walks steps without a server. What depends on one is left as it was written.
type preview struct {
	frame   *eval.Frame
	syntax  sqltext.Syntax
	unknown map[int]bool
	lines   []string
}

// Preview returns the statements of a program's nth execution, with values written as literals.
func (e *Entry) Preview(p *Program, n int64) ([]string, error) {
	v := &preview{frame: e.Layout.NewFrame(), syntax: e.Target.Engine.Syntax, unknown: map[int]bool{}}
	if v.remark("%s", p.Name); p.Skipped != "" {
		v.remark("skipped: %s", p.Skipped)
		return v.lines, nil
	}
	f := v.frame
	e.StartWorker(f, 0)
	first := p.FirstIndex(f).Int()
	undiscovered := slices.ContainsFunc(e.Facts, func(use FactUse) bool { return !use.Entry.Discovery.Published() })
	f.Moment = p.Moment(first+n, n)
	if p.Vary(f); undiscovered {
		f.Err = nil
	}
	for _, binding := range p.Params {
		if f.Slots[binding.Slot] = binding.Eval(f); undiscovered && (f.Err != nil || f.Slots[binding.Slot].IsNull()) {
			v.unknown[binding.Slot], f.Err = true, nil
		}
	}
	if v.steps(slices.Concat(p.Before, p.Steps, p.After)); f.Err != nil {
		return nil, errors.New(f.Err.Message)
	}
	return v.lines, nil
}

func (v *preview) knows(uses eval.Uses) bool {
	return len(uses.Results) == 0 && !slices.ContainsFunc(uses.Slots, func(slot int) bool { return v.unknown[slot] })
}

func (v *preview) remark(format string, args ...any) {
	v.lines = append(v.lines, "-- "+strings.Join(strings.Fields(fmt.Sprintf(format, args...)), " "))
}

func (v *preview) steps(steps []*Step) {
	f := v.frame
	for _, step := range steps {
		if !v.knows(step.WhenUses) {
			v.remark("when %s:", step.WhenText)
		} else if step.When != nil && !f.Truth(step.Pos, step.When(f)) {
			continue
		}
		known := v.knows(step.Uses)
		switch {
		case step.Query != nil && step.Query.Batch != nil:
			v.remark("%s:", step.Query.Label)
			v.steps(step.Query.Batch)
		case step.Query != nil:
			v.lines = append(v.lines, spec.Redact(v.statement(step.Query.Statement))+";")
		case step.Loop != nil:
			v.loop(step, known)
		case step.Load != nil:
			v.remark("%s", step.Load.Label)
		case step.Check != nil:
			v.remark("check %s", step.Check.Text)
		case step.Rollback:
			v.lines = append(v.lines, "ROLLBACK;")
		}
		for _, binding := range step.Let {
			if v.unknown[binding.Slot] = !known; known {
				f.Slots[binding.Slot] = binding.Eval(f)
			}
		}
		v.steps(step.Group)
	}
}

func (v *preview) loop(step *Step, known bool) {
	f, loop := v.frame, step.Loop
	if v.unknown[loop.Slot] = !known; !known {
		v.remark("for each item:")
		v.steps(loop.Steps)
		return
	}
	outer := f.Stream
	for i, item := range f.List(step.Pos, loop.Items(f)) {
		loop.Enter(f, outer, i, item)
		v.steps(loop.Steps)
	}
	f.Stream = outer
}

// Enter sets the frame to one pass, which draws its own random values.
func (l *Loop) Enter(f *eval.Frame, outerStream uint64, pass int, item value.Value) {
	f.Slots[l.Slot], f.Stream = item, generators.Mix(outerStream^l.Site, uint64(pass))
}

func (v *preview) statement(s *Statement) string {
	var text []byte
	for _, p := range s.pieces {
		if p.value == nil || !v.knows(p.uses) {
			text = append(text, p.text...)
			continue
		}
		bound := p.value(v.frame)
		if bound.Kind() == value.List && !p.spread && !p.inline {
			bound = value.OfText(v.syntax.AppendText(nil, bound))
		}
		var err error
		text, err = v.syntax.AppendInline(text, bound, p.quoting)
		v.frame.Check(s.Pos, bound, err)
	}
	return string(text)
}
