// Package stats counts executions and their latencies.
//
// A worker appends samples to a Recorder of its own. They reach the histograms, which exist once
// for each workload and statement, a batch at a time, so workers almost never meet at a lock.
package stats

import (
	"sync"
	"time"

	"loadstone/drivers"
	"loadstone/spec/value"
)

// Outcome is what a sample reports.
type Outcome uint8

// The first five end an execution. The rest happen within one.
const (
	OK Outcome = iota
	Failed
	Unknown
	Cancelled
	NotSent

	StatementOK
	StatementFailed
	Tolerated
	Retried
)

func (o Outcome) String() string {
	return [...]string{"ok", "failed", "unknown", "cancelled", "not_sent", "", "", "", ""}[o]
}

// Sample is one execution, or one event within it.
type Sample struct {
	Series *Series
	Err    *drivers.Error
	// Start is on the phase's clock. Latency counts from it, and Service from the send. A statement
	// that shared its round trip has no Latency.
	Start, Latency, Service time.Duration
	// Lateness is how late an idle worker woke. It is zero when the worker was not idle.
	Lateness time.Duration
	// Lag is a heartbeat's reading, if HasLag.
	Lag    time.Duration
	HasLag bool
	// Detail is nil unless the execution is to be shown.
	Detail *Detail
	Index  int64
	// Rows is also the number of executions that a NotSent sample stands for.
	Rows int64
	// Surplus is how many more rows a statement had than its num_rows.
	Surplus    int64
	Mismatches int32
	Retries    int32
	// Statement is its number, or -1.
	Statement int32
	Outcome   Outcome
	// Measured: it was scheduled after the warm-up. InWindow: it ended while measuring.
	Measured, InWindow, RolledBack bool
}

// Detail is what one execution drew, sent and got. It borrows nothing.
type Detail struct {
	// Params is a record.
	Params     value.Value
	Statements []StatementDetail
}

// StatementDetail is one statement, with its first rows.
type StatementDetail struct {
	Text        string
	Args, Cells []value.Value
	Columns     []string
	RowCount    int64
}

// Collector holds the series of one phase.
type Collector struct {
	// Tap, if set, sees each batch of a worker's samples. It must not block or keep the slice.
	Tap func(worker int, samples []Sample)

	mu        sync.Mutex
	recorders []*Recorder
}

// Recorder takes one worker's samples.
type Recorder struct {
	collector *Collector
	worker    int
	// mu is contended only by Drain, once a second.
	mu      sync.Mutex
	samples []Sample
}

const batchSize = 128

// NewRecorder adds a recorder. It must not be called while another goroutine uses the collector.
func (c *Collector) NewRecorder(worker int) *Recorder {
	r := &Recorder{collector: c, worker: worker}
	c.recorders = append(c.recorders, r)
	return r
}

// Add records a sample.
func (r *Recorder) Add(sample *Sample) {
	r.mu.Lock()
	if r.samples = append(r.samples, *sample); len(r.samples) >= batchSize {
		r.deliver()
	}
	r.mu.Unlock()
}

func (r *Recorder) deliver() {
	c := r.collector
	if c.Tap != nil {
		c.Tap(r.worker, r.samples)
	}
	c.mu.Lock()
	for i := range r.samples {
		r.samples[i].Series.apply(&r.samples[i])
	}
	c.mu.Unlock()
	r.samples = r.samples[:0]
}

// Drain brings every series up to date, and then calls read with them held still.
func (c *Collector) Drain(read func()) {
	for _, r := range c.recorders {
		r.mu.Lock()
		if len(r.samples) > 0 {
			r.deliver()
		}
		r.mu.Unlock()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	read()
}
