// Package value holds the datum that specs, generators, expressions and drivers pass to each other.
//
// A Value is three words and never allocates. Text and lists borrow their memory, often from an
// Arena, so Clone any Value that must outlive the execution that made it.
package value

import (
	"math"
	"slices"
	"strings"
	"time"
	"unsafe"
)

// Kind tells what a Value holds.
type Kind uint8

// The kinds. The zero Value is Null.
const (
	Null Kind = iota
	Bool
	Int
	Decimal
	Float
	String
	Bytes
	Date
	Time
	Duration
	List
	Record
	// Identifier is text that was checked as a SQL name and is inlined without quotes.
	Identifier
)

var kindNames = [...]string{
	"null", "a boolean", "an integer", "a decimal", "a float", "text", "bytes",
	"a date", "a time", "a duration", "a list", "a record", "an identifier",
}

// String names the kind as it reads in a sentence.
func (k Kind) String() string { return kindNames[k] }

// Value is one datum. Compare with Equal, not ==.
type Value struct {
	data  unsafe.Pointer // text, items or fields
	word  int64          // the number, or the length of data
	kind  Kind
	scale uint8 // digits after the point of a Decimal
}

// Fields is the content of a Record. Records of one shape share Names.
type Fields struct {
	Names  []string
	Values []Value
}

// OfBool returns a Bool.
func OfBool(b bool) Value {
	if b {
		return Value{kind: Bool, word: 1}
	}
	return Value{kind: Bool}
}

// OfInt returns an Int.
func OfInt(n int64) Value { return Value{kind: Int, word: n} }

// OfFloat returns a Float.
func OfFloat(f float64) Value { return Value{kind: Float, word: int64(math.Float64bits(f))} }

// OfString returns a String.
func OfString(s string) Value {
	return Value{kind: String, data: unsafe.Pointer(unsafe.StringData(s)), word: int64(len(s))}
}

// OfText returns a String that borrows b.
func OfText(b []byte) Value {
	return Value{kind: String, data: unsafe.Pointer(unsafe.SliceData(b)), word: int64(len(b))}
}

// OfBytes returns a Bytes that borrows b.
func OfBytes(b []byte) Value {
	v := OfText(b)
	v.kind = Bytes
	return v
}

// OfIdentifier returns an Identifier. The caller has checked the name.
func OfIdentifier(name string) Value {
	v := OfString(name)
	v.kind = Identifier
	return v
}

// OfTime returns a Time, to the microsecond.
func OfTime(t time.Time) Value { return OfMicros(t.UnixMicro()) }

// OfMicros returns the Time that many microseconds after the Unix epoch.
func OfMicros(micros int64) Value { return Value{kind: Time, word: micros} }

// MicrosPerDay is the length of a UTC day.
const MicrosPerDay = 24 * 60 * 60 * 1_000_000

// OfDate returns the Date on which the given instant falls.
func OfDate(micros int64) Value {
	intoDay := (micros%MicrosPerDay + MicrosPerDay) % MicrosPerDay
	return Value{kind: Date, word: micros - intoDay}
}

// OfDuration returns a Duration.
func OfDuration(d time.Duration) Value { return Value{kind: Duration, word: int64(d)} }

// OfList returns a List that borrows items.
func OfList(items []Value) Value {
	return Value{kind: List, data: unsafe.Pointer(unsafe.SliceData(items)), word: int64(len(items))}
}

// OfRecord returns a Record that borrows fields.
func OfRecord(fields *Fields) Value { return Value{kind: Record, data: unsafe.Pointer(fields)} }

// Kind tells what v holds.
func (v Value) Kind() Kind { return v.kind }

// IsNull reports whether v is Null.
func (v Value) IsNull() bool { return v.kind == Null }

// IsNumber reports whether v is an Int, a Decimal or a Float.
func (v Value) IsNumber() bool { return v.kind >= Int && v.kind <= Float }

// IsInstant reports whether v is a Date or a Time.
func (v Value) IsInstant() bool { return v.kind == Date || v.kind == Time }

// IsText reports whether v is a String, Bytes or an Identifier.
func (v Value) IsText() bool { return v.kind == String || v.kind == Bytes || v.kind == Identifier }

// Bool returns the content of a Bool.
func (v Value) Bool() bool { return v.word != 0 }

// Int returns the content of an Int.
func (v Value) Int() int64 { return v.word }

// Micros returns a Date or Time as microseconds since the Unix epoch.
func (v Value) Micros() int64 { return v.word }

// Time returns a Date or Time in UTC.
func (v Value) Time() time.Time { return time.UnixMicro(v.word).UTC() }

// Duration returns the content of a Duration.
func (v Value) Duration() time.Duration { return time.Duration(v.word) }

// Text returns the content of a text value without copying it, and "" for other kinds.
func (v Value) Text() string {
	if !v.IsText() {
		return ""
	}
	return v.chars()
}

func (v Value) chars() string { return unsafe.String((*byte)(v.data), v.word) }

// Bytes is Text as a slice, which must not be changed. It is never nil.
func (v Value) Bytes() []byte {
	if !v.IsText() || v.word == 0 {
		return []byte{}
	}
	return unsafe.Slice((*byte)(v.data), v.word)
}

// Items returns the items of a List or the values of a Record, and nil for other kinds.
func (v Value) Items() []Value {
	switch v.kind {
	case List:
		return unsafe.Slice((*Value)(v.data), v.word)
	case Record:
		return (*Fields)(v.data).Values
	}
	return nil
}

// Names returns the field names of a Record, and nil for other kinds.
func (v Value) Names() []string {
	if v.kind != Record {
		return nil
	}
	return (*Fields)(v.data).Names
}

// Field returns the named field of a Record.
func (v Value) Field(name string) (Value, bool) {
	if i := IndexOfName(v.Names(), name); i >= 0 {
		return v.Items()[i], true
	}
	return Value{}, false
}

// IndexOfName finds name exactly, or else in any letter case, because servers fold column names.
func IndexOfName(names []string, name string) int {
	if i := slices.Index(names, name); i >= 0 {
		return i
	}
	return slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
}

// Clone returns a copy that borrows nothing.
func (v Value) Clone() Value {
	switch {
	case v.kind == List || v.kind == Record:
		items := make([]Value, len(v.Items()))
		for i, item := range v.Items() {
			items[i] = item.Clone()
		}
		if v.kind == List {
			return OfList(items)
		}
		return OfRecord(&Fields{Names: slices.Clone(v.Names()), Values: items})
	case v.data != nil:
		v.data = unsafe.Pointer(unsafe.StringData(strings.Clone(v.chars())))
	}
	return v
}
