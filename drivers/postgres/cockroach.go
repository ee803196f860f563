package postgres

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"time"

	"github.com/cockroachdb/cockroach-go/v2/crdb"

	"loadstone/drivers"
)

// openCockroach adds CockroachDB's defaults, and its folder of certificates, to a URL.
func openCockroach(target drivers.Target) (drivers.Connector, error) {
	u := &target.URL
	hosts := u.Hosts
	u.User, u.Hosts, u.Options = cmp.Or(u.User, "root"), nil, maps.Clone(u.Options)
	for _, host := range hosts {
		if _, port := drivers.HostAndPort(host); port == "" {
			host += ":26257"
		}
		u.Hosts = append(u.Hosts, host)
	}
	if folder, given := u.Options["certs_dir"]; given {
		delete(u.Options, "certs_dir")
		client := filepath.Join(folder, "client."+u.User)
		defaults := map[string]string{"sslmode": "verify-full", "sslrootcert": filepath.Join(folder, "ca.crt"), "sslcert": client + ".crt", "sslkey": client + ".key"}
		if _, hasPassword := u.Password(); hasPassword {
			delete(defaults, "sslcert")
			delete(defaults, "sslkey")
		}
		maps.Copy(defaults, u.Options)
		u.Options = defaults
	}
	return open(target)
}

// cockroachConn is for a server that says it is CockroachDB. The library takes RELEASE for the
// commit and ignores what COMMIT answers, which on PostgreSQL would count failures as successes.
type cockroachConn struct{ *conn }

func (c cockroachConn) Transact(options drivers.TxOptions, body func() error, retry func(error) bool) error {
	if err := c.Begin(options); err != nil {
		return err
	}
	ctx := crdb.WithRetryPolicy(context.Background(), retryPolicy(retry))
	err := crdb.ExecuteInTx(ctx, cockroachTx(c), body)
	if c.status != 'I' {
		c.broken = true // its COMMIT or ROLLBACK failed
	}
	if _, ambiguous := errors.AsType[*crdb.AmbiguousCommitError](err); ambiguous && drivers.AsError(err).Class != drivers.Constraint {
		unknown := *drivers.AsError(err)
		unknown.Indefinite = true
		return &unknown
	}
	return err
}

type cockroachTx cockroachConn

func (t cockroachTx) Exec(_ context.Context, text string, _ ...any) error { return t.simple(text) }
func (t cockroachTx) Commit(context.Context) error                        { return t.conn.Commit() }
func (t cockroachTx) Rollback(context.Context) error                      { return t.conn.Rollback() }

// retryPolicy leaves counting and pausing to the caller. Given a delay, the library would restart
// with a bare BEGIN, and lose the transaction's options and priority.
type retryPolicy func(error) bool

func (retry retryPolicy) NewRetry() crdb.RetryFunc {
	return func(err error) (time.Duration, error) {
		if retry(err) {
			return 0, nil
		}
		return 0, err
	}
}
