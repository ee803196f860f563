package cql

import (
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"

	"loadstone/drivers"
	"loadstone/spec/sqltext"
	"loadstone/spec/value"
)

// insertsInFlight is for each worker. Single inserts go straight to their replicas, which a batch
// over many partitions would not.
const insertsInFlight = 16

func (c *conn) LoadMethod() string { return "concurrent INSERT" }

func (c *conn) Load(table string, columns []string, rows drivers.RowSource) error {
	text := fmt.Sprintf("INSERT INTO %s (%s) VALUES (?%s)", sqltext.CQL.QuoteName(table), sqltext.CQL.QuoteNames(columns), strings.Repeat(", ?", len(columns)-1))
	if err := c.ready(true); err != nil {
		return err
	}
	queue := make(chan []value.Value, insertsInFlight)
	inserts, ctx := errgroup.WithContext(c.ctx)
	for range insertsInFlight {
		inserts.Go(func() error {
			for row := range queue {
				if err := c.session.Query(text, c.arguments(&drivers.Call{Args: row}, nil)...).WithContext(ctx).Exec(); err != nil {
					return err
				}
			}
			return nil
		})
	}
	row, sourceErr := rows()
	for ; row != nil && sourceErr == nil && ctx.Err() == nil; row, sourceErr = rows() {
		select {
		case queue <- value.OfList(row).Clone().Items():
		case <-ctx.Done():
		}
	}
	close(queue)
	err := inserts.Wait()
	if err == nil {
		err = c.ctx.Err()
	}
	if sourceErr != nil {
		return drivers.AsError(sourceErr)
	}
	return c.translate(err)
}
