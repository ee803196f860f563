package export

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"loadstone/runtime/plan"
	"loadstone/runtime/stats"
	"loadstone/spec/value"
)

const rawHeader = "phase,workload,worker,index,start,latency_ms,service_ms,outcome,count,error,retries,rows,warmup\n"

// Raw writes a CSV line for each execution. When the output cannot keep up, it drops lines and
// counts them, rather than slow the load.
type Raw struct {
	queue   chan *rawBatch
	spare   sync.Pool
	queued  atomic.Int64
	dropped atomic.Int64
	done    chan error
}

type rawBatch struct {
	phase      string
	clockStart time.Time
	worker     int
	samples    []stats.Sample
}

// maxQueued bounds the executions that wait to be written.
const maxQueued = 1 << 17

// NewRaw starts writing, and closes out at the end.
func NewRaw(out io.WriteCloser) *Raw {
	r := &Raw{queue: make(chan *rawBatch, maxQueued), done: make(chan error, 1)}
	r.spare.New = func() any { return &rawBatch{} }
	go func() { r.done <- errors.Join(r.write(out), out.Close()) }()
	return r
}

// Add queues the executions among a worker's samples.
func (r *Raw) Add(phase *plan.Phase, clockStart time.Time, worker int, samples []stats.Sample) {
	batch := r.spare.Get().(*rawBatch)
	*batch = rawBatch{phase.Name, clockStart, worker, batch.samples[:0]}
	for i := range samples {
		if samples[i].Outcome <= stats.NotSent {
			batch.samples = append(batch.samples, samples[i])
		}
	}
	count := int64(len(batch.samples))
	if count > 0 && r.queued.Add(count) <= maxQueued {
		r.queue <- batch // it has room for a batch of one for each
		return
	}
	r.queued.Add(-count)
	r.dropped.Add(count)
	r.spare.Put(batch)
}

func (r *Raw) write(out io.Writer) error {
	// A bufio.Writer keeps its first error for Flush to return.
	buffered := bufio.NewWriterSize(out, 256<<10)
	_, _ = buffered.WriteString(rawHeader)
	for batch := range r.queue {
		for i := range batch.samples {
			_, _ = buffered.Write(batch.appendLine(buffered.AvailableBuffer(), &batch.samples[i]))
		}
		r.queued.Add(-int64(len(batch.samples)))
		r.spare.Put(batch)
	}
	return buffered.Flush()
}

func (b *rawBatch) appendLine(line []byte, s *stats.Sample) []byte {
	number := func(n int64, places int) { line = append(value.OfDecimal(n, places).Append(line), ',') }
	line = append(appendLabel(append(appendLabel(line, b.phase), ','), s.Series.Name), ',')
	if s.Outcome == stats.NotSent {
		return fmt.Appendf(line, ",,%s,,,not_sent,%d,,,,%t\n", value.OfDecimal(b.clockStart.Add(s.Start).UnixMicro(), 6), s.Rows, !s.Measured)
	}
	number(int64(b.worker), 0)
	number(s.Index, 0)
	number(b.clockStart.Add(s.Start).UnixMicro(), 6)
	number(int64(s.Latency), 6)
	number(int64(s.Service), 6)
	if line = append(append(line, s.Outcome.String()...), ",1,"...); s.Err != nil && s.Outcome != stats.Cancelled {
		line = append(line, s.Err.Class...)
	}
	line = append(line, ',')
	number(int64(s.Retries), 0)
	number(s.Rows, 0)
	return append(strconv.AppendBool(line, !s.Measured), '\n')
}

// Close writes what is queued. It fails if anything was dropped, or the output is stuck.
func (r *Raw) Close() error {
	close(r.queue)
	var err error
	select {
	case err = <-r.done:
	case <-time.After(10 * time.Second):
		err = errors.New("it stopped taking data")
	}
	if dropped := r.dropped.Load(); dropped > 0 && err == nil {
		err = fmt.Errorf("it could not keep up, so %d executions are missing from it", dropped)
	}
	return err
}
