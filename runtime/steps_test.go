package runtime

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"loadstone/drivers/drivertest"
	"loadstone/runtime/plan"
	"loadstone/runtime/result"
)

const threeRows = "CREATE TABLE t (id INT PRIMARY KEY, n INT, s VARCHAR(20))"

func resetTable(t *testing.T, db drivertest.Database) {
	db.Query(t, "DROP TABLE IF EXISTS t", threeRows, "INSERT INTO t VALUES (1, 10, 'a'), (2, 20, NULL), (3, 30, '7')")
}

func once(steps string) string {
	return "vars: {pipeline: false}\nworkloads:\n  - name: w\n    iterations: 1\n    pipeline: pipeline\n    transaction:" + strings.ReplaceAll(steps, "\n", "\n      ")
}

func TestSteps(t *testing.T) {
	const unchanged = "[[1 10 a] [2 20 null] [3 30 7]]"
	cases := []struct{ name, steps, table, errors string }{
		{"bindings convert, and NULL binds as NULL", `
- {query: "SELECT s, n FROM t WHERE id > 1 ORDER BY id", result_name: first, pick: first}
- {query: "SELECT s, n FROM t ORDER BY id", result_name: last, pick: last}
- {query: "SELECT n FROM t ORDER BY id", result_name: middle, pick: middle}
- {query: "UPDATE t SET n = n WHERE id < 3", result_name: changed}
- UPDATE t SET n = 0 + $last:s:int + $middle:1:int + $changed:row_count, s = $first:1:string WHERE id = 1`,
			"[[1 29 null] [2 20 null] [3 30 7]]", "map[]"},
		{"a binding needs a row", `
- DELETE FROM t
- {query: SELECT n FROM t, result_name: r}
- SELECT $r:1:int`, unchanged, "map[no_rows:1]"},
		{"and only one", `
- {query: SELECT n FROM t, result_name: r}
- let: {n: r.n}`, unchanged, "map[too_many_rows:1]"},
		{"loops assign to outer names", `
- {query: SELECT * FROM t, result_name: all}
- let: {total: 0}
- for_each: all.rows
  as: row
  do: [{when: row.s != nil, let: {total: total + row.n}}]
- {when: total > 100, let: {never: 1}}
- UPDATE t SET n = $total, s = $never WHERE id = 3`, "[[1 10 a] [2 20 null] [3 40 null]]", "map[]"},
		{"lists spread", `
- let: {ids: [1, 3], more: "map(4..5, ({id: #, s: \"it's\"}))"}
- DELETE FROM t WHERE id IN ($ids...)
- INSERT INTO t (id, s) VALUES $more...
- UPDATE t SET s = '<${more[0].s}>' WHERE id IN (${[2]})`, "[[2 20 <it's>] [4 null it's] [5 null it's]]", "map[]"},
		{"a tolerated error leaves the transaction whole", `
- DELETE FROM t WHERE id = 2
- {query: INSERT INTO t (id) VALUES (1), result_name: r, tolerate: constraint}
- UPDATE t SET s = $r.error WHERE id = 1`, "[[1 10 constraint] [3 30 7]]", "map[]"},
		{"another error is not tolerated", `
- DELETE FROM t
- {query: SELECT nope FROM t, tolerate: constraint}`, unchanged, "map[syntax:1]"},
		{"a rollback is ok", "\n- DELETE FROM t\n- rollback: true\n- SELECT nope", unchanged, "map[]"},
		{"a check fails", "\n- {query: DELETE FROM t, result_name: r}\n- check: r.row_count == 2", unchanged, "map[check:1]"},
		{"an earlier statement's error comes first", "\n- INSERT INTO t (id) VALUES (1)\n- check: index < 0", unchanged, "map[constraint:1]"},
		{"a load is in the transaction", `
- DELETE FROM t WHERE id > 1
- load: {table: t, rows: 2, let: {id: child + 5}, columns: {id: id, n: id * 2}}
- UPDATE t SET s = 'x' WHERE id = 6`, "[[1 10 a] [5 10 null] [6 12 x]]", "map[]"},
		{"and rolls back with it", "\n- load: {table: t, rows: 2, columns: {id: child + 5}}\n- {check: false, else: rollback}", unchanged, "map[]"},
		{"a command's failure undoes it", "\n- DELETE FROM t\n- command: [test, '${index}; true', '=', '0']", unchanged, "map[command:1]"},
	}
	drivertest.EachSQL(t, func(t *testing.T, db drivertest.Database) {
		for _, c := range cases {
			for _, mode := range []trial{{}, {set: "pipeline: true"}, {options: plan.Options{NoPrepare: true}}} {
				resetTable(t, db)
				mode.db, mode.spec = db, once(c.steps)
				w := mode.run(t).Find("", "w")
				what := fmt.Sprintf("%s (%s, no prepare %t): %+v", c.name, mode.set, mode.options.NoPrepare, w.ErrorSamples)
				equal(t, what, w.Errors, c.errors)
				equal(t, what, db.Query(t, "SELECT * FROM t ORDER BY id"), c.table)
			}
		}
	})
}

