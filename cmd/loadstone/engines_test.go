package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"loadstone/drivers/drivertest"
)

const quirksSpec = `
workloads:
  - {name: slow, kind: query, timeout: 200ms, query: SELECT slow}
  - {name: cut, kind: query, timeout: 200ms, query: SELECT cut}
  - {name: writes, kind: query, query: DELETE FROM t}
  - {name: fine, kind: query, query: SELECT fine}
phases: {name: measure, in_order: [slow, cut, writes, fine]}
`

// These engines cannot be installed, so a script plays what their manuals say.
func TestQuirksOfScriptedEngines(t *testing.T) {
	file := filepath.Join(t.TempDir(), "quirks.yaml")
	drivertest.Need(t, os.WriteFile(file, []byte(quirksSpec), 0o600))
	for scheme, c := range map[string]struct {
		timeoutCode uint16
		seen        []string
	}{
		"tidb":         {3024, []string{`^SET max_execution_time = 201$`, `^KILL QUERY 7$`}},
		"apache-doris": {1105, []string{`^SET query_timeout = 1$`, `^KILL QUERY 7$`, `!^(START|BEGIN)`}},
		"bintrail":     {3024, []string{`^login me@copy$`, `!^(SET|KILL|START|BEGIN)`, `!@@`}},
	} {
		t.Run(scheme, func(t *testing.T) {
			t.Parallel()
			server := drivertest.NewScriptedMySQL(t, func(statement string) drivertest.Answer {
				switch {
				case strings.Contains(statement, "slow"):
					return drivertest.Answer{Hangs: true}
				case strings.Contains(statement, "cut"):
					return drivertest.Answer{Code: c.timeoutCode, Message: "query timeout"}
				case strings.HasPrefix(statement, "SELECT"):
					return drivertest.Answer{Rows: [][]string{{"a", "b", "c", "d"}, {"5.7.99", "7", "", "1"}}}
				}
				return drivertest.Answer{}
			})
			output := invoke(t, 1, "run "+file+" --target "+scheme+"://me@"+server.Address+"/db")
			expect(t, output, `slow: timeout`, `cut: timeout`, `cannot write`, `!fine: `)
			expect(t, server.Seen(), append(c.seen, `^SELECT fine$`, `^closed$`, `!DELETE`, `!READ ONLY`)...)
		})
	}
}
