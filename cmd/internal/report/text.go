package report

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"loadstone/runtime/result"
	"loadstone/spec"
)

type page struct{ lines []string }

func (p *page) line(format string, args ...any) {
	p.lines = append(p.lines, fmt.Sprintf(format, args...))
}

// section adds lines after a blank one, unless there are none.
func (p *page) section(title string, lines []string) {
	if len(lines) > 0 {
		if p.line(""); title != "" {
			p.line("%s", title)
		}
		p.lines = append(p.lines, lines...)
	}
}

// Text returns the report of a run.
func Text(run *result.Run) string {
	var p page
	p.line("%s: seed %d, run seed %d", run.Spec, run.Seed, run.RunSeed)
	for _, target := range run.Targets {
		p.line("%s", Target(target))
	}
	for _, phase := range run.Phases {
		if len(phase.Workloads) > 0 {
			p.phase(phase)
		}
	}
	p.section("Sweep", sweepLines(run.Phases))
	metrics := Table{Align: "lr"}
	for _, metric := range run.Metrics {
		text := string(metric.Value)
		if f, err := strconv.ParseFloat(text, 64); err == nil && (strings.Contains(text, ".") || f < 1<<53) {
			text = plainFigure(f)
		}
		metrics.Add(metric.Name, text)
	}
	p.section("Metrics", metrics.Lines("  "))
	thresholds := Table{Align: "lll"}
	for _, t := range run.Thresholds {
		thresholds.Add(map[bool]string{true: "pass", false: "FAIL"}[t.Passed], t.Expression, strings.Join(t.Seen, ", "))
	}
	p.section("Thresholds", thresholds.Lines("  "))
	p.section("Warnings", indented(run.Warnings))
	p.line("\n%s", strings.ToUpper(run.Status))
	p.lines = append(p.lines, indented(run.Failures)...)
	return Printable(strings.Join(p.lines, "\n")) + "\n"
}

func indented(texts []string) (lines []string) {
	for _, text := range texts {
		lines = append(lines, "  "+strings.ReplaceAll(text, "\n", "\n  "))
	}
	return lines
}

// Target describes a target on one line.
func Target(t result.Target) string {
	line := fmt.Sprintf("target %s: %s", t.Name, t.URL)
	if t.Version != "" {
		line += " (" + t.Version + ")"
	}
	return line
}

func settings(phase *result.Phase) string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(phase.Set)) {
		pairs = append(pairs, name+"="+string(phase.Set[name]))
	}
	return strings.Join(pairs, " ")
}

func runsOnce(w *result.Workload) bool {
	return w.Kind == spec.KindScript || w.Kind == spec.KindPopulate || w.Kind == spec.KindDiscover
}

func (p *page) phase(phase *result.Phase) {
	title := strings.TrimSpace("Phase "+phase.Name+" "+settings(phase)) + ": " + seconds(phase.Seconds)
	if phase.Warmup > 0 {
		title += " after a warm-up of " + seconds(phase.Warmup)
	}
	p.line("\n%s", title)
	once := Table{Align: "ll"}
	var measured []*result.Workload
	var errors, notes []string
	for _, w := range phase.Workloads {
		if w.Kind == spec.KindScript && len(w.Statements) == 0 && w.OK > 0 {
			continue // it had nothing to do on this target
		}
		if w.Skipped != "" || runsOnce(w) {
			once.Add(w.Name, summary(w))
		} else {
			measured, notes = append(measured, w), append(notes, remarks(w)...)
		}
		if w.Kind != spec.KindMix && w.Kind != spec.KindScript {
			errors = append(errors, errorLines(w)...)
		}
	}
	p.lines = append(p.lines, once.Lines("  ")...)
	if len(measured) > 0 {
		p.section("", workloadLines(measured))
		p.section("", statementLines(measured))
		p.section("", indented(slices.Concat(methodLines(measured), notes, []string{clientLine(phase, measured)})))
	}
	p.section("  Errors", errors)
}

