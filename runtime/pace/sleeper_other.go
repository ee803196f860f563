//go:build !linux

package pace

import (
	"context"
	"time"
)

// Sleeper lets one goroutine pause, on Go's own timers.
type Sleeper struct{}

// NewSleeper never fails on this system.
func NewSleeper() (*Sleeper, error) { return &Sleeper{}, nil }

// Sleep pauses, and returns false if the context ended first.
func (*Sleeper) Sleep(ctx context.Context, d time.Duration) bool { return Sleep(ctx, d) }

// Close does nothing on this system.
func (*Sleeper) Close() {}
