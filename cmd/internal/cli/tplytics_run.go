package cli

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"loadstone/cmd/internal/report"
	"loadstone/runtime"
	"loadstone/runtime/plan"
	"loadstone/runtime/result"
	"loadstone/runtime/stats"
	"loadstone/spec"
	"loadstone/spec/tplytics"
	"loadstone/spec/value"
)

// analyticsRun gathers what tplytics reports.
type analyticsRun struct {
	*analyticsFlags
	mu        sync.Mutex
	analytics report.Analytics
	demos     []report.Object
	rawOut    *bufio.Writer
}

func (r *analyticsRun) observe(phase *plan.Phase, clockStart time.Time, worker int, samples []stats.Sample) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i := range samples {
		s := &samples[i]
		if s.Detail == nil || phase.Name != tplytics.MeasuredPhase {
			continue
		}
		if r.analytics.Add(s); r.rawOut != nil {
			if r.Mode == tplytics.Concurrent {
				_ = report.WriteRaw(r.rawOut, s, worker+1, clockStart) // Flush returns the first error
			} else {
				_ = report.WriteRaw(r.rawOut, s, 0, clockStart)
			}
		}
		if outcome := report.DemoResult(s); r.verbose {
			say(fmt.Sprintf("%s %s %.3f s, %d rows", s.Series.Name, outcome["status"], s.Service.Seconds(), s.Rows))
		} else if r.Mode == tplytics.Demo {
			q := r.Queries[slices.IndexFunc(r.Queries, func(q *tplytics.Query) bool { return q.ID == s.Series.Name })]
			r.demos = append(r.demos, outcome)
			_ = emit(report.Demo(fmt.Sprintf("%s  %s   [complexity %d, tables: %s]", q.ID, q.Name, q.Complexity, strings.Join(q.Tables, ", ")), q.Description, s))
		}
	}
}

func (f *analyticsFlags) run(command *cobra.Command) error {
	p, err := f.plan(command)
	if err != nil {
		return err
	}
	r := &analyticsRun{analyticsFlags: f, analytics: report.Analytics{Options: f.Options}}
	runner, err := runtime.New(p)
	if err == nil && f.jsonPath != "" {
		err = result.CheckPath(f.jsonPath)
	}
	closeRaw := func() error { return nil }
	if err == nil && f.raw != "" {
		var file *os.File
		file, err = os.Create(f.raw)
		r.rawOut, closeRaw = bufio.NewWriter(file), func() error { return errors.Join(r.rawOut.Flush(), file.Close()) }
		_, _ = r.rawOut.WriteString(report.RawHeader)
	}
	if err != nil {
		return &exitError{exitFailed, err}
	}
	live := report.NewLive(os.Stderr)
	live.Every = max(int(f.reportInterval.Seconds()), 1)
	run, err := runner.Run(command.Context(), runtime.Config{DetailEvery: true, ShowRows: f.showRows, Executions: r.observe, Progress: func(progress runtime.Progress) {
		if f.Mode != tplytics.Demo {
			live.Show(progress)
		} else if f.pause && progress.Final && len(r.demos) > 0 && term.IsTerminal(int(os.Stdin.Fd())) {
			say("Press Enter to go on")
			_, _ = fmt.Scanln() // anything will do
		}
	}})
	live.Close()
	if err = errors.Join(err, closeRaw()); err == nil && run.Facts["hammerdb"] != nil {
		err = r.deliver(command, run)
	}
	switch {
	case err != nil:
		return &exitError{exitFailed, err}
	case run.Status == result.Interrupted && f.Mode != tplytics.Concurrent:
		return &exitError{status: exitInterrupted}
	}
	return nil
}

func (r *analyticsRun) deliver(command *cobra.Command, run *result.Run) error {
	target, database := run.Targets[0], describeDatabase(run)
	document, text := report.Object{}, report.Target(target)+"\n"+strings.Join(report.ObjectLines(database), "\n")+"\n"
	switch last := run.Phases[len(run.Phases)-1]; r.Mode {
	case tplytics.Info:
		return emit(text)
	case tplytics.Demo:
		for _, q := range r.Queries {
			if !q.Supports(r.Chain) {
				r.demos = append(r.demos, report.Object{"id": q.ID, "status": "unsupported"})
			}
		}
		document["results"], text = r.demos, "\n"+strings.Join(report.ObjectTable(r.demos, "id status elapsed rows"), "\n")+"\n"
	default:
		document = r.analytics.Summary(last.Seconds, r.reportInterval)
		text += report.AnalyticsText(document)
	}
	var err error
	if r.jsonPath != "" {
		settings := report.Object{}
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			if name := strings.ReplaceAll(flag.Name, "-", "_"); name != "password" && name != "help" && name != "target" {
				if settings[name] = spec.Redact(flag.Value.String()); flag.Value.Type() != "string" && json.Valid([]byte(flag.Value.String())) {
					settings[name] = json.RawMessage(flag.Value.String())
				}
			}
		})
		const local = "2006-01-02T15:04:05"
		engine := tplytics.EngineName(target.Engine)
		for key, v := range (report.Object{
			"tool": "tplytics", "version": "loadstone " + Version, "mode": r.Mode, "started": run.Started.Local().Format(local), "finished": time.Now().Format(local),
			"client_host": hostName(), "python": nil, "engine": engine, "server_version": target.Version,
			"target": engine + " " + placeOf(target), "database": database, "settings": settings,
		}) {
			document[key] = v
		}
		err = result.Replace(r.jsonPath, func(out io.Writer) error { return writeJSON(out, document) })
	}
	return errors.Join(err, emit(report.Printable(text)))
}

func writeJSON(out io.Writer, document report.Object) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", " ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
}

// placeOf returns host:port/database.
func placeOf(target result.Target) string {
	place, _, _ := strings.Cut(target.URL, "?")
	return strings.TrimLeft(place[max(strings.LastIndex(place, "@"), strings.Index(place, ":"))+1:], "/")
}

func describeDatabase(run *result.Run) report.Object {
	var facts map[string]json.RawMessage
	var ranges struct{ Orders, Delivered, History []string }
	// The built-in spec made these, and history is absent unless a query needed it.
	_, _, _ = json.Unmarshal(run.Facts["hammerdb"], &facts), json.Unmarshal(run.Facts["hammerdb"], &ranges), json.Unmarshal(run.Facts["hammerdb_history"], &ranges)
	first, _ := value.ParseTime(ranges.Orders[0])
	last, _ := value.ParseTime(ranges.Orders[1])
	database := report.Object{
		"t_min": ranges.Orders[0], "t_max": ranges.Orders[1], "span_seconds": last.Time().Sub(first.Time()).Seconds(),
		"delivered_range": cmp.Or(strings.Join(ranges.Delivered, " .. "), "none"), "history_range": cmp.Or(strings.Join(ranges.History, " .. "), "none"),
	}
	for _, key := range strings.Fields("warehouses w_min w_max districts items customers_per_district orders_created orders_stored_est") {
		database[key] = facts[key]
	}
	return database
}
