package export

import (
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"loadstone/runtime"
	"loadstone/runtime/stats"
)

// Prometheus serves a run's statistics for scraping. A mix's executions count under its members,
// so sums over workloads are right.
type Prometheus struct {
	registry                          *prometheus.Registry
	executions, errors, retries, rows *prometheus.CounterVec
	inFlight                          *prometheus.GaugeVec
	latency                           *prometheus.Desc
	// counted has what this stage has already added to each counter.
	counted map[prometheus.Counter]int64

	mu        sync.Mutex
	latencies map[string]*stats.Distribution
}

// latencyBounds rise from 25 µs to about 100 s.
var latencyBounds = func() (bounds []time.Duration) {
	for bound := 25 * time.Microsecond; bound < 2*time.Minute; bound *= 2 {
		bounds = append(bounds, bound)
	}
	return bounds
}()

// NewPrometheus returns one with no series yet.
func NewPrometheus() *Prometheus {
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return prometheus.NewCounterVec(prometheus.CounterOpts{Name: "loadstone_" + name + "_total", Help: help}, append([]string{"workload"}, labels...))
	}
	p := &Prometheus{
		registry: prometheus.NewRegistry(), counted: map[prometheus.Counter]int64{}, latencies: map[string]*stats.Distribution{},
		executions: counter("executions", "Measured executions.", "outcome"),
		errors:     counter("errors", "Measured executions that ended with an error.", "class"),
		retries:    counter("retries", "Retries within measured executions."),
		rows:       counter("rows", "Rows that measured successes returned or affected."),
		inFlight:   prometheus.NewGaugeVec(prometheus.GaugeOpts{Name: "loadstone_in_flight", Help: "Executions under way."}, []string{"workload"}),
		latency:    prometheus.NewDesc("loadstone_latency_seconds", "Latency of successes, the warm-up's too.", []string{"workload"}, nil),
	}
	p.registry.MustRegister(p, p.executions, p.errors, p.retries, p.rows, p.inFlight)
	return p
}

// Handler serves the text format.
func (p *Prometheus) Handler() http.Handler {
	return promhttp.HandlerFor(p.registry, promhttp.HandlerOpts{})
}

// Observe takes each report of progress, from one goroutine at a time.
func (p *Prometheus) Observe(progress runtime.Progress) {
	totals := map[prometheus.Counter]int64{}
	for _, state := range progress.Workloads {
		name, counts := strings.ToValidUTF8(state.Name, "?"), state.Total
		if totals[p.executions.WithLabelValues(name, "not_sent")] = counts.NotSent; state.HasMembers {
			continue
		}
		for outcome, count := range map[string]int64{"ok": counts.OK, "failed": counts.Failed, "unknown": counts.Unknown, "cancelled": counts.Cancelled} {
			totals[p.executions.WithLabelValues(name, outcome)] = count
		}
		totals[p.retries.WithLabelValues(name)], totals[p.rows.WithLabelValues(name)] = counts.Retries, counts.Rows
		for _, group := range state.Errors {
			totals[p.errors.WithLabelValues(name, group.Class)] += group.Count
		}
		p.inFlight.WithLabelValues(name).Set(float64(state.Latest.InFlight))
		p.mu.Lock()
		if p.latencies[name] == nil {
			p.latencies[name] = &stats.Distribution{}
		}
		p.latencies[name].Add(state.Latest)
		p.mu.Unlock()
	}
	for counter, total := range totals {
		counter.Add(float64(total - p.counted[counter]))
	}
	if p.counted = totals; progress.Final {
		p.counted = nil
	}
}

// Describe implements prometheus.Collector.
func (p *Prometheus) Describe(out chan<- *prometheus.Desc) { out <- p.latency }

// Collect implements prometheus.Collector.
func (p *Prometheus) Collect(out chan<- prometheus.Metric) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for name, latencies := range p.latencies {
		buckets := map[float64]uint64{}
		for i, count := range latencies.AtMost(latencyBounds) {
			buckets[latencyBounds[i].Seconds()] = count
		}
		count := latencies.Count()
		out <- prometheus.MustNewConstHistogram(p.latency, uint64(count), float64(count)*latencies.Summary().Mean/1000, buckets, name)
	}
}
