package plan

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"loadstone/spec"
	"loadstone/spec/value"
)

type compiler struct {
	spec     *spec.Spec
	options  Options
	problems *spec.Problems

	vars       map[string]value.Value
	functions  map[string]spec.Function
	generators map[string]*spec.Node
	workloads  map[string]*spec.Workload

	targets           map[string]*Target
	defaultTarget     *Target
	undeclaredTargets []string

	// State that outlives a phase.
	counters map[string]*Counter
	loads    map[string]*loadState
	facts    map[string]*factState
	// now is what now() means in a load that starts in this run.
	now int64

	// What has been compiled, so that the rest can be checked too.
	usedWorkloads, usedGenerators map[string]bool
	// matched holds the names given in flags that found something.
	matched map[string]bool
	// source gathers the text that Plan.Hash covers.
	source []string
}

// Compile checks a whole spec, and returns the plan for the selected phases.
// Its error is a *spec.Problems.
func Compile(s *spec.Spec, options Options) (*Plan, error) {
	c := &compiler{
		spec: s, options: options, problems: &spec.Problems{}, now: time.Now().Truncate(time.Second).UnixMicro(),
		vars: map[string]value.Value{}, functions: map[string]spec.Function{}, generators: map[string]*spec.Node{},
		workloads: map[string]*spec.Workload{}, targets: map[string]*Target{},
		counters: map[string]*Counter{}, loads: map[string]*loadState{}, facts: map[string]*factState{},
		usedWorkloads: map[string]bool{}, usedGenerators: map[string]bool{}, matched: map[string]bool{},
	}
	c.declare()
	c.resolveTargets()
	p := &Plan{Name: s.Name.Text, Options: options}
	for _, v := range s.Vars {
		p.Vars = append(p.Vars, Assignment[value.Value]{v.Key.Text, c.vars[v.Key.Text]})
	}
	declared := c.declaredPhases()
	p.Phases = c.compilePhases(declared)
	p.Hash = digest(c.source)
	p.unused = c.checkUnused()
	p.verdict = c.compileVerdict(declared)
	p.Graphite = c.compileGraphite()
	p.Targets = targetsOf(p.Phases)
	c.checkFlags(declared)
	if err := c.problems.Err(); err != nil {
		return nil, err
	}
	p.Warnings = c.problems.Error()
	return p, nil
}

func digest(source []string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(source, "\x00"))))[:32]
}

func (c *compiler) declare() {
	for _, v := range c.spec.Vars {
		c.vars[v.Key.Text] = v.Value.Data()
	}
	for _, set := range c.options.Set {
		c.setVar(c.vars, set.Name, set.Value, spec.Pos{})
	}
	for _, f := range c.spec.Functions {
		c.functions[f.Key.Text] = f.Value
	}
	for _, g := range c.spec.Generators {
		c.generators[g.Key.Text] = g.Value.Node
	}
	for i := range c.spec.Workloads {
		w := &c.spec.Workloads[i]
		if first, repeated := c.workloads[w.Name.Text]; repeated {
			c.problems.Add(w.Name.Pos, "there is already a workload named %q, at %s", w.Name.Text, first.Name.Pos)
		}
		c.workloads[w.Name.Text] = w
	}
	if len(c.workloads) == 0 && len(c.generators) == 0 && len(c.vars) == 0 {
		c.problems.Add(c.spec.Pos, "the spec has no workloads")
	}
}

func (c *compiler) setVar(vars map[string]value.Value, name string, v value.Value, pos spec.Pos) {
	if _, declared := c.vars[name]; !declared {
		c.problems.Add(pos, "the spec has no var %q to set", name).Suggest(name, slices.Sorted(maps.Keys(c.vars)))
	}
	vars[name] = v
}

// workloadNamed reports an unknown name, and then returns nil.
func (c *compiler) workloadNamed(name *spec.Node) *spec.Workload {
	w := c.workloads[name.Text]
	if w == nil {
		c.problems.Add(name.Pos, "unknown workload %q", name.Text).Suggest(name.Text, slices.Sorted(maps.Keys(c.workloads)))
	}
	return w
}

// checkUnused compiles what no phase reached, so that its mistakes show too. Mixes go first,
// since their members may need their worker_params.
func (c *compiler) checkUnused() (unused []*Entry) {
	pass := c.newPass("", c.vars, false)
	for _, mixes := range []bool{true, false} {
		for _, w := range c.spec.Workloads {
			if !c.usedWorkloads[w.Name.Text] && (w.KindName() == spec.KindMix) == mixes {
				for _, entry := range pass.entries(spec.PhaseEntry{Workload: w.Name}, false) {
					if c.options.EveryPhase && pass.keep(entry) {
						unused = append(unused, entry)
					}
				}
			}
		}
	}
	for _, g := range c.spec.Generators {
		if !c.usedGenerators[g.Key.Text] {
			u := pass.newUnit(c.defaultTarget)
			u.Bare(u.executionContext(g.Key.Text), g.Key.Text, g.Key.Pos)
		}
	}
	return unused
}

func targetsOf(phases []*Phase) (targets []*Target) {
	var visit func(*Entry)
	visit = func(e *Entry) {
		if !slices.Contains(targets, e.Target) {
			targets = append(targets, e.Target)
		}
		for _, use := range e.Facts {
			visit(use.Entry)
		}
	}
	for _, phase := range phases {
		for _, entry := range phase.Entries {
			visit(entry)
		}
	}
	return targets
}

// checkFlags refuses a flag whose name found nothing, since it would quietly do nothing.
func (c *compiler) checkFlags(phases []spec.Phase) {
	var phaseNames []string
	for _, phase := range phases {
		phaseNames = append(phaseNames, phase.Name.Text)
	}
	for _, name := range c.options.Phases {
		if !slices.Contains(phaseNames, name) {
			c.problems.Add(spec.Pos{}, "--phase: the spec has no phase %q", name).Suggest(name, phaseNames)
		}
	}
	for flag, names := range map[string][]string{
		"--only": c.options.Only, "--concurrency": namesOf(c.options.Concurrency),
		"--rate": namesOf(c.options.Rate), "--weight": namesOf(c.options.Weight),
	} {
		for _, name := range names {
			if name == "" || c.matched[flag+name] {
				continue
			}
			problem := c.problems.Add(spec.Pos{}, "%s: %q is not a workload that it applies to in the selected phases", flag, name)
			if c.workloads[name] == nil {
				problem.Suggest(name, slices.Sorted(maps.Keys(c.workloads)))
			} else if flag == "--only" {
				problem.WithHint("select its phase with --phase")
			} else {
				problem.WithHint("a mix takes --concurrency and --rate, and its members take --weight")
			}
		}
	}
	for _, name := range c.undeclaredTargets {
		if c.targets[name] != c.defaultTarget {
			c.problems.Add(spec.Pos{}, "--target: no workload runs on a target named %q", name)
		}
	}
}

func namesOf[T any](assignments []Assignment[T]) (names []string) {
	for _, a := range assignments {
		names = append(names, a.Name)
	}
	return names
}

// override finds a flag's value for one of the names, or else its unnamed value if that applies.
func override[T any](c *compiler, flag string, assignments []Assignment[T], takesUnnamed bool, names ...string) (v T, found bool) {
	named := false
	for _, a := range assignments {
		if slices.Contains(names, a.Name) {
			v, found, named = a.Value, true, true
			c.matched[flag+a.Name] = true
		} else if a.Name == "" && takesUnnamed && !named {
			v, found = a.Value, true
		}
	}
	return v, found
}
