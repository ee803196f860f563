package sqlite

import (
	"fmt"
	"strings"

	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"

	"loadstone/drivers"
	"loadstone/spec/sqltext"
	"loadstone/spec/value"
)

type statement struct {
	handle  uintptr
	writes  bool
	params  int
	columns []string
}

// transient tells SQLite to copy a bound value.
const transient = ^uintptr(0)

func (c *conn) compile(text string) (*statement, error) {
	if c.aborted.Load() {
		return nil, drivers.ErrBroken
	}
	source := c.toC(text)
	if err := c.check(sqlite3.Xsqlite3_prepare_v3(c.tls, c.db, source, -1, 0, c.outParam(0), c.outParam(1))); err != nil {
		return nil, err
	}
	s := &statement{handle: c.outValue(0)}
	// SQLite would quietly ignore whatever follows the first statement.
	if rest, _ := sqltext.SQLite.Split(text[c.outValue(1)-source:]); len(rest) > 0 || s.handle == 0 {
		sqlite3.Xsqlite3_finalize(c.tls, s.handle)
		return nil, &drivers.Error{Class: drivers.Syntax, Message: "a query must be exactly one statement"}
	}
	s.writes = sqlite3.Xsqlite3_stmt_readonly(c.tls, s.handle) == 0
	s.params = int(sqlite3.Xsqlite3_bind_parameter_count(c.tls, s.handle))
	return s, nil
}

func (c *conn) Prepare(text string) (drivers.Prepared, error) {
	if prepared, known := c.byText[text]; known {
		return prepared, nil
	}
	s, err := c.compile(text)
	if err != nil {
		return 0, err
	}
	c.statements = append(c.statements, s)
	c.byText[text] = drivers.Prepared(len(c.statements))
	return c.byText[text], nil
}

func (c *conn) Execute(call *drivers.Call) error {
	call.Reset()
	if call.Prepared != 0 {
		return c.run(c.statements[call.Prepared-1], call)
	}
	s, err := c.compile(call.Text)
	if err != nil {
		return err
	}
	defer sqlite3.Xsqlite3_finalize(c.tls, s.handle)
	return c.run(s, call)
}

func (c *conn) run(s *statement, call *drivers.Call) error {
	if len(c.cancelled) > 0 {
		<-c.cancelled // it was meant for an earlier call
	}
	switch {
	case c.aborted.Load():
		return drivers.ErrBroken
	case s.writes && (c.readOnlySession || c.readOnlyTx):
		return errReadOnly
	case s.params != len(call.Args):
		return &drivers.Error{Class: drivers.Syntax, Message: "the statement has a placeholder of its own; write $name for a value"}
	case s.writes:
		if err := c.takeWriter(); err != nil {
			return err
		}
	}
	changesBefore := sqlite3.Xsqlite3_total_changes64(c.tls, c.db)
	err := c.bind(s, call.Args)
	if err == nil {
		err = c.step(s, call)
	}
	sqlite3.Xsqlite3_reset(c.tls, s.handle)
	// changes64 alone would repeat an earlier statement's count after DDL.
	if err == nil && call.RowCount == 0 && sqlite3.Xsqlite3_total_changes64(c.tls, c.db) != changesBefore {
		call.RowCount = sqlite3.Xsqlite3_changes64(c.tls, c.db)
	}
	if s.writes {
		call.LastInsertID = sqlite3.Xsqlite3_last_insert_rowid(c.tls, c.db)
	}
	if !c.inTransaction() {
		c.readOnlyTx = false
		c.releaseWriter()
	}
	return err
}

func (c *conn) step(s *statement, call *drivers.Call) error {
	for {
		switch code := sqlite3.Xsqlite3_step(c.tls, s.handle); {
		case code == sqlite3.SQLITE_ROW:
			if call.Keeps() {
				c.keep(s, call.Rows)
			}
			call.RowCount++
		case code == sqlite3.SQLITE_DONE:
			if call.Rows != nil {
				call.Rows.Columns = c.columnNames(s)
			}
			return nil
		case code&0xff == sqlite3.SQLITE_BUSY && call.RowCount == 0 && !c.inTransaction():
			// Another process has the lock. Wait for it, as a server would.
			if sqlite3.Xsqlite3_reset(c.tls, s.handle); len(c.cancelled) > 0 {
				return errInterrupted
			}
		default:
			return c.check(code)
		}
	}
}

