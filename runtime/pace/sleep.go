package pace

import (
	"context"
	"math/rand/v2"
	"time"
)

// Sleep pauses on Go's timers, and returns false if the context ended first.
func Sleep(ctx context.Context, d time.Duration) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return true
	case <-ctx.Done():
		return false
	}
}

// Backoff returns a jittered pause that doubles with each failure, from first up to longest.
func Backoff(failures int, first, longest time.Duration) time.Duration {
	ceiling := min(first<<min(failures, 20), longest)
	return ceiling/2 + rand.N(ceiling/2)
}
