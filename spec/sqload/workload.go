package sqload

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"loadstone/spec"
	"loadstone/spec/sqltext"
)

// retries bounds what sqload retries for ever.
const retries = 50

func (t *translator) workload(source *spec.Node, place int) *spec.Node {
	t.knownKeys(source, "name", "concurrency", "interval", "latency_thresh", "force_ignore_rollover", "run_without_tx", "as_of", "params", "transaction")
	pos, name, concurrency := source.Pos, field(source, "name"), field(source, "concurrency")
	if name.Or("") == "" {
		name = spec.NewText(fmt.Sprint("workload_", place+1), pos)
	}
	if concurrency == nil {
		t.problems.Warn(pos, "%s has no concurrency, so it gets one worker", name.Text)
	} else if concurrency.Text == "0" {
		t.problems.Warn(concurrency.Pos, "%s has no workers, so it is left out", name.Text)
		return nil
	}
	w := (&spec.Node{Pos: pos}).Set("name", spec.NewText(name.Text, name.Pos)).Set("concurrency", concurrency).
		Set("interval", t.duration(field(source, "interval"))).Set("latency_thresh", t.duration(field(source, "latency_thresh")))
	if t.RolloverThresh >= 0 && !t.isSet(field(source, "force_ignore_rollover")) {
		if w.Set("rollover_thresh", number(max(t.RolloverThresh, 1), pos)); t.Repeat {
			w.Set("repeat", truth(pos))
		}
	}
	if t.Timeout > 0 {
		w.Set("timeout", spec.NewText(t.Timeout.String(), pos))
	}
	asOf := field(source, "as_of")
	if t.isSet(field(source, "run_without_tx")) || asOf.Or("") != "" {
		w.Set("run_without_tx", truth(pos)).Set("retries", number(0, pos))
	} else {
		w.Set("explicit_tx", truth(pos)).Set("retries", number(retries, pos))
	}
	steps := field(source, "transaction")
	if steps == nil || len(steps.Items) == 0 {
		t.problems.Add(pos, "%s needs a transaction, a list of at least one query", name.Text)
		return nil
	}
	queries := &queryTranslator{translator: t, asOf: asOf, named: slices.ContainsFunc(steps.Items, inlinesParam)}
	return w.Set("params", t.params(field(field(source, "params"), "generators"), queries.named)).Set("transaction", queries.steps(steps))
}

func (t *translator) params(entries *spec.Node, named bool) *spec.Node {
	if entries == nil || !t.expect(entries, spec.List, "generators") {
		return nil
	}
	params := list(entries.Pos)
	for i, entry := range entries.Items {
		id, offset, hasOffset := strings.Cut(entry.Text, ":")
		if _, err := strconv.ParseUint(offset, 10, 64); hasOffset && err != nil {
			t.problems.Add(entry.Pos, "an offset is a number that is not negative, as in %s:1", id)
		} else if t.used[id] = true; !slices.ContainsFunc(t.declared.Pairs, func(p spec.Pair) bool { return p.Key.Text == id }) {
			t.problems.Add(entry.Pos, "%s has no generator %q", t.Generators, id).Suggest(id, t.generatorIDs())
		}
		if named {
			params.Set(fmt.Sprint("p", i+1), spec.NewText(entry.Text, entry.Pos))
		} else {
			params.Items = append(params.Items, spec.NewText(entry.Text, entry.Pos))
		}
	}
	return params
}

var (
	numbered = regexp.MustCompile(`\$(\d+)`)
	// For CQL, sqload pastes values into the text, so its files put quotes around strings.
	wholeString = regexp.MustCompile(`^'\$(\d+)'`)
)

// quotedParams finds each $N that is inside quotes.
func quotedParams(text string) []sqltext.Part {
	template, err := sqltext.CQL.Parse(text)
	if err != nil {
		return nil // compiling the statement reports it
	}
	return slices.DeleteFunc(template.QuotedNames, func(p sqltext.Part) bool {
		_, err := strconv.Atoi(p.Reference.Name)
		return err != nil
	})
}

// inlinesParam reports a $N that is only part of a string. It must be inlined, which needs a name.
func inlinesParam(step *spec.Node) bool {
	text := field(step, "query").Or("")
	return slices.ContainsFunc(quotedParams(text), func(p sqltext.Part) bool { return !wholeString.MatchString(text[p.Offset-1:]) })
}

type queryTranslator struct {
	*translator
	asOf *spec.Node
	// named calls the params p1, p2 and so on.
	named bool
}

func (t *queryTranslator) steps(sources *spec.Node) *spec.Node {
	steps := list(sources.Pos)
	for _, source := range sources.Items {
		t.knownKeys(source, "query", "num_rows", "result_name")
		query, name := field(source, "query"), field(source, "result_name")
		if !query.IsString() {
			t.problems.Add(source.Pos, "each item of a transaction needs a query")
			continue
		}
		step := (&spec.Node{Pos: source.Pos}).Set("query", t.query(query)).Set("num_rows", cmp.Or(field(source, "num_rows"), number(0, source.Pos)))
		if name.Or("") != "" {
			step.Set("result_name", name).Set("pick", spec.NewText("last", name.Pos))
		}
		steps.Items = append(steps.Items, step)
	}
	return steps
}

func (t *queryTranslator) query(source *spec.Node) *spec.Node {
	text := strings.ReplaceAll(source.Text, "${", `${"${"}`)
	for _, param := range slices.Backward(quotedParams(text)) {
		end := param.Offset + len("$") + len(param.Reference.Name)
		if wholeString.MatchString(text[param.Offset-1:]) {
			text = text[:param.Offset-1] + text[param.Offset:end] + text[end+1:]
		} else {
			text = text[:param.Offset] + "${p" + param.Reference.Name + "}" + text[end:]
		}
	}
	if t.named {
		text = numbered.ReplaceAllString(text, "$$p$1")
	}
	if t.asOf.Or("") != "" {
		if !strings.Contains(text, "$AS_OF") {
			t.problems.Add(t.asOf.Pos, "as_of needs $AS_OF in each query")
		}
		text = strings.ReplaceAll(text, "$AS_OF", fmt.Sprintf(`${now() + duration(%q)}+00:00`, t.duration(t.asOf).Or("0s")))
	}
	if text == source.Text {
		return source
	}
	return &spec.Node{Pos: source.Pos, Text: text, Literal: spec.NewText(text, source.Pos).Literal}
}
