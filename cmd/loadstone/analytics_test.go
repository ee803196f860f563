package main

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"loadstone/drivers/drivertest"
)

// invoke runs the program, which must exit with the status wanted.
func invoke(t *testing.T, want int, line string, more ...string) string {
	t.Helper()
	command := exec.Command("loadstone", append(strings.Fields(line), more...)...)
	command.Env = append(os.Environ(), "TZ=Asia/Kolkata")
	output, _ := command.CombinedOutput()
	if got := command.ProcessState.ExitCode(); got != want {
		t.Fatalf("%s: exit status %d, want %d\n%s", line, got, want, output)
	}
	return string(output)
}

func expect(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if bare, absent := strings.CutPrefix(pattern, "!"); regexp.MustCompile("(?m)"+bare).MatchString(text) == absent {
			t.Errorf("want %s in:\n%s", pattern, text)
		}
	}
}

var shownRows = regexp.MustCompile(`(?s);\n\n(.*?)\n\n?>>>`)

// demoRows returns the lines of the results, with numbers spelled alike.
func demoRows(t *testing.T, url string) (lines []string) {
	output := invoke(t, 0, "tplytics demo --seed 4 --show-rows 1000 --target "+url)
	results := shownRows.FindAllStringSubmatch(output, -1)
	if expect(t, output, `!>>> (ERROR|TIMEOUT)`, `!, 0 rows`); len(results) != 14 {
		t.Fatalf("%d results in:\n%s", len(results), output)
	}
	for _, result := range results {
		for line := range strings.Lines(result[1]) {
			cells := strings.Fields(line)
			for i, cell := range cells {
				if number, err := strconv.ParseFloat(cell, 64); err == nil {
					cells[i] = strconv.FormatFloat(number, 'f', 4, 64)
				}
			}
			lines = append(lines, strings.Join(cells, " "))
		}
	}
	return lines
}

// differByRounding allows for SQLite, which has no decimals, so that a tie may round either way.
func differByRounding(a, b string) bool {
	return slices.EqualFunc(strings.Fields(a), strings.Fields(b), func(a, b string) bool {
		x, errX := strconv.ParseFloat(a, 64)
		y, errY := strconv.ParseFloat(b, 64)
		return a == b || errX == nil && errY == nil && math.Abs(x-y) < 0.0101
	})
}

// duckDBCopy serves a copy of a PostgreSQL database from a real DuckDB, as DBTrail would.
func duckDBCopy(t *testing.T, server *drivertest.Server, source drivertest.Database) *drivertest.ScriptedMySQL {
	duckdb, err := drivertest.Find("duckdb")
	drivertest.Need(t, err)
	file := filepath.Join(t.TempDir(), "copy.duckdb")
	answer := func(statement string) drivertest.Answer {
		output, err := exec.Command(duckdb, "-csv", "-nullvalue", "NULL", file, statement).CombinedOutput()
		if err != nil {
			return drivertest.Answer{Code: 1105, Message: string(output)}
		}
		rows, _ := csv.NewReader(bytes.NewReader(output)).ReadAll() // without rows, the test fails
		return drivertest.Answer{Rows: rows}
	}
	for table := range strings.FieldsSeq("warehouse district customer item stock orders order_line new_order") {
		dump := filepath.Join(server.Dir, table+".csv")
		source.Query(t, fmt.Sprintf("COPY %s TO '%s' CSV", table, dump))
		columns := source.One(t, "SELECT string_agg(attname || ' ' || replace(format_type(atttypid, atttypmod), 'with time', 'without time'), ', ' ORDER BY attnum) "+
			"FROM pg_attribute WHERE attnum > 0 AND attrelid = '"+table+"'::regclass")
		if loaded := answer(fmt.Sprintf("CREATE TABLE %[1]s (%[2]s); COPY %[1]s FROM '%[3]s' (HEADER false)", table, columns, dump)); loaded.Code != 0 {
			t.Fatal(loaded.Message)
		}
	}
	return drivertest.NewScriptedMySQL(t, answer)
}

