package value

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"
)

// Errors of arithmetic.
var (
	ErrOverflow       = errors.New("integer overflow: the result does not fit 64 bits")
	ErrDivisionByZero = errors.New("division by zero")
)

// maxExactScale bounds the digits that repeated multiplication can pile up.
const maxExactScale = 1000

// mismatch gives Null when an operand is Null, as SQL does, and otherwise says what is wrong.
func mismatch(verb string, a, b Value) (Value, error) {
	if a.kind == Null || b.kind == Null {
		return Value{}, nil
	}
	return Value{}, fmt.Errorf("cannot %s %s and %s", verb, a.kind, b.kind)
}

func checked(kind Kind, n int64, fits bool) (Value, error) {
	if !fits {
		return Value{}, ErrOverflow
	}
	return Value{kind: kind, word: n}, nil
}

func addInts(a, b int64, sign int64) (int64, bool) {
	if sign < 0 {
		return a - b, (a-b < a) == (b > 0)
	}
	return a + b, (a+b > a) == (b > 0)
}

// Add adds numbers, durations, or a duration to a time.
func Add(a, b Value) (Value, error) {
	if a.kind == Duration && b.IsInstant() {
		a, b = b, a
	}
	return addSigned("add", a, b, 1)
}

// Subtract subtracts numbers, durations, times, or a duration from a time.
func Subtract(a, b Value) (Value, error) {
	if a.IsInstant() && b.IsInstant() {
		nanos, fits := multiplyInts(a.word-b.word, 1000)
		return checked(Duration, nanos, fits)
	}
	return addSigned("subtract", a, b, -1)
}

func addSigned(verb string, a, b Value, sign int64) (Value, error) {
	switch {
	case a.kind == b.kind && (a.kind == Int || a.kind == Duration):
		sum, fits := addInts(a.word, b.word, sign)
		return checked(a.kind, sum, fits)
	case a.IsInstant() && b.kind == Duration:
		shift, kind := b.word/1000, a.kind
		if shift%MicrosPerDay != 0 {
			kind = Time
		}
		sum, fits := addInts(a.word, shift, sign)
		return checked(kind, sum, fits)
	case !a.IsNumber() || !b.IsNumber():
		return mismatch(verb, a, b)
	case a.kind == Float || b.kind == Float:
		return OfFloat(a.Float() + float64(sign)*b.Float()), nil
	}
	if x, y, scale, ok := align(a, b); ok {
		if sum, fits := addInts(x, y, sign); fits {
			return OfDecimal(sum, scale), nil
		}
	}
	r := b.rational()
	r.Mul(r, big.NewRat(sign, 1))
	return ofRational(r.Add(r, a.rational()), max(a.Scale(), b.Scale())), nil
}

// align brings two exact numbers to one scale, if 64 bits hold them.
func align(a, b Value) (x, y int64, scale int, ok bool) {
	scale = max(a.Scale(), b.Scale())
	x, xFits := a.Unscaled(scale)
	y, yFits := b.Unscaled(scale)
	return x, y, scale, xFits && yFits
}

// Multiply multiplies numbers, or a duration by a number.
func Multiply(a, b Value) (Value, error) {
	switch {
	case a.kind == Int && b.kind == Int:
		product, fits := multiplyInts(a.word, b.word)
		return checked(Int, product, fits)
	case a.kind == Duration && b.IsNumber():
		return scaleDuration(Multiply(OfInt(a.word), b))
	case b.kind == Duration && a.IsNumber():
		return Multiply(b, a)
	case !a.IsNumber() || !b.IsNumber():
		return mismatch("multiply", a, b)
	case a.kind == Float || b.kind == Float:
		return OfFloat(a.Float() * b.Float()), nil
	}
	scale := a.Scale() + b.Scale()
	if product, fits := multiplyInts(a.word, b.word); fits && a.isNarrow() && b.isNarrow() && scale <= MaxScale {
		return OfDecimal(product, scale), nil
	}
	r := a.rational()
	if r.Mul(r, b.rational()); scale > maxExactScale || r.Num().BitLen() > 8*maxExactScale {
		return Value{}, fmt.Errorf("a decimal grew past %d digits; round it", maxExactScale)
	}
	return ofRational(r, scale), nil
}

