package main

import (
	"embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"loadstone/drivers"
	"loadstone/drivers/drivertest"
	"loadstone/runtime/result"
)

//go:embed specs
var specs embed.FS

// usage is what a whole process took, start-up included.
type usage struct {
	wall, cpu  time.Duration
	megabytes  float64
	output     string
	executions float64
	perSecond  float64
	run        *result.Run
}

func (u usage) cpuEach() float64 { return u.cpu.Seconds() * 1e6 / u.executions }

func measure(program string, args ...string) usage {
	return measureCommand(exec.Command(program, args...))
}

func measureCommand(command *exec.Cmd) usage {
	started := time.Now()
	output, err := command.CombinedOutput()
	if err != nil {
		must(fmt.Errorf("%s: %w\n%s", command, err, output))
	}
	state := command.ProcessState
	return usage{
		wall: time.Since(started), cpu: state.UserTime() + state.SystemTime(), output: string(output),
		megabytes: float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024,
	}
}

func peer(program string, args ...string) usage {
	path, err := drivertest.Find(program)
	must(err)
	return measure(path, args...)
}

// number adds up the numbers that a pattern finds in a peer's output.
func (u usage) number(pattern string) (sum float64) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(u.output, -1) {
		n, err := strconv.ParseFloat(match[1], 64)
		must(err)
		sum += n
	}
	if sum == 0 {
		must(fmt.Errorf("no %q in:\n%s", pattern, u.output))
	}
	return sum
}

// file writes one of the embedded files, and returns its path.
func (b *bench) file(name string) string {
	text, err := specs.ReadFile("specs/" + name)
	must(err)
	path := filepath.Join(b.scratch, name)
	must(os.WriteFile(path, text, 0o600))
	return path
}

func (b *bench) seconds() string { return strconv.Itoa(int(b.duration.Seconds())) }

// ours runs Loadstone with no warm-up, as the peers have none. Later arguments override earlier.
func (b *bench) ours(spec, url, phase string, args ...string) usage {
	path := filepath.Join(b.scratch, "result.json")
	u := measure(b.loadstone, append([]string{"run", spec, "--target", url, "--phase", phase, "--json", path, "--warmup", "0", "--duration", b.duration.String()}, args...)...)
	var err error
	u.run, err = result.Read(path)
	must(err)
	for _, w := range u.run.Phases[0].Workloads {
		if w.Mix == "" {
			u.executions, u.perSecond = u.executions+float64(w.OK), u.perSecond+w.PerSecond
		}
	}
	return u
}

// database is one on a server of the current case.
type database struct {
	*drivertest.Server
	name, url string
}

func (b *bench) server(kind *drivertest.Kind) *drivertest.Server {
	if b.servers[kind] == nil {
		args := map[*drivertest.Kind][]string{
			drivertest.Postgres: {"--shared_buffers=1GB", "--max_wal_size=8GB"},
			drivertest.MariaDB:  {"--innodb-buffer-pool-size=1G", "--innodb-log-file-size=1G"},
		}
		server, err := kind.Start(args[kind]...)
		must(err)
		b.servers[kind] = server
	}
	return b.servers[kind]
}

func (b *bench) database(kind *drivertest.Kind) database {
	url, err := b.server(kind).CreateDatabase()
	must(err)
	return database{b.servers[kind], filepath.Base(url), url}
}

func (d database) drop() { must(d.Admin("DROP DATABASE " + d.name)) }

func (b *bench) pgbench(d database, clients int, args ...string) usage {
	u := peer("pgbench", append(append([]string{"-n", "-M", "prepared", "-j", "2", "-c", strconv.Itoa(clients), "-T", b.seconds()}, args...), d.url)...)
	u.executions, u.perSecond = u.number(`actually processed: (\d+)`), u.number(`tps = ([\d.]+)`)
	return u
}

func (b *bench) sysbench(d database, test, command string, args ...string) usage {
	driver, user := "mysql", "root"
	if d.Kind == drivertest.Postgres {
		driver, user = "pgsql", "postgres"
	}
	option := "--" + driver + "-"
	u := peer("sysbench", append(append([]string{
		test, "--db-driver=" + driver, option + "host=127.0.0.1", option + "port=" + strconv.Itoa(d.Port), option + "user=" + user,
		option + "db=" + d.name, "--time=" + b.seconds(), "--rand-type=uniform",
	}, args...), command)...)
	if command == "run" {
		u.executions = u.number(`total number of events: +(\d+)`)
		u.perSecond = u.executions / u.number(`total time: +([\d.]+)s`)
	}
	return u
}

// goTPCKind is PostgreSQL if the go-tpc at hand has a driver for it. Older ones have only MySQL's.
func goTPCKind() *drivertest.Kind {
	if strings.Contains(peer("go-tpc", "--help").output, "postgres") {
		return drivertest.Postgres
	}
	fmt.Println("  on MariaDB, since this go-tpc has no PostgreSQL driver")
	return drivertest.MariaDB
}

func (b *bench) goTPC(d database, args ...string) usage {
	connection := []string{"-U", "root"}
	if d.Kind == drivertest.Postgres {
		connection = []string{"-d", "postgres", "-U", "postgres", "-p", "unused", "--conn-params", "sslmode=disable"}
	}
	return peer("go-tpc", slices.Concat([]string{"tpcc", "-H", "127.0.0.1", "-P", strconv.Itoa(d.Port), "-D", d.name, "--warehouses", "4"}, connection, args)...)
}

// goTPCLoad checks the load, since go-tpc exits with 0 whatever happens.
func (b *bench) goTPCLoad(d database) usage {
	u := b.goTPC(d, "prepare", "-T", "2", "--no-check")
	conn, err := drivertest.Connect(d.Engine, d.url, drivers.Session{})
	must(err)
	defer conn.Close()
	if rows, err := drivers.Query(conn, "SELECT count(*) FROM new_order"); err != nil || rows[0][0].Int() != 36_000 {
		must(fmt.Errorf("go-tpc did not load its tables:\n%s", u.output))
	}
	return u
}
