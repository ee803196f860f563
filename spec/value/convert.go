package value

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// ParseNumber reads an Int if the text is whole and fits, a Decimal if it has no exponent, and
// otherwise a Float.
func ParseNumber(text string) (Value, bool) {
	if exact, ok := ParseDecimal(text); ok {
		if whole, fits := exact.Unscaled(0); fits && !strings.Contains(text, ".") {
			return OfInt(whole), true
		}
		return exact, true
	}
	f, err := strconv.ParseFloat(text, 64)
	return OfFloat(f), err == nil
}

var timeLayouts = []string{
	"2006-1-2 15:04:05", "2006-1-2 15:04:05Z07", "2006-1-2 15:04:05Z07:00", "2006-1-2 15:04:05Z0700",
	"2006-1-2 15:04:05 Z07:00", "2006-1-2 15:04:05Z07:00:00", "2006-1-2 15:04", "2006-1-2 15:04Z07:00",
}

// ParseTime reads a year-first date as a Date, or one with a time of day as a Time.
// A time without a zone is in UTC.
func ParseTime(text string) (Value, bool) {
	if len(text) < len("2006-1-2") || text[4] != '-' {
		return Value{}, false
	}
	if len(text) <= len(time.DateOnly) {
		t, err := time.Parse("2006-1-2", text)
		return OfDate(t.UnixMicro()), err == nil
	}
	text = strings.Replace(strings.ToUpper(text), "T", " ", 1)
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, text); err == nil {
			return OfTime(t), true
		}
	}
	return Value{}, false
}

// ParseDuration reads Go's form, such as 1m30s, and also leading whole days, such as 7d or 1d12h.
func ParseDuration(text string) (time.Duration, bool) {
	text = strings.ToLower(strings.ReplaceAll(text, " ", ""))
	count, rest, hasDays := strings.Cut(text, "d")
	if !hasDays {
		d, err := time.ParseDuration(text)
		return d, err == nil
	}
	days, err := strconv.ParseInt(count, 10, 32)
	if err != nil {
		return 0, false
	}
	d, err := time.ParseDuration(strconv.FormatInt(days*24, 10) + "h" + rest)
	return d, err == nil
}

// Convert returns v as the given kind. Null stays Null, and a fraction is dropped for an Int.
func Convert(v Value, kind Kind, arena *Arena) (Value, error) {
	if v.kind == kind || v.kind == Null {
		return v, nil
	}
	if converted, ok := convert(v, kind, arena); ok {
		return converted, nil
	}
	return Value{}, fmt.Errorf("cannot read %.60q as %s", v.String(), kind)
}

func convert(v Value, kind Kind, arena *Arena) (Value, bool) {
	switch kind {
	case String, Bytes:
		if !v.IsText() {
			v = OfText(v.Append(arena.Bytes(32)[:0]))
		}
		v.kind = kind
		return v, true
	case Time:
		if v.IsText() {
			instant, ok := ParseTime(v.chars())
			return OfMicros(instant.word), ok
		}
		return OfMicros(v.word), v.kind == Date
	case Duration:
		d, ok := ParseDuration(v.String())
		return OfDuration(d), ok
	case Bool:
		switch strings.ToLower(v.Text()) {
		case "true", "t", "yes", "y", "on":
			return OfBool(true), true
		case "false", "f", "no", "n", "off":
			return OfBool(false), true
		}
	}
	return convertNumber(v, kind)
}

func convertNumber(v Value, kind Kind) (Value, bool) {
	ok := v.IsNumber()
	if v.IsText() {
		v, ok = ParseNumber(strings.TrimSpace(v.chars()))
	} else if v.kind == Bool {
		v, ok = OfInt(v.word), true
	}
	switch {
	case !ok:
	case kind == Bool:
		return OfBool(v.Float() != 0), true
	case kind == Float:
		return OfFloat(v.Float()), true
	case kind == Int:
		whole, err := Truncate(v, 0)
		return whole, err == nil
	case kind == Decimal && v.kind == Float:
		return ParseDecimal(strconv.FormatFloat(v.Float(), 'f', -1, 64))
	case kind == Decimal:
		v.kind = Decimal
		return v, true
	}
	return Value{}, false
}
