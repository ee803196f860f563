package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"loadstone"
	"loadstone/spec"
)

func showCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "show SPEC",
		Short: "Print a spec, with any password hidden",
		Example: `  loadstone show jobs > mine.yaml
  loadstone show workload.json --generators generators.json
  loadstone show schemas/tpcc
  loadstone show --json-schema > loadstone.schema.json`,
		Args: takes(0, 1), ValidArgsFunction: completeSpec,
	}
	source := addSourceFlags(command)
	schema := command.Flags().Bool("json-schema", false, "print the JSON Schema of a spec, for editors")
	command.RunE = func(_ *cobra.Command, args []string) error {
		if *schema == (len(args) == 1) {
			return errors.New("show takes either a spec or --json-schema")
		}
		if *schema {
			text, err := loadstone.Builtins.ReadFile("schemas/spec.schema.json")
			return errors.Join(err, emit(string(text)))
		}
		s, err := source.load(args[0])
		if err != nil {
			return err
		}
		return emit(spec.Redact(s.Source.Text))
	}
	return command
}
