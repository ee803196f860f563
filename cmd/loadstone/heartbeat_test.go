package main

import (
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"loadstone/drivers/drivertest"
)

// inBackground runs the program until the test ends.
func inBackground(t *testing.T, line string) {
	command := exec.Command("loadstone", strings.Fields(line)...)
	drivertest.Need(t, command.Start())
	t.Cleanup(func() {
		_ = command.Process.Kill() // it may have ended
		_ = command.Wait()
	})
}

type lagStatus struct {
	State string
	Lag   *float64
	Seq   int
}

func awaitStatus(t *testing.T, url string, wanted func(lagStatus) bool) {
	t.Helper()
	var page []byte
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if response, err := http.Get(url); err == nil {
			var status lagStatus
			page, _ = io.ReadAll(response.Body)
			if _ = response.Body.Close(); json.Unmarshal(page, &status) == nil && wanted(status) {
				return
			}
		}
	}
	t.Fatalf("the status stayed at %s", page)
}

func TestLagOfADelayedReplica(t *testing.T) {
	primary := drivertest.Postgres.Own(t, "--timezone=Asia/Tokyo")
	db := primary.NewDatabase(t)
	expect(t, invoke(t, 2, "heartbeat check --target "+db.URL), `^UNKNOWN .*no heartbeat`)
	replica := drivertest.Replica(primary).Own(t, "--timezone=America/Denver", "--recovery_min_apply_delay=2s")
	replicaURL := replica.URL(filepath.Base(db.URL))
	port, err := drivertest.FreePort()
	drivertest.Need(t, err)
	api, statusFile := "http://127.0.0.1:"+strconv.Itoa(port)+"/api/heartbeat", filepath.Join(t.TempDir(), "status.json")
	inBackground(t, "heartbeat update --interval 0.2 --target "+db.URL)
	inBackground(t, "heartbeat monitor --interval 0.2 --status-file "+statusFile+" --http-port "+strconv.Itoa(port)+" --target "+replicaURL)
	awaitStatus(t, api, func(s lagStatus) bool { return s.Seq > 2 && s.Lag != nil && *s.Lag >= 1.8 && *s.Lag <= 2.2 })
	expect(t, invoke(t, 1, "heartbeat check --max-lag 1 --target "+replicaURL), `^CRITICAL`)
	expect(t, invoke(t, 0, "heartbeat check --max-lag 60 --target "+replicaURL), `^OK`)

	replica.Kill()
	awaitStatus(t, api, func(s lagStatus) bool { return s.State == "error" && s.Lag == nil })
	expect(t, invoke(t, 2, "heartbeat check --target "+replicaURL), `^UNKNOWN`)
	if text, err := os.ReadFile(statusFile); err != nil || !json.Valid(text) {
		t.Errorf("the status file is %s: %v", text, err)
	}
	drivertest.Need(t, replica.Restart())
	awaitStatus(t, api, func(s lagStatus) bool { return s.State == "ok" })
}

func TestHeartbeatOnEveryEngine(t *testing.T) {
	beats := func(t *testing.T, db drivertest.Database) {
		for range 2 {
			invoke(t, 0, "heartbeat update --interval 0.01 --count 3 --id 7 --target "+db.URL)
		}
		expect(t, invoke(t, 0, "heartbeat check --id 7 --max-lag 600 --target "+db.URL), `^OK .* beat 6$`)
		expect(t, invoke(t, 2, "heartbeat check --target "+db.URL), `no heartbeat with id 1`)
	}
	drivertest.EachSQL(t, beats)
	t.Run("cassandra", func(t *testing.T) { beats(t, drivertest.Cassandra.Shared(t).NewDatabase(t)) })
}

func TestHTAPWaitsForItsReplicaAndReportsTheLag(t *testing.T) {
	primary := drivertest.Postgres.Own(t)
	db := primary.NewDatabase(t)
	replica := drivertest.Replica(primary).Own(t, "--recovery_min_apply_delay=500ms", "--hot_standby_feedback=on")
	output := invoke(t, 0, "run htap --set period=3s --warmup 0s --target "+db.URL+" --target replica="+replica.URL(filepath.Base(db.URL)))
	expect(t, output, `oltp_slowdown +\d`, `olap_slowdown +\d`, `lag_p99_ms +([4-9]\d\d|\d,\d\d\d)`)
}

func TestConnectionFlagsReachTheServerAndHideThePassword(t *testing.T) {
	server := drivertest.Postgres.Shared(t)
	db := server.NewDatabase(t)
	db.Query(t, "CREATE ROLE beater LOGIN PASSWORD 'p@ss/w:rd%'", "CREATE SCHEMA mine AUTHORIZATION beater", "CREATE SCHEMA yours AUTHORIZATION beater")
	t.Setenv("TPLYTICS_PASSWORD", "p@ss/w:rd%")
	t.Setenv("TPLYTICS_USER", "overridden")
	status := filepath.Join(t.TempDir(), "status.json")
	flags := " --count 1 -e pg -H 127.0.0.1 -u beater -P " + strconv.Itoa(server.Port) + " -d " + filepath.Base(db.URL) + " --status-file " + status
	output := invoke(t, 0, "heartbeat update --schema mine"+flags) + invoke(t, 0, "heartbeat update --table yours.beats"+flags) +
		invoke(t, 0, "heartbeat check --table beats"+flags, "--init-sql", "SET search_path = yours") + invoke(t, 2, "heartbeat check -p p@ss/wrong"+flags)
	text, _ := os.ReadFile(status)
	expect(t, output+string(text), `password authentication failed`, `!p@ss`, `!p%40ss`)
	if beats := db.One(t, "SELECT count(*) FROM mine.tplytics_heartbeat JOIN yours.beats USING (id, seq)"); beats != "1" {
		t.Errorf("%s rows, want one in each schema", beats)
	}
}