func summary(w *result.Workload) string {
	switch load := w.Load; {
	case w.Skipped != "":
		return "skipped: " + w.Skipped
	case load == nil && w.OK == 0:
		return "did not finish"
	case load == nil:
		statements := int64(0)
		for _, statement := range w.Statements {
			statements += statement.Count
		}
		return Plural(statements, "statement") + " in " + seconds(w.Seconds)
	case load.Present == load.Planned && load.Planned > 0:
		return fmt.Sprintf("%s already loaded in %s", Plural(load.Present, "row"), load.Table)
	}
	text := fmt.Sprintf("%s into %s in %s", Plural(w.Rows, "row"), w.Load.Table, seconds(w.Seconds))
	if w.Rows > 0 {
		text += fmt.Sprintf(" (%s rows/s, %s, %s)", figure(w.Load.RowsPerSecond), w.Method, Plural(int64(w.Concurrency), "worker"))
	}
	if w.Load.Present > 0 {
		text += ", resumed after " + Count(w.Load.Present)
	}
	return text
}

func indentedName(w *result.Workload) string {
	if w.Mix != "" {
		return "  " + w.Name
	}
	return w.Name
}

// workloadLines leaves out the columns of counts that are zero for all.
func workloadLines(workloads []*result.Workload) []string {
	type column struct {
		title string
		count func(*result.Workload) int64
	}
	columns := slices.DeleteFunc([]column{
		{"failed", func(w *result.Workload) int64 { return w.Failed }},
		{"unknown", func(w *result.Workload) int64 { return w.Unknown }},
		{"cancelled", func(w *result.Workload) int64 { return w.Cancelled }},
		{"not sent", func(w *result.Workload) int64 { return w.NotSent }},
		{"retries", func(w *result.Workload) int64 { return w.Retries }},
		{"rolled back", func(w *result.Workload) int64 { return w.RolledBack }},
		{"row mismatches", func(w *result.Workload) int64 { return w.RowMismatches }},
	}, func(c column) bool {
		return c.title != "failed" && !slices.ContainsFunc(workloads, func(w *result.Workload) bool { return c.count(w) > 0 })
	})
	table, header := Table{Align: "l" + strings.Repeat("r", 8+len(columns))}, []string{"workload", "workers", "per second", "ok"}
	for _, c := range columns {
		header = append(header, c.title)
	}
	table.Add(append(header, "mean ms", "p50", "p95", "p99", "max")...)
	for _, w := range workloads {
		row := []string{indentedName(w), Count(int64(w.Concurrency)), figure(w.PerSecond), Count(w.OK)}
		if w.Mix != "" {
			row[1] = ""
		}
		for _, c := range columns {
			row = append(row, Count(c.count(w)))
		}
		l := w.Latency
		table.Add(append(row, percentiles(l, l.Mean, l.P50, l.P95, l.P99, l.Max)...)...)
	}
	return table.Lines("  ")
}

func statementLines(workloads []*result.Workload) []string {
	table := Table{Align: "lrrrrl"}
	table.Add("workload", "count", "rows each", "p50 ms", "p99", "statement")
	for _, w := range workloads {
		name := w.Name
		for _, s := range w.Statements {
			if s.Count == 0 {
				continue
			}
			rows := "-"
			if s.Count > s.Errors {
				rows = plainFigure(float64(s.Rows) / float64(s.Count-s.Errors))
			}
			table.Add(slices.Concat([]string{name, Count(s.Count), rows}, percentiles(s.Latency, s.Latency.P50, s.Latency.P99), []string{shorten(s.Text, 64)})...)
			name = ""
		}
	}
	if len(table.rows) == 1 {
		return nil
	}
	return table.Lines("  ")
}

func methodLines(workloads []*result.Workload) (lines []string) {
	users := map[string][]string{}
	for _, w := range workloads {
		if w.Method != "" {
			users[w.Method] = append(users[w.Method], w.Name)
		}
	}
	for _, method := range slices.Sorted(maps.Keys(users)) {
		lines = append(lines, strings.Join(users[method], ", ")+": "+method)
	}
	return lines
}

