package drivertest

import (
	"testing"

	"loadstone/drivers/null"
)

func TestMain(m *testing.M) {
	defer StopShared()
	m.Run()
}

func TestSQLite(t *testing.T) { Conformance(t, SQLite) }

func TestNull(t *testing.T) {
	Conformance(t, func(testing.TB) Database { return Database{null.Engine, "null:"} })
}

func TestServers(t *testing.T) {
	for _, kind := range []*Kind{Postgres, MySQL, MariaDB} {
		t.Run(kind.Name, func(t *testing.T) { Conformance(t, kind.Shared(t).NewDatabase) })
	}
}

// The other way of loading, and of escaping, than the shared server's.
func TestMySQLWithLocalFilesAndNoBackslashEscapes(t *testing.T) {
	Conformance(t, MySQL.Own(t, "--local-infile=ON", "--sql-mode=NO_BACKSLASH_ESCAPES").NewDatabase)
}
