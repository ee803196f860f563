package value

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"
)

// FromNative converts what a library returned. A map becomes a record with sorted names, and a
// type that has no kind here becomes its text.
func FromNative(native reflect.Value) Value {
	if native.Kind() == reflect.Interface {
		native = native.Elem()
	}
	if !native.IsValid() || native.Kind() == reflect.Pointer && native.IsNil() {
		return Value{}
	}
	switch typed := native.Interface().(type) {
	case bool:
		return OfBool(typed)
	case []byte:
		return OfBytes(typed)
	case time.Time:
		return OfTime(typed)
	case time.Duration:
		return OfDuration(typed)
	case interface{ Sign() int }: // a number of any size
		number, _ := ParseNumber(fmt.Sprint(typed))
		return number
	case fmt.Stringer:
		return OfString(fmt.Sprint(typed))
	}
	var fields Fields
	switch {
	case native.CanInt():
		return OfInt(native.Int())
	case native.CanFloat():
		return OfFloat(native.Float())
	case native.Kind() == reflect.Slice || native.Kind() == reflect.Array:
		for _, item := range native.Seq2() {
			fields.Values = append(fields.Values, FromNative(item))
		}
		return OfList(fields.Values)
	case native.Kind() == reflect.Map:
		byName := map[string]Value{}
		for key, item := range native.Seq2() {
			byName[fmt.Sprint(key)] = FromNative(item)
		}
		fields.Names = slices.Sorted(maps.Keys(byName))
		for _, name := range fields.Names {
			fields.Values = append(fields.Values, byName[name])
		}
		return OfRecord(&fields)
	}
	return OfString(fmt.Sprint(native))
}
