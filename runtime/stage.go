package runtime

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"loadstone/drivers"
	"loadstone/runtime/host"
	"loadstone/runtime/pace"
	"loadstone/runtime/plan"
	"loadstone/runtime/stats"
)

const never = time.Duration(math.MaxInt64)

// stage runs some entries at the same time, on one clock.
type stage struct {
	runner *Runner
	phase  *plan.Phase
	tasks  []*task
	// reported is false for a discovery that runs on behalf of another stage.
	reported  bool
	collector stats.Collector

	clockStart time.Time
	// Measuring runs from measureFrom to end. An early stop brings end forward.
	measureFrom time.Duration
	end         atomic.Int64
	// scheduling ends with measuring. Work in flight then has the phase's grace.
	scheduling context.Context
	stop       context.CancelFunc
	cancelAll  atomic.Bool
	// The process's CPU time at the two ends of measuring.
	cpuFrom, cpuTo atomic.Int64

	failure atomic.Pointer[error]
}

func newStage(r *Runner, phase *plan.Phase, entries []*plan.Entry) *stage {
	s := &stage{runner: r, phase: phase, measureFrom: phase.Warmup}
	s.scheduling, s.stop = context.WithCancel(context.Background())
	if s.end.Store(int64(never)); phase.Duration > 0 {
		s.end.Store(int64(phase.Warmup + phase.Duration))
	}
	for _, entry := range entries {
		s.tasks = append(s.tasks, newTask(s, entry))
	}
	return s
}

func (s *stage) now() time.Duration { return time.Since(s.clockStart) }

func (s *stage) endTime() time.Duration { return time.Duration(s.end.Load()) }

// fail stops the whole run. Only the first reason is kept.
func (s *stage) fail(err error) {
	s.failure.CompareAndSwap(nil, &err)
	s.stop()
}

// prepare does all that must come before the clock starts.
func (s *stage) prepare(ctx context.Context) error {
	for _, t := range s.tasks {
		if err := t.prepare(ctx); err != nil {
			return err
		}
	}
	if err := s.checkLimits(ctx); err != nil {
		return err
	}
	// A burst of thousands of connects can overflow a server's backlog.
	const connectsAtOnce = 16
	connects, ctx := errgroup.WithContext(ctx)
	connects.SetLimit(connectsAtOnce)
	for _, t := range s.tasks {
		for _, w := range t.workers {
			connects.Go(func() error { return w.start(ctx) })
		}
	}
	return connects.Wait()
}

func (s *stage) checkLimits(ctx context.Context) error {
	type demand struct{ connections, statements int }
	demands, files := map[*plan.Target]demand{}, 64
	for _, t := range s.tasks {
		d := demands[t.entry.Target]
		demands[t.entry.Target] = demand{d.connections + len(t.workers), d.statements + len(t.workers)*t.preparedStatements()}
		if !t.entry.Target.Engine.KeepsNothing {
			files += len(t.workers)
		}
		if t.sleeps() {
			files += len(t.workers)
		}
	}
	if limit := host.OpenFileLimit(); files > limit {
		return fmt.Errorf("phase %s needs about %d open files, but the limit is %d; raise it with ulimit -n", s.phase.Name, files, limit)
	}
	for target, d := range demands {
		// Behind a pooler, the server's limit is not the limit on clients.
		if d.connections < 2 || target.Config.NoPrepare {
			continue
		}
		if err := s.runner.administer(ctx, target, func(conn drivers.Conn) error {
			if checker, ok := conn.(drivers.LimitChecker); ok {
				return checker.CheckLimits(d.connections, d.statements)
			}
			return nil
		}); err != nil {
			return fmt.Errorf("phase %s: %w", s.phase.Name, err)
		}
	}
	return nil
}

// administer runs the runtime's own statements, on a connection made for them.
func (r *Runner) administer(ctx context.Context, target *plan.Target, calls func(drivers.Conn) error) error {
	conn, err := r.connect(ctx, target, drivers.Session{})
	if err != nil {
		return err
	}
	defer conn.Close()
	return within(ctx, adminTimeout, conn, func() error { return calls(conn) })
}

func (s *stage) close() {
	s.stop()
	for _, t := range s.tasks {
		for _, w := range t.workers {
			w.close()
		}
	}
}

func (s *stage) startClock() {
	s.clockStart = time.Now()
	s.cpuFrom.Store(int64(host.CPUTime()))
	if tap := s.runner.config.Executions; tap != nil && s.reported {
		s.collector.Tap = func(worker int, samples []stats.Sample) { tap(s.phase, s.clockStart, worker, samples) }
	}
}

// run returns once every worker has.
func (s *stage) run(ctx context.Context) error {
	var tasks, helpers sync.WaitGroup
	var awaited atomic.Int64
	awaited.Store(int64(len(s.phase.Until)))
	for _, t := range s.tasks {
		tasks.Go(func() {
			if t.run(); slices.Contains(s.phase.Until, t.entry.Name) && awaited.Add(-1) == 0 {
				s.stop()
			}
		})
	}
	running, finished := context.WithCancel(context.Background())
	helpers.Go(func() { s.watch(running) })
	helpers.Go(func() { s.tickUntil(running) })
	s.refreshFacts(&helpers)
	go func() {
		tasks.Wait()
		finished()
	}()
	s.measure(ctx, running)
	if s.failure.Load() == nil {
		waitFor(ctx, running, s.phase.Grace)
	}
	s.cancelAll.Store(true)
	<-running.Done()
	helpers.Wait()
	if failure := s.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

// waitFor returns when either context ends or the time is up.
func waitFor(first, second context.Context, limit time.Duration) {
	either, cancel := context.WithCancel(first)
	defer cancel()
	defer context.AfterFunc(second, cancel)()
	pace.Sleep(either, limit)
}

// measure waits out the warm-up and the window, and then stops the scheduling.
func (s *stage) measure(ctx, running context.Context) {
	defer context.AfterFunc(ctx, s.stop)()
	if s.measureFrom > 0 {
		waitFor(s.scheduling, running, s.measureFrom-s.now())
		s.cpuFrom.Store(int64(host.CPUTime()))
	}
	waitFor(s.scheduling, running, s.endTime()-s.now())
	end := s.now()
	if running.Err() != nil && s.scheduling.Err() == nil {
		// Everything ended by itself, so the window closes with the last of it.
		end = 0
		for _, t := range s.tasks {
			end = max(end, t.finishTime())
		}
	}
	s.end.Store(int64(min(end, s.endTime())))
	s.cpuTo.Store(int64(host.CPUTime()))
	s.stop()
}
