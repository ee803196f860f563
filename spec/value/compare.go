package value

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Compare orders two values of like kinds. Numbers compare by value, whatever their kind, and
// text that spells a time compares with times, because SQLite stores them so.
func Compare(a, b Value) (int, error) {
	switch {
	case a.isIntOrBool() && b.isIntOrBool(), a.kind == Duration && b.kind == Duration, a.IsInstant() && b.IsInstant():
		return cmp.Compare(a.word, b.word), nil
	case a.IsText() && b.IsText():
		return strings.Compare(a.chars(), b.chars()), nil
	case a.IsNumber() && b.IsNumber():
		if a.kind == Float || b.kind == Float {
			return cmp.Compare(a.Float(), b.Float()), nil
		}
		if x, y, _, ok := align(a, b); ok {
			return cmp.Compare(x, y), nil
		}
		return a.rational().Cmp(b.rational()), nil
	case a.IsInstant() && b.kind == String:
		if instant, ok := ParseTime(b.chars()); ok {
			return Compare(a, instant)
		}
	case a.kind == String && b.IsInstant():
		order, err := Compare(b, a)
		return -order, err
	case a.kind == b.kind && (a.kind == List || a.kind == Record):
		var err error
		order := slices.CompareFunc(a.Items(), b.Items(), func(x, y Value) (order int) {
			if err == nil && (x.kind != Null || y.kind != Null) {
				order, err = Compare(x, y)
			}
			return order
		})
		return order, err
	}
	return 0, fmt.Errorf("cannot compare %s with %s", a.kind, b.kind)
}

// Some servers give a boolean as 0 or 1.
func (v Value) isIntOrBool() bool { return v.kind == Int || v.kind == Bool }

// Equal reports whether two values are the same. Null equals only Null.
func Equal(a, b Value) bool {
	if a.kind == Null || b.kind == Null {
		return a.kind == b.kind
	}
	order, err := Compare(a, b)
	return err == nil && order == 0 && slices.Equal(a.Names(), b.Names())
}
