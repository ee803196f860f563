// Package eval compiles expressions into closures over a Frame.
//
// The expr library parses them and lends its rarer functions. Its virtual machine is not used,
// because that boxes every value and computes in floats and wrapping integers.
package eval

import (
	"fmt"
	"time"

	"loadstone/drivers"
	"loadstone/generators"
	"loadstone/spec"
	"loadstone/spec/value"
)

// Classes of failure that arise in the client.
const (
	Expression  drivers.Class = "expression"
	NoRows      drivers.Class = "no_rows"
	TooManyRows drivers.Class = "too_many_rows"
)

// Layout counts the places that a set of expressions needs in a frame.
type Layout struct {
	slots, results, generators, streams int
}

// Slot reserves a place for a value.
func (l *Layout) Slot() int { l.slots++; return l.slots - 1 }

// Result reserves a place for a statement's result.
func (l *Layout) Result() int { l.results++; return l.results - 1 }

// Generator reserves a place for a generator whose options change.
func (l *Layout) Generator() int { l.generators++; return l.generators - 1 }

// Stream reserves a place for a walk along sqload's random stream.
func (l *Layout) Stream() int { l.streams++; return l.streams - 1 }

// NewFrame makes a frame, once everything has been compiled.
func (l *Layout) NewFrame() *Frame {
	return &Frame{
		Slots: make([]value.Value, l.slots), Results: make([]Result, l.results),
		Generators: make([]BuiltGenerator, l.generators), Streams: make([]generators.SqloadStream, l.streams),
	}
}

// Frame is one worker's state.
type Frame struct {
	Moment
	Worker, Workers int64
	Slots           []value.Value
	Results         []Result
	Generators      []BuiltGenerator
	Streams         []generators.SqloadStream
	Arena           value.Arena
	// Err is the first failure. Evaluation goes on with Null, and the caller looks here afterwards.
	Err *drivers.Error
}

// Moment is what an execution's or a row's values are a function of.
type Moment struct {
	Index int64
	// Position is the index that data generators see. It differs from Index in at() and in lists.
	Position int64
	// Stream is mixed with a call site to give each random draw, so a retry replays them.
	Stream uint64
	// Instant is what now() returns, in microseconds, or 0 for the clock.
	Instant int64
}

// BuiltGenerator is a generator with the options that it was last built from.
type BuiltGenerator struct {
	Options   value.Value
	Generator *generators.Generator
}

// Result is what later steps see of a statement.
type Result struct {
	Rows         drivers.Rows
	RowCount     int64
	LastInsertID int64
	// Error is the class of a tolerated error.
	Error drivers.Class
	// Picked is the row that columns come from, or -1 if the result must have exactly one.
	Picked int64
	Ran    bool
	// Uncounted marks a write whose server does not say how many rows it touched.
	Uncounted bool
	// Pending marks a statement that is still waiting in a pipeline.
	Pending bool
}

// Now returns the time as now() does.
func (f *Frame) Now() value.Value {
	if f.Instant != 0 {
		return value.OfMicros(f.Instant)
	}
	return value.OfTime(time.Now())
}

// Rand returns the random stream of one call site.
func (f *Frame) Rand(site uint64) generators.Rand {
	return generators.Rand(generators.Mix(site, f.Stream))
}

// Fail records a failure at a place in the spec, and returns Null.
func (f *Frame) Fail(pos spec.Pos, format string, args ...any) value.Value {
	return f.FailAs(Expression, pos, format, args...)
}

// FailAs is Fail with another class.
func (f *Frame) FailAs(class drivers.Class, pos spec.Pos, format string, args ...any) value.Value {
	if f.Err == nil {
		f.Err = &drivers.Error{Class: class, Message: fmt.Sprintf(format, args...)}
		if pos.File != nil {
			f.Err.Message = pos.String() + ": " + f.Err.Message
		}
	}
	return value.Value{}
}

// Check returns v, or records err.
func (f *Frame) Check(pos spec.Pos, v value.Value, err error) value.Value {
	if err != nil {
		return f.Fail(pos, "%v", err)
	}
	return v
}

// Whole returns a value that must be a whole number.
func (f *Frame) Whole(pos spec.Pos, v value.Value) int64 {
	n, ok := v.Whole()
	if !ok && v.Kind() == value.String {
		if number, isNumber := value.ParseNumber(v.Text()); isNumber { // a number that someone quoted
			n, ok = number.Whole()
		}
	}
	if !ok {
		f.Fail(pos, "expected a whole number, not %.40s", v)
	}
	return n
}

// maxArena stops loops within loops before they take all the memory, or for ever.
const maxArena = 256 << 20

// MayGoOn reports whether a loop may make another item.
func (f *Frame) MayGoOn(pos spec.Pos) bool {
	if f.Arena.Size() > maxArena {
		f.Fail(pos, "the values of one execution pass the limit of %d MB", maxArena>>20)
		f.Arena = value.Arena{}
	}
	return f.Err == nil
}

// Truth reads a condition. Null is false, and so is 0, as some servers write false.
func (f *Frame) Truth(pos spec.Pos, v value.Value) bool {
	if kind := v.Kind(); kind != value.Bool && kind != value.Null && kind != value.Int {
		f.Fail(pos, "expected true or false, not %s", kind)
		return false
	}
	return v.Bool()
}

// List returns the items of a value that must be a list.
func (f *Frame) List(pos spec.Pos, v value.Value) []value.Value {
	if v.Kind() != value.List {
		f.Fail(pos, "expected a list, not %s", v.Kind())
		return nil
	}
	return v.Items()
}

// Duration returns a value that must be a length of time. Of the numbers, only 0 needs no unit.
func (f *Frame) Duration(pos spec.Pos, v value.Value) time.Duration {
	if v.IsNumber() && v.Float() == 0 {
		return 0
	}
	d, err := value.Convert(v, value.Duration, nil)
	if err != nil || d.IsNull() || d.Duration() < 0 {
		f.Fail(pos, "expected a duration such as 500ms, 10s or 5m, not %.40s", v)
		return 0
	}
	return d.Duration()
}
