package drivertest

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"loadstone/drivers"
	"loadstone/spec/sqltext"
	"loadstone/spec/value"
)

// Conformance runs the suite that every driver passes. Each part gets a new database.
func Conformance(t *testing.T, newDatabase func(testing.TB) Database) {
	always, stores := func(*drivers.Engine) bool { return true }, func(e *drivers.Engine) bool { return !e.KeepsNothing }
	isSQL, isCQL := func(e *drivers.Engine) bool { return stores(e) && !e.NoTransactions }, func(e *drivers.Engine) bool { return e.NoTransactions }
	for _, part := range []struct {
		name    string
		run     func(*suite)
		applies func(*drivers.Engine) bool
	}{
		{"Calls", (*suite).calls, always}, {"Values", (*suite).values, stores}, {"Errors", (*suite).errors, stores},
		{"ReadOnly", (*suite).readOnly, stores}, {"Load", (*suite).load, stores},
		{"Counts", (*suite).counts, isSQL}, {"Transactions", (*suite).transactions, isSQL}, {"LoadRollsBack", (*suite).loadRollsBack, isSQL},
		{"Pipeline", (*suite).batch, isSQL}, {"Cancel", (*suite).cancel, isSQL},
		{"ConditionalWrites", (*suite).conditionalWrites, isCQL}, {"Collections", (*suite).collections, isCQL},
	} {
		t.Run(part.name, func(t *testing.T) {
			s := &suite{T: t, db: newDatabase(t)}
			if !part.applies(s.db.Engine) {
				t.Skip("it does not apply to this engine")
			}
			s.conn = s.db.Open(t, drivers.Session{Pipeline: true})
			s.exec("CREATE TABLE t (id INT PRIMARY KEY, n BIGINT)")
			part.run(s)
		})
	}
}

type suite struct {
	*testing.T
	db   Database
	conn drivers.Conn
}

func (s *suite) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// dialect picks a text as a statement map does.
func (s *suite) dialect(texts map[string]string) string {
	for _, dialect := range s.db.Engine.Dialects {
		if text, found := texts[dialect]; found {
			return text
		}
	}
	return texts[sqltext.DefaultDialect]
}

// call makes a call from text that has a ? for each value.
func (s *suite) call(text string, args ...value.Value) *drivers.Call {
	template, err := s.db.Engine.Syntax.Parse(text)
	s.must(err)
	for i := 0; i < len(args) && s.db.Engine.Syntax.NumberedParams; i++ {
		text = strings.Replace(text, "?", fmt.Sprint("$", i+1), 1)
	}
	return &drivers.Call{Text: text, Args: args, Effect: template.Effect, Rows: &drivers.Rows{Limit: 100, Arena: &value.Arena{}}}
}

func (s *suite) prepared(call *drivers.Call) *drivers.Call {
	s.Helper()
	var err error
	call.Prepared, err = s.conn.Prepare(call.Text)
	s.must(err)
	return call
}

func (s *suite) exec(text string, args ...value.Value) *drivers.Call {
	s.Helper()
	call := s.call(text, args...)
	s.must(s.conn.Execute(call))
	return call
}

func (s *suite) expectRows(want int64) {
	s.Helper()
	if got := s.db.One(s, "SELECT count(*) FROM t"); got != fmt.Sprint(want) {
		s.Fatalf("another connection sees %s rows, want %d", got, want)
	}
}

func (s *suite) expectClass(err error, class drivers.Class) {
	s.Helper()
	if failure, ok := errors.AsType[*drivers.Error](err); !ok || failure.Class != class || failure.Indefinite || failure.Message == "" {
		s.Fatalf("got %#v, want a definite error of class %s", err, class)
	}
	if s.conn.Broken() {
		s.Fatal("the connection broke")
	}
}

func (s *suite) calls() {
	s.must(s.conn.Begin(drivers.TxOptions{Writes: true}))
	s.exec("INSERT INTO t (id, n) VALUES (?, 1)", value.OfInt(1))
	s.must(s.conn.Commit())
	s.must(s.conn.Rollback())
	call := s.prepared(s.call("SELECT n FROM t WHERE id = ?", value.OfInt(1)))
	for range 2 {
		if s.must(s.conn.Execute(call)); call.RowCount != 1 || len(call.Rows.Cells) != 1 || call.Rows.Cells[0].Int() != 1 {
			s.Fatalf("got %d rows: %v", call.RowCount, call.Rows.Cells)
		}
	}
}

