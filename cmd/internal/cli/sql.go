package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"loadstone/runtime"
	"loadstone/runtime/plan"
)

func sqlCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "sql SPEC",
		Short: "Print a spec's statements with drawn values, without running them",
		Long: `Print a spec's statements with drawn values, without running them. A value that comes from an
earlier result is left as written. It connects only to run the discoveries that values depend on.`,
		Example: `  loadstone sql jobs
  loadstone sql tpcc --only new_order --target mysql://localhost --count 3`,
		Args: takes(1, 1),
	}
	f := addSpecFlags(command)
	f.addRunSeed(command)
	f.options.EveryPhase = true
	count := command.Flags().Int64("count", 1, "how many executions of each workload to print")
	command.RunE = func(command *cobra.Command, args []string) error {
		_, p, err := f.compile(command, args[0])
		if err != nil {
			return err
		}
		entries := p.Entries()
		if len(f.targets) > 0 && slices.ContainsFunc(entries, func(e *plan.Entry) bool { return len(e.Facts) > 0 }) {
			runner, err := runtime.New(p)
			if err != nil {
				return err
			}
			if err := runner.Discover(command.Context(), entries); err != nil {
				say("values that need discovered facts are left as written: " + err.Error())
			}
		}
		return printStatements(entries, *count)
	}
	return command
}

func printStatements(entries []*plan.Entry, count int64) error {
	printed := map[string]bool{}
	for _, entry := range entries {
		for _, program := range entry.Programs() {
			if printed[program.Name] || entry.Populate != nil || entry.Heartbeat != nil {
				continue
			}
			printed[program.Name] = true
			for n := range count {
				lines, err := entry.Preview(program, n)
				if err != nil {
					return fmt.Errorf("%s: %w", program.Name, err)
				}
				if err := emitLines(append(lines, "")); err != nil {
					return err
				}
				if program.Skipped != "" || entry.RunsOnce() {
					break
				}
			}
		}
	}
	return nil
}
