package eval

import (
	"fmt"
	"reflect"

	"github.com/expr-lang/expr/builtin"

	"loadstone/generators"
	"loadstone/spec/value"
)

// borrowed wraps one of expr's own functions. Values cross as Go's types, so a decimal becomes a
// float there.
func borrowed(name string) (function, bool) {
	i, ok := builtin.Index[name]
	if !ok {
		return function{}, false
	}
	library := builtin.Builtins[i]
	return function{minArgs: 1, maxArgs: many, run: guarded(name, func(args []any) (any, error) {
		switch {
		case library.Fast != nil:
			return library.Fast(args[0]), nil
		case library.Safe != nil:
			result, _, err := library.Safe(generators.MaxLength, args...)
			return result, err
		}
		return library.Func(args...)
	})}, true
}

// method calls a method of Go's time.Time or time.Duration, as expr does: now().Year().
func method(name string) func(call) value.Value {
	return guarded(name, func(args []any) (any, error) {
		target := reflect.ValueOf(args[0]).MethodByName(name)
		if !target.IsValid() {
			return nil, fmt.Errorf("%v has no such method", args[0])
		}
		var in []reflect.Value
		for _, arg := range args[1:] {
			in = append(in, reflect.ValueOf(arg))
		}
		return target.Call(in)[0].Interface(), nil
	})
}

// guarded catches the panics by which expr's functions and reflection refuse an argument.
func guarded(name string, run func([]any) (any, error)) func(call) value.Value {
	return func(c call) (result value.Value) {
		defer func() {
			if refusal := recover(); refusal != nil {
				result = c.fail("%s: %v", name, refusal)
			}
		}()
		if c.args[0].IsNull() {
			return value.Value{}
		}
		native, err := run(toNative(value.OfList(c.args)).([]any))
		if err != nil {
			return c.fail("%s: %v", name, err)
		}
		return value.FromNative(reflect.ValueOf(native))
	}
}

func toNative(v value.Value) any {
	switch v.Kind() {
	case value.Null:
		return nil
	case value.Bool:
		return v.Bool()
	case value.Int:
		return int(v.Int())
	case value.Decimal, value.Float:
		return v.Float()
	case value.Date, value.Time:
		return v.Time()
	case value.Duration:
		return v.Duration()
	case value.List:
		items := make([]any, len(v.Items()))
		for i, item := range v.Items() {
			items[i] = toNative(item)
		}
		return items
	case value.Record:
		fields := map[string]any{}
		for i, name := range v.Names() {
			fields[name] = toNative(v.Items()[i])
		}
		return fields
	}
	return v.Text()
}
