package generators

import (
	"slices"

	"loadstone/spec/value"
)

// Type describes one type of generator.
type Type struct {
	Name string
	// Composite types hold other values, which only the caller can evaluate. Their generator
	// gives an integer: the random stream from which to do that.
	Composite bool
	// FromNow types give a duration, for the caller to add to the current time.
	FromNow bool
	options []string
	build   func(*options) domain
}

var (
	distributionOptions = []string{"distribution", "exponent", "mean", "sd", "hot_values", "hot_picks", "scramble"}
	commonOptions       = []string{"random_salt", "cardinality", "null_pct"}
)

func withDistribution(options ...string) []string { return append(options, distributionOptions...) }

// Types lists every type.
var Types = []*Type{
	{Name: "int", options: withDistribution("range", "unique", "except"), build: buildInt},
	{Name: "decimal", options: withDistribution("range", "unique", "scale"), build: buildDecimal},
	{Name: "date", options: withDistribution("range", "unique", "step"), build: buildDate},
	{Name: "timestamp", options: withDistribution("range", "unique"), build: buildTimestamp},
	{Name: "sequence", options: []string{"start", "step"}, build: buildSequence},
	{Name: "choice", options: withDistribution("values", "weights", "except", "unique"), build: buildChoice},
	{Name: "uuid", options: []string{"version", "unique"}, build: buildUUID},
	{Name: "bytes", options: []string{"len", "compressibility", "unique"}, build: buildBytes},
	{Name: "fake", options: []string{"of", "unique"}, build: buildFake},
	{Name: "json", options: []string{"fields"}, Composite: true, build: buildStream},
	{Name: "list", options: []string{"of", "len", "distinct", "sort"}, Composite: true, build: buildStream},
	{Name: "row", options: withDistribution("of", "unique"), build: buildRow},
	{Name: "slice", options: []string{"within", "fraction", "min", "max"}, build: buildSlice},
	{Name: "time_window", options: []string{"within", "fraction", "anchor", "min_seconds", "buckets"}, build: buildTimeWindow},
	{Name: "int_uniform", options: []string{"min", "max", "unique"}, build: buildIntUniform},
	{Name: "int_gaussian", options: []string{"mean", "sd"}, build: buildIntGaussian},
	{Name: "str_histo_prefix_len", options: []string{"len", "prefix", "unique"}, build: buildHistogramString},
	{Name: "float_histo", options: []string{"value"}, build: buildFloatHistogram},
	{Name: "timestamp_offset", options: []string{"offset", "max_deviation"}, FromNow: true, build: buildTimestampOffset},
}

// Lookup returns the type of that name, or nil.
func Lookup(name string) *Type {
	if i := slices.IndexFunc(Types, func(t *Type) bool { return t.Name == name }); i >= 0 {
		return Types[i]
	}
	return nil
}

// Options lists every option that the type takes.
func (t *Type) Options() []string { return slices.Concat(t.options, commonOptions) }

// TakesLiteral reports whether text in an option is itself, rather than an expression.
func (t *Type) TakesLiteral(option string) bool {
	return slices.Contains([]string{"distribution", "values", "prefix", "of", "anchor"}, option) || t.Name == "date" && option == "step"
}

func buildStream(*options) domain {
	return domain{random: func(r Rand, _ *value.Arena) value.Value { return value.OfInt(int64(r.Uint64() >> 1)) }}
}

// buildRow gives a row's index. The caller puts the number of rows in the option "of".
func buildRow(o *options) domain {
	rows := o.integer("of", 0)
	if rows < 1 {
		o.fail("of", "that populate has no rows to draw")
	}
	return integerDomain(0, rows-1, value.OfInt)
}
