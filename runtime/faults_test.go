package runtime

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"loadstone/drivers/drivertest"
	"loadstone/runtime/plan"
)

func eachServer(t *testing.T, test func(*testing.T, *drivertest.Server, drivertest.Database)) {
	for _, kind := range []*drivertest.Kind{drivertest.Postgres, drivertest.MySQL, drivertest.MariaDB} {
		t.Run(kind.Name, func(t *testing.T) { test(t, kind.Shared(t), kind.Shared(t).NewDatabase(t)) })
	}
}

func TestACutAtCommitIsUnknownAndNotRetried(t *testing.T) {
	eachServer(t, func(t *testing.T, s *drivertest.Server, db drivertest.Database) {
		for _, c := range []struct{ marker, steps, set, want string }{
			{"COMMIT", "[SELECT 1, INSERT INTO t (id) VALUES ($index)]", "", "3 0 2 5"},
			{"INSERT", "[SELECT 1, INSERT INTO t (id) VALUES ($index)]", "pipeline: true", "3 0 2 5"},
			{"INSERT", "[INSERT INTO t (id) VALUES ($index)]", "", "3 0 2 5"},
			{"INSERT", "[SELECT 1, INSERT INTO t (id) VALUES ($index)]", "", "3 2 0 3"},
			{"count", "[SELECT count(*) FROM t]", "", "3 2 0 0"},
		} {
			db.Query(t, "DROP TABLE IF EXISTS t", threeRows)
			proxy := drivertest.NewProxy(t, s, db, c.marker)
			proxy.Cuts.Store(2)
			w := trial{
				db: proxy.Database, set: c.set, options: plan.Options{NoPrepare: true},
				spec: "vars: {pipeline: false}\nworkloads: [{name: w, iterations: 5, pipeline: pipeline, transaction: " + c.steps + "}]",
			}.run(t).Find("", "w")
			equal(t, fmt.Sprint("ok, failed, unknown and rows for ", c), fmt.Sprint(w.OK, w.Failed, w.Unknown, " ", db.One(t, "SELECT count(*) FROM t")), c.want)
		}
	})
}

func TestALoadSurvivesACutAtCommit(t *testing.T) {
	eachServer(t, func(t *testing.T, s *drivertest.Server, db drivertest.Database) {
		db.Query(t, threeRows)
		proxy := drivertest.NewProxy(t, s, db, "COMMIT")
		proxy.Cuts.Store(2)
		w := trial{db: proxy.Database, spec: "workloads: [{name: w, kind: populate, table: t, rows: 50000, columns: {id: index}}]"}.pass(t).Find("", "w")
		equal(t, "rows, retries and stored rows", []any{w.Rows, w.Retries, db.One(t, "SELECT count(*) FROM t")}, "[50000 2 50000]")
	})
}

const slowQuery = `
      postgres: SELECT pg_sleep(600)
      mysql: SELECT sleep(600)
      sqlite: WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) SELECT count(*) FROM c`

func TestSlowStatementsAreStoppedOnTheServer(t *testing.T) {
	running := map[string]string{
		"sqlite": "SELECT 0", "postgres": "SELECT count(*) FROM pg_stat_activity WHERE state = 'active' AND query LIKE 'SELECT pg_sl%'",
		"mysql": "SELECT count(*) FROM information_schema.processlist WHERE info LIKE 'SELECT sl%'",
	}
	drivertest.EachSQL(t, func(t *testing.T, db drivertest.Database) {
		for _, noPrepare := range []bool{false, true} {
			run := trial{db: db, options: plan.Options{NoPrepare: noPrepare}, spec: `
workloads:
  - name: slow
    kind: query
    query:` + slowQuery + `
phases:
  - {name: limited, in_order: [{workload: slow, timeout: 200ms, iterations: 2}]}
  - {name: cut, together: [slow], duration: 300ms, grace: 100ms}`}.run(t)
			limited, cut := run.Find("limited", "slow"), run.Find("cut", "slow")
			equal(t, "outcomes", []any{limited.Errors, cut.Cancelled, cut.Errors}, "[map[timeout:2] 1 map[]]")
			equal(t, "still running", db.One(t, running[db.Engine.Dialects[len(db.Engine.Dialects)-1]]), "0")
		}
	})
}

