package export

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rcrowley/go-metrics"

	"loadstone/runtime"
	"loadstone/runtime/plan"
	"loadstone/runtime/result"
	"loadstone/runtime/stats"
)

// progress is one second of a workload with the given successes, in milliseconds.
func progress(name string, final bool, errors []result.ErrorSample, latencies ...time.Duration) runtime.Progress {
	var collector stats.Collector
	series, recorder := stats.NewSeries(name, nil, nil, false, 0), collector.NewRecorder(0)
	for _, latency := range latencies {
		recorder.Add(&stats.Sample{Series: series, Latency: latency * time.Millisecond, Measured: true})
	}
	state := runtime.WorkloadProgress{Name: name, Errors: errors, Statements: []result.Statement{{Text: "SELECT a_b", SeveralRows: 1, RowSurplus: 2}, {Rows: 7, RowSurplus: -3}}}
	collector.Drain(func() { state.Latest, state.Total = series.Tick(0, time.Second, false), series.Counts() })
	state.Total.Failed = int64(len(errors))
	return runtime.Progress{Final: final, Workloads: []runtime.WorkloadProgress{state}}
}

// flushed returns the paths and values of one flush after each report.
func flushed(config plan.Graphite, reports ...runtime.Progress) (flushes []map[string]string) {
	g := &Graphite{config: config, registry: metrics.NewRegistry(), workloads: map[string]*graphiteWorkload{}, lastRateTick: time.Now(), queue: make(chan []byte, 1)}
	for _, report := range reports {
		g.lastFlush = time.Time{}
		g.Observe(report)
		points := map[string]string{}
		for line := range strings.Lines(string(<-g.queue)) {
			fields := strings.Split(line, " ")
			points[fields[0]] = strings.Join(fields[1:len(fields)-1], " ")
		}
		flushes = append(flushes, points)
	}
	return flushes
}

func TestGraphiteHasSqloadsPathsAndUnits(t *testing.T) {
	missing := []result.ErrorSample{{Code: "42P01", Statement: "x", Message: `relation "s.my_jobs" does not exist; a detail`, Count: 2, Retried: 1}}
	flushes := flushed(plan.Graphite{Prefix: "sqload.host.3", Interval: 10 * time.Second, SqloadNames: true},
		progress("bump", true, missing, 4, 4, 10), progress("bump", false, nil), progress("bump", false, nil, 1))
	for i, wants := range []map[string]string{
		{
			"count": "3", "count_ps": "0.30", "min": "4000000", "max": "10000000", "mean": "6000000.00", "std-dev": "2828427.00",
			"75-percentile": "10000000.00", "999-percentile": "10000000.00", "one-minute": "0.00", "row_count.count": "7", "row_diff.count_ps": "-0.10",
			"tx_err.count": "1", `query_err.pq:_relation_"s.my__jobs"_does_not_exist.count`: "3", "too_many_rows.SELECT_a__b.count": "1",
		},
		{"count": "3", "max": "", "99-percentile": "", "row_count.count": "14", "tx_err.count": "1"},
		{"count": "4", "max": "1000000", "row_count.count": "14"},
	} {
		for path, want := range wants {
			if got := flushes[i]["sqload.host.3.bump."+path]; got != want {
				t.Errorf("flush %d: %s is %q, want %q", i, path, got, want)
			}
		}
	}
	if len(flushes[0]) != 17+5*2 {
		t.Errorf("the first flush has %d points: %v", len(flushes[0]), flushes[0])
	}
}

func TestGraphitePathsAreSafeAndFew(t *testing.T) {
	var errors []result.ErrorSample
	for i := range 50 {
		errors = append(errors, result.ErrorSample{Class: "other", Statement: "x", Message: fmt.Sprintf("bad\nforged.path 1 ../%d", i), Count: 1})
	}
	for _, sqloadNames := range []bool{false, true} {
		points := flushed(plan.Graphite{Prefix: "a b..c", Interval: time.Second, SqloadNames: sqloadNames}, progress("w;x 1\n", false, errors))[0]
		for path, figure := range points {
			if !strings.HasPrefix(path, "a_b.c.w_x_1_.") || strings.ContainsAny(path+figure, " /;") || strings.Contains(path, "..") || len(points) > 2*maxErrorSeries+20 {
				t.Fatalf("%q is among %d points", path+" "+figure, len(points))
			}
		}
	}
}

func TestADeadGraphiteIsCounted(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	_ = listener.Close()
	g := NewGraphite(&plan.Plan{Graphite: &plan.Graphite{Address: listener.Addr().String(), Interval: time.Nanosecond}})
	for range 100 {
		g.Observe(progress("w", false, nil, 1))
	}
	if err := g.Close(); err == nil || !strings.HasPrefix(err.Error(), "102 of 102 flushes") {
		t.Errorf("got %v", err)
	}
}

func TestPrometheusAndTheDashboards(t *testing.T) {
	p, errors := NewPrometheus(), []result.ErrorSample{{Class: "timeout", Count: 1}}
	p.Observe(progress(`w"`, true, errors, 1, 10))
	p.Observe(progress(`w"`, false, nil, 100))
	response := httptest.NewRecorder()
	p.Handler().ServeHTTP(response, httptest.NewRequest("GET", "/metrics", nil))
	scraped := response.Body.String()
	for _, want := range []string{
		`loadstone_executions_total{outcome="ok",workload="w\""} 3`, `loadstone_errors_total{class="timeout",workload="w\""} 1`,
		`loadstone_latency_seconds_bucket{workload="w\"",le="0.0128"} 2`, `loadstone_latency_seconds_sum{workload="w\""} 0.111`,
	} {
		if !slices.Contains(strings.Split(scraped, "\n"), want) {
			t.Errorf("no %s in:\n%s", want, scraped)
		}
	}
	late := progress("w", false, errors, 1)
	late.Workloads[0].Total.NotSent = 1
	sent := fmt.Sprint(flushed(plan.Graphite{Interval: time.Second}, late))
	for file, c := range map[string]struct{ pattern, source string }{"prometheus": {`(loadstone_\w+)`, scraped}, "graphite": {`\$prefix\.\*(\.[\w.-]+)`, sent}} {
		text, _ := os.ReadFile("../../dashboards/" + file + ".json")
		series := regexp.MustCompile(c.pattern).FindAllStringSubmatch(string(text), -1)
		for _, match := range series {
			if !strings.Contains(c.source, match[1]) {
				t.Errorf("the %s dashboard reads %s, which is not sent", file, match[1])
			}
		}
		if !json.Valid(text) || len(series) < 6 {
			t.Errorf("the %s dashboard is not JSON, or has only %d queries", file, len(series))
		}
	}
}
