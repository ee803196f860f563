package generators

import (
	"math"
	"slices"

	"loadstone/spec/value"
)

func integerDomain(lo, hi int64, wrap func(int64) value.Value) domain {
	return domain{
		last: uint64(hi - lo), lo: float64(lo), hi: float64(hi),
		nth: func(n uint64, _ Rand, _ *value.Arena) value.Value { return wrap(lo + int64(n)) },
	}
}

func buildInt(o *options) domain {
	first, second := o.pair("range")
	lo, hi := o.whole("range", first), o.whole("range", second)
	o.checkOrder("range", lo, hi)
	var holes []int64
	for _, v := range o.list("except") {
		if n := o.whole("except", v); n >= lo && n <= hi {
			holes = append(holes, n)
		}
	}
	slices.Sort(holes)
	holes = slices.Compact(holes)
	d := integerDomain(lo, hi, func(n int64) value.Value {
		for _, hole := range holes {
			if n >= hole {
				n++
			}
		}
		return value.OfInt(n)
	})
	if uint64(len(holes)) > d.last {
		o.fail("except", "except leaves no value in the range")
	}
	d.last -= uint64(len(holes))
	return d
}

func buildDecimal(o *options) domain {
	first, second := o.pair("range")
	scale := int(o.integerIn("scale", int64(min(max(2, first.Scale(), second.Scale()), value.MaxScale)), 0, value.MaxScale))
	unscaled := func(end value.Value) int64 {
		exact, _ := value.Convert(end, value.Decimal, nil) // Unscaled refuses the Null of a failure
		n, ok := exact.Unscaled(scale)
		if !ok {
			o.fail("range", "range takes numbers with at most %d places and 18 digits, not %s", scale, end)
		}
		return n
	}
	lo, hi := unscaled(first), unscaled(second)
	o.checkOrder("range", lo, hi)
	d := integerDomain(lo, hi, func(n int64) value.Value { return value.OfDecimal(n, scale) })
	d.lo, d.hi = first.Float(), second.Float()
	return d
}

func buildSequence(o *options) domain {
	start, step := o.get("start"), o.get("step")
	if start.IsNull() {
		start = value.OfInt(1)
	}
	if step.IsNull() {
		step = value.OfInt(1)
	}
	if next, err := value.Add(start, step); err != nil || value.Equal(next, start) {
		o.fail("step", "a sequence cannot go from %s in steps of %s", start, step)
	}
	return domain{ordered: func(index int64, _ Rand, _ *value.Arena) (value.Value, error) {
		distance, err := value.Multiply(step, value.OfInt(index))
		if err != nil {
			return distance, err
		}
		return value.Add(start, distance)
	}}
}

func buildIntUniform(o *options) domain {
	lo, limit := o.integer("min", math.MinInt64), o.integer("max", math.MaxInt64)
	if lo >= limit {
		o.fail("max", "max must be above min, since int_uniform never gives max itself")
	}
	return integerDomain(lo, limit-1, value.OfInt)
}

func readGaussian(o *options) (mean, sd float64) {
	const widest = 1e17 // keeps every draw inside 64 bits
	return o.numberIn("mean", 0, -10*widest, 10*widest), o.numberIn("sd", 0, 0, widest)
}

func buildIntGaussian(o *options) domain {
	mean, sd := readGaussian(o)
	return domain{random: func(r Rand, _ *value.Arena) value.Value {
		return value.OfInt(int64(mean + float64(sd*r.Normal())))
	}}
}

// percentages reads the pct of each bucket, which must come to 100.
func percentages(o *options, name string, buckets []*options) []float64 {
	shares := make([]float64, len(buckets))
	for i, bucket := range buckets {
		bucket.require("pct")
		shares[i] = bucket.numberIn("pct", 0, 0, 100)
	}
	weights := NewWeights(shares)
	if len(weights) == 0 || math.Abs(weights[len(weights)-1]-100) > 0.1001 {
		o.fail(name, "the pct values of %s must add up to 100", name)
	}
	return shares
}

func buildFloatHistogram(o *options) domain {
	o.require("value")
	buckets := o.records("value", "min", "max", "pct")
	weights := NewWeights(percentages(o, "value", buckets))
	ranges := make([][2]float64, len(buckets))
	for i, bucket := range buckets {
		lo := bucket.measure("min", 0)
		ranges[i] = [2]float64{lo, bucket.numberIn("max", 0, lo, math.MaxFloat64)}
	}
	return domain{random: func(r Rand, _ *value.Arena) value.Value {
		bucket, share := ranges[weights.Pick(&r)], r.Float()
		return value.OfFloat(min(max(float64(bucket[0]*(1-share))+float64(bucket[1]*share), bucket[0]), bucket[1]))
	}}
}
