package plan

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"loadstone/runtime/eval"
	"loadstone/spec"
	"loadstone/spec/value"
)

const (
	defaultDuration = 10 * time.Second
	defaultGrace    = 5 * time.Second
	maxSweepPasses  = 1000
)

// declaredPhases returns the spec's phases, or those that its own workloads imply.
func (c *compiler) declaredPhases() []spec.Phase {
	if len(c.spec.Phases) > 0 {
		return c.spec.Phases
	}
	named := func(name string) spec.Phase { return spec.Phase{Name: spec.Text{Node: spec.NewText(name, spec.Pos{})}} }
	members := map[string]bool{}
	for _, w := range c.spec.Workloads {
		for _, name := range memberNames(&w) {
			members[name.Text] = true
		}
	}
	populate, measure, u := named("populate"), named("measure"), c.newPass("", c.vars, false).newUnit(c.defaultTarget)
	var manual []spec.Phase
	for _, w := range c.spec.Workloads {
		switch entry, kind := (spec.PhaseEntry{Workload: w.Name}), w.KindName(); {
		case w.Pos.File != c.spec.Source:
		case u.boolean(w.Manual):
			manual = append(manual, spec.Phase{Name: w.Name, InOrder: []spec.PhaseEntry{entry}})
		case kind == spec.KindScript || kind == spec.KindPopulate:
			populate.InOrder = append(populate.InOrder, entry)
		case !members[w.Name.Text] && kind != spec.KindDiscover:
			measure.Together = append(measure.Together, entry)
		}
	}
	return slices.DeleteFunc(append([]spec.Phase{populate, measure}, manual...), func(p spec.Phase) bool {
		return len(p.InOrder)+len(p.Together) == 0
	})
}

func (c *compiler) compilePhases(declared []spec.Phase) (selected []*Phase) {
	seen := map[string]bool{}
	for _, source := range declared {
		if seen[source.Name.Text] && source.Pos.File != nil {
			c.problems.Add(source.Name.Pos, "there is already a phase named %q", source.Name.Text)
		}
		seen[source.Name.Text] = true
		u := c.newPass("", c.vars, false).newUnit(c.defaultTarget)
		manual := u.boolean(source.Manual)
		for _, entry := range slices.Concat(source.InOrder, source.Together) {
			manual = manual || c.workloads[entry.Workload.Text] != nil && u.boolean(c.workloads[entry.Workload.Text].Manual)
		}
		wanted := slices.Contains(c.options.Phases, source.Name.Text) || len(c.options.Phases) == 0 && (!manual || c.options.EveryPhase)
		for i, set := range u.sweep(source) {
			vars := maps.Clone(c.vars)
			for _, v := range set {
				vars[v.Name] = v.Value
			}
			phase := c.newPass(fmt.Sprint(source.Name.Text, i), vars, wanted).phase(source)
			if phase.Set, phase.Manual = set, manual; wanted && len(phase.Entries) > 0 {
				selected = append(selected, phase)
			}
		}
	}
	return selected
}

// sweep returns the vars of each pass: set, with every combination of for_each.
func (u *unit) sweep(source spec.Phase) [][]Assignment[value.Value] {
	passes := [][]Assignment[value.Value]{nil}
	extend := func(name spec.Text, values []value.Value) {
		u.setVar(map[string]value.Value{}, name.Text, value.Value{}, name.Pos)
		if len(passes)*len(values) > maxSweepPasses {
			u.problems.Add(name.Pos, "a sweep can have at most %d passes", maxSweepPasses)
			return
		}
		var longer [][]Assignment[value.Value]
		for _, set := range passes {
			for _, v := range values {
				longer = append(longer, append(slices.Clone(set), Assignment[value.Value]{name.Text, v}))
			}
		}
		passes = longer
	}
	for _, set := range source.Set {
		extend(set.Key, []value.Value{set.Value.Data()})
	}
	for _, swept := range source.ForEach {
		values := swept.Value.Data().Items()
		if swept.Value.Shape != spec.List {
			u.constant(swept.Value.Node, func(f *eval.Frame, v value.Value) { values = f.List(swept.Value.Pos, v) })
		}
		// --set picks one value of a sweep.
		if slices.Contains(namesOf(u.options.Set), swept.Key.Text) {
			values = []value.Value{u.vars[swept.Key.Text]}
		}
		extend(swept.Key, values)
	}
	return passes
}

