// Package runtime runs a plan. It knows no benchmark and no database by name.
//
// A phase is one stage (together) or a stage for each entry (in_order). A stage has a task for
// each entry, and a task has workers, each a goroutine with its own connection and frame.
package runtime

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"loadstone/drivers"
	"loadstone/runtime/heartbeat"
	"loadstone/runtime/plan"
	"loadstone/runtime/result"
	"loadstone/runtime/stats"
	"loadstone/spec"
	"loadstone/spec/value"
)

// Config is what a run needs beside its plan. Its functions may be nil, and must not block.
type Config struct {
	// Append makes each populate add rows to those that are there.
	Append bool
	// ShowRows gives each workload's first execution a Detail, with that many rows of each result.
	// DetailEvery gives one to every execution.
	ShowRows    int
	DetailEvery bool
	// Beat is told of each write and read of a heartbeat.
	Beat func(heartbeat.Reading)
	// Connected is told of each target once it has answered.
	Connected func(result.Target)
	// Progress is called each second while a stage runs, and when it ends.
	Progress func(Progress)
	// Executions sees the samples of each worker, a batch at a time, and must not keep the slice.
	Executions func(phase *plan.Phase, clockStart time.Time, worker int, samples []stats.Sample)
}

// Runner runs a plan once.
type Runner struct {
	plan       *plan.Plan
	config     Config
	connectors map[*plan.Target]drivers.Connector

	// mu guards what Snapshot reads.
	mu      sync.Mutex
	run     result.Run
	current *stage
}

// New checks the targets' options, and connects to nothing.
func New(p *plan.Plan) (*Runner, error) {
	r := &Runner{plan: p, connectors: map[*plan.Target]drivers.Connector{}}
	for _, target := range p.Targets {
		connector, err := target.Open()
		if err != nil {
			return nil, fmt.Errorf("target %s: %w", target.Name, err)
		}
		r.connectors[target] = connector
	}
	r.run = result.Run{
		Format: result.Format, Spec: p.Name, SpecHash: p.Hash, Status: result.Incomplete, Seed: p.Options.Seed, RunSeed: p.Options.RunSeed,
		Settings: result.Settings{Vars: asJSON(p.Vars), NoPrepare: p.Options.NoPrepare},
		Targets:  []result.Target{}, Phases: []*result.Phase{}, Thresholds: []result.Threshold{},
	}
	return r, nil
}

func asJSON(vars []plan.Assignment[value.Value]) map[string]json.RawMessage {
	all := map[string]json.RawMessage{}
	for _, v := range vars {
		all[v.Name] = spec.RedactValue(v.Name, v.Value).AppendJSON(nil)
	}
	return all
}

// Run runs the phases until they end or the context does. It always returns a result. An error
// means that the run could not go on: a target did not answer, or a script or populate failed.
func (r *Runner) Run(ctx context.Context, config Config) (*result.Run, error) {
	r.config = config
	r.update(func(run *result.Run) { run.Started = time.Now().UTC().Truncate(time.Millisecond) })
	err := r.probe(ctx)
	for _, phase := range r.plan.Phases {
		if err == nil && ctx.Err() == nil {
			err = r.runPhase(ctx, phase)
		}
	}
	run := r.Snapshot()
	r.plan.Judge(run)
	switch {
	case ctx.Err() != nil:
		run.Status, run.Failures, err = result.Interrupted, nil, nil
	case err != nil:
		run.Status, run.Failures = result.Failed, []string{spec.Redact(err.Error())}
	case len(run.Failures) > 0:
		run.Status = result.Failed
	default:
		run.Status = result.Passed
	}
	return run, err
}

func (r *Runner) update(change func(*result.Run)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.run)
}

func (r *Runner) warn(format string, args ...any) {
	r.update(func(run *result.Run) {
		if warning := spec.Redact(fmt.Sprintf(format, args...)); !slices.Contains(run.Warnings, warning) && len(run.Warnings) < 100 {
			run.Warnings = append(run.Warnings, warning)
		}
	})
}

// Snapshot returns the result so far. It may be called while Run is running.
func (r *Runner) Snapshot() *result.Run {
	r.mu.Lock()
	defer r.mu.Unlock()
	run := r.run
	run.Phases, run.Warnings = slices.Clone(run.Phases), slices.Clone(run.Warnings)
	if last := len(run.Phases) - 1; r.current != nil {
		run.Phases[last] = r.current.addTo(*run.Phases[last])
	}
	return &run
}

// probe connects to every target first, so that a wrong one stops the run before anything is done.
func (r *Runner) probe(ctx context.Context) error {
	for _, target := range r.plan.Targets {
		conn, err := r.connect(ctx, target, drivers.Session{})
		if err != nil {
			return err
		}
		described := result.Target{Name: target.Name, Engine: target.Engine.Name, URL: target.Config.URL.String(), Version: conn.Server().Version}
		conn.Close()
		for _, setting := range target.Config.Settings {
			if described.Settings == nil {
				described.Settings = map[string]string{}
			}
			described.Settings[setting.Name] = spec.RedactValue(setting.Name, setting.Value).String()
		}
		if r.update(func(run *result.Run) { run.Targets = append(run.Targets, described) }); r.config.Connected != nil {
			r.config.Connected(described)
		}
	}
	return nil
}

const (
	connectTimeout = time.Minute
	// adminTimeout bounds the runtime's own statements, which may count a large table.
	adminTimeout = 30 * time.Minute
)

func (r *Runner) connect(ctx context.Context, target *plan.Target, session drivers.Session) (drivers.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	conn, err := r.connectors[target].Connect(ctx, session)
	if err != nil {
		return nil, fmt.Errorf("cannot connect to %s: %w", target.Config.URL, err)
	}
	return conn, nil
}

// within runs calls on a connection, and stops them on the server if the context or time runs out.
func within(ctx context.Context, limit time.Duration, conn drivers.Conn, calls func() error) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	stopped := make(chan struct{})
	notNeeded := context.AfterFunc(ctx, func() {
		defer close(stopped)
		patience, cancel := context.WithTimeout(context.Background(), cancelPatience)
		defer cancel()
		_ = conn.Cancel(patience) // Abort ends the wait in any case
		conn.Abort()
	})
	err := calls()
	if !notNeeded() {
		<-stopped
		return errors.Join(&drivers.Error{Class: drivers.Timeout, Message: "the server did not answer in time"}, err)
	}
	return err
}

func (r *Runner) runPhase(ctx context.Context, phase *plan.Phase) error {
	r.update(func(run *result.Run) {
		run.Phases = append(run.Phases, &result.Phase{
			Name: phase.Name, Set: asJSON(phase.Set), Started: time.Now().UTC().Truncate(time.Millisecond),
			Warmup: phase.Warmup.Seconds(), Workloads: []*result.Workload{},
		})
	})
	size := 1
	if phase.Together {
		size = len(phase.Entries)
	}
	for entries := range slices.Chunk(phase.Entries, size) {
		if err := r.runStage(ctx, phase, entries); err != nil || ctx.Err() != nil {
			return err
		}
	}
	return nil
}

func (r *Runner) runStage(ctx context.Context, phase *plan.Phase, entries []*plan.Entry) error {
	s := newStage(r, phase, entries)
	s.reported = true
	defer s.close()
	if err := s.prepare(ctx); err != nil {
		return err
	}
	s.startClock()
	r.update(func(*result.Run) { r.current = s })
	err := s.run(ctx)
	r.update(func(run *result.Run) {
		last := len(run.Phases) - 1
		run.Phases[last], r.current = s.addTo(*run.Phases[last]), nil
	})
	s.addWarnings()
	return err
}
