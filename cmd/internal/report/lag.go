package report

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"gonum.org/v1/gonum/stat"

	"loadstone/runtime/heartbeat"
	"loadstone/spec"
	"loadstone/spec/tplytics"
)

// LagStatus is the state of one side of a heartbeat. It is safe for concurrent use.
type LagStatus struct {
	// MaxLag is nil when any lag is acceptable.
	MaxLag *time.Duration

	mu     sync.Mutex
	fixed  Object
	writes bool
	state  string
	latest heartbeat.Reading
	recent []lagPoint
}

type lagPoint struct {
	at      time.Time
	seconds float64
}

var lagWindows = map[string]time.Duration{"1m": time.Minute, "5m": 5 * time.Minute, "15m": 15 * time.Minute}

// NewLagStatus starts in the state "starting".
func NewLagStatus(label, engine string, beat tplytics.Heartbeat) *LagStatus {
	return &LagStatus{state: "starting", writes: beat.Writes, fixed: Object{
		"label": label, "engine": engine, "table": beat.Table, "id": beat.ID, "interval": beat.Interval.Seconds(), "target": nil, "server_version": nil,
	}}
}

// Connected notes where it reads.
func (s *LagStatus) Connected(target, version string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fixed["target"], s.fixed["server_version"] = fmt.Sprint(s.fixed["engine"], " ", target), version
}

// Add takes a reading, and returns the new state.
func (s *LagStatus) Add(r heartbeat.Reading) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch s.latest = r; {
	case r.Err != nil:
		s.state = "error"
	case !r.Found:
		s.state = "no heartbeat"
	default:
		s.state, s.recent = "ok", append(s.recent, lagPoint{r.CheckedAt, r.Lag.Seconds()})
		for r.CheckedAt.Sub(s.recent[0].at) > lagWindows["15m"] {
			s.recent = s.recent[1:]
		}
	}
	return s.state
}

// Document has the reading's fields only in the state ok, so that a failure never shows a stale lag.
func (s *LagStatus) Document() Object {
	s.mu.Lock()
	defer s.mu.Unlock()
	const utc = "2006-01-02T15:04:05.000Z"
	document, windows, r := maps.Clone(s.fixed), Object{}, s.latest
	document["state"], document["error"], document["max_lag"], document["stats"] = s.state, nil, nil, windows
	if s.MaxLag != nil {
		document["max_lag"] = s.MaxLag.Seconds()
	}
	if r.Err != nil {
		document["error"] = spec.Redact(r.Err.Error())
	}
	if !r.CheckedAt.IsZero() {
		document["checked_at"], document["read_seconds"] = r.CheckedAt.UTC().Format(utc), r.Took.Seconds()
	}
	if s.state == "ok" {
		maps.Copy(document, Object{"lag": r.Lag.Seconds(), "age": r.Age.Seconds(), "seq": r.Seq, "writer": r.Writer, "heartbeat_at": r.BeatAt.UTC().Format(utc)})
	}
	for name, length := range lagWindows {
		var lags []float64
		for _, point := range s.recent {
			if time.Since(point.at) <= length {
				lags = append(lags, point.seconds)
			}
		}
		if windows[name] = nil; lags != nil {
			slices.Sort(lags)
			windows[name] = Object{"samples": len(lags), "min": lags[0], "avg": stat.Mean(lags, nil), "p95": Percentile(lags, 95), "max": lags[len(lags)-1]}
		}
	}
	return document
}

// Verdict returns OK, CRITICAL or UNKNOWN, and a line that starts with it.
func (s *LagStatus) Verdict() (word, line string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.latest
	word, line = "OK", fmt.Sprintf("lag %.3f s, age %.3f s, beat %d", r.Lag.Seconds(), r.Age.Seconds(), r.Seq)
	switch {
	case r.Err != nil:
		word, line = "UNKNOWN", spec.Redact(r.Err.Error())
	case !r.Found:
		word, line = "UNKNOWN", fmt.Sprintf("no heartbeat with id %d in %s", s.fixed["id"], s.fixed["table"])
	case s.writes:
		line = fmt.Sprintf("wrote beat %d", r.Seq)
	case s.MaxLag != nil && r.Lag > *s.MaxLag:
		word = "CRITICAL"
	}
	return word, fmt.Sprintf("%s [%s] %s", word, s.fixed["label"], line)
}
