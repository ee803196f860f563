package cli

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"loadstone"
	"loadstone/cmd/internal/report"
	"loadstone/runtime/plan"
	"loadstone/runtime/result"
	"loadstone/spec/sqload"
)

// sqloadFlags are read by the standard flag package, as sqload's are: one or two dashes, and
// True or False after an equals sign.
type sqloadFlags struct {
	*flag.FlagSet
	sqload.Options
	loaderID                  int64
	rollover                  uint64
	collectStats              bool
	logDir, target            string
	roach, roachDB, roachUser string
	certsDir                  string
	roachPort                 int
	insecure                  bool
	readTimeout, writeTimeout time.Duration

	cassandraHost, consistency         string
	cassandraPort, connections, page   int
	queryTimeout, connectTimeout       time.Duration
	disableHostLookup, ignorePeerAddrs bool
}

func newSqloadFlags(l *launch) *sqloadFlags {
	f := &sqloadFlags{FlagSet: flag.NewFlagSet("sqload", flag.ContinueOnError), Options: sqload.Defaults()}
	f.SetOutput(io.Discard)
	f.StringVar(&f.Work, "work", f.Work, "the workload file")
	f.StringVar(&f.Generators, "generators", f.Generators, "the generator file")
	f.DurationVar(&f.TestTime, "test_tm", f.TestTime, "how long to run")
	f.Int64Var(&f.loaderID, "loader_id", 0, "picks the data, and differs for each instance")
	f.Uint64Var(&f.rollover, "rollover_thresh", math.MaxUint64, "executions of each workload, after which it stops or repeats")
	f.BoolVar(&f.Repeat, "repeat", false, "start the values again at rollover_thresh")
	f.BoolVar(&f.collectStats, "collect_stats", true, "send statistics to Graphite")
	f.StringVar(&f.Graphite, "graphite_addr", "127.0.0.1:2003", "Graphite's address")
	f.DurationVar(&f.FlushInterval, "stats_flush_interval", f.FlushInterval, "the time between flushes")
	f.StringVar(&f.logDir, "log-dir", "", "also write the report to a new file in this folder")
	f.StringVar(&f.logDir, "log_dir", "", "the same as log-dir")
	f.StringVar(&f.target, "target", "", "a URL, in place of the connection flags")
	f.StringVar(&l.jsonPath, "json", "", "write the result to this file")

	f.StringVar(&f.roach, "roach", "localhost", "CockroachDB's host")
	f.IntVar(&f.roachPort, "roach_port", 26257, "its port")
	f.StringVar(&f.roachDB, "roach_db_name", "rubrik", "its database")
	f.StringVar(&f.roachUser, "roach_user", "rk_user", "its user")
	f.BoolVar(&f.insecure, "insecure", false, "connect without TLS")
	f.StringVar(&f.certsDir, "roach_certs_dir", "", "the folder of ca.crt and the user's certificate")
	f.DurationVar(&f.readTimeout, "roach_socket_read_timeout", 0, "the longer of this and the write timeout limits an execution")
	f.DurationVar(&f.writeTimeout, "roach_socket_write_timeout", 0, "see the read timeout")

	f.StringVar(&f.cassandraHost, "cassandra_host", "127.0.0.1", "Cassandra's host")
	f.IntVar(&f.cassandraPort, "cassandra_port", 9042, "its port")
	f.DurationVar(&f.queryTimeout, "cassandra_query_timeout", 90*time.Second, "the limit for a request")
	f.DurationVar(&f.connectTimeout, "connection_timeout", 5*time.Second, "the limit for connecting")
	f.IntVar(&f.connections, "cassandra_num_connections", 10, "connections to each node")
	f.IntVar(&f.page, "cassandra_page_size", 5000, "rows in a page")
	f.StringVar(&f.consistency, "cassandra_consistency", "LOCAL_QUORUM", "the consistency level")
	f.Bool("cassandra_skip_prepared_statement", true, "accepted; statements are always prepared")
	f.BoolVar(&f.disableHostLookup, "cassandra_disable_init_host_lookup", false, "use only the host given")
	f.BoolVar(&f.ignorePeerAddrs, "cassandra_ignore_peer_addr", false, "ignore the addresses in system.peers")
	return f
}

