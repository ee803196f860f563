package mysql

import (
	"database/sql/driver"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"loadstone/drivers"
	"loadstone/spec/value"
)

// fetch reads one result set into the call.
func (c *conn) fetch(rows driver.Rows, call *drivers.Call) error {
	columns := rows.Columns()
	if call.Rows != nil {
		call.Rows.Columns = columns
	}
	c.cells = slices.Grow(c.cells[:0], len(columns))[:len(columns)]
	for ; len(columns) > 0; call.RowCount++ {
		if err := rows.Next(c.cells); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		for i := 0; i < len(columns) && call.Keeps(); i++ {
			call.Rows.Cells = append(call.Rows.Cells, decode(c.cells[i], rows, i, call.Rows.Arena))
		}
	}
	return nil
}

func columnType(rows driver.Rows, column int) string {
	return rows.(driver.RowsColumnTypeDatabaseTypeName).ColumnTypeDatabaseTypeName(column)
}

func isBinary(columnType string) bool {
	return strings.HasSuffix(columnType, "BLOB") || strings.HasSuffix(columnType, "BINARY")
}

// decode gives the same value whether the statement was prepared or sent as text.
func decode(cell driver.Value, rows driver.Rows, column int, arena *value.Arena) value.Value {
	switch cell := cell.(type) {
	case int64:
		return value.OfInt(cell)
	case uint64:
		exact, _ := value.ParseNumber(strconv.FormatUint(cell, 10))
		return exact
	case float32:
		shortest, _ := strconv.ParseFloat(strconv.FormatFloat(float64(cell), 'g', -1, 32), 64)
		return value.OfFloat(shortest)
	case float64:
		return value.OfFloat(cell)
	case []byte:
		return decodeText(cell, columnType(rows, column), arena)
	}
	return value.Value{}
}

func decodeText(cell []byte, columnType string, arena *value.Arena) value.Value {
	var parsed value.Value
	ok, text := false, value.OfText(cell).Text()
	switch columnType {
	case "DECIMAL":
		parsed, ok = value.ParseDecimal(text)
	case "UNSIGNED BIGINT":
		parsed, ok = value.ParseNumber(text)
	case "DATE", "DATETIME", "TIMESTAMP":
		parsed, ok = value.ParseTime(text)
	}
	switch {
	case ok:
		return parsed
	case isBinary(columnType) || columnType == "BIT":
		return value.OfBytes(arena.Copy(cell))
	}
	return value.OfText(arena.Copy(cell))
}
