// Package ledger keeps the table loadstone_loads, in the database that is being loaded. It has a
// row for each load, and a row for each chunk, written in that chunk's own transaction.
package ledger

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"loadstone/drivers"
	"loadstone/spec/value"
)

// format is the version of the table's layout. A later release must still read every earlier one.
const format = 1

const createTable = `CREATE TABLE IF NOT EXISTS loadstone_loads (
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
	// Done is the number of its rows that have been committed.
	Done int64
}

// Finished reports whether every row was committed.
func (l *Load) Finished() bool { return l.Done == l.End-l.First }

// Ledger is the record of one table.
type Ledger struct {
	Conn  drivers.Conn
	Table string
}

// statement writes the server's placeholder for each ?, and the table's name for each {table}.
func (l Ledger) statement(text string) string {
	syntax := l.Conn.Server().Syntax
	var numbered []byte
	for i, part := range strings.Split(text, "?") {
		if i > 0 {
			numbered = syntax.AppendPlaceholder(numbered, i)
		}
		numbered = append(numbered, strings.ReplaceAll(part, "{table}", syntax.QuoteName(l.Table))...)
	}
	return string(numbered)
}

func (l Ledger) key() value.Value { return value.OfString(l.Table) }

func integer(v value.Value) int64 {
	n, _ := v.Whole() // a sum comes as a decimal, or as Null for no rows
	return n
}

// Loads returns the table's loads, by name and first index.
func (l Ledger) Loads() ([]*Load, error) {
	rows, err := drivers.Query(l.Conn, l.statement(`SELECT load_name, first_index, end_index, chunk_rows, definition, instant_us, format_version,
  (SELECT sum(c.end_index - c.first_index) FROM loadstone_loads c WHERE c.table_name = l.table_name AND c.load_name = l.load_name
    AND c.entry = 'chunk' AND c.first_index >= l.first_index AND c.first_index < l.end_index)
FROM loadstone_loads l WHERE table_name = ? AND entry = 'load'`), l.key())
	if err != nil && drivers.AsError(err).NoSuchTable {
		return nil, nil
	}
	var loads []*Load
	for _, row := range rows {
		if integer(row[6]) > format {
			return nil, fmt.Errorf("the load of %s was recorded by a later release of Loadstone", l.Table)
		}
		loads = append(loads, &Load{row[0].Text(), Span{integer(row[1]), integer(row[2])}, integer(row[3]), row[4].Text(), integer(row[5]), integer(row[7])})
	}
	slices.SortFunc(loads, func(a, b *Load) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.First, b.First)) })
	return loads, err
}

// Committed returns the first index of each of a load's committed chunks, in order.
func (l Ledger) Committed(load *Load) ([]int64, error) {
	rows, err := drivers.Query(l.Conn, l.statement(`SELECT first_index FROM loadstone_loads
WHERE table_name = ? AND load_name = ? AND entry = 'chunk' AND first_index >= ? AND first_index < ? ORDER BY first_index`),
		l.key(), value.OfString(load.Name), value.OfInt(load.First), value.OfInt(load.End))
	firsts := make([]int64, len(rows))
	for i, row := range rows {
		firsts[i] = integer(row[0])
	}
	return firsts, err
}

// TableIsEmpty looks at the table itself.
func (l Ledger) TableIsEmpty() (bool, error) {
	rows, err := drivers.Query(l.Conn, l.statement("SELECT 1 FROM {table} LIMIT 1"))
	return len(rows) == 0, err
}

// CountRows counts the table's rows.
func (l Ledger) CountRows() (int64, error) { return l.queryInteger("SELECT count(*) FROM {table}") }

// UnrecordedRows returns how many more rows the table has than its chunks account for. It is one
// statement, so a chunk that commits meanwhile is in both counts or in neither.
func (l Ledger) UnrecordedRows() (int64, error) {
	return l.queryInteger(`SELECT (SELECT count(*) FROM {table}) -
  (SELECT coalesce(sum(end_index - first_index), 0) FROM loadstone_loads WHERE table_name = ? AND entry = 'chunk')`, l.key())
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
	return drivers.Exec(l.Conn, l.statement("DELETE FROM loadstone_loads WHERE table_name = ?"), l.key())
}

// Start records a load before its first chunk.
func (l Ledger) Start(load *Load) error {
	if err := drivers.Exec(l.Conn, createTable); err != nil {
		return fmt.Errorf("cannot create loadstone_loads, which records loads so that they can resume: %w", err)
	}
	return drivers.Exec(l.Conn, l.statement(`INSERT INTO loadstone_loads
  (table_name, load_name, entry, first_index, end_index, format_version, chunk_rows, definition, instant_us) VALUES (?, ?, 'load', ?, ?, ?, ?, ?, ?)`),
		l.key(), value.OfString(load.Name), value.OfInt(load.First), value.OfInt(load.End),
		value.OfInt(format), value.OfInt(load.ChunkRows), value.OfString(load.Definition), value.OfInt(load.Instant))
}

// Claim records a chunk in the open transaction, before its rows. It returns false if another
// transaction has committed that chunk, and waits for one that is about to.
func (l Ledger) Claim(load *Load, chunk Span) (bool, error) {
	err := drivers.Exec(l.Conn, l.statement("INSERT INTO loadstone_loads (table_name, load_name, entry, first_index, end_index) VALUES (?, ?, 'chunk', ?, ?)"),
		l.key(), value.OfString(load.Name), value.OfInt(chunk.First), value.OfInt(chunk.End))
	if err != nil && drivers.AsError(err).Class == drivers.Constraint {
		return false, nil
	}
	return err == nil, err
}
