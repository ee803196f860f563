package drivertest

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"loadstone/drivers/mysql"
	"loadstone/drivers/postgres"
)

// Postgres does not wait for the disk, and offers TLS only when given ssl=on.
var Postgres = &Kind{
	Name: "postgres", proxyOptions: "?sslmode=disable", Engine: postgres.Engines[0], stopSignal: syscall.SIGQUIT,
	url: "postgres://postgres@127.0.0.1:%d/%s", adminDatabase: "postgres", createDatabase: "CREATE DATABASE %s",
	create: func(s *Server) error {
		if err := finish(s.program(true, "initdb", "-D", "data", "-A", "trust", "-U", "postgres", "-E", "UTF8", "--locale=C", "--no-sync")); err != nil {
			return err
		}
		rules := "local all all trust\nhost replication all all trust\nhost all postgres all trust\nhostssl all certified all cert\nhost all all all scram-sha-256\n"
		if err := os.WriteFile(s.Dir+"/data/pg_hba.conf", []byte(rules), 0o600); err != nil {
			return err
		}
		return WriteCertificates(s.Dir)
	},
	command: func(s *Server) (*exec.Cmd, error) {
		return s.program(true, "postgres", append([]string{
			"-D", s.Dir + "/data", "-p", strconv.Itoa(s.Port), "-h", "127.0.0.1", "-k", s.Dir, "-F", "--max_connections=200",
			"--ssl_ca_file=" + s.Dir + "/ca.crt", "--ssl_cert_file=" + s.Dir + "/node.crt", "--ssl_key_file=" + s.Dir + "/node.key",
		}, s.Args...)...)
	},
}

func mysqlArgs(s *Server, more ...string) []string {
	args := []string{"--no-defaults", "--datadir=" + s.Dir + "/data"}
	if os.Geteuid() == 0 {
		args = append(args, "--user=root")
	}
	return append(args, more...)
}

func mysqlServerArgs(s *Server, more ...string) []string {
	return append(mysqlArgs(s, append(more,
		"--bind-address=127.0.0.1", "--port="+strconv.Itoa(s.Port), "--socket="+s.Dir+"/socket", "--pid-file="+s.Dir+"/pid", "--tmpdir="+s.Dir,
		"--skip-log-bin", "--innodb-flush-log-at-trx-commit=0", "--character-set-server=utf8mb4")...), s.Args...)
}

// MySQL forbids LOAD DATA LOCAL, as it does by default, and has certificates from WriteCertificates.
var MySQL = &Kind{
	Name: "mysql", proxyOptions: "?ssl-mode=disabled", Engine: mysql.Engines[0], stopSignal: syscall.SIGKILL,
	url: "mysql://root@127.0.0.1:%d/%s", adminDatabase: "mysql", createDatabase: "CREATE DATABASE %s",
	create: func(s *Server) error {
		if path, err := Find("mysqld"); err == nil {
			if version, _ := exec.Command(path, "--version").Output(); bytes.Contains(version, []byte("MariaDB")) {
				return fmt.Errorf("MySQL is %w: mysqld here is MariaDB", ErrNotInstalled)
			}
		}
		if err := finish(s.program(false, "mysqld", mysqlArgs(s, "--initialize-insecure")...)); err != nil {
			return err
		}
		return WriteCertificates(s.Dir)
	},
	command: func(s *Server) (*exec.Cmd, error) {
		return s.program(false, "mysqld", mysqlServerArgs(s, "--mysqlx=OFF",
			"--ssl-ca="+s.Dir+"/ca.crt", "--ssl-cert="+s.Dir+"/node.crt", "--ssl-key="+s.Dir+"/node.key")...)
	},
}

// MariaDB allows LOAD DATA LOCAL, as it does by default.
var MariaDB = &Kind{
	Name: "mariadb", Engine: mysql.Engines[1], stopSignal: syscall.SIGKILL,
	url: "mariadb://root@127.0.0.1:%d/%s", adminDatabase: "mysql", createDatabase: "CREATE DATABASE %s",
	create: func(s *Server) error {
		return finish(s.program(false, "mariadb-install-db", mysqlArgs(s, "--tmpdir="+s.Dir, "--auth-root-authentication-method=normal", "--skip-test-db")...))
	},
	command: func(s *Server) (*exec.Cmd, error) { return s.program(false, "mariadbd", mysqlServerArgs(s)...) },
}

// PgBouncer pools transactions onto two connections to a PostgreSQL server.
func PgBouncer(behind *Server) *Kind {
	return &Kind{
		Name: "pgbouncer", stopSignal: syscall.SIGKILL, url: Postgres.url,
		command: func(s *Server) (*exec.Cmd, error) {
			settings := fmt.Sprintf("[databases]\n* = host=127.0.0.1 port=%d user=postgres\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = %d\n"+
				"unix_socket_dir =\nauth_type = any\npool_mode = transaction\ndefault_pool_size = 2\n", behind.Port, s.Port)
			if err := os.WriteFile(s.Dir+"/pgbouncer.ini", []byte(settings), 0o600); err != nil {
				return nil, err
			}
			return s.program(true, "pgbouncer", "pgbouncer.ini")
		},
	}
}

// Replica is a streaming replica of a PostgreSQL server.
func Replica(primary *Server) *Kind {
	replica := *Postgres
	replica.Name, replica.create = "replica", func(s *Server) error {
		if err := finish(s.program(true, "pg_basebackup", "-D", "data", "-R", "-N", "-c", "fast", "-d", primary.URL("postgres"))); err != nil {
			return err
		}
		return WriteCertificates(s.Dir)
	}
	return &replica
}
