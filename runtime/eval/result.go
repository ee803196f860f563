package eval

import (
	"strconv"
	"strings"

	"loadstone/spec"
	"loadstone/spec/value"
)

// ResultUse is what the compiled steps need of a named result.
type ResultUse struct {
	Name  string
	Place int
	// Columns is set if a column of one row is read, and AllRows if the rows are read as a list.
	Columns, AllRows bool
}

// DefineResult names a statement's result in the present scope.
func (c Context) DefineResult(name string, pos spec.Pos) *ResultUse {
	use := &ResultUse{Name: name, Place: c.Layout.Result()}
	whole := Expr{Fields: &Fields{Get: use.field}, Eval: func(f *Frame) value.Value {
		return f.Fail(pos, "%s is a result: use %[1]s.COLUMN, %[1]s.rows or %[1]s.row_count", name)
	}}
	c.Scope.Define(name, Name{Expr: whole, Slot: -1, Result: use})
	return use
}

func (use *ResultUse) field(_ Context, name string, pos spec.Pos) (Expr, bool) {
	var read func(*Frame, *Result) value.Value
	switch name {
	case "row_count":
		read = func(_ *Frame, r *Result) value.Value { return value.OfInt(r.RowCount) }
	case "last_insert_id":
		read = func(_ *Frame, r *Result) value.Value { return value.OfInt(r.LastInsertID) }
	case "error":
		read = func(_ *Frame, r *Result) value.Value {
			if r.Error == "" {
				return value.Value{}
			}
			return value.OfString(string(r.Error))
		}
	case "applied":
		use.Columns = true
		read = func(_ *Frame, r *Result) value.Value { return value.OfBool(r.Applied()) }
	case "rows":
		use.AllRows = true
		read = func(f *Frame, r *Result) value.Value { return r.List(&f.Arena) }
	default:
		return use.Column(name, pos), true
	}
	return use.reading(read), true
}

// reading gives Null for a step that its `when` left out.
func (use *ResultUse) reading(read func(*Frame, *Result) value.Value) Expr {
	place := use.Place
	return Expr{Eval: func(f *Frame) value.Value {
		if r := &f.Results[place]; r.Ran {
			return read(f, r)
		}
		return value.Value{}
	}}
}

// Column returns the expression for a column, by name or by number from 1.
func (use *ResultUse) Column(column string, pos spec.Pos) Expr {
	use.Columns = true
	number, err := strconv.Atoi(column)
	byName := err != nil
	return use.reading(func(f *Frame, r *Result) value.Value {
		switch {
		case r.RowCount == 0:
			return f.FailAs(NoRows, pos, "%s has no row", use.Name)
		case r.RowCount > 1 && r.Picked < 0:
			return f.FailAs(TooManyRows, pos, "%s has %d rows; give its step a pick", use.Name, r.RowCount)
		case r.Rows.AnyColumn:
			return r.Rows.Cells[0]
		}
		i, width := number-1, len(r.Rows.Columns)
		if byName {
			i = value.IndexOfName(r.Rows.Columns, column)
		}
		if i < 0 || i >= width {
			return f.Fail(pos, "%s has no column %s; its columns are [%s]", use.Name, column, strings.Join(r.Rows.Columns, ", "))
		}
		return r.Rows.Cells[int(max(r.Picked, 0))*width+i]
	})
}

// Applied reports whether a write took effect: what a conditional write answered, or else
// whether it touched a row.
func (r *Result) Applied() bool {
	if len(r.Rows.Cells) > 0 && r.Rows.Columns[0] == "[applied]" {
		return r.Rows.Cells[0].Bool()
	}
	return r.RowCount > 0 || r.Uncounted
}

// List returns the kept rows as a list of records.
func (r *Result) List(arena *value.Arena) value.Value {
	width := len(r.Rows.Columns)
	if width == 0 || r.Rows.AnyColumn {
		return value.OfList(nil)
	}
	// The cells are copied, since a step in a loop reuses them.
	cells, rows := arena.Values(len(r.Rows.Cells)), arena.Values(len(r.Rows.Cells)/width)
	copy(cells, r.Rows.Cells)
	for i := range rows {
		rows[i] = arena.Record(r.Rows.Columns, cells[i*width:(i+1)*width])
	}
	return value.OfList(rows)
}
