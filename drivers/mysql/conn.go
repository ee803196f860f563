package mysql

import (
	"context"
	"database/sql/driver"
	"time"

	"github.com/go-sql-driver/mysql"

	"loadstone/drivers"
	"loadstone/drivers/socket"
	"loadstone/spec/value"
)

type conn struct {
	session session
	socket  *socket.Conn
	host    *mysql.Config
	server  drivers.Server
	id      string
	broken  bool
	flavor  flavor
	// For an engine with no read-only mode: whether writes are refused now, and between transactions.
	refusesWrites, readOnlySession bool
	// stateless forbids session settings, for a pooler's sake.
	stateless bool
	open      bool   // a transaction may be open
	isolation string // the session's level, if it was set

	statements []statement
	loader     loaderState

	// Reused from call to call.
	args   []driver.Value
	named  []driver.NamedValue
	cells  []driver.Value
	text   []byte
	counts drivers.Call
}

// statement is the part of go-sql-driver's prepared statement that is used. Its methods without a
// context are the cheap ones.
type statement interface {
	Exec([]driver.Value) (driver.Result, error)
	Query([]driver.Value) (driver.Rows, error)
}

func (c *conn) Server() drivers.Server { return c.server }

func (c *conn) Broken() bool { return c.broken }

func (c *conn) Prepare(text string) (drivers.Prepared, error) {
	prepared, err := c.session.Prepare(text)
	if answer := serverError(err); answer != nil && answer.Code == "1295" {
		return 0, nil // the server runs this kind of statement only as text
	} else if err != nil {
		return 0, c.translate(err)
	}
	c.statements = append(c.statements, prepared)
	return drivers.Prepared(len(c.statements)), nil
}

func argument(v value.Value) driver.Value {
	switch v.Kind() {
	case value.Null:
		return nil
	case value.Bool, value.Int:
		return v.Int()
	case value.Float:
		return v.Float()
	case value.Bytes:
		return v.Bytes()
	case value.String:
		return v.Text()
	}
	return v.String()
}

func (c *conn) appendNamed(args []value.Value) {
	for _, arg := range args {
		c.named = append(c.named, driver.NamedValue{Ordinal: len(c.named) + 1, Value: argument(arg)})
	}
}

func (c *conn) Execute(call *drivers.Call) error {
	if call.Reset(); c.refusesWrites && call.Effect.Writes {
		return errReadOnly
	}
	var rows driver.Rows
	var result driver.Result
	var err error
	c.socket.ExpectAnswer()
	if call.Prepared != 0 {
		c.args = c.args[:0]
		for _, arg := range call.Args {
			c.args = append(c.args, argument(arg))
		}
		if prepared := c.statements[call.Prepared-1]; call.Effect.ReturnsRows {
			rows, err = prepared.Query(c.args)
		} else {
			result, err = prepared.Exec(c.args)
		}
	} else {
		c.named = c.named[:0]
		if c.appendNamed(call.Args); call.Effect.ReturnsRows {
			rows, err = c.session.QueryContext(context.Background(), call.Text, c.named)
		} else {
			result, err = c.session.ExecContext(context.Background(), call.Text, c.named)
		}
	}
	switch {
	case err != nil:
	case rows != nil:
		err = closeRows(rows, c.fetch(rows, call))
	default:
		// The library's results never fail.
		call.RowCount, _ = result.RowsAffected()
		call.LastInsertID, _ = result.LastInsertId()
	}
	return c.translate(err)
}

func closeRows(rows driver.Rows, err error) error {
	if closeErr := rows.Close(); err == nil {
		return closeErr
	}
	return err
}

func (c *conn) control(text string) error {
	c.socket.ExpectAnswer()
	_, err := c.session.ExecContext(context.Background(), text, nil)
	return c.translate(err)
}

// setIsolation costs a round trip only for a level other than the session's own.
func (c *conn) setIsolation(level string) error {
	if level == "" || level == c.isolation {
		return nil
	}
	return c.control("SET TRANSACTION ISOLATION LEVEL " + level)
}

var errReadOnly = &drivers.Error{Class: drivers.Other, Message: "a read-only workload cannot write"}

// beginning notes that a transaction starts, and returns the statement for it.
func (c *conn) beginning(options drivers.TxOptions) string {
	c.open, c.refusesWrites = true, c.readOnlySession || options.ReadOnly && c.flavor.noReadOnly
	if options.ReadOnly && !c.flavor.noReadOnly {
		return "START TRANSACTION READ ONLY"
	}
	return "BEGIN"
}

func (c *conn) Begin(options drivers.TxOptions) error {
	if err := c.setIsolation(options.Isolation); err != nil {
		return err
	}
	return c.control(c.beginning(options))
}

func (c *conn) Commit() error {
	err := c.control("COMMIT")
	c.open, c.refusesWrites = err != nil, c.readOnlySession
	return err
}

func (c *conn) Rollback() error {
	if !c.open {
		return nil
	}
	c.open, c.refusesWrites = false, c.readOnlySession
	return c.control("ROLLBACK")
}

func (c *conn) Abort() { _ = c.socket.Close() }

func (c *conn) Close() {
	_ = c.socket.SetDeadline(time.Now().Add(time.Second))
	_ = c.session.Close() // the farewell is only a courtesy
}
