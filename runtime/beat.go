package runtime

import (
	"time"

	"loadstone/drivers"
	"loadstone/runtime/heartbeat"
	"loadstone/runtime/pace"
	"loadstone/runtime/stats"
)

// beat is work for a heartbeat's writer or one of its readers. The first turn comes at once, and
// the rest at round multiples of the interval.
func (w *worker) beat() {
	t, s := w.task, w.stage
	h, offset := t.entry.Heartbeat, time.Duration(0)
	if !t.entry.WritesBeats {
		offset = h.Skew
	}
	session := &heartbeat.Session{}
	for first := true; !t.ranOut.Load(); first = false {
		unreachable := w.reconnect()
		untilNext := h.Interval - (time.Duration(h.Now().UnixNano())-offset)%h.Interval
		if !first && !pace.Sleep(t.pauses, untilNext) {
			return
		}
		at, ok := w.awaitSlot()
		if !ok {
			return
		}
		if session.Conn != w.conn {
			session = &heartbeat.Session{Heartbeat: h, Conn: w.conn, Columns: t.entry.Target.Engine.Columns, Prepares: !t.entry.Target.Config.NoPrepare}
		}
		if reading := w.takeBeat(session, at, unreachable); s.runner.config.Beat != nil && w.sample.Outcome != stats.Cancelled {
			s.runner.config.Beat(reading)
		}
	}
}

func (w *worker) takeBeat(session *heartbeat.Session, at slot, unreachable *drivers.Error) heartbeat.Reading {
	p, writes := w.task.whole, w.task.entry.WritesBeats
	w.program, w.wrote, w.committing = p, writes, writes && unreachable == nil
	w.sample = stats.Sample{Series: p.series, Statement: -1, Measured: at.measured, Start: w.stage.now()}
	p.series.Begin(w.sample.Start)
	reading, err, reason := heartbeat.Reading{CheckedAt: time.Now()}, unreachable, int64(idle)
	if err == nil {
		if w.arm(w.sample.Start, p.Timeout); writes {
			reading = session.Write()
		} else {
			reading = session.Read()
		}
		err, reason = w.answered(reading.Err), w.disarm()
	}
	ended := w.stage.now()
	reading.Took = ended - w.sample.Start
	w.sample.Latency, w.sample.Service = reading.Took, reading.Took
	w.sample.Lag, w.sample.HasLag = reading.Lag, reading.Found && !writes
	if w.conclude(err, reason, ended); w.sample.Err != nil {
		return heartbeat.Reading{Err: w.sample.Err, CheckedAt: reading.CheckedAt, Took: reading.Took}
	}
	return reading
}
