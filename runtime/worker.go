package runtime

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"loadstone/drivers"
	"loadstone/runtime/eval"
	"loadstone/runtime/pace"
	"loadstone/runtime/stats"
)

// worker is one goroutine with its connection.
type worker struct {
	task     *task
	stage    *stage
	id       int
	frame    *eval.Frame
	recorder *stats.Recorder
	sleeper  *pace.Sleeper
	turns    turns

	connection
	execution

	// Shared with the watchdog. waits ends the pauses within an interrupted execution.
	deadline          atomic.Int64
	waits             context.Context
	endWaits          context.CancelFunc
	returned, settled chan struct{}
}

// connection is what is lost when a worker has to connect again.
type connection struct {
	conn       drivers.Conn
	pipeliner  drivers.Pipeliner
	transactor drivers.Transactor
	// prepared has a handle for each statement of each program: 0 before it is prepared, and
	// asText if the server would not. spreadForms has those whose text depends on a list's length.
	prepared    []drivers.Prepared
	spreadForms map[string]drivers.Prepared
	// suspect marks a connection whose transaction could not be rolled back.
	suspect bool
	// failures counts connects since the last execution that got an answer.
	failures int
}

const asText drivers.Prepared = -1

func newWorker(t *task, id int) *worker {
	w := &worker{
		task: t, stage: t.stage, id: id, frame: t.entry.Layout.NewFrame(), recorder: t.stage.collector.NewRecorder(id),
		returned: make(chan struct{}, 1), settled: make(chan struct{}, 1),
	}
	w.waits, w.endWaits = context.WithCancel(context.Background())
	return w
}

func (w *worker) start(ctx context.Context) (err error) {
	if w.task.sleeps() {
		if w.sleeper, err = pace.NewSleeper(); err != nil {
			return err
		}
	}
	if w.task.entry.StartWorker(w.frame, w.id); w.frame.Err != nil {
		return fmt.Errorf("%s: %w", w.task.entry.Name, w.frame.Err)
	}
	return w.connect(ctx)
}

func (w *worker) connect(ctx context.Context) error {
	conn, err := w.stage.runner.connect(ctx, w.task.entry.Target, w.task.session)
	if err != nil {
		return err
	}
	w.connection = connection{conn: conn, failures: w.failures}
	w.transactor, _ = conn.(drivers.Transactor)
	if w.pipeliner, _ = conn.(drivers.Pipeliner); w.pipeliner != nil {
		w.task.pipelined.Store(true)
	}
	if err := within(ctx, connectTimeout, conn, w.prepareAll); err != nil {
		w.disconnect()
		return fmt.Errorf("cannot prepare %s: %w", w.task.entry.Name, err)
	}
	return nil
}

// prepareAll leaves a statement that the server refuses to be tried again by each execution,
// which then reports the server's message.
func (w *worker) prepareAll() error {
	for _, text := range w.task.entry.Target.InitSQL() {
		if err := w.conn.Execute(&drivers.Call{Text: text}); err != nil {
			return fmt.Errorf("init_sql: %w", err)
		}
	}
	for _, p := range w.task.programs {
		for _, statement := range p.Statements {
			var handle drivers.Prepared
			if statement.Prepared && statement.Text != "" && p.Skipped == "" {
				var err error
				if handle, err = w.prepare(statement.Text); err != nil && w.conn.Broken() {
					return err
				}
			}
			w.prepared = append(w.prepared, handle)
		}
	}
	return nil
}

func (w *worker) prepare(text string) (drivers.Prepared, error) {
	handle, err := w.conn.Prepare(text)
	if handle == 0 && err == nil {
		return asText, nil
	}
	return handle, err
}

// reconnect replaces a broken connection, after a pause that grows while the server stays away.
func (w *worker) reconnect() *drivers.Error {
	if w.conn != nil && !w.suspect && !w.conn.Broken() {
		return nil
	}
	w.disconnect()
	pace.Sleep(w.stage.scheduling, pace.Backoff(w.failures, 20*time.Millisecond, time.Second))
	w.failures++
	if err := w.connect(w.stage.scheduling); err != nil {
		return &drivers.Error{Class: drivers.Connection, Code: drivers.AsError(err).Code, Message: "cannot connect: " + drivers.AsError(err).Message}
	}
	return nil
}

func (w *worker) disconnect() {
	if w.conn != nil {
		w.conn.Close()
		w.conn = nil
	}
}

func (w *worker) close() {
	w.disconnect()
	if w.endWaits(); w.sleeper != nil {
		w.sleeper.Close()
	}
}
