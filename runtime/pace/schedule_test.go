package pace

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"
	"time"
)

func claimAll(s *Schedule, limit time.Duration) (times []time.Duration) {
	for due, ok := s.Claim(limit); ok; due, ok = s.Claim(limit) {
		times = append(times, due)
	}
	return times
}

func TestArrivalsFollowTheRamp(t *testing.T) {
	for _, c := range []struct {
		ramp  Ramp
		limit time.Duration
		want  int
	}{
		{Ramp{{To: 200}}, 6 * time.Second, 1200},
		{Ramp{{To: 0.5}}, 5 * time.Second, 3},
		{Ramp{{100, 10 * time.Second}}, 5 * time.Second, 125},
		{Ramp{{100, 10 * time.Second}}, 12 * time.Second, 700},
		{Ramp{{To: 100}, {0, 2 * time.Second}}, Never, 100},
		{Ramp{{0, time.Second}, {To: 10}}, 2 * time.Second, 10},
	} {
		if got := len(claimAll(&Schedule{Ramp: c.ramp}, c.limit)); got != c.want {
			t.Errorf("%v gives %d arrivals in %s, want %d", c.ramp, got, c.limit, c.want)
		}
	}
}

// Every arrival is either claimed or skipped, however the two are interleaved.
func TestClaimedAndSkippedAddUp(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for i := range 300 {
		var ramp Ramp
		for range 1 + r.IntN(3) {
			ramp = append(ramp, Leg{float64(r.IntN(500)), time.Duration(r.IntN(3)) * time.Second})
		}
		const end = 5 * time.Second
		whole := claimAll(&Schedule{Ramp: ramp, Poisson: i%2 == 0, Seed: uint64(i)}, end)
		s, total := &Schedule{Ramp: ramp, Poisson: i%2 == 0, Seed: uint64(i)}, int64(0)
		for now := time.Duration(0); now < end; {
			if now = min(now+time.Duration(r.Int64N(1e9)), end); r.IntN(2) == 0 {
				total += s.Skip(now)
			} else {
				total += int64(len(claimAll(s, now)))
			}
		}
		if total != int64(len(whole)) {
			t.Fatalf("%v: %d accounted for, of %d", ramp, total, len(whole))
		}
	}
}

func TestPoissonGapsAreExponential(t *testing.T) {
	times := claimAll(&Schedule{Ramp: Ramp{{To: 1000}}, Poisson: true, Seed: 1}, 100*time.Second)
	long := 0.0
	for i := 1; i < len(times); i++ {
		if times[i]-times[i-1] > time.Millisecond {
			long++
		}
	}
	if count := float64(len(times)); math.Abs(count-100_000) > 1500 || math.Abs(long/count-1/math.E) > 0.01 {
		t.Errorf("%.0f arrivals, of which %.3f follow a gap above the mean", count, long/count)
	}
	if skipped := (&Schedule{Ramp: Ramp{{To: MaxRate}}, Poisson: true}).Skip(time.Hour); math.Abs(float64(skipped)/3600/MaxRate-1) > 1e-4 {
		t.Errorf("an hour at the highest rate has %d arrivals", skipped)
	}
}

func TestSleeperNeverWakesEarlyUnlessStopped(t *testing.T) {
	sleeper, err := NewSleeper()
	if err != nil {
		t.Fatal(err)
	}
	defer sleeper.Close()
	for _, d := range []time.Duration{0, time.Microsecond, 3 * time.Millisecond, 30 * time.Millisecond} {
		if started := time.Now(); !sleeper.Sleep(t.Context(), d) || time.Since(started) < d {
			t.Errorf("a sleep of %s ended after %s", d, time.Since(started))
		}
	}
	stopped, stop := context.WithCancel(t.Context())
	if stop(); sleeper.Sleep(stopped, time.Hour) {
		t.Error("a stopped sleep ran to its end")
	}
}
