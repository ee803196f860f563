package runtime

import (
	"testing"
	"time"

	"loadstone/drivers/drivertest"
	"loadstone/runtime/plan"
)

func briefly(length time.Duration, phases ...string) plan.Options {
	return plan.Options{Duration: &length, Warmup: new(time.Duration), Phases: phases}
}

func TestSmallBuiltins(t *testing.T) {
	drivertest.EachSQL(t, func(t *testing.T, db drivertest.Database) {
		for _, builtin := range []trial{
			{spec: "jobs", set: "rows: 2000", options: briefly(1200 * time.Millisecond)},
			{spec: "tpcb", options: briefly(300 * time.Millisecond)},
			{spec: "tpcb", set: "pipeline: true", options: briefly(300 * time.Millisecond)},
			{spec: "oltp", set: "rows: 20000", options: briefly(300*time.Millisecond, "populate", "measure", "point_select", "read_only", "write_only")},
			{spec: "oltp", set: "rows: 20000, pipeline: true", options: briefly(300 * time.Millisecond)},
			{spec: "ycsb", set: "rows: 2000", options: briefly(300*time.Millisecond, "populate", "a", "b", "c", "d", "e", "f")},
		} {
			builtin.db = db
			equal(t, builtin.spec+" warnings", builtin.pass(t).Warnings, "[]")
		}
		equal(t, "tpcb's balances", db.Query(t, `SELECT sum(delta) - (SELECT sum(abalance) FROM pgbench_accounts),
			sum(delta) - (SELECT sum(bbalance) FROM pgbench_branches) FROM pgbench_history`), "[[0 0]]")
		for _, name := range []string{"jobs", "tpcb", "oltp", "ycsb"} {
			trial{db: db, spec: name, options: plan.Options{Phases: []string{"cleanup"}}}.pass(t)
		}
	})
}

func TestTPCCStaysConsistent(t *testing.T) {
	drivertest.EachSQL(t, func(t *testing.T, db drivertest.Database) {
		trial{db: db, spec: "tpcc", options: plan.Options{Phases: []string{"populate", "check"}}}.pass(t)
		equal(t, "the load", db.Query(t, `SELECT count(*), count(DISTINCT o_c_id), count(o_carrier_id), min(o_ol_cnt), max(o_ol_cnt), count(DISTINCT o_entry_d),
			(SELECT count(DISTINCT c_last) FROM customer) FROM orders WHERE o_d_id = 3`), "[[3000 3000 2100 5 15 3000 1000]]")
		committed := int64(0)
		for _, set := range []string{"", "pipeline: true"} {
			w := trial{db: db, spec: "tpcc", set: set, options: briefly(2*time.Second, "measure", "check")}.pass(t).Find("", "new_order")
			committed += w.OK - w.RolledBack
			between(t, "rolled back", float64(w.RolledBack), float64(w.OK)/200-5, float64(w.OK)/50+6)
		}
		equal(t, "new orders", committed, db.One(t, "SELECT sum(d_next_o_id - 3001) FROM district"))
		db.Query(t, "UPDATE district SET d_ytd = d_ytd + 0.01, d_next_o_id = d_next_o_id + 1 WHERE d_id = 1",
			"DELETE FROM new_order WHERE no_d_id = 2 AND no_o_id = 3000", "DELETE FROM order_line WHERE ol_w_id = 1 AND ol_d_id = 3 AND ol_o_id = 1")
		equal(t, "conditions that catch damage", len(trial{db: db, spec: "tpcc", options: plan.Options{Phases: []string{"check"}}}.run(t).Failures), "4")
	})
}
