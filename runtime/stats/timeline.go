package stats

import (
	"slices"
	"time"

	"loadstone/runtime/result"
)

// maxIntervals is where a timeline halves its resolution.
const maxIntervals = 2000

type timeline struct {
	// The tick in progress.
	counts result.Interval
	open   histogram

	closed []interval
	// stride is the number of ticks in an interval.
	stride int
}

type interval struct {
	result.Interval
	moments moments
	ticks   int
}

func (t *timeline) count(sample *Sample) {
	switch sample.Outcome {
	case OK:
		t.counts.OK++
		if sample.HasLag {
			t.counts.MaxLagMS = max(t.counts.MaxLagMS, milliseconds(float64(sample.Lag)))
		}
		t.open.record(sample.Latency)
	case Failed, Unknown:
		t.counts.Errors++
	case NotSent:
		t.counts.NotSent += sample.Rows
	}
}

// Tick closes the stretch between two times of the phase's clock, and returns it. A short last
// one joins the one before it, where its rate would otherwise mislead.
func (s *Series) Tick(from, to time.Duration, last bool) result.Interval {
	t := &s.timeline
	s.activity.note(s.activity.state.Load(), to, s.measureFrom)
	tick := interval{t.counts, t.open.moments, 1}
	tick.Start, tick.Seconds = (from - s.measureFrom).Round(time.Millisecond).Seconds(), (to - from).Round(time.Microsecond).Seconds()
	tick.InFlight, tick.Latency, tick.Histogram = s.activity.inFlight(), t.open.summary(), t.open.pack()
	t.counts = result.Interval{}
	if n := len(t.closed); n > 0 && (t.closed[n-1].ticks < t.stride || last && tick.Seconds < 0.5) {
		t.closed[n-1] = t.merge(t.closed[n-1], tick)
	} else {
		t.closed = append(t.closed, tick)
	}
	if len(t.closed) > maxIntervals {
		var halved []interval
		for pair := range slices.Chunk(t.closed, 2) {
			if len(pair) == 2 {
				pair[0] = t.merge(pair[0], pair[1])
			}
			halved = append(halved, pair[0])
		}
		t.closed, t.stride = halved, 2*t.stride
	}
	t.open.reset()
	return tick.Interval
}

// merge uses the open histogram as scratch space.
func (t *timeline) merge(a, b interval) interval {
	t.open.reset()
	for _, part := range []interval{a, b} {
		t.open.unpack(part.Histogram)
		t.open.add(part.moments)
	}
	a.Seconds, a.OK, a.Errors, a.NotSent, a.InFlight = a.Seconds+b.Seconds, a.OK+b.OK, a.Errors+b.Errors, a.NotSent+b.NotSent, b.InFlight
	a.Latency, a.Histogram, a.moments, a.ticks = t.open.summary(), t.open.pack(), t.open.moments, a.ticks+b.ticks
	a.MaxLagMS = max(a.MaxLagMS, b.MaxLagMS)
	return a
}
