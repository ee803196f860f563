package generators

import (
	"math"
	"math/rand"
	"strconv"
	"strings"
	"sync"
	"time"

	"loadstone/spec/value"
)

// Sqload gives exactly the values that the tool sqload gave, so that tables it filled can be used.
// Each comes from math/rand freshly seeded, which is slow and has only 2^31 different seeds.
type Sqload struct {
	cardinality uint64
	draw        func(r *rand.Rand, arena *value.Arena) value.Value
}

var sqloadTypes = map[string]func(*options) func(*rand.Rand, *value.Arena) value.Value{
	"int_uniform": sqloadUniform, "int_gaussian": sqloadGaussian, "str_histo_prefix_len": sqloadString,
	"float_histo": sqloadFloat, "timestamp_offset": sqloadOffset,
}

// InSqload reports whether sqload has this type.
func (t *Type) InSqload() bool { return sqloadTypes[t.Name] != nil }

// NewSqload is New for one of sqload's types. Its error is an *OptionError.
func NewSqload(kind *Type, record value.Value) (*Sqload, error) {
	o := &options{record: record, owner: kind.Name}
	g := &Sqload{cardinality: math.MaxUint64, draw: sqloadTypes[kind.Name](o)}
	if o.has("cardinality") {
		var err error
		if g.cardinality, err = strconv.ParseUint(strings.TrimSuffix(o.get("cardinality").String(), ".0"), 10, 64); err != nil || g.cardinality == 0 {
			o.fail("cardinality", "cardinality must be from 1 to 2^64 - 1")
		}
	}
	for _, option := range []string{"unique", "null_pct"} {
		if o.has(option) {
			o.fail(option, "random: sqload has no %s", option)
		}
	}
	if o.err != nil {
		return nil, o.err
	}
	return g, nil
}

var sqloadSources = sync.Pool{New: func() any { return rand.New(rand.NewSource(0)) }}

// Value takes the sum of the execution's number from SqloadStream, the salt and the offset.
func (g *Sqload) Value(seed uint64, arena *value.Arena) value.Value {
	r := sqloadSources.Get().(*rand.Rand)
	defer sqloadSources.Put(r)
	r.Seed(int64(seed % g.cardinality))
	return g.draw(r, arena)
}

// SqloadStream gives each execution its number. It cannot seek, so each worker walks a copy of
// its own, and starts again when the index goes back.
type SqloadStream struct {
	source *rand.Rand
	drawn  int64
	last   uint64
}

// At returns the number of the execution at an index.
func (s *SqloadStream) At(loaderID uint64, index int64) uint64 {
	if s.source == nil || index+1 < s.drawn {
		s.source, s.drawn = rand.New(rand.NewSource(int64(loaderID))), 0
	}
	for ; s.drawn <= index; s.drawn++ {
		s.last = s.source.Uint64()
	}
	return s.last
}

func sqloadUniform(o *options) func(*rand.Rand, *value.Arena) value.Value {
	d := buildIntUniform(o)
	return func(r *rand.Rand, _ *value.Arena) value.Value { return d.nth(r.Uint64()%(d.last+1), 0, nil) }
}

func sqloadGaussian(o *options) func(*rand.Rand, *value.Arena) value.Value {
	mean, sd := readGaussian(o)
	return func(r *rand.Rand, _ *value.Arena) value.Value {
		return value.OfInt(int64(float64(r.NormFloat64()*sd) + mean))
	}
}

// sqloadPick adds in 32-bit floats, as sqload does. What a total under 100 leaves goes to the last.
func sqloadPick(r *rand.Rand, shares []float64) int {
	point, total := float32(r.Float32()*100), float32(0)
	for i, share := range shares {
		if total += float32(share); total > point {
			return i
		}
	}
	return len(shares) - 1
}

func sqloadString(o *options) func(*rand.Rand, *value.Arena) value.Value {
	shape := readStringShape(o)
	return func(r *rand.Rand, arena *value.Arena) value.Value {
		prefix := ""
		if shape.hasPrefixes {
			prefix = shape.prefixes[sqloadPick(r, shape.prefixShares)]
		}
		bucket := shape.lengths[sqloadPick(r, shape.lengthShares)]
		length := bucket.min
		if bucket.max > bucket.min {
			length += r.Int63() % (bucket.max - bucket.min)
		}
		text := arena.Bytes(int(length))
		copy(text, prefix)
		for place := len(text) - 1; place >= len(prefix); {
			for word, groups := r.Int63(), 10; groups > 0 && place >= len(prefix); word, groups = word>>6, groups-1 {
				if group := word & 63; group < int64(len(alphanumerics)) {
					text[place] = alphanumerics[group]
					place--
				}
			}
		}
		return value.OfText(text)
	}
}

// sqloadFloat has no values to match: sqload checks this type's options but never draws from it.
func sqloadFloat(o *options) func(*rand.Rand, *value.Arena) value.Value {
	d := buildFloatHistogram(o)
	return func(r *rand.Rand, _ *value.Arena) value.Value { return d.random(Rand(r.Uint64()), nil) }
}

func sqloadOffset(o *options) func(*rand.Rand, *value.Arena) value.Value {
	buildTimestampOffset(o)
	offset, deviation := o.duration("offset"), o.duration("max_deviation")
	return func(r *rand.Rand, _ *value.Arena) value.Value {
		sign := time.Duration(1)
		if r.Float32() < 0.5 {
			sign = -1
		}
		return value.OfDuration(offset + sign*time.Duration(r.Int63())%max(deviation, 1))
	}
}
