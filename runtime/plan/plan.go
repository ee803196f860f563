// Package plan compiles a spec into what the runtime executes. It is the only place that gives a
// spec meaning: check, sql, generate and run all go through Compile.
package plan

import (
	"sync/atomic"
	"time"

	"loadstone/drivers"
	"loadstone/runtime/eval"
	"loadstone/runtime/heartbeat"
	"loadstone/runtime/pace"
	"loadstone/spec"
	"loadstone/spec/value"
)

// Options is what the command line adds to a spec.
type Options struct {
	Engines []*drivers.Engine
	// Targets are URLs, by name or under "" for the default.
	Targets []Assignment[string]
	// FallbackTarget is the URL for a default target that has none.
	FallbackTarget string
	DefaultsFile   string
	NoPrepare      bool

	Set    []Assignment[value.Value]
	Phases []string
	Only   []string
	// EveryPhase selects the manual phases too, and lets targets be undeclared, for commands that
	// connect to nothing.
	EveryPhase bool

	// These override the spec where they are set.
	Duration, Warmup *time.Duration
	Concurrency      []Assignment[int64]
	Rate             []Assignment[float64]
	Weight           []Assignment[float64]

	Seed, RunSeed uint64
	AllowWrites   bool
	// Graphite is an address, and Host is this machine's name.
	Graphite, Host string
}

// Assignment is NAME=VALUE from a flag. The name may be empty.
type Assignment[T any] struct {
	Name  string
	Value T
}

// Plan is a compiled spec.
type Plan struct {
	Name string
	// Hash identifies the work: the spec's resolved text, with vars and overrides.
	Hash    string
	Options Options
	Vars    []Assignment[value.Value]
	// Targets are those that the selected phases use.
	Targets []*Target
	// Phases are the selected ones, with each sweep unrolled.
	Phases []*Phase
	// Graphite is nil when statistics go nowhere.
	Graphite *Graphite
	// Warnings is text for the user, and may be empty.
	Warnings string

	unused  []*Entry
	verdict *verdict
}

// Phase is one phase, or one pass of a sweep.
type Phase struct {
	Name     string
	Manual   bool
	Set      []Assignment[value.Value]
	Together bool
	// Duration is zero when the phase ends with its workloads.
	Warmup, Duration, Grace time.Duration
	Until                   []string
	Entries                 []*Entry
}

// Entry is a workload as one phase runs it.
type Entry struct {
	// Program is the workload itself. That of a mix has no steps.
	*Program
	Target     *Target
	StartAfter time.Duration

	Concurrency int
	Interval    time.Duration
	// Rate is nil for a closed loop.
	Rate    pace.Ramp
	Poisson bool
	MaxLag  time.Duration
	// Iterations is -1 for no limit.
	Iterations int64

	Layout       *eval.Layout
	WorkerParams []eval.Binding
	Mix          *Mix
	Populate     *Populate
	Discovery    *Discovery
	// Heartbeat is shared by its writer, for which WritesBeats is set, and its readers.
	Heartbeat   *heartbeat.Heartbeat
	WritesBeats bool
	// Facts are the discoveries that it reads, and Recomputes the populates whose rows it draws.
	Facts      []FactUse
	Recomputes []*Populate
}

// RunsOnce marks the kinds that are not paced, and whose failure stops the run.
func (e *Entry) RunsOnce() bool {
	return e.Kind == spec.KindScript || e.Populate != nil || e.Discovery != nil
}

// Programs lists what the entry's workers execute.
func (e *Entry) Programs() []*Program {
	if e.Mix == nil {
		return []*Program{e.Program}
	}
	var programs []*Program
	for _, member := range e.Mix.Members {
		programs = append(programs, member.Program)
	}
	return programs
}

// Program is one workload's steps.
type Program struct {
	Name, Kind string
	Source     *spec.Workload
	// Skipped says why it cannot run on its target.
	Skipped string
	// Stream seeds its random draws.
	Stream  uint64
	Timeout time.Duration

	Counter *Counter
	// These may depend on discovered facts. RolloverThresh is nil for none.
	FirstIndex, RolloverThresh eval.Func
	Repeat                     bool

	Params []eval.Binding
	// lastParams is a hash of those of a query's last execution.
	lastParams atomic.Uint64
	Steps      []*Step
	// Before and After run outside the transaction and the timing.
	Before, After []*Step
	// Statements lists every statement in the steps, by Statement.Number.
	Statements []*Statement

	// Transactional is false when each statement commits by itself.
	Transactional bool
	// Tx.ReadOnly without Transactional asks for a read-only session, or else a transaction.
	Tx       drivers.TxOptions
	Pipeline bool
	Retries  int
	// Consistency is nil for the target's own.
	Consistency   *drivers.Consistency
	LatencyThresh time.Duration
	// Sleeps and Commands tell whether it has such steps.
	Sleeps, Commands bool
}

// Counter numbers a workload's executions, through warm-up and from phase to phase.
type Counter struct {
	Taken atomic.Int64
	first atomic.Pointer[int64]
}

// Start fixes the first index, unless that has been done, and returns it.
func (c *Counter) Start(first int64) int64 {
	c.first.CompareAndSwap(nil, &first)
	return *c.first.Load()
}

func (c *Counter) next() int64 {
	if first := c.first.Load(); first != nil {
		return *first + c.Taken.Load()
	}
	return 0
}

// Entries lists each workload's first entry in the selected phases. When every phase is selected,
// those that no phase runs follow.
func (p *Plan) Entries() (entries []*Entry) {
	seen := map[string]bool{}
	add := func(more []*Entry) {
		for _, entry := range more {
			if !seen[entry.Name] {
				seen[entry.Name], entries = true, append(entries, entry)
			}
		}
	}
	for _, phase := range p.Phases {
		add(phase.Entries)
	}
	if p.Options.EveryPhase && len(p.Options.Phases) == 0 {
		add(p.unused)
	}
	return entries
}
