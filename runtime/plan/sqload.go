package plan

import (
	"maps"
	"slices"

	"loadstone/generators"
	"loadstone/runtime/eval"
	"loadstone/spec/value"
)

// sqloadSalt is a generator's place among all of them, sorted by name.
func (u *unit) sqloadSalt(name string) uint64 {
	place, _ := slices.BinarySearch(slices.Sorted(maps.Keys(u.generators)), name)
	return uint64(place)
}

// sqloadGenerator compiles a generator under `random: sqload`, where --seed is sqload's loader id.
func (u *unit) sqloadGenerator(c eval.Context, d *definition, salt uint64) eval.Func {
	if !d.kind.InSqload() {
		u.problems.Add(d.pos, "random: sqload cannot seek, so it has no row generator")
		return eval.Invalid().Eval
	}
	c.Note("sqload " + value.OfInt(int64(salt)).String())
	options := u.generatorOptions(c, d, nil)
	if !options.Pure {
		u.problems.Add(d.pos, "under random: sqload, a generator's options must be known before the run")
		return eval.Invalid().Eval
	}
	g, err := generators.NewSqload(d.kind, options.Eval(&eval.Frame{}))
	if err != nil {
		u.reportOption(d, err)
		return eval.Invalid().Eval
	}
	stream, loaderID := u.sqloadStream, u.options.Seed
	return func(f *eval.Frame) value.Value {
		return g.Value(f.Streams[stream].At(loaderID, f.Position)+salt, &f.Arena)
	}
}
