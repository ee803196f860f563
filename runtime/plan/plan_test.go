package plan

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"loadstone"
	"loadstone/drivers"
	"loadstone/drivers/mysql"
	"loadstone/drivers/postgres"
	"loadstone/spec"
	"loadstone/spec/value"
)

func testOptions() Options {
	return Options{Engines: slices.Concat[[]*drivers.Engine](postgres.Engines, mysql.Engines), FallbackTarget: "postgres://", EveryPhase: true}
}

func compileText(text string, options Options) (*Plan, error) {
	s, err := spec.Parse("s.yaml", text, loadstone.Builtins)
	if err != nil {
		return nil, err
	}
	return Compile(s, options)
}

func mustCompile(t *testing.T, text string, options Options) *Plan {
	t.Helper()
	p, err := compileText(text, options)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// params returns the params of an entry's nth execution.
func params(e *Entry, n int64) (values []value.Value, err error) {
	f := e.Layout.NewFrame()
	f.Moment = e.Moment(n, n)
	f.Run(e.Params)
	for _, binding := range e.Params {
		values = append(values, f.Slots[binding.Slot])
	}
	if f.Err != nil {
		return nil, f.Err
	}
	return values, nil
}

func TestExpressions(t *testing.T) {
	for expression, want := range map[string]string{
		"0.1 + 0.2 == 0.3": "true", "9007199254740993 + index": "9007199254741000", "7 / 2": "3.5", "6 / 2": "3", "div(-7, 2)": "-3", "7.5 % 2": "1.5",
		"2 ** 62": "4611686018427387904", "round(2.675, 2)": "2.68", "[floor(-1.5), ceil(1.2), abs(-1.50)]": "[-2,2,1.50]", "sqrt(16) + geomean([2, 8])": "8",
		"index > 5 ? 'big' : 1 / 0": "big", "nil ?? 3": "3", "[nil > 1, nil == null, nil + 1]": "[null,true,null]", "3 in 1..5 && !(9 in list)": "true",
		"table.b[-1] + table['a']": "4", "table?.c ?? 'none'": "none", "'héllo'[1:3] + upper('x')": "élX", "len('é') + len(list)": "4",
		"format('%05d|%.1f|%s', index, 2.55e0, 1.50)": "00007|2.5|1.50", "map(list, # * 0.5)": "[1.5,0.5,1.0]", "sum(filter(list, # > 1))": "5",
		"sortBy(list, -#)": "[3,2,1]", "reduce(list, #acc * 10 + #)": "312", "uniq(concat(list, sort(list)))": "[3,1,2]", "max(list) - min(4, 2)": "1",
		"let x = index * 2; x + add(x, 1)": "29", "'postgres' in dialect": "true", "'ab' matches '^a' and 'ab' endsWith 'b'": "true",
		"2024-01-31": "2024-01-31", "time('2024-01-31') + duration('1d1h')": "2024-02-01 01:00:00", "time('2024-03-01').Year()": "2024", "5m": "5m0s",
		"toJSON({a: [1.10, 'x']})": `{"a":[1.10,"x"]}`, "join(split('a b', ' '), '-')": "a-b", "int('42') + int(1.9)": "43", "uniform(3, 3)": "3",

		"9223372036854775801 + index": "integer overflow", "2 ** 63": "integer overflow", "1 / (index - 7)": "division by zero",
		"'a' + index": "convert it with string()", "'5' == index": "cannot compare", "list[index]": "no item 7", "uniform(index, 1)": "is empty",
		"ident('a;b')": "not an identifier", "lst": `did you mean "list"?`, "unifrom(1, 2)": `did you mean "uniform"?`, "add(1)": "takes 2 argument(s), not 1",
		"map(1..1000000, map(1..1000000, #))": "limit of 256 MB", "uniform('4', 4)": "4",
		"loop()": "refers to itself", "hello world": `{const: "hello world"}`, "1..2000000": "at most 1000000", "format('%d %d', index)": "2 % verb(s) for 1",
	} {
		p, err := compileText(fmt.Sprintf(`
vars: {list: [3, 1, 2], table: {a: 1, b: [2, 3]}}
functions: {add: {args: [a, b], value: a + b}, loop: loop()}
workloads: [{name: w, params: [%q], transaction: [SELECT 1]}]`, expression), testOptions())
		var values []value.Value
		if err == nil {
			values, err = params(p.Entries()[0], 7)
		}
		if err != nil && (len(want) < 8 || !strings.Contains(err.Error(), want)) || err == nil && values[0].String() != want {
			t.Errorf("%s\n got %v, %v\nwant %s", expression, values, err, want)
		}
	}
}

func TestProblems(t *testing.T) {
	const fill = "{name: fill, kind: populate, table: t, rows: 10, columns: {id: index}}"
	for text, wants := range map[string][]string{
		"workloads:\n- name: w\n  params: {id: 1}\n  transaction:\n  - |\n    SELECT a\n      FROM t WHERE b = $idd AND c = ${id + nope}": {
			"s.yaml:7:24: $idd is not", `did you mean "id"?`, `s.yaml:7:44: unknown name "nope"`,
		},
		"workloads: [{name: w, transaction: [{query: SELECT 1, result_name: r}, 'SELECT $r:1:itn, $r, $2']}]": {`unknown type "itn"`, "r is a result", "$2 is not a param"},
		"workloads: [{name: w, transaction: [SELECT 1; SELECT 2, SELECT 'x]}]":                                {"1:47: a second statement", "never closed"},
		"workloads: [{name: w, params: {a: a}, concurrency: 0, interval: 5, transaction: [x]}]":               {`unknown name "a"`, "from 1 to 100000", "a duration such as"},
		"workloads: [{name: w, concurrency: 'uniform(1, 2)', transaction: [{sleep: 1s, check: true}]}]":       {"known before the run", "check and sleep"},
		"generators: {a: {type: itn}, b: {type: int, rnage: 1}, c: {type: c}, d: {type: int, range: [1, 2], distribution: zipf}}": {
			`did you mean "int"?`, `did you mean "range"?`, "c refers to itself", `1:114: distribution cannot be "zipf"`,
		},
		"workloads: [" + fill + ", {name: w, params: {r: {type: row, of: fill}}, transaction: [SELECT $r.idd]}]":                       {`there is no "idd" here`},
		"workloads: [{name: f, kind: populate, table: t, rows: 11, columns: {id: {type: int, range: [1, 10], unique: true}}}]":         {"has 10 values"},
		"workloads: [{name: f, kind: populate, table: t, parent: f, rows: 1, columns: {w: worker}}]":                                   {"refers to itself", `unknown name "worker"`},
		"workloads: [" + fill + ", {name: m, kind: mix, weights: {fill: 1, nope: 1}}]":                                                 {"fill is a populate", `unknown workload "nope"`},
		"workloads: [" + fill + "]\nphases: [{name: p, in_order: [fill], duration: 1s, set: {x: 1}}]":                                  {"need together", `no var "x"`},
		"workloads: [" + fill + "]\nthresholds: [fill.p99 < 1, fil.ok > 0, phases.x.fill.ok > 0]":                                      {`no "p99" here`, `did you mean "fill"?`, `no "x" here`},
		"workloads: [{name: w, transaction: [x]}]\nphases: [{name: p, together: [w, w], until: w}]":                                    {"twice", "never ends"},
		"workloads: [{name: w, run_without_tx: true, repeat: true, transaction: [{rollback: true}, {query: x, tolerate: constrain}]}]": {"nothing to roll back", "repeat needs", `"constraint"?`},
	} {
		_, err := compileText(text, testOptions())
		for _, want := range wants {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s\n got %v\nwant %s", text, err, want)
			}
		}
	}
}