const populateTPCC = "run tpcc --phase populate --set period_end=2026-01-01 --target "

func TestAnalyticsAgreeOnEveryEngine(t *testing.T) {
	server := drivertest.Postgres.Shared(t)
	postgres := server.NewDatabase(t)
	invoke(t, 0, populateTPCC+postgres.URL)
	want := demoRows(t, postgres.URL)
	agrees := func(t *testing.T, url string) {
		got := demoRows(t, url)
		for i := range min(len(got), len(want)) {
			if got[i] != want[i] && (!strings.HasPrefix(url, "sqlite") || !differByRounding(got[i], want[i])) {
				t.Errorf("line %d is\n%s\nbut on PostgreSQL\n%s", i, got[i], want[i])
			}
		}
		if len(got) != len(want) {
			t.Errorf("%d lines, but %d on PostgreSQL", len(got), len(want))
		}
	}
	drivertest.EachSQL(t, func(t *testing.T, db drivertest.Database) {
		if db.Engine == postgres.Engine {
			db = postgres
		} else {
			invoke(t, 0, populateTPCC+db.URL)
			agrees(t, db.URL)
		}
		queryFilesRun(t, db)
	})
	t.Run("duckdb", func(t *testing.T) {
		copied := duckDBCopy(t, server, postgres)
		agrees(t, "dbtrail://reader@"+copied.Address+"/tpcc")
		expect(t, copied.Seen(), `^login reader@copy$`, `!^login reader$`, `!^(SET|START|BEGIN|COMMIT|ROLLBACK)`)
	})
	t.Run("modes", func(t *testing.T) {
		report := filepath.Join(t.TempDir(), "report.json")
		invoke(t, 0, "tplytics concurrent -q 1,q2 -D 0.3 -c 2 --json "+report+" --target "+postgres.URL)
		text, _ := os.ReadFile(report)
		expect(t, string(text), `"mode": "concurrent"`, `"id": "Q02"`, `!"Q03"`, `"success_pct": 100`, `"timeline"`, `"warehouses": 1$`)
		expect(t, invoke(t, 0, "tplytics info --target "+postgres.URL), `orders_stored_est +30000`, `history_range +2025-12`)
		expect(t, invoke(t, 0, "tplytics sql 3 --target "+postgres.URL), `BETWEEN 1 AND 1`)
		expect(t, invoke(t, 0, "run htap --set period=1s --warmup 0s --phase oltp_alone,olap_alone,both --target "+postgres.URL),
			`oltp_slowdown +\d`, `olap_slowdown +\d`, `lag_p99_ms +0(\.0+)?$`)
		expect(t, invoke(t, 1, "tplytics serial --target "+server.NewDatabase(t).URL), `warehouse`)
	})
}

// queryFilesRun checks that a failure of each sort is counted, and stops nothing.
func queryFilesRun(t *testing.T, db drivertest.Database) {
	raw := filepath.Join(t.TempDir(), "raw.csv")
	expect(t, invoke(t, 0, "tplytics serial -n 1 -t 0.5 --query-dir testdata/queries --raw "+raw+" --target "+db.URL),
		`^  errors +1$`, `^  timeouts +1$`, `^  ok +6$`, `skipped_unsupported +NOWHERE$`)
	text, _ := os.ReadFile(raw)
	var drawn []string
	for _, match := range regexp.MustCompile(`(?m)^WINDOW,.*,ok,1,,"(d=\d+)`).FindAllStringSubmatch(string(text), -1) {
		drawn = append(drawn, match[1])
	}
	if len(slices.Compact(drawn)) != 6 {
		t.Errorf("want six executions, and no parameters twice in a row:\n%s", text)
	}
	running := map[string]string{"postgres": "pg_stat_activity WHERE state = 'active' AND query", "sqlite": ""}
	view, differs := running[db.Engine.Name]
	if !differs {
		view = "information_schema.processlist WHERE info"
	}
	if view != "" && db.One(t, "SELECT count(*) FROM "+view+" LIKE 'SELECT max(a.s_ytd%'") != "0" {
		t.Error("the runaway is still on the server")
	}
}
