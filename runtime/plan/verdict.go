package plan

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"loadstone/runtime/eval"
	"loadstone/runtime/result"
	"loadstone/spec"
	"loadstone/spec/value"
)

// verdict holds the metrics and thresholds.
type verdict struct {
	layout              *eval.Layout
	metrics, thresholds []*formula

	// While judging:
	run *result.Run
	// absent is set when a formula reads something that did not run, and sawNull when it reads a
	// statistic that had no samples.
	absent, sawNull bool
	seen            []string
}

type formula struct {
	name, text string
	eval       eval.Func
	pos        spec.Pos
	// reads lists the statistics that it names, directly or through metrics.
	reads []reading
	// The outcome of a metric.
	value  value.Value
	absent bool
}

type reading struct{ phase, workload, statistic string }

// verdictNames implements eval.Globals for formulas, where a workload's name gives its statistics.
type verdictNames struct {
	*unit
	verdict   *verdict
	workloads []string
	phases    []string
	current   *formula
}

func (c *compiler) compileVerdict(phases []spec.Phase) *verdict {
	u := c.newPass("", c.vars, false).newUnit(c.defaultTarget)
	v := &verdict{layout: u.env.Layout}
	names := &verdictNames{unit: u, verdict: v, workloads: slices.Sorted(maps.Keys(c.workloads))}
	for _, phase := range phases {
		names.phases = append(names.phases, phase.Name.Text)
		for _, entry := range slices.Concat(phase.InOrder, phase.Together) {
			if w := c.workloads[entry.Workload.Text]; entry.As.Given() && w != nil {
				names.workloads = append(names.workloads, entry.As.Text)
				for _, member := range memberNames(w) {
					names.workloads = append(names.workloads, entry.As.Text+"_"+member.Text)
				}
			}
		}
	}
	u.env.Globals = names
	context := u.context("verdict").Nested()
	compile := func(name string, source spec.Formula) *formula {
		names.current = &formula{name: name, text: source.Text, pos: source.Pos}
		names.current.eval = context.Compile(source.Node).Eval
		return names.current
	}
	for _, metric := range c.spec.Metrics {
		v.metrics = append(v.metrics, compile(metric.Key.Text, metric.Value))
	}
	for _, threshold := range c.spec.Thresholds {
		v.thresholds = append(v.thresholds, compile("", threshold))
	}
	return v
}

func (n *verdictNames) Names() []string {
	names := append(slices.Clone(n.workloads), "phases", "workloads")
	for _, metric := range n.verdict.metrics {
		names = append(names, metric.name)
	}
	return names
}

func (n *verdictNames) Bare(_ eval.Context, name string, pos spec.Pos) (eval.Expr, bool) {
	v := n.verdict
	if i := slices.IndexFunc(v.metrics, func(m *formula) bool { return m.name == name }); i >= 0 {
		metric := v.metrics[i]
		n.current.reads = append(n.current.reads, metric.reads...)
		return eval.Expr{Eval: func(*eval.Frame) value.Value { return v.note(name, metric.value, metric.absent) }}, true
	}
	if facts := n.compiler.facts[name]; facts != nil {
		return recordFields(facts.names, func(*eval.Frame) (record value.Value) {
			if latest := facts.latest.Load(); latest != nil {
				record = *latest
			}
			v.absent = v.absent || record.IsNull()
			return record
		}), true
	}
	switch {
	case slices.Contains(n.workloads, name):
		return n.statistics("", name, pos), true
	case name == "workloads":
		return n.workloadsOf("", pos), true
	case name == "phases":
		return namespace(name, n.phases, pos, func(phase string) eval.Expr { return n.workloadsOf(phase, pos) }), true
	}
	return eval.Expr{}, false
}

// namespace is something that is only good for its fields.
func namespace(name string, fields []string, pos spec.Pos, field func(string) eval.Expr) eval.Expr {
	return eval.Expr{
		Eval: func(f *eval.Frame) value.Value {
			return f.Fail(pos, "%s needs a field, as in %[1]s.%s", name, fields[0])
		},
		Fields: &eval.Fields{Names: fields, Get: func(_ eval.Context, name string, _ spec.Pos) (eval.Expr, bool) {
			if !slices.Contains(fields, name) {
				return eval.Expr{}, false
			}
			return field(name), true
		}},
	}
}

func (n *verdictNames) workloadsOf(phase string, pos spec.Pos) eval.Expr {
	return namespace("workloads", n.workloads, pos, func(workload string) eval.Expr { return n.statistics(phase, workload, pos) })
}

