package plan

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"loadstone"
	"loadstone/spec"
	"loadstone/spec/value"
)

var update = flag.Bool("update", false, "add vectors for new populates to testdata/golden.txt")

// People keep tables that were loaded from a seed, and the definition's hash beside them. If this
// fails, the change must be undone, not the file updated. That covers an upgrade of gofakeit too.
func TestDataNeverChanges(t *testing.T) {
	var got strings.Builder
	for _, name := range []string{"testdata/golden.yaml", "jobs", "oltp", "tpcb", "tpcc", "ycsb"} {
		s, err := spec.Load(name, loadstone.Builtins)
		if err != nil {
			t.Fatal(err)
		}
		p, err := Compile(s, testOptions())
		if err != nil {
			t.Fatal(err)
		}
		for _, entry := range p.Entries() {
			if entry.Populate != nil {
				entry.Populate.SetInstant(1e15)
				got.WriteString(vector(t, s.Name.Text, entry))
			}
		}
	}
	if *update {
		if err := os.WriteFile("testdata/golden.txt", []byte(got.String()), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	want, _ := os.ReadFile("testdata/golden.txt")
	for line := range strings.Lines(got.String()) {
		if !strings.Contains(string(want), line) {
			t.Errorf("not in golden.txt: %s", line)
		}
	}
}

func vector(t *testing.T, specName string, entry *Entry) string {
	p, f, hash := entry.Populate, entry.Layout.NewFrame(), sha256.New()
	rows, err := p.Rows()
	if err != nil {
		t.Fatal(err)
	}
	for i := int64(0); i < rows; i += rows/3000 + 1 {
		hash.Write(value.OfList(p.Row(f, i, nil)).AppendJSON(nil))
	}
	if f.Err != nil {
		t.Fatal(f.Err)
	}
	text := fmt.Sprintf("%s %s: %d rows, definition %s, data %.16x\n", specName, p.Name, rows, p.Definition, hash.Sum(nil))
	for i := int64(0); i < 2 && specName == "golden"; i++ {
		for j, v := range p.Row(f, i, nil) {
			text += fmt.Sprintf("  row %d %s = %.80s\n", i, p.Columns[j], v.AppendJSON(nil))
		}
	}
	return text
}
