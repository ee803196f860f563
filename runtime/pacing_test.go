package runtime

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"loadstone/drivers/drivertest"
	"loadstone/runtime/plan"
	"loadstone/runtime/result"
	"loadstone/runtime/stats"
)

// executions passes a spec on null:, and returns each worker's executions as name and index.
func executions(t *testing.T, text string) (byWorker []string, run *result.Run) {
	t.Helper()
	var mu sync.Mutex
	run = trial{db: nowhere, spec: text, config: Config{Executions: func(_ *plan.Phase, _ time.Time, worker int, samples []stats.Sample) {
		mu.Lock()
		defer mu.Unlock()
		for len(byWorker) <= worker {
			byWorker = append(byWorker, "")
		}
		for _, sample := range samples {
			if sample.Outcome == stats.OK {
				byWorker[worker] = strings.TrimSpace(fmt.Sprint(byWorker[worker], " ", sample.Series.Name, sample.Index))
			}
		}
	}}}.pass(t)
	return byWorker, run
}

func TestIndexesAndOrders(t *testing.T) {
	const members = "workloads:\n  - {name: a, transaction: [x]}\n  - {name: b, transaction: [x]}\n  - {name: c, transaction: [x], first_index: 5, rollover_thresh: 7}\n"
	for rest, want := range map[string]string{
		"phases: [{name: p, in_order: [a, c, {workload: a, iterations: 2}]}]":                      "[a0 c5 c6 a1 a2]",
		"phases: [{name: p, together: [{workload: c, repeat: true, iterations: 5}]}]":              "[c5 c6 c5 c6 c5]",
		"  - {name: m, kind: mix, weights: {a: 2, b: 1, c: 0}, order: grouped, rounds: 2}":         "[a0 a1 b0 a2 a3 b1]",
		"  - {name: m, kind: mix, weights: {a: 3, b: 1, c: 3}, order: interleaved, iterations: 8}": "[a0 b0 c5 a1 c6 a2 a3 b1]",
		"  - {name: m, kind: mix, weights: {a: 0, b: 0, c: 1}}":                                    "[c5 c6]",
		"  - {name: m, kind: mix, streams: [[a, a], [c, b]], rounds: 3}":                           "[a0 a1 a2 a3 a4 a5 c5 b0 c6 b1 b2]",
	} {
		got, _ := executions(t, members+rest)
		equal(t, rest, got, want)
	}
	got, _ := executions(t, members+"  - {name: m, kind: mix, weights: {a: 3, b: 2, c: 0}, order: shuffled, rounds: 30}")
	letters, orders := strings.Map(func(r rune) rune { return map[rune]rune{'a': 'a' + 1, 'b': 'b' + 1}[r] - 1 }, got[0]), map[string]bool{}
	for round := range slices.Chunk([]byte(letters), 5) {
		if orders[string(round)] = true; strings.Count(string(round), "a") != 3 {
			t.Errorf("a shuffled round was %s", round)
		}
	}
	between(t, "different orders", float64(len(orders)), 5, 10)
}

func TestWeightsAndWorkerParams(t *testing.T) {
	db := drivertest.SQLite(t)
	db.Query(t, "CREATE TABLE t (worker INT, mine INT, i INT)")
	run := trial{db: db, spec: `
workloads:
  - {name: a, transaction: [SELECT 1]}
  - {name: b, transaction: ["INSERT INTO t VALUES ($worker, $mine, $index)"]}
  - {name: m, kind: mix, weights: {a: 3, b: 1}, concurrency: 4, iterations: 4000, interval: 10us, worker_params: {mine: "uniform(1, 1000000000)"}}`}.pass(t)
	b := run.Find("", "b").OK
	equal(t, "executions", run.Find("", "a").OK+b, "4000")
	between(t, "b", float64(b), 880, 1120)
	equal(t, "workers, values and indexes", db.Query(t, "SELECT count(DISTINCT worker), count(DISTINCT mine), count(DISTINCT i), max(i) + 1 FROM t"), fmt.Sprintf("[[4 4 %d %[1]d]]", b))
}

