package drivertest

import (
	"crypto/rand"
	"fmt"
	"net/url"
	"os"
	"strings"
	"testing"

	"loadstone/drivers"
	"loadstone/drivers/null"
	"loadstone/drivers/postgres"
	"loadstone/spec/value"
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

func TestLoadDataConvertsText(t *testing.T) {
	db := MariaDB.Shared(t).NewDatabase(t)
	loader := db.Open(t, drivers.Session{}).(drivers.Loader)
	for i, columnType := range []string{"TEXT", "VARCHAR(9) CHARACTER SET latin1", "CHAR(9) CHARACTER SET utf16", "ENUM('é')"} {
		table := fmt.Sprint("t", i)
		db.Query(t, "CREATE TABLE "+table+" (c "+columnType+")")
		Need(t, loader.Load(table, []string{"c"}, rowSource([][]value.Value{{value.OfString("é")}})))
		if got := db.One(t, "SELECT c FROM "+table); got != "é" {
			t.Errorf("%s holds %q", columnType, got)
		}
	}
}

func TestCassandra(t *testing.T) { Conformance(t, Cassandra.Shared(t).NewDatabase) }

// LOADSTONE_TEST_COCKROACH is the URL of a real cluster in which the test may create databases.
// Without it, the cockroach engine runs against PostgreSQL.
func TestCockroach(t *testing.T) {
	engine, cluster := postgres.Engines[1], os.Getenv("LOADSTONE_TEST_COCKROACH")
	Conformance(t, func(t testing.TB) Database {
		if cluster == "" {
			return Database{engine, Postgres.Shared(t).NewDatabase(t).URL}
		}
		address, err := url.Parse(cluster)
		Need(t, err)
		name := "loadstone_" + strings.ToLower(rand.Text())
		Database{engine, cluster}.Query(t, "CREATE DATABASE "+name)
		t.Cleanup(func() { Database{engine, cluster}.Query(t, "DROP DATABASE "+name) })
		address.Path = "/" + name
		return Database{engine, address.String()}
	})
}
