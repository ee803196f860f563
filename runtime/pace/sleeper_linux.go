package pace

import (
	"context"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// Sleeper lets one goroutine pause. Go's timers wake up to a millisecond late on Linux, because
// its poller's timeout is in milliseconds. A timerfd wakes that same poller on time.
type Sleeper struct {
	timer *os.File
	fd    int
	ticks [8]byte
}

// NewSleeper takes a file descriptor, which Close gives back.
func NewSleeper() (*Sleeper, error) {
	fd, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("timerfd_create", err)
	}
	return &Sleeper{timer: os.NewFile(uintptr(fd), "timer"), fd: fd}, nil
}

// precise is how much of the end of a pause is left to the timerfd, which cannot be interrupted.
const precise = 20 * time.Millisecond

// Sleep pauses, and returns false if the context ended first.
func (s *Sleeper) Sleep(ctx context.Context, d time.Duration) bool {
	if d > precise {
		started := time.Now()
		if !Sleep(ctx, d-precise/2) {
			return false
		}
		d -= time.Since(started)
	}
	if d > 0 && unix.TimerfdSettime(s.fd, 0, &unix.ItimerSpec{Value: unix.NsecToTimespec(int64(d))}, nil) == nil {
		_, _ = s.timer.Read(s.ticks[:]) // it fails only once closed
	}
	return true
}

// Close releases the timer.
func (s *Sleeper) Close() { _ = s.timer.Close() }
