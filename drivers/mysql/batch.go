package mysql

import (
	"context"
	"database/sql/driver"
	"strings"

	"loadstone/drivers"
	"loadstone/spec/value"
)

// The library passes over results that have no columns, so each statement that returns no rows is
// followed by one that returns its counts.
const countsQuery = "\n;SELECT ROW_COUNT(), LAST_INSERT_ID()"

// largestBatch keeps a batch well inside the smallest usual max_allowed_packet.
const largestBatch = 1 << 20

// ExecuteBatch sends the statements as one multi-statement text, which the server stops at the
// first error. Prepared statements cannot be used: the server would run on past an error.
func (c *conn) ExecuteBatch(batch *drivers.Batch) error {
	batch.Done = 0
	c.text, c.named = c.text[:0], c.named[:0]
	if batch.Begin != nil {
		if err := c.setIsolation(batch.Begin.Isolation); err != nil {
			return err
		}
		c.text = append(append(c.text, c.beginning(*batch.Begin)...), ';')
	}
	size, queued := 0, batch.Done
	for _, call := range batch.Calls {
		call.Reset()
		// A procedure returns any number of results, so nothing may follow it.
		alone := call.Effect.ReturnsRows && !call.Effect.TouchesRows || c.refusesWrites && call.Effect.Writes
		for _, arg := range call.Args {
			size += len(arg.Text()) + 24
		}
		if size += len(call.Text); alone || size > largestBatch {
			if err := c.sendBatch(batch, queued); err != nil {
				return err
			}
			if err := c.Execute(call); err != nil {
				return err
			}
			batch.Done++
			size, queued, c.named = 0, batch.Done, c.named[:0]
			continue
		}
		c.text = append(c.text, strings.TrimRight(call.Text, "; \t\r\n")...)
		if !call.Effect.ReturnsRows {
			c.text = append(c.text, countsQuery...)
		}
		c.text = append(c.text, "\n;"...)
		c.appendNamed(call.Args)
		queued++
	}
	if batch.Commit {
		c.text = append(c.text, "COMMIT;"...)
	}
	err := c.sendBatch(batch, queued)
	if err == nil && batch.Commit {
		c.open, c.refusesWrites = false, c.readOnlySession
	}
	return err
}

// sendBatch sends the text so far, which holds the calls from batch.Done up to queued.
func (c *conn) sendBatch(batch *drivers.Batch, queued int) error {
	if len(c.text) == 0 {
		return nil
	}
	text := value.OfText(c.text[:len(c.text)-1]).Text()
	c.text = c.text[:0]
	c.socket.ExpectAnswer()
	rows, err := c.session.QueryContext(context.Background(), text, c.named)
	if err != nil {
		return c.translate(err)
	}
	for first := true; err == nil && batch.Done < queued; first = false {
		if !first {
			err = rows.(driver.RowsNextResultSet).NextResultSet()
		}
		if call := batch.Calls[batch.Done]; err == nil && call.Effect.ReturnsRows {
			err = c.fetch(rows, call)
		} else if err == nil {
			err = c.fetchCounts(rows, call)
		}
		if err == nil {
			batch.Done++
		}
	}
	return c.translate(closeRows(rows, err))
}

func (c *conn) fetchCounts(rows driver.Rows, call *drivers.Call) error {
	c.counts.Reset()
	if err := c.fetch(rows, &c.counts); err != nil {
		return err
	}
	if cells := c.counts.Rows.Cells; len(cells) == 2 {
		call.RowCount, call.LastInsertID = max(cells[0].Int(), 0), cells[1].Int()
	}
	return nil
}
