// Package cql speaks to Cassandra and ScyllaDB through gocql. Workers share one session, which
// multiplexes their requests over a few connections to each node.
package cql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gocql/gocql"

	"loadstone/drivers"
	"loadstone/drivers/socket"
	"loadstone/spec/sqltext"
	"loadstone/spec/value"
)

// Engine is any server that speaks CQL.
var Engine = &drivers.Engine{
	Name: "cassandra", Aliases: []string{"scylla", "cql"}, Dialects: []string{"cassandra"},
	Syntax: sqltext.CQL, NoTransactions: true, Open: open,
	Columns: drivers.ColumnTypes{Time: "TIMESTAMP", ShortText: "TEXT"},
}

var urlOptions = []string{
	"consistency", "serial_consistency", "datacenter", "connections", "page_size", "timeout", "connect_timeout",
	"host_lookup", "ignore_peer_addr", "sslmode", "sslrootcert", "sslcert", "sslkey",
}

type connector struct {
	cluster              gocql.ClusterConfig
	keyspace, datacenter string
	// turn is a lock that a context can give up waiting for. It guards current and its users.
	turn    chan struct{}
	current *session
}

// session is closed when its last user is.
type session struct {
	*gocql.Session
	version string
	// awaitsKeyspace marks one that was opened before its keyspace existed.
	awaitsKeyspace bool
	users          int
	// ballast is never touched, so it takes no memory. It makes the collector run less often, where
	// the library's garbage would otherwise fill a tiny heap many times a second.
	ballast []byte
}

func open(target drivers.Target) (drivers.Connector, error) {
	if len(target.Settings) > 0 {
		return nil, errors.New("CQL has no session settings; its options go in the URL")
	}
	u := target.URL
	k := &connector{cluster: *gocql.NewCluster(), keyspace: u.Path, datacenter: u.Options["datacenter"], turn: make(chan struct{}, 1)}
	c := &k.cluster
	for _, host := range u.Hosts {
		name, port := drivers.HostAndPort(host)
		if port != "" {
			c.Port, _ = strconv.Atoi(port) // ParseURL has checked it; peers are taken to use it too
		}
		c.Hosts = append(c.Hosts, net.JoinHostPort(cmp.Or(name, "localhost"), strconv.Itoa(c.Port)))
	}
	if c.Hosts == nil {
		c.Hosts = []string{"localhost"}
	}
	if password, _ := u.Password(); u.User != "" {
		c.Authenticator = gocql.PasswordAuthenticator{Username: u.User, Password: password}
	}
	// The library's defaults would add 200 µs to each request, and a minute to each recovery.
	c.WriteCoalesceWaitTime, c.ReconnectInterval = 0, time.Second
	c.ReconnectionPolicy = &gocql.ConstantReconnectionPolicy{MaxRetries: 1}
	c.Logger, c.MaxPreparedStmts = log.New(io.Discard, "", 0), 10_000
	c.Consistency, c.Timeout, c.ConnectTimeout = gocql.LocalQuorum, 90*time.Second, socket.ConnectTimeout
	for name, text := range u.Options {
		if err := applyOption(c, name, text); err != nil {
			return nil, fmt.Errorf("URL option %s: %w", name, err)
		}
	}
	c.Dialer = &dialer{net.Dialer{Timeout: c.ConnectTimeout}}
	return k, configureTLS(c, u.Options)
}

func applyOption(c *gocql.ClusterConfig, name, text string) (err error) {
	read := func(kind value.Kind) value.Value {
		var v value.Value
		if v, err = value.Convert(value.OfString(text), kind, nil); err == nil && kind != value.Bool && v.Int() <= 0 {
			err = errors.New("it must be above zero")
		}
		return v
	}
	switch name {
	case "consistency":
		err = c.Consistency.UnmarshalText([]byte(strings.ToUpper(text)))
	case "serial_consistency":
		err = c.SerialConsistency.UnmarshalText([]byte(strings.ToUpper(text)))
	case "connections":
		c.NumConns = int(read(value.Int).Int())
	case "page_size":
		c.PageSize = int(read(value.Int).Int())
	case "timeout":
		c.Timeout = read(value.Duration).Duration()
	case "connect_timeout":
		c.ConnectTimeout = read(value.Duration).Duration()
	case "host_lookup":
		c.DisableInitialHostLookup = !read(value.Bool).Bool()
	case "ignore_peer_addr":
		c.IgnorePeerAddr = read(value.Bool).Bool()
	default:
		if !slices.Contains(urlOptions, name) {
			err = fmt.Errorf("the options are %s", strings.Join(urlOptions, ", "))
		}
	}
	return err
}

