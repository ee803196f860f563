// Package null is a database that answers at once, for measuring the client alone.
package null

import (
	"context"

	"loadstone/drivers"
	"loadstone/spec/sqltext"
	"loadstone/spec/value"
)

// Engine is the null: target. Every statement touches one row, whose every column is 1.
var Engine = &drivers.Engine{
	Name: "null", Syntax: sqltext.Postgres, KeepsNothing: true,
	Open: func(drivers.Target) (drivers.Connector, error) { return conn{}, nil },
}

type conn struct{}

var columns = []string{"one"}

func (c conn) Connect(context.Context, drivers.Session) (drivers.Conn, error) { return c, nil }

func (conn) Execute(call *drivers.Call) error {
	call.Reset()
	if call.Keeps() {
		call.Rows.Columns, call.Rows.AnyColumn = columns, true
		call.Rows.Cells = append(call.Rows.Cells, value.OfInt(1))
	}
	call.RowCount = 1
	return nil
}

func (c conn) ExecuteBatch(batch *drivers.Batch) error {
	for _, call := range batch.Calls {
		_ = c.Execute(call) // it cannot fail
	}
	batch.Done = len(batch.Calls)
	return nil
}

func (conn) Load(_ string, _ []string, rows drivers.RowSource) error {
	for {
		if row, err := rows(); row == nil || err != nil {
			return err
		}
	}
}

func (conn) Server() drivers.Server                   { return drivers.Server{Syntax: sqltext.Postgres} }
func (conn) LoadMethod() string                       { return "discarded" }
func (conn) Prepare(string) (drivers.Prepared, error) { return 1, nil }
func (conn) Begin(drivers.TxOptions) error            { return nil }
func (conn) Commit() error                            { return nil }
func (conn) Rollback() error                          { return nil }
func (conn) Cancel(context.Context) error             { return nil }
func (conn) Abort()                                   {}
func (conn) Broken() bool                             { return false }
func (conn) Close()                                   {}
