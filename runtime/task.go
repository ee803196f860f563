package runtime

import (
	"context"
	"fmt"
	"math"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"loadstone/drivers"
	"loadstone/runtime/pace"
	"loadstone/runtime/plan"
	"loadstone/runtime/stats"
)

// task is one entry as it runs.
type task struct {
	stage *stage
	entry *plan.Entry
	// whole is the entry itself. programs are what workers execute: the same, or a mix's members.
	whole    *program
	programs []*program
	session  drivers.Session
	workers  []*worker
	picker   *picker
	load     *load

	// start is when it begins, on the stage's clock.
	start    time.Duration
	schedule *pace.Schedule
	// backlogDropped is set once the warm-up's unsent arrivals are gone.
	backlogDropped atomic.Bool
	iterationsLeft atomic.Int64
	// ranOut is set when it has ended by itself, and finished is when its last worker returned.
	ranOut   atomic.Bool
	finished atomic.Int64
	// pauses ends when no pause can lead to another execution.
	pauses    context.Context
	endPauses context.CancelFunc
	// leftWorkers counts those that have had all their turns in a mix.
	leftWorkers atomic.Int64
	// pipelined is set if its connections can pipeline.
	pipelined atomic.Bool
}

// program is a plan.Program with its state in one stage.
type program struct {
	*plan.Program
	series *stats.Series
	member *plan.Member
	// Indexes run from first, for span executions.
	first, span int64
	// offset is where its statements start among a worker's prepared ones.
	offset    int
	exhausted atomic.Bool
	// lone marks a program that is one statement, whose figures are then the execution's.
	lone bool
	// detailed is set once an execution has been given a Detail.
	detailed atomic.Bool
}

func newTask(s *stage, entry *plan.Entry) *task {
	t := &task{stage: s, entry: entry}
	if entry.StartAfter > 0 || t.entry.RunsOnce() {
		t.start = s.measureFrom + entry.StartAfter
	}
	t.pauses, t.endPauses = context.WithCancel(s.scheduling)
	t.iterationsLeft.Store(entry.Iterations)
	t.finished.Store(int64(never))
	if entry.Rate != nil {
		t.schedule = &pace.Schedule{Ramp: entry.Rate, Poisson: entry.Poisson, Seed: entry.Stream}
	}
	t.whole = t.newProgram(entry.Program, nil)
	if entry.Mix == nil {
		t.programs = []*program{t.whole}
		return t
	}
	offset := 0
	for _, member := range entry.Mix.Members {
		p := t.newProgram(member.Program, t.whole.series)
		p.member, p.offset, offset = member, offset, offset+len(member.Statements)
		p.exhausted.Store(member.Skipped != "")
		t.programs = append(t.programs, p)
	}
	t.picker = newPicker(entry.Mix, t.programs)
	return t
}

func (t *task) newProgram(source *plan.Program, mix *stats.Series) *program {
	var labels []string
	for _, statement := range source.Statements {
		labels = append(labels, statement.Label)
	}
	p := &program{Program: source, span: math.MaxInt64, series: stats.NewSeries(source.Name, labels, mix, t.schedule != nil, t.stage.measureFrom)}
	if len(source.Steps) == 1 && len(labels) == 1 && !source.Transactional {
		step := source.Steps[0]
		p.lone = step.Query != nil && step.When == nil && step.Query.Tolerate == nil && step.Query.Batch == nil
	}
	p.series.Lone = p.lone
	return p
}

func (t *task) prepare(ctx context.Context) (err error) {
	if t.entry.Skipped != "" {
		return nil
	}
	if err := t.stage.runner.discoverFor(ctx, t.entry); err != nil {
		return err
	}
	workers := t.entry.Concurrency
	if err = t.checkRecomputed(ctx); err == nil && t.entry.Populate != nil {
		if t.load, err = t.planLoad(ctx); err == nil {
			workers = int(min(int64(workers), t.load.chunks()))
		}
	}
	if err == nil {
		err = t.resolveIndexes()
	}
	if err != nil {
		return fmt.Errorf("%s: %w", t.entry.Name, err)
	}
	t.planSession()
	for id := range workers {
		t.workers = append(t.workers, newWorker(t, id))
	}
	return nil
}

