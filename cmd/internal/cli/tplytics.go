package cli

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"loadstone"
	"loadstone/cmd/internal/report"
	"loadstone/drivers"
	"loadstone/runtime"
	"loadstone/runtime/plan"
	"loadstone/spec/tplytics"
)

// analyticsFlags are those of tplytics' modes.
type analyticsFlags struct {
	*connectionFlags
	tplytics.Options
	engine                    *drivers.Engine
	chosen, excluded, weights []string
	queryDir, jsonPath, raw   string
	seed                      uint64
	showRows                  int
	reportInterval            time.Duration
	pause, verbose            bool
}

func tplyticsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "tplytics",
		Short: "Run analytical queries on a TPROC-C database, with tplytics' flags and outputs",
		Example: `  loadstone tplytics serial --engine postgresql --host db1 --user tpcc --json serial.json
  loadstone tplytics concurrent --defaults-file ~/.my.cnf --threads 8 --duration 600 --think 10`,
	}
	mode := func(name, short string, run func(*analyticsFlags, *cobra.Command) error) (*cobra.Command, *analyticsFlags) {
		sub := &cobra.Command{Use: name, Short: short, Args: takes(0, 0)}
		f := addAnalyticsFlags(sub)
		sub.RunE = func(sub *cobra.Command, ids []string) error {
			f.chosen = append(f.chosen, ids...)
			return run(f, sub)
		}
		command.AddCommand(sub)
		return sub, f
	}
	mode("list", "List the queries, their weights and the engines that they support", (*analyticsFlags).list)
	mode(tplytics.Info, "Show what discovery finds", (*analyticsFlags).run)
	sql, _ := mode("sql", "Print queries with drawn parameters, without running them", (*analyticsFlags).sql)
	sql.Use, sql.Args = "sql [ID...]", cobra.ArbitraryArgs

	demo, f := mode(tplytics.Demo, "Run each query, and show its SQL and first rows", (*analyticsFlags).run)
	demo.Flags().IntVar(&f.showRows, "show-rows", 5, "rows to show")
	demo.Flags().IntVar(&f.Variants, "variants", 1, "executions of each query")
	demo.Flags().BoolVar(&f.pause, "pause", false, "wait for Enter after each, on a terminal")

	serial, f := mode(tplytics.Serial, "Run the queries one at a time", (*analyticsFlags).run)
	serial.Flags().IntVarP(&f.Iterations, "iterations", "n", 10, "a query runs this many times its weight")
	serial.Flags().StringVar(&f.Order, "order", "grouped", "grouped, interleaved or shuffled")
	serial.Flags().IntVar(&f.WarmupRuns, "warmup-runs", 0, "uncounted runs of each query")
	serial.Flags().BoolVarP(&f.verbose, "verbose", "v", false, "print each execution")
	serial.Flags().StringVar(&f.raw, "raw", "", "write a CSV line for each execution to this file")
	addSeconds(serial, &f.reportInterval, "report-interval", "", 30, "the time between progress lines")
	addSeconds(serial, &f.Refresh, "refresh", "", 60, "the time between discoveries, or 0 for never")

	concurrent, f := mode(tplytics.Concurrent, "Run the queries by weight, on several connections", (*analyticsFlags).run)
	concurrent.Flags().IntVarP(&f.Threads, "threads", "c", 4, "connections")
	concurrent.Flags().Float64Var(&f.ThinkJitter, "think-jitter", 0.5, "the share by which think times vary")
	concurrent.Flags().StringVar(&f.raw, "raw", "", "write a CSV line for each execution to this file")
	addSeconds(concurrent, &f.Duration, "duration", "D", 300, "how long to measure")
	addSeconds(concurrent, &f.Warmup, "warmup", "", 0, "how long to run before that")
	addSeconds(concurrent, &f.Think, "think", "", 0, "the pause after a query of weight 1")
	addSeconds(concurrent, &f.Refresh, "refresh", "", 60, "the time between discoveries, or 0 for never")
	addSeconds(concurrent, &f.reportInterval, "report-interval", "", 10, "the time between progress lines, and the timeline's step")
	command.AddCommand(heartbeatCommand())
	return command
}

