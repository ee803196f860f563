package eval

import (
	"fmt"
	"math"
	"slices"
	"unicode/utf8"

	"loadstone/generators"
	"loadstone/spec"
	"loadstone/spec/sqltext"
	"loadstone/spec/value"
)

// functions holds Loadstone's own, and those of expr's that must be exact or are common in a hot loop.
var functions = map[string]function{
	"uniform": {2, 2, true, uniform},
	"chance":  {1, 1, true, chance},
	"nurand":  {4, 4, true, nonUniform},
	"alnum":   {1, 2, true, randomText(generators.Alphanumeric)},
	"digits":  {1, 2, true, randomText(generators.Digits)},
	"now":     {0, 0, true, func(c call) value.Value { return c.Now() }},
	"permute": {3, 3, false, permute},
	"div":     {2, 2, false, func(c call) value.Value { return c.check(value.Quotient(c.args[0], c.args[1])) }},
	"round":   {1, 2, false, rounding(value.Round)},
	"trunc":   {1, 2, false, rounding(value.Truncate)},
	"floor":   {1, 1, false, toward(-1)},
	"ceil":    {1, 1, false, toward(1)},
	"abs":     {1, 1, false, absolute},
	"sqrt":    {1, 1, false, squareRoot},
	"geomean": {1, many, false, geometricMean},
	"min":     {1, many, false, extreme(-1)},
	"max":     {1, many, false, extreme(1)},
	"format":  {1, many, false, format},
	"ident":   {1, 1, false, identifier},
	"len":     {1, 1, false, length},

	"int":      {1, 1, false, conversion(value.Int)},
	"float":    {1, 1, false, conversion(value.Float)},
	"decimal":  {1, 1, false, conversion(value.Decimal)},
	"string":   {1, 1, false, conversion(value.String)},
	"time":     {1, 1, false, conversion(value.Time)},
	"duration": {1, 1, false, conversion(value.Duration)},
	"toJSON":   {1, 1, false, func(c call) value.Value { return value.OfText(c.args[0].AppendJSON(nil)) }},

	"first":   {1, 1, false, func(c call) value.Value { return itemAt(c.list(0), 0) }},
	"last":    {1, 1, false, func(c call) value.Value { return itemAt(c.list(0), len(c.list(0))-1) }},
	"take":    {2, 2, false, func(c call) value.Value { return sliceOf(c.Frame, c.args[0], 0, max(c.whole(1), 0), c.pos) }},
	"concat":  {1, many, false, concatLists},
	"reverse": {1, 1, false, reversed},
	"sort":    {1, 2, false, sorted},
	"uniq":    {1, 1, false, distinct},
}

func (c call) bounds(lo, hi int) (int64, int64) {
	from, to := c.whole(lo), c.whole(hi)
	if from > to {
		c.fail("the range from %d to %d is empty", from, to)
		return from, from
	}
	return from, to
}

// uniform keeps the places of decimal bounds: uniform(1.00, 9.99) gives cents.
func uniform(c call) value.Value {
	r := c.Rand(c.site)
	if c.args[0].Kind() != value.Decimal && c.args[1].Kind() != value.Decimal {
		return value.OfInt(r.Between(c.bounds(0, 1)))
	}
	scale := max(c.args[0].Scale(), c.args[1].Scale())
	lo, loFits := c.args[0].Unscaled(scale)
	hi, hiFits := c.args[1].Unscaled(scale)
	if !loFits || !hiFits || lo > hi {
		return c.fail("cannot draw from %s to %s", c.args[0], c.args[1])
	}
	return value.OfDecimal(r.Between(lo, hi), scale)
}

func chance(c call) value.Value {
	r, p := c.Rand(c.site), c.args[0].Float()
	if !c.args[0].IsNumber() || p < 0 || p > 1 {
		return c.fail("chance takes a probability from 0 to 1, not %s", c.args[0])
	}
	return value.OfBool(r.Float() < p)
}

func nonUniform(c call) value.Value {
	r, a, shift := c.Rand(c.site), c.whole(0), c.whole(3)
	lo, hi := c.bounds(1, 2)
	if a < 0 || lo < 0 || shift < 0 {
		return c.fail("nurand takes no negative number")
	}
	mixed := uint64(r.Between(0, a)|r.Between(lo, hi)) + uint64(shift)
	return value.OfInt(int64(mixed%(uint64(hi-lo)+1)) + lo)
}

// text lends room for text of a length that the user chose.
func (f *Frame) text(length int64, pos spec.Pos) []byte {
	if length < 0 || length > generators.MaxLength {
		f.Fail(pos, "a text's length must be from 0 to %d, not %d", generators.MaxLength, length)
		length = 0
	}
	return f.Arena.Bytes(int(length))
}

func randomText(alphabet *generators.Alphabet) func(call) value.Value {
	return func(c call) value.Value {
		r := c.Rand(c.site)
		if pattern := c.args[0].Text(); pattern != "" && len(c.args) == 1 {
			return fillPattern(c.Arena.Bytes(len(pattern)), pattern, alphabet, &r)
		}
		text := c.text(r.Between(c.bounds(0, len(c.args)-1)), c.pos)
		alphabet.Fill(text, &r)
		return value.OfText(text)
	}
}

