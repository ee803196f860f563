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

type connector struct {
	// hosts has a configuration for each host, in the order to try them.
	hosts  []*mysql.Config
	target drivers.Target
	flavor flavor
	syntax sqltext.Syntax
}

func open(target drivers.Target, f flavor, syntax sqltext.Syntax) (drivers.Connector, error) {
	if target.NoPrepare && len(target.Settings) > 0 {
		return nil, drivers.ErrSettingsBehindPooler
	}
	for _, setting := range target.Settings {
		if !sqltext.IsPlainName(setting.Name) {
			return nil, fmt.Errorf("%q is not the name of a setting", setting.Name)
		}
	}
	hosts, err := configure(target, f)
	return &connector{hosts, target, f, syntax}, err
}

func (k *connector) Connect(ctx context.Context, session drivers.Session) (_ drivers.Conn, err error) {
	for _, host := range k.hosts {
		var c *conn
		if c, err = dial(ctx, host, session.Pipeline); err != nil {
			continue
		}
		c.stateless, c.flavor, c.server.Syntax = k.target.NoPrepare, k.flavor, k.syntax
		stop := context.AfterFunc(ctx, c.Abort)
		err = c.setUp(session, k.target.Settings)
		if stop(); err == nil && k.flavor.textOnly {
			return textConn{c, c}, nil
		} else if err == nil {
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
	c.readOnlySession = session.ReadOnly && c.flavor.noReadOnly
	if c.refusesWrites = c.readOnlySession; c.flavor.silent {
		return nil
	}
	facts, err := c.queryRow("SELECT version(), connection_id(), @@sql_mode, @@autocommit")
	if err != nil && !c.broken {
		failure := *drivers.AsError(err)
		failure.Message += "; if this is DBTrail, use the scheme or engine dbtrail"
		return &failure
	} else if err != nil {
		return err
	}
	version, timeout := facts[0].Text(), c.flavor.timeout
	if c.id, c.server.Version = facts[1].String(), "MySQL "+version; strings.Contains(version, "MariaDB") {
		version, _, _ = strings.Cut(version, "-")
		c.server.Version, timeout = "MariaDB "+version, func(limit time.Duration) string { return fmt.Sprintf("max_statement_time = %.3f", limit.Seconds()) }
	} else if timeout == nil {
		timeout = executionTime
	}
	if c.noteMode(facts[2].Text()); c.stateless && facts[3].String() == "0" {
		return &drivers.Error{Class: drivers.Other, Message: "the server starts sessions with autocommit off, which --no-prepare may not change"}
	} else if c.stateless {
		return nil
	}
	if session.Timeout > 0 {
		// The watchdog enforces the limit on a server that lacks the setting.
		if err := c.control("SET " + timeout(session.Timeout+time.Millisecond)); c.broken {
			return err
		}
	}
	return c.applySettings(session, settings)
}

func (c *conn) applySettings(session drivers.Session, settings []drivers.Setting) (err error) {
	text := []byte("SET autocommit = 1, time_zone = '+00:00'")
	for _, setting := range settings {
		if text, err = c.server.Syntax.AppendLiteral(fmt.Appendf(text, ", %s = ", setting.Name), setting.Value); err != nil {
			return drivers.AsError(err)
		}
		if strings.EqualFold(setting.Name, "sql_mode") {
			defer c.noteMode(setting.Value.Text())
		}
	}
	err = c.control(string(text))
	if c.isolation = session.Isolation; err == nil && c.isolation != "" {
		err = c.control("SET SESSION TRANSACTION ISOLATION LEVEL " + c.isolation)
	}
	if err == nil && session.ReadOnly && !c.flavor.noReadOnly {
		err = c.control("SET SESSION TRANSACTION READ ONLY")
	}
	return err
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
	if c.flavor.silent {
		c.Abort()
		return nil
	}
	killer, err := dial(ctx, c.host, false)
	if err != nil {
		return err
	}
	defer killer.Close()
	defer context.AfterFunc(ctx, killer.Abort)()
	return drivers.Exec(killer, "KILL QUERY "+c.id)
}
