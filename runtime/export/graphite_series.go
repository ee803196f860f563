package export

import (
	"regexp"
	"strings"
	"time"

	"github.com/rcrowley/go-metrics"

	"loadstone/runtime"
	"loadstone/runtime/stats"
)

// timer is a metrics.Timer that is fed from the run's histograms. The library's own keeps only a
// decaying sample, which describes neither an interval nor the run.
type timer struct {
	metrics.NilTimer
	started time.Time
	count   int64
	rates   [3]metrics.EWMA
	// latencies are those since the last flush.
	latencies stats.Distribution
}

func (t *timer) Count() int64 { return t.count }

func (t *timer) tickRates() {
	for _, rate := range t.rates {
		rate.Tick()
	}
}

var graphitePercentiles = []struct {
	name string
	p    float64
}{{"50", 50}, {"75", 75}, {"90", 90}, {"95", 95}, {"98", 98}, {"99", 99}, {"999", 99.9}}

// write gives latencies in nanoseconds, and none for an interval without a success.
func (t *timer) write(add func(field, format string, figure any)) {
	if l := t.latencies.Summary(); !l.Empty() {
		add("min", "%.0f", l.Min*1e6)
		add("max", "%.0f", l.Max*1e6)
		add("mean", "%.2f", l.Mean*1e6)
		add("std-dev", "%.2f", l.StdDev*1e6)
		for _, each := range graphitePercentiles {
			add(each.name+"-percentile", "%.2f", float64(t.latencies.Percentile(each.p)))
		}
	}
	t.latencies.Reset()
	for i, field := range []string{"one-minute", "five-minute", "fifteen-minute"} {
		add(field, "%.2f", t.rates[i].Rate())
	}
	add("mean-rate", "%.2f", float64(t.count)/time.Since(t.started).Seconds())
}

// graphiteWorkload holds one workload's series, through all its phases.
type graphiteWorkload struct {
	graphite *Graphite
	path     string
	timer    *timer
	// counted has what this stage has already added to each counter.
	counted map[string]int64
	// named holds the series whose names come from errors.
	named map[string]bool
}

const maxErrorSeries = 20

var (
	unsafeInName = regexp.MustCompile(`[^A-Za-z0-9_-]`)
	// sqload's paths keep punctuation. This is what would break a line, a file's name or a tag.
	unsafeInText = regexp.MustCompile(`[^!-~]|[/\\;]`)
)

func (g *Graphite) workload(name string) *graphiteWorkload {
	if g.workloads[name] != nil {
		return g.workloads[name]
	}
	parts := strings.FieldsFunc(g.config.Prefix, func(r rune) bool { return r == '.' })
	if g.config.SqloadNames {
		parts = append(parts, strings.FieldsFunc(name, func(r rune) bool { return r == '.' })...)
	} else {
		parts = append(parts, name)
	}
	for i, part := range parts {
		parts[i] = unsafeInName.ReplaceAllString(part, "_")
	}
	w := &graphiteWorkload{graphite: g, path: strings.Join(parts, "."), counted: map[string]int64{}, named: map[string]bool{}}
	// Two names that come to one path must not share their figures.
	for g.registry.Get(w.path) != nil {
		w.path += "_"
	}
	w.timer = &timer{started: time.Now(), rates: [3]metrics.EWMA{metrics.NewEWMA1(), metrics.NewEWMA5(), metrics.NewEWMA15()}}
	w.timer.tickRates()                      // or the first rate would be taken whole, instead of rising from zero
	_ = g.registry.Register(w.path, w.timer) // the path is free
	w.counter("row_count")
	w.counter("row_diff")
	g.workloads[name] = w
	return w
}

func (w *graphiteWorkload) counter(name string) metrics.Counter {
	return metrics.GetOrRegisterCounter(w.path+"."+name, w.graphite.registry)
}

// textSeries names a series by some text, until there are too many.
func (w *graphiteWorkload) textSeries(family, text string) string {
	const longest = 200
	text = unsafeInText.ReplaceAllString(strings.ReplaceAll(text, "_", "__"), "_")
	name := family + "." + strings.Join(strings.FieldsFunc(text[:min(len(text), longest)], func(r rune) bool { return r == '.' }), ".")
	if !w.named[name] && len(w.named) >= maxErrorSeries {
		return family + ".other"
	}
	w.named[name] = true
	return name
}

func (w *graphiteWorkload) observe(state runtime.WorkloadProgress, final bool) {
	ended := state.Latest.OK + state.Latest.Errors
	w.timer.count += ended
	w.timer.latencies.Add(state.Latest)
	for _, rate := range w.timer.rates {
		rate.Update(ended)
	}
	totals := map[string]int64{"tx_err": state.Total.Failed + state.Total.Unknown, "not_sent": state.Total.NotSent, "retries": state.Total.Retries}
	for i, statement := range state.Statements {
		totals["row_count"], totals["row_diff"] = statement.Rows, totals["row_diff"]+statement.RowSurplus
		if statement.SeveralRows > 0 && w.graphite.config.SqloadNames && i < len(state.Statements)-1 && strings.HasPrefix(strings.ToUpper(statement.Text), "SELECT") {
			totals[w.textSeries("too_many_rows", statement.Text)] += statement.SeveralRows
		}
	}
	if state.Statements == nil {
		totals["row_count"] = state.Total.Rows
	}
	for _, group := range state.Errors {
		name := "query_err." + group.Class
		if w.graphite.config.SqloadNames {
			if group.Statement == "" {
				continue
			}
			text, _, _ := strings.Cut(group.Message, "; ") // a detail follows, which holds values
			if len(group.Code) == len("42P01") {
				text = "pq: " + text
			}
			name = w.textSeries("query_err", text)
		}
		totals[name] += group.Count + group.Retried + group.Tolerated
	}
	for name, total := range totals {
		if rise := total - w.counted[name]; rise != 0 {
			w.counter(name).Inc(rise)
		}
	}
	if w.counted = totals; final {
		w.counted = map[string]int64{}
	}
}
