package runtime

import (
	"fmt"
	"time"

	"loadstone/drivers"
	"loadstone/runtime/plan"
	"loadstone/runtime/stats"
	"loadstone/spec/value"
)

// Classes of failure that arise in steps.
const (
	classCheck   drivers.Class = "check"
	classCommand drivers.Class = "command"
)

// errRollback carries a deliberate rollback out of the steps.
var errRollback = &drivers.Error{Message: "rolled back on purpose"}

// execution is the state of the one that a worker is running.
type execution struct {
	program *program
	sample  stats.Sample
	// The mode of the steps being run.
	transactional, pipelining, readOnly bool
	// begun is set once BEGIN has been sent.
	begun bool
	// wrote is set once the transaction holds something to commit, and committing while something
	// that can commit is unanswered.
	wrote, committing bool
	// retryAsked is set by a check whose else is retry.
	retryAsked bool
	// gathering is set while the statements of a batch are queued.
	gathering bool

	// queue holds the statements not yet sent. Its entries are reused, and so is batch.
	queue    []*queued
	queued   int
	batch    drivers.Batch
	rowArena value.Arena
}

// execute runs one execution, records it, and returns its error if it failed. With no
// connection, unreachable is why.
func (w *worker) execute(p *program, at slot, unreachable *drivers.Error) *drivers.Error {
	s := w.stage
	w.program, w.committing = p, false
	w.sample = stats.Sample{Series: p.series, Index: w.frame.Index, Statement: -1, Measured: at.measured, Lateness: at.lateness}
	w.task.entry.LoadFacts(w.frame)
	p.Vary(w.frame)
	err := w.drawParams()
	w.startDetail()
	sent := s.now()
	start := sent
	if at.open && at.lateness == 0 {
		start = at.due
	}
	p.series.Begin(sent) // others may have succeeded since it was due
	ended, reason := sent, int64(idle)
	if unreachable != nil {
		err = unreachable
	} else if err == nil {
		w.arm(sent, p.Timeout)
		if len(p.Before) > 0 {
			err = w.runAside(p.Before)
			aside := s.now() - sent
			start, sent = start+aside, sent+aside
		}
		if err == nil {
			err = w.attemptUntilSettled()
		}
		if ended = s.now(); len(p.After) > 0 {
			err = w.runAfter(err)
		}
		reason = w.disarm()
	}
	w.sample.Start, w.sample.Latency, w.sample.Service = start, ended-start, ended-sent
	w.conclude(err, reason, ended)
	if w.sample.Outcome == stats.Cancelled {
		return nil
	}
	if err == nil && w.task.entry.Discovery != nil {
		w.publish()
	}
	return w.sample.Err
}

// conclude sorts an execution into its outcome, and records it.
func (w *worker) conclude(err *drivers.Error, reason int64, ended time.Duration) {
	sample, p := &w.sample, w.program
	// A read that was cut short may still answer, as MySQL's SLEEP does.
	if overdue := p.Timeout > 0 && sample.Service > p.Timeout; err == nil && !w.wrote && !w.task.entry.RunsOnce() && (overdue || reason != idle) {
		err = errInterrupted
	}
	switch {
	case err == nil:
		sample.Outcome, w.failures = stats.OK, 0
	case err.Indefinite && w.committing:
		sample.Outcome = stats.Unknown
	case reason == cancelled:
		sample.Outcome = stats.Cancelled
	default:
		sample.Outcome = stats.Failed
	}
	if sample.Err = err; err != nil && (reason == timedOut || err == errInterrupted) {
		sample.Err = &drivers.Error{Class: drivers.Timeout, Message: fmt.Sprintf("it passed its timeout of %s", p.Timeout)}
	}
	// Some servers report their own timeout with a generic code.
	if err != nil && sample.Err.Class == drivers.Other && p.Timeout > 0 && sample.Service >= p.Timeout-p.Timeout/200 {
		sample.Err = &drivers.Error{Class: drivers.Timeout, Code: err.Code, Message: err.Message}
	}
	outage := sample.Err != nil && (sample.Err.Class == drivers.Connection || sample.Err.Class == drivers.Timeout)
	if !outage {
		w.failures = 0
	}
	sample.InWindow = ended >= w.stage.measureFrom && ended < w.stage.endTime()
	p.series.End(ended, err == nil, outage && sample.Outcome != stats.Cancelled)
	w.recorder.Add(sample)
}

// culprit names the statement that failed, if one did.
func (w *worker) culprit() string {
	if w.sample.Statement < 0 {
		return ""
	}
	statement := w.program.Statements[w.sample.Statement]
	return fmt.Sprintf("\n  at %s: %s", statement.Pos, statement.Label)
}

// drawParams starts an attempt. Draws depend only on the frame's moment, so a retry repeats them.
func (w *worker) drawParams() *drivers.Error {
	f := w.frame
	f.Arena.Reset()
	f.Err, w.wrote = nil, false
	w.sample.Rows, w.sample.Mismatches, w.sample.Statement = 0, 0, -1
	f.Run(w.program.Params)
	return f.Err
}

func (w *worker) runAside(steps []*plan.Step) *drivers.Error {
	rows, wrote := w.sample.Rows, w.wrote
	w.transactional, w.pipelining, w.readOnly = false, false, false
	err := w.runSteps(steps)
	w.sample.Rows, w.wrote = rows, wrote
	return err
}

// runAfter keeps the query's own error, if it had one.
func (w *worker) runAfter(err *drivers.Error) *drivers.Error {
	statement, committing := w.sample.Statement, w.committing
	w.frame.Err = nil
	if afterErr := w.runAside(w.program.After); err == nil {
		return afterErr
	}
	w.sample.Statement, w.committing = statement, committing
	return err
}

// note records an event within a measured execution.
func (w *worker) note(outcome stats.Outcome, err *drivers.Error) {
	if w.sample.Measured {
		w.recorder.Add(&stats.Sample{Series: w.program.series, Outcome: outcome, Err: err, Statement: w.sample.Statement})
	}
}
