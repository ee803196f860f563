package report

import (
	"fmt"
	"slices"
	"strings"

	"loadstone/runtime/stats"
	"loadstone/spec/value"
)

// FlatParams spreads a record's fields as name_field.
func FlatParams(params value.Value) (flat value.Fields) {
	for i, v := range params.Items() {
		if v.Kind() != value.Record {
			flat.Names, flat.Values = append(flat.Names, params.Names()[i]), append(flat.Values, v)
		}
		for j, field := range v.Names() {
			flat.Names, flat.Values = append(flat.Names, params.Names()[i]+"_"+field), append(flat.Values, v.Items()[j])
		}
	}
	return flat
}

func paramText(params value.Value) string {
	flat := FlatParams(params)
	pairs := make([]string, len(flat.Names))
	for i, name := range flat.Names {
		pairs[i] = name + "=" + shorten(flat.Values[i].String(), 200)
	}
	return strings.Join(pairs, ", ")
}

// Demo shows one execution: its params, its statements and their first rows.
func Demo(title, description string, s *stats.Sample) string {
	p := page{lines: []string{"", strings.Repeat("=", 100), title, strings.Repeat("-", 100)}}
	if description != "" {
		p.line("%s\n", description)
	}
	if params := paramText(s.Detail.Params); params != "" {
		p.line("Parameters: %s\n", params)
	}
	for _, statement := range s.Detail.Statements {
		if p.line("%s;", statement.Text); len(statement.Args) > 0 {
			p.line("-- with %s", shorten(value.OfList(statement.Args).String(), 300))
		}
		if len(statement.Cells) == 0 {
			continue
		}
		table := Table{Align: strings.Repeat("r", len(statement.Columns))}
		table.Add(statement.Columns...)
		for row := range slices.Chunk(statement.Cells, len(statement.Columns)) {
			cells := make([]string, len(row))
			for i, cell := range row {
				cells[i] = shorten(strings.ReplaceAll(cell.String(), "\n", " "), 40)
			}
			table.Add(cells...)
		}
		p.section("", table.Lines(""))
		if shown := int64(len(table.rows) - 1); shown < statement.RowCount {
			p.line("... and %s more", Count(statement.RowCount-shown))
		}
	}
	outcome := Plural(s.Rows, "row")
	if s.Err != nil {
		outcome = errorText(s)
	}
	p.line("\n>>> %s: %s, %s", strings.ToUpper(status(s)), seconds(s.Service.Seconds()), outcome)
	return Printable(fmt.Sprintln(strings.Join(p.lines, "\n")))
}
