package postgres

import (
	"math"
	"slices"

	"github.com/jackc/pgx/v5/pgproto3"

	"loadstone/drivers"
	"loadstone/spec/value"
)

const (
	maxParams = math.MaxUint16
	// window bounds the bytes sent before any answer is read. It fits the sockets' buffers, so the
	// two sides can never both be stuck writing.
	window = 48 << 10
)

var errTooManyParams = &drivers.Error{Class: drivers.Other, Message: "PostgreSQL takes at most 65535 parameters in a statement"}

func (c *conn) Execute(call *drivers.Call) error {
	c.queue = append(c.queue[:0], call)
	_, err := c.roundTrip(c.queue)
	return err
}

func (c *conn) ExecuteBatch(batch *drivers.Batch) error {
	if batch.Done = 0; c.status == 'E' {
		return errAborted
	}
	c.queue = c.queue[:0]
	if batch.Begin != nil {
		if c.begin.Text = beginText(*batch.Begin); c.begin.Text == "BEGIN" {
			c.queue = append(c.queue, &c.begin)
		} else {
			c.queue = append(c.queue, &drivers.Call{Text: c.begin.Text})
		}
	}
	before := len(c.queue)
	if c.queue = append(c.queue, batch.Calls...); batch.Commit {
		c.commit.Text = "COMMIT"
		c.queue = append(c.queue, &c.commit)
	}
	var err error
	done := 0
	for done < len(c.queue) && err == nil {
		var more int
		more, err = c.roundTrip(c.queue[done:])
		done += more
	}
	batch.Done = min(max(done-before, 0), len(batch.Calls))
	return err
}

// roundTrip runs as many of the calls as fit the window, and returns how many succeeded.
func (c *conn) roundTrip(calls []*drivers.Call) (done int, err error) {
	size := 0
	for i, call := range calls {
		size += len(call.Text) + 24*len(call.Args)
		for _, arg := range call.Args {
			size += len(arg.Text()) + 24*len(arg.Items())
		}
		if i > 0 && (size > window || len(call.Args) > maxParams) {
			break
		} else if len(call.Args) > maxParams {
			return 0, errTooManyParams
		}
		c.send(call)
	}
	c.wire.SendSync(&pgproto3.Sync{})
	var described resultShape
	err = c.converse(func(message pgproto3.BackendMessage) {
		switch message := message.(type) {
		case *pgproto3.RowDescription:
			described = shapeOf(message)
		case *pgproto3.DataRow:
			call := calls[done]
			if call.Keeps() {
				c.shapeFor(call, described).keep(message.Values, call.Rows)
			}
			call.RowCount++
		case *pgproto3.CommandComplete:
			call := calls[done]
			if call.RowCount == 0 {
				call.RowCount = rowsInTag(message.CommandTag)
			}
			if call.Rows != nil {
				call.Rows.Columns = c.shapeFor(call, described).names
			}
			described = resultShape{}
			done++
		case *pgproto3.EmptyQueryResponse:
			done++
		}
	})
	return done, err
}

func (c *conn) shapeFor(call *drivers.Call, described resultShape) resultShape {
	if described.names == nil && call.Prepared != 0 {
		return c.statements[call.Prepared-1].shape
	}
	return described
}

func rowsInTag(tag []byte) (rows int64) {
	for i, unit := len(tag)-1, int64(1); i >= 0 && tag[i] >= '0' && tag[i] <= '9'; i, unit = i-1, unit*10 {
		rows += int64(tag[i]-'0') * unit
	}
	return rows
}

func (c *conn) send(call *drivers.Call) {
	call.Reset()
	c.bind.PreparedStatement = ""
	var types []uint32
	if call.Prepared != 0 {
		prepared := &c.statements[call.Prepared-1]
		if types = widened(prepared.paramTypes, call.Args); types == nil {
			c.bind.PreparedStatement = prepared.name
		}
	} else {
		types = widened(nil, call.Args)
	}
	unnamed := c.bind.PreparedStatement == ""
	if unnamed {
		c.wire.SendParse(&pgproto3.Parse{Query: call.Text, ParameterOIDs: types})
	}
	c.encode(call.Args)
	c.wire.SendBind(&c.bind)
	if unnamed && call.Rows != nil {
		c.wire.SendDescribe(&pgproto3.Describe{ObjectType: 'P'})
	}
	c.wire.SendExecute(&pgproto3.Execute{})
}

// widened returns parameter types to state, or nil if those that the server infers will do. From
// `$1 + 10` it infers a 32-bit integer, and would then refuse a larger value or a fraction.
func widened(inferred []uint32, args []value.Value) (stated []uint32) {
	for i, arg := range args {
		if !arg.IsNumber() || inferred != nil && i >= len(inferred) {
			continue
		}
		current := uint32(oidInt4)
		if inferred != nil {
			current = inferred[i]
		}
		var needed uint32
		switch n := arg.Int(); {
		case current != oidInt2 && current != oidInt4 && current != oidInt8:
			continue
		case arg.Kind() != value.Int:
			needed = oidNumeric
		case current == oidInt4 && n != int64(int32(n)), current == oidInt2 && n != int64(int16(n)):
			needed = oidInt8
		default:
			continue
		}
		if stated == nil {
			stated = make([]uint32, len(args))
		}
		stated[i] = needed
	}
	return stated
}

// encode fills the Bind message. Text suits whatever type the server inferred.
func (c *conn) encode(args []value.Value) {
	c.argBytes = c.argBytes[:0]
	c.bind.Parameters = slices.Grow(c.bind.Parameters[:0], len(args))[:len(args)]
	for i, arg := range args {
		switch arg.Kind() {
		case value.Null:
			c.bind.Parameters[i] = nil
		case value.String:
			c.bind.Parameters[i] = arg.Bytes()
		default:
			start := len(c.argBytes)
			c.argBytes = c.server.Syntax.AppendText(c.argBytes, arg)
			c.bind.Parameters[i] = c.argBytes[start:]
		}
	}
}
