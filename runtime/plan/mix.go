package plan

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"loadstone/runtime/eval"
	"loadstone/spec"
)

// The orders of a mix.
const (
	Weighted    = "weighted"
	Grouped     = "grouped"
	Interleaved = "interleaved"
	Shuffled    = "shuffled"
)

const maxRoundLength = 1_000_000

// Mix says how workers pick among members.
type Mix struct {
	Members []*Member
	Order   string
	// Rounds is -1 for no limit.
	Rounds int64
	// Streams, if set, has the members that each worker runs in a round.
	Streams [][]*Member
	// Jitter is the share by which think times vary, unless they are Exponential.
	Jitter      float64
	Exponential bool
}

// Member is a workload in a mix.
type Member struct {
	*Program
	Weight        float64
	Keying, Think time.Duration
}

// Turns is how often a member comes up in a round.
func (m *Member) Turns() int { return max(int(math.RoundToEven(m.Weight)), 1) }

func memberNames(w *spec.Workload) []spec.Text {
	names := slices.Concat(w.Streams...)
	for _, weight := range w.Weights {
		names = append(names, weight.Key)
	}
	return names
}

func (u *unit) compileMix(c eval.Context, e *Entry) {
	w := e.Source
	e.Mix = &Mix{Order: w.Order.Or(Weighted), Rounds: u.integer(w.Rounds, -1, 0, math.MaxInt64)}
	if e.Mix.Exponential = spec.Word(w.ThinkJitter.Or("")) == "exponential"; !e.Mix.Exponential {
		e.Mix.Jitter = u.number(w.ThinkJitter, 0, 1)
	}
	if (len(w.Weights) > 0) == (len(w.Streams) > 0) {
		u.problems.Add(w.Pos, "a mix needs either weights or streams")
		return
	}
	if len(w.Streams) > 0 {
		u.compileStreams(c, e)
	} else {
		u.compileWeights(c, e)
	}
	if !slices.ContainsFunc(e.Mix.Members, func(m *Member) bool { return m.Skipped == "" }) {
		e.Skipped = "none of its members can run"
	}
}

func (u *unit) compileWeights(c eval.Context, e *Entry) {
	think, turns := u.duration(e.Source.Think, 0), 0
	for _, listed := range e.Source.Weights {
		weight := u.number(listed.Value.Weight, 1, 1e15)
		if flagged, found := override(u.compiler, "--weight", u.options.Weight, false, listed.Key.Text); found {
			weight = flagged
		}
		// A member of weight 0 is still checked, but what it needs is not fetched.
		owner, inner := u, c
		if weight == 0 {
			owner = u.newUnit(u.target)
			inner = owner.executionContext(e.Name).Nested()
			owner.bindAll(inner, e.Source.WorkerParams, false)
		}
		member := owner.member(inner, e, listed.Key, weight > 0)
		if member == nil || weight == 0 {
			continue
		}
		member.Weight, member.Keying = weight, u.duration(listed.Value.Keying, 0)
		member.Think = u.duration(listed.Value.Think, time.Duration(min(float64(think)/weight, float64(MaxDuration))))
		c.Note(fmt.Sprint(weight, member.Keying, member.Think))
		e.Mix.Members, turns = append(e.Mix.Members, member), turns+member.Turns()
	}
	if turns > maxRoundLength && e.Mix.Order != Weighted {
		u.problems.Add(e.Source.Order.Pos, "with this order, weights are turns in a round, and can add up to at most %d", maxRoundLength)
	}
}

func (u *unit) compileStreams(c eval.Context, e *Entry) {
	if e.Source.Order.Given() {
		u.problems.Add(e.Source.Order.Pos, "streams give their own order")
	}
	if !e.Source.Rounds.Given() {
		e.Mix.Rounds = 1
	}
	members := map[string]*Member{}
	for _, names := range e.Source.Streams {
		var stream []*Member
		for _, name := range names {
			if members[name.Text] == nil {
				if members[name.Text] = u.member(c, e, name, true); members[name.Text] == nil {
					continue
				}
				members[name.Text].Weight, members[name.Text].Think = 1, u.duration(e.Source.Think, 0)
				e.Mix.Members = append(e.Mix.Members, members[name.Text])
			}
			c.Note(name.Text)
			stream = append(stream, members[name.Text])
		}
		e.Mix.Streams = append(e.Mix.Streams, stream)
	}
}

// member compiles a workload in its mix's scope. It returns nil after a problem.
func (u *unit) member(c eval.Context, e *Entry, name spec.Text, runs bool) *Member {
	w := u.workloadNamed(name.Node)
	if w == nil {
		return nil
	}
	if kind := w.KindName(); kind != spec.KindTransaction && kind != spec.KindQuery {
		u.problems.Add(name.Pos, "a mix holds transactions and queries, and %s is a %s", name.Text, kind)
		return nil
	}
	if u.targetNamed(w.Target, e.Target, u.selected) != e.Target && w.Target.Or("") != e.Source.Target.Or("") {
		u.problems.Add(name.Pos, "%s has another target than its mix", name.Text).WithHint("a mix's workers have one connection each: give the mix that target")
	}
	u.warnOfIgnoredPacing(w)
	// An entry that is renamed renames its members, so that two copies of a mix can be told apart.
	shown := name.Text
	if e.Name != e.Source.Name.Text {
		shown = e.Name + "_" + shown
	}
	program := u.newProgram(w, shown, w.Pacing, e.Timeout)
	// The mix's worker_params stand in for a member's own of the same name.
	own := slices.DeleteFunc(slices.Clone(w.WorkerParams), func(param spec.Entry[spec.Value]) bool {
		return slices.ContainsFunc(e.Source.WorkerParams, func(shared spec.Entry[spec.Value]) bool { return shared.Key.Text == param.Key.Text })
	})
	c = c.Nested().Rooted(name.Text)
	if bindings := u.bindAll(c.Named("worker_params"), own, false); runs {
		e.WorkerParams = append(e.WorkerParams, bindings...)
	}
	u.compileProgram(c, program)
	return &Member{Program: program}
}

// warnOfIgnoredPacing is for a member that no phase also runs by itself.
func (u *unit) warnOfIgnoredPacing(w *spec.Workload) {
	key := cmp.Or(w.Interval, w.Iterations, w.Concurrency)
	if len(w.Rate) > 0 {
		key = w.Rate[0].To
	}
	runsAlone := slices.ContainsFunc(u.spec.Phases, func(p spec.Phase) bool {
		return slices.ContainsFunc(slices.Concat(p.InOrder, p.Together), func(e spec.PhaseEntry) bool { return e.Workload.Text == w.Name.Text })
	})
	if key.Given() && key.Pos.File == u.spec.Source && !runsAlone {
		u.problems.Warn(key.Pos, "%s runs only in a mix, so this has no effect", w.Name.Text).WithHint("the mix sets the concurrency, interval, rate and iterations")
	}
}
