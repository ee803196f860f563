package cli

import (
	"cmp"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"loadstone"
	"loadstone/cmd/internal/report"
	"loadstone/runtime"
	"loadstone/runtime/heartbeat"
	"loadstone/runtime/result"
	"loadstone/spec/tplytics"
)

type heartbeatFlags struct {
	*connectionFlags
	beat                   tplytics.Heartbeat
	label, statusFile      string
	listen                 string
	httpPort               int
	reportInterval, maxLag time.Duration
	verbose                bool
}

// The exit statuses of heartbeat check, as monitoring systems read them.
const (
	checkCritical = 1
	checkUnknown  = 2
)

func heartbeatCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "heartbeat update|monitor|check",
		Short: "Measure replication lag with a heartbeat row",
		Long: `Measure replication lag with a heartbeat row. update writes it on the primary, monitor keeps reading
it from a replica, and check reads it once and exits with 0 (within --max-lag), 1 (over) or 2 (unknown).`,
		Example: `  loadstone heartbeat update --defaults-file primary.cnf
  loadstone heartbeat monitor --target postgres://replica/tpcc --http-port 8091
  loadstone heartbeat check --defaults-file replica.cnf --max-lag 10`,
		ValidArgs: []string{"update", "monitor", "check"}, Args: cobra.MatchAll(takes(1, 1), cobra.OnlyValidArgs),
	}
	f, flags := &heartbeatFlags{connectionFlags: addConnectionFlags(command)}, command.Flags()
	flags.StringVar(&f.beat.Table, "table", "tplytics_heartbeat", "the table")
	flags.Int64Var(&f.beat.ID, "id", 1, "the row, which differs for each writer")
	flags.Int64Var(&f.beat.Count, "count", 0, "stop after this many beats or reads")
	flags.StringVar(&f.label, "label", "", "the name in the output (default: the engine's)")
	flags.StringVar(&f.statusFile, "status-file", "", "rewrite this JSON file after each read")
	flags.IntVar(&f.httpPort, "http-port", 0, "serve /api/heartbeat on this port")
	flags.StringVar(&f.listen, "listen", "127.0.0.1", "the address to serve on")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "print each beat or read")
	addSeconds(command, &f.beat.Interval, "interval", "", 1, "the time between beats or reads")
	addSeconds(command, &f.beat.Skew, "skew", "", 0, "how long after each round time to read (default: half the interval)")
	addSeconds(command, &f.reportInterval, "report-interval", "", 60, "the time between summary lines")
	addSeconds(command, &f.maxLag, "max-lag", "", 0, "the most lag that check accepts (default: any)")
	command.RunE = func(command *cobra.Command, args []string) error { return f.run(command, args[0]) }
	return command
}

func (f *heartbeatFlags) run(command *cobra.Command, side string) error {
	engine, target, err := f.resolve()
	if err != nil {
		return err
	}
	if f.beat.Connection, f.beat.Writes = f.Connection, side == "update"; side == "check" {
		f.beat.Count = 1
	}
	if !command.Flags().Changed("skew") {
		f.beat.Skew = f.beat.Interval / 2
	}
	s, err := f.beat.Spec(loadstone.Builtins)
	p, err := f.compile(s, err, target, nil)
	if err != nil {
		return err
	}
	name := tplytics.EngineName(engine.Name)
	status := report.NewLagStatus(cmp.Or(f.label, name), name, f.beat)
	if command.Flags().Changed("max-lag") {
		status.MaxLag = &f.maxLag
	}
	runner, err := runtime.New(p)
	if err == nil && f.httpPort != 0 && side == "monitor" {
		err = f.serve(status)
	}
	if err == nil {
		_, err = runner.Run(command.Context(), runtime.Config{
			Connected: func(t result.Target) { status.Connected(placeOf(t), t.Version) }, Beat: f.observer(status, side),
		})
	}
	if side == "check" {
		return answerCheck(status, err)
	} else if err != nil {
		return &exitError{exitFailed, err}
	}
	return nil
}

func answerCheck(status *report.LagStatus, err error) error {
	if err != nil {
		status.Add(heartbeat.Reading{Err: err})
	}
	word, line := status.Verdict()
	_ = emitLines([]string{line}) // the exit status is the answer
	if code := map[string]int{"CRITICAL": checkCritical, "UNKNOWN": checkUnknown}[word]; code != 0 {
		return &exitError{status: code}
	}
	return nil
}

func (f *heartbeatFlags) observer(status *report.LagStatus, side string) func(heartbeat.Reading) {
	var lastReport time.Time
	var lastState string
	return func(reading heartbeat.Reading) {
		state := status.Add(reading)
		if f.statusFile != "" {
			if err := result.Replace(f.statusFile, func(out io.Writer) error { return writeJSON(out, status.Document()) }); err != nil {
				say(err.Error())
			}
		}
		if side != "check" && (f.verbose || state != lastState || time.Since(lastReport) >= f.reportInterval) {
			_, line := status.Verdict()
			say(time.Now().Format(time.DateTime) + " " + line)
			lastReport, lastState = time.Now(), state
		}
	}
}

// serve runs until the process ends.
func (f *heartbeatFlags) serve(status *report.LagStatus) error {
	listener, err := net.Listen("tcp", net.JoinHostPort(f.listen, strconv.Itoa(f.httpPort)))
	if err != nil {
		return fmt.Errorf("--http-port: %w", err)
	}
	routes := http.NewServeMux()
	for _, pattern := range []string{"GET /{$}", "GET /api/heartbeat"} {
		routes.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			_ = writeJSON(w, status.Document()) // the client may have gone
		})
	}
	go func() { _ = (&http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}).Serve(listener) }()
	return nil
}
