package stats

import (
	"bytes"
	"encoding/binary"
	"math"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"loadstone/runtime/result"
)

// Significant digits of a histogram. Two are within 1%, and take a seventh of the memory.
const (
	fine   = 3
	coarse = 2
)

// histogram holds durations of any length. Its minimum, maximum and mean are exact.
type histogram struct {
	digits  int
	buckets *hdrhistogram.Histogram // made at the second sample: a long script has many that have one
	moments
}

type moments struct {
	count           int64
	min, max        time.Duration
	sum, sumSquares float64
}

func (m *moments) add(other moments) {
	if m.count == 0 || other.count > 0 && other.min < m.min {
		m.min = other.min
	}
	m.count, m.max, m.sum, m.sumSquares = m.count+other.count, max(m.max, other.max), m.sum+other.sum, m.sumSquares+other.sumSquares
}

func (h *histogram) put(nanos, count int64) {
	const longest = 1 << 56 // over two years
	if h.buckets == nil {
		h.buckets = hdrhistogram.New(1, longest, h.digits)
	}
	_ = h.buckets.RecordValues(min(nanos, longest), count) // it is in range
}

func (h *histogram) record(d time.Duration) {
	d = max(d, 1)
	if h.buckets == nil && h.count == 1 {
		h.put(int64(h.min), 1)
	}
	if h.buckets != nil {
		h.put(int64(d), 1)
	}
	h.add(moments{1, d, d, float64(d), float64(d) * float64(d)})
}

func (h *histogram) reset() {
	if h.count > 0 && h.buckets != nil {
		h.buckets.Reset()
	}
	h.moments = moments{}
}

func milliseconds(nanos float64) float64 { return math.Round(nanos) / 1e6 }

func (h *histogram) percentile(p float64) time.Duration {
	if h.buckets == nil {
		return h.min
	}
	// The library rounds the rank to the nearest, which can pass over the slow samples.
	p = 100 * math.Ceil(p/100*float64(h.count)-1e-9) / float64(h.count)
	// A bucket's edge can lie outside the samples.
	return min(max(time.Duration(h.buckets.ValueAtPercentile(p)), h.min), h.max)
}

func (h *histogram) summary() result.Latency {
	if h.count == 0 {
		return result.Latency{}
	}
	percentile := func(p float64) float64 { return milliseconds(float64(h.percentile(p))) }
	mean := h.sum / float64(h.count)
	return result.Latency{
		Min: milliseconds(float64(h.min)), Mean: milliseconds(mean), Max: milliseconds(float64(h.max)),
		P50: percentile(50), P90: percentile(90), P95: percentile(95), P99: percentile(99), P999: percentile(99.9),
		StdDev: milliseconds(math.Sqrt(max(h.sumSquares/float64(h.count)-mean*mean, 0))),
	}
}

// pack writes each bucket that has samples as two varints: the rise in its lowest value, in
// nanoseconds, and its count. The library's own encoding starts a compressor each time, which
// would be most of an idle run's garbage.
func (h *histogram) pack() (packed []byte) {
	if h.count == 0 {
		return nil
	} else if h.buckets == nil {
		return binary.AppendUvarint(binary.AppendUvarint(nil, uint64(h.min)), 1)
	}
	previous := int64(0)
	for _, bar := range h.buckets.Distribution() {
		if bar.Count > 0 {
			packed = binary.AppendUvarint(binary.AppendUvarint(packed, uint64(bar.From-previous)), uint64(bar.Count))
			previous = bar.From
		}
	}
	return bytes.Clone(packed) // without spare capacity, since a timeline keeps thousands
}

// unpack adds the buckets that pack wrote. The caller adds their moments.
func (h *histogram) unpack(packed []byte) {
	for nanos := int64(0); len(packed) > 0; {
		rise, first := binary.Uvarint(packed)
		count, second := binary.Uvarint(packed[max(first, 0):])
		if first <= 0 || second <= 0 {
			return
		}
		nanos, packed = nanos+int64(rise), packed[first+second:]
		h.put(nanos, int64(count))
	}
}
