package value

import (
	"encoding/base64"
	"encoding/json"
	"math"
	"strconv"
	"time"
)

// String returns v as Append writes it, except that Null reads "null".
func (v Value) String() string {
	if v.kind == Null {
		return "null"
	}
	return string(v.Append(nil))
}

// Append writes v as plain text in the form that SQL servers read: times in UTC without a zone,
// lists and records as JSON, and nothing for Null.
func (v Value) Append(dst []byte) []byte {
	switch v.kind {
	case Null:
		return dst
	case Bool:
		return strconv.AppendBool(dst, v.Bool())
	case Int:
		return strconv.AppendInt(dst, v.word, 10)
	case Decimal:
		return appendDecimal(dst, v)
	case Float:
		format := byte('f')
		if size := math.Abs(v.Float()); size >= 1e21 || size != 0 && size < 1e-7 {
			format = 'e'
		}
		return strconv.AppendFloat(dst, v.Float(), format, -1, 64)
	case Date, Time:
		return v.appendInstant(dst)
	case Duration:
		return append(dst, v.Duration().String()...)
	case List, Record:
		return v.AppendJSON(dst)
	}
	return append(dst, v.chars()...)
}

func (v Value) appendInstant(dst []byte) []byte {
	// The time package has a fast path for RFC 3339 alone, so start from that.
	dst = v.Time().AppendFormat(dst, time.RFC3339)
	separator := len(dst) - len("T00:00:00Z")
	if v.kind == Date {
		return dst[:separator]
	}
	dst[separator] = ' '
	zone := len(dst) - 1
	micros := (v.word%1e6 + 1e6) % 1e6
	if micros == 0 {
		return dst[:zone]
	}
	dst = strconv.AppendInt(dst[:zone], 1e6+micros, 10)
	dst[zone] = '.'
	return dst
}

// AppendJSON writes v as JSON, with numbers exact and bytes in base64.
func (v Value) AppendJSON(dst []byte) []byte {
	switch v.kind {
	case Null:
		return append(dst, "null"...)
	case Float:
		if math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0) {
			return append(dst, "null"...)
		}
		return v.Append(dst)
	case Bool, Int, Decimal:
		return v.Append(dst)
	case String, Identifier:
		return appendJSONString(dst, v.chars())
	case Bytes:
		return append(base64.StdEncoding.AppendEncode(append(dst, '"'), v.Bytes()), '"')
	case List, Record:
		brackets := "[]"
		if v.kind == Record {
			brackets = "{}"
		}
		dst = append(dst, brackets[0])
		for i, item := range v.Items() {
			if i > 0 {
				dst = append(dst, ',')
			}
			if v.kind == Record {
				dst = append(appendJSONString(dst, v.Names()[i]), ':')
			}
			dst = item.AppendJSON(dst)
		}
		return append(dst, brackets[1])
	}
	return append(v.Append(append(dst, '"')), '"')
}

func appendJSONString(dst []byte, s string) []byte {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			quoted, _ := json.Marshal(s) // a string always marshals
			return append(dst, quoted...)
		}
	}
	return append(append(append(dst, '"'), s...), '"')
}
