package generators

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"time"

	"loadstone/spec/value"
)

// MaxLength is the most bytes in one generated value.
const MaxLength = 64 << 20

// A tag spells a number in one letter case, so that text stays distinct under any collation.
const (
	tagDigits   = "0123456789abcdefghijklmnopqrstuvwxyz"
	maxTagWidth = 12 // 36^12 fits 63 bits
)

func writeTag(tag []byte, n uint64) {
	for i := range tag {
		tag[i], n = tagDigits[n%36], n/36
	}
}

func lastTag(width int64) uint64 {
	size := uint64(1)
	for range width {
		size *= 36
	}
	return size - 1
}

// stringShape is the options of str_histo_prefix_len.
type stringShape struct {
	lengths                    []lengthBucket
	prefixes                   []string
	lengthShares, prefixShares []float64
	hasPrefixes                bool
	// room is the fewest random characters that a value has.
	room int64
}

// lengthBucket excludes max, unless that is also min.
type lengthBucket struct{ min, max int64 }

func readStringShape(o *options) stringShape {
	o.require("len")
	buckets := o.records("len", "min", "max", "pct")
	s := stringShape{lengthShares: percentages(o, "len", buckets), prefixes: []string{""}, prefixShares: []float64{1}}
	shortest := int64(MaxLength)
	for _, bucket := range buckets {
		lo := bucket.integerIn("min", 0, 0, MaxLength)
		s.lengths, shortest = append(s.lengths, lengthBucket{lo, bucket.integerIn("max", 0, lo, MaxLength)}), min(shortest, lo)
	}
	s.room = shortest
	if entries := o.records("prefix", "str", "pct"); len(entries) > 0 {
		s.prefixes, s.prefixShares, s.hasPrefixes = nil, percentages(o, "prefix", entries), true
		for _, entry := range entries {
			prefix := string(entry.require("str").Append(nil))
			s.prefixes, s.room = append(s.prefixes, prefix), min(s.room, shortest-int64(len(prefix)))
		}
	}
	if s.room < 0 {
		o.fail("prefix", "a length includes the prefix, so no prefix may be longer than %d bytes", shortest)
	}
	return s
}

func buildHistogramString(o *options) domain {
	shape := readStringShape(o)
	prefixWeights, lengthWeights := NewWeights(shape.prefixShares), NewWeights(shape.lengthShares)
	text := func(r Rand, arena *value.Arena) []byte {
		prefix, length := shape.prefixes[prefixWeights.Pick(&r)], shape.lengths[lengthWeights.Pick(&r)]
		text := arena.Bytes(int(r.Between(length.min, max(length.max-1, length.min))))
		Alphanumeric.Fill(text[copy(text, prefix):], &r)
		return text
	}
	tagWidth := min(shape.room, maxTagWidth)
	return domain{
		random: func(r Rand, arena *value.Arena) value.Value { return value.OfText(text(r, arena)) },
		last:   lastTag(tagWidth),
		nth: func(n uint64, r Rand, arena *value.Arena) value.Value {
			tagged := text(r, arena)
			writeTag(tagged[len(tagged)-int(tagWidth):], n)
			return value.OfText(tagged)
		},
	}
}

func fillBytes(data []byte, r *Rand) {
	for ; len(data) >= 8; data = data[8:] {
		binary.LittleEndian.PutUint64(data, r.Uint64())
	}
	var tail [8]byte
	binary.LittleEndian.PutUint64(tail[:], r.Uint64())
	copy(data, tail[:])
}

func buildBytes(o *options) domain {
	first := o.require("len")
	second := first
	if first.Kind() == value.List {
		first, second = o.pair("len")
	}
	lo, hi := o.whole("len", first), o.whole("len", second)
	if o.checkOrder("len", lo, hi); lo < 0 || hi > MaxLength {
		o.fail("len", "len must be from 0 to %d", MaxLength)
		return domain{}
	}
	randomShare := 1 - o.numberIn("compressibility", 0, 0, 1)
	data := func(r Rand, arena *value.Arena) []byte {
		// Each block ends in zeros, so that a page of a long value compresses as the whole does.
		const blockSize = 4096
		data := arena.Bytes(int(r.Between(lo, hi)))
		for rest := data; len(rest) > 0; rest = rest[min(blockSize, len(rest)):] {
			block := rest[:min(blockSize, len(rest))]
			random := int(math.Ceil(randomShare * float64(len(block))))
			fillBytes(block[:random], &r)
			clear(block[random:])
		}
		return data
	}
	tagWidth := min(lo, 8)
	return domain{
		random: func(r Rand, arena *value.Arena) value.Value { return value.OfBytes(data(r, arena)) },
		last:   uint64(1)<<(8*tagWidth) - 1,
		nth: func(n uint64, r Rand, arena *value.Arena) value.Value {
			tagged := data(r, arena)
			for i := range tagWidth {
				tagged[i] = byte(n >> (8 * i))
			}
			return value.OfBytes(tagged)
		},
	}
}

// uuidEpoch is the time, in milliseconds, of the version 7 UUID at index 0: 2020-01-01.
const uuidEpoch = 1_577_836_800_000

func buildUUID(o *options) domain {
	switch o.integer("version", 4) {
	case 4:
		return domain{last: 1<<62 - 1, nth: func(n uint64, r Rand, arena *value.Arena) value.Value {
			return formatUUID(4, r.Uint64(), n, arena)
		}}
	case 7:
		at := func(millis int64, r Rand, arena *value.Arena) value.Value {
			return formatUUID(7, uint64(millis)<<16|r.Uint64()>>48, r.Uint64(), arena)
		}
		ordered := func(index int64, r Rand, arena *value.Arena) (value.Value, error) {
			return at(uuidEpoch+index, r, arena), nil
		}
		return domain{
			ordered: ordered, last: math.MaxInt64,
			nth:   func(n uint64, r Rand, arena *value.Arena) value.Value { return at(uuidEpoch+int64(n), r, arena) },
			fresh: func(r Rand, arena *value.Arena) value.Value { return at(time.Now().UnixMilli(), r, arena) },
		}
	}
	o.fail("version", "version must be 4 or 7")
	return domain{}
}

func formatUUID(version, high, low uint64, arena *value.Arena) value.Value {
	var raw [16]byte
	binary.BigEndian.PutUint64(raw[:], high&^0xf000|version<<12)
	binary.BigEndian.PutUint64(raw[8:], low&(1<<62-1)|1<<63)
	text := hex.AppendEncode(arena.Bytes(36)[:0], raw[:4])
	for _, group := range [...][]byte{raw[4:6], raw[6:8], raw[8:10], raw[10:]} {
		text = hex.AppendEncode(append(text, '-'), group)
	}
	return value.OfText(text)
}
