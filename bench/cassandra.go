package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gocql/gocql"

	"loadstone/drivers/drivertest"
)

var cassandraFigures = append(versus("a gocql loop", 1.05, 0), figure{label: "client CPU, over latte (NaN if not on PATH)"})

func cassandraCase(operation string) func(*bench) func() []float64 {
	return func(b *bench) func() []float64 {
		d, file := b.database(drivertest.Cassandra), b.file("cassandra.yaml")
		b.ours(file, d.url, "populate")
		b.ours(file, d.url, "measure", "--only", operation, "--duration", "15s") // lets the server's compiler settle
		self, err := os.Executable()
		must(err)
		return func() []float64 {
			ours := b.ours(file, d.url, "measure", "--only", operation)
			loop := measure(self, "-gocql-loop", operation, "-duration", b.duration.String(), strconv.Itoa(d.Port), d.name)
			loop.executions = loop.number(`(\d+)`)
			loop.perSecond = loop.executions / b.duration.Seconds()
			return append(compared(ours, loop), ours.cpuEach()/b.latteCPU(d, operation, int(ours.executions)))
		}
	}
}

func (b *bench) latteCPU(d database, operation string, count int) float64 {
	latte, err := drivertest.Find("latte")
	if err != nil {
		return math.NaN()
	}
	command := exec.Command(latte, "run", b.file("cassandra.rn"), d.Address(), "--user", "cassandra", "--password", "cassandra", "--functions", operation,
		"--warmup", "0", "--duration", strconv.Itoa(count), "--concurrency", "32", "--quiet", "--output", b.scratch+"/latte.json")
	command.Dir = b.scratch // it writes a log wherever it runs
	u := measureCommand(command)
	u.executions = float64(count)
	return u.cpuEach()
}

// gocqlLoop is the least that a Go program can do for the same work, with the same settings. It
// prints how many requests it made.
func gocqlLoop(operation, port, keyspace string, length time.Duration) {
	cluster := gocql.NewCluster("127.0.0.1")
	cluster.Port, _ = strconv.Atoi(port)
	cluster.Keyspace, cluster.Consistency, cluster.WriteCoalesceWaitTime = keyspace, gocql.LocalQuorum, 0
	cluster.Authenticator = gocql.PasswordAuthenticator{Username: "cassandra", Password: "cassandra"}
	cluster.PoolConfig.HostSelectionPolicy = gocql.TokenAwareHostPolicy(gocql.RoundRobinHostPolicy())
	session, err := cluster.CreateSession()
	must(err)
	var workers sync.WaitGroup
	var count atomic.Int64
	end, body := time.Now().Add(length), strings.Repeat("x", 100)
	for range 32 {
		workers.Go(func() {
			for ; time.Now().Before(end); count.Add(1) {
				if operation == "read" {
					must(session.Query("SELECT body FROM kv WHERE id = ?", rand.Int64N(100_000)).Exec())
				} else {
					must(session.Query("INSERT INTO kv (id, body) VALUES (?, ?)", rand.Int64N(100_000), body).Exec())
				}
			}
		})
	}
	workers.Wait()
	fmt.Println(count.Load())
}
