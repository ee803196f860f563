package report

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"gonum.org/v1/gonum/stat"

	"loadstone/drivers"
	"loadstone/runtime/stats"
	"loadstone/spec"
	"loadstone/spec/tplytics"
)

// Analytics holds executions as the tool tplytics counts them. It keeps each one's time, as its
// percentiles need, which is cheap at the rate of analytical queries.
type Analytics struct {
	tplytics.Options
	executions []analytic
	cancelled  int
}

type analytic struct {
	query, status, err string
	// ended is in seconds from the start of the phase.
	ended, seconds float64
	rows           int64
	counts         bool
}

func status(s *stats.Sample) string {
	switch {
	case s.Outcome == stats.OK || s.Outcome == stats.Cancelled:
		return s.Outcome.String()
	case s.Err.Class == drivers.Timeout:
		return "timeout"
	}
	return "error"
}

func errorText(s *stats.Sample) string {
	if s.Err == nil || s.Outcome == stats.Cancelled {
		return ""
	}
	return shorten(spec.Redact(s.Err.Error()), 500)
}

// Add takes one execution. In concurrent mode it counts if it ended inside the measured period.
func (a *Analytics) Add(s *stats.Sample) {
	if s.Outcome == stats.Cancelled {
		a.cancelled++
		return
	}
	a.executions = append(a.executions, analytic{
		s.Series.Name, status(s), errorText(s), (s.Start + s.Latency).Seconds(), s.Service.Seconds(), s.Rows, s.InWindow || a.Mode != tplytics.Concurrent,
	})
}

// RawHeader starts the raw file.
const RawHeader = "query,thread,start,elapsed_s,status,rows,error,params\r\n"

// WriteRaw writes one line of the raw file.
func WriteRaw(out io.Writer, s *stats.Sample, thread int, clockStart time.Time) error {
	// A spreadsheet would take text that starts with one of these for a formula.
	label := func(text string) string {
		if text != "" && strings.ContainsRune("=+-@\t\r", rune(text[0])) {
			return "'" + text
		}
		return text
	}
	lines := csv.NewWriter(out)
	lines.UseCRLF = true
	return lines.WriteAll([][]string{{
		label(s.Series.Name), strconv.Itoa(thread), fmt.Sprintf("%.3f", float64(clockStart.Add(s.Start).UnixMicro())/1e6), fmt.Sprintf("%.6f", s.Service.Seconds()),
		status(s), strconv.FormatInt(s.Rows, 10), label(errorText(s)), paramText(s.Detail.Params),
	}})
}

// Object is a piece of tplytics' JSON.
type Object = map[string]any

// tally is some executions, with the times of their successes in order.
type tally struct {
	times                  []float64
	runs, errors, timeouts int
	rows                   int64
	samples                []string
}

func (a *Analytics) tally(wanted func(analytic) bool) (t tally) {
	t.samples = []string{}
	for _, e := range a.executions {
		if !wanted(e) {
			continue
		}
		switch t.runs++; e.status {
		case "ok":
			t.times, t.rows = append(t.times, e.seconds), t.rows+e.rows
		case "timeout":
			t.timeouts++
		default:
			t.errors++
		}
		if e.err != "" && len(t.samples) < 5 && !slices.Contains(t.samples, e.err) {
			t.samples = append(t.samples, e.err)
		}
	}
	slices.Sort(t.times)
	return t
}

// Percentile interpolates between sorted samples, and is nil when there are none.
func Percentile(sorted []float64, p float64) *float64 {
	if len(sorted) == 0 {
		return nil
	}
	whole, part := math.Modf(float64(len(sorted)-1) * p / 100)
	lo, hi := sorted[int(whole)], sorted[min(int(whole)+1, len(sorted)-1)]
	return new(lo + (hi-lo)*part)
}

func quotient(a, b float64) *float64 {
	if b == 0 {
		return nil
	}
	return new(a / b)
}

func (t tally) counts(runsKey string) Object {
	return Object{runsKey: t.runs, "ok": len(t.times), "errors": t.errors, "timeouts": t.timeouts, "success_pct": quotient(100*float64(len(t.times)), float64(t.runs))}
}

func (t tally) addPercentiles(o Object, wanted ...float64) Object {
	for _, p := range wanted {
		o[fmt.Sprint("p", p)] = Percentile(t.times, p)
	}
	return o
}

var (
	bounds     = []float64{0.01, 0.1, 0.5, 1, 5, 10, 30, 60, 120, 300}
	boundNames = strings.Fields("<=10ms <=100ms <=500ms <=1s <=5s <=10s <=30s <=60s <=120s <=300s >300s error timeout")
)