func TestQuotedPlaceholderGetsAWarning(t *testing.T) {
	p := mustCompile(t, `workloads: [{name: w, params: {a: 1}, transaction: ["SELECT '$a', '$.path', '$b'"]}]`, testOptions())
	if strings.Count(p.Warnings, "warning") != 1 || !strings.Contains(p.Warnings, "$a is inside quotes") {
		t.Errorf("got %s", p.Warnings)
	}
}

func TestPacingThatAMixIgnoresGetsAWarning(t *testing.T) {
	p := mustCompile(t, "workloads: [{name: a, rate: 5, transaction: [x]}, {name: m, kind: mix, weights: {a: 1}}]", testOptions())
	if !strings.Contains(p.Warnings, "s.yaml:1:29: warning: a runs only in a mix") {
		t.Errorf("got %s", p.Warnings)
	}
}

func TestDialectChain(t *testing.T) {
	const text = `
workloads:
  - {name: a, params: {n: 1}, transaction: [{default: A $n $n, mysql: B $n}, {postgres: C, mariadb: skip, mysql: D}]}
  - {name: b, kind: query, query: {default: E, mysql: false}}`
	for target, want := range map[string]string{"postgres://": "[A $1 $2 C] [E]", "mysql://": "[B ? D] skipped", "mariadb://": "[B ?] skipped"} {
		options := testOptions()
		options.FallbackTarget = target
		var got []string
		for _, entry := range mustCompile(t, text, options).Entries() {
			var texts []string
			for _, statement := range entry.Statements {
				texts = append(texts, statement.Text)
			}
			if got = append(got, fmt.Sprint(texts)); entry.Skipped != "" {
				got[len(got)-1] = "skipped"
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %s", target, got, want)
		}
	}
}

func TestDataAndAccessRandomness(t *testing.T) {
	const text = `
vars: {size: 1000000000}
generators: {key: {type: int, range: [1, size]}}
workloads:
  - {name: fill, kind: populate, table: t, rows: 50, columns: {key: key, other: "uniform(1, size)", shifted: "key:1"}}
  - name: w
    params: {size: 5, bare: key, shifted: "key:1", third: "at(fill, 3).other", inline: {type: key}, drawn: draw(key), again: draw(key)}
    transaction: [x]`
	draw := func(seed, runSeed uint64) (row, drawn []value.Value) {
		options := testOptions()
		options.Seed, options.RunSeed = seed, runSeed
		entries := mustCompile(t, text, options).Entries()
		drawn, _ = params(entries[1], 3)
		return entries[0].Populate.Row(entries[0].Layout.NewFrame(), 3, nil), drawn[1:]
	}
	same := func(a, b []value.Value) (pattern string) {
		for i := range a {
			pattern += map[bool]string{true: "=", false: "x"}[value.Equal(a[i], b[i])]
		}
		return pattern
	}
	row, drawn := draw(0, 1)
	_, repeated := draw(0, 1)
	_, otherRun := draw(0, 2)
	_, otherSeed := draw(1, 1)
	got := []string{same([]value.Value{row[0], row[2], row[1]}, drawn), same(drawn, repeated), same(drawn, otherRun), same(drawn, otherSeed), same(drawn[:5], drawn[1:])}
	if want := []string{"===", "======", "===xxx", "xxxxxx", "xxxxx"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// A child is the same whether it is made in order or sought, also two levels down.
func TestChildrenCanBeSought(t *testing.T) {
	entries := mustCompile(t, `
workloads:
  - {name: a, kind: populate, table: a, rows: 700, columns: {n: "uniform(0, 3)"}}
  - {name: b, kind: populate, table: b, parent: a, rows: parent.n, columns: {a: parent.index, of: parent.n, child: child}}
  - {name: c, kind: populate, table: c, parent: b, rows: "uniform(0, 2)", columns: {a: parent.parent.index, b: parent.child, child: child}}`, testOptions()).Entries()
	r := rand.New(rand.NewPCG(9, 10))
	for _, entry := range entries[1:] {
		rows, _ := entry.Populate.Rows()
		f := entry.Layout.NewFrame()
		var inOrder []value.Value
		for i := range rows {
			if inOrder = append(inOrder, value.OfList(entry.Populate.Row(f, i, nil))); i > 0 {
				if order, _ := value.Compare(inOrder[i-1], inOrder[i]); order >= 0 {
					t.Fatalf("%s: %s follows %s", entry.Name, inOrder[i], inOrder[i-1])
				}
			}
		}
		if last := inOrder[rows-1].Items(); rows < 900 || last[0].Int() < 690 || last[0].Int() > 699 {
			t.Errorf("%s has %d rows, the last being %v", entry.Name, rows, last)
		}
		for range 500 {
			if i := r.Int64N(rows); !value.Equal(value.OfList(entry.Populate.Row(f, i, nil)), inOrder[i]) {
				t.Fatalf("%s: row %d differs when sought", entry.Name, i)
			}
		}
	}
}

func TestListsAreDistinctAndSorted(t *testing.T) {
	entry := mustCompile(t, `
generators: {id: {type: sequence}}
workloads:
  - name: w
    params:
      lines: {type: list, len: [20, 30], distinct: n, sort: n, of: {n: "uniform(1, 30)", double: n * 2}}
      ids: {type: list, len: 3, of: id}
    transaction: [x]`, testOptions()).Entries()[0]
	for n := range int64(50) {
		values, err := params(entry, n)
		if want := fmt.Sprintf("[%d,%d,%d]", 3*n+1, 3*n+2, 3*n+3); err != nil || values[1].String() != want || len(values[0].Items()) < 20 {
			t.Fatalf("got %v, %v", values, err)
		}
		previous := int64(0)
		for _, line := range values[0].Items() {
			if line.Items()[0].Int() <= previous || line.Items()[1].Int() != 2*line.Items()[0].Int() {
				t.Fatalf("got %s", values[0])
			}
			previous = line.Items()[0].Int()
		}
	}
}
