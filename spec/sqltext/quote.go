package sqltext

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"loadstone/spec/value"
)

// Quoting tells where in a statement an inlined value lands. The zero Quoting is plain code.
type Quoting struct {
	closing     string
	body        bool // a dollar-quoted body, which is code
	backslashes bool
	plainString bool // escapes follow the connection's mode
}

func (q Quoting) escapesBackslash(s Syntax) bool {
	return q.backslashes || q.plainString && s.BackslashEscapes
}

// AppendPlaceholder writes the server's form of the nth bind parameter, counted from 1.
func (s Syntax) AppendPlaceholder(dst []byte, n int) []byte {
	if s.NumberedParams {
		return strconv.AppendInt(append(dst, '$'), int64(n), 10)
	}
	return append(dst, '?')
}

// AppendInline writes v so that it stays data: as a literal in code, and as content inside quotes.
func (s Syntax) AppendInline(dst []byte, v value.Value, q Quoting) ([]byte, error) {
	if q.closing != "" && !q.body {
		if v.IsNull() {
			return dst, errors.New("null cannot be inlined inside quotes")
		}
		return s.appendContent(dst, v.Append(nil), q)
	}
	start := len(dst)
	dst, err := s.AppendLiteral(dst, v)
	if q.body && bytes.Contains(dst[start:], []byte(q.closing)) {
		return dst, fmt.Errorf("an inlined value holds %s, which would end the quoted body; use another tag", q.closing)
	}
	return dst, err
}

// AppendLiteral writes v as a literal. A list becomes its items, separated by commas.
func (s Syntax) AppendLiteral(dst []byte, v value.Value) ([]byte, error) {
	switch v.Kind() {
	case value.Null:
		return append(dst, "NULL"...), nil
	case value.Bool, value.Identifier:
		return v.Append(dst), nil
	case value.Int, value.Decimal, value.Float:
		if f := v.Float(); v.Kind() == value.Float && (math.IsNaN(f) || math.IsInf(f, 0)) {
			return dst, fmt.Errorf("%s cannot be inlined", v)
		} else if math.Signbit(f) && len(dst) > 0 && strings.IndexByte("-+*/<>=~!@#%^&|?", dst[len(dst)-1]) >= 0 {
			dst = append(dst, ' ') // or the sign would join the operator, or start a comment
		}
		return v.Append(dst), nil
	case value.Bytes:
		if s.CQLLiterals {
			return hex.AppendEncode(append(dst, "0x"...), v.Bytes()), nil
		} else if s.Arrays {
			return append(hex.AppendEncode(append(dst, "decode('"...), v.Bytes()), "', 'hex')"...), nil
		}
		return append(hex.AppendEncode(append(dst, "x'"...), v.Bytes()), '\''), nil
	case value.List:
		return s.appendLiterals(dst, v.Items())
	}
	if len(dst) > 0 && (isWordByte(dst[len(dst)-1]) || dst[len(dst)-1] == '\'') {
		dst = append(dst, ' ') // or a letter before the quote could change how it is read
	}
	var scratch [64]byte
	dst, err := s.appendContent(append(dst, '\''), s.AppendText(scratch[:0], v), Quoting{closing: "'", plainString: true})
	return append(dst, '\''), err
}

func (s Syntax) appendLiterals(dst []byte, items []value.Value) (_ []byte, err error) {
	if len(items) == 0 {
		return dst, errors.New("an empty list cannot be inlined")
	}
	for i, item := range items {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		if item.Kind() == value.List || item.Kind() == value.Record {
			dst, err = s.appendLiterals(append(dst, '('), item.Items())
			dst = append(dst, ')')
		} else {
			dst, err = s.AppendLiteral(dst, item)
		}
		if err != nil {
			break
		}
	}
	return dst, err
}

func (s Syntax) appendContent(dst, text []byte, q Quoting) ([]byte, error) {
	backslashes := q.escapesBackslash(s)
	for _, c := range text {
		switch {
		case c == 0 || c == ']' && q.closing == "]":
			return dst, fmt.Errorf("text that holds %q cannot be inlined here; bind it with $name", c)
		case c == q.closing[0], c == '\\' && backslashes:
			dst = append(dst, c)
		}
		dst = append(dst, c)
	}
	return dst, nil
}

// AppendText writes v in the text form that the server reads as a parameter or a loaded field.
func (s Syntax) AppendText(dst []byte, v value.Value) []byte {
	switch kind := v.Kind(); {
	case kind == value.Time && s.CQLLiterals:
		return v.Time().AppendFormat(dst, "2006-01-02 15:04:05.000-0700")
	case kind == value.Time && s.ZonedTimes:
		return append(v.Append(dst), "+00"...)
	case kind == value.Duration && s.Arrays:
		return append(strconv.AppendInt(dst, v.Duration().Microseconds(), 10), " microseconds"...)
	case kind == value.Bytes && s.Arrays:
		return hex.AppendEncode(append(dst, `\x`...), v.Bytes())
	case kind == value.List && s.Arrays:
		return s.appendArray(dst, v.Items())
	}
	return v.Append(dst)
}

func (s Syntax) appendArray(dst []byte, items []value.Value) []byte {
	dst = append(dst, '{')
	for i, item := range items {
		if i > 0 {
			dst = append(dst, ',')
		}
		switch {
		case item.IsNull():
			dst = append(dst, "NULL"...)
		case item.IsNumber() || item.Kind() == value.List:
			dst = s.AppendText(dst, item)
		default:
			dst = append(dst, '"')
			for _, c := range s.AppendText(nil, item) {
				if c == '"' || c == '\\' {
					dst = append(dst, '\\')
				}
				dst = append(dst, c)
			}
			dst = append(dst, '"')
		}
	}
	return append(dst, '}')
}

var (
	plainName = regexp.MustCompile(`^[\pL_][\pL\pN_]*(\.[\pL_][\pL\pN_]*)*$`)
	namePart  = regexp.MustCompile(`"(?:[^"]|"")+"|` + "`[^`]+`" + `|[^.]+`)
)

// IsPlainName reports whether name, which may be qualified, is safe to write without quotes.
func IsPlainName(name string) bool { return plainName.MatchString(name) }

// QuoteName quotes each part of a table or column name. A bare part means what it would mean in
// the dialect's own SQL, and a part in double quotes or backticks is taken exactly.
func (s Syntax) QuoteName(name string) string {
	quote := `"`
	if s.BacktickNames {
		quote = "`"
	}
	return namePart.ReplaceAllStringFunc(name, func(part string) string {
		if first := part[:1]; len(part) > 2 && (first == `"` || first == "`") && strings.HasSuffix(part, first) {
			part = strings.ReplaceAll(part[1:len(part)-1], first+first, first)
		} else if s.FoldsNames {
			part = strings.Map(lowerASCII, part)
		}
		return quote + strings.ReplaceAll(part, quote, quote+quote) + quote
	})
}

// QuoteNames quotes names and separates them with commas.
func (s Syntax) QuoteNames(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = s.QuoteName(name)
	}
	return strings.Join(quoted, ", ")
}

func lowerASCII(r rune) rune {
	if r >= 'A' && r <= 'Z' {
		return r + 'a' - 'A'
	}
	return r
}

// Placeholders writes the server's placeholder for each ? in one of Loadstone's own statements.
func (s Syntax) Placeholders(text string) string {
	var numbered []byte
	for i, part := range strings.Split(text, "?") {
		if i > 0 {
			numbered = s.AppendPlaceholder(numbered, i)
		}
		numbered = append(numbered, part...)
	}
	return string(numbered)
}
