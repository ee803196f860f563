package stats

import (
	"cmp"
	"math"
	"slices"
	"time"

	"loadstone/drivers"
	"loadstone/runtime/result"
	"loadstone/spec"
)

// Series is one workload's figures in one phase. Apart from Begin and End, its methods are for
// the function passed to Collector.Drain.
type Series struct {
	Name string
	// Lone means that an execution is one statement, which needs no samples of its own.
	Lone bool
	// mix also counts this series' executions.
	mix         *Series
	openLoop    bool
	measureFrom time.Duration
	activity    activity

	counts                          result.Counts
	inWindow, queued                int64
	latency, service, lateness, lag histogram
	statements                      []statementSeries
	errors                          []*errorGroup
	timeline                        timeline
}

type statementSeries struct {
	result.Statement
	latency histogram
}

func (s *statementSeries) count(sample *Sample) {
	s.Count, s.Rows = s.Count+1, s.Rows+sample.Rows
	if s.RowMismatches, s.RowSurplus = s.RowMismatches+int64(sample.Mismatches), s.RowSurplus+sample.Surplus; sample.Rows > 1 {
		s.SeveralRows++
	}
}

type errorGroup struct {
	result.ErrorSample
	statement int32
	took      time.Duration
}

// NewSeries starts a series whose statements have these texts. Its mix may be nil.
func NewSeries(name string, statements []string, mix *Series, openLoop bool, measureFrom time.Duration) *Series {
	s := &Series{
		Name: name, mix: mix, openLoop: openLoop, measureFrom: measureFrom,
		latency: histogram{digits: fine}, service: histogram{digits: fine}, lateness: histogram{digits: coarse}, lag: histogram{digits: fine},
		timeline: timeline{open: histogram{digits: coarse}, stride: 1},
	}
	for _, text := range statements {
		s.statements = append(s.statements, statementSeries{result.Statement{Text: text}, histogram{digits: coarse}})
	}
	return s
}

// Begin marks an execution as in flight.
func (s *Series) Begin(now time.Duration) {
	for ; s != nil; s = s.mix {
		s.activity.begin(now)
	}
}

// End follows Begin. A stall goes on through an outage, even while nothing is in flight.
func (s *Series) End(now time.Duration, succeeded, outage bool) {
	for ; s != nil; s = s.mix {
		s.activity.end(now, s.measureFrom, succeeded, outage)
	}
}

func (s *Series) apply(sample *Sample) {
	switch sample.Outcome {
	case StatementOK:
		statement := &s.statements[sample.Statement]
		if statement.count(sample); sample.Latency > 0 {
			statement.latency.record(sample.Latency)
		}
	case StatementFailed:
		s.statements[sample.Statement].Count++
		s.statements[sample.Statement].Errors++
	case Tolerated:
		s.errorGroup(sample).Tolerated++
	case Retried:
		s.errorGroup(sample).Retried++
	default:
		if s.Lone && sample.Outcome == OK && sample.Measured {
			s.statements[0].count(sample)
		}
		if s.count(sample); s.mix != nil {
			s.mix.count(sample)
		}
	}
}

func (s *Series) count(sample *Sample) {
	s.timeline.count(sample)
	if sample.InWindow && sample.Outcome == OK {
		s.inWindow++
	}
	if !sample.Measured {
		return
	}
	switch sample.Outcome {
	case NotSent:
		s.counts.NotSent += sample.Rows
		return
	case OK:
		s.counts.OK++
		s.counts.Rows += sample.Rows
		if s.latency.record(sample.Latency); s.openLoop {
			s.service.record(sample.Service)
		}
		if sample.HasLag {
			s.lag.record(sample.Lag)
		}
		if sample.RolledBack {
			s.counts.RolledBack++
		}
	case Cancelled:
		s.counts.Cancelled++
	default:
		if sample.Outcome == Failed {
			s.counts.Failed++
		} else {
			s.counts.Unknown++
		}
		group := s.errorGroup(sample)
		group.Count++
		group.took += sample.Service
	}
	s.counts.Retries += int64(sample.Retries)
	s.counts.RowMismatches += int64(sample.Mismatches)
	if sample.Lateness > 0 {
		s.lateness.record(sample.Lateness)
	} else {
		s.queued++
	}
}

