package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"loadstone/drivers"
	"loadstone/drivers/drivertest"
)

func TestMain(m *testing.M) {
	testscript.Main(stopsServers{m}, map[string]func(){"loadstone": main})
}

type stopsServers struct{ *testing.M }

func (m stopsServers) Run() int {
	defer drivertest.StopShared()
	return m.M.Run()
}

// Scripts in testdata need no server. Those in its folders get two new databases, in $DB and
// $OTHER, and a carbon listener at $CARBON.
func TestScripts(t *testing.T) {
	testscript.Run(t, params("testdata", func(env *testscript.Env) {
		port, err := drivertest.FreePort()
		drivertest.Need(t, err)
		env.Setenv("FREE_PORT", strconv.Itoa(port))
	}))
	for _, c := range []struct {
		folder string
		kind   *drivertest.Kind
	}{
		{"servers", drivertest.Postgres}, {"servers", drivertest.MySQL}, {"servers", drivertest.MariaDB},
		{"sqload", drivertest.Postgres}, {"cassandra", drivertest.Cassandra},
	} {
		t.Run(c.folder+"-"+c.kind.Name, func(t *testing.T) {
			server, carbon := c.kind.Shared(t), drivertest.Carbon.Shared(t)
			testscript.Run(t, params("testdata/"+c.folder, func(env *testscript.Env) {
				for _, variable := range []string{"OTHER", "DB"} {
					db := server.NewDatabase(t)
					env.Setenv(variable, db.URL)
					env.Setenv("NAME", filepath.Base(db.URL))
					env.Values[variable] = db
				}
				env.Setenv("PORT", strconv.Itoa(server.Port))
				env.Setenv("CARBON", carbon.Address())
				env.Setenv("WHISPER", carbon.Dir+"/whisper")
			}))
		})
	}
}

func params(folder string, setUp func(*testscript.Env)) testscript.Params {
	return testscript.Params{
		Dir:   folder,
		Setup: func(env *testscript.Env) error { setUp(env); return nil },
		Cmds:  map[string]func(*testscript.TestScript, bool, []string){"status": status, "json": jsonField, "sql": sql, "await": await, "carbon": carbon, "scrape": scrape},
	}
}

// status N COMMAND... runs a command that must exit with N.
func status(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	if exit, ok := ts.Exec(args[1], args[2:]...).(*exec.ExitError); ok { //nolint:errorlint // Exec returns it bare
		got = exit.ExitCode()
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// json FILE PATH PATTERN matches the field at a path such as phases.0.name.
func jsonField(ts *testscript.TestScript, _ bool, args []string) {
	field := json.RawMessage(ts.ReadFile(args[0]))
	for step := range strings.SplitSeq(args[1], ".") {
		var items []json.RawMessage
		var fields map[string]json.RawMessage
		if i, err := strconv.Atoi(step); err == nil && json.Unmarshal(field, &items) == nil && i < len(items) {
			field = items[i]
		} else {
			ts.Check(json.Unmarshal(field, &fields))
			field = fields[step]
		}
	}
	if !regexp.MustCompile("^" + args[2] + "$").Match(field) {
		ts.Fatalf("%s is %s, want %s", args[1], field, args[2])
	}
}

func query(ts *testscript.TestScript, variable, text string) (string, error) {
	db := ts.Value(variable).(drivertest.Database)
	conn, err := drivertest.Connect(db.Engine, db.URL, drivers.Session{})
	ts.Check(err)
	defer conn.Close()
	// Two texts are PostgreSQL's and the others'.
	texts := strings.Split(text, " | ")
	if db.Engine.Name != "postgres" {
		texts = texts[len(texts)-1:]
	}
	rows, err := drivers.Query(conn, texts[0])
	return fmt.Sprintln(rows), err
}

// sql DB STATEMENT prints the rows.
func sql(ts *testscript.TestScript, _ bool, args []string) {
	rows, err := query(ts, args[0], args[1])
	ts.Check(err)
	_, _ = fmt.Fprint(ts.Stdout(), rows)
}

// eventually waits until what look returns matches a pattern.
func eventually(ts *testscript.TestScript, pattern string, look func() string) {
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		if seen := look(); regexp.MustCompile("(?m)" + pattern).MatchString(seen) {
			return
		} else if time.Now().After(deadline) {
			ts.Fatalf("%s never showed in:\n%s", pattern, seen)
		}
	}
}

// await DB QUERY waits until the query gives a row.
func await(ts *testscript.TestScript, _ bool, args []string) {
	eventually(ts, `^\[\[`, func() string {
		rows, _ := query(ts, args[0], args[1]) // its table may not exist yet
		return rows
	})
}

// carbon PATH PATTERN waits until a stored point of a series matches.
func carbon(ts *testscript.TestScript, _ bool, args []string) {
	eventually(ts, `^\d+\t`+strings.TrimPrefix(args[1], "^"), func() string {
		files, _ := filepath.Glob(filepath.Join(ts.Getenv("WHISPER"), args[0]+".wsp"))
		points, _ := exec.Command("whisper-fetch", append(files, "--drop=nulls")...).CombinedOutput()
		return string(points)
	})
}

// scrape URL PATTERN waits until a page matches.
func scrape(ts *testscript.TestScript, _ bool, args []string) {
	eventually(ts, args[1], func() string {
		response, err := http.Get(args[0])
		if err != nil {
			return err.Error()
		}
		defer func() { _ = response.Body.Close() }()
		page, _ := io.ReadAll(response.Body)
		return string(page)
	})
}

var codeBlock = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```")

// In the docs, a yaml block that starts with "# NAME" is a file, which must pass the check command,
// and an sh block is run. A console block is a command that must print the lines shown under it.
// PostgreSQL's URL in them stands for a test server's.
func TestDocsExamples(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	folder := t.TempDir()
	for _, page := range append(pages, "../../README.md") {
		text, err := os.ReadFile(page)
		drivertest.Need(t, err)
		var script, files string
		for i, block := range codeBlock.FindAllStringSubmatch(string(text), -1) {
			first, rest, _ := strings.Cut(block[2], "\n")
			switch name, isFile := strings.CutPrefix(first, "# "); {
			case block[1] == "yaml" && isFile:
				files += "-- " + name + " --\n" + block[2]
				if !strings.HasPrefix(name, "broken") {
					script += "exec loadstone check " + name + "\n"
				}
			case block[1] == "sh":
				files += fmt.Sprintf("-- %d.sh --\n%s", i, strings.ReplaceAll(block[2], "postgres://user@localhost/bench", "$DB"))
				script += fmt.Sprintf("exec sh -e %d.sh\n", i)
			case block[1] == "console":
				files += fmt.Sprintf("-- %d.txt --\n%s", i, rest)
				script += fmt.Sprintf("exec sh -c '%s 2>&1; true'\ncmp stdout %d.txt\n", strings.TrimPrefix(first, "$ "), i)
			}
		}
		if script != "" {
			drivertest.Need(t, os.WriteFile(filepath.Join(folder, filepath.Base(page)+".txtar"), []byte(script+files), 0o600))
		}
	}
	server := drivertest.Postgres.Shared(t)
	testscript.Run(t, params(folder, func(env *testscript.Env) { env.Setenv("DB", server.NewDatabase(t).URL) }))
}
