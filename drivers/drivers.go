// Package drivers is the contract between the runtime and a database. Each protocol has a
// subpackage that lists its engines, and drivertest holds the suite that all of them pass.
package drivers

import (
	"context"
	"time"

	"loadstone/spec/sqltext"
	"loadstone/spec/value"
)

// Engine is one kind of server.
type Engine struct {
	Name string
	// Aliases are other URL schemes for it.
	Aliases []string
	// Dialects is the order in which a statement map is searched, before "default".
	Dialects []string
	Syntax   sqltext.Syntax
	// Columns spells the types of the tables that Loadstone makes for itself.
	Columns ColumnTypes
	// ErrorAbortsTransaction: after a failed statement, only a rollback to a savepoint goes on.
	ErrorAbortsTransaction bool
	// Embedded: it runs in this process, so its CPU time is not the client's, and it has one writer.
	Embedded bool
	// NoTransactions: each statement stands alone, and Begin, Commit and Rollback change no data.
	NoTransactions bool
	// ReadsThePast: it takes TxOptions.AsOf.
	ReadsThePast bool
	// IsACopy: it follows another database, and takes no heartbeat of its own.
	IsACopy bool
	// KeepsNothing: it stores no rows, so loads are not recorded.
	KeepsNothing bool
	// Open checks a target's options. It does not connect.
	Open func(Target) (Connector, error)
}

// Target is what the user said about one database.
type Target struct {
	URL      URL
	Settings []Setting
	// NoPrepare asks for no state on the server between transactions, as poolers need.
	NoPrepare    bool
	DefaultsFile string
}

// Setting is a server setting for each connection.
type Setting struct {
	Name  string
	Value value.Value
}

// Connector makes connections to one target. It is safe for concurrent use.
type Connector interface {
	// Connect gives up when the context ends. The connection then outlives the context.
	Connect(context.Context, Session) (Conn, error)
}

// Session is what holds for the whole life of a connection.
type Session struct {
	// Timeout is told to the server as the limit for each statement. Zero means none.
	Timeout time.Duration
	// ReadOnly makes the server refuse writes. It is never set together with NoPrepare.
	ReadOnly bool
	// Isolation is the level that every transaction will ask for, if they agree. A driver may
	// then set it once.
	Isolation string
	// Pipeline allows ExecuteBatch.
	Pipeline bool
}

// Conn is one connection, used by one goroutine, except for Cancel and Abort. No method takes a
// context, because watching one costs more than a round trip's own work: the caller enforces
// deadlines with Cancel and Abort. Every error is an *Error.
type Conn interface {
	Server() Server
	Prepare(text string) (Prepared, error)
	Execute(*Call) error
	Begin(TxOptions) error
	Commit() error
	// Rollback does nothing when no transaction is open.
	Rollback() error
	// Cancel asks the server to stop the running statement, and leaves the connection usable.
	Cancel(context.Context) error
	// Abort makes the running call, and all later ones, fail at once.
	Abort()
	// Broken reports that the connection must be replaced.
	Broken() bool
	Close()
}

// Server describes the other end of a connection.
type Server struct {
	Version string
	// Syntax is the engine's, adjusted for this connection's escaping mode.
	Syntax sqltext.Syntax
}

// Prepared numbers a prepared statement within its connection, from 1.
type Prepared int

// Call is one statement and, after Execute, its outcome.
type Call struct {
	// The memory of Text and Args may be reused after the call.
	Text string
	// Consistency is nil for the target's own.
	Consistency *Consistency
	// Prepared is zero for a statement that is sent as text.
	Prepared Prepared
	Args     []value.Value
	Effect   sqltext.Effect
	// Rows receives the result. When it is nil, rows are fetched and counted only.
	Rows *Rows

	// RowCount is the number of rows returned or affected.
	RowCount     int64
	LastInsertID int64
	// Uncounted marks a write whose server does not say how many rows it touched.
	Uncounted bool
}

// Consistency holds CQL's levels, in capitals. Either may be empty.
type Consistency struct{ Level, Serial string }

