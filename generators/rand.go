package generators

import (
	"encoding/binary"
	"hash/fnv"
	"math"
	"math/bits"
)

// Rand is a SplitMix64 stream. It is small enough to make one for each value.
type Rand uint64

const golden = 0x9e3779b97f4a7c15

func scramble(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Mix hashes two words into one. Keys, salts and indexes are all combined with it.
func Mix(key, n uint64) uint64 { return scramble(scramble(key+golden) + n*golden) }

// Salt hashes a name.
func Salt(name string) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(name)) // a hash never fails
	return hash.Sum64()
}

// Uint64 returns the next word.
func (r *Rand) Uint64() uint64 {
	*r += golden
	return scramble(uint64(*r))
}

// Float returns a number in [0, 1).
func (r *Rand) Float() float64 { return float64(r.Uint64()>>11) / (1 << 53) }

// UpTo returns a number in [0, last], without bias.
func (r *Rand) UpTo(last uint64) uint64 {
	size := last + 1
	if size == 0 {
		return r.Uint64()
	}
	for {
		high, low := bits.Mul64(r.Uint64(), size)
		if low >= size || low >= -size%size {
			return high
		}
	}
}

// Between returns a number in [lo, hi].
func (r *Rand) Between(lo, hi int64) int64 { return lo + int64(r.UpTo(uint64(hi-lo))) }

// Normal returns a standard normal number.
func (r *Rand) Normal() float64 {
	return math.Sqrt(2*r.Exponential()) * math.Cos(2*math.Pi*r.Float())
}

// Exponential returns an exponential number with a mean of 1.
func (r *Rand) Exponential() float64 { return -math.Log(1 - r.Float()) }

// Permute maps [0, last] onto itself, one to one, in an order that the key picks.
// It is a Feistel network over the bits of last, repeated until the result is in range.
func Permute(n, last, key uint64) uint64 {
	width := max(bits.Len64(last), 2)
	lowWidth := width / 2
	lowMask, highMask := uint64(1)<<lowWidth-1, uint64(1)<<(width-lowWidth)-1
	key = scramble(key + golden)
	for {
		high, low := n>>lowWidth, n&lowMask
		for round := uint64(0); round < 4; round += 2 {
			high = (high + scramble(key+(low<<2|round)*golden)) & highMask
			low = (low + scramble(key+(high<<2|round|1)*golden)) & lowMask
		}
		if n = high<<lowWidth | low; n <= last {
			return n
		}
	}
}

// Alphabet fills text with random characters, two at a time.
type Alphabet struct {
	// pairs has a fixed, round size, so that indexing it needs no bounds check.
	pairs [4096]uint16
	count uint64
}

func newAlphabet(characters string) *Alphabet {
	a := &Alphabet{}
	for _, first := range []byte(characters) {
		for _, second := range []byte(characters) {
			a.pairs[a.count] = uint16(first) | uint16(second)<<8
			a.count++
		}
	}
	return a
}

const alphanumerics = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

// The alphabets of random text.
var (
	Alphanumeric = newAlphabet(alphanumerics)
	Digits       = newAlphabet("0123456789")
)

// Fill overwrites text. Each word of the stream gives eight characters.
func (a *Alphabet) Fill(text []byte, r *Rand) {
	whole := len(text) &^ 7
	if a.fillWords(text[:whole], r); whole < len(text) {
		var tail [8]byte
		a.fillWords(tail[:], r)
		copy(text[whole:], tail[:])
	}
}

func (a *Alphabet) fillWords(text []byte, r *Rand) {
	stream, count, pairs := uint64(*r), a.count, &a.pairs
	for i := 0; i+8 <= len(text); i += 8 {
		stream += golden
		eight := text[i : i+8 : i+8]
		// This mix, from wyrand, is half the work of scramble.
		high, low := bits.Mul64(stream, stream^0xe7037ed1a0b428db)
		first, word := bits.Mul64(high^low, count)
		binary.LittleEndian.PutUint16(eight[0:], pairs[first%4096])
		second, word := bits.Mul64(word, count)
		binary.LittleEndian.PutUint16(eight[2:], pairs[second%4096])
		third, word := bits.Mul64(word, count)
		binary.LittleEndian.PutUint16(eight[4:], pairs[third%4096])
		fourth, _ := bits.Mul64(word, count)
		binary.LittleEndian.PutUint16(eight[6:], pairs[fourth%4096])
	}
	*r = Rand(stream)
}