func (c *conn) bind(s *statement, args []value.Value) error {
	var digits [40]byte
	for i, arg := range args {
		var code int32
		switch position := int32(i + 1); {
		case arg.IsNull():
			code = sqlite3.Xsqlite3_bind_null(c.tls, s.handle, position)
		case arg.Kind() == value.Int || arg.Kind() == value.Bool:
			code = sqlite3.Xsqlite3_bind_int64(c.tls, s.handle, position, arg.Int())
		case arg.IsNumber():
			// SQLite has no decimals, and text would compare above every number.
			code = sqlite3.Xsqlite3_bind_double(c.tls, s.handle, position, arg.Float())
		case arg.Kind() == value.Bytes:
			code = sqlite3.Xsqlite3_bind_blob(c.tls, s.handle, position, c.toC(arg.Text()), int32(len(arg.Text())), transient)
		default:
			if !arg.IsText() {
				arg = value.OfText(arg.Append(digits[:0]))
			}
			code = sqlite3.Xsqlite3_bind_text(c.tls, s.handle, position, c.toC(arg.Text()), int32(len(arg.Text())), transient)
		}
		if err := c.check(code); err != nil {
			return err
		}
	}
	return nil
}

func (c *conn) columnNames(s *statement) []string {
	if count := sqlite3.Xsqlite3_column_count(c.tls, s.handle); int(count) != len(s.columns) {
		s.columns = nil
		for i := range count {
			s.columns = append(s.columns, libc.GoString(sqlite3.Xsqlite3_column_name(c.tls, s.handle, i)))
		}
	}
	return s.columns
}

func (c *conn) keep(s *statement, rows *drivers.Rows) {
	for i := range sqlite3.Xsqlite3_column_count(c.tls, s.handle) {
		var cell value.Value
		switch kind := sqlite3.Xsqlite3_column_type(c.tls, s.handle, i); kind {
		case sqlite3.SQLITE_INTEGER:
			cell = value.OfInt(sqlite3.Xsqlite3_column_int64(c.tls, s.handle, i))
		case sqlite3.SQLITE_FLOAT:
			cell = value.OfFloat(sqlite3.Xsqlite3_column_double(c.tls, s.handle, i))
		case sqlite3.SQLITE_TEXT, sqlite3.SQLITE_BLOB:
			address := sqlite3.Xsqlite3_column_blob(c.tls, s.handle, i)
			content := rows.Arena.Copy(libc.GoBytes(address, int(sqlite3.Xsqlite3_column_bytes(c.tls, s.handle, i))))
			if cell = value.OfText(content); kind == sqlite3.SQLITE_BLOB {
				cell = value.OfBytes(content)
			}
		}
		rows.Cells = append(rows.Cells, cell)
	}
}

func (c *conn) LoadMethod() string { return "prepared INSERT" }

func (c *conn) Load(table string, columns []string, rows drivers.RowSource) error {
	prepared, err := c.Prepare(fmt.Sprintf("INSERT INTO %s (%s) VALUES (?%s)",
		sqltext.SQLite.QuoteName(table), sqltext.SQLite.QuoteNames(columns), strings.Repeat(", ?", len(columns)-1)))
	if err != nil {
		return err
	}
	call := drivers.Call{Prepared: prepared}
	for count := int64(1); len(c.cancelled) == 0 || count == 1; count++ {
		if call.Args, err = rows(); err != nil {
			return drivers.AsError(err)
		} else if call.Args == nil {
			return nil
		}
		if err := c.Execute(&call); err != nil {
			return err
		}
		if call.RowCount != 1 {
			return drivers.ShortLoad(count, count-1)
		}
	}
	return errInterrupted
}
