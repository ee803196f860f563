package generators_test

import (
	"fmt"
	"testing"

	"loadstone/generators"
	"loadstone/spec"
	"loadstone/spec/value"
)

// These are the values that sqload itself gives for loader 0, in its first two executions.
func TestSqloadVectors(t *testing.T) {
	var stream generators.SqloadStream
	if got := []uint64{stream.At(0, 1), stream.At(0, 0), stream.At(0, 0)}; fmt.Sprint(got) != "[2259404117704393152 8717895732742165505 8717895732742165505]" {
		t.Fatalf("the stream gives %v", got)
	}
	for _, c := range []struct {
		options string
		salt    uint64
		want    [2]string
	}{
		{"int_uniform, min: 1", 9000, [2]string{"7034536900687349519", "8581492280147027023"}},
		{"int_uniform, min: 1", 9001, [2]string{"2692429906078223342", "4508210381551922604"}},
		{"int_uniform, min: 1, max: 11, cardinality: 10", 4500, [2]string{"9", "10"}},
		{"str_histo_prefix_len, cardinality: 10000000000, len: [{min: 101, max: 200, pct: 100}]", 2000, [2]string{"zzXx65ortSTW (199)", "h23my2urthSX (171)"}},
		{"int_uniform, min: 1, max: 100, cardinality: 100", 5, [2]string{"91", "35"}},
		{"int_gaussian, mean: 200, sd: 3000, cardinality: 1000", 5, [2]string{"6289", "-3457"}},
		{
			"str_histo_prefix_len, cardinality: 50000, len: [{min: 8, max: 12, pct: 33.3}, {min: 13, max: 20, pct: 66.7}], " +
				"prefix: [{str: 'ftp://', pct: 50}, {str: 'rsync://', pct: 50}]", 5, [2]string{"rsync://k", "rsync://7"},
		},
	} {
		node, _ := spec.ParseData("test", "{type: "+c.options+"}")
		g, err := generators.NewSqload(generators.Lookup(node.Get("type").Text), node.Data())
		if err != nil {
			t.Fatal(err)
		}
		for index, want := range c.want {
			got := g.Value(stream.At(0, int64(index))+c.salt, &value.Arena{}).String()
			if len(got) > 100 {
				got = fmt.Sprintf("%.12s (%d)", got, len(got))
			}
			if got != want {
				t.Errorf("%s at %d: got %s, want %s", c.options, index, got, want)
			}
		}
	}
}
