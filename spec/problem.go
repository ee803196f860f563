package spec

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// File is the text that positions point into.
type File struct {
	Name  string
	Text  string
	lines []string
	// builtins is where the file came from, and nil for a file on disk.
	builtins fs.FS
}

func newFile(name, text string) *File {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	return &File{Name: name, Text: text, lines: strings.Split(text, "\n")}
}

func (f *File) line(number int) []rune {
	if number < 1 || number > len(f.lines) {
		return nil
	}
	return []rune(f.lines[number-1])
}

// Pos is a place in a file. Lines and columns count from 1, in characters.
type Pos struct {
	File         *File
	Line, Column int
}

func (p Pos) String() string {
	switch {
	case p.File == nil:
		return ""
	case p.Line == 0:
		return p.File.Name
	}
	return fmt.Sprintf("%s:%d:%d", p.File.Name, p.Line, p.Column)
}

// Problem is one fault in a spec, or a warning about it.
type Problem struct {
	Pos     Pos
	Message string
	Hint    string
	Warning bool
}

// WithHint adds the likely fix.
func (p *Problem) WithHint(format string, args ...any) *Problem {
	p.Hint = fmt.Sprintf(format, args...)
	return p
}

// Suggest adds the candidate that a misspelt word most likely meant, or else lists a few.
func (p *Problem) Suggest(word string, candidates []string) *Problem {
	p.Hint = Suggestion(word, candidates)
	return p
}

// Suggestion words the hint for a misspelt word, and is empty when it has nothing to offer.
func Suggestion(word string, candidates []string) string {
	const mostListed = 20
	if best := closest(word, candidates); best != "" {
		return fmt.Sprintf("did you mean %q?", best)
	}
	if len(candidates) == 0 || len(candidates) > mostListed {
		return ""
	}
	return "expected one of: " + strings.Join(candidates, ", ")
}

func closest(word string, candidates []string) (best string) {
	word = strings.ToLower(word)
	limit := min((len(word)+2)/3, 3)
	for _, candidate := range candidates {
		if len(word) > len(candidate)+limit {
			continue
		}
		folded := strings.ToLower(candidate)
		distance := levenshtein.ComputeDistance(word, folded)
		swapped := distance == 2 && slices.Equal(slices.Sorted(slices.Values([]byte(word))), slices.Sorted(slices.Values([]byte(folded))))
		if swapped || distance > 1 && len(word) > 2 && strings.HasPrefix(folded, word) {
			distance = 1
		}
		if distance <= limit {
			best, limit = candidate, distance-1
		}
	}
	return best
}

func (p *Problem) String() string {
	var out strings.Builder
	if place := p.Pos.String(); place != "" {
		out.WriteString(place + ": ")
	}
	if p.Warning {
		out.WriteString("warning: ")
	}
	out.WriteString(p.Message)
	if p.Pos.File != nil && p.Pos.Line > 0 && p.Pos.Line <= len(p.Pos.File.lines) {
		line, column := excerpt(p.Pos)
		number := fmt.Sprintf("%5d", p.Pos.Line)
		fmt.Fprintf(&out, "\n%s | %s\n%*s | %*s", number, line, len(number), "", column, "^")
	}
	if p.Hint != "" {
		out.WriteString("\n        " + p.Hint)
	}
	return Redact(out.String())
}

// excerpt returns the part of a line around pos, and the column of pos in it.
func excerpt(pos Pos) (string, int) {
	const reach = 100
	line := []rune(strings.ReplaceAll(Redact(pos.File.lines[pos.Line-1]), "\t", " "))
	column := max(min(pos.Column, len(line)+1), 1)
	from := max(column-reach, 0)
	return string(line[from:min(column+reach, len(line))]), column - from
}

// Problems gathers what is wrong with a spec, so that it can be reported together.
type Problems struct {
	list  []*Problem
	seen  map[string]bool
	added int
}

// Count is the number of reports so far, repeated ones too.
func (ps *Problems) Count() int { return ps.added }

// Add records a fault, unless the same one is known at the same place.
func (ps *Problems) Add(pos Pos, format string, args ...any) *Problem {
	p := &Problem{Pos: pos, Message: fmt.Sprintf(format, args...)}
	ps.added++
	if key := pos.String() + p.Message; !ps.seen[key] {
		if ps.seen == nil {
			ps.seen = map[string]bool{}
		}
		ps.seen[key] = true
		ps.list = append(ps.list, p)
	}
	return p
}

// Warn records something that is probably a mistake.
func (ps *Problems) Warn(pos Pos, format string, args ...any) *Problem {
	p := ps.Add(pos, format, args...)
	p.Warning = true
	return p
}

// Err returns the problems as an error if any is a fault, and nil otherwise.
func (ps *Problems) Err() error {
	if slices.ContainsFunc(ps.list, func(p *Problem) bool { return !p.Warning }) {
		return ps
	}
	return nil
}

// Error lists faults and warnings in source order. It is empty when there are none.
func (ps *Problems) Error() string {
	const mostShown = 30
	sorted := slices.SortedStableFunc(slices.Values(ps.list), func(a, b *Problem) int {
		return cmp.Or(cmp.Compare(Pos{File: a.Pos.File}.String(), Pos{File: b.Pos.File}.String()),
			cmp.Compare(a.Pos.Line, b.Pos.Line), cmp.Compare(a.Pos.Column, b.Pos.Column))
	})
	var texts []string
	for _, p := range sorted[:min(len(sorted), mostShown)] {
		texts = append(texts, p.String())
	}
	if len(sorted) > mostShown {
		texts = append(texts, fmt.Sprintf("and %d more", len(sorted)-mostShown))
	}
	return strings.Join(texts, "\n")
}
