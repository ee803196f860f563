package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"loadstone/cmd/internal/report"
	"loadstone/runtime/export"
	"loadstone/runtime/plan"
	"loadstone/runtime/result"
)

func generateCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "generate SPEC --out DIR",
		Short: "Write each populate's rows to TABLE.csv, without a database",
		Example: `  loadstone generate jobs --out data
  loadstone generate tpcc --set warehouses=10 --only stock --format tbl --out data`,
		Args: takes(1, 1),
	}
	f := addSpecFlags(command)
	f.options.EveryPhase = true
	formats := strings.Join(slices.Sorted(maps.Keys(export.Formats)), " or ")
	folder := command.Flags().String("out", "", "the `folder` to write to")
	extension := command.Flags().String("format", "csv", formats)
	command.RunE = func(command *cobra.Command, args []string) error {
		if _, known := export.Formats[*extension]; !known {
			return fmt.Errorf("--format takes %s, not %q", formats, *extension)
		} else if *folder == "" {
			return errors.New("generate needs --out, the folder to write to")
		}
		_, p, err := f.compile(command, args[0])
		if err != nil {
			return err
		}
		files := groupByFile(p.Entries())
		if len(files) == 0 {
			return errors.New("there is no populate to write")
		}
		if err := os.MkdirAll(*folder, 0o777); err != nil {
			return unable(err)
		}
		for _, name := range slices.Sorted(maps.Keys(files)) {
			if err := writeTable(command.Context(), filepath.Join(*folder, name+"."+*extension), export.Formats[*extension], files[name]); err != nil {
				return unable(err)
			}
		}
		return nil
	}
	return command
}

var unsafeInFileName = regexp.MustCompile(`[^\pL\pN_.-]|^\.`)

// groupByFile puts populates of one table in one file, if their columns agree.
func groupByFile(entries []*plan.Entry) map[string][]*plan.Entry {
	files := map[string][]*plan.Entry{}
	for _, entry := range entries {
		p := entry.Populate
		if p == nil {
			continue
		}
		name := unsafeInFileName.ReplaceAllString(strings.NewReplacer(`"`, "", "`", "").Replace(p.Table), "_")
		if others := files[name]; others != nil && (others[0].Populate.Table != p.Table || !slices.Equal(others[0].Populate.Columns, p.Columns)) {
			name += "." + unsafeInFileName.ReplaceAllString(p.Name, "_")
		}
		files[name] = append(files[name], entry)
	}
	return files
}

func writeTable(ctx context.Context, path string, format export.Format, entries []*plan.Entry) error {
	var total int64
	err := result.Replace(path, func(out io.Writer) error {
		err := format.WriteHeader(out, entries[0].Populate.Columns)
		for _, entry := range entries {
			if err == nil {
				var rows int64
				rows, err = format.WriteRows(ctx, out, entry)
				total += rows
			}
		}
		return err
	})
	if err == nil {
		say(path + ": " + report.Plural(total, "row"))
	}
	return err
}
