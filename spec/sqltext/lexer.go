package sqltext

import (
	"regexp"
	"strings"
)

// Error is a fault at a byte offset of a statement.
type Error struct {
	Offset  int
	Message string
}

func (e *Error) Error() string { return e.Message }

type tokenKind uint8

const (
	punctuation tokenKind = iota
	space
	comment
	word
	quoted      // a string or a quoted name
	placeholder // $name and its suffixes
	inline      // ${...}
)

type token struct {
	kind  tokenKind
	start int
	text  string
	// Of a quoted token:
	quoting Quoting
	opening int // length of the opening delimiter
}

var (
	dollarTag = regexp.MustCompile(`^\$([A-Za-z_]\w*)?\$`)
	reference = regexp.MustCompile(`^\$(\d+|[A-Za-z_]\w*)((?:\.[A-Za-z_]\w*)*)((?::\w+)*)(\.\.\.)?`)
)

func isWordByte(c byte) bool {
	return c == '_' || c >= 0x80 || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}

// tokenAt reads the token that starts at the given offset.
func (s Syntax) tokenAt(text string, start int) (token, error) {
	rest := text[start:]
	t, length := token{start: start}, 1
	switch c := rest[0]; {
	case c <= ' ':
		t.kind = space
	case s.startsLineComment(rest):
		t.kind = comment
		if length = strings.IndexAny(rest, "\r\n"); length < 0 {
			length = len(rest)
		}
	case strings.HasPrefix(rest, "/*"):
		t.kind, length = comment, s.blockCommentLength(rest)
	case strings.HasPrefix(rest, "${"):
		t.kind, length = inline, inlineLength(rest)
	case c == '$' && s.DollarQuotes && dollarTag.MatchString(rest):
		tag := dollarTag.FindString(rest)
		t.kind, t.opening, t.quoting = quoted, len(tag), Quoting{closing: tag, body: true}
		if length = strings.Index(rest[len(tag):], tag); length >= 0 {
			length += 2 * len(tag)
		}
	case c == '$' && reference.MatchString(rest):
		t.kind, length = placeholder, len(reference.FindString(rest))
	case s.EscapeStrings && c|0x20 == 'e' && strings.HasPrefix(rest[1:], "'"):
		t.kind, t.opening, t.quoting = quoted, 2, Quoting{closing: "'", backslashes: true}
	case c == '\'', c == '"' && s.DoubleQuotedStrings:
		t.kind, t.opening, t.quoting = quoted, 1, Quoting{closing: rest[:1], plainString: true}
	case c == '"', c == '`' && s.BacktickNames:
		t.kind, t.opening, t.quoting = quoted, 1, Quoting{closing: rest[:1]}
	case c == '[' && s.BracketNames:
		t.kind, t.opening, t.quoting = quoted, 1, Quoting{closing: "]"}
	case isWordByte(c):
		t.kind = word
		for length < len(rest) && (isWordByte(rest[length]) || rest[length] == '$' && !strings.HasPrefix(rest[length:], "${")) {
			length++
		}
	}
	if t.kind == quoted && !t.quoting.body {
		length = quotedLength(rest, t.opening, t.quoting.closing[0], t.quoting.escapesBackslash(s))
	}
	if length < 0 {
		what := map[tokenKind]string{comment: "comment", inline: "${", quoted: "quote"}[t.kind]
		return t, &Error{start, "this " + what + " is never closed"}
	}
	t.text = rest[:length]
	return t, nil
}

func (s Syntax) tokens(text string) ([]token, error) {
	var all []token
	for offset := 0; offset < len(text); {
		t, err := s.tokenAt(text, offset)
		if err != nil {
			return nil, err
		}
		all = append(all, t)
		offset += len(t.text)
	}
	return all, nil
}

func (s Syntax) startsLineComment(rest string) bool {
	if !s.HashComments {
		return strings.HasPrefix(rest, "--") || s.SlashComments && strings.HasPrefix(rest, "//")
	}
	return rest[0] == '#' || strings.HasPrefix(rest, "--") && (len(rest) == 2 || rest[2] <= ' ')
}

func (s Syntax) blockCommentLength(rest string) int {
	depth := 1
	for i := 2; i+1 < len(rest); i++ {
		switch pair := rest[i : i+2]; {
		case pair == "*/":
			if depth--; depth == 0 {
				return i + 2
			}
			i++
		case pair == "/*" && s.NestedComments:
			depth++
			i++
		}
	}
	return -1
}

func quotedLength(rest string, opening int, closing byte, backslashes bool) int {
	for i := opening; i < len(rest); i++ {
		switch {
		case rest[i] == '\\' && backslashes:
			i++
		case strings.HasPrefix(rest[i:], "${"):
			// Quotes inside an expression belong to the expression.
			i += max(inlineLength(rest[i:])-1, 0)
		case rest[i] != closing:
		case i+1 < len(rest) && rest[i+1] == closing:
			i++
		default:
			return i + 1
		}
	}
	return -1
}

// inlineLength measures the ${...} at the start of rest, or returns -1.
func inlineLength(rest string) int {
	depth := 0
	var quote byte
	for i := 1; i < len(rest); i++ {
		switch c := rest[i]; {
		case quote != 0 && c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'' || c == '`':
			quote = c
		case c == '{':
			depth++
		case c == '}':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return -1
}
