package runtime

import (
	"cmp"
	"time"

	"loadstone/drivers"
	"loadstone/runtime/plan"
)

// enqueue holds a statement back until a step needs a result, or the transaction ends.
func (w *worker) enqueue(next *queued) *drivers.Error {
	w.queued++
	if w.noteWrite(next); next.query.Result != nil {
		w.frame.Results[next.query.Result.Place].Pending = true
	}
	return nil
}

// deliver sends the queue if any of these results is still in it.
func (w *worker) deliver(results []int) *drivers.Error {
	for _, place := range results {
		if w.frame.Results[place].Pending {
			return w.flush(false)
		}
	}
	return nil
}

// flush sends the queue as one batch, with BEGIN before it if that is still owed.
func (w *worker) flush(commit bool) *drivers.Error {
	if w.queued == 0 {
		return nil
	}
	w.batch = drivers.Batch{Calls: w.batch.Calls[:0], Commit: commit}
	if !w.begun {
		w.batch.Begin, w.begun = &w.program.Tx, true
	}
	for _, next := range w.queue[:w.queued] {
		w.batch.Calls = append(w.batch.Calls, &next.call)
	}
	w.committing = commit && w.wrote
	var started, took time.Duration
	timed := w.queued == 1 && w.batch.Begin == nil && !commit
	if timed {
		started = w.stage.now()
	}
	err := w.answered(w.pipeliner.ExecuteBatch(&w.batch))
	if timed {
		took = w.stage.now() - started
	}
	for _, done := range w.queue[:w.batch.Done] {
		w.finish(done, took, nil)
	}
	if err != nil && w.batch.Done < w.queued {
		w.finish(w.queue[w.batch.Done], 0, err)
	}
	if w.dropQueue(); err == nil && !commit {
		return w.frame.Err
	}
	return err
}

func (w *worker) dropQueue() {
	for _, next := range w.queue[:w.queued] {
		if use := next.query.Result; use != nil {
			w.frame.Results[use.Place].Pending = false
		}
	}
	w.queued = 0
}

// gather runs a batch: its steps only queue their statements, which then go as one.
func (w *worker) gather(step *plan.Step) *drivers.Error {
	if w.gathering {
		w.fill(w.nextQueued(), step)
		w.queued++
		return nil
	}
	defer w.dropQueue()
	w.gathering = true
	err := w.runSteps(step.Query.Batch)
	if w.gathering = false; err != nil || w.queued == 0 {
		return cmp.Or(err, w.leaveOut(step))
	}
	w.batch.Calls = w.batch.Calls[:0]
	for _, part := range w.queue[:w.queued] {
		w.batch.Calls = append(w.batch.Calls, &part.call)
	}
	whole := w.nextQueued()
	w.fill(whole, step)
	return w.sendAlone(whole)
}
