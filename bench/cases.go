package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"

	"loadstone/drivers/drivertest"
)

const millionRows = "rows=1000000"

var memoryFigure = figure{label: "peak memory, MB", atMost: 64}

func versus(peer string, cpuAtMost, throughputAtLeast float64) []figure {
	return []figure{
		{label: "client CPU for each transaction, over " + peer, atMost: cpuAtMost},
		{label: "throughput, over " + peer, atLeast: throughputAtLeast},
		{label: "our µs for each transaction"}, {label: peer + " µs for each transaction"},
		{label: "our thousands a second"}, memoryFigure,
	}
}

func compared(ours, theirs usage) []float64 {
	return []float64{ours.cpuEach() / theirs.cpuEach(), ours.perSecond / theirs.perSecond, ours.cpuEach(), theirs.cpuEach(), ours.perSecond / 1000, ours.megabytes}
}

func loadFigures(peer string, atLeast float64) []figure {
	return []figure{{label: "speed, over " + peer, atLeast: atLeast}, {label: "our seconds"}, {label: "our client CPU seconds"}, memoryFigure}
}

var cases = []benchCase{
	{name: "select-postgres", figures: versus("pgbench", 1, 1), setUp: func(b *bench) func() []float64 {
		d := b.database(drivertest.Postgres)
		b.ours("oltp", d.url, "populate", "--set", millionRows)
		b.pgbench(d, 32, "-f", b.file("select.pgbench")) // warms the cache
		return func() []float64 {
			return compared(b.ours("oltp", d.url, "point_select", "--set", millionRows, "--concurrency", "32"), b.pgbench(d, 32, "-f", b.file("select.pgbench")))
		}
	}},
	{name: "select-mariadb", figures: versus("sysbench", 1, 0), setUp: func(b *bench) func() []float64 {
		d := b.database(drivertest.MariaDB)
		b.ours("oltp", d.url, "populate", "--set", millionRows)
		return func() []float64 {
			return compared(b.ours("oltp", d.url, "point_select", "--set", millionRows, "--concurrency", "32"),
				b.sysbench(d, "oltp_point_select", "run", "--threads=32", "--table-size=1000000"))
		}
	}},
	{name: "insert-postgres", figures: versus("sysbench", 0.5, 0), setUp: func(b *bench) func() []float64 {
		d := b.database(drivertest.Postgres)
		return func() []float64 {
			b.ours(b.file("insert.yaml"), d.url, "populate")
			ours := b.ours(b.file("insert.yaml"), d.url, "measure")
			b.ours(b.file("insert.yaml"), d.url, "populate")
			return compared(ours, b.sysbench(d, b.file("insert.lua"), "run", "--threads=8"))
		}
	}},
	{name: "load-postgres", figures: loadFigures("sysbench prepare", 3), setUp: sysbenchLoad(drivertest.Postgres)},
	{name: "load-mariadb", figures: loadFigures("sysbench prepare", 2), setUp: sysbenchLoad(drivertest.MariaDB)},
	{name: "tpcb", figures: versus("pgbench", 1, 0), setUp: func(b *bench) func() []float64 {
		d := b.database(drivertest.Postgres)
		b.ours("tpcb", d.url, "populate", "--set", "scale=10")
		return func() []float64 {
			return compared(b.ours("tpcb", d.url, "measure", "--set", "scale=10"), b.pgbench(d, 8))
		}
	}},
	{
		name: "tpcb-pipeline",
		figures: []figure{
			{label: "throughput, over plain pgbench", atLeast: 3}, {label: "throughput, over pgbench pipelined by hand", atLeast: 1},
			{label: "our µs for each transaction"}, {label: "our thousands a second"},
		},
		setUp: func(b *bench) func() []float64 {
			d := b.database(drivertest.Postgres)
			b.ours("tpcb", d.url, "populate", "--set", "scale=10")
			return func() []float64 {
				ours := b.ours("tpcb", d.url, "measure", "--set", "scale=10", "--set", "pipeline=true")
				plain, pipelined := b.pgbench(d, 8), b.pgbench(d, 8, "-f", b.file("pipeline.pgbench"))
				return []float64{ours.perSecond / plain.perSecond, ours.perSecond / pipelined.perSecond, ours.cpuEach(), ours.perSecond / 1000}
			}
		},
	},
	{name: "tpcc-load", figures: loadFigures("go-tpc prepare", 3), setUp: func(b *bench) func() []float64 {
		return loadRound(b, goTPCKind(), b.goTPCLoad, "tpcc", "warehouses=4")
	}},
	{name: "tpcc-run", figures: versus("go-tpc", 0.5, 0), setUp: func(b *bench) func() []float64 {
		kind := goTPCKind()
		ours, theirs := b.database(kind), b.database(kind)
		b.goTPCLoad(theirs)
		b.ours("tpcc", ours.url, "populate", "--set", "warehouses=4")
		return func() []float64 {
			other := b.goTPC(theirs, "run", "-T", "4", "--time", b.duration.String())
			other.executions = other.number(`\[Summary\] [A-Z_]+(?:ORDER|MENT|STATUS|VERY|LEVEL) - .*?Count: (\d+)`)
			other.perSecond = other.executions / b.duration.Seconds()
			return compared(b.ours("tpcc", ours.url, "measure", "--set", "warehouses=4", "--set", "pipeline=true", "--concurrency", "4"), other)
		}
	}},
	{
		name: "pacer",
		figures: []figure{
			{label: "miss of 20,000/s, %", atMost: 0.1}, {label: "p99 lateness at 20,000/s, µs", atMost: 200},
			{label: "p99 lateness at 100/s, µs", atMost: 200}, {label: "share of a core at 100/s, %", atMost: 5},
		},
		setUp: func(b *bench) func() []float64 {
			return func() []float64 {
				fast, slow := b.ours("oltp", "null:", "point_select", "--rate", "20000"), b.ours("oltp", "null:", "point_select", "--rate", "100")
				lateness := func(u usage) float64 { return u.run.Phases[0].Workloads[0].Rate.Lateness.P99 * 1000 }
				return []float64{100 * math.Abs(fast.perSecond/20000-1), lateness(fast), lateness(slow), 100 * slow.cpu.Seconds() / slow.wall.Seconds()}
			}
		},
	},
	{
		name:    "null",
		figures: []figure{{label: "µs for each plain statement"}, {label: "peak MB, 2,000 workers of 50 statements", atMost: 256}},
		setUp: func(b *bench) func() []float64 {
			wide := filepath.Join(b.scratch, "wide.yaml")
			var steps strings.Builder
			for i := range 50 {
				fmt.Fprintf(&steps, "      - SELECT c%d FROM t WHERE id = $id\n", i)
			}
			must(os.WriteFile(wide, []byte("workloads:\n  - name: wide\n    concurrency: 2000\n    params: {id: 'uniform(1, 1000)'}\n    transaction:\n"+steps.String()), 0o600))
			return func() []float64 {
				return []float64{b.ours("oltp", "null:", "point_select", "--concurrency", "1").cpuEach(), b.ours(wide, "null:", "measure").megabytes}
			}
		},
	},
	{name: "cassandra-read", figures: cassandraFigures, setUp: cassandraCase("read")},
	{name: "cassandra-insert", figures: cassandraFigures, setUp: cassandraCase("insert")},
	{
		name: "generators",
		figures: []figure{
			{label: "an integer key, over random: sqload", atLeast: 10}, {label: "200 bytes of text, over random: sqload", atLeast: 10},
			{label: "80 KB of text, over random: sqload", atLeast: 4},
		},
		setUp: func(b *bench) func() []float64 {
			speed := func(file, workload string) float64 {
				return b.ours(file, "null:", "measure", "--only", workload, "--duration", "1s").perSecond
			}
			native, compatible := b.file("generators.yaml"), b.file("generators-sqload.yaml")
			return func() (ratios []float64) {
				for _, workload := range []string{"key", "short", "long"} {
					ratios = append(ratios, speed(native, workload)/speed(compatible, workload))
				}
				return ratios
			}
		},
	},
	discoveryCase, fetchCase, heartbeatCase,
	{name: "graphite", figures: []figure{{label: "client CPU with Graphite, over without", atMost: 1.01}}, setUp: func(b *bench) func() []float64 {
		carbon := b.server(drivertest.Carbon)
		return func() []float64 {
			with := b.ours("oltp", "null:", "point_select", "--concurrency", "1", "--graphite", carbon.Address())
			return []float64{with.cpuEach() / b.ours("oltp", "null:", "point_select", "--concurrency", "1").cpuEach()}
		}
	}},
	{
		name: "flat-memory", long: true,
		figures: []figure{
			{label: "peak MB, loading 1M rows", atMost: 64}, {label: "peak MB, loading 10M rows", atMost: 64},
			{label: "peak MB, selecting for 10 s", atMost: 64}, {label: "peak MB, selecting for 10 min", atMost: 64},
		},
		setUp: func(b *bench) func() []float64 {
			small, large := b.database(drivertest.Postgres), b.database(drivertest.Postgres)
			selecting := func(length string) float64 {
				return b.ours("oltp", small.url, "point_select", "--set", millionRows, "--concurrency", "32", "--duration", length).megabytes
			}
			return func() []float64 {
				return []float64{
					b.ours("oltp", small.url, "populate", "--set", millionRows).megabytes,
					b.ours("oltp", large.url, "populate", "--set", "rows=10000000").megabytes, selecting("10s"), selecting("10m"),
				}
			}
		},
	},
}

func sysbenchLoad(kind *drivertest.Kind) func(*bench) func() []float64 {
	return func(b *bench) func() []float64 {
		return loadRound(b, kind, func(d database) usage { return b.sysbench(d, "oltp_point_select", "prepare", "--table-size=1000000") }, "oltp", millionRows)
	}
}

func loadRound(b *bench, kind *drivertest.Kind, peerLoad func(database) usage, spec, size string) func() []float64 {
	return func() []float64 {
		d := b.database(kind)
		theirs := peerLoad(d)
		d.drop()
		d = b.database(kind)
		ours := b.ours(spec, d.url, "populate", "--set", size)
		d.drop()
		return []float64{theirs.wall.Seconds() / ours.wall.Seconds(), ours.wall.Seconds(), ours.cpu.Seconds(), ours.megabytes}
	}
}
