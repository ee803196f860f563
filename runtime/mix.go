package runtime

import (
	"slices"
	"time"

	"loadstone/generators"
	"loadstone/runtime/plan"
)

// picker holds what a mix's workers share.
type picker struct {
	*plan.Mix
	weights generators.Weights
	// round lists the members' turns in order. For a weighted mix only its length matters.
	round   []*program
	length  int
	streams [][]*program
}

// turns is where one worker is in its rounds.
type turns struct {
	round    []*program
	position int
	// completed counts the rounds that began after the warm-up.
	completed int64
	counts    bool
	started   bool
}

func newPicker(mix *plan.Mix, programs []*program) *picker {
	k := &picker{Mix: mix}
	weights := make([]float64, len(programs))
	for i, p := range programs {
		if p.Skipped == "" {
			weights[i], k.length = p.member.Weight, k.length+p.member.Turns()
		}
	}
	k.weights = generators.NewWeights(weights)
	for _, members := range mix.Streams {
		stream := []*program{}
		for _, member := range members {
			if i := slices.IndexFunc(programs, func(p *program) bool { return p.member == member }); i >= 0 {
				stream = append(stream, programs[i])
			}
		}
		k.streams = append(k.streams, stream)
	}
	for turn := 0; mix.Order != plan.Weighted && len(k.round) < k.length; turn++ {
		for _, p := range programs {
			switch {
			case p.Skipped != "":
			case mix.Order != plan.Interleaved:
				k.round = append(k.round, slices.Repeat([]*program{p}, p.member.Turns())...)
			case turn < p.member.Turns():
				k.round = append(k.round, p)
			}
		}
	}
	return k
}

// choose returns what the worker runs next, or nil when it has nothing left.
func (w *worker) choose() *program {
	t := w.task
	if t.picker == nil {
		if t.whole.exhausted.Load() {
			t.runOut()
			return nil
		}
		return t.whole
	}
	_, sequence, ok := t.whole.next()
	r := generators.Rand(generators.Mix(t.whole.Stream, uint64(sequence)))
	for ok {
		if !w.turns.started || w.turns.position == w.roundLength() {
			if !w.startRound(r) {
				break
			}
		}
		w.turns.position++
		if w.turns.round == nil {
			return w.pickByWeight(&r)
		}
		if p := w.turns.round[w.turns.position-1]; !p.exhausted.Load() {
			return p
		}
	}
	w.leave()
	return nil
}

// leave marks the task as ended by itself once its last worker has no more turns.
func (w *worker) leave() {
	if int(w.task.leftWorkers.Add(1)) == len(w.task.workers) {
		w.task.runOut()
	}
}

func (w *worker) roundLength() int {
	if w.turns.round == nil {
		return w.task.picker.length
	}
	return len(w.turns.round)
}

func (w *worker) startRound(r generators.Rand) bool {
	k, turns := w.task.picker, &w.turns
	if turns.counts {
		turns.completed++
	}
	members := w.task.programs
	if k.streams != nil {
		members = k.streams[w.id]
	}
	if k.Rounds >= 0 && turns.completed >= k.Rounds || !slices.ContainsFunc(members, func(p *program) bool { return !p.exhausted.Load() }) {
		return false
	}
	if turns.started && w.id == 0 {
		w.stage.refreshForRound(w.task)
	}
	switch {
	case k.streams != nil:
		turns.round = members
	case k.Order == plan.Shuffled:
		turns.round = append(turns.round[:0], k.round...)
		for i := len(turns.round) - 1; i > 0; i-- {
			j := r.UpTo(uint64(i))
			turns.round[i], turns.round[j] = turns.round[j], turns.round[i]
		}
	default:
		turns.round = k.round
	}
	turns.position, turns.started = 0, true
	turns.counts = k.Rounds >= 0 && w.stage.now() >= w.stage.measureFrom
	return true
}

func (w *worker) pickByWeight(r *generators.Rand) *program {
	programs := w.task.programs
	if p := programs[w.task.picker.weights.Pick(r)]; !p.exhausted.Load() {
		return p
	}
	// That member has left, so pick among the rest, each with its share of their weight.
	var picked *program
	total := 0.0
	for _, p := range programs {
		if !p.exhausted.Load() {
			if total += p.member.Weight; r.Float()*total < p.member.Weight {
				picked = p
			}
		}
	}
	if picked == nil {
		w.leave()
	}
	return picked
}

// think pauses after a member's execution, and returns false if the stage stopped meanwhile.
func (w *worker) think(p *program) bool {
	k, turns := w.task.picker, &w.turns
	if p.member.Think == 0 || turns.counts && turns.completed+1 == k.Rounds && turns.position == w.roundLength() {
		return true
	}
	r := w.frame.Rand(p.Stream)
	factor := 1 + k.Jitter*(2*r.Float()-1)
	if k.Exponential {
		factor = min(r.Exponential(), 10)
	}
	return w.pause(time.Duration(factor * float64(p.member.Think)))
}
