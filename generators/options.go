package generators

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"loadstone/spec/value"
)

// OptionError says which option is wrong.
type OptionError struct {
	Option  string
	Message string
	// Expected lists the words that the option takes, if it takes words.
	Expected []string
}

func (e *OptionError) Error() string { return e.Message }

// options reads a record and keeps the first error, so that builders need no checks between reads.
type options struct {
	record value.Value
	owner  string
	err    *OptionError
	// A record inside an option reports to its parent, under that option's name.
	parent *options
}

func (o *options) fail(option, format string, args ...any) {
	if o.parent != nil {
		o.parent.fail(o.owner, format, args...)
	} else if o.err == nil {
		o.err = &OptionError{Option: option, Message: fmt.Sprintf(format, args...)}
	}
}

func (o *options) failWord(option, word string, expected []string) {
	if o.err == nil {
		o.err = &OptionError{option, fmt.Sprintf("%s cannot be %q", option, word), expected}
	}
}

func (o *options) get(name string) value.Value {
	v, _ := o.record.Field(name)
	return v
}

func (o *options) has(name string) bool { return !o.get(name).IsNull() }

func (o *options) require(name string) value.Value {
	if !o.has(name) {
		o.fail(name, "%s needs the option %q", o.owner, name)
	}
	return o.get(name)
}

func (o *options) whole(name string, v value.Value) int64 {
	n, ok := v.Whole()
	if !ok {
		o.fail(name, "%s takes a whole number that fits 64 bits, not %s", name, v)
	}
	return n
}

func (o *options) integer(name string, fallback int64) int64 {
	if !o.has(name) {
		return fallback
	}
	return o.whole(name, o.get(name))
}

func (o *options) integerIn(name string, fallback, lo, hi int64) int64 {
	n := o.integer(name, fallback)
	if n < lo || n > hi {
		o.fail(name, "%s must be from %d to %d, not %d", name, lo, hi, n)
		return fallback
	}
	return n
}

// measure reads a number, or a time or duration as microseconds.
func (o *options) measure(name string, fallback float64) float64 {
	switch v := o.get(name); {
	case v.IsNumber():
		return v.Float()
	case v.IsInstant():
		return float64(v.Micros())
	case v.Kind() == value.Duration:
		return float64(v.Duration().Microseconds())
	case !v.IsNull():
		o.fail(name, "%s takes a number, not %s", name, v.Kind())
	}
	return fallback
}

func (o *options) numberIn(name string, fallback, lo, hi float64) float64 {
	f := o.measure(name, fallback)
	if f >= lo && f <= hi {
		return f
	}
	o.fail(name, "%s must be from %g to %g, not %g", name, lo, hi, f)
	return fallback
}

func (o *options) boolean(name string) bool {
	v, err := value.Convert(o.get(name), value.Bool, nil)
	if err != nil {
		o.fail(name, "%s takes true or false", name)
	}
	return v.Bool()
}

func (o *options) duration(name string) time.Duration {
	v, err := value.Convert(o.get(name), value.Duration, nil)
	if err != nil {
		o.fail(name, "%s takes a duration such as 90s, not %s", name, o.get(name))
	}
	return v.Duration()
}

func (o *options) word(name, fallback string) string {
	if !o.has(name) {
		return fallback
	}
	return strings.ToLower(o.get(name).String())
}

// list lets a lone value stand for a list of one.
func (o *options) list(name string) []value.Value {
	v := o.get(name)
	if v.Kind() == value.List || v.IsNull() {
		return v.Items()
	}
	return []value.Value{v}
}

// pair reads [lo, hi].
func (o *options) pair(name string) (lo, hi value.Value) {
	if v := o.require(name); v.Kind() == value.List && len(v.Items()) == 2 {
		return v.Items()[0], v.Items()[1]
	}
	o.fail(name, "%s takes two values, as in [1, 10]", name)
	return lo, hi
}

func (o *options) checkOrder(name string, lo, hi int64) {
	if lo > hi {
		o.fail(name, "%s is empty: %s has its low end above its high end", name, o.get(name))
	}
}

// records reads a list of records that have the given keys.
func (o *options) records(name string, keys ...string) []*options {
	var all []*options
	for _, item := range o.list(name) {
		unknown := slices.ContainsFunc(item.Names(), func(key string) bool { return !slices.Contains(keys, strings.ToLower(key)) })
		if item.Kind() != value.Record || unknown {
			o.fail(name, "each item of %s takes the keys %s, not %s", name, strings.Join(keys, ", "), item)
		}
		all = append(all, &options{record: item, owner: name, parent: o})
	}
	return all
}
