package postgres

import (
	"context"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"loadstone/drivers"
	"loadstone/drivers/socket"
)

type conn struct {
	pg     *pgconn.PgConn
	socket *socket.Conn
	wire   *pgproto3.Frontend
	server drivers.Server
	// status is from the last ReadyForQuery: I for idle, T in a transaction, E in a failed one.
	status byte
	broken bool

	statements []statement
	byText     map[string]drivers.Prepared
	// begin and commit travel in batches.
	begin, commit drivers.Call

	// Reused from call to call.
	bind     pgproto3.Bind
	query    pgproto3.Query
	argBytes []byte
	queue    []*drivers.Call
}

type statement struct {
	name       string
	paramTypes []uint32
	shape      resultShape
}

func (c *conn) Server() drivers.Server { return c.server }

func (c *conn) Broken() bool { return c.broken }

func (c *conn) noteParameter(name, setting string) {
	if name == "standard_conforming_strings" {
		c.server.Syntax.BackslashEscapes = setting == "off"
	}
}

func (c *conn) Prepare(text string) (drivers.Prepared, error) {
	if handle, known := c.byText[text]; known {
		return handle, nil
	}
	// Behind a pooler, a name could reach another client's statement. This one means one text.
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(text))
	prepared := statement{name: fmt.Sprintf("ls%x", hash.Sum64())}
	c.wire.SendParse(&pgproto3.Parse{Name: prepared.name, Query: text})
	c.wire.SendDescribe(&pgproto3.Describe{ObjectType: 'S', Name: prepared.name})
	c.wire.SendSync(&pgproto3.Sync{})
	err := c.converse(func(message pgproto3.BackendMessage) {
		switch message := message.(type) {
		case *pgproto3.ParameterDescription:
			prepared.paramTypes = slices.Clone(message.ParameterOIDs)
		case *pgproto3.RowDescription:
			prepared.shape = shapeOf(message)
		}
	})
	if err != nil {
		return 0, err
	}
	c.statements = append(c.statements, prepared)
	c.byText[text] = drivers.Prepared(len(c.statements))
	return c.byText[text], nil
}

// converse sends what is buffered, and hands over the answers until the server is ready again.
func (c *conn) converse(handle func(pgproto3.BackendMessage)) error {
	if c.broken {
		return drivers.ErrBroken
	}
	c.socket.ExpectAnswer()
	if err := c.wire.Flush(); err != nil {
		return c.lose(err, nil)
	}
	return c.listen(handle)
}

func (c *conn) listen(handle func(pgproto3.BackendMessage)) error {
	var failure *drivers.Error
	for {
		received, err := c.wire.Receive()
		if err != nil {
			return c.lose(err, failure)
		}
		switch message := received.(type) {
		case *pgproto3.ReadyForQuery:
			if c.status = message.TxStatus; failure != nil {
				return failure
			}
			return nil
		case *pgproto3.ErrorResponse:
			failure = serverError(message)
			// The table changed under a prepared statement, which a new connection mends.
			c.broken = c.broken || message.Routine == "RevalidateCachedQuery"
		case *pgproto3.ParameterStatus:
			c.noteParameter(message.Name, message.Value)
		case *pgproto3.CopyInResponse:
			c.Abort()
			c.broken = true
			return &drivers.Error{Class: drivers.Syntax, Message: "a statement cannot COPY FROM STDIN; use a populate or a load step"}
		default:
			handle(received)
		}
	}
}

// lose prefers the server's last words to the socket's error.
func (c *conn) lose(cause error, last *drivers.Error) error {
	if c.broken = true; last != nil {
		return last
	}
	return drivers.Lost(cause)
}

func (c *conn) simple(text string) error {
	c.query.String = text
	c.wire.SendQuery(&c.query)
	return c.converse(func(pgproto3.BackendMessage) {})
}

func beginText(options drivers.TxOptions) string {
	if options.AsOf > 0 {
		return fmt.Sprintf("BEGIN AS OF SYSTEM TIME '-%dus'", options.AsOf.Microseconds())
	}
	if options.Isolation == "" && !options.ReadOnly {
		return "BEGIN"
	}
	words := []string{"BEGIN"}
	if options.Isolation != "" {
		words = append(words, "ISOLATION LEVEL", options.Isolation)
	}
	if options.ReadOnly {
		words = append(words, "READ ONLY")
	}
	return strings.Join(words, " ")
}

func (c *conn) Begin(options drivers.TxOptions) error { return c.simple(beginText(options)) }

// errAborted stands in for the server, which answers such a COMMIT with a quiet rollback.
var errAborted = &drivers.Error{Class: drivers.Other, Code: "25P02", Message: "the transaction had failed, so it cannot commit"}

func (c *conn) Commit() error {
	if c.status == 'E' {
		return errAborted
	}
	return c.simple("COMMIT")
}

func (c *conn) Rollback() error {
	if c.status == 'I' {
		return nil
	}
	return c.simple("ROLLBACK")
}

func (c *conn) Cancel(ctx context.Context) error { return c.pg.CancelRequest(ctx) }

func (c *conn) Abort() { _ = c.socket.Close() }

func (c *conn) Close() {
	if !c.broken && c.socket.SetDeadline(time.Now().Add(time.Second)) == nil {
		c.wire.Send(&pgproto3.Terminate{})
		_ = c.wire.Flush() // only a courtesy, to keep the server's log quiet
	}
	c.Abort()
}
