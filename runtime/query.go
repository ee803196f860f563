package runtime

import (
	"time"

	"loadstone/drivers"
	"loadstone/generators"
	"loadstone/runtime/plan"
	"loadstone/runtime/stats"
	"loadstone/spec/value"
)

const (
	// maxKeptRows bounds a result that later steps read.
	maxKeptRows = 1_000_000
	// maxSpreadForms bounds what one connection prepares for lists of different lengths.
	maxSpreadForms = 200
	longestQueue   = 1000
)

// queued is a statement with its values, ready to send.
type queued struct {
	call  drivers.Call
	query *plan.Query
	text  []byte
	// expected is the step's num_rows, or -1.
	expected int64
	// random picks a row, for pick: random.
	random generators.Rand
}

func (w *worker) query(step *plan.Step) *drivers.Error {
	q, f := step.Query, w.frame
	if q.Batch != nil || w.gathering {
		return w.gather(step)
	}
	// A statement whose error may be passed over cannot share its fate with others.
	alone := !w.pipelining || q.Tolerate != nil
	if w.queued > 0 && (alone || w.queued == longestQueue || q.Result != nil && f.Results[q.Result.Place].Pending && keeps(q) > 0) {
		if err := w.flush(false); err != nil {
			return err
		}
	}
	next := w.nextQueued()
	if w.fill(next, step); f.Err != nil {
		return f.Err
	}
	if alone {
		return w.sendAlone(next)
	}
	if w.findPrepared(next) {
		return w.enqueue(next)
	}
	// Preparing is a round trip of its own, and may need what the earlier statements did.
	if place := w.queued; place > 0 {
		if err := w.flush(false); err != nil {
			return err
		}
		w.queue[0], w.queue[place] = next, w.queue[0]
	}
	if err := w.prepareNow(next); err != nil {
		w.recordStatement(q.Statement, 0, 0, 0, err)
		return err
	}
	return w.enqueue(next)
}

func (w *worker) nextQueued() *queued {
	if w.queued == len(w.queue) {
		w.queue = append(w.queue, &queued{})
	}
	return w.queue[w.queued]
}

// keeps returns how many rows later steps can see.
func keeps(q *plan.Query) int64 {
	switch {
	case q.Result == nil || !q.Result.Columns && !q.Result.AllRows:
		return 0
	case q.Result.AllRows || q.Pick != "" && q.Pick != "first":
		return maxKeptRows
	}
	return 1
}

func (w *worker) fill(next *queued, step *plan.Step) {
	q, f, call := step.Query, w.frame, &next.call
	next.query, next.expected = q, -1
	call.Text, call.Effect, call.Rows = q.Text, q.Effect, nil
	if call.Consistency = w.program.Consistency; q.Text != "" {
		call.Args = q.Bind(f, call.Args[:0])
	} else {
		next.text, call.Args = q.Render(f, w.conn.Server().Syntax, next.text[:0], call.Args[:0])
		call.Text = value.OfText(next.text).Text()
	}
	if q.NumRows != nil {
		next.expected = f.Whole(step.Pos, q.NumRows(f))
	}
	if q.Result != nil {
		if limit := keeps(q); limit > 0 {
			call.Rows = &f.Results[q.Result.Place].Rows
			call.Rows.Limit, call.Rows.Arena = limit, &f.Arena
		}
		next.random = f.Rand(q.PickSite)
	}
	if w.sample.Detail != nil {
		w.keepForDetail(call)
	}
}

// findPrepared sets the call's handle, and returns false if the statement has yet to be prepared.
func (w *worker) findPrepared(next *queued) bool {
	q, handle := next.query, asText
	switch {
	case !q.Prepared:
	case q.Text != "":
		handle = w.prepared[w.program.offset+q.Number]
	default:
		if handle = w.spreadForms[next.call.Text]; handle == 0 && len(w.spreadForms) >= maxSpreadForms {
			handle = asText
		}
	}
	next.call.Prepared = max(handle, 0)
	return handle != 0
}

func (w *worker) prepareNow(next *queued) *drivers.Error {
	text := next.query.Text
	if text == "" {
		text = string(next.text)
	}
	handle, err := w.prepare(text)
	if err != nil {
		return drivers.AsError(err)
	}
	if next.call.Prepared = max(handle, 0); next.query.Text != "" {
		w.prepared[w.program.offset+next.query.Number] = handle
		return nil
	}
	if w.spreadForms == nil {
		w.spreadForms = map[string]drivers.Prepared{}
	}
	w.spreadForms[text] = handle
	return nil
}

// begin sends BEGIN before a transaction's first statement.
func (w *worker) begin(options drivers.TxOptions) *drivers.Error {
	if w.begun {
		return nil
	}
	w.begun = true
	return w.answered(w.conn.Begin(options))
}

const savepoint = "SAVEPOINT loadstone_step"