// maxErrorGroups is where errors start to be grouped by class alone.
const maxErrorGroups = 50

func (s *Series) errorGroup(sample *Sample) *errorGroup {
	class, code, statement := string(sample.Err.Class), sample.Err.Code, sample.Statement
	if sample.Series != s {
		statement = -1
	}
	find := func() int {
		return slices.IndexFunc(s.errors, func(g *errorGroup) bool { return g.Class == class && g.Code == code && g.statement == statement })
	}
	i := find()
	if i < 0 && len(s.errors) >= maxErrorGroups {
		code, statement = "", -1
		i = find()
	}
	if i >= 0 {
		return s.errors[i]
	}
	group := &errorGroup{ErrorSample: result.ErrorSample{Class: class, Code: code, Message: describe(sample.Err)}, statement: statement}
	if statement >= 0 {
		group.Statement = s.statements[statement].Text
	}
	s.errors = append(s.errors, group)
	return group
}

func describe(err *drivers.Error) string {
	const longest = 500
	message := []rune(spec.Redact(err.Message))
	return string(message[:min(len(message), longest)])
}

// Counts returns the measured executions so far.
func (s *Series) Counts() result.Counts {
	counts := s.counts
	counts.Scheduled = counts.OK + counts.Failed + counts.Unknown + counts.Cancelled + counts.NotSent
	return counts
}

// Details returns the counts of each statement and each group of errors so far.
func (s *Series) Details() (statements []result.Statement, errors []result.ErrorSample) {
	for i := range s.statements {
		statements = append(statements, s.statements[i].Statement)
	}
	for _, group := range s.errors {
		errors = append(errors, group.ErrorSample)
	}
	return statements, errors
}

// Fill writes the figures into a workload whose Seconds, and Rate if it has one, are set.
func (s *Series) Fill(w *result.Workload) {
	if w.Counts, w.Errors = s.Counts(), map[string]int64{}; s.lag.count > 0 {
		w.Lag = new(s.lag.summary())
		// Beats are stamped in microseconds, and a histogram keeps zero as a nanosecond.
		for _, ms := range []*float64{&w.Lag.Min, &w.Lag.Mean, &w.Lag.P50, &w.Lag.P90, &w.Lag.P95, &w.Lag.P99, &w.Lag.P999, &w.Lag.Max, &w.Lag.StdDev} {
			*ms = math.Round(*ms*1000) / 1000
		}
	}
	w.Latency, w.Histogram = s.latency.summary(), s.latency.pack()
	if w.Service = w.Latency; s.openLoop {
		w.Service, w.ServiceHistogram = s.service.summary(), s.service.pack()
	}
	if w.Seconds > 0 {
		w.PerSecond = float64(s.inWindow) / w.Seconds
	}
	if w.Rate != nil {
		w.Rate.Queued, w.Rate.Lateness = s.queued, s.lateness.summary()
	}
	w.LongestStallMS = milliseconds(float64(s.activity.longest.Load()))
	for _, group := range s.errors {
		sample := group.ErrorSample
		if group.Count > 0 {
			w.Errors[group.Class] += group.Count
			sample.MeanMS = milliseconds(float64(group.took) / float64(group.Count))
		}
		w.ErrorSamples = append(w.ErrorSamples, sample)
	}
	slices.SortStableFunc(w.ErrorSamples, func(a, b result.ErrorSample) int { return cmp.Compare(b.Count, a.Count) })
	for i := range s.statements {
		statement := s.statements[i].Statement
		if statement.Latency, statement.Histogram = s.statements[i].latency.summary(), s.statements[i].latency.pack(); s.Lone {
			statement.Latency = w.Service
		}
		w.Statements = append(w.Statements, statement)
	}
	for _, closed := range s.timeline.closed {
		w.Timeline = append(w.Timeline, closed.Interval)
	}
}
