package generators_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"
)

func TestSlicesStayWithinAndHaveTheirShare(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		lo, total, fraction := r.Int64N(100)-50, 1+r.Int64N(1000), float64(r.IntN(101))/100
		text := fmt.Sprintf("{type: slice, within: [%d, %d], fraction: %g}", lo, lo+total-1, fraction)
		for _, v := range sample(t, text, 20) {
			from, to, count := v.Items()[0].Int(), v.Items()[1].Int(), v.Items()[2].Int()
			if from < lo || to >= lo+total || count != to-from+1 || math.Abs(float64(count)-max(float64(total)*fraction, 1)) > 0.5 {
				t.Fatalf("%s gave %s", text, v)
			}
		}
	}
}

func TestTimeWindowsStayWithinAndRecentOnesHoldTheLastSecond(t *testing.T) {
	r, first := rand.New(rand.NewPCG(3, 4)), time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	for i := range 200 {
		span, anchor := time.Duration(1+r.IntN(1_000_000))*time.Second, []string{"any", "recent"}[i%2]
		end := first.Add(span + time.Second)
		text := fmt.Sprintf("{type: time_window, within: ['%s', '%s'], anchor: %s}", first.Format(time.DateTime), first.Add(span).Format(time.DateTime), anchor)
		for _, v := range sample(t, text, 20) {
			from, to, seconds, bucket := v.Items()[0].Time(), v.Items()[2].Time(), v.Items()[3].Int(), v.Items()[4].Int()
			if from.Before(first) || to.After(end) || anchor == "recent" && !to.Equal(end) ||
				to.Unix()-from.Unix() != seconds || seconds < min(60, int64(span.Seconds())) || bucket*24 < seconds {
				t.Fatalf("%s gave %s", text, v)
			}
		}
	}
}
