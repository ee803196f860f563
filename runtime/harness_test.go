package runtime

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"loadstone"
	"loadstone/drivers"
	"loadstone/drivers/drivertest"
	"loadstone/drivers/null"
	"loadstone/runtime/plan"
	"loadstone/runtime/result"
	"loadstone/spec"
	"loadstone/spec/value"
)

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(stopsServers{m})
}

type stopsServers struct{ *testing.M }

func (m stopsServers) Run() int {
	defer drivertest.StopShared()
	return m.M.Run()
}

var nowhere = drivertest.Database{Engine: null.Engine, URL: "null:"}

// trial is a run to make. Its spec is YAML, or a built-in's name.
type trial struct {
	db      drivertest.Database
	spec    string
	set     string
	options plan.Options
	config  Config
	ctx     context.Context
}

func (r trial) runner(t *testing.T) *Runner {
	t.Helper()
	s, err := spec.Parse("s.yaml", r.spec, loadstone.Builtins)
	if !strings.Contains(r.spec, ":") {
		s, err = spec.Load(r.spec, loadstone.Builtins)
	}
	drivertest.Need(t, err)
	r.options.Engines, r.options.FallbackTarget = []*drivers.Engine{r.db.Engine}, r.db.URL
	vars, err := spec.ParseData("set", "{"+r.set+"}")
	drivertest.Need(t, err)
	for _, pair := range vars.Pairs {
		r.options.Set = append(r.options.Set, plan.Assignment[value.Value]{Name: pair.Key.Text, Value: pair.Value.Data()})
	}
	p, err := plan.Compile(s, r.options)
	drivertest.Need(t, err)
	runner, err := New(p)
	drivertest.Need(t, err)
	return runner
}

// attempt runs it, and checks the laws that every result obeys.
func (r trial) attempt(t *testing.T) (*result.Run, error) {
	t.Helper()
	if r.ctx == nil {
		r.ctx = t.Context()
	}
	run, err := r.runner(t).Run(r.ctx, r.config)
	for _, phase := range run.Phases {
		for _, w := range phase.Workloads {
			errors, l := int64(0), w.Latency
			for _, count := range w.Errors {
				errors += count
			}
			if errors != w.Failed+w.Unknown || l.Empty() != (w.OK == 0) || l.Min > l.P50 || l.P50 > l.P99 || l.P99 > l.Max {
				t.Errorf("%s does not add up: %s", w.Name, describe(w))
			}
		}
	}
	if _, err := json.Marshal(run); err != nil {
		t.Error(err)
	}
	return run, err
}

// run is attempt for a run that is not stopped.
func (r trial) run(t *testing.T) *result.Run {
	t.Helper()
	run, err := r.attempt(t)
	drivertest.Need(t, err)
	return run
}

func (r trial) pass(t *testing.T) *result.Run {
	t.Helper()
	run := r.run(t)
	if run.Status != result.Passed {
		for _, w := range run.Phases[len(run.Phases)-1].Workloads {
			t.Log(describe(w))
		}
		t.Fatalf("%s: %v", run.Status, run.Failures)
	}
	return run
}

func (r trial) refused(t *testing.T, want string) {
	t.Helper()
	if _, err := r.attempt(t); err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got %v, want %q", err, want)
	}
}

func describe(w *result.Workload) string {
	return fmt.Sprintf("%s %+v, latency %+v, errors %+v", w.Name, w.Counts, w.Latency, w.ErrorSamples)
}

func equal[T any](t *testing.T, what string, got T, want string) {
	t.Helper()
	if text := fmt.Sprint(got); text != want {
		t.Errorf("%s\n got %s\nwant %s", what, text, want)
	}
}

func between(t *testing.T, what string, got, lo, hi float64) {
	t.Helper()
	if got < lo || got > hi {
		t.Errorf("%s is %g, want %g to %g", what, got, lo, hi)
	}
}
