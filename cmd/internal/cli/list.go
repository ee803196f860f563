package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"loadstone"
	"loadstone/cmd/internal/report"
	"loadstone/runtime/plan"
	"loadstone/spec"
)

func listCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "list [SPEC]",
		Short: "List the built-in specs, or a spec's vars, workloads and phases",
		Example: `  loadstone list
  loadstone list tpcc`,
		Args: takes(0, 1),
	}
	f := addSpecFlags(command)
	f.options.EveryPhase = true
	command.RunE = func(command *cobra.Command, args []string) error {
		if len(args) == 0 {
			return listBuiltins()
		}
		s, p, err := f.compile(command, args[0])
		if err != nil {
			return err
		}
		return emitLines(slices.Concat([]string{s.Name.Text + "  " + oneLine(s.Description)}, varLines(p), workloadLines(s, p), phaseLines(s, p)))
	}
	return command
}

func emitLines(lines []string) error { return emit(report.Printable(strings.Join(lines, "\n")) + "\n") }

func oneLine(text spec.Text) string { return strings.Join(strings.Fields(text.Or("")), " ") }

func listBuiltins() error {
	table := report.Table{Align: "ll"}
	for _, name := range spec.BuiltinNames(loadstone.Builtins) {
		s, err := spec.Load(name, loadstone.Builtins)
		if err != nil {
			return err
		}
		table.Add(name, oneLine(s.Description))
	}
	return emitLines(table.Lines(""))
}

func titled(title string, table report.Table) []string {
	if lines := table.Lines("  "); lines != nil {
		return append([]string{"", title}, lines...)
	}
	return nil
}

func varLines(p *plan.Plan) []string {
	table := report.Table{Align: "ll"}
	for _, v := range p.Vars {
		table.Add(v.Name, fmt.Sprintf("%.100s", spec.RedactValue(v.Name, v.Value)))
	}
	return titled("Vars", table)
}

func joinTexts(texts []spec.Text) string {
	var words []string
	for _, text := range texts {
		words = append(words, text.Text)
	}
	return strings.Join(words, ", ")
}

func workloadLines(s *spec.Spec, p *plan.Plan) []string {
	skipped := map[string]string{}
	for _, entry := range p.Entries() {
		for _, program := range entry.Programs() {
			skipped[program.Source.Name.Text] = program.Skipped
		}
	}
	table := report.Table{Align: "lll"}
	for _, w := range s.Workloads {
		about := []string{oneLine(w.Description)}
		for _, detail := range [][2]string{
			{"table", w.Table.Or("")}, {"complexity", w.Complexity.Or("")}, {"tables", joinTexts(w.Tables)},
			{"tags", joinTexts(w.Tags)}, {"skipped", skipped[w.Name.Text]},
		} {
			if detail[1] != "" {
				about = append(about, fmt.Sprintf("[%s: %s]", detail[0], detail[1]))
			}
		}
		table.Add(w.Name.Text, w.KindName(), strings.TrimSpace(strings.Join(about, " ")))
	}
	return titled("Workloads", table)
}

func phaseLines(s *spec.Spec, p *plan.Plan) []string {
	table := report.Table{Align: "lll"}
	for _, phase := range slices.CompactFunc(slices.Clone(p.Phases), func(a, b *plan.Phase) bool { return a.Name == b.Name }) {
		var names []string
		for _, entry := range phase.Entries {
			names = append(names, entry.Name)
		}
		about, mode := "in order: "+strings.Join(names, ", "), ""
		if phase.Together {
			about = "together: " + strings.Join(names, ", ")
		}
		if i := slices.IndexFunc(s.Phases, func(d spec.Phase) bool { return d.Name.Text == phase.Name && d.Description.Given() }); i >= 0 {
			about = oneLine(s.Phases[i].Description)
		}
		if phase.Manual {
			mode = "manual"
		}
		table.Add(phase.Name, mode, about)
	}
	return titled("Phases", table)
}
