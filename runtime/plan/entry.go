package plan

import (
	"cmp"
	"fmt"
	"math"
	"runtime"
	"slices"
	"time"

	"loadstone/generators"
	"loadstone/runtime/eval"
	"loadstone/runtime/pace"
	"loadstone/spec"
	"loadstone/spec/value"
)

const (
	// MaxWorkers is the highest concurrency of one workload.
	MaxWorkers     = 100_000
	defaultTimeout = 5 * time.Minute
	defaultMaxLag  = 10 * time.Second
	mostLoaders    = 8
)

// overridden returns the workload's pacing with an entry's keys put over it.
func overridden(own, entry spec.Pacing) spec.Pacing {
	if len(entry.Rate) > 0 {
		own.Rate, own.Interval = entry.Rate, spec.Formula{}
	} else if entry.Interval.Given() {
		own.Rate, own.Arrivals = nil, spec.Text{}
	}
	return spec.Pacing{
		Concurrency: cmp.Or(entry.Concurrency, own.Concurrency), Interval: cmp.Or(entry.Interval, own.Interval),
		Rate: own.Rate, Arrivals: cmp.Or(entry.Arrivals, own.Arrivals), MaxLag: cmp.Or(entry.MaxLag, own.MaxLag),
		Iterations: cmp.Or(entry.Iterations, own.Iterations), FirstIndex: cmp.Or(entry.FirstIndex, own.FirstIndex),
		RolloverThresh: cmp.Or(entry.RolloverThresh, own.RolloverThresh), Repeat: cmp.Or(entry.Repeat, own.Repeat),
		Timeout: cmp.Or(entry.Timeout, own.Timeout),
	}
}

// entries compiles a workload that is known to exist. Only a heartbeat gives more than one.
func (p *pass) entries(listed spec.PhaseEntry, together bool) []*Entry {
	w := p.workloads[listed.Workload.Text]
	if w.KindName() == spec.KindHeartbeat {
		return p.heartbeatEntries(w, listed, together)
	}
	u := p.newUnit(p.targetNamed(cmp.Or(listed.Target, w.Target), p.defaultTarget, p.selected))
	return []*Entry{u.entry(w, listed, together)}
}

func (u *unit) entry(w *spec.Workload, listed spec.PhaseEntry, together bool) *Entry {
	pacing := overridden(w.Pacing, listed.Pacing)
	e := &Entry{Target: u.target, Layout: u.env.Layout, StartAfter: u.duration(listed.StartAfter, 0), Concurrency: 1, Iterations: 1}
	if listed.StartAfter.Given() && !together {
		u.problems.Add(listed.StartAfter.Pos, "start_after needs a together phase")
	}
	switch kind := w.KindName(); kind {
	case spec.KindScript, spec.KindDiscover, spec.KindPopulate:
		u.refusePacing(kind, listed.Pacing)
		e.Program = u.newProgram(w, listed.As.Or(w.Name.Text), spec.Pacing{Timeout: pacing.Timeout}, 0)
		c := u.executionContext(w.Name.Text).Nested()
		switch kind {
		case spec.KindScript:
			u.compileScript(c, e.Program)
		case spec.KindDiscover:
			e.Discovery = u.compileDiscovery(c, e.Program)
		default:
			e.Populate = u.populate(c, w, w.Name.Pos)
			e.Concurrency = u.concurrency(e, pacing, u.defaultLoaders(), true)
		}
	default:
		e.Program = u.newProgram(w, listed.As.Or(w.Name.Text), pacing, defaultTimeout)
		c := u.executionContext(w.Name.Text).Nested()
		e.WorkerParams = u.bindAll(c.Named("worker_params"), w.WorkerParams, false)
		if kind == spec.KindMix {
			u.compileMix(c, e)
		} else {
			u.compileProgram(c, e.Program)
		}
		u.pace(e, pacing, together)
	}
	e.Facts = u.facts
	for _, populate := range u.populates {
		if populate != e.Populate {
			e.Recomputes = append(e.Recomputes, populate)
		}
	}
	slices.SortFunc(e.Recomputes, func(a, b *Populate) int { return cmp.Compare(a.Name, b.Name) })
	if u.selected {
		u.source = append(append(u.source, fmt.Sprint(e.Name, e.Concurrency, e.Interval, e.Iterations)), u.uses.Source...)
	}
	return e
}

func (u *unit) refusePacing(kind string, listed spec.Pacing) {
	if kind == spec.KindPopulate {
		listed.Concurrency = spec.Formula{}
	}
	if len(listed.Rate) > 0 {
		listed.Interval = listed.Rate[0].To
	}
	if key := cmp.Or(listed.Concurrency, listed.Interval, listed.Iterations, listed.FirstIndex, listed.RolloverThresh, listed.Repeat); key.Given() {
		u.problems.Add(key.Pos, "a %s runs once, so this pacing does not apply to it", kind)
	}
}

func (u *unit) defaultLoaders() int64 {
	if u.target.Engine.Embedded {
		return 1
	}
	return int64(min(max(runtime.GOMAXPROCS(0), 4), mostLoaders))
}

func (u *unit) concurrency(e *Entry, pacing spec.Pacing, fallback int64, takesUnnamed bool) int {
	workers := u.integer(pacing.Concurrency, fallback, 1, MaxWorkers)
	if flagged, found := override(u.compiler, "--concurrency", u.options.Concurrency, takesUnnamed, e.Name, e.Source.Name.Text); found {
		workers = flagged
	}
	return int(workers)
}

