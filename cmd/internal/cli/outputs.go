package cli

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"time"

	"loadstone/cmd/internal/report"
	"loadstone/runtime"
	"loadstone/runtime/export"
	"loadstone/runtime/plan"
	"loadstone/runtime/result"
	"loadstone/runtime/stats"
)

// outputs is everything that is fed while a run goes on.
type outputs struct {
	live     *report.Live
	raw      *export.Raw
	rawPath  string
	graphite *export.Graphite
	server   *http.Server
	config   runtime.Config
}

// openOutputs fails before any load starts if one cannot be used.
func (l *launch) openOutputs(p *plan.Plan) (*outputs, error) {
	if l.savesFile() {
		if err := result.CheckPath(l.jsonPath); err != nil {
			return nil, err
		}
	}
	o := &outputs{live: report.NewLive(os.Stderr), rawPath: l.rawPath}
	observers := []func(runtime.Progress){o.live.Show}
	if l.listen != "" {
		listener, err := net.Listen("tcp", l.listen)
		if err != nil {
			return nil, fmt.Errorf("--listen: %w", err)
		}
		prometheus, routes := export.NewPrometheus(), http.NewServeMux()
		routes.Handle("GET /metrics", prometheus.Handler())
		o.server, observers = &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}, append(observers, prometheus.Observe)
		go func() { _ = o.server.Serve(listener) }() // it ends at Close
		o.live.Say("metrics at http://" + listener.Addr().String() + "/metrics")
	}
	if l.rawPath != "" {
		file, err := os.Create(l.rawPath)
		if err != nil {
			return nil, err
		}
		o.raw = export.NewRaw(file)
		o.config.Executions = o.raw.Add
	}
	if l.showRows > 0 {
		o.showDetails(p, l.showRows)
	}
	if p.Graphite != nil {
		o.graphite = export.NewGraphite(p)
		observers = append(observers, o.graphite.Observe)
	}
	o.config.Append, o.config.Connected = l.appends, func(t result.Target) { o.live.Say(report.Target(t)) }
	o.config.Progress = func(progress runtime.Progress) {
		for _, observe := range observers {
			observe(progress)
		}
	}
	return o, nil
}

// showDetails prints, among the progress, each execution that has a Detail.
func (o *outputs) showDetails(p *plan.Plan, rows int) {
	descriptions, others := map[string]string{}, o.config.Executions
	for _, entry := range p.Entries() {
		for _, program := range entry.Programs() {
			descriptions[program.Name] = program.Source.Description.Or("")
		}
	}
	o.config.ShowRows = rows
	o.config.Executions = func(phase *plan.Phase, clockStart time.Time, worker int, samples []stats.Sample) {
		for i := range samples {
			if name := samples[i].Series.Name; samples[i].Detail != nil {
				o.live.Say(report.Demo(name, descriptions[name], &samples[i]))
			}
		}
		if others != nil {
			others(phase, clockStart, worker, samples)
		}
	}
}

// close adds what went wrong to the run's warnings. Only a lost raw file is an error.
func (o *outputs) close(run *result.Run) (unwritten error) {
	if o.live.Close(); o.server != nil {
		_ = o.server.Close()
	}
	var dropped error
	if o.graphite != nil {
		dropped = o.graphite.Close()
	}
	if o.raw != nil {
		if err := o.raw.Close(); err != nil {
			unwritten = fmt.Errorf("cannot write %s: %w", o.rawPath, err)
		}
	}
	if err := errors.Join(dropped, unwritten); err != nil {
		run.Warnings = append(run.Warnings, err.Error())
	}
	return unwritten
}
