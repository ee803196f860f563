package drivers

import (
	"encoding/binary"
	"encoding/hex"
	"io"

	"loadstone/spec/sqltext"
	"loadstone/spec/value"
)

// TabReader streams rows as tab-separated text with backslash escapes and \N for NULL, which both
// COPY and LOAD DATA read.
type TabReader struct {
	Source RowSource
	Syntax sqltext.Syntax
	// Hex marks the columns to write as hexadecimal digits. It may be nil.
	Hex []bool
	// Count is the number of rows read so far.
	Count int64
	// Err is the source's error. Read just ends there, so that the connection stays usable, and the
	// caller must roll back.
	Err error

	buffer, field []byte
	sent          int
	finished      bool
}

func (t *TabReader) Read(p []byte) (int, error) {
	t.buffer = t.buffer[:copy(t.buffer, t.buffer[t.sent:])]
	for len(t.buffer) < len(p) && !t.finished {
		row, err := t.Source()
		if t.Err, t.finished = err, row == nil || err != nil; !t.finished {
			t.appendRow(row)
		}
	}
	if t.sent = copy(p, t.buffer); t.sent == 0 {
		return 0, io.EOF
	}
	return t.sent, nil
}

func (t *TabReader) appendRow(row []value.Value) {
	line := t.buffer
	for i, v := range row {
		switch {
		case v.IsNull():
			line = append(line, `\N`...)
		case v.Kind() == value.Bool && (t.Hex == nil || !t.Hex[i]):
			line = append(line, '0'+byte(v.Int()))
		case t.Hex != nil && t.Hex[i]:
			t.field = v.Append(t.field[:0])
			line = hex.AppendEncode(line, t.field)
		case v.IsNumber():
			line = v.Append(line)
		case v.Kind() == value.String:
			line = appendEscaped(line, v.Bytes())
		default:
			t.field = t.Syntax.AppendText(t.field[:0], v)
			line = appendEscaped(line, t.field)
		}
		line = append(line, '\t')
	}
	line[len(line)-1] = '\n'
	t.buffer = line
	t.Count++
}

var escapes = [256]byte{'\\': '\\', '\t': 't', '\n': 'n', '\r': 'r'}

func appendEscaped(dst, text []byte) []byte {
	// Most text needs no escape, so pass over eight bytes at a time while none is a control
	// character or a backslash.
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	clean := 0
	for ; clean+8 <= len(text); clean += 8 {
		word := binary.LittleEndian.Uint64(text[clean:])
		slashes := word ^ ones*'\\'
		if ((word-ones*' ')&^word|(slashes-ones)&^slashes)&highBits != 0 {
			break
		}
	}
	dst = append(dst, text[:clean]...)
	for _, c := range text[clean:] {
		if escapes[c] != 0 {
			dst, c = append(dst, '\\'), escapes[c]
		}
		dst = append(dst, c)
	}
	return dst
}
