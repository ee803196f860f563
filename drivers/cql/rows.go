package cql

import (
	"encoding/binary"
	"reflect"
	"slices"

	"github.com/gocql/gocql"

	"loadstone/drivers"
	"loadstone/spec/value"
)

// fetch reads every page.
func (c *conn) fetch(iter *gocql.Iter, call *drivers.Call) error {
	columns := iter.Columns()
	call.Uncounted = len(columns) == 0
	c.cells = c.cells[:0]
	for _, column := range columns {
		// The library spreads a tuple over as many places as it has parts.
		for range max(tupleWidth(column), 1) {
			c.cells = append(c.cells, nil)
		}
		if call.Rows != nil {
			call.Rows.Columns = append(call.Rows.Columns, column.Name)
		}
	}
	for call.Keeps() && len(columns) > 0 && c.keepRow(iter, call.Rows) {
		call.RowCount++
	}
	for clear(c.cells); iter.Scan(c.cells...); {
		call.RowCount++
	}
	return iter.Close()
}

func tupleWidth(column gocql.ColumnInfo) int {
	if tuple, ok := column.TypeInfo.(gocql.TupleTypeInfo); ok {
		return len(tuple.Elems)
	}
	return 0
}

func (c *conn) keepRow(iter *gocql.Iter, rows *drivers.Rows) bool {
	cells := make([]cell, len(c.cells))
	for i := range cells {
		cells[i].arena, c.cells[i] = rows.Arena, &cells[i]
	}
	if !iter.Scan(c.cells...) {
		return false
	}
	for _, column := range iter.Columns() {
		width := tupleWidth(column)
		v := cells[0].Value
		if width > 0 {
			v = listOf(cells[:width], rows.Arena)
		}
		rows.Cells, cells = append(rows.Cells, v), cells[max(width, 1):]
	}
	return true
}

// cell receives one value.
type cell struct {
	value.Value
	arena *value.Arena
}

func listOf(cells []cell, arena *value.Arena) value.Value {
	items := arena.Values(len(cells))
	for i := range cells {
		items[i] = cells[i].Value
	}
	return value.OfList(items)
}

func (c *cell) UnmarshalCQL(info gocql.TypeInfo, data []byte) error {
	if c.arena == nil {
		c.arena = &value.Arena{} // the library made this cell, for an item of a collection
	}
	switch kind := info.Type(); {
	case data == nil:
	case kind == gocql.TypeVarchar || kind == gocql.TypeText || kind == gocql.TypeAscii:
		c.Value = value.OfText(c.arena.Copy(data))
	case kind == gocql.TypeBigInt && len(data) == 8:
		c.Value = value.OfInt(int64(binary.BigEndian.Uint64(data)))
	case kind == gocql.TypeList || kind == gocql.TypeSet:
		var items []cell
		err := gocql.Unmarshal(info, data, &items)
		c.Value = listOf(items, c.arena)
		return err
	default:
		native, err := info.NewWithError()
		if err != nil || kind == gocql.TypeBlob { // also a type that the library does not know
			c.Value = value.OfBytes(c.arena.Copy(data))
			return nil
		}
		err = gocql.Unmarshal(info, slices.Clone(data), native)
		if c.Value = value.FromNative(reflect.ValueOf(native).Elem()); kind == gocql.TypeDate {
			c.Value = value.OfDate(c.Micros())
		}
		return err
	}
	return nil
}
