package report

import (
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"loadstone/runtime"
	"loadstone/spec"
)

// Live shows progress: redrawn in place on a terminal, and as plain lines elsewhere. It writes
// from a goroutine of its own, so a stuck output cannot hold up the run.
type Live struct {
	// Every is the number of seconds between plain lines.
	Every   int
	out     *os.File
	updates chan func()
	done    chan struct{}
	// drawn is the number of lines to erase before the next drawing.
	drawn    int
	terminal bool
	reports  int
}

// NewLive starts a display.
func NewLive(out *os.File) *Live {
	l := &Live{Every: 5, out: out, updates: make(chan func(), 1024), done: make(chan struct{})}
	l.terminal = term.IsTerminal(int(out.Fd())) && os.Getenv("TERM") != "dumb"
	go func() {
		defer close(l.done)
		for update := range l.updates {
			update()
		}
	}()
	return l
}

func (l *Live) later(update func()) {
	select {
	case l.updates <- update:
	default:
	}
}

// Say prints a line that stays.
func (l *Live) Say(line string) { l.later(func() { l.draw([]string{line}, true) }) }

// Show reports a stage's state.
func (l *Live) Show(p runtime.Progress) { l.later(func() { l.show(p) }) }

// Close waits briefly for what is still to be shown.
func (l *Live) Close() {
	close(l.updates)
	select {
	case <-l.done:
	case <-time.After(time.Second):
	}
}

func (l *Live) draw(lines []string, stays bool) {
	var text strings.Builder
	if l.drawn > 0 {
		fmt.Fprintf(&text, "\x1b[%dF\x1b[J", l.drawn)
	}
	// Lines that wrapped or scrolled away could not be erased.
	if width, height, err := term.GetSize(int(l.out.Fd())); !stays && err == nil && width > 0 {
		lines = lines[:min(len(lines), max(height-1, 1))]
		for i := range lines {
			lines[i] = shorten(lines[i], width-1)
		}
	}
	for _, line := range lines {
		text.WriteString(Printable(line) + "\n")
	}
	if l.drawn = len(lines); stays {
		l.drawn = 0
	}
	_, _ = l.out.WriteString(text.String()) // progress is not worth failing a run for
}

func (l *Live) show(p runtime.Progress) {
	switch l.reports++; {
	case p.Final:
		l.reports = 0
		var lines []string
		for _, w := range p.Workloads {
			if w.Kind == spec.KindPopulate {
				lines = append(lines, fmt.Sprintf("%s %s: %s of %s", p.Phase.Name, w.Name, Count(w.Done), Plural(w.Goal, "row")))
			}
		}
		l.draw(lines, true)
	case l.terminal:
		l.draw(liveTable(p), false)
	case l.reports == 1 || l.reports%l.Every == 0:
		l.draw(plainLines(p), true)
	}
}

func clock(p runtime.Progress) string {
	elapsed := p.Elapsed.Round(time.Second)
	switch {
	case p.Elapsed < time.Second/2 && p.Phase.Warmup > 0:
		return fmt.Sprintf("warm-up, %s left", -elapsed)
	case p.Phase.Duration > 0:
		return fmt.Sprintf("%s of %s", elapsed, p.Phase.Duration)
	}
	return elapsed.String()
}

func bar(share float64) string {
	const width = 24
	full := int(min(max(share, 0), 1) * width)
	return "[" + strings.Repeat("=", full) + strings.Repeat(" ", width-full) + "]"
}

// towardGoal gives the share done, the rate so far and the time left.
func towardGoal(p runtime.Progress, w runtime.WorkloadProgress) string {
	text := fmt.Sprintf("%3d%%  %s of %s", int(100*float64(w.Done)/float64(w.Goal)), Count(w.Done), Count(w.Goal))
	if rate := float64(w.Done-w.Present) / p.Elapsed.Seconds(); rate > 0 {
		left := time.Duration(min(float64(w.Goal-w.Done)/rate, 1e9)) * time.Second
		text += fmt.Sprintf("  %s/s  %s left", figure(rate), left)
	}
	return text
}

func latest(w runtime.WorkloadProgress) (rate, p50, p99 string) {
	if w.Latest.Latency.Empty() {
		return "0", "no data", "no data"
	}
	return figure(float64(w.Latest.OK) / w.Latest.Seconds), figure(w.Latest.Latency.P50), figure(w.Latest.Latency.P99)
}

func liveTable(p runtime.Progress) []string {
	lines := []string{p.Phase.Name + "  " + clock(p)}
	if p.Phase.Duration > 0 {
		lines[0] = p.Phase.Name + "  " + bar(float64(p.Elapsed)/float64(p.Phase.Duration)) + "  " + clock(p)
	}
	table := Table{Align: "lrrrrrr"}
	table.Add("workload", "per second", "p50 ms", "p99 ms", "in flight", "ok", "errors")
	for _, w := range p.Workloads {
		if w.Goal > 0 {
			lines = append(lines, fmt.Sprintf("  %s  %s %s", w.Name, bar(float64(w.Done)/float64(w.Goal)), towardGoal(p, w)))
		}
		if w.Kind == spec.KindScript {
			lines = append(lines, "  "+w.Name)
		} else if w.Kind != spec.KindPopulate {
			if w.Mix != "" {
				w.Name = "  " + w.Name
			}
			rate, p50, p99 := latest(w)
			table.Add(w.Name, rate, p50, p99, Count(w.Latest.InFlight), Count(w.Total.OK), Count(w.Total.Failed+w.Total.Unknown+w.Total.NotSent))
		}
	}
	if len(table.rows) > 1 {
		lines = append(lines, table.Lines("  ")...)
	}
	return lines
}

func plainLines(p runtime.Progress) (lines []string) {
	for _, w := range p.Workloads {
		line := fmt.Sprintf("%s [%s] %s: ", p.Phase.Name, clock(p), w.Name)
		switch rate, p50, p99 := latest(w); {
		case w.Mix != "":
			continue
		case w.Kind == spec.KindPopulate && w.Goal > 0:
			line += strings.TrimSpace(towardGoal(p, w))
		case w.Latest.Latency.Empty():
			line += fmt.Sprintf("no data, %d in flight, %s", w.Latest.InFlight, Plural(w.Latest.Errors, "error"))
		default:
			line += fmt.Sprintf("%s/s, p50 %s ms, p99 %s ms, %s", rate, p50, p99, Plural(w.Latest.Errors, "error"))
		}
		lines = append(lines, line)
	}
	return lines
}