func randomSteps(r *rand.Rand, count int, results *int) (steps []string) {
	for range count {
		id, earlier := "$k"+fmt.Sprint(r.IntN(3)), fmt.Sprint("r", r.IntN(max(*results, 1)))
		switch choice := r.IntN(10); {
		case choice < 2 || *results == 0:
			steps = append(steps, fmt.Sprintf(`{query: "SELECT n FROM t WHERE id >= %s ORDER BY id", pick: random, num_rows: 2, result_name: r%d}`, id, *results))
			*results++
		case choice == 2:
			steps = append(steps, fmt.Sprintf(`"UPDATE t SET n = (n + $%s:1:int) %% 97 WHERE id = %s"`, earlier, id))
		case choice == 3:
			steps = append(steps, fmt.Sprintf(`{query: "INSERT INTO t (id, n) VALUES (%s, $%s:row_count)"%s}`, id, earlier, []string{"", ", tolerate: constraint"}[r.IntN(2)]))
		case choice == 4:
			steps = append(steps, fmt.Sprintf(`{when: chance(0.5), query: "DELETE FROM t WHERE id = %s", num_rows: 1}`, id))
		case choice == 5:
			steps = append(steps, fmt.Sprintf(`{check: "%s.row_count > 1 || chance(0.5)", else: %s}`, earlier, []string{"fail", "retry", "rollback"}[r.IntN(3)]))
		case choice == 6:
			steps = append(steps, fmt.Sprintf(`{let: {k%d: "div(6, %s.row_count %% 4)"}}`, r.IntN(3), earlier))
		case choice == 7:
			steps = append(steps, fmt.Sprintf(`{for_each: 1..3, do: [{query: "SELECT n FROM t WHERE id = $item", result_name: %s}]}`, earlier))
		default:
			steps = append(steps, fmt.Sprintf(`"UPDATE t SET n = n + 1 WHERE id <= %s"`, id))
		}
	}
	return steps
}

func TestPipeliningChangesNoOutcome(t *testing.T) {
	drivertest.EachSQL(t, func(t *testing.T, db drivertest.Database) {
		r := rand.New(rand.NewPCG(11, 12))
		for range 25 {
			text := fmt.Sprintf(`
vars: {pipeline: false}
workloads:
  - {name: w, iterations: 12, retries: 1, pipeline: pipeline, transaction: [%s],
     params: {k0: "uniform(1, 6)", k1: "uniform(1, 6)", k2: "uniform(1, 6)"}}`, strings.Join(randomSteps(r, 2+r.IntN(8), new(int)), ", "))
			outcome := func(set, method string) string {
				resetTable(t, db)
				w := trial{db: db, spec: text, set: set}.run(t).Find("", "w")
				if !db.Engine.Embedded {
					equal(t, "method", w.Method, method)
				}
				seen := fmt.Sprint(w.Counts, w.Errors, db.Query(t, "SELECT * FROM t ORDER BY id"))
				for _, s := range w.Statements {
					seen += fmt.Sprint(" ", []int64{s.Count, s.Errors, s.Rows, s.RowMismatches})
				}
				return seen
			}
			equal(t, text, outcome("pipeline: true", result.Pipelined), outcome("", result.PerStatement))
		}
	})
}

