package drivertest

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"loadstone/drivers"
	"loadstone/drivers/postgres"
)

const awkwardPassword = `p@:/?#%$;'"\ é`

// whoAmI connects, and returns the answer to a query or else the error.
func whoAmI(s *Server, address, defaultsFile, query string) string {
	parsed, err := drivers.ParseURL(address)
	if err != nil {
		return err.Error()
	}
	connector, err := s.Engine.Open(drivers.Target{URL: parsed, DefaultsFile: defaultsFile})
	if err != nil {
		return err.Error()
	}
	conn, err := connector.Connect(context.Background(), drivers.Session{})
	if err != nil {
		return err.Error()
	}
	defer conn.Close()
	rows, err := drivers.Query(conn, query)
	return fmt.Sprint(rows, err)
}

func expect(t *testing.T, what, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) || strings.Contains(got, awkwardPassword) {
		t.Errorf("%s: got %s, want %s", what, got, want)
	}
}

func writeFile(t *testing.T, path, text string) string {
	t.Helper()
	Need(t, os.MkdirAll(filepath.Dir(path), 0o700))
	Need(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestPostgresConventions(t *testing.T) {
	s := Postgres.Own(t, "--ssl=on")
	Need(t, s.Admin("CREATE USER certified", "CREATE USER awkward PASSWORD '"+strings.ReplaceAll(awkwardPassword, "'", "''")+"'"))
	closed, err := FreePort()
	Need(t, err)
	const query = "SELECT current_user, ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()"
	client := fmt.Sprintf("sslrootcert=%s/ca.crt&sslcert=%[1]s/client.certified.crt&sslkey=%[1]s/client.certified.key", s.Dir)
	for address, want := range map[string]string{
		fmt.Sprintf("postgres://%s@%s/postgres", url.UserPassword("awkward", awkwardPassword), s.Address()): "[[awkward true]]",
		fmt.Sprintf("postgres://awkward:%s@%s/postgres?sslmode=disable", awkwardPassword, s.Address()):      "[[awkward false]]",
		fmt.Sprintf("postgres://postgres@127.0.0.1:%d,%s/postgres", closed, s.Address()):                    "[[postgres true]]",
		fmt.Sprintf("postgres:///postgres?host=%s&port=%d&user=postgres", s.Dir, s.Port):                    "[[postgres false]]",
		fmt.Sprintf("postgres://certified@localhost:%d/postgres?sslmode=verify-full&%s", s.Port, client):    "[[certified true]]",
		fmt.Sprintf("postgres://certified@%s/postgres?sslmode=verify-full&%s", s.Address(), client):         "certificate",
		fmt.Sprintf("postgres://awkward:wrong@%s/postgres", s.Address()):                                    "password authentication failed",
		fmt.Sprintf("postgres://awkward:%s@%s/postgres?sslmode=x", awkwardPassword, s.Address()):            "sslmode",
	} {
		expect(t, address, whoAmI(s, address, "", query), want)
	}
	cockroach := &Server{Kind: &Kind{Engine: postgres.Engines[1]}}
	expect(t, "a folder of certificates", whoAmI(cockroach, fmt.Sprintf("cockroach://certified@localhost:%d/postgres?certs_dir=%s", s.Port, s.Dir), "", query), "[[certified true]]")
	escaped := strings.NewReplacer(`\`, `\\`, ":", `\:`).Replace(awkwardPassword)
	t.Setenv("PGPASSFILE", writeFile(t, t.TempDir()+"/pgpass", "*:*:*:awkward:"+escaped))
	for name, setting := range map[string]string{"PGHOST": "127.0.0.1", "PGPORT": fmt.Sprint(s.Port), "PGUSER": "awkward", "PGDATABASE": "postgres"} {
		t.Setenv(name, setting)
	}
	expect(t, "the environment", whoAmI(s, "postgres://", "", query), "[[awkward true]]")
}

func TestMySQLConventions(t *testing.T) {
	s := MySQL.Shared(t)
	Need(t, s.Admin("CREATE USER certified REQUIRE X509", "CREATE USER awkward IDENTIFIED BY '"+strings.NewReplacer("'", "''", `\`, `\\`).Replace(awkwardPassword)+"'"))
	closed, err := FreePort()
	Need(t, err)
	const query = "SELECT current_user(), variable_value <> '' FROM performance_schema.session_status WHERE variable_name = 'Ssl_cipher'"
	client := fmt.Sprintf("ssl-ca=%s/ca.crt&ssl-cert=%[1]s/client.certified.crt&ssl-key=%[1]s/client.certified.key", s.Dir)
	for address, want := range map[string]string{
		fmt.Sprintf("mysql://%s@%s", url.UserPassword("awkward", awkwardPassword), s.Address()):    "[[awkward@% 1]]",
		fmt.Sprintf("mysql://root@127.0.0.1:%d,%s/?ssl-mode=DISABLED", closed, s.Address()):        "[[root@localhost 0]]",
		fmt.Sprintf("mysql://root@/?socket=%s/socket", s.Dir):                                      "[[root@localhost 0]]",
		fmt.Sprintf("mysql://certified@%s/?%s", s.Address(), client):                               "[[certified@% 1]]",
		fmt.Sprintf("mysql://certified@localhost:%d/?ssl-mode=VERIFY_IDENTITY&%s", s.Port, client): "[[certified@% 1]]",
		fmt.Sprintf("mysql://certified@%s/?ssl-mode=VERIFY_IDENTITY&%s", s.Address(), client):      "certificate",
		fmt.Sprintf("mysql://root@%s/?ssl-mode=VERIFY_CA", s.Address()):                            "unknown authority",
		fmt.Sprintf("mysql://certified@%s", s.Address()):                                           "Access denied",
		fmt.Sprintf("mysql://root@%s/?sslmdoe=x", s.Address()):                                     "unknown URL option",
	} {
		expect(t, address, whoAmI(s, address, "", query), want)
	}
	folder := t.TempDir()
	quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(awkwardPassword)
	writeFile(t, folder+"/more/a.cnf", fmt.Sprintf("[Client]\nhost = 127.0.0.1 # here\nport=%d\n[mysqld]\nport=1\n", s.Port))
	file := writeFile(t, folder+"/my.cnf", "\ufeff; note\r\n[client]\r\nuser=nobody\r\ncompress\r\npassword = \""+quoted+"\" # secret\r\n!includedir more\r\n[mysql]\r\nuser=awkward\r\n")
	expect(t, "an option file", whoAmI(s, "mysql://", file, query), "[[awkward@% 1]]")
	expect(t, "a file that includes itself", whoAmI(s, "mysql://", writeFile(t, file, "!include my.cnf"), query), "10 files deep")
}

func TestCassandraConventions(t *testing.T) {
	s := Cassandra.Shared(t)
	Need(t, s.Admin("CREATE ROLE awkward WITH LOGIN = true AND PASSWORD = '"+strings.ReplaceAll(awkwardPassword, "'", "''")+"'"))
	const query = "SELECT cluster_name FROM system.local"
	user := url.UserPassword("awkward", awkwardPassword)
	for address, want := range map[string]string{
		fmt.Sprintf("cassandra://%s@%s/not_yet?consistency=one", user, s.Address()):                          "[[test]]",
		fmt.Sprintf("cassandra://%s@%s?sslrootcert=%s/ca.crt", user, s.Address(), s.Dir):                     "[[test]]",
		fmt.Sprintf("cassandra://%s@%s?sslmode=verify-ca", user, s.Address()):                                "unknown authority",
		fmt.Sprintf("cassandra://%s@%s?sslmode=verify-full&sslrootcert=%s/ca.crt", user, s.Address(), s.Dir): "certificate",
		fmt.Sprintf("cassandra://awkward:wrong@%s", s.Address()):                                             "password are incorrect",
		fmt.Sprintf("cassandra://%s?consistency=most", s.Address()):                                          "invalid consistency",
	} {
		expect(t, address, whoAmI(s, address, "", query), want)
	}
}
