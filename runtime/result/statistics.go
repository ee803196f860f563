package result

import (
	"maps"
	"slices"

	"loadstone/spec/value"
)

// Statistic reads one figure of a workload. It gives Null when there were no samples.
type Statistic func(*Workload) value.Value

func count(read func(*Workload) int64) Statistic {
	return func(w *Workload) value.Value { return value.OfInt(read(w)) }
}

func measure(read func(*Workload) float64) Statistic {
	return func(w *Workload) value.Value { return value.OfFloat(read(w)) }
}

// Statistics holds the figures that metrics and thresholds can name.
var Statistics = func() map[string]Statistic {
	all := map[string]Statistic{
		"scheduled":        count(func(w *Workload) int64 { return w.Scheduled }),
		"ok":               count(func(w *Workload) int64 { return w.OK }),
		"failed":           count(func(w *Workload) int64 { return w.Failed }),
		"unknown":          count(func(w *Workload) int64 { return w.Unknown }),
		"cancelled":        count(func(w *Workload) int64 { return w.Cancelled }),
		"not_sent":         count(func(w *Workload) int64 { return w.NotSent }),
		"retries":          count(func(w *Workload) int64 { return w.Retries }),
		"rolled_back":      count(func(w *Workload) int64 { return w.RolledBack }),
		"rows":             count(func(w *Workload) int64 { return w.Rows }),
		"row_mismatches":   count(func(w *Workload) int64 { return w.RowMismatches }),
		"per_second":       measure(func(w *Workload) float64 { return w.PerSecond }),
		"seconds":          measure(func(w *Workload) float64 { return w.Seconds }),
		"longest_stall_ms": measure(func(w *Workload) float64 { return w.LongestStallMS }),
		"error_rate":       errorRate,
	}
	for name, read := range map[string]func(Latency) float64{
		"min": func(l Latency) float64 { return l.Min }, "mean": func(l Latency) float64 { return l.Mean },
		"p50": func(l Latency) float64 { return l.P50 }, "p90": func(l Latency) float64 { return l.P90 },
		"p95": func(l Latency) float64 { return l.P95 }, "p99": func(l Latency) float64 { return l.P99 },
		"p999": func(l Latency) float64 { return l.P999 }, "max": func(l Latency) float64 { return l.Max },
		"stddev": func(l Latency) float64 { return l.StdDev },
	} {
		figure := func(l Latency) value.Value {
			if l.Empty() {
				return value.Value{}
			}
			return value.OfFloat(read(l))
		}
		all[name+"_ms"] = func(w *Workload) value.Value { return figure(w.Latency) }
		all["lag_"+name+"_ms"] = func(w *Workload) value.Value {
			if w.Lag == nil {
				return value.Value{}
			}
			return value.OfFloat(read(*w.Lag))
		}
		all["service_"+name+"_ms"] = func(w *Workload) value.Value { return figure(w.Service) }
	}
	return all
}()

// StatisticNames lists the keys of Statistics.
func StatisticNames() []string { return slices.Sorted(maps.Keys(Statistics)) }

// errorRate is the share of executions that failed, ended unknown or were not sent.
func errorRate(w *Workload) value.Value {
	if w.Scheduled == w.Cancelled {
		return value.Value{}
	}
	return value.OfFloat(float64(w.Failed+w.Unknown+w.NotSent) / float64(w.Scheduled-w.Cancelled))
}

// Find returns a workload's result from the named phase or, given "", from the last in which it ran.
func (r *Run) Find(phase, workload string) *Workload {
	for _, p := range slices.Backward(r.Phases) {
		for _, w := range slices.Backward(p.Workloads) {
			if w.Name == workload && w.Skipped == "" && (phase == "" || p.Name == phase) {
				return w
			}
		}
	}
	return nil
}
