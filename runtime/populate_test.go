package runtime

import (
	"context"
	"testing"
	"time"

	"loadstone/drivers/drivertest"
	"loadstone/runtime/plan"
	"loadstone/runtime/result"
)

const family = `
vars: {rows: 100, salt: 1}
workloads:
  - name: schema
    kind: script
    statements:
      - CREATE TABLE IF NOT EXISTS a (id INT PRIMARY KEY, n INT, made TIMESTAMP NULL)
      - CREATE TABLE IF NOT EXISTS b (id INT PRIMARY KEY, a INT NOT NULL, FOREIGN KEY (a) REFERENCES a (id))
  - {name: a, kind: populate, table: a, rows: rows, columns: {id: index + 1, n: "uniform(0, 2 + salt)", made: now()}}
  - {name: b, kind: populate, table: b, parent: a, rows: parent.n, columns: {id: index, a: parent.id}}
  - name: read
    iterations: 50
    params: {row: {type: row, of: b}}
    transaction:
      - query: SELECT 1 FROM b JOIN a ON a.id = b.a WHERE b.id = $row.id AND a.id = $row.a AND made = $row.parent.made
        num_rows: 1
thresholds: [read.row_mismatches == 0]`

func TestLoadsAreRecorded(t *testing.T) {
	drivertest.EachSQL(t, func(t *testing.T, db drivertest.Database) {
		load := trial{db: db, spec: family}
		measure := trial{db: db, spec: family, options: plan.Options{Phases: []string{"measure"}}}
		const state = "SELECT count(*), max(id), sum(n) - (SELECT count(*) FROM b) FROM a"
		load.pass(t)
		time.Sleep(time.Second) // so that now() would differ
		equal(t, "rows loaded again", load.pass(t).Find("", "a").Rows, "0")
		measure.pass(t)
		for _, other := range []trial{load, measure} {
			other.set = "salt: 2"
			other.refused(t, "another definition or seed")
			other.set, other.options.Seed = "", 1
			other.refused(t, "another definition or seed")
			other.set, other.options.Seed = "rows: 101", 0
			other.refused(t, "100")
		}
		equal(t, "after refusals", db.Query(t, state), "[[100 100 0]]")

		trial{db: db, spec: family, set: "rows: 30", config: Config{Append: true}}.pass(t)
		equal(t, "after --append", db.Query(t, state), "[[130 130 0]]")
		measure.set = "rows: 130"
		measure.pass(t)

		db.Query(t, "DELETE FROM b", "DELETE FROM a")
		measure.refused(t, "is empty")
		load.set = "rows: 7, salt: 5"
		load.pass(t)
		equal(t, "after emptying", db.Query(t, state), "[[7 7 0]]")
	})
}

func TestSomeoneElsesRowsAreLeftAlone(t *testing.T) {
	const text = "workloads: [{name: fill, kind: populate, table: t, rows: 2, columns: {id: index + 1}}]"
	drivertest.EachSQL(t, func(t *testing.T, db drivertest.Database) {
		resetTable(t, db)
		trial{db: db, spec: text}.refused(t, "did not load")
		db.Query(t, "CREATE TABLE loadstone_loads (n INT)", "DROP TABLE loadstone_loads") // it was not created
		trial{db: db, spec: text, config: Config{Append: true}}.pass(t)
		equal(t, "ids", db.Query(t, "SELECT id FROM t ORDER BY id"), "[[1] [2] [3] [4] [5]]")
	})
}

func TestAChunkCommitsWholeOrNotAtAll(t *testing.T) {
	const text = `workloads: [{name: fill, kind: populate, table: t, rows: 50000, concurrency: 1, columns: {id: "index == 45000 ? 0 : index"}}]`
	drivertest.EachSQL(t, func(t *testing.T, db drivertest.Database) {
		db.Query(t, threeRows)
		trial{db: db, spec: text}.refused(t, "rows 40000 to 49999")
		equal(t, "rows", db.One(t, "SELECT count(*) FROM t"), "40000")
		db.Query(t, "INSERT INTO t (id) VALUES (-1)")
		trial{db: db, spec: text}.refused(t, "changed by +1 rows")
	})
}

func TestTwoPopulatesShareATable(t *testing.T) {
	db := drivertest.SQLite(t)
	db.Query(t, threeRows)
	for range 2 {
		trial{db: db, spec: `
workloads:
  - {name: low, kind: populate, table: t, rows: 2, columns: {id: index}}
  - {name: high, kind: populate, table: t, rows: 2, columns: {id: index + 10}}
phases: [{name: p, together: [low, high]}]`}.pass(t)
	}
	equal(t, "ids", db.Query(t, "SELECT id FROM t ORDER BY id"), "[[0] [1] [10] [11]]")
}

func TestAnInterruptedLoadResumes(t *testing.T) {
	const text = "workloads: [{name: fill, kind: populate, table: t, rows: 300000, concurrency: 2, columns: {id: index}}]"
	db := drivertest.Postgres.Shared(t).NewDatabase(t)
	db.Query(t, threeRows)
	ctx, interrupt := context.WithCancel(t.Context())
	go func() {
		for db.One(t, "SELECT count(*) FROM t") == "0" {
			time.Sleep(time.Millisecond)
		}
		interrupt()
	}()
	first := trial{db: db, spec: text, ctx: ctx}.run(t)
	second := trial{db: db, spec: text}.pass(t).Find("", "fill")
	equal(t, "status and rows", []any{first.Status, second.Load.Present + second.Rows, db.One(t, "SELECT count(*) FROM t")}, "["+result.Interrupted+" 300000 300000]")
}
