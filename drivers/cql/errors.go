package cql

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/gocql/gocql"

	"loadstone/drivers"
)

var classes = map[int]drivers.Class{
	gocql.ErrCodeUnavailable: drivers.Connection, gocql.ErrCodeBootstrapping: drivers.Connection,
	gocql.ErrCodeWriteTimeout: drivers.Timeout, gocql.ErrCodeReadTimeout: drivers.Timeout, gocql.ErrCodeCASWriteUnknown: drivers.Timeout,
	gocql.ErrCodeSyntax: drivers.Syntax, gocql.ErrCodeInvalid: drivers.Syntax, gocql.ErrCodeAlreadyExists: drivers.AlreadyExists,
}

// mayHaveApplied holds the answers after which some replica may have the write.
var mayHaveApplied = map[int]bool{
	gocql.ErrCodeWriteTimeout: true, gocql.ErrCodeWriteFailure: true, gocql.ErrCodeCASWriteUnknown: true,
	gocql.ErrCodeServer: true, gocql.ErrCodeTruncate: true,
}

func classify(err error) *drivers.Error {
	var answer gocql.RequestError
	var unfit gocql.MarshalError
	switch {
	case errors.As(err, &answer):
		code, message := answer.Code(), answer.Message()
		e := &drivers.Error{Class: drivers.Other, Code: fmt.Sprintf("%04X", code), Message: message, Indefinite: mayHaveApplied[code]}
		if class, known := classes[code]; known {
			e.Class = class
		}
		if code == gocql.ErrCodeInvalid && strings.Contains(message, "already exists") {
			e.Class = drivers.AlreadyExists
		}
		e.NoSuchTable = code == gocql.ErrCodeInvalid && (strings.Contains(message, "unconfigured table") || strings.HasSuffix(message, "does not exist"))
		return e
	case errors.As(err, &unfit), errors.Is(err, gocql.ErrUseStmt), strings.HasPrefix(err.Error(), "gocql: expected "):
		return &drivers.Error{Class: drivers.Other, Message: err.Error()}
	case errors.Is(err, gocql.ErrNoConnections), errors.Is(err, gocql.ErrSessionClosed):
		return &drivers.Error{Class: drivers.Connection, Message: "no node can be reached"}
	case errors.Is(err, context.Canceled), errors.Is(err, gocql.ErrTimeoutNoResponse):
		return &drivers.Error{Class: drivers.Timeout, Message: "no answer came in time", Indefinite: true}
	}
	return drivers.Lost(err)
}

func (c *conn) translate(err error) error {
	if err == nil {
		return nil
	}
	e := classify(err)
	if c.unreachable = e.Class == drivers.Connection; strings.HasPrefix(e.Message, "No keyspace has been specified") {
		if e.Message, e.NoSuchTable = "there is no keyspace to use: name one in the URL, as in cassandra://host/keyspace", true; c.session.awaitsKeyspace {
			e.Message = fmt.Sprintf("keyspace %s does not exist", c.connector.keyspace)
		}
	}
	return e
}
