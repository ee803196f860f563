package runtime

import (
	"cmp"
	"time"

	"loadstone/drivers"
	"loadstone/runtime/eval"
	"loadstone/runtime/pace"
	"loadstone/runtime/stats"
)

// attemptUntilSettled runs the program's steps, and again for as long as it may retry.
func (w *worker) attemptUntilSettled() *drivers.Error {
	p := w.program
	w.transactional, w.pipelining = p.Transactional, p.Pipeline && w.pipeliner != nil
	w.readOnly = p.Tx.ReadOnly && !w.task.session.ReadOnly
	for moment := w.frame.Moment; ; {
		var err *drivers.Error
		switch w.retryAsked = false; {
		case !p.Transactional:
			// Its statements are retried one by one, so only a check starts it again.
			if err = w.runSteps(p.Steps); !w.retryAsked {
				return err
			}
		case w.transactor != nil && p.Tx.AsOf == 0:
			err = w.transact(moment)
		default:
			err = w.attempt()
		}
		if err == nil || !w.retries(err) {
			return err
		}
		w.frame.Moment = moment
		if err := w.drawParams(); err != nil {
			return err
		}
	}
}

// attempt runs the steps as one transaction.
func (w *worker) attempt() *drivers.Error {
	w.begun = false
	err := w.runSteps(w.program.Steps)
	if err != nil {
		err = w.firstError(err)
	} else if err = w.commit(); err == nil {
		return nil
	}
	w.rollBack()
	return w.unlessDeliberate(err)
}

// transact is attempt for a server that retries conflicts within one transaction.
func (w *worker) transact(moment eval.Moment) *drivers.Error {
	again := false
	err := w.answered(w.transactor.Transact(w.program.Tx, func() error {
		if w.begun = true; again {
			w.frame.Moment = moment
			_ = w.drawParams() // the same draws succeeded before
		}
		if err := w.firstError(w.runSteps(w.program.Steps)); err != nil {
			return err
		}
		w.committing = w.wrote
		return nil
	}, func(conflict error) bool {
		w.committing, again = false, w.retries(drivers.AsError(conflict))
		return again
	}))
	w.begun = false
	return w.unlessDeliberate(err)
}

// firstError sends what the steps left in the pipeline. Unpipelined, an error there would have
// come before theirs.
func (w *worker) firstError(err *drivers.Error) *drivers.Error {
	if w.interrupted() {
		w.dropQueue()
		return cmp.Or(err, errInterrupted)
	}
	if earlier := w.flush(false); earlier != nil {
		err, w.retryAsked = earlier, false
	}
	return err
}

func (w *worker) unlessDeliberate(err *drivers.Error) *drivers.Error {
	if w.sample.RolledBack = err == errRollback; w.sample.RolledBack {
		return nil
	}
	return err
}

func (w *worker) commit() *drivers.Error {
	if w.interrupted() {
		w.dropQueue()
		return errInterrupted
	}
	if w.queued > 0 {
		return w.flush(true)
	}
	if !w.begun {
		return nil
	}
	w.committing = w.wrote
	return w.answered(w.conn.Commit())
}

// answered converts a driver's error, and notes whether the outcome of a commit is known.
func (w *worker) answered(err error) *drivers.Error {
	if err == nil {
		w.committing = false
		return nil
	}
	failure := drivers.AsError(err)
	w.committing = w.committing && failure.Indefinite
	return failure
}

func (w *worker) rollBack() {
	if w.begun && !w.conn.Broken() && w.conn.Rollback() != nil {
		w.suspect = true
	}
	w.begun = false
}

// retries reports whether to try again after an error, and backs off if so.
func (w *worker) retries(err *drivers.Error) bool {
	retryable := err.Class == drivers.Conflict && !err.Indefinite || w.retryAsked
	if !retryable || int(w.sample.Retries) >= w.program.Retries || w.suspect || w.conn.Broken() || w.interrupted() {
		return false
	}
	w.note(stats.Retried, err)
	w.sample.Retries++
	return pace.Sleep(w.waits, pace.Backoff(int(w.sample.Retries)-1, time.Millisecond, 200*time.Millisecond))
}
