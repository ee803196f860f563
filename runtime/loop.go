package runtime

import (
	"fmt"
	"time"

	"loadstone/runtime/stats"
)

// slot is one execution's place in time.
type slot struct {
	// due is when an open loop scheduled it, and is zero in a closed one.
	due      time.Duration
	open     bool
	lateness time.Duration
	measured bool
}

// work runs executions until the task or the stage ends. An index is taken last, so that none is
// left unused.
func (w *worker) work() {
	t := w.task
	for !t.ranOut.Load() {
		unreachable := w.reconnect()
		p := w.choose()
		if p == nil || !w.pause(t.entry.Interval) || p.member != nil && !w.pause(p.member.Keying) {
			return
		}
		at, ok := w.awaitSlot()
		if !ok {
			return
		}
		if p = w.takeIndex(p); p == nil {
			return
		}
		if failure := w.execute(p, at, unreachable); failure != nil && t.entry.RunsOnce() {
			w.stage.fail(fmt.Errorf("%s failed: %w%s", p.Name, failure, w.culprit()))
		}
		if p.member != nil && !t.ranOut.Load() && !w.think(p) {
			return
		}
	}
}

// takeIndex sets the frame to a program's next execution. A member that has run out leaves its
// turn to another.
func (w *worker) takeIndex(p *program) *program {
	for ; p != nil; p = w.choose() {
		if index, sequence, ok := p.next(); ok {
			w.frame.Moment = p.Moment(index, sequence)
			return p
		}
	}
	return nil
}

// pause returns false if the task or the stage ended meanwhile.
func (w *worker) pause(d time.Duration) bool {
	return d == 0 || w.sleeper.Sleep(w.task.pauses, d)
}

// awaitSlot returns when the next execution is due, or false if there is to be none.
func (w *worker) awaitSlot() (slot, bool) {
	s, t := w.stage, w.task
	now := s.now()
	if now >= s.endTime() || s.stopped() {
		return slot{}, false
	}
	if t.schedule == nil {
		measured := now >= s.measureFrom
		return slot{measured: measured}, !measured || t.takeIterations(1) == 1
	}
	w.giveUpBefore(now - t.entry.MaxLag)
	if now >= s.measureFrom && !t.backlogDropped.Load() {
		w.giveUpBefore(s.measureFrom)
	}
	due, ok := t.schedule.Claim(s.endTime() - t.start)
	at := slot{due: due + t.start, open: true, measured: due+t.start >= s.measureFrom}
	if !ok || at.measured && t.takeIterations(1) == 0 {
		return at, false
	}
	if at.due > now {
		awake := w.sleeper.Sleep(s.scheduling, at.due-now)
		if now = s.now(); at.due >= s.endTime() || at.due > now {
			return at, false
		} else if !awake || now-at.due > t.entry.MaxLag {
			w.recorder.Add(&stats.Sample{Series: t.whole.series, Outcome: stats.NotSent, Start: at.due, Rows: 1, Measured: at.measured})
			return w.awaitSlot()
		}
		// The worker was idle, so this wait is the pacer's and not the database's.
		at.lateness = max(now-at.due, 1)
	}
	return at, true
}

func (s *stage) stopped() bool {
	select {
	case <-s.scheduling.Done():
		return true
	default:
		return false
	}
}

// giveUpBefore drops the unclaimed arrivals that were due before a time. Those of the warm-up
// vanish, and the rest count as not sent.
func (w *worker) giveUpBefore(limit time.Duration) {
	t, measureFrom := w.task, w.stage.measureFrom
	if limit <= t.start {
		return
	}
	if !t.backlogDropped.Load() {
		t.schedule.Skip(min(limit, measureFrom) - t.start)
		if limit >= measureFrom {
			t.backlogDropped.Store(true)
		}
	}
	if limit <= measureFrom {
		return
	}
	if skipped := t.schedule.Skip(limit - t.start); skipped > 0 {
		w.recorder.Add(&stats.Sample{Series: t.whole.series, Outcome: stats.NotSent, Start: limit, Rows: t.takeIterations(skipped), Measured: true})
	}
}
