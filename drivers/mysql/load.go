package mysql

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"

	"loadstone/drivers"
	"loadstone/spec/value"
)

const (
	byLoadData = "LOAD DATA LOCAL"
	byInsert   = "multi-row INSERT"
	// insertSize is where a multi-row INSERT is cut.
	insertSize = 512 << 10
)

type loaderState struct {
	method string
	// plans holds the end of the LOAD DATA statement for each table and set of columns.
	plans map[string]loadPlan
}

type loadPlan struct {
	charset string
	columns string
	hex     []bool
}

func (c *conn) LoadMethod() string { return c.loader.method }

func (c *conn) Load(table string, columns []string, rows drivers.RowSource) error {
	if c.loader.method == "" {
		allowed, err := c.queryRow("SELECT @@local_infile")
		if err != nil {
			return err
		}
		if c.loader = (loaderState{byInsert, map[string]loadPlan{}}); allowed[0].String() == "1" {
			c.loader.method = byLoadData
		}
	}
	// Notes, such as for a rounded decimal, would crowd real warnings out of the server's list.
	if err := c.control("SET sql_notes = 0"); err != nil {
		return err
	}
	load := c.insertRows
	if c.loader.method == byLoadData {
		load = c.loadData
	}
	err := load(c.server.Syntax.QuoteName(table), columns, rows)
	if restoreErr := c.control("SET sql_notes = DEFAULT"); err == nil {
		err = restoreErr
	}
	return err
}

// planLoad asks for the columns' types, since binary data cannot travel in a UTF-8 file as it is.
func (c *conn) planLoad(table string, columns []string) (loadPlan, error) {
	probe := fmt.Sprintf("SELECT %s FROM %s LIMIT 0", c.server.Syntax.QuoteNames(columns), table)
	if plan, known := c.loader.plans[probe]; known {
		return plan, nil
	}
	var asked []string
	for _, column := range columns {
		asked = append(asked, "charset("+c.server.Syntax.QuoteName(column)+")")
	}
	charsets, err := c.queryRow(fmt.Sprintf("SELECT %s FROM (SELECT 1) loadstone_one LEFT JOIN %s ON false", strings.Join(asked, ", "), table))
	if err != nil {
		return loadPlan{}, err
	}
	rows, err := c.session.QueryContext(context.Background(), probe, nil)
	if err != nil {
		return loadPlan{}, c.translate(err)
	}
	// The server parses a binary file faster, which is safe where no column needs a conversion.
	plan := loadPlan{charset: "binary", hex: make([]bool, len(columns))}
	var targets, conversions []string
	for i, column := range columns {
		target, variable := c.server.Syntax.QuoteName(column), fmt.Sprintf("@loadstone_%d", i)
		if plan.hex[i] = isBinary(columnType(rows, i)); plan.hex[i] {
			target, conversions = variable, append(conversions, fmt.Sprintf("%s = UNHEX(%s)", target, variable))
		} else if columnType(rows, i) == "BIT" {
			target, conversions = variable, append(conversions, fmt.Sprintf("%s = CAST(%s AS UNSIGNED)", target, variable))
		}
		if targets = append(targets, target); !takesRawText(columnType(rows, i), charsets[i].Text()) {
			plan.charset = "utf8mb4"
		}
	}
	if plan.columns = "(" + strings.Join(targets, ", ") + ")"; conversions != nil {
		plan.columns += " SET " + strings.Join(conversions, ", ")
	}
	c.loader.plans[probe] = plan
	return plan, c.translate(rows.Close())
}

func takesRawText(columnType, charset string) bool {
	if strings.HasSuffix(columnType, "CHAR") || strings.HasSuffix(columnType, "TEXT") {
		return charset == "utf8mb4"
	}
	return strings.HasSuffix(columnType, "INT") || slices.Contains([]string{"DECIMAL", "FLOAT", "DOUBLE", "DATE", "DATETIME", "TIMESTAMP"}, columnType)
}

func (c *conn) loadData(table string, columns []string, rows drivers.RowSource) error {
	plan, err := c.planLoad(table, columns)
	if err != nil {
		return err
	}
	reader := &drivers.TabReader{Source: rows, Syntax: c.server.Syntax, Hex: plan.hex}
	name := fmt.Sprintf("loadstone%p", c)
	mysql.RegisterReaderHandler(name, func() io.Reader { return reader })
	defer mysql.DeregisterReaderHandler(name)
	call := &drivers.Call{Text: fmt.Sprintf("LOAD DATA LOCAL INFILE 'Reader::%s' INTO TABLE %s CHARACTER SET %s "+
		"FIELDS TERMINATED BY x'09' ESCAPED BY x'5c' LINES TERMINATED BY x'0a' %s", name, table, plan.charset, plan.columns)}
	switch err := c.Execute(call); {
	case reader.Err != nil:
		return drivers.AsError(reader.Err)
	case err != nil:
		return err
	}
	return c.checkStored(reader.Count, call.RowCount)
}

func (c *conn) insertRows(table string, columns []string, rows drivers.RowSource) error {
	text := fmt.Appendf(c.text[:0], "INSERT INTO %s (%s) VALUES ", table, c.server.Syntax.QuoteNames(columns))
	defer func() { c.text = text[:0] }()
	headLength, count := len(text), int64(0)
	for {
		row, err := rows()
		if err == nil && row != nil {
			text, err = c.appendRow(text, row)
			count++
		}
		if err != nil {
			return drivers.AsError(err)
		}
		if count > 0 && (row == nil || len(text) >= insertSize) {
			call := &drivers.Call{Text: value.OfText(text[:len(text)-1]).Text()}
			if err := c.Execute(call); err != nil {
				return err
			}
			if err := c.checkStored(count, call.RowCount); err != nil {
				return err
			}
			text, count = text[:headLength], 0
		}
		if row == nil {
			return nil
		}
	}
}

func (c *conn) appendRow(text []byte, row []value.Value) (_ []byte, err error) {
	separator := byte('(')
	for _, v := range row {
		if v.Kind() == value.List || v.Kind() == value.Identifier {
			v = value.OfString(v.String())
		}
		if text, err = c.server.Syntax.AppendLiteral(append(text, separator), v); err != nil {
			return text, err
		}
		separator = ','
	}
	return append(text, "),"...), nil
}

// checkStored reads the warnings, because LOAD DATA LOCAL, and any statement outside strict mode,
// turns errors into them.
func (c *conn) checkStored(sent, stored int64) error {
	warnings, err := drivers.Query(c, "SHOW WARNINGS LIMIT 1")
	switch {
	case err != nil:
		return err
	case len(warnings) > 0:
		code := warnings[0][1].String()
		warning := &drivers.Error{Class: drivers.Other, Code: code, Message: warnings[0][2].Text()}
		if code == "1062" || code == "1452" {
			warning.Class = drivers.Constraint
		}
		return warning
	case stored != sent:
		return drivers.ShortLoad(sent, stored)
	}
	return nil
}
