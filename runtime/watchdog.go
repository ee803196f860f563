package runtime

import (
	"context"
	"time"

	"loadstone/drivers"
)

// A worker's deadline is on the stage's clock while it executes, and otherwise one of these.
const (
	idle      = 0
	timedOut  = -1
	cancelled = -2
)

// cancelPatience is how long the server gets to stop a statement before its socket is closed.
const cancelPatience = 2 * time.Second

// watch enforces every worker's deadline. One goroutine that looks now and then is far cheaper
// than a timer or a context for each execution.
func (s *stage) watch(running context.Context) {
	period := 50 * time.Millisecond
	for _, t := range s.tasks {
		for _, p := range t.programs {
			if p.Timeout > 0 {
				period = min(period, max(p.Timeout/20, time.Millisecond))
			}
		}
	}
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	for {
		select {
		case <-running.Done():
			return
		case <-ticker.C:
		}
		now, all := int64(s.now()), s.cancelAll.Load()
		for _, t := range s.tasks {
			for _, w := range t.workers {
				deadline, reason := w.deadline.Load(), int64(cancelled)
				if now > deadline {
					reason = timedOut
				}
				if deadline > idle && (all || reason == timedOut) && w.deadline.CompareAndSwap(deadline, reason) {
					go w.interrupt()
				}
			}
		}
	}
}

// arm starts the clock on an execution. The slack lets the server's own timeout act first.
func (w *worker) arm(now, timeout time.Duration) {
	deadline := never
	if timeout > 0 {
		deadline = now + timeout + min(timeout/10, 100*time.Millisecond)
	}
	w.deadline.Store(int64(deadline))
}

func (w *worker) interrupted() bool { return w.deadline.Load() < idle }

// disarm returns why the execution was interrupted, or idle. It waits for the interruption to be
// over, so that a late cancel cannot hit the next execution.
func (w *worker) disarm() int64 {
	reason := w.deadline.Swap(idle)
	if reason >= idle {
		return idle
	}
	w.returned <- struct{}{}
	<-w.settled
	w.waits, w.endWaits = context.WithCancel(context.Background())
	return reason
}

// interrupt runs beside the worker, which leaves its connection in place until this has settled.
func (w *worker) interrupt() {
	defer func() { w.settled <- struct{}{} }()
	w.endWaits()
	patience, cancel := context.WithTimeout(context.Background(), cancelPatience)
	defer cancel()
	for {
		// A cancel that arrives just before its statement does nothing, so it is repeated.
		_ = w.conn.Cancel(patience)
		select {
		case <-w.returned:
			return
		case <-patience.Done():
			w.conn.Abort()
			<-w.returned
			return
		case <-time.After(cancelPatience / 8):
		}
	}
}

var errInterrupted = &drivers.Error{Class: drivers.Timeout, Message: "interrupted"}
