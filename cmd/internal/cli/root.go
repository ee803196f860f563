// Package cli is the command line, with a file for each command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"loadstone/cmd/internal/report"
	"loadstone/drivers"
	"loadstone/drivers/cql"
	"loadstone/drivers/mysql"
	"loadstone/drivers/null"
	"loadstone/drivers/postgres"
	"loadstone/drivers/sqlite"
	"loadstone/spec"
)

// Version is set by the linker in a release.
var Version = "0.1.0-dev"

var engines = slices.Concat(postgres.Engines, mysql.Engines, []*drivers.Engine{cql.Engine, sqlite.Engine, null.Engine})

// The exit statuses.
const (
	exitPassed      = 0
	exitFailed      = 1
	exitUsage       = 2
	exitUnable      = 3
	exitInterrupted = 130
)

// exitError ends the program with a status other than exitUsage. Its err may be nil.
type exitError struct {
	status int
	err    error
}

func (e *exitError) Error() string { return fmt.Sprint(e.err) }

func unable(err error) error {
	if err == nil {
		return nil
	}
	return &exitError{exitUnable, err}
}

// Main runs a command line, and returns the exit status.
func Main(args []string) int {
	root := &cobra.Command{
		Use:     "loadstone",
		Short:   "Run database workloads that are described in YAML",
		Version: Version,
		Example: `  loadstone run jobs                       try it on a temporary SQLite file
  loadstone list                           see the built-in specs
  loadstone run tpcc --target postgres://user@localhost/bench`,
		SilenceUsage: true, SilenceErrors: true,
	}
	root.AddCommand(runCommand(args), checkCommand(), listCommand(), showCommand(), sqlCommand(), generateCommand(), reportCommand(), sqloadCommand(args), tplyticsCommand(), heartbeatCommand())
	root.SetFlagErrorFunc(explainFlag)
	root.SetArgs(args)
	ctx, release := interruptible()
	defer release()
	err := root.ExecuteContext(ctx)
	status := exitUsage
	if exit, ok := errors.AsType[*exitError](err); ok {
		status, err = exit.status, exit.err
	} else if err == nil {
		status = exitPassed
	}
	if _, located := errors.AsType[*spec.Problems](err); located {
		say(err.Error())
	} else if errors.Is(err, context.Canceled) {
		status = exitInterrupted
	} else if err != nil {
		say("loadstone: " + err.Error())
	}
	return status
}

// say prints to standard error.
func say(text string) { _, _ = fmt.Fprintln(os.Stderr, report.Printable(spec.Redact(text))) }

func sayIfAny(text string) {
	if text != "" {
		say(text)
	}
}

// emit prints to standard output.
func emit(text string) error {
	_, err := io.WriteString(os.Stdout, text)
	return unable(err)
}

// interruptible ends its context at the first signal, and the process at the second.
func interruptible() (context.Context, func()) {
	ctx, cancel := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	// A closed pipe, as after `| head`, must fail a write and not kill a run before its result.
	signal.Ignore(syscall.SIGPIPE)
	go func() {
		var first time.Time
		for range signals {
			if first.IsZero() {
				first = time.Now()
				cancel()
			} else if time.Since(first) > 100*time.Millisecond { // timeout(1) sends one signal twice
				os.Exit(exitInterrupted)
			}
		}
	}()
	return ctx, func() {
		signal.Stop(signals)
		close(signals)
		cancel()
	}
}
