package runtime

import (
	goruntime "runtime"
	"slices"
	"time"

	"loadstone/runtime/host"
	"loadstone/runtime/result"
	"loadstone/spec"
)

// reportedPrograms lists the entry, and then a mix's members.
func (t *task) reportedPrograms() []*program {
	if t.picker == nil {
		return t.programs
	}
	return append([]*program{t.whole}, t.programs...)
}

// addTo returns a phase's result with this stage added, as far as it has got.
func (s *stage) addTo(phase result.Phase) *result.Phase {
	end := min(s.now(), s.endTime())
	cpuTo := time.Duration(s.cpuTo.Load())
	if cpuTo == 0 {
		cpuTo = host.CPUTime()
	}
	window, cpu := max(end-s.measureFrom, 0).Seconds(), (cpuTo - time.Duration(s.cpuFrom.Load())).Seconds()
	limited := s.limitedByClient(cpu, window)
	phase.Seconds += window
	phase.Client = result.Client{CPUSeconds: phase.Client.CPUSeconds + cpu, Cores: goruntime.GOMAXPROCS(0), Limited: phase.Client.Limited || limited}
	phase.Workloads = slices.Clone(phase.Workloads)
	s.collector.Drain(func() {
		for _, t := range s.tasks {
			for _, p := range t.reportedPrograms() {
				phase.Workloads = append(phase.Workloads, t.outcome(p, end, limited))
			}
		}
	})
	return &phase
}

// limitedByClient reports that the process kept busy nearly all the cores that its workers could use.
func (s *stage) limitedByClient(cpuSeconds, seconds float64) bool {
	workers := 0
	for _, t := range s.tasks {
		if workers += len(t.workers); t.entry.Target.Engine.Embedded {
			return false
		}
	}
	return seconds >= 0.2 && workers > 0 && cpuSeconds >= 0.85*seconds*float64(min(workers, goruntime.GOMAXPROCS(0)))
}

func (t *task) outcome(p *program, stageEnd time.Duration, clientLimited bool) *result.Workload {
	w := &result.Workload{Name: p.Name, Kind: p.Kind, Target: t.entry.Target.Name, Skipped: p.Skipped, Errors: map[string]int64{}}
	if w.LatencyThreshMS = float64(p.LatencyThresh) / 1e6; p != t.whole {
		w.Mix = t.entry.Name
	}
	if p.Skipped != "" {
		return w
	}
	from, to := max(t.start, t.stage.measureFrom), stageEnd
	if t.ranOut.Load() || t.entry.RunsOnce() {
		to = min(to, t.finishTime())
	}
	w.Concurrency, w.Seconds, w.Method = len(t.workers), max(to-from, 0).Seconds(), t.method(p)
	if t.schedule != nil && p == t.whole {
		w.Rate = &result.Rate{Arrivals: "uniform"}
	}
	p.series.Fill(w)
	if w.Rate != nil && w.Seconds > 0 {
		t.judgeRate(w, from, to, clientLimited)
	}
	if t.load != nil {
		w.Load = &result.Load{Table: t.entry.Populate.Table, FirstIndex: t.load.first, Planned: t.load.end - t.load.first, Present: t.load.present}
		if w.Seconds > 0 {
			w.Load.RowsPerSecond = float64(w.Rows) / w.Seconds
		}
	}
	return w
}

func (t *task) method(p *program) string {
	switch {
	case t.load != nil:
		if method := t.load.method.Load(); method != nil {
			return *method
		}
		return ""
	case !p.Transactional || p.Kind != spec.KindTransaction:
		return ""
	case p.Pipeline && t.pipelined.Load():
		return result.Pipelined
	case p.Pipeline:
		return result.PerStatement + ", since " + t.entry.Target.Engine.Name + " has no pipeline"
	}
	return result.PerStatement
}

func (t *task) judgeRate(w *result.Workload, from, to time.Duration, clientLimited bool) {
	if t.entry.Poisson {
		w.Rate.Arrivals = "poisson"
	}
	w.Rate.Target = (t.entry.Rate.Expected(to-t.start) - t.entry.Rate.Expected(from-t.start)) / w.Seconds
	w.Rate.Achieved = float64(w.Scheduled-w.NotSent) / w.Seconds
	const noticeableMS = 5
	waited := w.Latency.P99 > 2*w.Service.P99 && w.Latency.P99 > w.Service.P99+noticeableMS
	switch {
	case w.NotSent*100 <= w.Scheduled && !waited:
	case clientLimited || w.Rate.Lateness.Max > w.Latency.P99/2 && waited:
		w.Rate.LimitedBy = result.LimitedByClient
	default:
		w.Rate.LimitedBy = result.LimitedByWorkers
	}
}

// addWarnings points out a load or script that was cut off, and statements that never touched a
// row: those are fast, and wrong.
func (s *stage) addWarnings() {
	for _, t := range s.tasks {
		for _, p := range t.programs {
			var statements []result.Statement
			var counts result.Counts
			s.collector.Drain(func() {
				statements, _ = p.series.Details()
				counts = p.series.Counts()
			})
			if t.entry.RunsOnce() && s.phase.Together && len(t.workers) > 0 && (counts.OK == 0 || t.load != nil && counts.OK < t.load.chunks()) {
				s.runner.warn("%s was stopped before it finished", p.Name)
			}
			for i, statement := range statements {
				source, succeeded := p.Statements[i], statement.Count-statement.Errors
				expected := source.ExpectsCount && statement.RowMismatches == 0
				uncounted := t.entry.Target.Engine.NoTransactions && source.Effect.Writes
				if succeeded > 0 && !uncounted && statement.Rows == 0 && source.Effect.TouchesRows && !expected && !t.entry.RunsOnce() {
					s.runner.warn("%s: this statement never touched a row, in %d executions: %s", p.Name, succeeded, statement.Text)
				}
			}
		}
	}
}