func TestConflictsAreRetriedAndLoseNoUpdate(t *testing.T) {
	drivertest.EachSQL(t, func(t *testing.T, db drivertest.Database) {
		for _, set := range []string{"", "pipeline: true"} {
			resetTable(t, db)
			w := trial{db: db, set: set, spec: `
vars: {pipeline: false}
workloads:
  - name: w
    concurrency: 3
    iterations: 40
    retries: 1000
    isolation: serializable
    pipeline: pipeline
    transaction:
      - {query: SELECT n FROM t WHERE id = 1, result_name: r}
      - sleep: 2ms
      - UPDATE t SET n = $r:1:int + 1 WHERE id = 1`}.pass(t).Find("", "w")
			if equal(t, "n", db.One(t, "SELECT n FROM t WHERE id = 1"), "50"); w.OK != 40 || (w.Retries == 0) != db.Engine.Embedded {
				t.Error(describe(w))
			}
		}
	})
}

func TestWithoutATransactionEarlierStatementsStand(t *testing.T) {
	drivertest.EachSQL(t, func(t *testing.T, db drivertest.Database) {
		resetTable(t, db)
		run := trial{db: db, spec: "workloads: [{name: w, iterations: 1, run_without_tx: true, transaction: [DELETE FROM t WHERE id > 1, SELECT nope]}]"}.run(t)
		equal(t, "rows and status", []string{db.One(t, "SELECT count(*) FROM t"), run.Status}, "[1 failed]")
	})
}

func TestTheServerHoldsQueriesToReading(t *testing.T) {
	const text = `
vars: {writer: 0}
workloads:
  - {name: q, kind: query, query: DELETE FROM t}
  - {name: w, transaction: [UPDATE t SET n = 1]}
  - {name: m, kind: mix, weights: {q: 1, w: writer}, order: grouped, rounds: 2}`
	drivertest.EachSQL(t, func(t *testing.T, db drivertest.Database) {
		resetTable(t, db)
		for _, mode := range []trial{{}, {set: "writer: 1"}, {options: plan.Options{NoPrepare: true}}} {
			mode.db, mode.spec = db, text
			run := mode.run(t)
			equal(t, "failures", []int64{run.Find("", "q").Failed, run.Find("", "m").Failed}, "[2 2]")
			equal(t, "rows", db.One(t, "SELECT count(*) FROM t"), "3")
		}
		trial{db: db, spec: text, options: plan.Options{AllowWrites: true}}.pass(t)
		equal(t, "rows with --allow-writes", db.One(t, "SELECT count(*) FROM t"), "0")
	})
}

func TestBeforeAndAfterSurroundAQueryThatFails(t *testing.T) {
	db := drivertest.SQLite(t)
	resetTable(t, db)
	w := trial{db: db, spec: `
workloads:
  - {name: q, kind: query, iterations: 2, before: UPDATE t SET n = n + 1, query: SELECT nope, after: UPDATE t SET n = n * 2}`}.run(t).Find("", "q")
	equal(t, "n and errors", []any{db.One(t, "SELECT n FROM t WHERE id = 1"), w.Errors}, "[46 map[syntax:2]]")
}

func TestMismatchesAndIdleStatementsAreShown(t *testing.T) {
	db := drivertest.SQLite(t)
	resetTable(t, db)
	run := trial{db: db, spec: `
workloads:
  - name: w
    iterations: 4
    transaction:
      - {query: SELECT 1 FROM t WHERE id = $index, num_rows: 1}
      - {query: SELECT 2 FROM t WHERE id = 9, num_rows: 0}
      - SELECT 3 FROM t WHERE id = 9`}.pass(t)
	equal(t, "mismatches", run.Find("", "w").RowMismatches, "1")
	equal(t, "warnings", run.Warnings, "[w: this statement never touched a row, in 4 executions: SELECT 3 FROM t WHERE id = 9]")
}
