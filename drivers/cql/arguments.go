package cql

import (
	"encoding/binary"
	"fmt"

	"github.com/gocql/gocql"
	"gopkg.in/inf.v0"

	"loadstone/spec/value"
)

// argument converts a value to whatever type the prepared statement has in its place.
type argument value.Value

func (a *argument) MarshalCQL(info gocql.TypeInfo) ([]byte, error) {
	v := value.Value(*a)
	switch kind := info.Type(); {
	case v.IsNull():
		return nil, nil
	case kind == gocql.TypeVarchar || kind == gocql.TypeText || kind == gocql.TypeAscii || kind == gocql.TypeBlob:
		if v.IsText() {
			return v.Bytes(), nil
		}
		return v.Append([]byte{}), nil
	case kind == gocql.TypeBigInt && v.Kind() == value.Int:
		return binary.BigEndian.AppendUint64(nil, uint64(v.Int())), nil
	}
	native, err := nativeFor(info, v)
	if err != nil {
		return nil, gocql.MarshalError(fmt.Sprintf("a value does not fit the type %s: %v", info.Type(), err))
	}
	data, err := gocql.Marshal(info, native)
	if err != nil {
		return nil, gocql.MarshalError(err.Error())
	}
	return data, nil
}

// integerBits is checked here, because the library lets some values wrap.
var integerBits = map[gocql.Type]int{
	gocql.TypeTinyInt: 8, gocql.TypeSmallInt: 16, gocql.TypeInt: 32, gocql.TypeBigInt: 64, gocql.TypeCounter: 64, gocql.TypeVarint: 64,
}

func nativeFor(info gocql.TypeInfo, v value.Value) (_ any, err error) {
	as := func(kind value.Kind) value.Value {
		v, err = value.Convert(v, kind, nil)
		return v
	}
	var native any
	switch kind := info.Type(); kind {
	case gocql.TypeBoolean:
		native = as(value.Bool).Bool()
	case gocql.TypeFloat:
		native = float32(as(value.Float).Float())
	case gocql.TypeDouble:
		native = as(value.Float).Float()
	case gocql.TypeDecimal:
		exact, _ := new(inf.Dec).SetString(as(value.Decimal).String())
		native = exact
	case gocql.TypeTimestamp, gocql.TypeDate:
		if native = v.Int(); v.Kind() != value.Int {
			native = as(value.Time).Time()
		}
	case gocql.TypeDuration, gocql.TypeTime:
		native = as(value.Duration).Duration()
	case gocql.TypeList, gocql.TypeSet, gocql.TypeTuple, gocql.TypeMap, gocql.TypeUDT:
		return collectionFor(kind, v)
	default:
		bits, isInteger := integerBits[kind]
		if !isInteger {
			return v.String(), nil
		}
		n, whole := as(value.Decimal).Whole()
		if native = n; err == nil && (!whole || n<<(64-bits)>>(64-bits) != n) {
			err = fmt.Errorf("%s is not a whole number of %d bits", v, bits)
		}
	}
	return native, err
}

// collectionFor takes a list for a list, set or tuple, and a record for a map or a user's type.
func collectionFor(kind gocql.Type, v value.Value) (any, error) {
	keyed := kind == gocql.TypeMap || kind == gocql.TypeUDT
	if v.Kind() != value.Record && (keyed || v.Kind() != value.List) {
		return nil, fmt.Errorf("it is %s", v.Kind())
	}
	items, fields, pairs := []any{}, map[string]any{}, map[any]any{}
	for i := range v.Items() {
		item := (*argument)(&v.Items()[i])
		if items = append(items, item); keyed {
			key := argument(value.OfString(v.Names()[i]))
			fields[v.Names()[i]], pairs[&key] = item, item
		}
	}
	switch kind {
	case gocql.TypeUDT:
		return fields, nil
	case gocql.TypeMap:
		return pairs, nil
	}
	return items, nil
}
