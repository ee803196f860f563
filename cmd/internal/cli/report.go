package cli

import (
	"errors"
	"math"
	"os"

	"github.com/spf13/cobra"

	"loadstone/cmd/internal/report"
	"loadstone/runtime/result"
)

func reportCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "report RESULT...",
		Short: "Print the report of result files, and exit 1 unless all passed",
		Example: `  loadstone run jobs --json result.json
  loadstone report result.json`,
		Args: takes(1, math.MaxInt),
	}
	jsonPath := command.Flags().String("json", "", "write the result to this `file`, or alone to standard output with -")
	command.RunE = func(_ *cobra.Command, paths []string) (verdict error) {
		if *jsonPath != "" && len(paths) > 1 {
			return errors.New("--json takes one result file")
		}
		for _, path := range paths {
			run, err := result.Read(path)
			if err != nil {
				return err
			}
			if err := deliver(run, *jsonPath, true); err != nil {
				return unable(err)
			}
			if run.Status != result.Passed {
				verdict = &exitError{status: exitFailed}
			}
		}
		return verdict
	}
	return command
}

// deliver saves a result before it prints the report, since printing can block or fail.
func deliver(run *result.Run, jsonPath string, printReport bool) (err error) {
	out := os.Stdout
	if jsonPath == "-" {
		out, err = os.Stderr, run.Write(os.Stdout)
	} else if jsonPath != "" {
		err = run.Save(jsonPath)
	}
	if printReport {
		_, printErr := out.WriteString(report.Text(run))
		err = errors.Join(err, printErr)
	}
	return err
}