func (t tally) distribution() map[string]int {
	counts := map[string]int{}
	for _, name := range boundNames {
		counts[name] = 0
	}
	for _, took := range t.times {
		i, _ := slices.BinarySearch(bounds, took)
		counts[boundNames[i]]++
	}
	counts["error"], counts["timeout"] = t.errors, t.timeouts
	return counts
}

func (t tally) describe(q *tplytics.Query) Object {
	o, total := t.addPercentiles(t.counts("runs"), 50, 90, 95, 99), 0.0
	for _, took := range t.times {
		total += took
	}
	o["id"], o["name"], o["complexity"], o["weight_serial"], o["weight_concurrent"] = q.ID, q.Name, q.Complexity, q.Serial, q.Concurrent
	o["min"], o["max"], o["avg"], o["total_time"] = Percentile(t.times, 0), Percentile(t.times, 100), quotient(total, float64(len(t.times))), total
	o["avg_rows"], o["distribution"], o["errors_sample"] = quotient(float64(t.rows), float64(len(t.times))), t.distribution(), t.samples
	if o["stddev"] = (*float64)(nil); len(t.times) > 0 {
		o["stddev"] = new(stat.PopStdDev(t.times, nil))
	}
	return o
}

// Summary returns the mode's keys of the JSON, for a phase that measured this many seconds.
func (a *Analytics) Summary(seconds float64, interval time.Duration) Object {
	all := a.tally(func(e analytic) bool { return e.counts })
	totals, queries, skipped, without := all.counts("executions"), []Object{}, []string{}, []string{}
	var means []float64
	sum := 0.0
	for _, q := range a.Queries {
		t := a.tally(func(e analytic) bool { return e.counts && e.query == q.ID })
		if !q.Supports(a.Chain) {
			skipped = append(skipped, q.ID)
			continue
		} else if a.Mode == tplytics.Serial && q.Serial == 0 || a.Mode == tplytics.Concurrent && q.Concurrent == 0 {
			continue
		}
		o := t.describe(q)
		if queries = append(queries, o); a.Mode == tplytics.Concurrent {
			o["share_pct"], o["qps"] = quotient(100*float64(t.runs), float64(all.runs)), quotient(float64(t.runs), seconds)
		}
		if mean := o["avg"].(*float64); mean != nil {
			means, sum = append(means, *mean), sum+*mean
		} else {
			without = append(without, q.ID)
		}
	}
	totals["skipped_unsupported"] = skipped
	summary := Object{"queries": queries, "totals": totals}
	if a.Mode == tplytics.Serial {
		if totals["wall_time_s"], totals["sum_of_avg_s"], totals["queries_without_success"], totals["geomean_avg_s"] = seconds, sum, without, (*float64)(nil); means != nil {
			totals["geomean_avg_s"] = new(stat.GeometricMean(means, nil))
		}
		return summary
	}
	all.addPercentiles(totals, 50, 95, 99)
	totals["threads"], totals["measured_s"], totals["cancelled_at_end"] = a.Threads, seconds, a.cancelled
	totals["qps"], totals["qps_ok"] = quotient(float64(all.runs), seconds), quotient(float64(len(all.times)), seconds)
	summary["timeline"] = a.timeline(a.Warmup.Seconds()+seconds, max(interval, time.Second).Seconds())
	return summary
}

func (a *Analytics) timeline(end, step float64) []Object {
	points, byStep := []Object{}, map[int]*Analytics{}
	for _, e := range a.executions {
		i := int(e.ended / step)
		if byStep[i] == nil {
			byStep[i] = &Analytics{}
		}
		byStep[i].executions = append(byStep[i].executions, e)
	}
	for i := 0; float64(i)*step < end; i++ {
		var t tally
		if byStep[i] != nil {
			t = byStep[i].tally(func(analytic) bool { return true })
		}
		to := min(float64(i+1)*step, end)
		phase := map[bool]string{true: "warm-up", false: "measure"}[to <= a.Warmup.Seconds()]
		points = append(points, t.addPercentiles(Object{
			"t": to, "phase": phase, "qps": float64(t.runs) / (to - float64(i)*step), "ok": len(t.times), "errors": t.errors, "timeouts": t.timeouts,
		}, 50, 95))
	}
	return points
}

// DemoResult is one item of demo mode's JSON.
func DemoResult(s *stats.Sample) Object {
	flat, params := FlatParams(s.Detail.Params), Object{}
	for i, name := range flat.Names {
		params[name] = json.RawMessage(flat.Values[i].AppendJSON(nil))
	}
	o := Object{"id": s.Series.Name, "status": status(s), "elapsed": s.Service.Seconds(), "rows": s.Rows, "error": nil, "params": params}
	if s.Err != nil {
		o["error"] = errorText(s)
	}
	return o
}
