package generators_test

import (
	"bytes"
	"compress/flate"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"loadstone/generators"
	"loadstone/spec"
	"loadstone/spec/value"
)

func build(text string) (*generators.Generator, error) {
	node, err := spec.ParseData("test", text)
	if err != nil {
		return nil, err
	}
	return generators.New(generators.Config{Type: generators.Lookup(node.Get("type").Text), Options: node.Data()})
}

func sample(t *testing.T, text string, count int) []value.Value {
	t.Helper()
	g, err := build(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	values, arena := make([]value.Value, count), &value.Arena{}
	for i := range values {
		if values[i], err = g.At(7, int64(i), arena); err != nil {
			t.Fatalf("%s: %v", text, err)
		}
	}
	return values
}

// fits compares the counts in bins with their probabilities, by a chi-squared test at about six
// standard deviations.
func fits(t *testing.T, text string, probabilities []float64, bin func(value.Value) int) {
	t.Helper()
	const count = 50_000
	observed, total, chiSquared := make([]float64, len(probabilities)), 0.0, 0.0
	for _, v := range sample(t, text, count) {
		observed[bin(v)]++
	}
	for _, p := range probabilities {
		total += p
	}
	for i, p := range probabilities {
		expected := count * p / total
		chiSquared += (observed[i] - expected) * (observed[i] - expected) / expected
	}
	if freedom := float64(len(probabilities) - 1); chiSquared > freedom+6*math.Sqrt(2*freedom)+6 {
		t.Errorf("%s: chi-squared is %.0f over %d bins: %v", text, chiSquared, len(probabilities), observed)
	}
}

func weights(count int, weight func(i float64) float64) (all []float64) {
	for i := range count {
		all = append(all, weight(float64(i)))
	}
	return all
}

func TestDistributionsFitTheory(t *testing.T) {
	itself := func(v value.Value) int { return int(v.Int()) }
	for _, exponent := range []float64{0.5, 0.99, 1, 1.5} {
		zipf := weights(100, func(i float64) float64 { return math.Pow(i+1, -exponent) })
		fits(t, fmt.Sprintf("{type: int, range: [0, 99], distribution: zipfian, exponent: %g}", exponent), zipf, itself)
		fits(t, fmt.Sprintf("{type: int, range: [0, 99], distribution: latest, exponent: %g}", exponent), zipf, func(v value.Value) int { return 99 - int(v.Int()) })
	}
	fits(t, "{type: int, range: [0, 49]}", weights(50, func(float64) float64 { return 1 }), itself)
	fits(t, "{type: int, range: [0, 40], distribution: gaussian, mean: 15, sd: 8}", weights(41, func(i float64) float64 { return math.Exp(-(i - 15) * (i - 15) / 128) }), itself)
	fits(t, "{type: int, range: [0, 29], distribution: exponential, mean: 9}", weights(30, func(i float64) float64 { return math.Pow(0.9, i) }), itself)
	fits(t, "{type: int, range: [0, 9], distribution: hotspot}", []float64{16, 16, 1, 1, 1, 1, 1, 1, 1, 1}, itself)
	fits(t, "{type: choice, values: [0, 1, 9, 2], weights: [1, 2, 5, 7], except: 9}", []float64{1, 2, 7}, itself)
	fits(t, "{type: int, range: [0, 3], except: [1, 7], null_pct: 25}", []float64{1, 1, 1, 1}, func(v value.Value) int {
		if v.IsNull() {
			return 1
		}
		return int(v.Int())
	})
	fits(t, "{type: str_histo_prefix_len, len: [{min: 2, max: 4, pct: 40}, {min: 4, max: 4, pct: 60}]}", []float64{1, 1, 3}, func(v value.Value) int { return len(v.Text()) - 2 })
}

func TestARangeOfATrillion(t *testing.T) {
	decile := func(v value.Value) int { return int(v.Int() / 1e11) }
	even := weights(10, func(float64) float64 { return 1 })
	fits(t, "{type: int, range: [0, 999999999999]}", even, decile)
	fits(t, "{type: int, range: [0, 999999999999], unique: true}", even, decile)
	for _, s := range []float64{0.5, 0.99, 1, 1.5} {
		// Bins are ranks 1 to 999 and then each further factor of 1,000, whose sums are integrals.
		bins := make([]float64, 4)
		for rank := 1.0; rank < 1000; rank++ {
			bins[0] += math.Pow(rank, -s)
		}
		for i := 1; i < 4; i++ {
			lo, hi := math.Pow(1000, float64(i))-0.5, math.Pow(1000, float64(i+1))-0.5
			if bins[i] = math.Log(hi / lo); s != 1 {
				bins[i] = (math.Pow(hi, 1-s) - math.Pow(lo, 1-s)) / (1 - s)
			}
		}
		fits(t, fmt.Sprintf("{type: int, range: [1, 999999999999], distribution: zipfian, exponent: %g}", s), bins, func(v value.Value) int { return (len(v.String()) - 1) / 3 })
	}
}

func TestValuesStayInRange(t *testing.T) {
	for _, bounds := range [][2]int64{{-5, 5}, {7, 7}, {-9, -8}, {math.MinInt64, math.MaxInt64}, {1<<53 + 1, 1<<53 + 3}} {
		for _, distribution := range []string{"uniform", "zipfian", "latest", "gaussian", "exponential", "hotspot", "zipfian, scramble: true"} {
			text := fmt.Sprintf("{type: int, range: [%d, %d], distribution: %s}", bounds[0], bounds[1], distribution)
			for _, v := range sample(t, text, 2000) {
				if v.Int() < bounds[0] || v.Int() > bounds[1] {
					t.Fatalf("%s gave %s", text, v)
				}
			}
		}
	}
}

func TestPermuteIsOneToOne(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		last, key := r.Uint64N(1<<r.IntN(12)), r.Uint64()
		seen := make([]bool, last+1)
		for n := range last + 1 {
			image := generators.Permute(n, last, key)
			if seen[image] {
				t.Fatalf("with last %d and key %d, %d comes twice", last, key, image)
			}
			seen[image] = true
		}
	}
}

