package cql

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/gocql/gocql"

	"loadstone/drivers"
	"loadstone/spec/sqltext"
)

// conn is one worker's use of the shared session.
type conn struct {
	connector *connector
	session   *session
	// CQL cannot stop a request. Cancelling ends the wait for it, and its outcome is then unknown.
	ctx                         context.Context
	endWait                     atomic.Pointer[context.CancelFunc]
	aborted                     atomic.Bool
	readOnlySession, readOnlyTx bool
	// unreachable asks for a new connection, which makes the worker pause rather than spin.
	unreachable bool

	// Reused from call to call.
	args, cells []any
	// queries has the library's object for each prepared statement, once it has run.
	queries []*gocql.Query
}

func (c *conn) renewContext() {
	ctx, cancel := context.WithCancel(context.Background())
	c.ctx = ctx
	clear(c.queries)
	c.endWait.Store(&cancel)
}

func (c *conn) Server() drivers.Server {
	return drivers.Server{Version: "Cassandra " + c.session.version, Syntax: sqltext.CQL}
}

var (
	errPrepared = errors.New("prepared")
	// A CQL read has no way to write, so the first word of a statement is proof enough.
	errReadOnly = &drivers.Error{Class: drivers.Other, Message: "a read-only workload cannot write"}
)

func (c *conn) ready(writes bool) error {
	if c.ctx.Err() != nil {
		c.renewContext()
	}
	if c.aborted.Load() {
		return drivers.ErrBroken
	} else if writes && (c.readOnlySession || c.readOnlyTx) {
		return errReadOnly
	}
	return nil
}

// Prepare fills the library's cache. It has no call for that alone, so this starts a query and
// stops it when it asks for its values.
func (c *conn) Prepare(text string) (drivers.Prepared, error) {
	if err := c.ready(false); err != nil {
		return 0, err
	}
	words := strings.Fields(strings.ToUpper(strings.TrimRight(text, "; \t\r\n")))
	isBatch := len(words) > 1 && words[0] == "BEGIN" && words[len(words)-1] == "BATCH"
	if !isBatch && (len(words) < 2 || !slices.Contains([]string{"SELECT", "INSERT", "UPDATE", "DELETE"}, words[0])) {
		return 0, nil // the library would run it
	}
	err := c.session.Bind(text, func(*gocql.QueryInfo) ([]any, error) { return nil, errPrepared }).WithContext(c.ctx).Exec()
	if errors.Is(err, errPrepared) {
		c.queries = append(c.queries, nil)
		return drivers.Prepared(len(c.queries)), nil
	}
	return 0, c.translate(err)
}

func (c *conn) arguments(call *drivers.Call, args []any) []any {
	for i := range call.Args {
		args = append(args, (*argument)(&call.Args[i]))
	}
	return args
}

var serialLevels = map[string]gocql.SerialConsistency{"SERIAL": gocql.Serial, "LOCAL_SERIAL": gocql.LocalSerial}

// levels returns the call's consistency, or else the target's. A serial level also serves for reads.
func (c *conn) levels(call *drivers.Call) (gocql.Consistency, gocql.SerialConsistency) {
	level, serial := c.connector.cluster.Consistency, c.connector.cluster.SerialConsistency
	if asked := call.Consistency; asked != nil {
		if forReads, isSerial := serialLevels[asked.Level]; isSerial {
			level = gocql.Consistency(forReads)
		} else if asked.Level != "" {
			level = gocql.ParseConsistency(asked.Level)
		}
		if asked.Serial != "" {
			serial = serialLevels[asked.Serial]
		}
	}
	return level, serial
}

func (c *conn) Execute(call *drivers.Call) error {
	call.Reset()
	if err := c.ready(call.Effect.Writes); err != nil {
		return err
	}
	c.args = c.arguments(call, c.args[:0])
	level, serial := c.levels(call)
	query := c.queryFor(call).Bind(c.args...).Consistency(level).SerialConsistency(serial)
	if err := c.fetch(query.Iter(), call); err != nil {
		return c.translate(err)
	}
	if c.session.awaitsKeyspace && !call.Effect.TouchesRows {
		return c.enterKeyspace()
	}
	return nil
}

func (c *conn) queryFor(call *drivers.Call) *gocql.Query {
	if call.Prepared != 0 && c.queries[call.Prepared-1] != nil {
		return c.queries[call.Prepared-1]
	}
	text := strings.Clone(call.Text) // the library keeps it, and the caller may reuse its memory
	if call.Prepared == 0 && len(call.Args) == 0 {
		text = "/**/ " + text // the library prepares whatever starts with a verb
	}
	query := c.session.Query(text).WithContext(c.ctx)
	if call.Effect.Writes {
		query.NoSkipMetadata() // the columns of a conditional write's answer vary
	}
	if call.Prepared != 0 {
		c.queries[call.Prepared-1] = query
	}
	return query
}

// enterKeyspace moves to a session in the keyspace, if that now exists.
func (c *conn) enterKeyspace() error {
	s, err := c.connector.acquire(c.ctx)
	if err != nil {
		return &drivers.Error{Class: drivers.Connection, Message: err.Error()}
	}
	c.connector.release(c.session)
	c.session = s
	clear(c.queries)
	return nil
}

func (c *conn) ExecuteTogether(batchType string, calls []*drivers.Call, outcome *drivers.Call) error {
	outcome.Reset()
	if err := c.ready(true); err != nil {
		return err
	}
	// Sent as one statement, since the library's own batches hide a conditional one's answer.
	var text strings.Builder
	text.WriteString("BEGIN " + map[string]string{"unlogged": "UNLOGGED ", "counter": "COUNTER "}[batchType] + "BATCH\n")
	outcome.Args = outcome.Args[:0]
	for _, call := range calls {
		text.WriteString(call.Text + ";\n")
		outcome.Args = append(outcome.Args, call.Args...)
	}
	outcome.Text, outcome.Effect = text.String()+"APPLY BATCH", sqltext.Effect{Writes: true, TouchesRows: true}
	return c.Execute(outcome)
}

func (c *conn) Begin(options drivers.TxOptions) error {
	c.readOnlyTx = options.ReadOnly
	return nil
}

func (c *conn) Commit() error { return c.Rollback() }

// Rollback undoes nothing: CQL has no transactions.
func (c *conn) Rollback() error {
	c.readOnlyTx = false
	return nil
}

func (c *conn) Cancel(context.Context) error {
	(*c.endWait.Load())()
	return nil
}

func (c *conn) Abort() {
	c.aborted.Store(true)
	(*c.endWait.Load())()
}

func (c *conn) Broken() bool { return c.unreachable || c.aborted.Load() }

func (c *conn) Close() {
	if c.Abort(); c.session != nil {
		c.connector.release(c.session)
		c.session = nil
	}
}
