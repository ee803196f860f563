// Bench runs Loadstone and a peer in turn on the same work, on servers that it starts, and prints
// each ratio with its spread. Its arguments select cases by name.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"loadstone/drivers/drivertest"
)

// benchCase is one piece of work. Each round gives a value for each of its figures.
type benchCase struct {
	name    string
	figures []figure
	// setUp returns the function that runs a round.
	setUp func(b *bench) (round func() []float64)
	// long cases run only when named.
	long bool
}

type figure struct {
	label string
	// The target is a floor or a ceiling, or neither for a figure that is only shown.
	atLeast, atMost float64
}

type bench struct {
	loadstone string
	duration  time.Duration
	scratch   string
	servers   map[*drivertest.Kind]*drivertest.Server
}

func main() {
	b := &bench{servers: map[*drivertest.Kind]*drivertest.Server{}}
	flag.StringVar(&b.loadstone, "loadstone", "bin/loadstone", "the program to measure")
	flag.DurationVar(&b.duration, "duration", 3*time.Second, "the length of each timed run, in whole seconds")
	rounds := flag.Int("rounds", 5, "how often to run each side")
	loop := flag.String("gocql-loop", "", "be the hand-written peer of a Cassandra case: read or insert")
	if flag.Parse(); *loop != "" {
		gocqlLoop(*loop, flag.Arg(0), flag.Arg(1), b.duration)
		return
	}
	if err := b.runAll(flag.Args(), *rounds); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) runAll(names []string, rounds int) (err error) {
	if b.scratch, err = os.MkdirTemp("", "loadstone-bench"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(b.scratch) }()
	for _, name := range names {
		if !slices.ContainsFunc(cases, func(c benchCase) bool { return c.name == name }) {
			return fmt.Errorf("there is no case %q", name)
		}
	}
	for _, c := range cases {
		if slices.Contains(names, c.name) || len(names) == 0 && !c.long {
			err = errors.Join(err, b.run(c, rounds))
		}
	}
	return err
}

// abort is the panic by which must leaves a case.
type abort struct{ error }

func must(err error) {
	if err != nil {
		panic(abort{err})
	}
}

func (b *bench) run(c benchCase, rounds int) (err error) {
	fmt.Println(c.name)
	defer func() {
		// Each case gets fresh servers, so that none works off what another left.
		for kind, server := range b.servers {
			server.Stop()
			delete(b.servers, kind)
		}
		switch stopped := recover().(type) {
		case nil:
		case abort:
			if fmt.Println("  not run:", stopped.error); !errors.Is(stopped.error, drivertest.ErrNotInstalled) {
				err = fmt.Errorf("%s failed", c.name)
			}
		default:
			panic(stopped)
		}
	}()
	round, values := c.setUp(b), make([][]float64, len(c.figures))
	if c.long {
		rounds = 1
	}
	for range rounds {
		for i, v := range round() {
			values[i] = append(values[i], v)
		}
	}
	for i, f := range c.figures {
		slices.Sort(values[i])
		median := values[i][len(values[i])/2]
		spread := fmt.Sprintf("(%.4g to %.4g)", values[i][0], values[i][len(values[i])-1])
		fmt.Println(strings.TrimRight(fmt.Sprintf("  %-52s %9.4g %-24s %s", f.label, median, spread, f.verdict(median)), " "))
	}
	return nil
}

func (f figure) verdict(v float64) string {
	outcome := map[bool]string{true: "met", false: "MISSED"}
	switch {
	case f.atLeast > 0:
		return fmt.Sprintf("at least %g: %s", f.atLeast, outcome[v >= f.atLeast])
	case f.atMost > 0:
		return fmt.Sprintf("at most %g: %s", f.atMost, outcome[v <= f.atMost])
	}
	return ""
}
