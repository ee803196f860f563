package stats

import (
	"sync/atomic"
	"time"
)

// activity tracks work in flight, and the longest time that it went without a success.
type activity struct {
	// state has the number in flight in its low bits, and above them the time since which a
	// success has been awaited, in microseconds from 1. One word keeps the two consistent.
	state   atomic.Uint64
	longest atomic.Int64
}

const (
	flightBits = 17
	flightMask = 1<<flightBits - 1
)

func stamp(now time.Duration) uint64 { return uint64(now/time.Microsecond+1) << flightBits }

func (a *activity) begin(now time.Duration) {
	for {
		old := a.state.Load()
		updated := old + 1
		if old>>flightBits == 0 {
			updated |= stamp(now)
		}
		if a.state.CompareAndSwap(old, updated) {
			return
		}
	}
}

func (a *activity) end(now, measureFrom time.Duration, succeeded, outage bool) {
	for {
		old := a.state.Load()
		updated := old - 1
		switch {
		case updated&flightMask == 0 && !outage:
			updated = 0
		case succeeded:
			updated = updated&flightMask | max(stamp(now), old&^flightMask)
		}
		if a.state.CompareAndSwap(old, updated) {
			a.note(old, now, measureFrom)
			return
		}
	}
}

func (a *activity) note(state uint64, now, measureFrom time.Duration) {
	if state>>flightBits == 0 {
		return
	}
	stall := int64(now - max(time.Duration(state>>flightBits-1)*time.Microsecond, measureFrom))
	for longest := a.longest.Load(); stall > longest && !a.longest.CompareAndSwap(longest, stall); {
		longest = a.longest.Load()
	}
}

func (a *activity) inFlight() int64 { return int64(a.state.Load() & flightMask) }
