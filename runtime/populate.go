package runtime

import (
	"fmt"
	"slices"
	"sync/atomic"

	"loadstone/drivers"
	"loadstone/runtime/ledger"
	"loadstone/runtime/stats"
	"loadstone/spec/value"
)

// load hands out the chunks of a populate that are still to do.
type load struct {
	record     *ledger.Load
	first, end int64
	// present counts the rows that an earlier run loaded.
	present int64
	taken   atomic.Int64
	method  atomic.Pointer[string]
}

func newLoad(record *ledger.Load) *load {
	return &load{record: record, first: record.First, end: record.End, present: record.Done}
}

// chunks returns how many are left.
func (l *load) chunks() int64 {
	return (l.end - l.first - l.present + l.record.ChunkRows - 1) / l.record.ChunkRows
}

func (l *load) next() (ledger.Span, bool) {
	for {
		first := l.first + (l.taken.Add(1)-1)*l.record.ChunkRows
		if _, done := slices.BinarySearch(l.record.Committed, first); !done {
			return ledger.Span{First: first, End: min(first+l.record.ChunkRows, l.end)}, first < l.end
		}
	}
}

// chunkRetries covers about half a minute of a server that is restarting.
const chunkRetries = 40

func (w *worker) loadChunks() {
	for !w.stage.stopped() {
		chunk, ok := w.task.load.next()
		if !ok {
			return
		}
		if err := w.loadChunk(chunk); err != nil {
			w.stage.fail(fmt.Errorf("%s failed in rows %d to %d of table %s: %w\n  what was committed stays, and the same command resumes from there",
				w.task.entry.Name, chunk.First, chunk.End-1, w.task.entry.Populate.Table, err))
		}
	}
}

// loadChunk is one execution. It survives a lost connection, even one at COMMIT, because the
// ledger tells whether the chunk went in.
func (w *worker) loadChunk(chunk ledger.Span) *drivers.Error {
	s, p := w.stage, w.task.whole
	w.program, w.wrote = p, true
	w.sample = stats.Sample{Series: p.series, Index: chunk.First, Statement: -1, Measured: true, Start: s.now()}
	p.series.Begin(w.sample.Start)
	var err *drivers.Error
	reason := int64(idle)
	for {
		if err = w.reconnect(); err == nil {
			w.arm(s.now(), p.Timeout)
			err = w.attemptChunk(chunk)
			reason = w.disarm()
		}
		if err != nil && s.stopped() {
			reason = cancelled
		}
		if err == nil || reason != idle || w.sample.Retries == chunkRetries || err.Class != drivers.Connection && err.Class != drivers.Conflict && !err.Indefinite {
			break
		}
		w.note(stats.Retried, err)
		w.sample.Retries++
	}
	ended := s.now()
	w.sample.Latency, w.sample.Service = ended-w.sample.Start, ended-w.sample.Start
	if w.conclude(err, reason, ended); reason == cancelled {
		return nil
	}
	return w.sample.Err
}

func (w *worker) attemptChunk(chunk ledger.Span) *drivers.Error {
	loader, ok := w.conn.(drivers.Loader)
	if !ok {
		return errNoLoader
	}
	p, l := w.task.entry.Populate, w.task.load
	defer w.rollBack()
	uncertain := w.committing
	if err := w.begin(drivers.TxOptions{Writes: true}); err != nil {
		w.committing = uncertain
		return err
	}
	book := w.task.ledgerOf(w.conn, p)
	if !book.Engine.KeepsNothing && !book.Engine.NoTransactions {
		claimed, err := book.Claim(l.record, chunk)
		if err != nil {
			w.committing = uncertain
			return drivers.AsError(err)
		}
		if !claimed {
			if uncertain {
				w.sample.Rows = chunk.End - chunk.First
			}
			return nil
		}
	}
	index, row := chunk.First, make([]value.Value, 0, len(p.Columns))
	w.frame.Err = nil
	if err := w.answered(loader.Load(p.Table, p.Columns, func() ([]value.Value, error) {
		if index == chunk.End {
			return nil, nil
		}
		if w.interrupted() {
			return nil, errInterrupted
		}
		index++
		return p.Row(w.frame, index-1, row), errorOf(w.frame)
	})); err != nil {
		return err
	}
	if book.Engine.NoTransactions {
		if _, err := book.Claim(l.record, chunk); err != nil {
			return drivers.AsError(err)
		}
	}
	method := loader.LoadMethod()
	l.method.Store(&method)
	w.sample.Rows = chunk.End - chunk.First
	return w.commit()
}