// Rows holds the first Limit rows of a result. Its values borrow from Arena.
type Rows struct {
	Limit   int64
	Arena   *value.Arena
	Columns []string
	Cells   []value.Value
	// AnyColumn means that the one column stands for any that is asked for.
	AnyColumn bool
}

// Keeps reports whether the row that comes next is to be added to Rows.
func (c *Call) Keeps() bool { return c.Rows != nil && c.RowCount < c.Rows.Limit }

// Reset clears the outcome.
func (c *Call) Reset() {
	c.RowCount, c.LastInsertID, c.Uncounted = 0, 0, false
	if c.Rows != nil {
		c.Rows.Columns, c.Rows.Cells = nil, c.Rows.Cells[:0]
	}
}

// TxOptions shape one transaction.
type TxOptions struct {
	// Isolation is a level in SQL's words, such as REPEATABLE READ, or empty for the default.
	Isolation string
	ReadOnly  bool
	// AsOf, if not zero, reads the data as it was that long ago.
	AsOf time.Duration
	// Writes tells an engine with one writer to take its lock at the start.
	Writes bool
}

// Pipeliner is a Conn that can send several statements of a transaction in one round trip.
type Pipeliner interface {
	// ExecuteBatch stops at the first error, and then does not commit.
	ExecuteBatch(*Batch) error
}

// Batch is a stretch of one transaction.
type Batch struct {
	// Begin, if set, starts the transaction before the calls.
	Begin  *TxOptions
	Calls  []*Call
	Commit bool
	// Done is set to the number of calls that succeeded.
	Done int
}

// Transactor is a Conn whose server has its own way to retry a transaction.
type Transactor interface {
	// Transact runs body in a transaction and commits. After a conflict it asks retry whether to
	// run body again. It leaves no transaction open.
	Transact(options TxOptions, body func() error, retry func(error) bool) error
}

// Batcher is a Conn whose server applies several writes as one request.
type Batcher interface {
	// ExecuteTogether takes logged, unlogged or counter, and puts the answer in outcome.
	ExecuteTogether(batchType string, calls []*Call, outcome *Call) error
}

// Loader is a Conn that can insert rows in bulk, inside the open transaction.
type Loader interface {
	// Load fails unless every row was stored as sent.
	Load(table string, columns []string, rows RowSource) error
	// LoadMethod names the way the last Load went.
	LoadMethod() string
}

// RowSource returns the next row, valid until it is called again, or nil after the last.
type RowSource func() ([]value.Value, error)

// LimitChecker is a Conn whose server limits connections or prepared statements.
type LimitChecker interface {
	// CheckLimits returns an error that names the setting which the demand would pass.
	CheckLimits(connections, preparedStatements int) error
}

// Query runs a statement as text and returns all its rows, which borrow nothing from the connection.
func Query(conn Conn, text string, args ...value.Value) ([][]value.Value, error) {
	rows := &Rows{Limit: 1 << 62, Arena: &value.Arena{}}
	err := conn.Execute(&Call{Text: text, Args: args, Rows: rows, Effect: sqltext.Effect{ReturnsRows: true}})
	var all [][]value.Value
	for cells := rows.Cells; err == nil && len(cells) > 0; cells = cells[len(rows.Columns):] {
		all = append(all, cells[:len(rows.Columns)])
	}
	return all, err
}

// Exec runs, as text, a statement that returns no rows.
func Exec(conn Conn, text string, args ...value.Value) error {
	return conn.Execute(&Call{Text: text, Args: args, Effect: sqltext.Effect{Writes: true}})
}

// ColumnTypes are the parts of a column's definition that differ by engine.
type ColumnTypes struct {
	Time, ShortText string
	// Required follows the type of a column that takes no null.
	Required string
}

// StandardColumns are those of standard SQL.
var StandardColumns = ColumnTypes{Time: "TIMESTAMP", ShortText: "VARCHAR(255)", Required: " NOT NULL"}
