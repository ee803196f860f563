// Package generators makes values as pure functions of a key and an index, so that any worker can
// recompute any value. The key comes from the seed and a salt.
//
// What a generator returns for given options, key and index is frozen: people keep tables that
// were loaded from it. The golden vectors in runtime/plan guard that.
package generators

import (
	"fmt"
	"math"

	"loadstone/spec/value"
)

// maxPool is the largest cardinality for a type whose distinct values must be found by trial.
const maxPool = 100_000

// domain is the set of values of one type with its options. It has random, nth or both.
type domain struct {
	// random makes a value by the type's own rule.
	random func(r Rand, arena *value.Arena) value.Value
	// nth gives a different value for each n from 0 to last.
	nth  func(n uint64, r Rand, arena *value.Arena) value.Value
	last uint64
	// lo and hi are the ends of an ordered domain, for options that are given in its units.
	lo, hi float64
	// ordered makes the value from the index itself, and fresh stands in for it in a random draw.
	ordered func(index int64, r Rand, arena *value.Arena) (value.Value, error)
	fresh   func(r Rand, arena *value.Arena) value.Value
}

// Generator is safe for concurrent use.
type Generator struct {
	domain
	pick      distribution
	unique    bool
	nullShare float64
	// A cardinality limits values to a pool. Each member is nth of a permuted slot or, where that
	// cannot be, random of a stream that was found to give a new value.
	poolKey     uint64
	poolSize    uint64
	poolStreams []Rand
	evenPool    bool
}

// Config is what a generator is made from.
type Config struct {
	Type *Type
	// Options is a record.
	Options value.Value
	// Seed picks the pool of a cardinality, which every salt shares.
	Seed uint64
	// Expand, for a composite type, gives the value that a stream number leads to.
	Expand func(stream value.Value) value.Value
}

// New checks the options and makes a generator. Its error is an *OptionError.
func New(config Config) (*Generator, error) {
	o := &options{record: config.Options, owner: config.Type.Name}
	g := &Generator{domain: config.Type.build(o), unique: o.boolean("unique"), poolKey: Mix(config.Seed, Salt("pool"))}
	g.nullShare = o.numberIn("null_pct", 0, 0, 100) / 100
	if o.err != nil {
		return nil, o.err
	}
	if o.has("cardinality") {
		g.makePool(o, config.Expand)
	} else if g.random == nil && g.nth != nil {
		g.pick = newDistribution(o, g.domain, g.poolKey)
	}
	if g.unique && (o.has("cardinality") || o.word("distribution", "uniform") != "uniform") {
		o.fail("unique", "unique uses each value once, so it goes with neither cardinality nor distribution")
	} else if g.unique && g.nth == nil {
		o.fail("unique", "these options cannot give unique values")
	}
	if o.err != nil {
		return nil, o.err
	}
	return g, nil
}

func (g *Generator) makePool(o *options, expand func(value.Value) value.Value) {
	size := o.integerIn("cardinality", 1, 1, math.MaxInt64)
	g.poolSize = uint64(size)
	g.evenPool = !o.has("distribution")
	g.pick = newDistribution(o, domain{last: g.poolSize - 1, hi: float64(size - 1)}, g.poolKey)
	switch {
	case o.err != nil, g.ordered != nil, g.nth != nil && g.poolSize-1 <= g.last:
	case g.random == nil:
		o.fail("cardinality", "cardinality is %d, but there are only %d possible values", size, g.last+1)
	case size > maxPool:
		o.fail("cardinality", "with these options, cardinality can be at most %d", maxPool)
	default:
		g.findPool(o, expand)
	}
}

func (g *Generator) findPool(o *options, expand func(value.Value) value.Value) {
	var arena value.Arena
	seen := make(map[uint64]bool, g.poolSize)
	for attempt := uint64(0); uint64(len(seen)) < g.poolSize; attempt++ {
		if attempt > 20*g.poolSize+1000 {
			o.fail("cardinality", "cardinality is %d, but these options gave only %d different values", g.poolSize, len(seen))
			return
		}
		arena.Reset()
		stream := Rand(Mix(g.poolKey, attempt))
		member := g.random(stream, &arena)
		if expand != nil {
			member = expand(member)
		}
		if hash := Salt(member.String()); !seen[hash] {
			seen[hash] = true
			g.poolStreams = append(g.poolStreams, stream)
		}
	}
}

// At returns the value at an index. It fails when a unique generator or a sequence has run out.
func (g *Generator) At(key uint64, index int64, arena *value.Arena) (value.Value, error) {
	r := Rand(Mix(key, uint64(index)))
	if g.nullShare > 0 {
		// A stream of its own, so that null_pct leaves the other values as they were.
		if nulls := Rand(scramble(^uint64(r))); nulls.Float() < g.nullShare {
			return value.Value{}, nil
		}
	}
	switch {
	case g.poolSize > 0:
		return g.fromPool(key, uint64(index), r, arena)
	case g.ordered != nil:
		return g.ordered(index, r, arena)
	case g.unique:
		if index < 0 || uint64(index) > g.last {
			return value.Value{}, fmt.Errorf("this unique generator has %d values, too few for index %d", g.last+1, index)
		}
		return g.nth(Permute(uint64(index), g.last, key), r, arena), nil
	case g.random != nil:
		return g.random(r, arena), nil
	}
	return g.nth(g.pick(r), r, arena), nil
}

func (g *Generator) fromPool(key, index uint64, r Rand, arena *value.Arena) (value.Value, error) {
	var slot uint64
	switch {
	case g.ordered != nil:
		slot = index % g.poolSize
		return g.ordered(int64(slot), Rand(Mix(g.poolKey, slot)), arena)
	case g.evenPool:
		// Each run of poolSize indexes meets every member, so the count of distinct values is exact.
		slot = Permute(index%g.poolSize, g.poolSize-1, key+index/g.poolSize)
	default:
		slot = g.pick(r)
	}
	if g.poolStreams != nil {
		return g.random(g.poolStreams[slot], arena), nil
	}
	return g.nth(Permute(slot, g.last, g.poolKey), Rand(Mix(g.poolKey, slot)), arena), nil
}

// Draw returns one of the generator's values, chosen by a random word.
func (g *Generator) Draw(key, random uint64, arena *value.Arena) (value.Value, error) {
	r, last := Rand(random), uint64(math.MaxInt64)
	if g.unique {
		last = min(last, g.last)
	}
	if g.fresh != nil && g.poolSize == 0 {
		if r.Float() < g.nullShare {
			return value.Value{}, nil
		}
		return g.fresh(r, arena), nil
	}
	return g.At(key, int64(r.UpTo(last)), arena)
}