const awkwardText = "it's \"a\"\\N\\ \t\r\n ? $1 -- é🙂;"

var awkwardColumns = []string{"id", "i", "d", "f", "s", "b", "order", "day", "yes"}

// awkwardRows creates a table, and returns rows that try each way of sending values.
func (s *suite) awkwardRows() [][]value.Value {
	s.exec(s.dialect(map[string]string{
		"default":   "CREATE TABLE v (id INT PRIMARY KEY, i BIGINT, d DECIMAL(20, 4), f DOUBLE, s VARCHAR(100), b BLOB, `order` DATETIME(6), day DATE, yes BOOLEAN)",
		"cassandra": `CREATE TABLE v (id INT PRIMARY KEY, i BIGINT, d DECIMAL, f DOUBLE, s TEXT, b BLOB, "order" TIMESTAMP, day DATE, yes BOOLEAN)`,
		"postgres":  `CREATE TABLE v (id INT PRIMARY KEY, i BIGINT, d DECIMAL(20, 4), f FLOAT8, s VARCHAR(100), b BYTEA, "order" TIMESTAMPTZ, day DATE, yes BOOLEAN)`,
	}))
	instant := value.OfTime(time.Date(2024, 2, 29, 23, 59, 58, 123456000, time.UTC))
	if s.db.Engine.Syntax.CQLLiterals {
		instant = value.OfTime(instant.Time().Truncate(time.Millisecond))
	}
	return [][]value.Value{
		{
			value.OfInt(0), value.OfInt(math.MaxInt64), value.OfDecimal(-12345675, 3), value.OfFloat(0.1), value.OfString(awkwardText),
			value.OfBytes([]byte("\x00\xff\\\t\n'")), instant, value.OfDate(instant.Micros()), value.OfBool(true),
		},
		{value.OfInt(1), value.OfInt(math.MinInt64), value.OfInt(0), value.OfFloat(-1e-30), value.OfString(""), value.OfBytes(nil), {}, {}, value.OfBool(false)},
		{value.OfInt(2), {}, {}, {}, {}, {}, {}, {}, {}},
	}
}

func (s *suite) expectStored(how string, rows [][]value.Value) {
	s.Helper()
	for _, row := range rows {
		for _, call := range []*drivers.Call{s.call("SELECT * FROM v WHERE id = ?", row[0]), s.prepared(s.call("SELECT * FROM v WHERE id = ?", row[0]))} {
			s.must(s.conn.Execute(call))
			for i, want := range row {
				got, _ := call.Rows.Arena.Record(call.Rows.Columns, call.Rows.Cells).Field(awkwardColumns[i])
				if !value.Equal(got, want) {
					s.Errorf("%s: %s came back as %q, want %q", how, awkwardColumns[i], got, want)
				}
			}
		}
	}
	s.exec(s.dialect(map[string]string{"default": "DELETE FROM v", "cassandra": "TRUNCATE v"}))
}

func rowSource(rows [][]value.Value) drivers.RowSource {
	return func() (row []value.Value, _ error) {
		if len(rows) > 0 {
			row, rows = rows[0], rows[1:]
		}
		return row, nil
	}
}

func (s *suite) values() {
	columns, rows := awkwardColumns, s.awkwardRows()
	syntax := s.conn.Server().Syntax
	insert := "INSERT INTO v (" + syntax.QuoteNames(columns) + ") VALUES "
	for _, how := range []string{"prepared", "unprepared", "inlined"} {
		for _, row := range rows {
			call := s.call(insert+"(?, ?, ?, ?, ?, ?, ?, ?, ?)", row...)
			switch how {
			case "prepared":
				s.prepared(call)
			case "inlined":
				text, err := syntax.AppendLiteral([]byte(insert+"("), value.OfList(row))
				s.must(err)
				call = &drivers.Call{Text: string(text) + ")"}
			}
			s.must(s.conn.Execute(call))
		}
		s.expectStored(how, rows)
	}
	s.must(s.conn.(drivers.Loader).Load("v", columns, rowSource(rows)))
	s.expectStored("loaded", rows)
}