func TestPausesAreNotLatency(t *testing.T) {
	_, run := executions(t, `
workloads:
  - {name: a, transaction: [x]}
  - {name: b, transaction: [x]}
  - {name: paused, transaction: [x], interval: 100ms, iterations: 3}
  - {name: m, kind: mix, order: grouped, rounds: 1, think: 400ms, weights: {a: 2, b: {weight: 1, keying: 100ms}}}`)
	for name, seconds := range map[string]float64{"paused": 0.3, "m": 0.5} {
		between(t, name+" seconds", run.Find("", name).Seconds, seconds, seconds+0.35)
		between(t, name+" latency", run.Find("", name).Latency.Min, 0, 50)
	}
}

func TestWaitingForATurnThatNeverComesIsNotMeasured(t *testing.T) {
	run := trial{db: nowhere, spec: "workloads: [{name: w, transaction: [x], rate: 10, rollover_thresh: 3, concurrency: 10}]"}.pass(t)
	between(t, "seconds", run.Find("", "w").Seconds, 0.2, 0.7)
}

func TestPhases(t *testing.T) {
	run := trial{db: nowhere, spec: `
vars: {n: 1, extra: 0}
workloads:
  - {name: w, transaction: [x], concurrency: n, iterations: n * 10 + extra}
  - {name: endless, transaction: [x], interval: 1ms}
phases:
  - {name: sweep, together: [w], for_each: {n: [1, 3]}, set: {extra: 5}}
  - {name: both, until: late, together: [endless, {workload: w, as: late, start_after: 200ms}]}
  - {name: never, manual: true, together: [w]}
metrics: {ratio: phases.sweep.w.ok / late.ok, absent: phases.never.w.ok, twice: ratio * 2}
thresholds: [twice == 7, absent > 0]`}.pass(t)
	var got []string
	for _, phase := range run.Phases {
		last := phase.Workloads[len(phase.Workloads)-1]
		got = append(got, fmt.Sprintf("%s n=%s %s %d/%d", phase.Name, phase.Set["n"], last.Name, last.OK, last.Concurrency))
	}
	equal(t, "phases", got, "[sweep n=1 w 15/1 sweep n=3 w 35/3 both n= late 10/1]")
	equal(t, "metrics", fmt.Sprintf("%s %d", run.Metrics, len(run.Thresholds)), "[{ratio 3.5} {twice 7.0}] 1")
	between(t, "seconds until late ended", run.Phases[2].Seconds, 0.2, 5)
}

func TestVerdicts(t *testing.T) {
	const half = "workloads: [{name: w, iterations: 10, transaction: [{check: index % 2 == 0}]}]\n"
	for text, want := range map[string]string{
		half: "[w in measure: 5 of 10 executions failed]",
		half + "thresholds: [w.error_rate <= 0.5]":                "[]",
		half + "metrics: {bad: w.failed}\nthresholds: [bad < 6]":  "[]",
		half + "thresholds: [w.ok == 5]":                          "[w in measure: 5 of 10 executions failed]",
		half + "thresholds: [w.failed < 5]":                       "[threshold not met: w.failed < 5]",
		"workloads: [{name: w, iterations: 0, transaction: [x]}]": "[nothing ran]",
		"workloads: [{name: w, iterations: 1, transaction: [{check: false}]}]\nthresholds: [w.failed == 1, w.p99_ms != 5]": "[threshold not met: w.p99_ms != 5 w in measure: none of its 1 executions succeeded]",
	} {
		equal(t, text, trial{db: nowhere, spec: text}.run(t).Failures, want)
	}
}

func TestWarmUpAndStragglersStayOutOfTheWindow(t *testing.T) {
	run := trial{db: nowhere, spec: `
workloads:
  - {name: stalls_early, rate: 100, transaction: [{sleep: "index == 0 ? '700ms' : 0"}]}
  - {name: stalls_late, rate: 10, concurrency: 2, transaction: [{sleep: "index == 15 ? '1h' : 0"}]}
phases: [{name: p, together: [stalls_early, stalls_late], warmup: 1s, duration: 1s, grace: 300ms}]`}.run(t)
	early, late := run.Find("", "stalls_early"), run.Find("", "stalls_late")
	equal(t, "counts", []any{early.Scheduled, late.Scheduled, late.OK, late.Cancelled, late.PerSecond, run.Phases[0].Seconds}, "[100 10 9 1 9 1]")
	between(t, "the highest latency", early.Latency.Max, 0, 300)
}

