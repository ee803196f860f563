package runtime

import (
	"context"
	"time"

	"loadstone/runtime/pace"
	"loadstone/runtime/plan"
	"loadstone/runtime/result"
)

// Progress is the state of a stage.
type Progress struct {
	Phase *plan.Phase
	// Elapsed counts from the start of measuring, and is negative in the warm-up.
	Elapsed time.Duration
	// Final marks the last report of a stage.
	Final     bool
	Workloads []WorkloadProgress
}

// WorkloadProgress is the state of one workload.
type WorkloadProgress struct {
	Name, Kind, Mix string
	HasMembers      bool
	// Latest is the last second, and Total all that has been measured.
	Latest     result.Interval
	Total      result.Counts
	Statements []result.Statement
	Errors     []result.ErrorSample
	// Done of Goal rows or iterations are behind it, Present of them from an earlier run. Goal is 0
	// when there is none.
	Done, Present, Goal int64
}

// tickUntil closes an interval of every timeline each second, with one boundary at the end of
// the warm-up.
func (s *stage) tickUntil(running context.Context) {
	from := time.Duration(0)
	for next := s.measureFrom % time.Second; ; next += time.Second {
		if next <= from {
			continue
		}
		final := !pace.Sleep(running, next-s.now())
		to := s.now()
		if s.tick(from, to, final); final {
			return
		}
		from = to
	}
}

func (s *stage) tick(from, to time.Duration, final bool) {
	progress := Progress{Phase: s.phase, Elapsed: to - s.measureFrom, Final: final}
	s.collector.Drain(func() {
		for _, t := range s.tasks {
			if to < t.start || t.entry.Skipped != "" {
				continue
			}
			for _, p := range t.reportedPrograms() {
				state := WorkloadProgress{Name: p.Name, Kind: p.Kind, HasMembers: p == t.whole && t.picker != nil, Total: p.series.Counts()}
				if state.Statements, state.Errors = p.series.Details(); from <= t.finishTime() && p.Skipped == "" {
					state.Latest = p.series.Tick(from, to, final)
				}
				switch {
				case p != t.whole:
					state.Mix = t.entry.Name
				case t.load != nil:
					state.Done, state.Present, state.Goal = t.load.present+state.Total.Rows, t.load.present, t.load.end-t.load.first
				case !t.entry.RunsOnce():
					state.Done, state.Goal = state.Total.Scheduled, max(t.entry.Iterations, 0)
				}
				progress.Workloads = append(progress.Workloads, state)
			}
		}
	})
	if show := s.runner.config.Progress; show != nil && s.reported {
		show(progress)
	}
}
