package main

import (
	"fmt"
	"os"

	"loadstone/drivers/drivertest"
)

var discoveryCase = benchCase{
	name:    "discovery",
	figures: []figure{{label: "seconds, at 20 warehouses", atMost: 1}, {label: "with four times the orders, over before"}},
	setUp: func(b *bench) func() []float64 {
		d := b.database(drivertest.Postgres)
		b.ours("tpcc", d.url, "populate", "--set", "warehouses=20")
		discover := func() float64 {
			var fastest float64
			for i := range 5 {
				if took := b.ours("hammerdb", d.url, "discover", "--only", "hammerdb").wall.Seconds(); i == 0 || took < fastest {
					fastest = took
				}
			}
			return fastest
		}
		before := discover()
		peer("psql", d.url, "-c", "INSERT INTO orders SELECT o_entry_d, o_id + 3000 * n, o_w_id, o_c_id, o_d_id, o_carrier_id, o_ol_cnt, o_all_local "+
			"FROM orders, generate_series(1, 3) n")
		return func() []float64 {
			after := discover()
			return []float64{after, after / before}
		}
	},
}

var fetchCase = benchCase{
	name:    "fetch",
	figures: []figure{{label: "client CPU for 1M rows, over psql", atMost: 1}, {label: "our client CPU seconds"}, memoryFigure},
	setUp: func(b *bench) func() []float64 {
		d := b.database(drivertest.Postgres)
		b.ours("oltp", d.url, "populate", "--set", millionRows)
		return func() []float64 {
			ours, theirs := b.ours(b.file("analytics.yaml"), d.url, "fetch"), peer("psql", d.url, "-At", "-o", os.DevNull, "-c", "SELECT * FROM sbtest1")
			if rows := ours.run.Phases[0].Workloads[0].Rows; rows != 1_000_000 {
				must(fmt.Errorf("fetched %d rows", rows))
			}
			return []float64{ours.cpu.Seconds() / theirs.cpu.Seconds(), ours.cpu.Seconds(), ours.megabytes}
		}
	},
}

var heartbeatCase = benchCase{
	name:    "heartbeat",
	figures: []figure{{label: "share of a core, writing every 10 ms, %", atMost: 2}, {label: "writing and reading, %", atMost: 2}},
	setUp: func(b *bench) func() []float64 {
		d := b.database(drivertest.Postgres)
		share := func(phase string) float64 {
			u := b.ours(b.file("analytics.yaml"), d.url, phase, "--duration", "10s")
			return 100 * u.cpu.Seconds() / u.wall.Seconds()
		}
		return func() []float64 { return []float64{share("write"), share("both")} }
	},
}
