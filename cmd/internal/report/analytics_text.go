package report

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

func cell(v any) string {
	switch v := v.(type) {
	case *float64:
		if v == nil {
			return "-"
		}
		return plainFigure(*v)
	case float64:
		return plainFigure(v)
	case json.RawMessage:
		return strings.Trim(string(v), `"`)
	case []string:
		return strings.Join(v, " ")
	case nil:
		return "-"
	}
	return fmt.Sprint(v)
}

// ObjectLines lists an object's keys with their values.
func ObjectLines(o Object) []string {
	table := Table{Align: "ll"}
	for _, key := range slices.Sorted(maps.Keys(o)) {
		table.Add(key, cell(o[key]))
	}
	return table.Lines("  ")
}

// ObjectTable sets out those of the keys that the first object has. The first is a label.
func ObjectTable(objects []Object, keys string) []string {
	if len(objects) == 0 {
		return nil
	}
	columns := slices.DeleteFunc(strings.Fields(keys), func(key string) bool {
		return !slices.ContainsFunc(objects, func(o Object) bool { _, has := o[key]; return has })
	})
	table := Table{Align: "ll" + strings.Repeat("r", len(columns))}
	table.Add(columns...)
	for _, o := range objects {
		row := make([]string, len(columns))
		for i, key := range columns {
			row[i] = cell(o[key])
		}
		table.Add(row...)
	}
	return table.Lines("  ")
}

// AnalyticsText is the report of serial or concurrent mode.
func AnalyticsText(summary Object) string {
	var p page
	var distributions []Object
	var errors []string
	queries := summary["queries"].([]Object)
	for _, q := range queries {
		row := Object{"id": q["id"]}
		for name, count := range q["distribution"].(map[string]int) {
			if count > 0 {
				row[name] = count
			}
		}
		distributions = append(distributions, row)
		for _, sample := range q["errors_sample"].([]string) {
			errors = append(errors, fmt.Sprintf("  %s: %s", q["id"], sample))
		}
	}
	p.section("Queries, in seconds", ObjectTable(queries, "id name runs ok errors timeouts share_pct qps min avg p50 p95 p99 max stddev avg_rows"))
	p.section("Response times", ObjectTable(distributions, "id "+strings.Join(boundNames, " ")))
	p.section("Errors and timeouts", errors)
	p.section("Totals", ObjectLines(summary["totals"].(Object)))
	return Printable(strings.Join(p.lines, "\n")) + "\n"
}