func (s *suite) counts() {
	for _, step := range []struct {
		text string
		rows int64
	}{
		{"INSERT INTO t VALUES (1, 0), (2, 0), (3, 0)", 3}, {"CREATE INDEX i ON t (n)", 0}, {"UPDATE t SET n = 0 WHERE id < 3", 2},
		{"SELECT * FROM t WHERE id > 9", 0}, {"SELECT * FROM t", 3}, {"DELETE FROM t WHERE id = 1", 1},
	} {
		call := s.call(step.text)
		call.Rows.Limit = 1
		if s.must(s.conn.Execute(call)); call.RowCount != step.rows || len(call.Rows.Cells) > 2 {
			s.Errorf("%s: %d rows and %d cells, want %d rows", step.text, call.RowCount, len(call.Rows.Cells), step.rows)
		}
	}
	// The server must not take the type of a parameter from the literal beside it.
	for _, sum := range [][2]value.Value{{value.OfInt(1 << 40), value.OfInt(1<<40 + 10)}, {value.OfDecimal(15, 1), value.OfDecimal(115, 1)}} {
		call := s.prepared(s.call("SELECT ? + 10", sum[0]))
		if s.must(s.conn.Execute(call)); !value.Equal(call.Rows.Cells[0], sum[1]) {
			s.Errorf("%s + 10 = %s", sum[0], call.Rows.Cells[0])
		}
	}
}

func (s *suite) errors() {
	s.exec("INSERT INTO t (id, n) VALUES (1, 1)")
	for text, class := range map[string]drivers.Class{
		"INSERT INTO t (id, n) VALUES (1, 1)": drivers.Constraint, "CREATE TABLE t (id INT PRIMARY KEY)": drivers.AlreadyExists,
		"SELECT nope FROM t": drivers.Syntax, "SELEC 1": drivers.Syntax, "SELECT * FROM nope": drivers.Syntax,
	} {
		if class == drivers.Constraint && s.db.Engine.NoTransactions {
			continue // a CQL insert overwrites
		}
		err := s.conn.Execute(s.call(text))
		if s.expectClass(err, class); drivers.AsError(err).Code == "" || drivers.AsError(err).NoSuchTable != strings.HasSuffix(text, "nope") {
			s.Errorf("%s: %#v", text, err)
		}
	}
	_, err := s.conn.Prepare("SELECT nope FROM t")
	s.expectClass(err, drivers.Syntax)
	if s.conn.Abort(); s.conn.Execute(s.call("SELECT 1")) == nil || !s.conn.Broken() {
		s.Error("an aborted connection still works")
	}
}

func (s *suite) transactions() {
	for _, end := range []func() error{s.conn.Rollback, s.conn.Commit} {
		s.must(s.conn.Begin(drivers.TxOptions{Isolation: "SERIALIZABLE", Writes: true}))
		s.exec("INSERT INTO t (id, n) VALUES (1, 1)")
		s.expectRows(0)
		s.must(end())
	}
	s.expectRows(1)
}

func (s *suite) readOnly() {
	s.must(s.conn.Begin(drivers.TxOptions{ReadOnly: true}))
	s.expectClass(s.conn.Execute(s.call("INSERT INTO t (id, n) VALUES (1, 1)")), drivers.Other)
	s.must(s.conn.Rollback())
	s.exec("INSERT INTO t (id, n) VALUES (1, 1)")
	s.conn = s.db.Open(s, drivers.Session{ReadOnly: true})
	s.expectClass(s.conn.Execute(s.call("DELETE FROM t WHERE id = 1")), drivers.Other)
	s.expectClass(s.conn.Execute(s.call("DROP TABLE t")), drivers.Other)
	s.expectRows(1)
}

func numberedRows(count int) [][]value.Value {
	rows := make([][]value.Value, count)
	for i := range rows {
		rows[i] = []value.Value{value.OfInt(int64(i)), value.OfInt(1)}
	}
	return rows
}

