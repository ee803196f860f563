// Package mysql speaks MySQL's protocol through go-sql-driver, with one driver.Conn for each
// worker and no database/sql pool.
package mysql

import (
	"context"
	"database/sql/driver"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"

	"loadstone/drivers"
	"loadstone/drivers/socket"
	"loadstone/spec/sqltext"
	"loadstone/spec/value"
)

// Engines lists the servers that speak this protocol.
var Engines = []*drivers.Engine{
	{Name: "mysql", Dialects: []string{"mysql"}, Syntax: sqltext.MySQL, Open: open},
	{Name: "mariadb", Dialects: []string{"mariadb", "mysql"}, Syntax: sqltext.MySQL, Open: open},
}

type connector struct {
	// hosts has a configuration for each host, in the order to try them.
	hosts  []*mysql.Config
	target drivers.Target
}

func open(target drivers.Target) (drivers.Connector, error) {
	if target.NoPrepare && len(target.Settings) > 0 {
		return nil, drivers.ErrSettingsBehindPooler
	}
	for _, setting := range target.Settings {
		if !sqltext.IsPlainName(setting.Name) {
			return nil, fmt.Errorf("%q is not the name of a setting", setting.Name)
		}
	}
	hosts, err := configure(target)
	return &connector{hosts, target}, err
}

func (k *connector) Connect(ctx context.Context, session drivers.Session) (_ drivers.Conn, err error) {
	for _, host := range k.hosts {
		var c *conn
		if c, err = dial(ctx, host, session.Pipeline); err != nil {
			continue
		}
		c.stateless = k.target.NoPrepare
		stop := context.AfterFunc(ctx, c.Abort)
		err = c.setUp(session, k.target.Settings)
		if stop(); err == nil {
			return c, nil
		}
		c.Close()
	}
	return nil, err
}

// session is the part of go-sql-driver's connection that is used.
type session interface {
	driver.Conn
	driver.ExecerContext
	driver.QueryerContext
	driver.Validator
}

func dial(ctx context.Context, host *mysql.Config, multiStatements bool) (*conn, error) {
	c := &conn{host: host, counts: drivers.Call{Rows: &drivers.Rows{Limit: 1, Arena: &value.Arena{}}}}
	config := host.Clone()
	config.MultiStatements = multiStatements
	config.DialFunc = func(ctx context.Context, network, address string) (_ net.Conn, err error) {
		if c.socket, err = socket.Dial(ctx, network, address); err != nil {
			return nil, err
		}
		return c.socket, nil
	}
	library, err := mysql.NewConnector(config)
	if err != nil {
		return nil, drivers.AsError(err)
	}
	// The library's own timeout covers the dial but not the handshake.
	ctx, cancel := context.WithTimeout(ctx, config.Timeout)
	defer cancel()
	opened, err := library.Connect(ctx)
	if err != nil {
		failure := serverError(err)
		if failure == nil {
			failure = &drivers.Error{Message: err.Error()}
		}
		failure.Class, failure.Indefinite = drivers.Connection, false
		return nil, failure
	}
	c.session = opened.(session)
	return c, nil
}

func (c *conn) setUp(session drivers.Session, settings []drivers.Setting) error {
	facts, err := c.queryRow("SELECT version(), connection_id(), @@sql_mode, @@autocommit")
	if err != nil {
		return err
	}
	isMariaDB := strings.Contains(facts[0].Text(), "MariaDB")
	c.id, c.server = facts[1].String(), drivers.Server{Version: "MySQL " + facts[0].Text(), Syntax: sqltext.MySQL}
	if isMariaDB {
		version, _, _ := strings.Cut(facts[0].Text(), "-")
		c.server.Version = "MariaDB " + version
	}
	sqlMode := facts[2].Text()
	if !c.stateless {
		text := []byte("SET autocommit = 1, time_zone = '+00:00'")
		if timeout := session.Timeout + time.Millisecond; session.Timeout > 0 && isMariaDB {
			text = fmt.Appendf(text, ", max_statement_time = %.3f", timeout.Seconds())
		} else if session.Timeout > 0 {
			text = fmt.Appendf(text, ", max_execution_time = %d", timeout.Milliseconds())
		}
		c.noteMode(sqlMode)
		for _, setting := range settings {
			if text, err = c.server.Syntax.AppendLiteral(fmt.Appendf(text, ", %s = ", setting.Name), setting.Value); err != nil {
				return drivers.AsError(err)
			}
			if strings.EqualFold(setting.Name, "sql_mode") {
				sqlMode = setting.Value.Text()
			}
		}
		if err := drivers.Exec(c, string(text)); err != nil {
			return err
		}
	} else if facts[3].String() == "0" {
		return &drivers.Error{Class: drivers.Other, Message: "the server starts sessions with autocommit off, which --no-prepare may not change"}
	}
	c.noteMode(sqlMode)
	if session.Isolation != "" && !c.stateless {
		c.isolation = session.Isolation
		if err := drivers.Exec(c, "SET SESSION TRANSACTION ISOLATION LEVEL "+c.isolation); err != nil {
			return err
		}
	}
	if session.ReadOnly {
		return drivers.Exec(c, "SET SESSION TRANSACTION READ ONLY")
	}
	return nil
}

func (c *conn) noteMode(sqlMode string) {
	c.server.Syntax.BackslashEscapes = !strings.Contains(strings.ToUpper(sqlMode), "NO_BACKSLASH_ESCAPES")
}

func (c *conn) queryRow(text string) ([]value.Value, error) {
	rows, err := drivers.Query(c, text)
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, &drivers.Error{Class: drivers.Other, Message: "the server gave no row for " + text}
	}
	return rows[0], nil
}

func (c *conn) CheckLimits(connections, preparedStatements int) error {
	limits, err := c.queryRow("SELECT @@max_connections, @@max_prepared_stmt_count")
	if err != nil {
		return err
	}
	if limit, _ := strconv.Atoi(limits[0].String()); limit > 0 && connections > limit {
		return fmt.Errorf("the run needs %d connections, but the server's max_connections is %d", connections, limit)
	}
	if limit, _ := strconv.Atoi(limits[1].String()); limit >= 0 && preparedStatements > limit {
		return fmt.Errorf("the run needs %d prepared statements, but the server's max_prepared_stmt_count is %d; raise it, or use --no-prepare", preparedStatements, limit)
	}
	return nil
}

// Cancel needs a second connection, since the protocol has no other way.
func (c *conn) Cancel(ctx context.Context) error {
	killer, err := dial(ctx, c.host, false)
	if err != nil {
		return err
	}
	defer killer.Close()
	defer context.AfterFunc(ctx, killer.Abort)()
	return drivers.Exec(killer, "KILL QUERY "+c.id)
}