func (n *verdictNames) statistics(phase, workload string, pos spec.Pos) eval.Expr {
	names, readers := result.StatisticNames(), []string(nil)
	if w := n.compiler.workloads[workload]; w != nil {
		for _, target := range w.Read {
			readers = append(readers, target.Text)
		}
	}
	return namespace(workload, append(names, readers...), pos, func(statistic string) eval.Expr {
		if slices.Contains(readers, statistic) {
			return n.statistics(phase, workload+"."+statistic, pos)
		}
		n.current.reads = append(n.current.reads, reading{phase, workload, statistic})
		name := strings.TrimPrefix(phase+"."+workload+"."+statistic, ".")
		return eval.Expr{Eval: func(*eval.Frame) value.Value {
			if w := n.verdict.run.Find(phase, workload); w != nil {
				return n.verdict.note(name, result.Statistics[statistic](w), false)
			}
			return n.verdict.note(name, value.Value{}, true)
		}}
	})
}

func (v *verdict) note(name string, figure value.Value, absent bool) value.Value {
	v.absent, v.sawNull = v.absent || absent, v.sawNull || figure.IsNull()
	text := figure.String()
	if figure.Kind() == value.Float {
		text = fmt.Sprintf("%.6g", figure.Float())
	}
	if seen := name + " = " + text; !slices.Contains(v.seen, seen) {
		v.seen = append(v.seen, seen)
	}
	return figure
}

func (v *verdict) evaluate(f *eval.Frame, formula *formula) value.Value {
	v.absent, v.sawNull, v.seen, f.Err = false, false, nil, nil
	return formula.eval(f)
}

var handlesNull = regexp.MustCompile(`\?\?|\b(nil|null)\b`)

// Judge fills in a run's metrics and thresholds, and adds the reasons why it fails.
func (p *Plan) Judge(run *result.Run) {
	v := p.verdict
	v.run, run.Metrics, run.Thresholds = run, result.Metrics{}, []result.Threshold{}
	f := v.layout.NewFrame()
	for _, metric := range v.metrics {
		if metric.value, metric.absent = v.evaluate(f, metric), v.absent; v.absent {
			continue
		}
		if f.Err != nil {
			metric.value = value.Value{}
			run.Warnings = append(run.Warnings, fmt.Sprintf("metric %s is null: %s", metric.name, f.Err.Message))
		}
		run.Metrics = append(run.Metrics, result.Metric{Name: metric.name, Value: metric.value.AppendJSON(nil)})
	}
	var guarded []reading
	for _, threshold := range v.thresholds {
		outcome := v.evaluate(f, threshold)
		if v.absent {
			continue
		}
		if outcome.Kind() != value.Bool && !outcome.IsNull() {
			f.Fail(threshold.pos, "a threshold must be true or false, not %s", outcome.Kind())
		}
		passed := f.Err == nil && outcome.Bool() && (!v.sawNull || handlesNull.MatchString(threshold.text))
		if f.Err != nil {
			v.seen = append(v.seen, f.Err.Message)
		}
		run.Thresholds = append(run.Thresholds, result.Threshold{Expression: threshold.text, Passed: passed, Seen: v.seen})
		if guarded = append(guarded, threshold.reads...); !passed {
			run.Failures = append(run.Failures, "threshold not met: "+threshold.text)
		}
	}
	run.Failures = append(run.Failures, unexcused(run, guarded)...)
}

// unexcused lists what fails a run unless a threshold says how much of it is acceptable.
func unexcused(run *result.Run, guarded []reading) (failures []string) {
	ran := false
	for _, phase := range run.Phases {
		for _, w := range phase.Workloads {
			ran = ran || w.Scheduled > 0 || w.Load != nil
			excused := func(statistic string) bool {
				return slices.ContainsFunc(guarded, func(r reading) bool {
					return (r.workload == w.Name || r.workload == w.Mix) && (r.phase == "" || r.phase == phase.Name) &&
						(r.statistic == statistic || r.statistic == "error_rate")
				})
			}
			fail := func(format string, args ...any) {
				failures = append(failures, fmt.Sprintf("%s in %s: ", w.Name, phase.Name)+fmt.Sprintf(format, args...))
			}
			// A mix's failures are its members', and are judged there.
			switch ownsFailures := w.Kind != spec.KindMix; {
			case w.Kind == spec.KindPopulate || w.Kind == spec.KindScript:
			case ownsFailures && w.Scheduled > 0 && w.OK == 0:
				fail("none of its %d executions succeeded", w.Scheduled)
			case ownsFailures && w.Failed > 0 && !excused("failed"):
				fail("%d of %d executions failed", w.Failed, w.Scheduled)
			case ownsFailures && w.Unknown > 0 && !excused("unknown"):
				fail("%d of %d executions have an unknown outcome", w.Unknown, w.Scheduled)
			case w.NotSent*100 > w.Scheduled && !excused("not_sent"):
				fail("%d of %d executions could not be sent", w.NotSent, w.Scheduled)
			}
		}
	}
	if !ran {
		failures = append(failures, "nothing ran")
	}
	return failures
}
