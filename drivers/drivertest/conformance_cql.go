package drivertest

import (
	"fmt"

	"loadstone/drivers"
	"loadstone/spec/value"
)

func (s *suite) conditionalWrites() {
	if call := s.exec("INSERT INTO t (id, n) VALUES (1, 1)"); !call.Uncounted {
		s.Error("a plain write has a count")
	}
	for _, want := range []string{"[[applied]] [true]", "[[applied] n] [false 2]"} {
		call := s.prepared(s.call("UPDATE t SET n = 2 WHERE id = ? IF n = 1", value.OfInt(1)))
		call.Consistency = &drivers.Consistency{Level: "QUORUM", Serial: "LOCAL_SERIAL"}
		if s.must(s.conn.Execute(call)); fmt.Sprint(call.Rows.Columns, call.Rows.Cells) != want {
			s.Errorf("got %v %v, want %s", call.Rows.Columns, call.Rows.Cells, want)
		}
	}
	read := s.call("SELECT n FROM t WHERE id = 1")
	read.Consistency = &drivers.Consistency{Level: "THREE"}
	if err := s.conn.Execute(read); err == nil || drivers.AsError(err).Code != "1000" || drivers.AsError(err).Indefinite {
		s.Errorf("three replicas of one gave %v", err)
	}
}

func (s *suite) collections() {
	s.exec("CREATE TYPE point (x INT, y DECIMAL)")
	s.exec("CREATE TABLE c (id UUID PRIMARY KEY, l LIST<DECIMAL>, m MAP<TEXT, BIGINT>, p FROZEN<point>, s SET<TEXT>, t TUPLE<INT, TEXT>, v VARINT)")
	record := func(names []string, values ...value.Value) value.Value {
		return value.OfRecord(&value.Fields{Names: names, Values: values})
	}
	list := func(items ...value.Value) value.Value { return value.OfList(items) }
	row := []value.Value{
		value.OfString("123e4567-e89b-42d3-a456-426614174000"), list(value.OfDecimal(150, 2), value.OfInt(2)), record([]string{"a"}, value.OfInt(1)),
		record([]string{"x", "y"}, value.OfInt(3), value.OfDecimal(5, 1)), list(value.OfString("a"), value.OfString("b")),
		list(value.OfInt(4), value.OfString("x")), value.OfInt(-7),
	}
	s.exec("INSERT INTO c (id, l, m, p, s, t, v) VALUES (?, ?, ?, ?, ?, (4, 'x'), -7)", row[:5]...)
	if got := s.exec("SELECT id, l, m, p, s, t, v FROM c WHERE id IN ?", list(row[0])).Rows.Cells; value.OfList(got).String() != value.OfList(row).String() {
		s.Errorf("got %v, want %v", got, row)
	}
	s.expectClass(s.conn.Execute(s.call("INSERT INTO t (id) VALUES (?)", value.OfInt(1<<31))), drivers.Other)
}