func addAnalyticsFlags(command *cobra.Command) *analyticsFlags {
	f, flags := &analyticsFlags{connectionFlags: addConnectionFlags(command)}, command.Flags()
	f.Mode, f.Variants = command.Name(), 1
	flags.StringSliceVarP(&f.chosen, "queries", "q", nil, "the ids to run")
	flags.StringSliceVarP(&f.excluded, "exclude", "x", nil, "ids to leave out")
	flags.StringVar(&f.queryDir, "query-dir", "", "a folder of TOML query files, in place of the built-in queries")
	flags.StringArrayVar(&f.weights, "set-weight", nil, "change both weights of a query, as ID=W")
	flags.Uint64Var(&f.seed, "seed", 0, "the seed of the parameters (default: a new one)")
	flags.StringVar(&f.jsonPath, "json", "", "write the results to this file")
	addSeconds(command, &f.Timeout, "timeout", "t", 300, "the limit for a query")
	return f
}

var shortID = regexp.MustCompile(`^Q?(\d+)$`)

// hasID takes 7 and q7 for Q07.
func hasID(typed string) func(*tplytics.Query) bool {
	typed = strings.ToUpper(strings.TrimSpace(typed))
	long := typed
	if match := shortID.FindStringSubmatch(typed); match != nil {
		long = fmt.Sprintf("Q%02s", strings.TrimLeft(match[1], "0"))
	}
	return func(q *tplytics.Query) bool { return strings.EqualFold(q.ID, typed) || strings.EqualFold(q.ID, long) }
}

// selectQueries returns the target's URL.
func (f *analyticsFlags) selectQueries() (target string, err error) {
	if f.engine, target, err = f.resolve(); err != nil {
		return "", err
	}
	all, err := tplytics.Builtin(loadstone.Builtins)
	if f.queryDir != "" {
		all, err = tplytics.ReadFolder(f.queryDir)
	}
	if err != nil {
		return "", &exitError{exitFailed, err}
	}
	for _, assignment := range f.weights {
		id, text, _ := strings.Cut(assignment, "=")
		weight, err := strconv.ParseFloat(text, 64)
		i := slices.IndexFunc(all, hasID(id))
		if err != nil || weight < 0 || i < 0 {
			return "", fmt.Errorf("--set-weight takes a known query's ID=W, not %q", assignment)
		}
		all[i].Serial, all[i].Concurrent = weight, weight
	}
	for _, id := range f.chosen {
		if !slices.ContainsFunc(all, hasID(id)) {
			return "", fmt.Errorf("there is no query %s", id)
		}
	}
	f.Chain, f.Options.Connection = f.engine.Dialects, f.connectionFlags.Connection
	if f.Queries = slices.DeleteFunc(all, func(q *tplytics.Query) bool {
		named := func(id string) bool { return hasID(id)(q) }
		return slices.ContainsFunc(f.excluded, named) || f.chosen != nil && !slices.ContainsFunc(f.chosen, named)
	}); len(f.Queries) == 0 {
		return "", errors.New("no query is selected")
	}
	return target, nil
}

func (f *analyticsFlags) plan(command *cobra.Command) (*plan.Plan, error) {
	target, err := f.selectQueries()
	if err != nil {
		return nil, err
	}
	var seed *uint64
	if command.Flags().Changed("seed") {
		seed = &f.seed
	}
	s, err := f.Spec(loadstone.Builtins)
	return f.compile(s, err, target, seed)
}

func (f *analyticsFlags) list(*cobra.Command) error {
	if _, err := f.selectQueries(); err != nil {
		return err
	}
	total := 0.0
	for _, q := range f.Queries {
		if q.Supports(f.Chain) {
			total += q.Concurrent
		}
	}
	var rows []report.Object
	for _, q := range f.Queries {
		row := report.Object{"id": q.ID, "name": q.Name, "complexity": q.Complexity, "serial": q.Serial, "concurrent": q.Concurrent, "tables": q.Tables}
		if q.Supports(f.Chain) && total > 0 {
			row["share_pct"] = 100 * q.Concurrent / total
		}
		var unsupported []string
		for _, engine := range engines {
			if len(engine.Dialects) > 0 && !engine.NoTransactions && !q.Supports(engine.Dialects) {
				unsupported = append(unsupported, engine.Name)
			}
		}
		if rows = append(rows, row); unsupported != nil {
			row["unsupported"] = unsupported
		}
	}
	return emitLines(report.ObjectTable(rows, "id name complexity serial concurrent share_pct tables unsupported"))
}

func (f *analyticsFlags) sql(command *cobra.Command) error {
	p, err := f.plan(command)
	if err != nil {
		return err
	}
	entries := p.Phases[len(p.Phases)-1].Entries
	runner, err := runtime.New(p)
	if err == nil {
		err = runner.Discover(command.Context(), entries)
	}
	if err != nil {
		return &exitError{exitFailed, err}
	}
	return printStatements(entries, 1)
}