func (u *unit) pace(e *Entry, pacing spec.Pacing, together bool) {
	if e.Mix != nil && e.Mix.Streams != nil {
		if e.Concurrency = len(e.Mix.Streams); pacing.Concurrency.Given() {
			u.problems.Add(pacing.Concurrency.Pos, "a mix with streams has one worker for each stream")
		}
	} else {
		e.Concurrency = u.concurrency(e, pacing, 1, together)
	}
	e.Interval, e.MaxLag = u.duration(pacing.Interval, 0), u.duration(pacing.MaxLag, defaultMaxLag)
	e.Iterations, e.Poisson = u.integer(pacing.Iterations, -1, 0, math.MaxInt64), pacing.Arrivals.Or("") == "poisson"
	for _, leg := range pacing.Rate {
		e.Rate = append(e.Rate, pace.Leg{To: u.number(leg.To, 1, pace.MaxRate), Over: u.duration(leg.Over, 0)})
	}
	// A plain rate of 0 is no rate, so that a var can switch the open loop off.
	if len(e.Rate) == 1 && e.Rate[0] == (pace.Leg{}) {
		e.Rate = nil
	}
	if e.Rate != nil && e.Interval > 0 {
		u.problems.Add(pacing.Interval.Pos, "give either interval or rate")
	}
	if rate, found := override(u.compiler, "--rate", u.options.Rate, false, e.Name, e.Source.Name.Text); found {
		e.setRate(rate)
	}
	if !together && !e.ends() {
		if e.Mix != nil {
			e.Mix.Rounds = 1
		} else {
			e.Iterations = 1
		}
	}
}

func (e *Entry) setRate(rate float64) {
	if e.Rate, e.Interval = nil, 0; rate > 0 {
		e.Rate = pace.Ramp{{To: rate}}
	}
}

// applyRates gives an unnamed --rate to a phase's main workloads: those without an interval, or
// all of them if each has one.
func (p *pass) applyRates(phase *Phase) {
	paced := slices.DeleteFunc(slices.Clone(phase.Entries), func(e *Entry) bool { return e.RunsOnce() || e.Heartbeat != nil })
	allPause := !slices.ContainsFunc(paced, func(e *Entry) bool { return e.Interval == 0 })
	for _, e := range paced {
		if rate, found := override(p.compiler, "--rate", p.options.Rate, allPause || e.Interval == 0, e.Name, e.Source.Name.Text); found {
			e.setRate(rate)
		}
		p.source = append(p.source, fmt.Sprint(e.Rate, e.Poisson))
	}
}

func (u *unit) newProgram(w *spec.Workload, name string, pacing spec.Pacing, timeout time.Duration) *Program {
	u.usedWorkloads[w.Name.Text] = true
	if w.KindName() == spec.KindDiscover {
		timeout = defaultTimeout
	}
	p := &Program{
		Name: name, Kind: w.KindName(), Source: w, Timeout: u.duration(pacing.Timeout, timeout), Repeat: u.boolean(pacing.Repeat),
		Stream: generators.Mix(u.options.RunSeed, generators.Salt(u.key+"/"+name)),
	}
	p.Counter, p.FirstIndex = u.counter(w, pacing.FirstIndex)
	if pacing.RolloverThresh.Given() {
		p.RolloverThresh = u.index(pacing.RolloverThresh).Eval
	} else if p.Repeat {
		u.problems.Add(pacing.Repeat.Pos, "repeat needs rollover_thresh, the index at which to start again")
	}
	return p
}

// index compiles an index that may come from discovered facts.
func (u *unit) index(source spec.Formula) eval.Expr {
	c := u.context("index")
	e := c.Compile(source.Node)
	if e.Pure {
		return eval.Constant(value.OfInt(u.integer(source, 0, 0, math.MaxInt64)))
	}
	return eval.Expr{Eval: func(f *eval.Frame) value.Value { return value.OfInt(f.Whole(source.Pos, e.Eval(f))) }}
}

// counter returns the workload's one counter. Only another first_index starts a second.
func (u *unit) counter(w *spec.Workload, firstIndex spec.Formula) (*Counter, eval.Func) {
	first, key := eval.Constant(value.OfInt(0)), firstIndex.Or("")
	if firstIndex.Given() {
		first = u.index(firstIndex)
	}
	if first.Pure {
		key = first.Eval(nil).String()
	}
	key = w.Name.Text + "\x00" + key
	if u.counters[key] == nil {
		if u.counters[key] = (&Counter{}); first.Pure {
			u.counters[key].Start(first.Eval(nil).Int())
		}
	}
	return u.counters[key], first.Eval
}

// NextIndex implements eval.Globals.
func (u *unit) NextIndex(_ eval.Context, workload string, pos spec.Pos) (eval.Expr, bool) {
	w := u.workloads[workload]
	if w == nil {
		return eval.Expr{}, false
	}
	if u.inData || u.countingIndex {
		u.problems.Add(pos, "next_index changes as the run goes, so it cannot be used here")
		return eval.Invalid(), true
	}
	u.countingIndex = true
	defer func() { u.countingIndex = false }()
	counter, first := u.counter(w, w.FirstIndex)
	return eval.Expr{Eval: func(f *eval.Frame) value.Value {
		if counter.first.Load() == nil {
			return first(f)
		}
		return value.OfInt(counter.next())
	}}, true
}
