// Package postgres speaks PostgreSQL's protocol. pgconn connects, authenticates and cancels;
// statements go straight through pgproto3, with buffers that are reused.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"loadstone/drivers"
	"loadstone/drivers/socket"
	"loadstone/spec/sqltext"
	"loadstone/spec/value"
)

// Engines lists the servers that speak this protocol.
var Engines = []*drivers.Engine{{
	Name: "postgres", Aliases: []string{"postgresql", "pg", "pgsql"}, Dialects: []string{"postgres"},
	Syntax: sqltext.Postgres, Columns: drivers.StandardColumns, ErrorAbortsTransaction: true, Open: open,
}, {
	Name: "cockroach", Aliases: []string{"cockroachdb"}, Dialects: []string{"cockroach", "postgres"},
	Syntax: sqltext.Postgres, Columns: drivers.StandardColumns, ErrorAbortsTransaction: true, ReadsThePast: true, Open: openCockroach,
}}

type connector struct {
	config *pgconn.Config
	target drivers.Target
}

func open(target drivers.Target) (drivers.Connector, error) {
	if target.NoPrepare && len(target.Settings) > 0 {
		return nil, drivers.ErrSettingsBehindPooler
	}
	config, err := pgconn.ParseConfig(keywords(target.URL))
	if parseError, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
		parseError.ConnString = target.URL.String()
		return nil, parseError
	} else if err != nil {
		return nil, err
	}
	if password, given := target.URL.Password(); given {
		config.Password = password
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = socket.ConnectTimeout
	}
	config.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := socket.Dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return conn, nil
	}
	// Poolers track these, so they are safe behind one.
	for name := range config.RuntimeParams {
		if slices.Contains([]string{"client_encoding", "datestyle"}, strings.ToLower(name)) {
			delete(config.RuntimeParams, name)
		}
	}
	config.RuntimeParams["client_encoding"], config.RuntimeParams["DateStyle"] = "UTF8", "ISO"
	if _, given := target.URL.Options["timezone"]; !given {
		config.RuntimeParams["timezone"] = "UTC"
	}
	if config.RuntimeParams["application_name"] == "" {
		config.RuntimeParams["application_name"] = "loadstone"
	}
	return &connector{config, target}, nil
}

// keywords writes the URL in libpq's other form. What it leaves out, pgconn takes from the PG*
// variables, the service file and .pgpass.
func keywords(u drivers.URL) string {
	var hosts, ports []string
	for _, host := range u.Hosts {
		name, port := drivers.HostAndPort(host)
		hosts, ports = append(hosts, name), append(ports, port)
	}
	if strings.Join(ports, "") == "" {
		ports = nil
	}
	for i := range ports {
		if ports[i] == "" {
			ports[i] = "5432"
		}
	}
	settings := map[string]string{"user": u.User, "dbname": u.Path, "host": strings.Join(hosts, ","), "port": strings.Join(ports, ",")}
	maps.Copy(settings, u.Options)
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		if settings[name] != "" {
			fmt.Fprintf(&text, "%s='%s' ", name, strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(settings[name]))
		}
	}
	return text.String()
}

func (k *connector) Connect(ctx context.Context, session drivers.Session) (drivers.Conn, error) {
	pg, err := pgconn.ConnectConfig(ctx, k.config)
	if err != nil {
		return nil, connectError(err)
	}
	c := &conn{pg: pg, socket: socketOf(pg.Conn()), wire: pgproto3.NewFrontend(pg.Conn(), pg.Conn()), status: 'I', byText: map[string]drivers.Prepared{}}
	c.server = drivers.Server{Version: "PostgreSQL " + pg.ParameterStatus("server_version"), Syntax: sqltext.Postgres}
	c.noteParameter("standard_conforming_strings", pg.ParameterStatus("standard_conforming_strings"))
	if !k.target.NoPrepare {
		defer context.AfterFunc(ctx, c.Abort)()
		if err := c.setUp(session, k.target.Settings); err != nil {
			c.Close()
			return nil, err
		}
	}
	if version := pg.ParameterStatus("crdb_version"); version != "" {
		c.server.Version, _, _ = strings.Cut(version, " (")
		return cockroachConn{c}, nil
	}
	return c, nil
}

func socketOf(conn net.Conn) *socket.Conn {
	if encrypted, ok := conn.(interface{ NetConn() net.Conn }); ok {
		conn = encrypted.NetConn()
	}
	return conn.(*socket.Conn)
}

func (c *conn) setUp(session drivers.Session, settings []drivers.Setting) (err error) {
	if session.Timeout > 0 {
		millis := min(session.Timeout.Milliseconds()+1, 1<<31-1)
		settings = slices.Concat([]drivers.Setting{{Name: "statement_timeout", Value: value.OfInt(millis)}}, settings)
	}
	if session.ReadOnly {
		settings = slices.Concat(settings, []drivers.Setting{{Name: "default_transaction_read_only", Value: value.OfBool(true)}})
	}
	for _, setting := range settings {
		if _, err := drivers.Query(c, "SELECT set_config($1, $2, false)", value.OfString(setting.Name), setting.Value); err != nil {
			return err
		}
	}
	if session.Pipeline {
		if c.begin.Prepared, err = c.Prepare("BEGIN"); err == nil {
			c.commit.Prepared, err = c.Prepare("COMMIT")
		}
	}
	return err
}

func (c *conn) CheckLimits(connections, _ int) error {
	rows, err := drivers.Query(c, "SELECT current_setting('max_connections')")
	if err != nil {
		return err
	}
	if limit, _ := strconv.Atoi(rows[0][0].String()); limit > 0 && connections > limit {
		return fmt.Errorf("the run needs %d connections, but the server's max_connections is %d", connections, limit)
	}
	return nil
}