// load has more rows than a page of a CQL result holds.
func (s *suite) load() {
	const count = 6000
	s.must(s.conn.(drivers.Loader).Load("t", []string{"id", "n"}, rowSource(numberedRows(count))))
	if call := s.exec("SELECT * FROM t"); call.RowCount != count || len(call.Rows.Cells) != 200 {
		s.Errorf("%d rows came back, with %d cells kept", call.RowCount, len(call.Rows.Cells))
	}
}

func (s *suite) loadRollsBack() {
	const count = 60_000
	rows := numberedRows(count)
	attempt := func(table string, source drivers.RowSource) error {
		s.must(s.conn.Begin(drivers.TxOptions{Writes: true}))
		err := s.conn.(drivers.Loader).Load(table, []string{"id", "n"}, source)
		if err == nil {
			return s.conn.Commit()
		}
		s.must(s.conn.Rollback())
		return err
	}
	s.expectClass(attempt("t", rowSource(slices.Concat(rows[:10], rows))), drivers.Constraint)
	s.expectClass(attempt("nope", rowSource(rows)), drivers.Syntax)
	if err := attempt("t", func() ([]value.Value, error) { return nil, errors.New("no row") }); err == nil || err.Error() != "no row" {
		s.Errorf("a source's error came back as %v", err)
	}
	if bad := [][]value.Value{{value.OfInt(1), value.OfString("x")}}; !s.db.Engine.Embedded && attempt("t", rowSource(bad)) == nil {
		s.Error("text was loaded into a number")
	}
	s.expectRows(0)
	s.must(attempt("t", rowSource(rows)))
	s.expectRows(count)
}

func (s *suite) batch() {
	pipeliner, ok := s.conn.(drivers.Pipeliner)
	if !ok {
		s.Skip("it has no pipeline")
	}
	insert := func(id int64) *drivers.Call { return s.call("INSERT INTO t VALUES (?, 1) -- note", value.OfInt(id)) }
	batch := &drivers.Batch{Begin: &drivers.TxOptions{}, Calls: []*drivers.Call{insert(1), s.call("SELECT id FROM t"), insert(1), insert(2)}, Commit: true}
	if s.expectClass(pipeliner.ExecuteBatch(batch), drivers.Constraint); batch.Done != 2 || batch.Calls[0].RowCount != 1 || batch.Calls[1].Rows.Cells[0].Int() != 1 {
		s.Errorf("%d calls were done: %+v", batch.Done, batch.Calls[1])
	}
	s.must(s.conn.Rollback())
	s.expectRows(0)
	// Large requests behind large answers must not leave both sides writing.
	batch.Calls = []*drivers.Call{insert(1)}
	large := value.OfString(strings.Repeat("x", 300_000))
	for range 40 {
		batch.Calls = append(batch.Calls, s.call("SELECT lower(?)", large))
	}
	if s.must(pipeliner.ExecuteBatch(batch)); batch.Done != 41 || !value.Equal(batch.Calls[40].Rows.Cells[0], large) {
		s.Errorf("%d calls were done", batch.Done)
	}
	s.expectRows(1)
}

func (s *suite) cancel() {
	slow := s.dialect(map[string]string{
		"postgres": "SELECT pg_sleep(600)", "mysql": "SELECT id FROM t WHERE sleep(600)", "mariadb": "SELECT count(*) FROM seq_1_to_99999999999 WHERE seq % 7 = 9",
		"sqlite": "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) SELECT count(*) FROM c",
	})
	s.exec("INSERT INTO t VALUES (1, 1), (2, 2)")
	ended := make(chan error)
	go func() { ended <- s.conn.Execute(s.call(slow)) }()
	for waiting := true; waiting; {
		select {
		case err := <-ended:
			s.expectClass(err, drivers.Timeout)
			waiting = false
		case <-time.After(200 * time.Millisecond):
			s.must(s.conn.Cancel(context.Background()))
		}
	}
	s.exec("SELECT 1")
	if !s.db.Engine.Embedded {
		s.conn = s.db.Open(s, drivers.Session{Timeout: 100 * time.Millisecond})
		s.expectClass(s.conn.Execute(s.call(slow)), drivers.Timeout)
	}
}
