package mysql

import (
	"database/sql/driver"
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-sql-driver/mysql"

	"loadstone/drivers"
)

const codeNoSuchTable = 1146

// classes holds the error numbers whose SQLSTATE does not tell their class.
var classes = map[uint16]drivers.Class{
	1213: drivers.Conflict, 1205: drivers.Conflict, 1020: drivers.Conflict, 3572: drivers.Conflict,
	1317: drivers.Timeout, 1969: drivers.Timeout, 3024: drivers.Timeout, 1028: drivers.Timeout,
	1053: drivers.Connection, 1927: drivers.Connection, 3169: drivers.Connection, 4031: drivers.Connection,
	1364: drivers.Constraint, 3819: drivers.Constraint,
	1007: drivers.AlreadyExists, 1050: drivers.AlreadyExists, 1060: drivers.AlreadyExists, 1061: drivers.AlreadyExists,
	1068: drivers.AlreadyExists, 1304: drivers.AlreadyExists, 1359: drivers.AlreadyExists, 1826: drivers.AlreadyExists,
	1052: drivers.Syntax, 1044: drivers.Other, 1142: drivers.Other, 1461: drivers.Other,
}

var classesByState = map[string]drivers.Class{"23": drivers.Constraint, "42": drivers.Syntax, "40": drivers.Conflict}

var hints = map[uint16]string{
	1040: "; see the server's max_connections",
	1046: "; name one in the URL, as in mysql://user@host/database",
	1243: "; behind a transaction pooler, use --no-prepare",
}

// serverError returns nil for an error that did not come from the server.
func serverError(err error) *drivers.Error {
	answer, ok := errors.AsType[*mysql.MySQLError](err)
	if !ok {
		return nil
	}
	e := &drivers.Error{
		Class: drivers.Other, Code: strconv.Itoa(int(answer.Number)),
		Message: strings.TrimSpace(answer.Message) + hints[answer.Number], NoSuchTable: answer.Number == codeNoSuchTable,
	}
	if class, known := classes[answer.Number]; known {
		e.Class = class
	} else if class, known := classesByState[string(answer.SQLState[:2])]; known {
		e.Class = class
	}
	const codeDuringCommit = 1180
	e.Indefinite = e.Class == drivers.Connection || answer.Number == codeDuringCommit
	return e
}

var cutShort = regexp.MustCompile(`(?i)time ?out|cancel`)

func (c *conn) translate(err error) error {
	if err == nil {
		return nil
	}
	switch answer := serverError(err); {
	case answer != nil:
		if c.flavor.vagueErrors && answer.Code == "1105" && cutShort.MatchString(answer.Message) {
			answer.Class = drivers.Timeout
		}
		c.broken = c.broken || answer.Class == drivers.Connection
		return answer
	case errors.Is(err, driver.ErrBadConn): // the library's promise that nothing was sent
		c.broken = true
		return drivers.ErrBroken
	case errors.Is(err, mysql.ErrInvalidConn) || !c.session.IsValid():
		c.broken = true
		return drivers.Lost(err)
	case errors.Is(err, driver.ErrSkip):
		return &drivers.Error{Class: drivers.Syntax, Message: "the statement is too long, or has a ? of its own; write $name for a value"}
	}
	return drivers.AsError(err)
}
