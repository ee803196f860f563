package tplytics

import (
	"io/fs"
	"math"
	"reflect"
	"time"

	"loadstone/spec"
	"loadstone/spec/value"
)

// The modes.
const (
	Demo       = "demo"
	Serial     = "serial"
	Concurrent = "concurrent"
	Info       = "info"
)

// MeasuredPhase is the name of the phase whose executions count.
const MeasuredPhase = "measure"

// Connection is the part of a target that is not in its URL.
type Connection struct {
	Schema  string
	InitSQL []string
}

// Options are the tool's flags, as far as a spec holds them.
type Options struct {
	Connection
	Mode    string
	Queries []*Query
	// Chain is the engine's dialects.
	Chain                                     []string
	Timeout, Duration, Warmup, Think, Refresh time.Duration
	Variants, Iterations, WarmupRuns, Threads int
	Order                                     string
	ThinkJitter                               float64
}

type object = map[string]any

var origin = spec.Pos{File: &spec.File{Name: "the command line"}}

func tree(o any) *spec.Node { return spec.NewData(value.FromNative(reflect.ValueOf(o)), origin) }

func (c Connection) targets() *spec.Node {
	target := object{"init_sql": c.InitSQL}
	if c.Schema != "" {
		target["settings"] = object{"search_path": c.Schema}
	}
	return tree(object{"database": target})
}

// Runs is how often serial mode runs a query.
func (o Options) Runs(q *Query) int {
	if q.Serial == 0 {
		return 0
	}
	return max(int(math.RoundToEven(float64(o.Iterations)*q.Serial)), 1)
}

// Spec returns the spec for one mode.
func (o Options) Spec(builtins fs.FS) (*spec.Spec, error) {
	workloads, weights := tree([]any{}), &spec.Node{Pos: origin, Shape: spec.Map}
	include, timeout := "tplytics", o.Timeout.String()
	var each, warmups []any
	for _, q := range o.Queries {
		if q.file != nil {
			include, workloads.Items = "hammerdb", append(workloads.Items, q.file.workload(o.Chain))
		}
		weight := q.Concurrent
		if o.Mode == Serial {
			weight = float64(o.Runs(q))
		}
		weights.Set(q.ID, tree(weight))
		for range o.Variants {
			each = append(each, object{"workload": q.ID, "timeout": timeout})
		}
		if o.WarmupRuns > 0 && weight > 0 {
			warmups = append(warmups, object{"workload": q.ID, "timeout": timeout, "iterations": o.WarmupRuns})
		}
	}
	mix, phase := object{"name": "queries", "kind": spec.KindMix, "timeout": timeout}, object{"name": MeasuredPhase}
	switch o.Mode {
	case Serial:
		mix["order"], mix["rounds"], phase["in_order"] = o.Order, 1, "queries"
	case Concurrent:
		mix["concurrency"], mix["think"], mix["think_jitter"] = o.Threads, o.Think.String(), o.ThinkJitter
		phase["together"], phase["duration"], phase["warmup"], phase["grace"] = "queries", o.Duration.String(), o.Warmup.String(), 0
	case Info:
		phase["in_order"] = []any{"hammerdb", "hammerdb_history"}
	default:
		phase["in_order"] = each
	}
	workloads.Items = append(workloads.Items, tree(mix).Set("weights", weights))
	// Discovery comes first in every mode, so that an empty database stops the run.
	phases := []any{object{"name": "discover", "in_order": "hammerdb"}, phase}
	if warmups != nil {
		phases = []any{phases[0], object{"name": "warm_up", "in_order": warmups}, phase}
	}
	root := tree(object{"name": "tplytics", "include": include, "vars": object{"refresh": o.Refresh.String()}, "phases": phases})
	return spec.FromTree(root.Set("workloads", workloads).Set("targets", o.targets()), builtins)
}

// Heartbeat is the flags of one side of a heartbeat.
type Heartbeat struct {
	Connection
	Writes         bool
	Table          string
	ID, Count      int64
	Interval, Skew time.Duration
}

// Spec returns a spec that writes or reads Count beats, or goes on for ever if that is 0.
func (h Heartbeat) Spec(builtins fs.FS) (*spec.Spec, error) {
	w := object{"name": "heartbeat", "kind": spec.KindHeartbeat, "table": h.Table, "id": h.ID, "interval": h.Interval.String(), "skew": h.Skew.String()}
	if w["read"] = "database"; h.Writes {
		delete(w, "read")
		w["write"] = "database"
	}
	if h.Count > 0 {
		w["iterations"] = h.Count
	}
	phase := object{"name": "heartbeat", "together": "heartbeat", "duration": "3650d", "grace": 0}
	return spec.FromTree(tree(object{"name": "heartbeat", "workloads": w, "phases": phase}).Set("targets", h.targets()), builtins)
}
