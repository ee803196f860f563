package runtime

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"

	"loadstone/runtime/pace"
	"loadstone/runtime/plan"
	"loadstone/runtime/result"
)

// discoverFor runs the discoveries that an entry reads, unless this phase has run them.
func (r *Runner) discoverFor(ctx context.Context, entry *plan.Entry) error {
	for _, use := range entry.Facts {
		if !use.Entry.Discovery.Published() {
			if err := r.discover(ctx, use.Entry); err != nil {
				return err
			}
		}
	}
	return nil
}

// Discover runs the discoveries that the plan's entries read, and nothing else.
func (r *Runner) Discover(ctx context.Context, entries []*plan.Entry) error {
	for _, entry := range entries {
		if err := r.discoverFor(ctx, entry); err != nil {
			return err
		}
	}
	return nil
}

// discover runs one discovery as a stage of its own, outside the results.
func (r *Runner) discover(ctx context.Context, entry *plan.Entry) error {
	s := newStage(r, &plan.Phase{Name: entry.Name}, []*plan.Entry{entry})
	defer s.close()
	if err := s.prepare(ctx); err != nil {
		return err
	}
	s.startClock()
	if err := s.run(ctx); err != nil {
		return err
	}
	return ctx.Err()
}

func (w *worker) publish() {
	facts := w.task.entry.Discovery.Publish(w.frame).AppendJSON(nil)
	w.stage.runner.update(func(run *result.Run) {
		all := map[string]json.RawMessage{} // a snapshot may hold the old map
		maps.Copy(all, run.Facts)
		all[w.task.entry.Name], run.Facts = facts, all
	})
}

// refresh keeps the old facts if it fails.
func (s *stage) refresh(entry *plan.Entry) {
	if err := s.runner.discover(s.scheduling, entry); err != nil && !s.stopped() {
		s.runner.warn("the last facts were kept after a refresh: %v", err)
	}
}

// refreshFacts starts a goroutine for each discovery that is refreshed by time.
func (s *stage) refreshFacts(helpers *sync.WaitGroup) {
	var started []*plan.Entry
	for _, t := range s.tasks {
		for _, use := range t.entry.Facts {
			if entry := use.Entry; entry.Discovery.Refresh > 0 && !slices.Contains(started, entry) && !t.entry.RunsOnce() {
				started = append(started, entry)
				helpers.Go(func() {
					for pace.Sleep(s.scheduling, entry.Discovery.Refresh) {
						s.refresh(entry)
					}
				})
			}
		}
	}
}

func (s *stage) refreshForRound(t *task) {
	for _, use := range t.entry.Facts {
		if use.Entry.Discovery.EachRound {
			s.refresh(use.Entry)
		}
	}
}
