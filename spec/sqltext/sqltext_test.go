package sqltext

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"loadstone/spec/value"
)

func TestPlaceholdersAreFoundOnlyInCode(t *testing.T) {
	for _, c := range []struct {
		syntax     Syntax
		text, want string
	}{
		{Postgres, "SELECT $1::int, $job.name, $r:1:int, $r:row_count", "SELECT <1>::int, <job.name>, <r:1:int>, <r:row_count>"},
		{Postgres, "$a\n$b IN ($ids...)", "<a>\n<b> IN (<ids...>)"},
		{Postgres, `'$a''$b' "$c" -- $d` + "\n/* /* $e */ $f */ $g", `'$a''$b' "$c" -- $d` + "\n/* /* $e */ $f */ <g>"},
		{Postgres, `$$ $a $$ $x$ ' $$ $x$ E'\' $b' '\' $c`, `$$ $a $$ $x$ ' $$ $x$ E'\' $b' '\' <c>`},
		{Postgres, "a$b # $c", "a$b # <c>"},
		{MySQL, "'\\' $a' \"$b\" `$c` # $d\n5--$e '$.f'", "'\\' $a' \"$b\" `$c` # $d\n5--<e> '$.f'"},
		{SQLite, `[$a] '\' $b`, `[$a] '\' <b>`},
		{SQLite, `t${n} LIKE '${f('}')}%'`, `t{n} LIKE '{f('}')}%'`},
	} {
		template, err := c.syntax.Parse(c.text)
		if err != nil {
			t.Fatalf("%s: %v", c.text, err)
		}
		var got strings.Builder
		for _, part := range template.Parts {
			got.WriteString(part.Text)
			if r := part.Reference; r != nil {
				name := strings.Join(append([]string{r.Name}, r.Fields...), ".")
				fmt.Fprintf(&got, "<%s%s>", strings.Join(append([]string{name}, r.Selector...), ":"), map[bool]string{true: "..."}[r.Spread])
			} else if part.Inline != nil {
				fmt.Fprintf(&got, "{%s}", part.Inline.Expression)
			}
		}
		if got.String() != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.text, &got, c.want)
		}
	}
}

func TestSplit(t *testing.T) {
	trigger := "CREATE TRIGGER t AFTER INSERT ON a BEGIN UPDATE b SET x = CASE WHEN 1 THEN 2 END; IF x THEN y; END IF; END"
	for _, c := range []struct {
		syntax Syntax
		script string
		want   []string
	}{
		{Postgres, "-- title;\nSELECT ';' ; ;\nDO $$ a; b $$ -- end", []string{"SELECT ';'", "DO $$ a; b $$"}},
		{SQLite, "BEGIN; " + trigger + "; END;", []string{"BEGIN", trigger, "END"}},
		{MySQL, "DELIMITER $$\nCREATE PROCEDURE p() BEGIN a; END$$\ndelimiter ;\nCALL p();", []string{"CREATE PROCEDURE p() BEGIN a; END", "CALL p()"}},
		{MySQL, "CREATE TABLE event (begin INT); /*!40101 SET x=1 */;", []string{"CREATE TABLE event (begin INT)", "/*!40101 SET x=1 */"}},
	} {
		pieces, err := c.syntax.Split(c.script)
		var got []string
		for _, piece := range pieces {
			got = append(got, piece.Text)
		}
		if err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s\n got %q, %v", c.script, got, err)
		}
	}
}

func TestEffect(t *testing.T) {
	read := Effect{ReturnsRows: true, TouchesRows: true}
	for text, want := range map[string]Effect{
		"/* x */ (select count(*) from t where a = 'update')": read,
		"SELECT a FROM t FOR UPDATE":                          {Writes: true, ReturnsRows: true, TouchesRows: true},
		"SELECT place_order(1)":                               {CallsUnknown: true, ReturnsRows: true, TouchesRows: true},
		"WITH x AS (SELECT 1) DELETE FROM t":                  {Writes: true, TouchesRows: true},
		"UPDATE t SET a = 1 RETURNING a":                      {Writes: true, ReturnsRows: true, TouchesRows: true},
		"DROP TABLE t":                                        {Writes: true},
	} {
		if template, _ := Postgres.Parse(text); template.Effect != want {
			t.Errorf("%s: %+v", text, template.Effect)
		}
	}
}

func TestInlinedValuesCannotChangeTheStatement(t *testing.T) {
	for _, c := range []struct {
		syntax Syntax
		text   string
		v      value.Value
		want   string
	}{
		{Postgres, "5-${x}", value.OfInt(-3), "5- -3"},
		{Postgres, "E${x}", value.OfString(`\`), `E '\'`},
		{Postgres, "E'${x}'", value.OfString(`\'`), `E'\\'''`},
		{MySQL, "${x}", value.OfString(`\'`), `'\\'''`},
		{MySQL, "`${x}`", value.OfString("a`b"), "`a``b`"},
		{Postgres, "$$${x}$$", value.OfString("$$"), "error"},
		{SQLite, "${x}", value.OfString("a\x00"), "error"},
	} {
		template, _ := c.syntax.Parse(c.text)
		var got []byte
		var err error
		for _, part := range template.Parts {
			if got = append(got, part.Text...); part.Inline != nil {
				got, err = c.syntax.AppendInline(got, c.v, part.Inline.Quoting)
			}
		}
		if err != nil {
			got = []byte("error")
		}
		if string(got) != c.want {
			t.Errorf("%s with %s: got %s, want %s", c.text, c.v, got, c.want)
		}
	}
}

func TestQuoteName(t *testing.T) {
	got := []string{Postgres.QuoteName(`App."Order.s"`), MySQL.QuoteName("a`b.Order"), Postgres.QuoteName(`x"; DROP`)}
	if want := []string{`"app"."Order.s"`, "`a``b`.`Order`", `"x""; drop"`}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
