package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"loadstone/runtime/result"
)

func TestPercentilesAreWithinOnePercentAndTheEndsExact(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	for i := range 100 {
		h, copied := histogram{digits: coarse + i%2}, histogram{digits: coarse + i%2}
		samples := make([]time.Duration, 1+r.IntN(1+i*i))
		for j := range samples {
			samples[j] = time.Duration(float64(time.Microsecond) * math.Pow(7.2e9, r.Float64())) // up to two hours
			h.record(samples[j])
		}
		slices.Sort(samples)
		got, ms := h.summary(), func(d time.Duration) float64 { return float64(d) / 1e6 }
		if got.Min != ms(samples[0]) || got.Max != ms(samples[len(samples)-1]) || !slices.IsSorted([]float64{got.Min, got.P50, got.P90, got.P99, got.P999, got.Max}) {
			t.Fatalf("%+v from %v", got, samples)
		}
		for share, percentile := range map[float64]float64{0.5: got.P50, 0.99: got.P99} {
			if want := ms(samples[int(math.Ceil(share*float64(len(samples))-1e-9))-1]); math.Abs(percentile/want-1) > 0.01 {
				t.Fatalf("at %g of %d samples: %g, want %g", share, len(samples), percentile, want)
			}
		}
		copied.unpack(h.pack())
		if copied.add(h.moments); copied.summary() != got {
			t.Fatalf("unpacked, it gives %+v, not %+v", copied.summary(), got)
		}
	}
}

func TestTimelineStaysBoundedAndWhole(t *testing.T) {
	s := NewSeries("w", nil, nil, false, 0)
	const ticks = 4500
	for i := range time.Duration(ticks) {
		s.apply(&Sample{Series: s, Latency: (i + 1) * time.Millisecond, Measured: true})
		s.Tick(i*time.Second, (i+1)*time.Second, false)
	}
	var w result.Workload
	s.Fill(&w)
	count, next := int64(0), 0.0
	for _, interval := range w.Timeline {
		if interval.Start != next || interval.Seconds > 4 || interval.Latency.Min != next+1 || interval.Latency.Max != next+interval.Seconds {
			t.Fatalf("after %g s comes %+v", next, interval)
		}
		count, next = count+interval.OK, next+interval.Seconds
	}
	if len(w.Timeline) > maxIntervals || count != ticks {
		t.Errorf("%d intervals hold %d executions", len(w.Timeline), count)
	}
}

func TestLongestStall(t *testing.T) {
	type event struct {
		second time.Duration
		what   string
	}
	for name, c := range map[string]struct {
		events []event
		want   float64
	}{
		"idle time is no stall":          {[]event{{10, "begin"}, {11, "ok"}, {50, "begin"}, {52, "ok"}}, 2},
		"others' successes end it":       {[]event{{10, "begin"}, {12, "begin"}, {14, "ok"}, {17, "ok"}}, 4},
		"an outage spans its failures":   {[]event{{10, "begin"}, {11, "lost"}, {15, "begin"}, {15, "lost"}, {18, "begin"}, {19, "ok"}}, 9},
		"a refusal is an answer":         {[]event{{10, "begin"}, {11, "refused"}, {18, "begin"}, {19, "ok"}}, 1},
		"the warm-up's part is left out": {[]event{{1, "begin"}, {8, "ok"}}, 3},
	} {
		s := NewSeries("w", nil, nil, false, 5*time.Second)
		for _, e := range c.events {
			if e.what == "begin" {
				s.Begin(e.second * time.Second)
			} else {
				s.End(e.second*time.Second, e.what == "ok", e.what == "lost")
			}
		}
		var w result.Workload
		if s.Fill(&w); w.LongestStallMS != c.want*1000 {
			t.Errorf("%s: %g ms, want %g s", name, w.LongestStallMS, c.want)
		}
	}
}
