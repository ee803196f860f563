package runtime

import (
	"fmt"
	"os/exec"
	"strings"
	"time"

	"loadstone/drivers"
	"loadstone/generators"
	"loadstone/runtime/eval"
	"loadstone/runtime/plan"
	"loadstone/spec/value"
)

func (w *worker) runSteps(steps []*plan.Step) *drivers.Error {
	for _, step := range steps {
		if w.interrupted() {
			return errInterrupted
		}
		if err := w.runStep(step); err != nil {
			return err
		}
		if w.frame.Err != nil {
			return w.frame.Err
		}
	}
	return nil
}

func (w *worker) runStep(step *plan.Step) *drivers.Error {
	f := w.frame
	if step.When != nil {
		if err := w.deliver(step.WhenUses.Results); err != nil {
			return err
		}
		if !f.Truth(step.Pos, step.When(f)) {
			return w.leaveOut(step)
		}
	}
	if err := w.deliver(step.Uses.Results); err != nil {
		return err
	}
	switch {
	case step.Query != nil:
		return w.query(step)
	case step.Loop != nil:
		return w.loop(step)
	case step.Check != nil:
		return w.check(step)
	case step.Rollback:
		return errRollback
	case step.Sleep != nil:
		return w.sleep(f.Duration(step.Pos, step.Sleep(f)))
	case step.Load != nil:
		return w.loadRows(step)
	case step.Command != nil:
		return w.command(step)
	}
	f.Run(step.Let)
	return w.runSteps(step.Group)
}

// leaveOut makes the names that a step would have introduced Null.
func (w *worker) leaveOut(step *plan.Step) *drivers.Error {
	for _, slot := range step.Defines {
		w.frame.Slots[slot] = value.Value{}
	}
	if q := step.Query; q != nil && q.Introduces {
		// An earlier pass of a loop may still be waiting to fill it.
		if err := w.deliver([]int{q.Result.Place}); err != nil {
			return err
		}
		w.frame.Results[q.Result.Place].Ran = false
	}
	return nil
}

func (w *worker) loop(step *plan.Step) *drivers.Error {
	f, outer := w.frame, w.frame.Stream
	defer func() { f.Stream = outer }()
	for pass, item := range f.List(step.Pos, step.Loop.Items(f)) {
		if f.Err != nil {
			break
		}
		step.Loop.Enter(f, outer, pass, item)
		if err := w.runSteps(step.Loop.Steps); err != nil {
			return err
		}
	}
	return nil
}

func (w *worker) check(step *plan.Step) *drivers.Error {
	f := w.frame
	switch holds := f.Truth(step.Pos, step.Check.Holds(f)); {
	case holds || f.Err != nil:
		return f.Err
	case step.Check.Else == plan.ElseRollback:
		return errRollback
	}
	w.retryAsked = step.Check.Else == plan.ElseRetry
	return &drivers.Error{Class: classCheck, Message: fmt.Sprintf("%s: this does not hold: %s", step.Pos, step.Check.Text)}
}

// sendAll comes before a step whose effect outside the database must follow the statements so far.
func (w *worker) sendAll() *drivers.Error {
	if w.frame.Err != nil {
		return w.frame.Err
	}
	return w.flush(false)
}

func (w *worker) sleep(pause time.Duration) *drivers.Error {
	if err := w.sendAll(); err != nil {
		return err
	}
	if !w.sleeper.Sleep(w.waits, pause) {
		return errInterrupted
	}
	return nil
}

func (w *worker) command(step *plan.Step) *drivers.Error {
	var words []string
	for _, word := range step.Command {
		words = append(words, word(w.frame).Text())
	}
	if err := w.sendAll(); err != nil {
		return err
	}
	command := exec.CommandContext(w.waits, words[0], words[1:]...)
	command.WaitDelay = time.Second // a child that it started may hold the output open
	var output tail
	command.Stdout, command.Stderr = &output, &output
	// What a command did stands, so it is no read that a late end could void.
	w.wrote = true
	if err := command.Run(); err != nil && (command.ProcessState == nil || !command.ProcessState.Success()) {
		return &drivers.Error{Class: classCommand, Message: strings.TrimSpace(fmt.Sprintf("%s: %s: %v %s", step.Pos, words[0], err, output))}
	}
	return nil
}

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	const kept = 300
	*t = append(*t, p...)
	*t = (*t)[max(len(*t)-kept, 0):]
	return len(p), nil
}

var errNoLoader = &drivers.Error{Class: drivers.Other, Message: "this target cannot load rows in bulk"}

func (w *worker) loadRows(step *plan.Step) *drivers.Error {
	f, load := w.frame, step.Load
	count := f.Whole(step.Pos, load.Count(f))
	if err := w.sendAll(); err != nil || count <= 0 {
		return err
	}
	loader, ok := w.conn.(drivers.Loader)
	if !ok {
		return errNoLoader
	}
	// Rows are made in an arena of their own, so memory does not grow with their number.
	outer, arena := f.Moment, f.Arena
	f.Arena = w.rowArena
	defer func() { f.Moment, f.Arena, w.rowArena = outer, arena, f.Arena }()
	child, row := int64(0), make([]value.Value, len(load.Values))
	rows := func() ([]value.Value, error) {
		if child == count {
			return nil, nil
		}
		f.Arena.Reset()
		f.Slots[load.ChildSlot], f.Stream = value.OfInt(child), generators.Mix(outer.Stream^load.Site, uint64(child))
		f.Position = outer.Position*count + child
		f.Run(load.Bindings)
		for i, read := range load.Values {
			row[i] = read(f)
		}
		child++
		return row, errorOf(f)
	}
	// Even without a transaction, a load that fails must leave no rows.
	started := w.stage.now()
	err := w.begin(w.program.Tx)
	if w.wrote, w.committing = true, w.task.entry.Target.Engine.NoTransactions; err == nil {
		err = w.answered(loader.Load(load.Table, load.Columns, rows))
	}
	if !w.transactional {
		if err == nil {
			err = w.commit()
		}
		w.rollBack()
	}
	w.recordStatement(load.Statement, count, 0, w.stage.now()-started, err)
	return err
}

func errorOf(f *eval.Frame) error {
	if f.Err != nil {
		return f.Err
	}
	return nil
}
