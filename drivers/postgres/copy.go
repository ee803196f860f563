package postgres

import (
	"encoding/binary"
	"fmt"

	"github.com/jackc/pgx/v5/pgproto3"

	"loadstone/drivers"
)

func (c *conn) LoadMethod() string { return "COPY" }

func (c *conn) Load(table string, columns []string, rows drivers.RowSource) error {
	if c.broken {
		return drivers.ErrBroken
	}
	syntax := c.server.Syntax
	c.wire.SendQuery(&pgproto3.Query{String: fmt.Sprintf("COPY %s (%s) FROM STDIN", syntax.QuoteName(table), syntax.QuoteNames(columns))})
	if err := c.wire.Flush(); err != nil {
		return c.lose(err, nil)
	}
	if err := c.awaitCopy(); err != nil {
		return err
	}
	// The server may send a notice for each row, so its side is read while ours is written.
	var stored int64
	answer := make(chan error, 1)
	go func() {
		answer <- c.listen(func(message pgproto3.BackendMessage) {
			if complete, ok := message.(*pgproto3.CommandComplete); ok {
				stored = rowsInTag(complete.CommandTag)
			}
		})
	}()
	reader := &drivers.TabReader{Source: rows, Syntax: syntax}
	if err := c.sendCopyData(reader, answer); err != nil {
		c.Abort()
	}
	switch err := <-answer; {
	case reader.Err != nil:
		return drivers.AsError(reader.Err)
	case err != nil:
		return err
	case stored != reader.Count:
		return drivers.ShortLoad(reader.Count, stored)
	}
	return nil
}

func (c *conn) awaitCopy() error {
	for {
		message, err := c.wire.Receive()
		if err != nil {
			return c.lose(err, nil)
		}
		switch message := message.(type) {
		case *pgproto3.CopyInResponse:
			return nil
		case *pgproto3.ErrorResponse:
			refusal := serverError(message)
			_ = c.listen(func(pgproto3.BackendMessage) {}) // the refusal says more than what follows it
			return refusal
		}
	}
}

// sendCopyData stops early once the server has answered, which it does only to refuse.
func (c *conn) sendCopyData(reader *drivers.TabReader, answer chan error) error {
	const headerSize = 5
	if cap(c.argBytes) < 64<<10 {
		c.argBytes = make([]byte, 64<<10)
	}
	message := c.argBytes[:64<<10]
	for len(answer) == 0 {
		n, err := reader.Read(message[headerSize:])
		if err != nil {
			break
		}
		message[0] = 'd'
		binary.BigEndian.PutUint32(message[1:], uint32(n+headerSize-1))
		if _, err := c.pg.Conn().Write(message[:headerSize+n]); err != nil {
			return err
		}
	}
	var last pgproto3.FrontendMessage = &pgproto3.CopyDone{}
	if reader.Err != nil {
		last = &pgproto3.CopyFail{Message: "the client could not make a row"}
	}
	encoded, err := last.Encode(nil)
	if err == nil {
		_, err = c.pg.Conn().Write(encoded)
	}
	return err
}
