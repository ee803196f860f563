package export

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"runtime"

	"golang.org/x/sync/errgroup"

	"loadstone/runtime/eval"
	"loadstone/runtime/plan"
	"loadstone/spec/value"
)

// Format is a way to write a table as a file.
type Format struct {
	header bool
	append func(dst []byte, row []value.Value) ([]byte, error)
}

// Formats holds each format by its file extension.
var Formats = map[string]Format{"csv": {true, appendCSV}, "tbl": {false, appendTBL}}

func appendCSV(dst []byte, row []value.Value) ([]byte, error) {
	for _, v := range row {
		dst = append(appendField(dst, v), ',')
	}
	dst[len(dst)-1] = '\n'
	return dst, nil
}

func appendTBL(dst []byte, row []value.Value) ([]byte, error) {
	for _, v := range row {
		start := len(dst)
		if dst = v.Append(dst); bytes.ContainsAny(dst[start:], "|\r\n") {
			return dst, fmt.Errorf("the tbl format has no way to write %.60q; use csv", v.String())
		}
		dst = append(dst, '|')
	}
	return append(dst, '\n'), nil
}

// WriteHeader writes the column names, if the format has them.
func (format Format) WriteHeader(out io.Writer, columns []string) error {
	if !format.header {
		return nil
	}
	var names []value.Value
	for _, column := range columns {
		names = append(names, value.OfString(column))
	}
	line, _ := format.append(nil, names) // only formats that can write any text have a header
	_, err := out.Write(line)
	return err
}

// WriteRows writes a populate's rows in order, making them on every core, and returns their number.
func (format Format) WriteRows(ctx context.Context, out io.Writer, entry *plan.Entry) (int64, error) {
	rows, err := entry.Populate.Rows()
	if err != nil {
		return 0, err
	}
	blockRows := max(entry.ChunkRows(rows)/4, 1)
	// Makers take blocks in turn, and a token that goes round them keeps the writes in order.
	makers := int64(runtime.GOMAXPROCS(0))
	turns := make([]chan struct{}, makers)
	for i := range turns {
		turns[i] = make(chan struct{}, 1)
	}
	turns[0] <- struct{}{}
	group, ctx := errgroup.WithContext(ctx)
	for maker := range makers {
		group.Go(func() (err error) {
			f := entry.Layout.NewFrame()
			var block []byte
			for first := maker * blockRows; first < rows; first += makers * blockRows {
				if block, err = format.appendRows(block[:0], entry.Populate, f, first, min(first+blockRows, rows)); err != nil {
					return err
				}
				select {
				case <-turns[maker]:
				case <-ctx.Done():
					return ctx.Err()
				}
				if _, err := out.Write(block); err != nil {
					return err
				}
				turns[(maker+1)%makers] <- struct{}{}
			}
			return nil
		})
	}
	return rows, group.Wait()
}

func (format Format) appendRows(block []byte, p *plan.Populate, f *eval.Frame, first, end int64) (_ []byte, err error) {
	var row []value.Value
	for index := first; index < end && err == nil; index++ {
		if row = p.Row(f, index, row[:0]); f.Err != nil {
			return nil, f.Err
		}
		block, err = format.append(block, row)
	}
	return block, err
}
