package drivers

import (
	"errors"
	"fmt"
	"io"
)

// Class sorts errors by what a client should do about them.
type Class string

// The classes of driver errors.
const (
	Conflict      Class = "conflict"
	Timeout       Class = "timeout"
	Connection    Class = "connection"
	Constraint    Class = "constraint"
	AlreadyExists Class = "already_exists"
	Syntax        Class = "syntax"
	Other         Class = "other"
)

// Classes lists every class.
var Classes = []Class{Conflict, Timeout, Connection, Constraint, AlreadyExists, Syntax, Other}

// Error is a failure of a call.
type Error struct {
	Class Class
	// Code is the server's own: a SQLSTATE or an error number.
	Code    string
	Message string
	// Indefinite means that the request may have been sent, and no answer says what became of it.
	Indefinite bool
	// NoSuchTable marks the Syntax error for a table that does not exist.
	NoSuchTable bool
}

func (e *Error) Error() string {
	if e.Code == "" {
		return e.Message
	}
	return fmt.Sprintf("%s (%s)", e.Message, e.Code)
}

// SQLState is how libraries for PostgreSQL's protocol read the code.
func (e *Error) SQLState() string { return e.Code }

// AsError returns the *Error in err, or else wraps err as one of class Other.
func AsError(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	return &Error{Class: Other, Message: err.Error()}
}

// Lost is the error for a connection that failed during a call.
func Lost(cause error) *Error {
	message := "the connection was lost: " + cause.Error()
	if errors.Is(cause, io.EOF) || errors.Is(cause, io.ErrUnexpectedEOF) {
		message = "the server closed the connection"
	}
	return &Error{Class: Connection, Message: message, Indefinite: true}
}

// ErrBroken is the error for a call that was not sent, since the connection had already failed.
var ErrBroken = &Error{Class: Connection, Message: "the connection is closed"}

// ShortLoad is the error for a bulk load that stored another number of rows than it sent.
func ShortLoad(sent, stored int64) *Error {
	return &Error{Class: Other, Message: fmt.Sprintf("%d rows were sent, but the server stored %d", sent, stored)}
}

// ErrSettingsBehindPooler refuses settings that would stay on a pooler's connections.
var ErrSettingsBehindPooler = errors.New("--no-prepare leaves no setting on a connection: set the target's settings on its user or database instead")
