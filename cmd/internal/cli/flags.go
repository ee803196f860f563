package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"loadstone/runtime/pace"
	"loadstone/runtime/plan"
	"loadstone/spec"
	"loadstone/spec/value"
)

// specFlags are the flags that shape a plan.
type specFlags struct {
	options                   plan.Options
	targets, set              []string
	concurrency, rate, weight []string
	duration, warmup          string
	source                    *source
}

// addSpecFlags adds those that every command with a SPEC takes.
func addSpecFlags(command *cobra.Command) *specFlags {
	f, flags := &specFlags{source: addSourceFlags(command)}, command.Flags()
	flags.StringArrayVar(&f.targets, "target", nil, "a database, as `URL` or NAME=URL (default: the spec's, else $LOADSTONE_TARGET, else SQLite)")
	flags.StringArrayVar(&f.set, "set", nil, "change a var, as `NAME=VALUE`")
	flags.StringSliceVar(&f.options.Phases, "phase", nil, "select these `phases`, manual ones too")
	flags.StringSliceVar(&f.options.Only, "only", nil, "select only workloads with these `names` or tags")
	flags.Uint64Var(&f.options.Seed, "seed", 0, "the seed of the data")
	command.ValidArgsFunction = completeSpec
	for flag, names := range map[string]func(*spec.Spec) []string{"phase": phaseNames, "only": workloadNames, "set": varNames} {
		_ = command.RegisterFlagCompletionFunc(flag, completeFrom(names)) // the flag was just added
	}
	return f
}

func (f *specFlags) addRunSeed(command *cobra.Command) {
	command.Flags().Uint64Var(&f.options.RunSeed, "run-seed", 0, "the seed of access patterns (default: a new one)")
}

func (f *specFlags) addPacing(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.duration, "duration", "", "how long each together phase measures, such as `30s`")
	flags.StringVar(&f.warmup, "warmup", "", "how long each together phase warms up, such as `5s`")
	flags.StringSliceVar(&f.concurrency, "concurrency", nil, "workers, as `N` or NAME=N")
	flags.StringSliceVar(&f.rate, "rate", nil, "executions a second, as `R` or NAME=R")
	flags.StringSliceVar(&f.weight, "weight", nil, "a mix member's weight, as `NAME=W`")
}

var targetName = regexp.MustCompile(`^([\w.-]+)=`)

// compile loads and compiles a spec, and prints its warnings.
func (f *specFlags) compile(command *cobra.Command, name string) (*spec.Spec, *plan.Plan, error) {
	options, err := f.resolve(command)
	if err != nil {
		return nil, nil, err
	}
	s, err := f.source.load(name)
	if err != nil {
		return nil, nil, err
	}
	p, err := compile(s, options)
	return s, p, err
}

func compile(s *spec.Spec, options plan.Options) (*plan.Plan, error) {
	p, err := plan.Compile(s, options)
	if err == nil {
		sayIfAny(p.Warnings)
	}
	return p, err
}

// runSeeds keeps a new run seed short enough to type again.
const runSeeds = 1_000_000_000

func hostName() string {
	name, _ := os.Hostname() // it only labels statistics
	return cmp.Or(name, "unknown")
}

func (f *specFlags) resolve(command *cobra.Command) (plan.Options, error) {
	options := f.options
	options.Engines, options.Host = engines, hostName()
	options.FallbackTarget = cmp.Or(os.Getenv("LOADSTONE_TARGET"), options.FallbackTarget, "sqlite:loadstone.db")
	if !command.Flags().Changed("run-seed") {
		options.RunSeed = rand.Uint64N(runSeeds)
	}
	for _, target := range f.targets {
		name := targetName.FindString(target)
		options.Targets = append(options.Targets, plan.Assignment[string]{Name: strings.TrimSuffix(name, "="), Value: target[len(name):]})
	}
	for _, set := range f.set {
		name, text, found := strings.Cut(set, "=")
		if !found {
			return options, fmt.Errorf("--set takes NAME=VALUE, not %q", set)
		}
		data, err := spec.ParseData("--set "+name, text)
		if err != nil {
			return options, err
		}
		options.Set = append(options.Set, plan.Assignment[value.Value]{Name: name, Value: data.Data()})
	}
	var errs [5]error
	options.Duration, errs[0] = durationFlag("--duration", f.duration, time.Nanosecond)
	options.Warmup, errs[1] = durationFlag("--warmup", f.warmup, 0)
	options.Concurrency, errs[2] = numberFlags[int64]("--concurrency", f.concurrency, 1, plan.MaxWorkers)
	options.Rate, errs[3] = numberFlags[float64]("--rate", f.rate, 0, pace.MaxRate)
	options.Weight, errs[4] = numberFlags[float64]("--weight", f.weight, 0, 1e15)
	for _, weight := range options.Weight {
		if weight.Name == "" {
			errs[4] = errors.New("--weight takes NAME=W")
		}
	}
	return options, errors.Join(errs[:]...)
}

func durationFlag(flag, text string, least time.Duration) (*time.Duration, error) {
	if text == "" {
		return nil, nil
	}
	d, ok := value.ParseDuration(text)
	if !ok || d < least || d > plan.MaxDuration {
		return nil, fmt.Errorf("%s takes a length of time with its unit, such as 30s or 5m, not %q", flag, text)
	}
	return &d, nil
}

func numberFlags[T int64 | float64](flag string, texts []string, lo, hi float64) (all []plan.Assignment[T], _ error) {
	for _, text := range texts {
		cut := strings.LastIndex(text, "=")
		n, err := strconv.ParseFloat(strings.TrimSuffix(text[cut+1:], "/s"), 64)
		if err != nil || n < lo || n > hi || float64(T(n)) != n {
			return nil, fmt.Errorf("%s takes a number from %.0f to %.0f, alone or after NAME=, not %q", flag, lo, hi, text)
		}
		all = append(all, plan.Assignment[T]{Name: text[:max(cut, 0)], Value: T(n)})
	}
	return all, nil
}

func explainFlag(command *cobra.Command, err error) error {
	hint := fmt.Sprintf("see %s --help", command.CommandPath())
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		command.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
		if suggestion := spec.Suggestion("--"+unknown.GetSpecifiedName(), names); strings.HasPrefix(suggestion, "did") {
			hint = suggestion
		}
		if unknown.GetSpecifiedShortnames() != "" {
			// What follows the letter could be a password, as in -psecret.
			err = fmt.Errorf("unknown flag -%s", unknown.GetSpecifiedName())
		}
	}
	return fmt.Errorf("%w; %s", err, hint)
}

// takes checks the number of arguments, and answers a wrong one with the usage line.
func takes(fewest, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) < fewest || len(args) > most {
			return fmt.Errorf("usage: %s; see %s --help", command.UseLine(), command.CommandPath())
		}
		return nil
	}
}
