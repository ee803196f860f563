// Package report shows results and progress to people.
package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"loadstone/runtime/result"
)

// Count groups a number's digits.
func Count(n int64) string {
	digits := strconv.FormatInt(n, 10)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// figure shows at least three significant digits, and no exponent.
func figure(f float64) string {
	switch size := math.Abs(f); {
	case size >= 1e18:
		return strconv.FormatFloat(f, 'g', 3, 64)
	case size >= 100 || size == 0:
		return Count(int64(math.Round(f)))
	default:
		return strconv.FormatFloat(f, 'f', min(2-int(math.Floor(math.Log10(size))), 6), 64)
	}
}

// plainFigure shows a whole number without a point.
func plainFigure(f float64) string {
	if f == math.Trunc(f) && math.Abs(f) < 1e18 {
		return Count(int64(f))
	}
	return figure(f)
}

// percentiles gives a dash, never a zero, where there were no samples.
func percentiles(l result.Latency, figures ...float64) []string {
	cells := make([]string, len(figures))
	for i, f := range figures {
		if cells[i] = "-"; !l.Empty() {
			cells[i] = figure(f)
		}
	}
	return cells
}

func seconds(s float64) string {
	switch {
	case s < 1:
		return figure(s*1000) + " ms"
	case s < 120:
		return figure(s) + " s"
	}
	return time.Duration(s * 1e9).Round(time.Second).String()
}

// Plural writes a count with its noun.
func Plural(n int64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Count(n) + " " + noun + "s"
}

// Printable keeps text from a spec or a server from sending commands to the terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' {
			return ' '
		}
		return r
	}, text)
}

func shorten(text string, width int) string {
	if utf8.RuneCountInString(text) <= width {
		return text
	}
	return string([]rune(text)[:max(width-3, 0)]) + "..."
}

// Table lines cells up. Align has an l or an r for each column.
type Table struct {
	Align string
	rows  [][]string
}

// Add adds a row.
func (t *Table) Add(cells ...string) { t.rows = append(t.rows, cells) }

// Lines returns the rows, each after the indent.
func (t *Table) Lines(indent string) (lines []string) {
	widths := make([]int, len(t.Align))
	for _, row := range t.rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	for _, row := range t.rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			if cells[i] = fmt.Sprintf("%*s", widths[i], cell); t.Align[i] == 'l' {
				cells[i] = fmt.Sprintf("%-*s", widths[i], cell)
			}
		}
		lines = append(lines, strings.TrimRight(indent+strings.Join(cells, "  "), " "))
	}
	return lines
}