func TestCountsOfDistinctValuesAreExact(t *testing.T) {
	const text = "type: str_histo_prefix_len, len: [{min: 5, max: 9, pct: 100}], prefix: [{str: ab, pct: 50}, {str: a, pct: 50}]"
	for options, want := range map[string]int{
		"type: int, range: [1, 3000], unique: true": 3000, text + ", unique: true": 3000, "type: fake, of: email, unique: true": 3000,
		"type: bytes, len: 2, unique: true": 3000, "type: uuid": 3000, "type: int_uniform, min: 1, max: 100, cardinality: 99": 99,
		text + ", cardinality: 2999": 2999, "type: int_gaussian, sd: 3000, cardinality: 1000": 1000, "type: fake, of: name, cardinality: 500": 500,
		"type: sequence, cardinality: 7": 7, "type: uuid, version: 7, cardinality: 9": 9, "type: choice, values: [a, a, b, c], cardinality: 3": 3,
		"type: date, range: [2023-01-31, 2024-01-30], step: month": 12, "type: decimal, range: [0.5, 1], scale: 1": 6,
	} {
		seen := map[string]bool{}
		for _, v := range sample(t, "{"+options+"}", 3000) {
			// Text must stay distinct under a collation that ignores case.
			if v.Kind() == value.String {
				v = value.OfString(strings.ToLower(v.Text()))
			}
			seen[v.String()] = true
		}
		if len(seen) != want {
			t.Errorf("%s: %d distinct values, want %d", options, len(seen), want)
		}
	}
}

func TestUniqueRunsOutLoudly(t *testing.T) {
	g, _ := build("{type: int, range: [1, 10], unique: true}")
	if _, err := g.At(0, 10, nil); err == nil || !strings.Contains(err.Error(), "has 10 values") {
		t.Errorf("got %v", err)
	}
}

func TestForms(t *testing.T) {
	for text, pattern := range map[string]string{
		"{type: uuid}":             `^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$`,
		"{type: uuid, version: 7}": `^016f5e66-[0-9a-f]{4}-7[0-9a-f]{3}-[89ab]`,
		"{type: fake, of: email}":  `^[a-z]+\.[a-z]+@example\.(com|net|org)$`,
		"{type: timestamp, range: [2024-01-01, '2024-01-01 00:00:09']}": `^2024-01-01 00:00:0\d$`,
		"{type: date, range: [1993-01-01, 1997-12-31], step: year}":     `^199[3-7]-01-01$`,
		"{type: float_histo, value: [{min: 2, max: 3, pct: 99.95}]}":    `^2\.\d+$`,
	} {
		for _, v := range sample(t, text, 500) {
			if !regexp.MustCompile(pattern).MatchString(v.String()) {
				t.Fatalf("%s gave %s", text, v)
			}
		}
	}
}

func TestCompressibility(t *testing.T) {
	for _, share := range []float64{0, 0.5, 0.75} {
		var packed bytes.Buffer
		writer, _ := flate.NewWriter(&packed, flate.DefaultCompression)
		for _, v := range sample(t, fmt.Sprintf("{type: bytes, len: 10000, compressibility: %g}", share), 20) {
			_, _ = writer.Write(v.Bytes())
		}
		_ = writer.Close()
		if got := float64(packed.Len()) / 200_000; math.Abs(got/(1-share)-1) > 0.1 {
			t.Errorf("compressibility %g left %.2f of the size", share, got)
		}
	}
}

func TestWrongOptionsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"{type: int}": "needs the option", "{type: int, range: [5, 1]}": "is empty", "{type: int, range: [1, 2.5]}": "whole number",
		"{type: int, range: [1, 5], cardinality: 6}": "only 5 possible", "{type: int, range: [1, 1], except: 1}": "no value",
		"{type: int, range: [1, 5], exponent: 2}": "needs distribution: zipfian", "{type: int_uniform, min: 1, max: 1}": "above min",
		"{type: int, range: [1, 5], unique: true, distribution: zipfian}": "neither", "{type: choice, values: [a], weights: [1, 2]}": "2 weights for 1",
		"{type: date, range: [01/02/2024, 01/03/2024]}": "year first", "{type: fake, of: state, cardinality: 99}": "gave only",
		"{type: str_histo_prefix_len, len: [{min: 1, max: 2, pct: 90}]}": "add up to 100", "{type: fake, of: city, unique: true}": "cannot give unique",
	} {
		if _, err := build(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
