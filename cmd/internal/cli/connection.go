package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"loadstone/drivers"
	"loadstone/runtime/plan"
	"loadstone/spec"
	"loadstone/spec/tplytics"
)

// connectionFlags are tplytics' way to name a database.
type connectionFlags struct {
	tplytics.Connection
	engineName, host, port, socket, user, password, database string
	defaultsFile, target                                     string
}

func addConnectionFlags(command *cobra.Command) *connectionFlags {
	f, flags := &connectionFlags{}, command.Flags()
	flags.StringVarP(&f.engineName, "engine", "e", "", "mysql (default), mariadb, postgresql, tidb, doris or dbtrail")
	flags.StringVarP(&f.host, "host", "H", "", "the server's host")
	flags.StringVarP(&f.port, "port", "P", "", "its port")
	flags.StringVarP(&f.socket, "socket", "S", "", "its socket, or for PostgreSQL the socket's folder")
	flags.StringVarP(&f.user, "user", "u", "", "the user (default root, or tpcc on PostgreSQL)")
	flags.StringVarP(&f.password, "password", "p", "", "the password")
	flags.StringVarP(&f.database, "database", "d", "", "the database (default tpcc)")
	flags.StringVar(&f.Schema, "schema", "", "PostgreSQL's search path")
	flags.StringVar(&f.defaultsFile, "defaults-file", "", "a MySQL option file")
	flags.StringArrayVar(&f.InitSQL, "init-sql", nil, "a statement to run on each connection")
	flags.StringVar(&f.target, "target", "", "a URL, in place of the other connection flags")
	return f
}

// resolve lets flags beat TPLYTICS_* variables, which beat the option file.
func (f *connectionFlags) resolve() (*drivers.Engine, string, error) {
	for name, setting := range map[string]*string{
		"ENGINE": &f.engineName, "HOST": &f.host, "PORT": &f.port, "SOCKET": &f.socket, "USER": &f.user, "PASSWORD": &f.password, "DATABASE": &f.database,
	} {
		*setting = cmp.Or(*setting, os.Getenv("TPLYTICS_"+name))
	}
	scheme := strings.ToLower(cmp.Or(f.engineName, "mysql"))
	if f.target != "" {
		parsed, err := drivers.ParseURL(f.target)
		if scheme = parsed.Scheme; err != nil {
			return nil, "", err
		}
	}
	i := slices.IndexFunc(engines, func(e *drivers.Engine) bool { return e.Name == scheme || slices.Contains(e.Aliases, scheme) })
	if i < 0 || len(engines[i].Dialects) == 0 {
		return nil, "", fmt.Errorf("unknown engine %q", scheme)
	}
	return engines[i], cmp.Or(f.target, f.url(engines[i])), nil
}

func (f *connectionFlags) url(engine *drivers.Engine) string {
	isPostgres, host, user := slices.Contains(engine.Dialects, "postgres"), f.host, f.user
	if isPostgres {
		user = cmp.Or(user, "tpcc")
	} else if f.defaultsFile == "" {
		host = cmp.Or(host, "127.0.0.1")
		if slices.Contains(engine.Dialects, "mysql") {
			user = cmp.Or(user, "root")
		}
	}
	u := url.URL{Scheme: engine.Name, User: url.User(user), Host: strings.TrimSuffix(net.JoinHostPort(strings.Trim(host, "[]"), f.port), ":"), Path: "/" + cmp.Or(f.database, "tpcc")}
	if f.password != "" {
		u.User = url.UserPassword(user, f.password)
	}
	if f.socket != "" {
		u.RawQuery = map[bool]string{true: "host=", false: "socket="}[isPostgres] + url.PathEscape(f.socket)
	}
	return u.String()
}

func (f *connectionFlags) compile(s *spec.Spec, err error, target string, runSeed *uint64) (*plan.Plan, error) {
	if err != nil {
		return nil, err
	}
	if runSeed == nil {
		runSeed = new(rand.Uint64N(runSeeds))
	}
	return compile(s, plan.Options{Engines: engines, Targets: []plan.Assignment[string]{{Value: target}}, DefaultsFile: f.defaultsFile, Host: hostName(), RunSeed: *runSeed})
}

// secondsFlag is a duration that is typed as a number of seconds.
type secondsFlag time.Duration

func addSeconds(command *cobra.Command, into *time.Duration, name, letter string, seconds float64, usage string) {
	*into = time.Duration(seconds * 1e9)
	command.Flags().VarP((*secondsFlag)(into), name, letter, usage)
}

func (s *secondsFlag) String() string { return fmt.Sprint(time.Duration(*s).Seconds()) }

func (s *secondsFlag) Type() string { return "seconds" }

func (s *secondsFlag) Set(text string) error {
	d, err := time.ParseDuration(text)
	if err != nil {
		d, err = time.ParseDuration(text + "s")
	}
	if *s = secondsFlag(d); err != nil || d < 0 {
		return errors.New("it takes a number of seconds")
	}
	return nil
}
