package value

import (
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"strings"
)

// MaxScale is the most digits after the point that OfDecimal takes.
const MaxScale = 18

var powersOfTen = func() (p [MaxScale + 1]int64) {
	p[0] = 1
	for i := 1; i < len(p); i++ {
		p[i] = p[i-1] * 10
	}
	return p
}()

// OfDecimal returns unscaled / 10^scale, for a scale from 0 to MaxScale.
func OfDecimal(unscaled int64, scale int) Value {
	return Value{kind: Decimal, word: unscaled, scale: uint8(scale)}
}

// ParseDecimal reads a sign, digits and an optional point. A number too wide for 64 bits stays
// exact as a copy of its text.
func ParseDecimal(text string) (Value, bool) {
	digits := strings.TrimLeft(text, "+-")
	whole, fraction, _ := strings.Cut(digits, ".")
	if len(text)-len(digits) > 1 || whole+fraction == "" || !allDigits(whole) || !allDigits(fraction) {
		return Value{}, false
	}
	if len(strings.TrimLeft(whole, "0"))+len(fraction) > MaxScale {
		wide := OfString(strings.Clone(strings.TrimPrefix(text, "+")))
		wide.kind = Decimal
		return wide, true
	}
	var unscaled int64
	for i := range len(digits) {
		if digits[i] != '.' {
			unscaled = unscaled*10 + int64(digits[i]-'0')
		}
	}
	if text[0] == '-' {
		unscaled = -unscaled
	}
	return OfDecimal(unscaled, len(fraction)), true
}

func allDigits(s string) bool {
	for i := range len(s) {
		if s[i] < '0' || s[i] > '9' {
			return false
		}
	}
	return true
}

// isNarrow reports whether v is an exact number held in word and scale.
func (v Value) isNarrow() bool { return v.kind == Int || v.kind == Decimal && v.data == nil }

// Scale returns the digits after the point of an Int or Decimal.
func (v Value) Scale() int {
	if v.kind == Decimal && v.data != nil {
		_, fraction, _ := strings.Cut(v.chars(), ".")
		return len(fraction)
	}
	return int(v.scale)
}

// Unscaled returns v × 10^scale, if v is an exact number and that is a 64-bit integer.
func (v Value) Unscaled(scale int) (int64, bool) {
	switch {
	case scale > MaxScale || v.kind != Int && v.kind != Decimal:
		return 0, false
	case !v.isNarrow():
		r := v.rational()
		r.Mul(r, big.NewRat(powersOfTen[scale], 1))
		return r.Num().Int64(), r.IsInt() && r.Num().IsInt64()
	case scale >= int(v.scale):
		return multiplyInts(v.word, powersOfTen[scale-int(v.scale)])
	}
	unit := powersOfTen[int(v.scale)-scale]
	return v.word / unit, v.word%unit == 0
}

// Whole returns v if it is a number with no fraction that fits 64 bits.
func (v Value) Whole() (int64, bool) {
	switch v.kind {
	case Int:
		return v.word, true
	case Float:
		f := v.Float()
		return int64(f), f == math.Trunc(f) && math.Abs(f) < 1<<63
	}
	return v.Unscaled(0)
}

// Float returns the float nearest to a number.
func (v Value) Float() float64 {
	switch {
	case v.kind == Float:
		return math.Float64frombits(uint64(v.word))
	case v.kind == Int:
		return float64(v.word)
	case v.kind != Decimal:
		return 0
	case v.isNarrow() && magnitude(v.word) < 1<<53:
		return float64(v.word) / float64(powersOfTen[v.scale])
	}
	f, _ := v.rational().Float64()
	return f
}

func (v Value) rational() *big.Rat {
	if v.isNarrow() {
		return big.NewRat(v.word, powersOfTen[v.scale])
	}
	r, _ := new(big.Rat).SetString(v.chars())
	return r
}

// ofRational rounds half away from zero.
func ofRational(r *big.Rat, scale int) Value {
	v, _ := ParseDecimal(r.FloatString(scale))
	return v
}

func magnitude(n int64) uint64 {
	if n < 0 {
		return -uint64(n)
	}
	return uint64(n)
}

func multiplyInts(a, b int64) (int64, bool) {
	high, low := bits.Mul64(magnitude(a), magnitude(b))
	fits := low <= math.MaxInt64 || low == 1<<63 && (a < 0) != (b < 0)
	return a * b, high == 0 && fits
}

func appendDecimal(dst []byte, v Value) []byte {
	if !v.isNarrow() {
		return append(dst, v.chars()...)
	}
	if v.word < 0 {
		dst = append(dst, '-')
	}
	unit, size := uint64(powersOfTen[v.scale]), magnitude(v.word)
	dst = strconv.AppendUint(dst, size/unit, 10)
	if v.scale == 0 {
		return dst
	}
	// Adding the unit keeps the fraction's leading zeros; the point replaces its 1.
	point := len(dst)
	dst = strconv.AppendUint(dst, size%unit+unit, 10)
	dst[point] = '.'
	return dst
}
