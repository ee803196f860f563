package generators

import (
	"math"
	"slices"
)

// distribution picks a position from 0 to the last of a domain.
//
// Products in this file are wrapped in float64() where a sum follows. That forbids fused
// multiply-add, which would give other values on some processors.
type distribution func(r Rand) uint64

var distributions = []string{"uniform", "zipfian", "latest", "gaussian", "exponential", "hotspot"}

var distributionsOfOption = []struct {
	option string
	users  []string
}{
	{"exponent", []string{"zipfian", "latest"}}, {"mean", []string{"gaussian", "exponential"}}, {"sd", []string{"gaussian"}},
	{"hot_values", []string{"hotspot"}}, {"hot_picks", []string{"hotspot"}},
}

func newDistribution(o *options, d domain, key uint64) distribution {
	name, last := o.word("distribution", "uniform"), d.last
	var pick distribution
	switch name {
	case "uniform":
		pick = func(r Rand) uint64 { return r.UpTo(last) }
	case "zipfian":
		pick = newZipf(o, last).pick
	case "latest":
		z := newZipf(o, last)
		pick = func(r Rand) uint64 { return last - z.pick(r) }
	case "gaussian":
		pick = newGaussian(o, d)
	case "exponential":
		pick = newExponential(o, d)
	case "hotspot":
		pick = newHotspot(o, last)
	default:
		o.failWord("distribution", name, distributions)
	}
	for _, use := range distributionsOfOption {
		// int_gaussian has a mean and sd of its own.
		if o.has(use.option) && !slices.Contains(use.users, name) && o.owner != "int_gaussian" {
			o.fail(use.option, "%s needs distribution: %s", use.option, use.users[0])
		}
	}
	if o.boolean("scramble") {
		return func(r Rand) uint64 { return Permute(pick(r), last, key) }
	}
	return pick
}

func clamp(position float64, last uint64) uint64 {
	if position >= float64(last) {
		return last
	}
	return uint64(max(position, 0))
}

// positionsPerUnit converts the domain's units to positions.
func (d domain) positionsPerUnit() float64 {
	if d.hi == d.lo {
		return 0
	}
	return float64(d.last) / (d.hi - d.lo)
}

func newGaussian(o *options, d domain) distribution {
	width := d.hi - d.lo
	mean := float64((o.numberIn("mean", d.lo+width/2, d.lo, d.hi) - d.lo) * d.positionsPerUnit())
	sd := o.numberIn("sd", width/6, 0, 10*width) * d.positionsPerUnit()
	return func(r Rand) uint64 {
		for {
			// Values outside the range are drawn again, not piled on its ends.
			if position := math.Round(mean + float64(sd*r.Normal())); position >= 0 && position <= float64(d.last) {
				return clamp(position, d.last)
			}
		}
	}
}

func newExponential(o *options, d domain) distribution {
	size := float64(d.last) + 1
	mean := (o.numberIn("mean", d.lo+(d.hi-d.lo)/5, d.lo, d.hi) - d.lo) * d.positionsPerUnit()
	// Whole positions lose half a step on average, which this rate makes up for.
	rate := math.Log1p(1 / mean)
	inRange := math.Expm1(-size * rate)
	return func(r Rand) uint64 { return clamp(-math.Log1p(r.Float()*inRange)/rate, d.last) }
}

func newHotspot(o *options, last uint64) distribution {
	lastHot := clamp(math.Round(o.numberIn("hot_values", 0.2, 0, 1)*(float64(last)+1))-1, last)
	hotPicks := o.numberIn("hot_picks", 0.8, 0, 1)
	return func(r Rand) uint64 {
		if lastHot == last || r.Float() < hotPicks {
			return r.UpTo(lastHot)
		}
		return lastHot + 1 + r.UpTo(last-lastHot-1)
	}
}

// zipf samples by Hörmann and Derflinger's rejection-inversion, which needs no table and takes
// any positive exponent. Rank k, from 1, has weight k^-exponent.
type zipf struct {
	exponent, from, to, surelyAccepted float64
	last                               uint64
}

func newZipf(o *options, last uint64) *zipf {
	z := &zipf{exponent: o.numberIn("exponent", 0.99, 1e-9, 1000), last: last}
	z.from, z.to = z.area(1.5)-1, z.area(float64(last)+1.5)
	z.surelyAccepted = 2 - z.rankAt(z.area(2.5)-z.weight(2))
	return z
}

func (z *zipf) weight(rank float64) float64 { return math.Exp(-z.exponent * math.Log(rank)) }

// area is the integral of weight from 1 to rank, and rankAt is its inverse.
func (z *zipf) area(rank float64) float64 {
	if z.exponent == 1 {
		return math.Log(rank)
	}
	return math.Expm1((1-z.exponent)*math.Log(rank)) / (1 - z.exponent)
}

func (z *zipf) rankAt(area float64) float64 {
	if z.exponent == 1 {
		return math.Exp(area)
	}
	return math.Exp(math.Log1p(max(area*(1-z.exponent), -1)) / (1 - z.exponent))
}

func (z *zipf) pick(r Rand) uint64 {
	for {
		area := z.to + float64(r.Float()*(z.from-z.to))
		exact := z.rankAt(area)
		rank := min(max(math.Round(exact), 1), float64(z.last)+1)
		if rank-exact <= z.surelyAccepted || area >= z.area(rank+0.5)-z.weight(rank) {
			return clamp(rank-1, z.last)
		}
	}
}

// Weights picks among a few alternatives. It holds their running totals.
type Weights []float64

// NewWeights takes weights that are not negative and not all zero.
func NewWeights(weights []float64) Weights {
	totals, sum := make(Weights, len(weights)), 0.0
	for i, weight := range weights {
		sum += weight
		totals[i] = sum
	}
	return totals
}

// Pick returns the position of one alternative.
func (w Weights) Pick(r *Rand) int {
	point := r.Float() * w[len(w)-1]
	lo, hi := 0, len(w)-1
	for lo < hi {
		if middle := (lo + hi) / 2; w[middle] > point {
			hi = middle
		} else {
			lo = middle + 1
		}
	}
	return lo
}
