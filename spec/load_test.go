package spec

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"
)

var builtins = fstest.MapFS{"workloads/base.yaml": {Data: []byte(`
name: base
vars: {rows: 1, other: 2}
generators: {g: {type: int, range: [1, 2], unique: true}}
workloads:
  - {name: a, concurrency: 2, interval: 1s, transaction: [SELECT 1]}
phases: [{name: p, in_order: [a]}]
thresholds: [a.ok > 0]
`)}}

func write(t *testing.T, folder, name, text string) string {
	t.Helper()
	path := filepath.Join(folder, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestProblemsPointAtTheText(t *testing.T) {
	for text, wants := range map[string][]string{
		"workloads:\n  - name: a\n    concurency: 2\n    transaction: [x]\nphase: []": {
			"s.yaml:3:5: unknown key \"concurency\"\n    3 |     concurency: 2\n      |     ^\n        did you mean \"concurrency\"?",
			`s.yaml:5:1: unknown key "phase"`,
		},
		"workloads: [{name: a, table: t}]":                          {`a transaction has no key "table"`, "kind: populate"},
		"workloads: [{name: a, kind: scirpt}]":                      {`did you mean "script"?`},
		"workloads: [{name: a, kind: populate, rows: 1}]":           {`needs the key "table"`},
		"workloads: [{name: a, kind: query, query: {mysq: x}}]":     {`did you mean "mysql"?`},
		"vars:\n  a: !done":                                         {"2:6: YAML reads a leading ! as a tag", `"!done"`},
		"vars:\n  a: ! done":                                        {"2:6: YAML reads a leading ! as a tag"},
		"vars:\n  zip: 01234":                                       {"2:8:", "leading zero"},
		"vars: {a: uniform(1, 9), b: 2}":                            {"1:11:", "splits this at the comma", `"uniform(1, 9)"`},
		"vars:\n  a: x ? 1 : 2":                                     {"2:3: this is not valid YAML", `a: "x ? 1 : 2"`},
		"vars:\n\ta: 1":                                             {"2:2:", "spaces, not tabs"},
		"vars:\n  a: 1\n  a: 2":                                     {`3:3: "a" is given twice`},
		"name: a\n---\nname: b":                                     {"a second YAML document"},
		"include: [bsae]":                                           {`did you mean "base"?`},
		"vars: &a {b: *a}":                                          {"passes the limit"},
		"# nothing":                                                 {"the file is empty"},
		"targets: {a: {url: 'postgres://u:hunter2@h/d', urll: 1}}":  {"u:xxxxx@h"},
		"targets:\n  a:\n    password: hunter2\n    url: mysql://h": {"password: xxxxx"},
	} {
		_, err := Parse("s.yaml", text, builtins)
		for _, want := range wants {
			if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("%s\n got %v\nwant %s", text, err, want)
			}
		}
	}
}

func TestAliasBombIsRefused(t *testing.T) {
	text := "vars:\n  a0: &a0 [x, x]\n"
	for i := 1; i < 60; i++ {
		text += fmt.Sprintf("  a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	if _, err := Parse("s.yaml", text, builtins); err == nil || !strings.Contains(err.Error(), "passes the limit") {
		t.Errorf("got %v", err)
	}
}

func TestIncludeOverridesFieldByField(t *testing.T) {
	folder := t.TempDir()
	write(t, folder, "middle.yaml", "include: base\nvars: {rows: 5}")
	s, err := Load(write(t, folder, "top.yaml", `
include: [middle.yaml]
generators: {g: {range: [3, 4]}}
workloads: [{name: b, transaction: [SELECT 2]}, {name: a, concurrency: 9, interval: null}]`), builtins)
	if err != nil {
		t.Fatal(err)
	}
	a := s.Workloads[0]
	got := fmt.Sprintln(s.Name.Text, s.Vars[0].Value.Text, s.Vars[1].Value.Text, s.Generators[0].Value.Data(),
		a.Concurrency.Text, a.Interval.Given(), a.Transaction[0].Query.Text, s.Workloads[1].Name.Text, len(s.Phases), len(s.Thresholds))
	if want := `top 5 2 {"type":"int","range":[3,4],"unique":true} 9 false SELECT 1 b 0 0` + "\n"; got != want {
		t.Errorf("got  %swant %s", got, want)
	}
	write(t, folder, "middle.yaml", "include: ./top.yaml")
	if _, err := Load(filepath.Join(folder, "top.yaml"), builtins); err == nil || !strings.Contains(err.Error(), "includes itself") {
		t.Errorf("a cycle gave %v", err)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := "workloads:\n  - name: é\n    kind: script\n    statements:\n      - |\n        SELECT\n        1\n"
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, text := range map[string]string{
		"BOM": "\ufeff" + clean, "CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "CR": strings.ReplaceAll(clean, "\n", "\r"), "UTF-16": wide,
		"letter case": strings.NewReplacer("workloads", "Workloads", "script", "SCRIPT").Replace(clean), "markers": "# title\n\n---\n" + clean + "---\n",
	} {
		s, err := Load(write(t, t.TempDir(), "s.yaml", text), builtins)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if w := s.Workloads[0]; w.Name.Text != "é" || w.KindName() != KindScript || w.Statements[0].Query.Text != "SELECT\n1\n" {
			t.Errorf("%s: got %q", name, w.Statements[0].Query.Text)
		}
	}
}

func TestRedact(t *testing.T) {
	for text, want := range map[string]string{
		"postgres://u:p@ss/w:rd#@host/db":         "postgres://u:xxxxx@host/db",
		"mysql://h/db?password=abc&tls=true":      "mysql://h/db?password=xxxxx&tls=true",
		"root:abc@tcp(h:3306)/db":                 "root:xxxxx@tcp(h:3306)/db",
		"CREATE USER u IDENTIFIED BY 'a''b'":      "CREATE USER u IDENTIFIED BY 'xxxxx'",
		"ALTER ROLE u PASSWORD 'abc' LOGIN":       "ALTER ROLE u PASSWORD 'xxxxx' LOGIN",
		"  db_password: abc":                      "  db_password: xxxxx",
		"postgres://u@host:5432/db":               "postgres://u@host:5432/db",
		"password_env: PW":                        "password_env: PW",
		"SELECT 1 FROM u WHERE password=$hash":    "SELECT 1 FROM u WHERE password=$hash",
		"  password: {type: bytes, len: 8}":       "  password: {type: bytes, len: 8}",
		"      password: alnum(8, 20)":            "      password: alnum(8, 20)",
		"http://host:80/a and mail to me@host.io": "http://host:80/a and mail to me@host.io",
	} {
		if got := Redact(text); got != want {
			t.Errorf("%s\n got %s", text, got)
		}
	}
}
