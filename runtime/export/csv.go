// Package export writes what a run makes or measures to places outside it.
package export

import (
	"bytes"
	"encoding/hex"

	"loadstone/spec/value"
)

// appendField writes a CSV field as PostgreSQL does: NULL is nothing, and empty text is "".
// encoding/csv cannot tell those two apart.
func appendField(dst []byte, v value.Value) []byte {
	start := len(dst)
	switch {
	case v.IsNull():
		return dst
	case v.IsNumber() || v.IsInstant():
		return v.Append(dst)
	case v.Kind() == value.Bytes:
		return hex.AppendEncode(append(dst, `\x`...), v.Bytes())
	}
	dst = v.Append(dst)
	text := dst[start:]
	if len(text) > 0 && !bytes.ContainsAny(text, ",\"\r\n") && string(text) != `\.` {
		return dst
	}
	doubled := bytes.ReplaceAll(text, []byte(`"`), []byte(`""`))
	return append(append(append(dst[:start], '"'), doubled...), '"')
}

// appendLabel writes a name so that a spreadsheet does not take it for a formula.
func appendLabel(dst []byte, text string) []byte {
	if text == "" {
		return dst
	}
	if bytes.IndexByte([]byte("=+-@\t\r"), text[0]) >= 0 {
		text = "'" + text
	}
	return appendField(dst, value.OfString(text))
}