func TestAStallIsBilledToEveryExecutionThatWaited(t *testing.T) {
	db := drivertest.Postgres.Shared(t).NewDatabase(t)
	resetTable(t, db)
	w := trial{db: db, spec: `
workloads:
  - {name: read, rate: 200, concurrency: 4, transaction: [SELECT n FROM t WHERE id = 1]}
  - {name: lock, iterations: 1, transaction: [LOCK TABLE t, {sleep: 2s}]}
phases: [{name: p, together: [read, {workload: lock, start_after: 2s}], duration: 6s}]`}.pass(t).Find("", "read")
	equal(t, "scheduled", w.Scheduled, "1200")
	between(t, "p99", w.Latency.P99, 1850, 2400)
	between(t, "service p95", w.Service.P95, 0, 200)
	between(t, "the longest stall", w.LongestStallMS, 1950, 2500)
	if equal(t, "limit", w.Rate.LimitedBy, result.LimitedByWorkers); !slices.ContainsFunc(w.Timeline, func(i result.Interval) bool { return i.Latency.Empty() && i.InFlight == 4 }) {
		t.Errorf("no interval shows the stall: %+v", w.Timeline)
	}
}

func TestOverloadIsAccountedFor(t *testing.T) {
	for _, arrivals := range []string{"uniform", "poisson"} {
		run := trial{db: nowhere, spec: `
workloads: [{name: w, rate: 2000, arrivals: ` + arrivals + `, max_lag: 300ms, concurrency: 2, transaction: [{sleep: 10ms}]}]
phases: [{name: p, together: [w], duration: 1s}]`}.run(t)
		w := run.Find("", "w")
		if between(t, "scheduled", float64(w.Scheduled), 1800, 2200); arrivals == "uniform" {
			equal(t, "scheduled", w.Scheduled, "2000")
		}
		between(t, "ok", float64(w.OK), 20, 202)
		between(t, "median latency", w.Latency.P50, 250, 600)
		equal(t, "verdict", []any{run.Status, w.Rate.LimitedBy, w.Rate.Target}, "[failed workers 2000]")
	}
}

func TestARampSetsThePhasesLength(t *testing.T) {
	run := trial{db: nowhere, spec: "workloads: [{name: w, transaction: [x], rate: [{to: 200, over: 500ms}, {to: 0, over: 1s}]}]"}.run(t)
	equal(t, "seconds and executions", []any{run.Phases[0].Seconds, run.Find("", "w").Scheduled}, "[1.5 150]")
}

func TestAPlainStatementAllocatesNothing(t *testing.T) {
	runner := trial{db: nowhere, spec: `
generators: {text: {type: str_histo_prefix_len, len: [{min: 50, max: 100, pct: 100}]}}
workloads:
  - {name: fill, kind: populate, manual: true, table: t, rows: 1000, columns: {id: index + 1, name: text}}
  - name: read
    params: {row: {type: row, of: fill, distribution: zipfian}}
    transaction: [SELECT 1 FROM t WHERE id = $row.id AND name = $row.name]
  - name: write
    pipeline: true
    params: {ids: {type: list, of: "uniform(1, 99)", len: 5, distinct: true}, price: "uniform(1.00, 9.99) * 3"}
    transaction:
      - {query: SELECT n FROM t WHERE id IN ($ids...), result_name: r}
      - {for_each: ids, do: ["UPDATE t SET n = $r:1:int, p = $price, s = $text WHERE id = $item AND m = ${item + 1}"]}
  - {name: m, kind: mix, weights: {read: 1, write: 1}}`}.runner(t)
	phase := runner.plan.Phases[0]
	s := newStage(runner, phase, phase.Entries)
	defer s.close()
	drivertest.Need(t, s.prepare(t.Context()))
	s.startClock()
	task := s.tasks[0]
	task.entry.Iterations = 1
	perThousand := testing.AllocsPerRun(5, func() {
		task.iterationsLeft.Store(1000)
		task.ranOut.Store(false)
		task.workers[0].work()
	})
	s.collector.Drain(func() {
		equal(t, "executions and allocations", []any{task.whole.series.Counts().OK, perThousand}, "[6000 0]")
	})
}

func TestABacklogThatKeepsMovingIsNoStall(t *testing.T) {
	run := trial{db: nowhere, spec: `
workloads:
  - {name: behind, rate: 2000, concurrency: 1, transaction: [{sleep: 10ms}]}
phases: [{name: p, together: [behind], duration: 2s}]`}.run(t)
	w := run.Find("", "behind")
	between(t, "the greatest latency", w.Latency.Max, 1000, 5000)
	between(t, "the longest stall", w.LongestStallMS, 9, 900)
}