func (t *task) resolveIndexes() error {
	f := t.entry.Layout.NewFrame()
	t.entry.LoadFacts(f)
	for _, p := range append([]*program{t.whole}, t.programs...) {
		if p.first = p.Counter.Start(p.FirstIndex(f).Int()); p.RolloverThresh != nil {
			p.span = max(p.RolloverThresh(f).Int()-p.first, 0)
		}
	}
	if f.Err != nil {
		return f.Err
	}
	return nil
}

// planSession finds what all the programs that share a connection agree on.
func (t *task) planSession() {
	session := drivers.Session{ReadOnly: !t.entry.Target.Config.NoPrepare, Isolation: t.programs[0].Tx.Isolation}
	for _, p := range t.programs {
		session.Timeout = max(session.Timeout, p.Timeout)
		session.ReadOnly = session.ReadOnly && p.Tx.ReadOnly && len(p.Before)+len(p.After) == 0
		if p.Tx.Isolation != session.Isolation {
			session.Isolation = ""
		}
	}
	for _, p := range t.programs {
		session.Pipeline = session.Pipeline || p.Pipeline || p.Tx.ReadOnly && !p.Transactional && !session.ReadOnly
		if p.Timeout == 0 {
			session.Timeout = 0
		}
	}
	t.session = session
}

func (t *task) preparedStatements() (count int) {
	for _, p := range t.programs {
		for _, statement := range p.Statements {
			if statement.Prepared {
				count++
			}
		}
	}
	return count
}

// sleeps reports whether workers need a precise timer.
func (t *task) sleeps() bool {
	return t.schedule != nil || t.entry.Interval > 0 || slices.ContainsFunc(t.programs, func(p *program) bool {
		return p.Sleeps || p.member != nil && p.member.Keying+p.member.Think > 0
	})
}

func (t *task) finishTime() time.Duration { return time.Duration(t.finished.Load()) }

func (t *task) run() {
	defer t.finish()
	if t.start > 0 && len(t.workers) > 0 && !pace.Sleep(t.stage.scheduling, t.start-t.stage.now()) {
		return
	}
	var workers sync.WaitGroup
	for _, w := range t.workers {
		workers.Go(func() {
			defer func() {
				if fault := recover(); fault != nil {
					w.disarm()
					t.stage.fail(fmt.Errorf("%s: a worker crashed, which is a fault in Loadstone: %v\n%s", t.entry.Name, fault, debug.Stack()))
				}
			}()
			switch {
			case t.load != nil:
				w.loadChunks()
			case t.entry.Heartbeat != nil:
				w.beat()
			default:
				w.work()
			}
		})
	}
	if workers.Wait(); t.schedule != nil && len(t.workers) > 0 && !t.ranOut.Load() {
		// The schedule runs to the end of the window, even if nothing more falls due in it.
		if t.stage.endTime() != never {
			<-t.stage.scheduling.Done()
		}
		t.workers[0].giveUpBefore(min(t.stage.now(), t.stage.endTime()))
	}
}

// finish leaves out any time that workers spent waiting for a turn which never came.
func (t *task) finish() {
	end := t.stage.now()
	if t.ranOut.Load() && t.load == nil {
		end = 0
		for _, w := range t.workers {
			end = max(end, w.sample.Start+w.sample.Latency+1)
		}
	}
	t.finished.Store(int64(end))
}

func (t *task) runOut() {
	t.ranOut.Store(true)
	t.endPauses()
}

// takeIterations returns how many of n more measured executions the limit allows.
func (t *task) takeIterations(n int64) int64 {
	if t.entry.Iterations < 0 {
		return n
	}
	left := t.iterationsLeft.Add(-n)
	if left <= 0 {
		t.runOut()
	}
	return n + max(min(left, 0), -n)
}

// next takes an execution's index and sequence number, unless the indexes have run out.
func (p *program) next() (index, sequence int64, ok bool) {
	sequence = p.Counter.Taken.Add(1) - 1
	switch {
	case sequence < p.span:
		return p.first + sequence, sequence, true
	case p.Repeat && p.span > 0:
		return p.first + sequence%p.span, sequence, true
	}
	p.Counter.Taken.Add(-1)
	p.exhausted.Store(true)
	return 0, 0, false
}