func scaleDuration(nanos Value, err error) (Value, error) {
	if err == nil {
		nanos, err = Round(nanos, 0)
	}
	return OfDuration(time.Duration(nanos.word)), err
}

// Divide is exact when the quotient ends within 18 digits, and gives a Float otherwise.
func Divide(a, b Value) (Value, error) {
	switch {
	case a.kind == Duration && b.kind == Duration:
		return Divide(OfInt(a.word), OfInt(b.word))
	case a.kind == Duration && b.IsNumber():
		return scaleDuration(Divide(OfInt(a.word), b))
	case !a.IsNumber() || !b.IsNumber():
		return mismatch("divide", a, b)
	case b.Float() == 0:
		return Value{}, ErrDivisionByZero
	}
	x, y, _, ok := align(a, b)
	for scale := 0; ok && scale <= MaxScale; scale++ {
		switch {
		case x%y != 0:
			x, ok = multiplyInts(x, 10)
		case scale == 0:
			return checked(Int, x/y, x != math.MinInt64 || y != -1)
		default:
			return OfDecimal(x/y, scale), nil
		}
	}
	return OfFloat(a.Float() / b.Float()), nil
}

// Quotient divides and drops the fraction.
func Quotient(a, b Value) (Value, error) {
	if x, y, _, ok := align(a, b); ok && y != 0 {
		return checked(Int, x/y, x != math.MinInt64 || y != -1)
	}
	exact, err := Divide(a, b)
	if err != nil {
		return exact, err
	}
	return Truncate(exact, 0)
}

// Remainder is what Quotient leaves, with the sign of a.
func Remainder(a, b Value) (Value, error) {
	if a.kind == Int && b.kind == Int && b.word != 0 {
		return OfInt(a.word % b.word), nil
	}
	times, err := Quotient(a, b)
	if err == nil {
		times, err = Multiply(times, b)
	}
	if err != nil {
		return times, err
	}
	return Subtract(a, times)
}

// Power is exact for an exact base and a small whole exponent.
func Power(a, b Value) (Value, error) {
	if !a.IsNumber() || !b.IsNumber() {
		return mismatch("take the power of", a, b)
	}
	if a.kind == Float || b.kind != Int || b.word < 0 || b.word > maxExactScale {
		return OfFloat(math.Pow(a.Float(), b.Float())), nil
	}
	product := OfInt(1)
	for range b.word {
		var err error
		if product, err = Multiply(product, a); err != nil {
			return product, err
		}
	}
	return product, nil
}

// Round rounds half away from zero. It gives an Int for 0 places, and otherwise a Decimal.
func Round(v Value, places int) (Value, error) { return rescale(v, places, true) }

// Truncate is Round toward zero.
func Truncate(v Value, places int) (Value, error) { return rescale(v, places, false) }

func rescale(v Value, places int, nearest bool) (Value, error) {
	switch {
	case v.kind == Null:
		return v, nil
	case !v.IsNumber():
		return Value{}, fmt.Errorf("cannot round %s", v.kind)
	case places < 0 || places > MaxScale:
		return Value{}, fmt.Errorf("cannot round to %d places: give 0 to %d", places, MaxScale)
	case v.kind == Float:
		var digits [32]byte
		exact, ok := ParseDecimal(OfText(strconv.AppendFloat(digits[:0], v.Float(), 'f', -1, 64)).Text())
		if !ok {
			return Value{}, fmt.Errorf("cannot round %s", v)
		}
		v = exact
	}
	if v.isNarrow() && int(v.scale) > places {
		unit := powersOfTen[int(v.scale)-places]
		kept, dropped := v.word/unit, v.word%unit
		if nearest {
			kept += 2 * dropped / unit
		}
		v = OfDecimal(kept, places)
	} else if unscaled, fits := v.Unscaled(places); fits {
		v = OfDecimal(unscaled, places)
	} else {
		r := v.rational()
		if unit := big.NewInt(powersOfTen[places]); !nearest {
			scaled := new(big.Int).Mul(r.Num(), unit)
			r.SetFrac(scaled.Quo(scaled, r.Denom()), unit)
		}
		v = ofRational(r, places)
	}
	if places > 0 {
		return v, nil
	}
	whole, fits := v.Unscaled(0)
	return checked(Int, whole, fits)
}
