package stats

import (
	"time"

	"loadstone/runtime/result"
)

// Distribution pools the latencies of timeline intervals. The zero Distribution is empty.
type Distribution struct{ pooled histogram }

// Add adds an interval's successes.
func (d *Distribution) Add(interval result.Interval) {
	l, count := interval.Latency, float64(interval.OK)
	d.pooled.digits = coarse
	d.pooled.unpack(interval.Histogram)
	d.pooled.add(moments{
		count: interval.OK, min: time.Duration(l.Min * 1e6), max: time.Duration(l.Max * 1e6),
		sum: count * l.Mean * 1e6, sumSquares: count * (l.StdDev*l.StdDev + l.Mean*l.Mean) * 1e12,
	})
}

// Reset empties it.
func (d *Distribution) Reset() { d.pooled.reset() }

// Count is the number of latencies.
func (d *Distribution) Count() int64 { return d.pooled.count }

// Summary is empty when there are none.
func (d *Distribution) Summary() result.Latency { return d.pooled.summary() }

// Percentile takes a number from 0 to 100, and needs at least one latency.
func (d *Distribution) Percentile(p float64) time.Duration { return d.pooled.percentile(p) }

// AtMost counts the latencies up to each of some rising bounds.
func (d *Distribution) AtMost(bounds []time.Duration) []uint64 {
	counts := make([]uint64, len(bounds))
	if d.pooled.count == 0 {
		return counts
	}
	for _, bar := range d.pooled.buckets.Distribution() {
		for i := len(bounds) - 1; bar.Count > 0 && i >= 0 && time.Duration(bar.From) <= bounds[i]; i-- {
			counts[i] += uint64(bar.Count)
		}
	}
	return counts
}