func remarks(w *result.Workload) (lines []string) {
	if lag := w.Lag; lag != nil {
		lines = append(lines, fmt.Sprintf("%s: lag p50 %.1f ms, p99 %.1f ms, max %.1f ms", w.Name, lag.P50, lag.P99, lag.Max))
	}
	if w.LatencyThreshMS > 0 && !w.Latency.Empty() {
		side := map[bool]string{true: "within", false: "ABOVE"}[w.Latency.P90 <= w.LatencyThreshMS]
		lines = append(lines, fmt.Sprintf("%s: p90 is %s ms, %s its latency_thresh of %s ms", w.Name, figure(w.Latency.P90), side, plainFigure(w.LatencyThreshMS)))
	}
	if rate := w.Rate; rate != nil {
		line := fmt.Sprintf("%s: sent %s/s of a %s %s/s", w.Name, figure(rate.Achieved), rate.Arrivals, figure(rate.Target))
		if !w.Service.Empty() {
			line += fmt.Sprintf("; service time p50 %s ms, p99 %s ms", figure(w.Service.P50), figure(w.Service.P99))
		}
		if !rate.Lateness.Empty() {
			line += fmt.Sprintf("; the pacer was late by %s ms at p99", figure(rate.Lateness.P99))
		}
		lines = append(lines, line)
		backlog := fmt.Sprintf("%s started late and %s could not be sent", Plural(rate.Queued, "execution"), Count(w.NotSent))
		switch rate.LimitedBy {
		case result.LimitedByWorkers:
			lines = append(lines, fmt.Sprintf("%s: LIMITED BY WORKERS (%d, all waiting on the database): %s", w.Name, w.Concurrency, backlog))
		case result.LimitedByClient:
			lines = append(lines, fmt.Sprintf("%s: LIMITED BY CLIENT CPU: %s", w.Name, backlog))
		}
	}
	if w.LongestStallMS >= 1000 && w.LongestStallMS > 10*w.Service.P50 && w.Mix == "" {
		lines = append(lines, fmt.Sprintf("%s: nothing succeeded for %s", w.Name, seconds(w.LongestStallMS/1000)))
	}
	return lines
}

func clientLine(phase *result.Phase, measured []*result.Workload) string {
	executions := int64(0)
	for _, w := range measured {
		if w.Mix == "" {
			executions += w.Scheduled - w.NotSent
		}
	}
	line := fmt.Sprintf("client CPU: %.2f of %s", phase.Client.CPUSeconds/max(phase.Seconds, 1e-9), Plural(int64(phase.Client.Cores), "core"))
	if executions > 0 {
		line += fmt.Sprintf(", %s µs for each execution", figure(phase.Client.CPUSeconds*1e6/float64(executions)))
	}
	if phase.Client.Limited {
		line += "; THE CLIENT WAS THE LIMIT, not the database"
	}
	return line
}

func errorLines(w *result.Workload) (lines []string) {
	for _, e := range w.ErrorSamples {
		var counts []string
		for i, n := range []int64{e.Count, e.Retried, e.Tolerated} {
			if n > 0 {
				counts = append(counts, Count(n)+" "+[]string{"ended with it", "retried", "tolerated"}[i])
			}
		}
		lines = append(lines, fmt.Sprintf("    %s: %s (%s)", w.Name, strings.TrimSpace(e.Class+" "+e.Code), strings.Join(counts, ", ")),
			"      "+strings.Join(strings.Fields(e.Message), " "))
		if e.Statement != "" {
			lines = append(lines, "      in: "+shorten(e.Statement, 200))
		}
	}
	return lines
}

// sweepLines sets the passes of each sweep side by side.
func sweepLines(phases []*result.Phase) []string {
	table := Table{Align: "lllrrrr"}
	table.Add("phase", "vars", "workload", "per second", "p50 ms", "p99", "errors")
	for _, phase := range phases {
		if !slices.ContainsFunc(phases, func(other *result.Phase) bool { return other != phase && other.Name == phase.Name }) {
			continue
		}
		for _, w := range phase.Workloads {
			if w.Mix == "" && w.Skipped == "" && !runsOnce(w) {
				table.Add(slices.Concat([]string{phase.Name, settings(phase), w.Name, figure(w.PerSecond)},
					percentiles(w.Latency, w.Latency.P50, w.Latency.P99), []string{Count(w.Failed + w.Unknown + w.NotSent)})...)
			}
		}
	}
	if len(table.rows) == 1 {
		return nil
	}
	return table.Lines("  ")
}
