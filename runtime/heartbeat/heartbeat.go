// Package heartbeat measures replication lag with a row that a writer keeps updating. Times are
// the client's, stored as numbers, so no server's clock or time zone takes part.
package heartbeat

import (
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"loadstone/drivers"
	"loadstone/spec/sqltext"
	"loadstone/spec/value"
)

var started = time.Now()

// Now is the wall clock as it was at the start, carried on by the monotonic one. When one process
// writes and reads, a step of the system's clock thus adds no lag.
func (h *Heartbeat) Now() time.Time {
	if h.Writes && h.Reads {
		return started.Round(0).Add(time.Since(started))
	}
	return time.Now().Round(0)
}

// Heartbeat is one row, shared by its writer and readers in this process.
type Heartbeat struct {
	Table          string
	ID             int64
	Interval, Skew time.Duration
	// Host is stored as the writer's name.
	Host          string
	Writes, Reads bool
	// first and latest are the times of this process's beats, in microseconds.
	first, latest atomic.Int64
}

// Reading is the outcome of one read or write.
type Reading struct {
	// Found is false when there is no beat to see.
	Found             bool
	Lag, Age          time.Duration
	Seq               int64
	Writer            string
	BeatAt, CheckedAt time.Time
	Took              time.Duration
	Err               error
}

// Session is the use of a heartbeat on one connection.
type Session struct {
	*Heartbeat
	Conn     drivers.Conn
	Columns  drivers.ColumnTypes
	Prepares bool

	call  drivers.Call
	arena value.Arena
	seq   int64
}

func (s *Session) statement(text string) string {
	syntax := s.Conn.Server().Syntax
	return strings.Replace(syntax.Placeholders(text), "{table}", syntax.QuoteName(s.Table), 1)
}

func (s *Session) prepare(text string, effect sqltext.Effect) (err error) {
	call := drivers.Call{Text: s.statement(text), Effect: effect}
	if s.Prepares {
		call.Prepared, err = s.Conn.Prepare(call.Text)
	}
	if err == nil {
		s.call = call
	}
	return err
}

// startWriting makes the table and the row if they are absent, and goes on from the row's number.
func (s *Session) startWriting() error {
	id, selectSeq := value.OfInt(s.ID), s.statement("SELECT seq FROM {table} WHERE id = ?")
	rows, err := drivers.Query(s.Conn, selectSeq, id)
	if err != nil && drivers.AsError(err).NoSuchTable {
		err = drivers.Exec(s.Conn, s.statement(fmt.Sprintf("CREATE TABLE IF NOT EXISTS {table} "+
			"(id INT%[1]s PRIMARY KEY, seq BIGINT%[1]s, ts_us BIGINT%[1]s, interval_us BIGINT%[1]s, ts %[2]s%[1]s, writer %[3]s)",
			s.Columns.Required, s.Columns.Time, s.Columns.ShortText)))
	}
	if err == nil && len(rows) == 0 {
		now := s.Now()
		err = drivers.Exec(s.Conn, s.statement("INSERT INTO {table} (id, seq, ts_us, interval_us, ts) VALUES (?, 0, ?, ?, ?)"),
			id, value.OfInt(now.UnixMicro()), value.OfInt(s.Interval.Microseconds()), value.OfTime(now.Truncate(time.Second)))
	} else if err == nil {
		s.seq = rows[0][0].Int()
	}
	if err != nil {
		return err
	}
	return s.prepare("UPDATE {table} SET seq = ?, ts_us = ?, interval_us = ?, ts = ?, writer = ? WHERE id = ?", sqltext.Effect{Writes: true})
}

// Write makes one beat.
func (s *Session) Write() Reading {
	if s.call.Text == "" {
		if err := s.startWriting(); err != nil {
			return Reading{Err: err, CheckedAt: s.Now()}
		}
	}
	now := s.Now()
	s.seq++
	s.call.Args = append(s.call.Args[:0], value.OfInt(s.seq), value.OfInt(now.UnixMicro()), value.OfInt(s.Interval.Microseconds()),
		value.OfTime(now.Truncate(time.Second)), value.OfString(s.Host), value.OfInt(s.ID))
	r := Reading{Err: s.Conn.Execute(&s.call), Seq: s.seq, Writer: s.Host, BeatAt: now, CheckedAt: now}
	if r.Found = r.Err == nil && (s.call.RowCount > 0 || s.call.Uncounted); r.Found {
		s.first.CompareAndSwap(0, now.UnixMicro())
		s.latest.Store(now.UnixMicro())
	} else {
		s.call = drivers.Call{} // the row or the table may be gone
	}
	return r
}

// Read measures how long the server has been missing the beat after the one that it shows.
func (s *Session) Read() Reading {
	first, latest := s.first.Load(), s.latest.Load()
	r := Reading{CheckedAt: s.Now()}
	if s.call.Text == "" {
		r.Err = s.prepare("SELECT seq, ts_us, interval_us, writer FROM {table} WHERE id = ?", sqltext.Effect{ReturnsRows: true})
		s.call.Args, s.call.Rows = []value.Value{value.OfInt(s.ID)}, &drivers.Rows{Limit: 1, Arena: &s.arena}
	}
	if s.arena.Reset(); r.Err == nil {
		r.Err = s.Conn.Execute(&s.call)
	}
	var shown, next int64
	if cells := s.call.Rows.Cells; r.Err == nil && len(cells) == 4 {
		shown, next = cells[1].Int(), cells[1].Int()+cells[2].Int()
		r.Found, r.Seq, r.Writer, r.BeatAt = true, cells[0].Int(), strings.Clone(cells[3].Text()), time.UnixMicro(shown)
		r.Age = r.CheckedAt.Sub(r.BeatAt)
	} else if r.Err != nil && drivers.AsError(r.Err).NoSuchTable {
		r.Err = nil
	}
	// A writer in this process knows which beats exist, so neither an old row nor its own stall is lag.
	if s.Writes && r.Err == nil {
		if r.Found, next = first != 0, max(next, first); shown >= latest {
			return r
		}
	}
	if r.Found {
		r.Lag = max(r.CheckedAt.Sub(time.UnixMicro(next)), 0)
	}
	return r
}
