package sqlite

import (
	"context"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"

	"loadstone/drivers"
	"loadstone/spec/sqltext"
)

type conn struct {
	tls     *libc.TLS
	db      uintptr
	scratch scratch
	// closing keeps an interrupt from another goroutine off a closed database.
	closing sync.Mutex

	statements []*statement
	byText     map[string]drivers.Prepared

	writer                      chan struct{}
	holdsWriter                 bool
	readOnlySession, readOnlyTx bool
	cancelled                   chan struct{}
	aborted                     atomic.Bool
}

var (
	errInterrupted = &drivers.Error{Class: drivers.Timeout, Code: "9", Message: "interrupted"}
	errReadOnly    = &drivers.Error{Class: drivers.Other, Code: "8", Message: "cannot write in a read-only transaction"}
)

// check turns a result code into an error.
func (c *conn) check(code int32) error {
	if code == sqlite3.SQLITE_OK || code == sqlite3.SQLITE_ROW || code == sqlite3.SQLITE_DONE {
		return nil
	}
	e := &drivers.Error{Class: drivers.Other, Code: strconv.Itoa(int(code)), Message: libc.GoString(sqlite3.Xsqlite3_errmsg(c.tls, c.db))}
	switch code & 0xff {
	case sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED:
		e.Class = drivers.Conflict
	case sqlite3.SQLITE_INTERRUPT:
		e.Class = drivers.Timeout
	case sqlite3.SQLITE_CONSTRAINT:
		e.Class = drivers.Constraint
	case sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_NOTADB:
		e.Class = drivers.Connection
	case sqlite3.SQLITE_ERROR:
		// One code covers all of these, so only the words tell them apart.
		has := func(words string) bool { return strings.Contains(e.Message, words) }
		if has("already exists") || has("duplicate column") {
			e.Class = drivers.AlreadyExists
		} else if has("syntax error") || has("no such") || has("has no column") || has("incomplete input") || has("ambiguous") {
			e.Class, e.NoSuchTable = drivers.Syntax, has("no such table")
		}
	}
	return e
}

func (c *conn) Server() drivers.Server {
	return drivers.Server{Version: "SQLite " + sqlite3.SQLITE_VERSION, Syntax: sqltext.SQLite}
}

func (c *conn) inTransaction() bool { return sqlite3.Xsqlite3_get_autocommit(c.tls, c.db) == 0 }

func (c *conn) takeWriter() error {
	if !c.holdsWriter {
		select {
		case c.writer <- struct{}{}:
			c.holdsWriter = true
		case <-c.cancelled:
			return errInterrupted
		}
	}
	return nil
}

func (c *conn) releaseWriter() {
	if c.holdsWriter {
		c.holdsWriter = false
		<-c.writer
	}
}

func (c *conn) control(text string) error {
	prepared, err := c.Prepare(text)
	if err != nil {
		return err
	}
	return c.Execute(&drivers.Call{Prepared: prepared})
}

// Begin takes the write lock at once, since upgrading a read later can only fail.
func (c *conn) Begin(options drivers.TxOptions) error {
	if options.Writes && !options.ReadOnly && !c.readOnlySession {
		return c.control("BEGIN IMMEDIATE")
	}
	err := c.control("BEGIN")
	c.readOnlyTx = options.ReadOnly && err == nil
	return err
}

func (c *conn) Commit() error { return c.control("COMMIT") }

func (c *conn) Rollback() error {
	if !c.inTransaction() {
		return nil
	}
	return c.control("ROLLBACK")
}

func (c *conn) Cancel(context.Context) error {
	select {
	case c.cancelled <- struct{}{}:
	default:
	}
	c.closing.Lock()
	defer c.closing.Unlock()
	if c.db != 0 {
		sqlite3.Xsqlite3_interrupt(c.tls, c.db)
	}
	return nil
}

func (c *conn) Abort() {
	c.aborted.Store(true)
	_ = c.Cancel(context.Background())
}

func (c *conn) Broken() bool { return c.aborted.Load() }

func (c *conn) Close() {
	c.closing.Lock()
	defer c.closing.Unlock()
	if c.tls == nil {
		return
	}
	for _, s := range c.statements {
		sqlite3.Xsqlite3_finalize(c.tls, s.handle)
	}
	sqlite3.Xsqlite3_close_v2(c.tls, c.db)
	c.releaseWriter()
	libc.Xfree(c.tls, c.scratch.address)
	c.tls.Close()
	c.tls, c.db = nil, 0
}