func TestAFrozenServerDoesNotHoldUpTheEnd(t *testing.T) {
	eachServer(t, func(t *testing.T, s *drivertest.Server, db drivertest.Database) {
		db.Query(t, threeRows)
		proxy := drivertest.NewProxy(t, s, db, "")
		run := trial{db: proxy.Database, config: Config{Progress: func(Progress) { proxy.Frozen.Store(true) }}, spec: `
workloads:
  - {name: write, interval: 1ms, transaction: [INSERT INTO t (id) VALUES ($index)]}
  - {name: read, interval: 1ms, transaction: [SELECT 1]}
phases: [{name: p, together: [write, read], duration: 1500ms, grace: 100ms}]`}.run(t)
		equal(t, "unknown and cancelled", []int64{run.Find("", "write").Unknown, run.Find("", "read").Cancelled}, "[1 1]")
	})
}

func TestWorkersComeBackAfterARestart(t *testing.T) {
	s := drivertest.Postgres.Own(t)
	db := s.NewDatabase(t)
	db.Query(t, "CREATE TABLE t (id INT PRIMARY KEY, s TEXT)")
	restarted := make(chan error, 1)
	w := trial{db: db, spec: `
targets: {main: {settings: {work_mem: 7MB}}}
workloads: [{name: w, concurrency: 3, interval: 2ms, transaction: ["INSERT INTO t VALUES ($index, current_setting('work_mem'))"]}]
phases: [{name: p, together: [w], duration: 6s}]`, config: Config{Progress: func(p Progress) {
		if p.Elapsed < 2*time.Second && len(restarted) == 0 {
			s.Kill()
			time.Sleep(500 * time.Millisecond)
			restarted <- s.Restart()
		}
	}}}.run(t).Find("", "w")
	drivertest.Need(t, <-restarted)
	rows, _ := strconv.ParseFloat(db.One(t, "SELECT count(*) FROM t WHERE s = '7MB'"), 64)
	between(t, "committed rows", rows, float64(w.OK), float64(w.OK+w.Unknown))
	between(t, "the longest stall", w.LongestStallMS, 500, 5000)
	if w.Errors["connection"] == 0 || w.Timeline[len(w.Timeline)-1].OK == 0 {
		t.Errorf("%s, timeline %+v", describe(w), w.Timeline)
	}
}

func TestLimitsAreCheckedFirst(t *testing.T) {
	eachServer(t, func(t *testing.T, _ *drivertest.Server, db drivertest.Database) {
		trial{db: db, spec: "workloads: [{name: w, concurrency: 500, transaction: [SELECT 1]}]"}.refused(t, "max_connections")
		if db.Engine.Name != "postgres" {
			trial{db: db, spec: "workloads: [{name: w, concurrency: 100, transaction: [" + strings.Repeat("SELECT 1, ", 200) + "]}]"}.refused(t, "max_prepared_stmt_count")
		}
	})
}

func TestBehindATransactionPooler(t *testing.T) {
	s := drivertest.Postgres.Shared(t)
	db, pooler := s.NewDatabase(t), drivertest.PgBouncer(s).Own(t)
	db.URL = strings.Replace(db.URL, s.Address(), pooler.Address(), 1)
	second, none := time.Second, time.Duration(0)
	pooled := trial{db: db, spec: "jobs", set: "rows: 1000", options: plan.Options{NoPrepare: true, Duration: &second, Warmup: &none}}
	pooled.pass(t)
	equal(t, "what is left on its connections", db.Query(t, "SELECT current_setting('statement_timeout'), count(*) FROM pg_prepared_statements"), "[[0 0]]")
	pooled.options.NoPrepare = false
	if samples := pooled.run(t).Find("", "app").ErrorSamples; !strings.Contains(fmt.Sprint(samples), "--no-prepare") {
		t.Errorf("without --no-prepare: %v", samples)
	}
}
