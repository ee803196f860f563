// Package sqlite runs SQLite in this process. It calls modernc.org/sqlite's translation of the C
// interface, because that module's database/sql driver starts a goroutine for each row that may
// be cancelled.
package sqlite

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"

	"loadstone/drivers"
	"loadstone/spec/sqltext"
	"loadstone/spec/value"
)

// Engine is the embedded database.
var Engine = &drivers.Engine{
	Name: "sqlite", Aliases: []string{"sqlite3"}, Dialects: []string{"sqlite"},
	Syntax: sqltext.SQLite, Columns: drivers.StandardColumns, Embedded: true, Open: open,
}

type connector struct {
	path    string
	pragmas []string
	// writer is held for each write. Waiting here is fair and prompt, where SQLite's own wait
	// polls and can starve a connection for seconds.
	writer chan struct{}
}

func open(target drivers.Target) (drivers.Connector, error) {
	path := target.URL.FilePath()
	if path == "" || strings.Contains(path, ":memory:") {
		return nil, errors.New("workers share a database through a file: write sqlite:FILE, or give no target for a temporary one")
	}
	settings := []drivers.Setting{{Name: "journal_mode", Value: value.OfString("WAL")}}
	for _, name := range slices.Sorted(maps.Keys(target.URL.Options)) {
		settings = append(settings, drivers.Setting{Name: name, Value: value.OfString(target.URL.Options[name])})
	}
	k := &connector{path: path, writer: make(chan struct{}, 1)}
	for _, setting := range append(settings, target.Settings...) {
		pragma, err := sqltext.SQLite.AppendLiteral([]byte("PRAGMA "+setting.Name+" = "), setting.Value)
		if err != nil || !sqltext.IsPlainName(setting.Name) {
			return nil, fmt.Errorf("%q cannot be set as a pragma", setting.Name)
		}
		k.pragmas = append(k.pragmas, string(pragma))
	}
	sqlite3.PatchIssue199() // as the module's own driver does before any use
	return k, nil
}

func (k *connector) Connect(ctx context.Context, session drivers.Session) (drivers.Conn, error) {
	c := &conn{tls: libc.NewTLS(), writer: k.writer, cancelled: make(chan struct{}, 1), byText: map[string]drivers.Prepared{}}
	code := sqlite3.Xsqlite3_open_v2(c.tls, c.toC(k.path), c.outParam(0), sqlite3.SQLITE_OPEN_READWRITE|sqlite3.SQLITE_OPEN_CREATE|sqlite3.SQLITE_OPEN_NOMUTEX, 0)
	c.db = c.outValue(0)
	err := c.check(code)
	if err == nil {
		defer context.AfterFunc(ctx, c.Abort)()
		sqlite3.Xsqlite3_extended_result_codes(c.tls, c.db, 1)
		// Waits for another process come back this often, to see whether they were cancelled.
		sqlite3.Xsqlite3_busy_timeout(c.tls, c.db, 50)
	}
	for _, pragma := range k.pragmas {
		if err == nil {
			err = c.Execute(&drivers.Call{Text: pragma})
		}
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	c.readOnlySession = session.ReadOnly
	return c, nil
}
