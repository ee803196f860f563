package runtime

import (
	"fmt"
	"strings"
	"testing"

	"loadstone/drivers/drivertest"
	"loadstone/drivers/postgres"
	"loadstone/runtime/plan"
)

func TestCockroachRetryProtocol(t *testing.T) {
	// B begins with a savepoint, W is the work, A goes back to the savepoint, R releases it, and C commits.
	letters := strings.NewReplacer("BEGIN ISOLATION LEVEL SERIALIZABLE; SAVEPOINT cockroach_restart", "B", "UPDATE t SET n = $1 <70>; DELETE FROM t", "W",
		"ROLLBACK TO SAVEPOINT cockroach_restart", "A", "RELEASE SAVEPOINT cockroach_restart", "R", "COMMIT", "C", "; ", " ")
	for _, c := range []struct{ verb, codes, seen, outcome string }{
		{"", "", "B W R C", "1 0 0 0"},
		{"DELETE", "40001", "B W A W R C", "1 0 0 1"},
		{"RELEASE", "40001 CR000", "B W R A W R A W R C", "1 0 0 2"},
		{"DELETE", "40001 40001 40001", "B W A W A W A ROLLBACK", "0 1 0 2"},
		{"DELETE", "23505", "B W ROLLBACK", "0 1 0 0"},
		{"RELEASE", "40003", "B W R ROLLBACK", "0 0 1 0"},
		{"RELEASE", "cut", "B W R", "0 0 1 0"},
		{"COMMIT", "cut", "B W R C", "1 0 0 0"},
	} {
		for _, set := range []string{"", "pipeline: true"} {
			server := drivertest.NewScriptedCockroach(t, map[string][]string{c.verb: strings.Fields(c.codes)})
			w := trial{db: server.Database, set: set, options: plan.Options{NoPrepare: true}, spec: `
vars: {pipeline: false}
workloads:
  - {name: w, iterations: 1, retries: 2, isolation: serializable, pipeline: pipeline, params: {n: 7},
     transaction: [{let: {n: n * 10}}, UPDATE t SET n = $n, DELETE FROM t]}`}.run(t).Find("", "w")
			equal(t, "statements for "+c.codes, letters.Replace(server.Seen()), c.seen)
			equal(t, "ok, failed, unknown and retries for "+c.codes, fmt.Sprint(w.OK, w.Failed, w.Unknown, w.Retries), c.outcome)
		}
	}
}

func TestAsOf(t *testing.T) {
	const text = "workloads: [{name: w, iterations: 1, as_of: -30s, transaction: [SELECT 1]}]"
	server := drivertest.NewScriptedCockroach(t, nil)
	trial{db: server.Database, spec: text, options: plan.Options{NoPrepare: true}}.pass(t)
	equal(t, "statements", server.Seen(), "BEGIN AS OF SYSTEM TIME '-30000000us'; SELECT 1; COMMIT")
	equal(t, "elsewhere", trial{db: nowhere, spec: text}.run(t).Phases[0].Workloads[0].Skipped, "null has no as_of")
}

func TestACockroachURLToPostgresNoticesAFailedCommit(t *testing.T) {
	db := drivertest.Postgres.Shared(t).NewDatabase(t)
	db.Query(t, "CREATE TABLE t (id INT UNIQUE DEFERRABLE INITIALLY DEFERRED)")
	db.Engine, db.URL = postgres.Engines[1], strings.Replace(db.URL, "postgres:", "cockroach:", 1)
	w := trial{db: db, spec: "workloads: [{name: w, iterations: 3, explicit_tx: true, transaction: [INSERT INTO t VALUES (1)]}]"}.run(t).Find("", "w")
	equal(t, "successes and errors", []any{w.OK, w.Errors}, "[1 map[constraint:2]]")
}
