package postgres

import (
	"bytes"
	"encoding/hex"
	"strconv"

	"github.com/jackc/pgx/v5/pgproto3"

	"loadstone/drivers"
	"loadstone/spec/value"
)

// The types that do not stay text.
const (
	oidBool        = 16
	oidBytea       = 17
	oidInt8        = 20
	oidInt2        = 21
	oidInt4        = 23
	oidFloat4      = 700
	oidFloat8      = 701
	oidDate        = 1082
	oidTimestamp   = 1114
	oidTimestampTZ = 1184
	oidNumeric     = 1700
)

type resultShape struct {
	names []string
	types []uint32
}

func shapeOf(description *pgproto3.RowDescription) resultShape {
	shape := resultShape{make([]string, len(description.Fields)), make([]uint32, len(description.Fields))}
	for i, field := range description.Fields {
		shape.names[i], shape.types[i] = string(field.Name), field.DataTypeOID
	}
	return shape
}

func (s resultShape) keep(fields [][]byte, rows *drivers.Rows) {
	for i, oid := range s.types[:min(len(s.types), len(fields))] {
		rows.Cells = append(rows.Cells, decode(fields[i], oid, rows.Arena))
	}
}

// decode leaves as text what it cannot read, such as the date "infinity".
func decode(field []byte, oid uint32, arena *value.Arena) value.Value {
	if field == nil {
		return value.Value{}
	}
	text := value.OfText(field).Text()
	switch oid {
	case oidBool:
		return value.OfBool(text == "t")
	case oidInt2, oidInt4, oidInt8:
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return value.OfInt(n)
		}
	case oidFloat4, oidFloat8:
		if f, err := strconv.ParseFloat(text, 64); err == nil {
			return value.OfFloat(f)
		}
	case oidNumeric:
		if exact, ok := value.ParseDecimal(text); ok {
			return exact
		}
	case oidDate, oidTimestamp, oidTimestampTZ:
		if instant, ok := value.ParseTime(text); ok {
			return instant
		}
	case oidBytea:
		if digits, isHex := bytes.CutPrefix(field, []byte(`\x`)); isHex {
			if raw, err := hex.AppendDecode(arena.Bytes(len(digits) / 2)[:0], digits); err == nil {
				return value.OfBytes(raw)
			}
		}
	}
	return value.OfText(arena.Copy(field))
}
