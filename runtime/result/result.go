// Package result is the record of a run, as it is stored in a result file.
package result

import (
	"encoding/json"
	"time"
)

// Format is the version of the file's layout. A later release must still read every earlier one.
const Format = 1

// The statuses of a run.
const (
	Passed      = "passed"
	Failed      = "failed"
	Interrupted = "interrupted"
	// Incomplete marks a run that had not ended when the file was written.
	Incomplete = "incomplete"
)

// Run is a whole result.
type Run struct {
	Format   int       `json:"format"`
	Spec     string    `json:"spec"`
	SpecHash string    `json:"spec_hash"`
	Status   string    `json:"status"`
	Seed     uint64    `json:"seed"`
	RunSeed  uint64    `json:"run_seed"`
	Version  string    `json:"version"`
	Started  time.Time `json:"started"`
	Settings Settings  `json:"settings"`
	Targets  []Target  `json:"targets"`
	Phases   []*Phase  `json:"phases"`
	// Facts holds what each discover last published.
	Facts      map[string]json.RawMessage `json:"facts,omitempty"`
	Metrics    Metrics                    `json:"metrics"`
	Thresholds []Threshold                `json:"thresholds"`
	// Failures says why the status is failed.
	Failures []string `json:"failures,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// Settings is what the run was given, without passwords.
type Settings struct {
	Vars      map[string]json.RawMessage `json:"vars"`
	NoPrepare bool                       `json:"no_prepare"`
	Command   []string                   `json:"command,omitempty"`
}

// Target is a database that the run used.
type Target struct {
	Name     string            `json:"name"`
	Engine   string            `json:"engine"`
	URL      string            `json:"url"`
	Version  string            `json:"version"`
	Settings map[string]string `json:"settings,omitempty"`
}

// Threshold is one verdict.
type Threshold struct {
	Expression string `json:"expression"`
	Passed     bool   `json:"passed"`
	// Seen lists the statistics that it read, as "name = value".
	Seen []string `json:"seen,omitempty"`
}

// Phase is one phase, or one pass of a sweep.
type Phase struct {
	Name string `json:"name"`
	// Set holds the vars that the phase set or swept.
	Set       map[string]json.RawMessage `json:"set,omitempty"`
	Started   time.Time                  `json:"started"`
	Seconds   float64                    `json:"seconds"`
	Warmup    float64                    `json:"warmup_seconds,omitempty"`
	Client    Client                     `json:"client"`
	Workloads []*Workload                `json:"workloads"`
}

// Client is what the load generator itself used while measuring.
type Client struct {
	CPUSeconds float64 `json:"cpu_seconds"`
	Cores      int     `json:"cores"`
	// Limited means that the client's CPU, not the database, set the pace.
	Limited bool `json:"limited"`
}

// Counts accounts for executions. Scheduled is the sum of the five that follow it.
type Counts struct {
	Scheduled     int64 `json:"scheduled"`
	OK            int64 `json:"ok"`
	Failed        int64 `json:"failed"`
	Unknown       int64 `json:"unknown"`
	Cancelled     int64 `json:"cancelled"`
	NotSent       int64 `json:"not_sent"`
	Retries       int64 `json:"retries"`
	RolledBack    int64 `json:"rolled_back"`
	Rows          int64 `json:"rows"`
	RowMismatches int64 `json:"row_mismatches"`
}

// The ways in which a transaction's statements travel.
const (
	Pipelined    = "pipelined"
	PerStatement = "a round trip per statement"
)

// Workload is the outcome of one workload in one phase.
type Workload struct {
	Name   string `json:"name"`
	Kind   string `json:"kind"`
	Target string `json:"target"`
	// Mix names the mix that it ran in.
	Mix string `json:"mix,omitempty"`
	// Skipped says why it did not run.
	Skipped     string  `json:"skipped,omitempty"`
	Concurrency int     `json:"concurrency"`
	Seconds     float64 `json:"seconds"`
	// Method is how statements or rows travelled.
	Method string `json:"method,omitempty"`
	Counts
	PerSecond float64 `json:"per_second"`
	Latency   Latency `json:"latency_ms"`
	Service   Latency `json:"service_ms"`
	// Lag is for a heartbeat's reader. Unlike a latency, it can be zero throughout.
	Lag *Latency `json:"lag_ms,omitempty"`
	// LatencyThreshMS is the spec's latency_thresh, to show beside p90.
	LatencyThreshMS float64          `json:"latency_thresh_ms,omitempty"`
	LongestStallMS  float64          `json:"longest_stall_ms"`
	Errors          map[string]int64 `json:"errors"`
	ErrorSamples    []ErrorSample    `json:"error_samples,omitempty"`
	Rate            *Rate            `json:"rate,omitempty"`
	Load            *Load            `json:"load,omitempty"`
	Statements      []Statement      `json:"statements,omitempty"`
	Timeline        []Interval       `json:"timeline,omitempty"`
	// The histograms behind Latency and Service. The second is left out when they are the same.
	Histogram        []byte `json:"latency_histogram,omitempty"`
	ServiceHistogram []byte `json:"service_histogram,omitempty"`
}

// Latency summarises samples, in milliseconds. With no samples, it is written as {}.
type Latency struct {
	Min    float64 `json:"min"`
	Mean   float64 `json:"mean"`
	P50    float64 `json:"p50"`
	P90    float64 `json:"p90"`
	P95    float64 `json:"p95"`
	P99    float64 `json:"p99"`
	P999   float64 `json:"p999"`
	Max    float64 `json:"max"`
	StdDev float64 `json:"stddev"`
}

// Empty reports that there were no samples. A sample is never shorter than a nanosecond.
func (l Latency) Empty() bool { return l.Max == 0 }

// MarshalJSON keeps a lack of samples from reading as a latency of zero.
func (l Latency) MarshalJSON() ([]byte, error) {
	if l.Empty() {
		return []byte("{}"), nil
	}
	type plain Latency
	return json.Marshal(plain(l))
}

// ErrorSample is one group of errors, with the first message seen.
type ErrorSample struct {
	Class     string `json:"class"`
	Code      string `json:"code,omitempty"`
	Statement string `json:"statement,omitempty"`
	Message   string `json:"message"`
	// Count is of executions that ended with it. Retried and Tolerated are of those that went on.
	Count     int64 `json:"count"`
	Retried   int64 `json:"retried,omitempty"`
	Tolerated int64 `json:"tolerated,omitempty"`
	// MeanMS is how long the executions that ended with it took.
	MeanMS float64 `json:"mean_ms,omitempty"`
}

// What can keep a workload from its rate.
const (
	LimitedByWorkers = "workers"
	LimitedByClient  = "client_cpu"
)

// Rate compares an open loop's schedule with what was sent.
type Rate struct {
	Arrivals string  `json:"arrivals"`
	Target   float64 `json:"target"`
	Achieved float64 `json:"achieved"`
	// Queued counts executions that found no idle worker when they were due.
	Queued    int64  `json:"queued"`
	LimitedBy string `json:"limited_by,omitempty"`
	// Lateness is how long after their time idle workers woke. It is not part of latency.
	Lateness Latency `json:"pacer_lateness_ms"`
}

// Load is what a populate found and did.
type Load struct {
	Table      string `json:"table"`
	FirstIndex int64  `json:"first_index"`
	Planned    int64  `json:"planned_rows"`
	// Present is the number of those that an earlier run had loaded.
	Present       int64   `json:"present_rows"`
	RowsPerSecond float64 `json:"rows_per_second"`
}

// Statement is the outcome of one statement, over all attempts.
type Statement struct {
	Text          string `json:"text"`
	Count         int64  `json:"count"`
	Errors        int64  `json:"errors"`
	Rows          int64  `json:"rows"`
	RowMismatches int64  `json:"row_mismatches"`
	// RowSurplus is the signed sum of rows less num_rows. SeveralRows counts results of more than one.
	RowSurplus  int64 `json:"row_surplus,omitempty"`
	SeveralRows int64 `json:"several_rows,omitempty"`
	// Latency is empty for a statement that only ever shared a round trip.
	Latency   Latency `json:"latency_ms"`
	Histogram []byte  `json:"latency_histogram,omitempty"`
}

// Interval is a stretch of the timeline, and holds the executions that ended in it.
type Interval struct {
	// Start is in seconds from the start of measuring, and negative in the warm-up.
	Start    float64 `json:"start"`
	Seconds  float64 `json:"seconds"`
	OK       int64   `json:"ok"`
	Errors   int64   `json:"errors"`
	NotSent  int64   `json:"not_sent,omitempty"`
	InFlight int64   `json:"in_flight"`
	// MaxLagMS is for a heartbeat's reader.
	MaxLagMS float64 `json:"max_lag_ms,omitempty"`
	Latency  Latency `json:"latency_ms"`
	// Histogram is kept for pooling intervals. It would be most of the file, so it is not stored.
	Histogram []byte `json:"-"`
}
