package cli

import (
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"loadstone/cmd/internal/report"
	"loadstone/runtime/plan"
	"loadstone/spec"
)

func checkCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "check SPEC",
		Short: "Validate a spec, without connecting",
		Long:  "Validate a spec, without connecting. With no target, it is checked for each dialect that it names.",
		Example: `  loadstone check app.yaml
  loadstone check app.yaml --target mysql://localhost --set rows=10`,
		Args: takes(1, 1),
	}
	f := addSpecFlags(command)
	f.addPacing(command)
	f.options.EveryPhase = true
	command.RunE = func(command *cobra.Command, args []string) error {
		options, err := f.resolve(command)
		if err != nil {
			return err
		}
		s, err := f.source.load(args[0])
		if err != nil {
			return err
		}
		if err := check(s, options); err != nil {
			return err
		}
		return emit(fmt.Sprintf("%s is valid: %s\n", args[0], report.Plural(int64(len(s.Workloads)), "workload")))
	}
	return command
}

// check compiles for the target. With none, the spec must suit each engine whose dialect it names,
// and at least one engine in any case: its plain statements may be in any dialect.
func check(s *spec.Spec, options plan.Options) error {
	hasTarget := len(options.Targets) > 0 || os.Getenv("LOADSTONE_TARGET") != "" || len(s.Targets) > 0 && s.Targets[0].Value.URL.Given()
	var suited *plan.Plan
	var firstErr error
	for _, engine := range engines {
		named := len(engine.Dialects) > 0 && slices.Contains(s.Dialects, engine.Dialects[0])
		if !hasTarget {
			options.FallbackTarget = engine.Name + ":"
		}
		if suited != nil && !named || engine.KeepsNothing {
			continue
		}
		p, err := plan.Compile(s, options)
		if err != nil && (named || hasTarget) {
			return err
		} else if err != nil && firstErr == nil {
			firstErr = err
		} else if err == nil {
			suited = p
		}
	}
	if suited == nil {
		return firstErr
	}
	sayIfAny(suited.Warnings)
	return nil
}
