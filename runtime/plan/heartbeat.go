package plan

import (
	"math"
	"time"

	"loadstone/runtime/heartbeat"
	"loadstone/spec"
)

// heartbeatEntries returns an entry for the writer, under the workload's name, and one named
// NAME.TARGET for each reader.
func (p *pass) heartbeatEntries(w *spec.Workload, listed spec.PhaseEntry, together bool) (entries []*Entry) {
	u, pacing, name := p.newUnit(p.defaultTarget), overridden(w.Pacing, listed.Pacing), listed.As.Or(w.Name.Text)
	h := &heartbeat.Heartbeat{
		Table: w.Table.Or("tplytics_heartbeat"), ID: u.integer(w.ID, 1, math.MinInt32, math.MaxInt32), Host: p.options.Host,
		Interval: u.duration(pacing.Interval, time.Second), Writes: w.Write.Given(), Reads: len(w.Read) > 0,
	}
	if h.Skew = u.duration(w.Skew, h.Interval/2); h.Interval < time.Millisecond {
		p.problems.Add(pacing.Interval.Pos, "a heartbeat's interval must be at least 1ms")
	}
	add := func(name string, target spec.Text, writes bool) {
		u := p.newUnit(p.targetNamed(target, p.defaultTarget, p.selected))
		e := &Entry{
			Program: u.newProgram(w, name, spec.Pacing{Timeout: pacing.Timeout}, 10*time.Second), Target: u.target, Layout: u.env.Layout,
			Concurrency: 1, Iterations: u.integer(pacing.Iterations, -1, 0, math.MaxInt64), StartAfter: u.duration(listed.StartAfter, 0),
			Heartbeat: h, WritesBeats: writes,
		}
		if !together && e.Iterations < 0 {
			e.Iterations = 1
		}
		if writes && u.target.Engine.IsACopy {
			p.problems.Add(target.Pos, "%s holds a copy, so write the heartbeat on its primary", u.target.Engine.Name)
		}
		entries = append(entries, e)
	}
	if h.Writes {
		add(name, w.Write, true)
	}
	for _, target := range w.Read {
		add(name+"."+target.Text, target, false)
	}
	if p.usedWorkloads[w.Name.Text] = true; entries == nil {
		p.problems.Add(w.Pos, "a heartbeat needs write, read or both")
	}
	return entries
}
