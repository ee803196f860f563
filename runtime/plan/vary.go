package plan

import (
	"hash/maphash"

	"loadstone/generators"
	"loadstone/runtime/eval"
	"loadstone/spec"
)

// Vary changes a query's random stream until its params differ from its last execution's, if they
// can. The same query twice in a row would measure a cache.
func (p *Program) Vary(f *eval.Frame) {
	if p.Kind == spec.KindQuery && len(p.Params) > 0 { // inlined, so that transactions pay for no call
		p.redraw(f)
	}
}

func (p *Program) redraw(f *eval.Frame) {
	const attempts = 30
	for range attempts {
		f.Arena.Reset()
		f.Run(p.Params)
		hash, scratch := uint64(1), f.Arena.Bytes(256)
		for _, binding := range p.Params {
			hash = generators.Mix(hash, maphash.Bytes(paramSeed, f.Slots[binding.Slot].AppendJSON(scratch[:0])))
		}
		if p.lastParams.Swap(hash) != hash {
			return
		}
		f.Stream = generators.Mix(f.Stream, 1)
	}
}

var paramSeed = maphash.MakeSeed()
