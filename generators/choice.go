package generators

import (
	"slices"

	"loadstone/spec/value"
)

func buildChoice(o *options) domain {
	o.require("values")
	all, weights, excepted := o.list("values"), o.list("weights"), o.list("except")
	if o.has("weights") && len(weights) != len(all) {
		o.fail("weights", "there are %d weights for %d values", len(weights), len(all))
		return domain{}
	}
	var values []value.Value
	var shares []float64
	for i, v := range all {
		share := 1.0
		if weights != nil {
			if share = weights[i].Float(); !weights[i].IsNumber() || share < 0 {
				o.fail("weights", "a weight must be a number that is not negative, not %s", weights[i])
			}
		}
		if share > 0 && !slices.ContainsFunc(excepted, func(e value.Value) bool { return value.Equal(e, v) }) {
			values, shares = append(values, v.Clone()), append(shares, share)
		}
	}
	if len(values) == 0 {
		o.fail("values", "there is no value left to choose")
	}
	if weights == nil {
		if o.boolean("unique") || o.has("cardinality") {
			values = withoutRepeats(values)
		}
		return integerDomain(0, int64(len(values)-1), func(n int64) value.Value { return values[n] })
	}
	if o.has("distribution") {
		o.fail("distribution", "give weights or a distribution, not both")
	}
	picker := NewWeights(shares)
	return domain{random: func(r Rand, _ *value.Arena) value.Value { return values[picker.Pick(&r)] }}
}

func withoutRepeats(values []value.Value) []value.Value {
	seen := map[string]bool{}
	return slices.DeleteFunc(values, func(v value.Value) bool {
		text := string(v.AppendJSON(nil))
		repeated := seen[text]
		seen[text] = true
		return repeated
	})
}
