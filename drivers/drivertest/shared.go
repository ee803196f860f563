package drivertest

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"loadstone/drivers"
	"loadstone/drivers/sqlite"
)

var shared struct {
	sync.Mutex
	servers map[*Kind]func() (*Server, error)
}

// StopShared stops the servers that Shared started. A package's TestMain calls it.
func StopShared() {
	for _, started := range shared.servers {
		if s, err := started(); err == nil {
			s.Stop()
		}
	}
}

// Need skips a test whose program is not installed, and fails it under CI=true or for any other error.
func Need(t testing.TB, err error) {
	t.Helper()
	if errors.Is(err, ErrNotInstalled) && os.Getenv("CI") != "true" {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
}

// Shared returns the one server of this kind that a package's tests share.
func (k *Kind) Shared(t testing.TB) *Server {
	t.Helper()
	shared.Lock()
	if shared.servers == nil {
		shared.servers = map[*Kind]func() (*Server, error){}
	}
	if shared.servers[k] == nil {
		shared.servers[k] = sync.OnceValues(func() (*Server, error) { return k.Start() })
	}
	started := shared.servers[k]
	shared.Unlock()
	s, err := started()
	Need(t, err)
	return s
}

// Own returns a server for one test, which may do to it what it likes.
func (k *Kind) Own(t testing.TB, args ...string) *Server {
	t.Helper()
	s, err := k.Start(args...)
	Need(t, err)
	t.Cleanup(s.Stop)
	return s
}

// Database is an empty database for one test.
type Database struct {
	Engine *drivers.Engine
	URL    string
}

// NewDatabase makes a database on the server.
func (s *Server) NewDatabase(t testing.TB) Database {
	t.Helper()
	url, err := s.CreateDatabase()
	Need(t, err)
	return Database{s.Engine, url}
}

// SQLite makes a database in a temporary file.
func SQLite(t testing.TB) Database {
	return Database{sqlite.Engine, "sqlite:" + filepath.Join(t.TempDir(), "test.db") + "?synchronous=off"}
}

// EachSQL runs a test on a new database of each SQL engine.
func EachSQL(t *testing.T, test func(*testing.T, Database)) {
	t.Run("sqlite", func(t *testing.T) { test(t, SQLite(t)) })
	for _, kind := range []*Kind{Postgres, MySQL, MariaDB} {
		t.Run(kind.Name, func(t *testing.T) { test(t, kind.Shared(t).NewDatabase(t)) })
	}
}

// Open connects for the length of the test.
func (d Database) Open(t testing.TB, session drivers.Session) drivers.Conn {
	t.Helper()
	conn, err := Connect(d.Engine, d.URL, session)
	Need(t, err)
	t.Cleanup(conn.Close)
	return conn
}

// Query runs statements on a connection of their own, and returns the last one's rows as text.
func (d Database) Query(t testing.TB, statements ...string) (rows [][]string) {
	t.Helper()
	conn, err := Connect(d.Engine, d.URL, drivers.Session{})
	Need(t, err)
	defer conn.Close()
	for _, statement := range statements {
		values, err := drivers.Query(conn, statement)
		if rows = nil; err != nil {
			t.Fatalf("%s: %v", statement, err)
		}
		for _, row := range values {
			texts := make([]string, len(row))
			for i, v := range row {
				texts[i] = v.String()
			}
			rows = append(rows, texts)
		}
	}
	return rows
}

// One returns the first value that a query gives.
func (d Database) One(t testing.TB, query string) string {
	t.Helper()
	rows := d.Query(t, query)
	if len(rows) == 0 {
		t.Fatalf("%s gave no row", query)
	}
	return rows[0][0]
}