func configureTLS(c *gocql.ClusterConfig, options map[string]string) error {
	mode := options["sslmode"]
	if mode == "" && options["sslrootcert"]+options["sslcert"] != "" {
		mode = "verify-ca"
	}
	if mode == "" || mode == "disable" {
		return nil
	}
	check, known := map[string]drivers.TLSCheck{"require": drivers.CheckNothing, "verify-ca": drivers.CheckAuthority, "verify-full": drivers.CheckHost}[mode]
	if !known {
		return fmt.Errorf("sslmode takes disable, require, verify-ca or verify-full, not %q", mode)
	}
	config, err := drivers.TLSConfig(check, "", options["sslrootcert"], options["sslcert"], options["sslkey"])
	c.SslOpts = &gocql.SslOptions{Config: config, EnableHostVerification: check == drivers.CheckHost}
	return err
}

func (k *connector) Connect(ctx context.Context, options drivers.Session) (drivers.Conn, error) {
	s, err := k.acquire(ctx)
	if err != nil {
		return nil, &drivers.Error{Class: drivers.Connection, Message: strings.TrimPrefix(err.Error(), "gocql: ")}
	}
	c := &conn{connector: k, session: s, readOnlySession: options.ReadOnly}
	c.renewContext()
	return c, nil
}

func (k *connector) acquire(ctx context.Context) (*session, error) {
	select {
	case k.turn <- struct{}{}:
		defer func() { <-k.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if s := k.current; s == nil || s.awaitsKeyspace && k.keyspaceExists(ctx, s.Session) {
		opened, err := k.dialWithin(ctx)
		if err != nil {
			return nil, err
		}
		k.current = opened
	}
	k.current.users++
	return k.current, nil
}

func (k *connector) release(s *session) {
	k.turn <- struct{}{}
	defer func() { <-k.turn }()
	if s.users--; s.users == 0 {
		if s.Close(); k.current == s {
			k.current = nil
		}
	}
}

func (k *connector) keyspaceExists(ctx context.Context, s *gocql.Session) bool {
	return s.Query("SELECT keyspace_name FROM system_schema.keyspaces WHERE keyspace_name = ?", k.keyspace).
		WithContext(ctx).Consistency(gocql.One).Scan(new(string)) == nil
}

// dialWithin gives the library's connect the context that it does not take.
func (k *connector) dialWithin(ctx context.Context) (*session, error) {
	type outcome struct {
		*session
		err error
	}
	done := make(chan outcome)
	go func() {
		s, err := k.dial(ctx)
		select {
		case done <- outcome{s, err}:
		case <-ctx.Done():
			if err == nil {
				s.Close()
			}
		}
	}()
	select {
	case o := <-done:
		return o.session, o.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// dial connects without the keyspace first, since a script may be about to create it.
func (k *connector) dial(ctx context.Context) (*session, error) {
	create := func(keyspace string) (*gocql.Session, error) {
		cluster, fallback := k.cluster, gocql.RoundRobinHostPolicy()
		if k.datacenter != "" {
			fallback = gocql.DCAwareRoundRobinPolicy(k.datacenter)
		}
		cluster.Keyspace, cluster.PoolConfig.HostSelectionPolicy = keyspace, gocql.TokenAwareHostPolicy(fallback, gocql.ShuffleReplicas())
		return cluster.CreateSession()
	}
	bare, err := create("")
	if err != nil {
		return nil, err
	}
	s := &session{Session: bare, ballast: make([]byte, 12<<20)}
	if err = bare.Query("SELECT release_version FROM system.local").WithContext(ctx).Consistency(gocql.One).Scan(&s.version); err != nil {
		bare.Close()
		return nil, err
	}
	if s.awaitsKeyspace = k.keyspace != "" && !k.keyspaceExists(ctx, bare); k.keyspace != "" && !s.awaitsKeyspace {
		bare.Close()
		s.Session, err = create(k.keyspace)
	}
	return s, err
}
