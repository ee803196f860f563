// Package ledger keeps the table loadstone_loads, in the database that is being loaded. It has a
// row for each load, and a row for each chunk, written in that chunk's own transaction or,
// where there are none, after its rows.
package ledger

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"loadstone/drivers"
	"loadstone/spec/value"
)

// format is the version of the table's layout. A later release must still read every earlier one.
const format = 1

const createTable = `CREATE TABLE IF NOT EXISTS {ledger} (
  table_name VARCHAR(190) NOT NULL, load_name VARCHAR(190) NOT NULL, entry VARCHAR(5) NOT NULL,
  first_index BIGINT NOT NULL, end_index BIGINT NOT NULL,
  format_version INT, chunk_rows BIGINT, definition VARCHAR(64), instant_us BIGINT,
  PRIMARY KEY (table_name, load_name, entry, first_index))`

// Span is the indexes from First up to, but not including, End.
type Span struct{ First, End int64 }

// Load is one run of a populate: the first, or one that --append added.
type Load struct {
	Name string
	Span
	ChunkRows  int64
	Definition string
	// Instant is what now() means in it, in microseconds.
	Instant int64
	// Done is the number of its rows that have been committed, in the chunks that start at Committed.
	Done      int64
	Committed []int64
}

// Finished reports whether every row was committed.
func (l *Load) Finished() bool { return l.Done == l.End-l.First }

// Ledger is the record of one table.
type Ledger struct {
	Conn   drivers.Conn
	Engine *drivers.Engine
	Table  string
}

// statement writes the server's placeholder for each ?, and the names of {table} and {ledger}.
func (l Ledger) statement(text string) string {
	syntax := l.Conn.Server().Syntax
	name := "loadstone_loads"
	// A CQL connection need not be in any keyspace.
	if keyspace, _, qualified := strings.Cut(l.Table, "."); qualified && l.Engine.NoTransactions {
		name = syntax.QuoteName(keyspace) + "." + name
	}
	names := strings.NewReplacer("{table}", syntax.QuoteName(l.Table), "{ledger}", name)
	return names.Replace(syntax.Placeholders(text))
}

func (l Ledger) key() value.Value { return value.OfString(l.Table) }

func integer(v value.Value) int64 {
	n, _ := v.Whole() // a sum comes as a decimal, or as Null for no rows
	return n
}

// Loads returns the table's loads, by name and first index.
func (l Ledger) Loads() ([]*Load, error) {
	rows, err := drivers.Query(l.Conn, l.statement(`SELECT load_name, first_index, end_index, chunk_rows, definition, instant_us, format_version, entry
FROM {ledger} WHERE table_name = ?`), l.key())
	if err != nil && drivers.AsError(err).NoSuchTable {
		return nil, nil
	}
	slices.SortFunc(rows, func(a, b []value.Value) int {
		// A load comes before its first chunk.
		return cmp.Or(cmp.Compare(a[0].Text(), b[0].Text()), cmp.Compare(integer(a[1]), integer(b[1])), cmp.Compare(b[7].Text(), a[7].Text()))
	})
	var loads []*Load
	for _, row := range rows {
		span, last := Span{integer(row[1]), integer(row[2])}, len(loads)-1
		switch {
		case integer(row[6]) > format:
			return nil, fmt.Errorf("the load of %s was recorded by a later release of Loadstone", l.Table)
		case row[7].Text() == "load":
			loads = append(loads, &Load{Name: row[0].Text(), Span: span, ChunkRows: max(integer(row[3]), 1), Definition: row[4].Text(), Instant: integer(row[5])})
		case last >= 0 && loads[last].Name == row[0].Text() && span.End <= loads[last].End:
			loads[last].Done, loads[last].Committed = loads[last].Done+span.End-span.First, append(loads[last].Committed, span.First)
		}
	}
	return loads, err
}

// TableIsEmpty looks at the table itself.
func (l Ledger) TableIsEmpty() (bool, error) {
	rows, err := drivers.Query(l.Conn, l.statement("SELECT * FROM {table} LIMIT 1"))
	return len(rows) == 0, err
}

// CountRows counts the table's rows.
func (l Ledger) CountRows() (int64, error) { return l.queryInteger("SELECT count(*) FROM {table}") }

// UnrecordedRows returns how many more rows the table has than its chunks account for. It is one
// statement, so a chunk that commits meanwhile is in both counts or in neither.
// Without transactions a broken chunk leaves rows, which replaying it overwrites, so none count.
func (l Ledger) UnrecordedRows() (int64, error) {
	if l.Engine.NoTransactions {
		return 0, nil
	}
	return l.queryInteger(`SELECT (SELECT count(*) FROM {table}) -
  (SELECT coalesce(sum(end_index - first_index), 0) FROM {ledger} WHERE table_name = ? AND entry = 'chunk')`, l.key())
}

func (l Ledger) queryInteger(text string, args ...value.Value) (int64, error) {
	rows, err := drivers.Query(l.Conn, l.statement(text), args...)
	if err != nil {
		return 0, err
	}
	return integer(rows[0][0]), nil
}

// Void forgets the table's loads.
func (l Ledger) Void() error {
	return drivers.Exec(l.Conn, l.statement("DELETE FROM {ledger} WHERE table_name = ?"), l.key())
}

// Start records a load before its first chunk.
func (l Ledger) Start(load *Load) error {
	definition := createTable
	if l.Engine.NoTransactions {
		definition = regexp.MustCompile(`\(\d+\)| NOT NULL`).ReplaceAllString(definition, "") // CQL has neither
	}
	if err := drivers.Exec(l.Conn, l.statement(definition)); err != nil {
		return fmt.Errorf("cannot create loadstone_loads, which records loads so that they can resume: %w", err)
	}
	return drivers.Exec(l.Conn, l.statement(`INSERT INTO {ledger}
  (table_name, load_name, entry, first_index, end_index, format_version, chunk_rows, definition, instant_us) VALUES (?, ?, 'load', ?, ?, ?, ?, ?, ?)`),
		l.key(), value.OfString(load.Name), value.OfInt(load.First), value.OfInt(load.End),
		value.OfInt(format), value.OfInt(load.ChunkRows), value.OfString(load.Definition), value.OfInt(load.Instant))
}

// Claim records a chunk in the open transaction, before its rows. It returns false if another
// transaction has committed that chunk, and waits for one that is about to.
func (l Ledger) Claim(load *Load, chunk Span) (bool, error) {
	err := drivers.Exec(l.Conn, l.statement("INSERT INTO {ledger} (table_name, load_name, entry, first_index, end_index) VALUES (?, ?, 'chunk', ?, ?)"),
		l.key(), value.OfString(load.Name), value.OfInt(chunk.First), value.OfInt(chunk.End))
	if err != nil && drivers.AsError(err).Class == drivers.Constraint {
		return false, nil
	}
	return err == nil, err
}
