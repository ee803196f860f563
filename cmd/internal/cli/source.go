package cli

import (
	"github.com/spf13/cobra"

	"loadstone"
	"loadstone/spec"
	"loadstone/spec/sqload"
)

// source reads a SPEC argument, which may be another tool's file.
type source struct{ sqload sqload.Options }

func addSourceFlags(command *cobra.Command) *source {
	s := &source{sqload: sqload.Defaults()}
	command.Flags().StringVar(&s.sqload.Generators, "generators", s.sqload.Generators, "the generator `file` of a sqload workload")
	return s
}

func (s *source) load(name string) (*spec.Spec, error) {
	if !sqload.IsWorkload(name) {
		return spec.Load(name, loadstone.Builtins)
	}
	s.sqload.Work = name
	translated, warnings, err := sqload.Load(s.sqload, loadstone.Builtins)
	sayIfAny(warnings)
	return translated, err
}