// fillPattern puts a random character in place of each #.
func fillPattern(text []byte, pattern string, alphabet *generators.Alphabet, r *generators.Rand) value.Value {
	alphabet.Fill(text, r)
	for i := range len(pattern) {
		if pattern[i] != '#' {
			text[i] = pattern[i]
		}
	}
	return value.OfText(text)
}

func permute(c call) value.Value {
	i, size := c.whole(0), c.whole(1)
	if i < 0 || i >= size {
		return c.fail("permute(i, n, key) needs i from 0 to n - 1, not %d of %d", i, size)
	}
	key, isNumber := c.args[2].Whole()
	if !isNumber {
		key = int64(generators.Salt(c.args[2].String()))
	}
	return value.OfInt(int64(generators.Permute(uint64(i), uint64(size-1), uint64(key))))
}

func rounding(round func(value.Value, int) (value.Value, error)) func(call) value.Value {
	return func(c call) value.Value {
		var places int64
		if len(c.args) > 1 {
			places = c.whole(1)
		}
		return c.check(round(c.args[0], int(places)))
	}
}

func toward(direction int) func(call) value.Value {
	return func(c call) value.Value {
		whole := c.check(value.Truncate(c.args[0], 0))
		if order, _ := value.Compare(c.args[0], whole); order == direction { // Null does not compare
			return c.check(value.Add(whole, value.OfInt(int64(direction))))
		}
		return whole
	}
}

func absolute(c call) value.Value {
	sign := int64(1)
	if v := c.args[0]; v.Float() < 0 || v.Kind() == value.Duration && v.Duration() < 0 {
		sign = -1
	}
	return c.check(value.Multiply(c.args[0], value.OfInt(sign)))
}

func squareRoot(c call) value.Value {
	if v := c.args[0]; v.IsNull() {
		return v
	} else if !v.IsNumber() || v.Float() < 0 {
		return c.fail("cannot take the square root of %s", v)
	}
	return value.OfFloat(math.Sqrt(c.args[0].Float()))
}

// spread lets a function take either several values or one list of them.
func (c call) spread() []value.Value {
	if len(c.args) == 1 && c.args[0].Kind() == value.List {
		return c.args[0].Items()
	}
	return c.args
}

func geometricMean(c call) value.Value {
	values, logs := c.spread(), 0.0
	if len(values) == 0 || slices.ContainsFunc(values, value.Value.IsNull) {
		return value.Value{}
	}
	for _, v := range values {
		if !v.IsNumber() || v.Float() < 0 {
			return c.fail("geomean takes numbers that are not negative, not %s", v)
		}
		logs += math.Log(v.Float())
	}
	return value.OfFloat(math.Exp(logs / float64(len(values))))
}

func extreme(direction int) func(call) value.Value {
	return func(c call) (best value.Value) {
		for i, v := range c.spread() {
			if v.IsNull() {
				return v
			}
			if order, err := value.Compare(v, best); i == 0 || order == direction {
				best = v
			} else if err != nil {
				return c.fail("%v", err)
			}
		}
		return best
	}
}

// formatted gives each printf verb the Go type that it expects.
type formatted struct {
	v    value.Value
	call *call
}

func (f formatted) Format(state fmt.State, verb rune) {
	var operand any = f.v.String()
	switch isNumber := f.v.IsNumber(); {
	case verb == 'd', isNumber && (verb == 'x' || verb == 'X' || verb == 'o' || verb == 'b' || verb == 'c'):
		operand = f.call.Whole(f.call.pos, f.v)
	case isNumber && (verb == 'f' || verb == 'e' || verb == 'g'):
		operand = f.v.Float()
	case verb != 's' && verb != 'v' && verb != 'q' && verb != 'x':
		f.call.fail("format cannot write %s with %%%c", f.v.Kind(), verb)
	}
	_, _ = fmt.Fprintf(state, fmt.FormatString(state, verb), operand) // it writes to memory
}

func format(c call) value.Value {
	operands := make([]any, len(c.args)-1)
	for i, v := range c.args[1:] {
		operands[i] = formatted{v, &c}
	}
	pattern := c.args[0].Text()
	if verbs := countVerbs(pattern); verbs != len(operands) || !c.args[0].IsText() {
		return c.fail("format has %d %% verb(s) for %d value(s)", verbs, len(operands))
	}
	return value.OfText(fmt.Appendf(c.Arena.Bytes(64)[:0], pattern, operands...))
}

func countVerbs(pattern string) (verbs int) {
	for i := 0; i < len(pattern); i++ {
		if pattern[i] == '%' {
			if i++; i == len(pattern) || pattern[i] != '%' {
				verbs++
			}
		}
	}
	return verbs
}

func identifier(c call) value.Value {
	if name := c.args[0].Text(); sqltext.IsPlainName(name) {
		return value.OfIdentifier(name)
	}
	return c.fail("%.60q is not an identifier: it may hold letters, digits, _ and dots", c.args[0].String())
}

func length(c call) value.Value {
	switch v := c.args[0]; v.Kind() {
	case value.Null:
		return v
	case value.String, value.Identifier:
		return value.OfInt(int64(utf8.RuneCountInString(v.Text())))
	case value.Bytes, value.List, value.Record:
		return value.OfInt(int64(len(v.Text()) + len(v.Items())))
	}
	return c.fail("%s has no length", c.args[0].Kind())
}

func conversion(kind value.Kind) func(call) value.Value {
	return func(c call) value.Value { return c.check(value.Convert(c.args[0], kind, &c.Arena)) }
}