// sendAlone gives a statement its own round trip. Outside a transaction it is also retried alone.
func (w *worker) sendAlone(next *queued) *drivers.Error {
	q := next.query
	guarded := w.transactional && q.Tolerate != nil && w.task.entry.Target.Engine.ErrorAbortsTransaction
	if w.transactional {
		if err := w.begin(w.program.Tx); err != nil {
			return err
		}
	}
	if guarded {
		if err := drivers.Exec(w.conn, savepoint); err != nil {
			return drivers.AsError(err)
		}
	}
	var err *drivers.Error
	for again := true; again; {
		var took time.Duration
		if w.program.lone {
			err = w.send(next)
		} else {
			started := w.stage.now()
			err = w.send(next)
			took = w.stage.now() - started
		}
		w.finish(next, took, err)
		again = err != nil && !w.transactional && !q.Tolerates(err) && w.retries(err)
	}
	// A conflict may have undone the whole transaction, and a lost connection certainly has.
	if err != nil && (!q.Tolerates(err) || w.interrupted() || w.conn.Broken() || w.transactional && !guarded && err.Class == drivers.Conflict) {
		return err
	}
	if err != nil {
		w.tolerate(next, err)
	}
	if !guarded {
		return nil
	}
	if err != nil {
		if err := drivers.Exec(w.conn, "ROLLBACK TO "+savepoint); err != nil {
			return drivers.AsError(err)
		}
	}
	return w.answered(drivers.Exec(w.conn, "RELEASE "+savepoint))
}

func (w *worker) tolerate(next *queued, err *drivers.Error) {
	w.note(stats.Tolerated, err)
	w.sample.Statement, w.committing = -1, false
	if use := next.query.Result; use != nil {
		next.call.Reset()
		r := &w.frame.Results[use.Place]
		r.Ran, r.Error, r.RowCount, r.LastInsertID, r.Uncounted = true, err.Class, 0, 0, false
	}
}

func (w *worker) send(next *queued) *drivers.Error {
	if !w.findPrepared(next) {
		if err := w.prepareNow(next); err != nil {
			return err
		}
	}
	if w.readOnly && !w.transactional {
		return w.sendReadOnly(next)
	}
	w.noteWrite(next)
	if w.committing = !w.transactional && w.canWrite(next); next.query.Batch != nil {
		return w.answered(w.conn.(drivers.Batcher).ExecuteTogether(next.query.BatchType, w.batch.Calls, &next.call))
	}
	return w.answered(w.conn.Execute(&next.call))
}

func (w *worker) canWrite(next *queued) bool {
	return (next.call.Effect.Writes || next.call.Effect.CallsUnknown) && !w.readOnly && !w.task.session.ReadOnly
}

func (w *worker) noteWrite(next *queued) { w.wrote = w.wrote || w.canWrite(next) }

// sendReadOnly wraps one statement in a read-only transaction, on a connection that others write on.
func (w *worker) sendReadOnly(next *queued) (err *drivers.Error) {
	options := &w.program.Tx
	if w.pipeliner != nil {
		w.batch = drivers.Batch{Begin: options, Calls: append(w.batch.Calls[:0], &next.call), Commit: true}
		err = w.answered(w.pipeliner.ExecuteBatch(&w.batch))
		w.begun = err != nil
	} else if err = w.begin(*options); err == nil {
		err = w.answered(w.conn.Execute(&next.call))
	}
	w.rollBack()
	return err
}

// finish takes in a statement's answer.
func (w *worker) finish(done *queued, took time.Duration, err *drivers.Error) {
	q, rows := done.query, done.call.RowCount
	if w.sample.Detail != nil {
		w.addDetail(&done.call)
	}
	var surplus int64
	if done.expected >= 0 && !done.call.Uncounted {
		surplus = rows - done.expected
	}
	w.recordStatement(q.Statement, rows, surplus, took, err)
	if q.Result == nil || err != nil {
		return
	}
	r := &w.frame.Results[q.Result.Place]
	r.Ran, r.Error, r.RowCount, r.LastInsertID, r.Uncounted = true, "", rows, done.call.LastInsertID, done.call.Uncounted
	if rows > maxKeptRows && keeps(q) > 1 {
		r.RowCount = 0
		w.frame.Fail(q.Pos, "%s has %d rows, and later steps can read at most %d", q.Result.Name, rows, maxKeptRows)
	}
	switch q.Pick {
	case "":
		r.Picked = -1
	case "first":
		r.Picked = 0
	case "last":
		r.Picked = rows - 1
	case "middle":
		r.Picked = (rows - 1) / 2
	default:
		r.Picked = int64(done.random.UpTo(uint64(max(rows-1, 0))))
	}
}

// recordStatement takes the rows, and how many more they are than num_rows.
func (w *worker) recordStatement(statement *plan.Statement, rows, surplus int64, took time.Duration, err *drivers.Error) {
	if err != nil {
		w.sample.Statement = int32(statement.Number)
		if !w.interrupted() || !w.stage.cancelAll.Load() {
			w.note(stats.StatementFailed, err)
		}
		return
	}
	sample := stats.Sample{Series: w.program.series, Outcome: stats.StatementOK, Statement: int32(statement.Number), Rows: rows, Surplus: surplus, Latency: took}
	if w.sample.Surplus = surplus; surplus != 0 {
		sample.Mismatches = 1
	}
	w.sample.Rows, w.sample.Mismatches, w.sample.Statement = w.sample.Rows+rows, w.sample.Mismatches+sample.Mismatches, -1
	if w.sample.Measured && !w.program.lone {
		w.recorder.Add(&sample)
	}
}
