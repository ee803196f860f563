package cql

import (
	"testing"

	"github.com/gocql/gocql"

	"loadstone/drivers"
)

// answer fakes the errors that only a cluster of several nodes gives.
type answer int

func (a answer) Code() int       { return int(a) }
func (a answer) Message() string { return "faked" }
func (a answer) Error() string   { return "faked" }

func TestAWriteThatTimedOutMayHaveApplied(t *testing.T) {
	for code, want := range map[answer]drivers.Error{
		gocql.ErrCodeWriteTimeout:    {Class: drivers.Timeout, Indefinite: true},
		gocql.ErrCodeCASWriteUnknown: {Class: drivers.Timeout, Indefinite: true},
		gocql.ErrCodeWriteFailure:    {Class: drivers.Other, Indefinite: true},
		gocql.ErrCodeReadTimeout:     {Class: drivers.Timeout},
		gocql.ErrCodeOverloaded:      {Class: drivers.Other},
	} {
		if got := classify(code); got.Class != want.Class || got.Indefinite != want.Indefinite {
			t.Errorf("%04X: %+v", int(code), got)
		}
	}
}
