package sqltext

import (
	"slices"
	"strings"
)

// Template is a statement cut at its placeholders.
type Template struct {
	Parts []Part
	// QuotedNames are what looked like placeholders inside quotes, where they are plain text.
	QuotedNames []Part
	Effect      Effect
}

// Part is literal Text, a Reference or an Inline expression.
type Part struct {
	Offset    int
	Text      string
	Reference *Reference
	Inline    *Inline
}

// Reference is a placeholder that is sent as a bind parameter.
type Reference struct {
	Name     string   // job in $job.name, 1 in $1
	Fields   []string // name in $job.name
	Selector []string // 1 and int in $read:1:int
	Spread   bool     // $ids...
}

// Inline is a ${...}, whose value becomes part of the text.
type Inline struct {
	Expression string
	Quoting    Quoting
}

// Effect is what the words of a statement say about it.
type Effect struct {
	// Writes is false only for a statement that reads and takes no lock.
	Writes bool
	// CallsUnknown marks a call to a function that could write, for all the text says.
	CallsUnknown bool
	// ReturnsRows marks a statement whose count is of rows returned, not rows affected.
	ReturnsRows bool
	// TouchesRows marks a query or DML, for which a count of zero means that nothing matched.
	TouchesRows bool
}

// Parse finds the placeholders of one statement.
func (s Syntax) Parse(text string) (*Template, error) {
	tokens, err := s.tokens(text)
	if err != nil {
		return nil, err
	}
	template := &Template{Effect: effectOf(tokens)}
	plainFrom := 0
	cut := func(part Part, length int) {
		if plainFrom < part.Offset {
			template.Parts = append(template.Parts, Part{Offset: plainFrom, Text: text[plainFrom:part.Offset]})
		}
		if length > 0 {
			template.Parts = append(template.Parts, part)
		}
		plainFrom = part.Offset + length
	}
	for _, t := range tokens {
		switch t.kind {
		case placeholder:
			cut(Part{Offset: t.start, Reference: parseReference(t.text)}, len(t.text))
		case inline, quoted:
			for i := 0; i < len(t.text); i++ {
				rest := t.text[i:]
				if strings.HasPrefix(rest, "${") && inlineLength(rest) > 0 {
					length := inlineLength(rest)
					cut(Part{Offset: t.start + i, Inline: &Inline{rest[2 : length-1], t.quoting}}, length)
					i += length - 1
				} else if rest[0] == '$' && !t.quoting.body && reference.MatchString(rest) {
					template.QuotedNames = append(template.QuotedNames, Part{Offset: t.start + i, Reference: parseReference(rest)})
				}
			}
		}
	}
	cut(Part{Offset: len(text)}, 0)
	return template, nil
}

// ParsePlain finds the ${...} of text that is not SQL.
func ParsePlain(text string) ([]Part, error) {
	var parts []Part
	for offset := 0; ; {
		before, _, found := strings.Cut(text[offset:], "${")
		parts = append(parts, Part{Offset: offset, Text: before})
		if offset += len(before); !found {
			return parts, nil
		}
		length := inlineLength(text[offset:])
		if length < 0 {
			return nil, &Error{offset, "this ${ is never closed"}
		}
		parts = append(parts, Part{Offset: offset, Inline: &Inline{Expression: text[offset+2 : offset+length-1]}})
		offset += length
	}
}

func parseReference(text string) *Reference {
	match := reference.FindStringSubmatch(text)
	return &Reference{
		Name:     match[1],
		Fields:   strings.Split(match[2], ".")[1:],
		Selector: strings.Split(match[3], ":")[1:],
		Spread:   match[4] != "",
	}
}

var (
	readingVerbs = []string{"SELECT", "WITH", "VALUES", "TABLE", "SHOW", "EXPLAIN", "DESCRIBE", "DESC"}
	writingVerbs = []string{"INSERT", "UPDATE", "DELETE", "MERGE", "REPLACE", "UPSERT"}
	// These return rows or not, depending on what they are given.
	openVerbs = []string{"CALL", "PRAGMA", "ANALYZE", "CHECK", "CHECKSUM", "OPTIMIZE", "EXECUTE", "FETCH"}
	// harmlessBeforeParenthesis holds keywords, and standard functions that change nothing.
	harmlessBeforeParenthesis = strings.Fields(`SELECT FROM JOIN ON USING WHERE AND OR NOT IN AS BY ANY ALL EXISTS VALUES
		OVER FILTER DISTINCT THEN ELSE WHEN COUNT SUM MIN MAX AVG ROUND FLOOR ABS COALESCE NULLIF CAST LOWER UPPER LENGTH
		SUBSTR SUBSTRING CONCAT NOW EXTRACT ROW_NUMBER RANK NTILE SLEEP PG_SLEEP DECIMAL NUMERIC CHAR VARCHAR`)
)

func effectOf(tokens []token) Effect {
	var verb string
	var changes, locks, returning, into, callsUnknown bool
	previous := ""
	for i, t := range tokens {
		if t.kind != word {
			continue
		}
		upper := strings.ToUpper(t.text)
		isCall := i+1 < len(tokens) && tokens[i+1].text == "("
		switch {
		case verb == "":
			verb = upper
		case upper == "SHARE" || upper == "UPDATE" && (previous == "FOR" || previous == "KEY"):
			locks = locks || previous == "FOR" || previous == "KEY" || previous == "IN"
		case verb == "WITH" && slices.Contains(writingVerbs, upper) && !isCall:
			changes = true
		}
		returning = returning || upper == "RETURNING"
		into = into || upper == "INTO"
		callsUnknown = callsUnknown || isCall && !slices.Contains(harmlessBeforeParenthesis, upper)
		previous = upper
	}
	reads := slices.Contains(readingVerbs, verb) && !changes && !into
	return Effect{
		Writes:       !reads || locks,
		CallsUnknown: callsUnknown,
		ReturnsRows:  reads || returning || slices.Contains(openVerbs, verb),
		TouchesRows:  reads || changes || slices.Contains(writingVerbs, verb),
	}
}