func (p *pass) phase(source spec.Phase) *Phase {
	u := p.newUnit(p.defaultTarget)
	phase := &Phase{
		Name: source.Name.Text, Together: len(source.Together) > 0,
		Warmup: u.duration(source.Warmup, 0), Duration: u.duration(source.Duration, 0), Grace: u.duration(source.Grace, defaultGrace),
	}
	p.checkPhaseKeys(source, phase)
	names := map[string]bool{}
	for _, listed := range slices.Concat(source.InOrder, source.Together) {
		if p.workloadNamed(listed.Workload.Node) == nil {
			continue
		}
		for _, entry := range p.entries(listed, phase.Together) {
			if names[entry.Name] && phase.Together {
				p.problems.Add(listed.Pos, "%q is in this phase twice", entry.Name).WithHint("give one of them another name with as")
			}
			if names[entry.Name] = true; p.selected && p.keep(entry) {
				phase.Entries = append(phase.Entries, entry)
			}
		}
	}
	for _, name := range source.Until {
		i := slices.IndexFunc(phase.Entries, func(e *Entry) bool { return e.Name == name.Text })
		if !names[name.Text] {
			p.problems.Add(name.Pos, "until names workloads of this phase, and %q is not one", name.Text).Suggest(name.Text, slices.Sorted(maps.Keys(names)))
		} else if i >= 0 && phase.Entries[i].Skipped == "" {
			if phase.Until = append(phase.Until, name.Text); !phase.Entries[i].ends() && phase.Duration == 0 {
				p.problems.Add(name.Pos, "%s never ends by itself", name.Text).WithHint("give it iterations, or give the phase a duration")
			}
		}
	}
	if phase.Together {
		p.applyRates(phase)
		p.settleLength(phase)
	}
	if p.selected {
		p.source = append(p.source, fmt.Sprint(phase.Name, phase.Warmup, phase.Duration, phase.Until))
	}
	return phase
}

func (p *pass) checkPhaseKeys(source spec.Phase, phase *Phase) {
	if phase.Together == (len(source.InOrder) > 0) {
		p.problems.Add(source.Pos, "a phase needs either in_order or together")
	} else if !phase.Together && (source.Warmup.Given() || source.Duration.Given() || len(source.Until) > 0) {
		p.problems.Add(source.Pos, "warmup, duration and until need together").WithHint("with in_order, each workload runs to its own end")
	} else if source.Duration.Given() && phase.Duration == 0 && p.problems.Err() == nil {
		p.problems.Add(source.Duration.Pos, "a duration must be above zero")
	}
}

// keep applies --only. Naming a member keeps its mix, with only the members named.
func (p *pass) keep(entry *Entry) bool {
	wanted := func(program *Program) (found bool) {
		names := []string{program.Name, program.Source.Name.Text}
		for _, tag := range program.Source.Tags {
			names = append(names, tag.Text)
		}
		for _, name := range names {
			if slices.Contains(p.options.Only, name) {
				p.matched["--only"+name], found = true, true
			}
		}
		return found
	}
	if len(p.options.Only) == 0 {
		return true
	}
	itself := wanted(entry.Program)
	if entry.Mix != nil {
		if members := slices.DeleteFunc(slices.Clone(entry.Mix.Members), func(m *Member) bool { return !wanted(m.Program) }); len(members) > 0 {
			entry.Mix.Members = members
			return true
		}
	}
	return itself
}

func (p *pass) settleLength(phase *Phase) {
	if p.options.Warmup != nil {
		phase.Warmup = *p.options.Warmup
	}
	if p.options.Duration != nil {
		phase.Duration = *p.options.Duration
	}
	if phase.Duration > 0 || len(phase.Until) > 0 || !slices.ContainsFunc(phase.Entries, func(e *Entry) bool { return !e.ends() }) {
		return
	}
	for _, entry := range phase.Entries {
		if entry.Rate.Length() > 0 {
			phase.Duration = max(phase.Duration, entry.StartAfter+entry.Rate.Length())
		}
	}
	if phase.Duration == 0 {
		phase.Duration = defaultDuration
	}
}

// ends reports whether the entry stops by itself.
func (e *Entry) ends() bool {
	runsOut := func(p *Program) bool { return p.Skipped != "" || p.RolloverThresh != nil && !p.Repeat }
	return e.Iterations >= 0 || e.Populate != nil || runsOut(e.Program) || e.Mix != nil && e.Mix.Rounds >= 0 ||
		!slices.ContainsFunc(e.Programs(), func(p *Program) bool { return !runsOut(p) })
}
