package generators

import (
	"math"
	"slices"

	"loadstone/spec/value"
)

// fractions reads a share of a whole, as a number or as [lo, hi], and returns a way to draw it.
func fractions(o *options, lo, hi float64) func(*Rand) float64 {
	if ends := o.list("fraction"); len(ends) > 0 {
		lo, hi = ends[0].Float(), ends[len(ends)-1].Float()
		if len(ends) > 2 || !ends[0].IsNumber() || lo < 0 || lo > hi || hi > 1 {
			o.fail("fraction", "fraction takes a number, or [lo, hi], from 0 to 1")
		}
	}
	return func(r *Rand) float64 { return lo + float64((hi-lo)*r.Float()) }
}

func record(arena *value.Arena, names []string, values ...value.Value) value.Value {
	return arena.Record(names, append(arena.Values(len(values))[:0], values...))
}

var sliceFields = []string{"lo", "hi", "count"}

func buildSlice(o *options) domain {
	first, second := o.pair("within")
	lo, hi := o.whole("within", first), o.whole("within", second)
	if o.checkOrder("within", lo, hi); hi-lo+1 <= 0 {
		o.fail("within", "within is too wide")
	}
	total, fraction := hi-lo+1, fractions(o, 0.1, 0.1)
	fewest, most := o.integer("min", 1), o.integer("max", math.MaxInt64)
	return domain{random: func(r Rand, arena *value.Arena) value.Value {
		count := int64(math.RoundToEven(float64(total) * fraction(&r)))
		count = min(max(min(max(count, fewest), most), 1), total)
		start := r.Between(lo, hi-count+1)
		return record(arena, sliceFields, value.OfInt(start), value.OfInt(start+count-1), value.OfInt(count))
	}}
}

var (
	windowFields = []string{"start", "mid", "end", "seconds", "bucket"}
	anchors      = []string{"mixed", "recent", "any"}
	bucketSteps  = []int64{1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200, 86400, 172800, 604800}
)

func buildTimeWindow(o *options) domain {
	loMicros, hiMicros := instantRange(o, "within")
	lo, hi := float64(loMicros)/1e6, float64(hiMicros)/1e6
	span, fraction, anchor := max(hi-lo, 1), fractions(o, 0.05, 0.25), o.word("anchor", "mixed")
	shortest, buckets := o.numberIn("min_seconds", 60, 0, math.MaxInt32), o.integerIn("buckets", 24, 1, math.MaxInt32)
	if !slices.Contains(anchors, anchor) {
		o.failWord("anchor", anchor, anchors)
	}
	return domain{random: func(r Rand, arena *value.Arena) value.Value {
		width := min(max(span*fraction(&r), shortest), span)
		from := lo + float64((span-width)*r.Float())
		if anchor == "recent" || anchor == "mixed" && r.Float() < 0.5 {
			from = hi + 1 - width
		}
		start := int64(math.Floor(from))
		seconds := max(int64(math.Ceil(from+width))-start, 1)
		step, _ := slices.BinarySearch(bucketSteps, (seconds+buckets-1)/buckets)
		at := func(offset int64) value.Value { return value.OfMicros((start + offset) * 1e6) }
		return record(arena, windowFields, at(0), at(seconds/2), at(seconds), value.OfInt(seconds), value.OfInt(bucketSteps[min(step, len(bucketSteps)-1)]))
	}}
}
