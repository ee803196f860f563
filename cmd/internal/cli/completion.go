package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"loadstone"
	"loadstone/spec"
)

// completeSpec offers built-in names, and files where none of those fits.
func completeSpec(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return slices.DeleteFunc(spec.BuiltinNames(loadstone.Builtins), func(name string) bool {
		return !strings.HasPrefix(name, typed)
	}), cobra.ShellCompDirectiveDefault
}

// completeFrom offers names from the spec that the command line already has.
func completeFrom(names func(*spec.Spec) []string) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, _ string) (offered []string, directive cobra.ShellCompDirective) {
		if len(args) > 0 {
			if s, err := spec.Load(args[0], loadstone.Builtins); err == nil {
				offered = names(s)
			}
		}
		if len(offered) > 0 && strings.HasSuffix(offered[0], "=") {
			directive = cobra.ShellCompDirectiveNoSpace
		}
		return offered, directive | cobra.ShellCompDirectiveNoFileComp
	}
}

func phaseNames(s *spec.Spec) (names []string) {
	for _, phase := range s.Phases {
		names = append(names, phase.Name.Text)
	}
	if names == nil {
		return []string{"populate", "measure"}
	}
	return names
}

func workloadNames(s *spec.Spec) (names []string) {
	for _, w := range s.Workloads {
		names = append(names, w.Name.Text)
	}
	return names
}

func varNames(s *spec.Spec) (names []string) {
	for _, v := range s.Vars {
		names = append(names, v.Key.Text+"=")
	}
	return names
}
