package mysql

import (
	"fmt"
	"math"
	"strings"
	"time"

	"loadstone/drivers"
	"loadstone/spec/sqltext"
)

// flavor is how one engine departs from MySQL.
type flavor struct {
	port string
	// timeout returns the setting that limits a statement. MySQL and MariaDB are told apart by
	// their version instead, since either scheme may lead to either.
	timeout func(time.Duration) string
	// textOnly: it gets no prepared statement, pipeline, bulk load or transaction.
	textOnly bool
	// noReadOnly: it has no read-only mode, so the client refuses writes.
	noReadOnly bool
	// silent: it gets no statement at connect, and closing the socket is its way to cancel.
	silent bool
	// userSuffix is added to a user's name that has no @ of its own.
	userSuffix string
	// vagueErrors: a timeout has the generic code 1105, and only its words tell.
	vagueErrors bool
}

func executionTime(limit time.Duration) string {
	return fmt.Sprintf("max_execution_time = %d", limit.Milliseconds())
}

func queryTimeout(limit time.Duration) string {
	return fmt.Sprintf("query_timeout = %.0f", math.Ceil(limit.Seconds()))
}

func engine(f flavor, syntax sqltext.Syntax, dialects, aliases string) *drivers.Engine {
	chain, columns := strings.Fields(dialects), drivers.StandardColumns
	columns.Time = "DATETIME" // its TIMESTAMP follows the session's zone, and ends in 2038
	return &drivers.Engine{
		Name: chain[0], Aliases: strings.Fields(aliases), Dialects: chain, Syntax: syntax, Columns: columns, IsACopy: f.textOnly,
		Open: func(target drivers.Target) (drivers.Connector, error) { return open(target, f, syntax) },
	}
}

// duckDB runs DBTrail's statements.
var duckDB = sqltext.Syntax{DollarQuotes: true, EscapeStrings: true}

// Engines lists the servers that speak this protocol.
var Engines = []*drivers.Engine{
	engine(flavor{port: "3306"}, sqltext.MySQL, "mysql", "percona ps"),
	engine(flavor{port: "3306"}, sqltext.MySQL, "mariadb mysql", ""),
	engine(flavor{port: "4000", timeout: executionTime, noReadOnly: true}, sqltext.MySQL, "tidb mysql", ""),
	engine(flavor{port: "9030", timeout: queryTimeout, textOnly: true, noReadOnly: true, vagueErrors: true}, sqltext.MySQL, "doris mysql", "apache-doris"),
	// Without the suffix, DBTrail's router may send a cheap statement to the primary.
	engine(flavor{port: "3309", textOnly: true, noReadOnly: true, silent: true, userSuffix: "@copy"}, duckDB, "dbtrail duckdb mysql", "bintrail"),
}

// textConn hides the optional interfaces of a connection to a textOnly engine.
type textConn struct {
	drivers.Conn
	inner *conn
}

func (textConn) Prepare(string) (drivers.Prepared, error) { return 0, nil }

func (c textConn) Begin(options drivers.TxOptions) error {
	if !options.ReadOnly && options.Writes {
		return &drivers.Error{Class: drivers.Other, Message: "this engine has no transactions; use run_without_tx"}
	}
	c.inner.refusesWrites = true
	return nil
}

func (c textConn) Commit() error { return c.Rollback() }

func (c textConn) Rollback() error {
	c.inner.refusesWrites = c.inner.readOnlySession
	return nil
}