func (f *sqloadFlags) targetURL(database string) (string, error) {
	var u url.URL
	options := url.Values{}
	switch {
	case database != "cockroach" && database != "cassandra" && database != "cqlproxy":
		return "", fmt.Errorf("sqload takes cockroach, cassandra or cqlproxy first, not %q", database)
	case f.target != "":
		return f.target, nil
	case database != "cockroach":
		u = url.URL{Scheme: "cassandra", Host: net.JoinHostPort(strings.Trim(f.cassandraHost, "[]"), strconv.Itoa(f.cassandraPort))}
		for name, setting := range map[string]any{
			"consistency": f.consistency, "connections": f.connections, "page_size": f.page, "timeout": f.queryTimeout,
			"connect_timeout": f.connectTimeout, "host_lookup": !f.disableHostLookup, "ignore_peer_addr": f.ignorePeerAddrs,
		} {
			options.Set(name, fmt.Sprint(setting))
		}
	case !f.insecure && f.certsDir == "":
		return "", errors.New("cockroach needs --insecure=true or --roach_certs_dir")
	default:
		u = url.URL{Scheme: "cockroach", User: url.User(f.roachUser), Host: net.JoinHostPort(strings.Trim(f.roach, "[]"), strconv.Itoa(f.roachPort)), Path: "/" + f.roachDB}
		if f.insecure {
			options.Set("sslmode", "disable")
		} else {
			options.Set("certs_dir", f.certsDir)
		}
	}
	u.RawQuery = strings.ReplaceAll(options.Encode(), "+", "%20")
	return u.String(), nil
}

func sqloadCommand(commandLine []string) *cobra.Command {
	l := &launch{commandLine: commandLine}
	f := newSqloadFlags(l)
	var usage strings.Builder
	f.VisitAll(func(each *flag.Flag) {
		fmt.Fprintf(&usage, "\n  --%s=%s\n      %s", each.Name, each.DefValue, each.Usage)
	})
	return &cobra.Command{
		Use:   "sqload cockroach|cassandra|cqlproxy [flags]",
		Short: "Run sqload's files, with its flags, values and Graphite paths",
		Long:  "Run sqload's files, with its flags, values and Graphite paths.\n" + usage.String(),
		Example: `  loadstone sqload cockroach --insecure=true --work=populate.json --rollover_thresh=1000 --collect_stats=False
  loadstone show populate.json --generators generators.json    the same work as a spec`,
		ValidArgs: []string{"cockroach", "cassandra", "cqlproxy"}, DisableFlagParsing: true,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 0 {
				return takes(1, 1)(command, args)
			}
			err := f.Parse(args[1:])
			if errors.Is(err, flag.ErrHelp) || args[0] == "-h" || strings.TrimLeft(args[0], "-") == "help" {
				return command.Help()
			} else if err == nil && f.NArg() > 0 {
				err = fmt.Errorf("unexpected %q; a boolean flag takes its value after =, as in --repeat=true", f.Arg(0))
			}
			if err != nil {
				return err
			}
			p, err := f.compile(args[0])
			if err != nil {
				return err
			}
			if l.afterwards, err = f.log(); err != nil {
				return unable(err)
			}
			return l.run(command.Context(), p)
		},
	}
}

func (f *sqloadFlags) compile(database string) (*plan.Plan, error) {
	target, err := f.targetURL(database)
	if err != nil {
		return nil, err
	}
	if f.rollover <= math.MaxInt64 {
		f.RolloverThresh = int64(f.rollover)
	}
	if f.Timeout = max(f.readTimeout, f.writeTimeout); !f.collectStats {
		f.Graphite = ""
	}
	s, warnings, err := sqload.Load(f.Options, loadstone.Builtins)
	if err != nil {
		return nil, err
	}
	sayIfAny(warnings)
	return compile(s, plan.Options{
		Engines: engines, Targets: []plan.Assignment[string]{{Value: target}}, Host: hostName(),
		Seed: uint64(f.loaderID), RunSeed: rand.Uint64N(runSeeds),
	})
}

// log returns what writes sqload's own line for each workload, and the log file.
func (f *sqloadFlags) log() (func(*result.Run) error, error) {
	var path string
	if f.logDir != "" {
		path = filepath.Join(f.logDir, fmt.Sprintf("sqload.%d.%s.%d.log", f.loaderID, time.Now().UTC().Format("20060102-150405"), os.Getpid()))
		if err := errors.Join(os.MkdirAll(f.logDir, 0o777), result.CheckPath(path)); err != nil {
			return nil, err
		}
	}
	return func(run *result.Run) error {
		var lines strings.Builder
		for _, phase := range run.Phases {
			for _, w := range phase.Workloads {
				if !w.Latency.Empty() {
					fmt.Fprintf(&lines, "%s 90 Pctile Latency: %f\n", w.Name, w.Latency.P90)
				}
			}
		}
		if sayIfAny(strings.TrimSpace(lines.String())); path == "" {
			return nil
		}
		return os.WriteFile(path, []byte(report.Text(run)+report.Printable(lines.String())), 0o666)
	}, nil
}
