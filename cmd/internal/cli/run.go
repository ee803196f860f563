package cli

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"loadstone/cmd/internal/report"
	"loadstone/drivers"
	"loadstone/runtime"
	"loadstone/runtime/pace"
	"loadstone/runtime/plan"
	"loadstone/runtime/result"
	"loadstone/spec"
)

// launch is how a plan is run, and where its outputs go.
type launch struct {
	commandLine            []string
	jsonPath, rawPath      string
	listen                 string
	showRows               int
	appends, allowCommands bool
	// afterwards, if set, sees the final result.
	afterwards func(*result.Run) error
}

func runCommand(commandLine []string) *cobra.Command {
	command := &cobra.Command{
		Use:   "run SPEC",
		Short: "Run a spec: a file, or a built-in's name",
		Example: `  loadstone run jobs
  loadstone run app.yaml --target postgres://user@localhost/bench --phase populate --set rows=5000000
  loadstone run app.yaml --target mysql://user@localhost/bench --phase measure --duration 1m --json result.json
  loadstone run tpcc --target postgres:///bench --concurrency 16 --rate 2000 --set pipeline=true`,
		Args: takes(1, 1),
	}
	l, f, flags := &launch{commandLine: commandLine}, addSpecFlags(command), command.Flags()
	f.addPacing(command)
	f.addRunSeed(command)
	flags.StringVar(&l.jsonPath, "json", "", "write the result to this `file`, or alone to standard output with -")
	flags.StringVar(&l.rawPath, "raw", "", "write a CSV line for each execution to this `file`")
	flags.StringVar(&f.options.Graphite, "graphite", "", "send statistics to the carbon listener at `HOST:PORT`")
	flags.StringVar(&l.listen, "listen", "", "serve Prometheus /metrics at this `address`, such as 127.0.0.1:9464")
	flags.IntVar(&l.showRows, "show-rows", 0, "show each workload's first execution, with `N` rows of each result")
	flags.BoolVar(&l.appends, "append", false, "make each populate add its rows to those already there")
	flags.BoolVar(&l.allowCommands, "allow-commands", false, "let command steps run programs")
	flags.BoolVar(&f.options.AllowWrites, "allow-writes", false, "let query and discover workloads write")
	flags.BoolVar(&f.options.NoPrepare, "no-prepare", false, "prepare nothing and set nothing, to run behind a transaction pooler")
	flags.StringVar(&f.options.DefaultsFile, "defaults-file", "", "read MySQL client options from this `file` (default ~/.my.cnf)")
	command.RunE = func(command *cobra.Command, args []string) error {
		scratch := filepath.Join(os.TempDir(), "loadstone-"+rand.Text())
		f.options.FallbackTarget = "sqlite:" + filepath.Join(scratch, "loadstone.db")
		s, p, err := f.compile(command, args[0])
		if err == nil {
			err = l.checkPaths(s.Source.Name)
		}
		if err != nil {
			return err
		}
		if os.Getenv("LOADSTONE_TARGET") == "" && slices.ContainsFunc(p.Targets, func(t *plan.Target) bool { return t.Fallback }) {
			if len(f.options.Phases) > 0 {
				return errors.New("--phase needs a database that outlives the run: give --target, such as --target sqlite:bench.db")
			}
			if err := os.Mkdir(scratch, 0o700); err != nil {
				return unable(err)
			}
			defer func() { _ = os.RemoveAll(scratch) }()
		}
		return l.run(command.Context(), p)
	}
	return command
}

// checkPaths refuses outputs that would overwrite the spec or each other.
func (l *launch) checkPaths(specPath string) error {
	same := func(a, b string) bool {
		first, firstErr := os.Stat(a)
		second, secondErr := os.Stat(b)
		return a != "" && filepath.Clean(a) == filepath.Clean(b) || firstErr == nil && secondErr == nil && first.Mode().IsRegular() && os.SameFile(first, second)
	}
	switch {
	case l.rawPath == "-":
		return errors.New("--raw takes a file")
	case same(l.jsonPath, l.rawPath), same(l.jsonPath, specPath), same(l.rawPath, specPath):
		return errors.New("the spec, --json and --raw must be different files")
	}
	return nil
}

func (l *launch) checkCommands(p *plan.Plan) error {
	var entries []*plan.Entry
	for _, phase := range p.Phases {
		entries = append(entries, phase.Entries...)
	}
	for i := 0; i < len(entries) && !l.allowCommands; i++ {
		for _, use := range entries[i].Facts {
			entries = append(entries, use.Entry)
		}
		for _, program := range entries[i].Programs() {
			if program.Commands {
				return fmt.Errorf("%s: %s has a command step, which runs a program on this machine; read it, then give --allow-commands", program.Source.Pos, program.Name)
			}
		}
	}
	return nil
}

func (l *launch) savesFile() bool { return l.jsonPath != "" && l.jsonPath != "-" }

func (l *launch) run(ctx context.Context, p *plan.Plan) error {
	if err := l.checkCommands(p); err != nil {
		return err
	}
	runner, err := runtime.New(p)
	if err != nil {
		return err
	}
	out, err := l.openOutputs(p)
	if err != nil {
		return unable(err)
	}
	stopSaving := l.saveEachMinute(runner, out.live)
	run, stopped := runner.Run(ctx, out.config)
	stopSaving()
	unwritten := out.close(run)
	began := slices.ContainsFunc(run.Phases, func(p *result.Phase) bool { return len(p.Workloads) > 0 })
	unwritten = errors.Join(unwritten, deliver(l.sign(run), l.jsonPath, began || stopped == nil))
	if l.afterwards != nil {
		unwritten = errors.Join(unwritten, l.afterwards(run))
	}
	switch {
	case run.Status == result.Interrupted:
		return &exitError{exitInterrupted, unwritten}
	case stopped != nil || unwritten != nil:
		return unable(errors.Join(stopped, unwritten))
	case run.Status != result.Passed:
		return &exitError{status: exitFailed}
	}
	return nil
}

// sign adds what only the command line knows.
func (l *launch) sign(run *result.Run) *result.Run {
	run.Version, run.Settings.Command = Version, []string{"loadstone"}
	for _, arg := range l.commandLine {
		run.Settings.Command = append(run.Settings.Command, redactArgument(arg))
	}
	return run
}

var (
	urlInArgument    = regexp.MustCompile(`^((?:--target=)?(?:[\w.-]+=)?)(\w+://.*)$`)
	secretAssignment = regexp.MustCompile(`(?is)^((?:--set=)?[\w-]*(?:password|passwd|pwd|secret)=).*`)
)

// redactArgument knows where an argument ends, so it can hide a password of any shape.
func redactArgument(arg string) string {
	if match := urlInArgument.FindStringSubmatch(arg); match != nil {
		if url, err := drivers.ParseURL(match[2]); err == nil {
			return match[1] + url.String()
		}
	}
	return spec.Redact(secretAssignment.ReplaceAllString(arg, "${1}xxxxx"))
}

func (l *launch) saveEachMinute(runner *runtime.Runner, live *report.Live) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var saver sync.WaitGroup
	saver.Go(func() {
		for l.savesFile() && pace.Sleep(ctx, time.Minute) {
			if err := l.sign(runner.Snapshot()).Save(l.jsonPath); err != nil {
				live.Say(err.Error())
			}
		}
	})
	return func() {
		cancel()
		saver.Wait()
	}
}
