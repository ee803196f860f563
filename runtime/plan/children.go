package plan

import (
	"errors"
	"math"
	"slices"
	"sort"
	"strconv"

	"loadstone/generators"
	"loadstone/runtime/eval"
	"loadstone/spec"
	"loadstone/spec/value"
)

// checkpointStride trades memory against the walk that finds the parent of a random child.
const checkpointStride = 128

// childPlace holds slots. first and end bound the children of the parent last found, so that rows
// made in order need no search.
type childPlace struct{ parent, child, first, end int }

func (p *Populate) varies() bool { return p.children != nil || p.Parent != nil && p.Parent.varies() }

func (u *unit) compileChildren(c eval.Context, p *Populate, w *spec.Workload) {
	layout := u.env.Layout
	p.place = childPlace{layout.Slot(), layout.Slot(), layout.Slot(), layout.Slot()}
	parent := eval.Invalid()
	if source := u.populateNamed(w.Parent.Node); source != nil {
		p.Parent = u.populate(c, source, w.Parent.Pos)
		parent = p.Parent.row(eval.Slot(p.place.parent).Eval)
	}
	c.Scope.Define("parent", eval.Name{Expr: parent, Slot: -1})
	count := u.value(c.Named("rows"), "rows", w.Count.Node)
	if count.Pure {
		p.count = u.integer(spec.Formula{Node: literal(count, w.Count.Pos)}, 1, 0, math.MaxInt64)
		c.Note(strconv.FormatInt(p.count, 10))
	} else {
		p.children = count.Eval
	}
	c.Scope.Define("child", eval.Name{Expr: eval.Slot(p.place.child), Slot: -1})
}

// childrenOf evaluates a varying count. There, index is the parent's.
func (p *Populate) childrenOf(f *eval.Frame, parent int64) int64 {
	f.Slots[p.place.parent] = value.OfInt(parent)
	f.Moment = eval.Moment{Index: parent, Position: parent, Stream: generators.Mix(^p.key, uint64(parent)), Instant: p.Instant()}
	count := f.Whole(p.pos, p.children(f))
	if count < 0 || count > math.MaxInt32 {
		f.Fail(p.pos, "a row cannot have %d children", count)
		return 0
	}
	return count
}

// locate puts a child's parent and number in the frame.
func (p *Populate) locate(f *eval.Frame, index int64) {
	if p.children == nil {
		each := max(p.count, 1)
		f.Slots[p.place.parent], f.Slots[p.place.child] = value.OfInt(index/each), value.OfInt(index%each)
		return
	}
	parent, first, end := f.Slots[p.place.parent].Int(), f.Slots[p.place.first].Int(), f.Slots[p.place.end].Int()
	if index < first || index > end || end == 0 {
		if _, err := p.Rows(); err != nil {
			f.Fail(p.pos, "%v", err)
			return
		}
		checkpoints := *p.state.firstChildren.Load()
		i := sort.Search(len(checkpoints), func(i int) bool { return checkpoints[i] > index }) - 1
		parent, end = int64(i)*checkpointStride-1, checkpoints[i]
	}
	for walked := 0; index >= end && f.Err == nil; walked++ {
		if parent++; walked > 100_000_000 {
			f.Fail(p.pos, "%s has no row %d", p.Name, index)
		}
		first, end = end, end+p.childrenOf(f, parent)
	}
	f.Slots[p.place.parent], f.Slots[p.place.child] = value.OfInt(parent), value.OfInt(index-first)
	f.Slots[p.place.first], f.Slots[p.place.end] = value.OfInt(first), value.OfInt(end)
}

// Rows returns the number of rows. Where the number of children varies, the first call walks the
// parents.
func (p *Populate) Rows() (int64, error) {
	if p.Parent == nil {
		return p.count, nil
	}
	if known := p.state.rows.Load(); known != nil {
		return *known, nil
	}
	parents, err := p.Parent.Rows()
	if err != nil {
		return 0, err
	}
	rows, err := p.RowsUnder(parents)
	if err == nil {
		p.state.rows.Store(&rows)
	}
	return rows, err
}

// RowsUnder returns how many children the first so many parents have.
func (p *Populate) RowsUnder(parents int64) (int64, error) {
	if p.children == nil {
		rows, err := value.Multiply(value.OfInt(parents), value.OfInt(p.count))
		return rows.Int(), err
	}
	p.state.extending.Lock()
	defer p.state.extending.Unlock()
	checkpoints := []int64{0}
	if known := p.state.firstChildren.Load(); known != nil {
		checkpoints = slices.Clip(*known)
	}
	start := min(int64(len(checkpoints)-1), parents/checkpointStride)
	f, rows := p.layout.NewFrame(), checkpoints[start]
	for parent := start * checkpointStride; parent < parents; parent++ {
		f.Arena.Reset()
		if rows += p.childrenOf(f, parent); f.Err != nil {
			return 0, errors.New(f.Err.Message)
		}
		if parent+1 == int64(len(checkpoints))*checkpointStride {
			checkpoints = append(checkpoints, rows)
		}
	}
	p.state.firstChildren.Store(&checkpoints)
	return rows, nil
}
