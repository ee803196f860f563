// Package pace computes when executions are due, and waits for those times precisely.
package pace

import (
	"math"
	"sync/atomic"
	"time"

	"loadstone/generators"
)

// MaxRate is the highest rate that a schedule takes, in executions a second.
const MaxRate = 10_000_000

// Never is the time of an arrival that does not come.
const Never = time.Duration(math.MaxInt64)

// Leg moves the rate to To, in a straight line, over a length of time that may be zero.
type Leg struct {
	To   float64
	Over time.Duration
}

// Ramp is a rate over time. It starts at zero, and holds its last rate for ever.
type Ramp []Leg

// Length is the time until the last leg ends.
func (r Ramp) Length() (total time.Duration) {
	for _, leg := range r {
		total += leg.Over
	}
	return total
}

// Expected returns the area under the rate up to a time: the number of arrivals expected.
func (r Ramp) Expected(elapsed time.Duration) float64 {
	area, rate, left := 0.0, 0.0, elapsed.Seconds()
	for _, leg := range r {
		over := leg.Over.Seconds()
		if left < over {
			return area + left*(rate+(leg.To-rate)*left/over/2)
		}
		area, rate, left = area+over*(rate+leg.To)/2, leg.To, left-over
	}
	return area + left*rate
}

// TimeOf is the inverse of Expected.
func (r Ramp) TimeOf(count float64) time.Duration {
	start, rate := 0.0, 0.0
	for _, leg := range r {
		over := leg.Over.Seconds()
		area := over * (rate + leg.To) / 2
		if count < area {
			if count > 0 {
				// This form of the quadratic's root stays accurate on a flat leg.
				start += 2 * count / (rate + math.Sqrt(max(rate*rate+2*(leg.To-rate)/over*count, 0)))
			}
			return seconds(start)
		}
		count, start, rate = count-area, start+over, leg.To
	}
	if rate == 0 {
		return Never
	}
	return seconds(start + count/rate)
}

func seconds(s float64) time.Duration {
	if s >= Never.Seconds()/2 {
		return Never
	}
	return time.Duration(math.Round(s * 1e9))
}

// Schedule hands out arrivals to any number of workers. Nothing is queued: its whole state is the
// next arrival's place on the ramp's count.
type Schedule struct {
	Ramp    Ramp
	Poisson bool
	Seed    uint64
	next    atomic.Uint64 // a float's bits
}

// after returns the place of the arrival that follows one.
func (s *Schedule) after(place float64) float64 {
	if !s.Poisson {
		return place + 1
	}
	r := generators.Rand(generators.Mix(s.Seed, math.Float64bits(place)))
	return max(place+r.Exponential(), math.Nextafter(place, math.Inf(1)))
}

// Claim takes the next arrival and returns its time, unless that is not before the limit.
func (s *Schedule) Claim(limit time.Duration) (time.Duration, bool) {
	for {
		bits := s.next.Load()
		place := math.Float64frombits(bits)
		due := s.Ramp.TimeOf(place)
		if due >= limit {
			return due, false
		}
		if s.next.CompareAndSwap(bits, math.Float64bits(s.after(place))) {
			return due, true
		}
	}
}

// Skip gives up the arrivals that are due before a time, and returns how many there were.
func (s *Schedule) Skip(before time.Duration) int64 {
	// The margin keeps rounding from taking an arrival that is due exactly then.
	end := s.Ramp.Expected(max(before, 0)) - 1e-6
	for {
		bits := s.next.Load()
		place, skipped := math.Float64frombits(bits), int64(0)
		switch gap := end - place; {
		case gap <= 0:
			return 0
		case !s.Poisson:
			skipped = int64(math.Ceil(gap))
			place += float64(skipped)
		case gap > 100_000:
			// So many Poisson arrivals have a normal count, which spares a walk through them.
			r := generators.Rand(generators.Mix(s.Seed, bits))
			skipped, place = int64(math.Round(gap+math.Sqrt(gap)*r.Normal())), s.after(end)
		default:
			for ; place < end; place = s.after(place) {
				skipped++
			}
		}
		if s.next.CompareAndSwap(bits, math.Float64bits(place)) {
			return skipped
		}
	}
}
