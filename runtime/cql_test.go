package runtime

import (
	"strconv"
	"testing"
	"time"

	"loadstone/drivers/drivertest"
)

func TestBuiltinsMakeTheirKeyspace(t *testing.T) {
	s := drivertest.Cassandra.Shared(t)
	db := drivertest.Database{Engine: s.Engine, URL: s.URL("not_yet")}
	trial{db: db, spec: "jobs", set: "rows: 3000", options: briefly(1500 * time.Millisecond)}.pass(t)
	run := trial{db: db, spec: "ycsb", set: "rows: 1000", options: briefly(500*time.Millisecond, "populate", "a", "b", "c", "d", "e", "f", "cleanup")}.pass(t)
	equal(t, "warnings", run.Warnings, "[]")
}

func TestACQLLoadReplaysTheChunksThatWereNotRecorded(t *testing.T) {
	db := drivertest.Cassandra.Shared(t).NewDatabase(t)
	db.Query(t, "CREATE TABLE t (id INT PRIMARY KEY, s TEXT)")
	load := trial{db: db, spec: "workloads: [{name: fill, kind: populate, table: t, rows: 5000, columns: {id: index, s: alnum(9)}}]"}
	load.pass(t)
	lost := db.One(t, "SELECT s FROM t WHERE id = 2500")
	// This is what a load leaves when it is killed in its second chunk.
	db.Query(t, "DELETE FROM t WHERE id = 2500", "DELETE FROM loadstone_loads WHERE table_name = 't' AND load_name = 'fill' AND entry = 'chunk' AND first_index = 2000")
	w := load.pass(t).Find("", "fill")
	equal(t, "present, loaded and the lost row", []any{w.Load.Present, w.Rows, db.One(t, "SELECT s FROM t WHERE id = 2500")}, "[3000 2000 "+lost+"]")
	db.Query(t, "TRUNCATE loadstone_loads")
	load.refused(t, "did not load")
}

func TestConditionalWritesAndBatches(t *testing.T) {
	db := drivertest.Cassandra.Shared(t).NewDatabase(t)
	db.Query(t, "CREATE TABLE t (id INT, part INT, n INT, PRIMARY KEY (id, part))", "INSERT INTO t (id, part, n) VALUES (0, 0, 0)")
	run := trial{db: db, spec: `
workloads:
  - name: add
    concurrency: 2
    iterations: 10
    retries: 100
    consistency: quorum
    serial_consistency: local_serial
    transaction:
      - {query: SELECT n FROM t WHERE id = 0 AND part = 0, result_name: old}
      - let: {next: old.n + 1}
      - {query: UPDATE t SET n = $next WHERE id = 0 AND part = 0 IF n = $old:n:int, result_name: swap}
      - {check: swap.applied, else: retry}
  - name: claim
    iterations: 2
    transaction:
      - result_name: claimed
        batch:
          - INSERT INTO t (id, part) VALUES (1, 0) IF NOT EXISTS
          - {for_each: 1..3, do: ["INSERT INTO t (id, part, n) VALUES (1, $item, $index)"]}
      - check: claimed.applied == (index == 0)
      - {batch_type: unlogged, batch: ["INSERT INTO t (id, part) VALUES (2, $index)"]}`}.run(t)
	add := run.Find("", "add")
	n, _ := strconv.ParseFloat(db.One(t, "SELECT n FROM t WHERE id = 0"), 64)
	between(t, "the counter", n, float64(add.OK), float64(add.OK+add.Unknown))
	equal(t, "failures", []any{add.Failed, run.Find("", "claim").OK}, "[0 2]")
	equal(t, "rows", db.Query(t, "SELECT id, part, n FROM t WHERE id IN (1, 2)"), "[[1 0 null] [1 1 0] [1 2 0] [1 3 0] [2 0 null] [2 1 null]]")
}

func TestAConditionalWriteThatTimesOutIsUnknown(t *testing.T) {
	s := drivertest.Cassandra.Shared(t)
	db := s.NewDatabase(t)
	db.Query(t, "CREATE TABLE t (id INT PRIMARY KEY)")
	proxy := drivertest.NewProxy(t, s, db, "")
	run := trial{db: proxy.Database, config: Config{Progress: func(p Progress) { proxy.Frozen.Store(!p.Final) }}, spec: `
workloads:
  - {name: write, interval: 10ms, timeout: 800ms, transaction: [INSERT INTO t (id) VALUES ($index) IF NOT EXISTS]}
  - {name: read, interval: 10ms, timeout: 800ms, transaction: [SELECT id FROM t WHERE id = 1]}
phases: [{name: p, together: [write, read], duration: 1500ms}]`}.run(t)
	write, read := run.Find("", "write"), run.Find("", "read")
	equal(t, "outcomes", []any{write.Unknown > 0, write.Failed, read.Unknown, read.Errors["timeout"] > 0}, "[true 0 0 true]")
}
