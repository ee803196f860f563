package drivertest

import (
	"net"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"

	"loadstone/drivers/postgres"
)

// ScriptedCockroach speaks just enough of the protocol to stand in for CockroachDB, whose server
// is not open source. Every statement succeeds, unless the script has a fault for it.
type ScriptedCockroach struct {
	Database
	mu sync.Mutex
	// faults has, for a statement's first word, the SQLSTATEs to answer with in turn. "cut" closes
	// the connection instead.
	faults map[string][]string
	seen   []string
}

// NewScriptedCockroach starts one for the length of the test.
func NewScriptedCockroach(t testing.TB, faults map[string][]string) *ScriptedCockroach {
	s := &ScriptedCockroach{faults: faults}
	s.Database = Database{postgres.Engines[1], "cockroach://" + serve(t, s.converse) + "/db?sslmode=disable"}
	return s
}

// Seen returns the statements so far, each with its values.
func (s *ScriptedCockroach) Seen() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Join(s.seen, "; ")
}

func (s *ScriptedCockroach) faultFor(statement string) (code string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	verb, _, _ := strings.Cut(statement, " ")
	if s.seen = append(s.seen, statement); len(s.faults[verb]) > 0 {
		code, s.faults[verb] = s.faults[verb][0], s.faults[verb][1:]
	}
	return code
}

func (s *ScriptedCockroach) converse(conn net.Conn) {
	wire, status := pgproto3.NewBackend(conn, conn), byte('I')
	if _, err := wire.ReceiveStartupMessage(); err != nil {
		return
	}
	wire.Send(&pgproto3.AuthenticationOk{})
	wire.Send(&pgproto3.ParameterStatus{Name: "crdb_version", Value: "CockroachDB CCL v0 (scripted)"})
	wire.Send(&pgproto3.ReadyForQuery{TxStatus: status})
	run := func(statement string) bool {
		switch code := s.faultFor(statement); {
		case code == "cut":
			_ = conn.Close()
		case code != "":
			wire.Send(&pgproto3.ErrorResponse{Severity: "ERROR", Code: code, Message: "scripted"})
			status = map[byte]byte{'I': 'I', 'T': 'E', 'E': 'E'}[status]
		default:
			if statement == "COMMIT" || statement == "ROLLBACK" {
				status = 'I'
			} else if strings.HasPrefix(statement, "BEGIN") || strings.HasPrefix(statement, "ROLLBACK TO") {
				status = 'T'
			}
			wire.Send(&pgproto3.CommandComplete{CommandTag: []byte("UPDATE 1")})
			return true
		}
		return false
	}
	for statement, skipping := "", false; wire.Flush() == nil; {
		received, err := wire.Receive()
		if err != nil {
			return
		}
		switch message := received.(type) {
		case *pgproto3.Query:
			run(message.String)
			wire.Send(&pgproto3.ReadyForQuery{TxStatus: status})
		case *pgproto3.Parse:
			statement = message.Query
		case *pgproto3.Bind:
			for _, parameter := range message.Parameters {
				statement += " <" + string(parameter) + ">"
			}
		case *pgproto3.Execute:
			skipping = skipping || !run(statement)
		case *pgproto3.Sync:
			skipping = false
			wire.Send(&pgproto3.ReadyForQuery{TxStatus: status})
		}
	}
}
