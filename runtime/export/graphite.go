package export

import (
	"fmt"
	"net"
	"sync/atomic"
	"time"

	"github.com/rcrowley/go-metrics"

	"loadstone/runtime"
	"loadstone/runtime/plan"
)

// Graphite sends a run's statistics to a carbon listener. A slow or dead one costs flushes, which
// are counted, and never time.
type Graphite struct {
	config    plan.Graphite
	registry  metrics.Registry
	workloads map[string]*graphiteWorkload
	// lastFlush and lastRateTick are when those were last due.
	lastFlush, lastRateTick time.Time

	queue            chan []byte
	done             chan struct{}
	flushes, arrived atomic.Int64
	lastErr          atomic.Pointer[error]
}

const (
	sendTimeout = 3 * time.Second
	// rateTick is the period that go-metrics' moving averages assume.
	rateTick = 5 * time.Second
)

// NewGraphite sends a first flush of zeros, so that dashboards show each workload from the start.
func NewGraphite(p *plan.Plan) *Graphite {
	g := &Graphite{
		config: *p.Graphite, registry: metrics.NewRegistry(), workloads: map[string]*graphiteWorkload{},
		lastRateTick: time.Now(), queue: make(chan []byte, 16), done: make(chan struct{}),
	}
	for _, entry := range p.Entries() {
		for _, program := range append(entry.Programs(), entry.Program) {
			if !entry.RunsOnce() && program.Skipped == "" {
				g.workload(program.Name)
			}
		}
	}
	go g.send()
	g.flush(time.Now())
	return g
}

// Observe takes each report of progress, from one goroutine at a time.
func (g *Graphite) Observe(progress runtime.Progress) {
	for _, state := range progress.Workloads {
		g.workload(state.Name).observe(state, progress.Final)
	}
	// Reports come once a second, so half a second early is on time.
	now := time.Now().Add(time.Second / 2)
	for ; now.Sub(g.lastRateTick) >= rateTick; g.lastRateTick = g.lastRateTick.Add(rateTick) {
		for _, w := range g.workloads {
			w.timer.tickRates()
		}
	}
	if now.Sub(g.lastFlush) >= g.config.Interval {
		g.flush(time.Now())
	}
}

func (g *Graphite) flush(now time.Time) {
	var text []byte
	g.registry.Each(func(path string, metric any) {
		add := func(field, format string, figure any) {
			text = fmt.Appendf(text, "%s.%s "+format+" %d\n", path, field, figure, now.Unix())
		}
		count := metric.(interface{ Count() int64 }).Count()
		add("count", "%d", count)
		add("count_ps", "%.2f", float64(count)/g.config.Interval.Seconds())
		if t, isTimer := metric.(*timer); isTimer {
			t.write(add)
		}
	})
	g.lastFlush = now
	g.flushes.Add(1)
	select {
	case g.queue <- text:
	default:
	}
}

func (g *Graphite) send() {
	defer close(g.done)
	for text := range g.queue {
		conn, err := net.DialTimeout("tcp", g.config.Address, sendTimeout)
		if err == nil {
			if err = conn.SetDeadline(time.Now().Add(sendTimeout)); err == nil {
				_, err = conn.Write(text)
			}
			_ = conn.Close()
		}
		if err != nil {
			g.lastErr.Store(&err)
		} else {
			g.arrived.Add(1)
		}
	}
}

// Close sends a last flush. Its error says how many were dropped.
func (g *Graphite) Close() error {
	// Carbon keeps one point for each second, so this one must not replace the flush before it.
	now := time.Now()
	if now.Unix() <= g.lastFlush.Unix() {
		now = g.lastFlush.Add(time.Second)
	}
	g.flush(now)
	close(g.queue)
	select {
	case <-g.done:
	case <-time.After(sendTimeout):
	}
	dropped := g.flushes.Load() - g.arrived.Load()
	if dropped == 0 {
		return nil
	}
	reason := "it was too slow"
	if err := g.lastErr.Load(); err != nil {
		reason = (*err).Error()
	}
	return fmt.Errorf("%d of %d flushes to Graphite were dropped: %s", dropped, g.flushes.Load(), reason)
}
