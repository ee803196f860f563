package postgres

import (
	"errors"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"loadstone/drivers"
)

// classes is searched by the whole SQLSTATE, and then by its first two characters.
var classes = map[string]drivers.Class{
	"40001": drivers.Conflict, "CR000": drivers.Conflict, "40P01": drivers.Conflict, "55P03": drivers.Conflict,
	"57014": drivers.Timeout,
	"08":    drivers.Connection, "08P01": drivers.Other, "57": drivers.Connection, "53300": drivers.Connection,
	"23":    drivers.Constraint,
	"42P04": drivers.AlreadyExists, "42P06": drivers.AlreadyExists, "42P07": drivers.AlreadyExists,
	"42701": drivers.AlreadyExists, "42710": drivers.AlreadyExists, "42723": drivers.AlreadyExists,
	"42": drivers.Syntax, "42501": drivers.Other, "42P05": drivers.Other,
}

const poolerHint = "behind a transaction pooler, use --no-prepare"

var hints = map[string]string{"26000": poolerHint, "42P05": poolerHint, "53300": "see the server's max_connections"}

func serverError(response *pgproto3.ErrorResponse) *drivers.Error {
	e := &drivers.Error{Class: drivers.Other, Code: response.Code, Message: response.Message, NoSuchTable: response.Code == "42P01"}
	for _, key := range []string{e.Code[:min(2, len(e.Code))], e.Code} {
		if class, known := classes[key]; known {
			e.Class = class
		}
	}
	for _, more := range []string{response.Detail, response.Hint, hints[e.Code]} {
		if more != "" && e.Class != drivers.Conflict {
			e.Message += "; " + strings.TrimSuffix(more, ".")
		}
	}
	// A session can be ended after its commit is durable, so that is no answer.
	if response.Severity == "FATAL" || response.SeverityUnlocalized == "FATAL" || response.SeverityUnlocalized == "PANIC" {
		e.Class, e.Indefinite = drivers.Connection, true
	}
	e.Indefinite = e.Indefinite || e.Code == "40003" || e.Code == "08007"
	return e
}

func connectError(err error) *drivers.Error {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		e := serverError(&pgproto3.ErrorResponse{Code: refusal.Code, Message: refusal.Message, Detail: refusal.Detail})
		e.Class = drivers.Connection
		return e
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	// pgconn gives a line for each attempt, and tries each host with and without TLS.
	lines := strings.Split(strings.TrimSpace(err.Error()), "\n")
	return &drivers.Error{Class: drivers.Connection, Message: strings.TrimSpace(lines[len(lines)-1])}
}
