package value

import (
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"
)

func number(t *testing.T, text string) Value {
	t.Helper()
	v, ok := ParseNumber(text)
	if !ok {
		t.Fatalf("%q is not a number", text)
	}
	return v
}

func randomExact(r *rand.Rand) Value {
	n := r.Int64() >> r.IntN(64) * int64(1-2*r.IntN(2))
	switch r.IntN(8) {
	case 0:
		return OfInt([]int64{math.MinInt64, math.MaxInt64, -1, 0, 1}[r.IntN(5)])
	case 1, 2, 3:
		return OfInt(n)
	case 4:
		wide, _ := ParseDecimal(OfInt(n).String() + ".12345678901234567891")
		return wide
	}
	return OfDecimal(n, r.IntN(MaxScale+1))
}

// Exact arithmetic agrees with rationals, or reports an overflow of two integers.
func TestArithmeticIsExact(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	operations := []struct {
		name  string
		ours  func(a, b Value) (Value, error)
		exact func(z, a, b *big.Rat) *big.Rat
	}{{"+", Add, (*big.Rat).Add}, {"-", Subtract, (*big.Rat).Sub}, {"*", Multiply, (*big.Rat).Mul}, {"/", Divide, (*big.Rat).Quo}}
	for range 20_000 {
		a, b := randomExact(r), randomExact(r)
		if order, err := Compare(a, b); err != nil || order != a.rational().Cmp(b.rational()) {
			t.Fatalf("Compare(%s, %s) = %d, %v", a, b, order, err)
		}
		if again := number(t, a.String()); !Equal(a, again) {
			t.Fatalf("%s reads back as %s", a, again)
		}
		for _, op := range operations {
			got, err := op.ours(a, b)
			if errors.Is(err, ErrDivisionByZero) && b.Float() == 0 || got.Kind() == Float && op.name == "/" {
				continue
			}
			want := op.exact(new(big.Rat), a.rational(), b.rational())
			if errors.Is(err, ErrOverflow) && !want.Num().IsInt64() {
				continue
			}
			if err != nil || got.rational().Cmp(want) != 0 {
				t.Fatalf("%s %s %s = %s, %v; want %s", a, op.name, b, got, err, want.FloatString(40))
			}
		}
	}
}

func TestRounding(t *testing.T) {
	for _, c := range []struct {
		text               string
		places             int
		rounded, truncated string
	}{
		{"2.5", 0, "3", "2"}, {"-2.5", 0, "-3", "-2"}, {"1.005", 2, "1.01", "1.00"}, {"7", 2, "7.00", "7.00"},
		{"-0.004", 2, "0.00", "0.00"}, {"1.005e0", 2, "1.01", "1.00"},
		{"123456789012345678901.999", 2, "123456789012345678902.00", "123456789012345678901.99"},
	} {
		rounded, _ := Round(number(t, c.text), c.places)
		truncated, _ := Truncate(number(t, c.text), c.places)
		if rounded.String() != c.rounded || truncated.String() != c.truncated {
			t.Errorf("%s to %d places: %s and %s, want %s and %s", c.text, c.places, rounded, truncated, c.rounded, c.truncated)
		}
	}
}

func TestTimesAreReadAsPeopleAndServersWriteThem(t *testing.T) {
	for text, want := range map[string]string{
		"2024-02-29": "2024-02-29", "2024-2-9": "2024-02-09", "2024-02-29T10:00:00Z": "2024-02-29 10:00:00",
		"2024-02-29 10:00:00.25+02": "2024-02-29 08:00:00.250000", "2024-02-29 10:00": "2024-02-29 10:00:00",
		"1969-12-31 23:59:59.000001": "1969-12-31 23:59:59.000001", "2024-01-01 00:30:00+05:30": "2023-12-31 19:00:00",
		"2023-02-29": "", "01/02/2024": "",
	} {
		if got, ok := ParseTime(text); ok != (want != "") || ok && got.String() != want {
			t.Errorf("%s: got %s, %t; want %q", text, got, ok, want)
		}
	}
}

func TestConvert(t *testing.T) {
	for _, c := range []struct {
		from Value
		to   Kind
		want string
	}{
		{OfString(" 9007199254740993 "), Int, "9007199254740993"}, {OfDecimal(-159, 2), Int, "-1"}, {OfString("Yes"), Bool, "true"},
		{OfInt(0), Bool, "false"}, {OfDecimal(150, 2), String, "1.50"}, {OfFloat(0.1), Decimal, "0.1"}, {Value{}, Int, "null"},
		{OfString("1d12h"), Duration, "36h0m0s"}, {OfString("abc"), Int, "cannot read"}, {OfFloat(1e30), Int, "cannot read"},
	} {
		got, err := Convert(c.from, c.to, &Arena{})
		if err == nil && got.String() != c.want || err != nil && !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("%s as %s: %s, %v; want %s", c.from, c.to, got, err, c.want)
		}
	}
}

func TestCloneOutlivesItsArena(t *testing.T) {
	var arena Arena
	items := arena.Values(1)
	items[0] = OfText(arena.Copy([]byte("a\"b")))
	clone := arena.Record([]string{"k"}, []Value{OfList(items)}).Clone()
	arena.Reset()
	arena.Copy([]byte("xxx"))
	if got := clone.String(); got != `{"k":["a\"b"]}` {
		t.Errorf("got %s", got)
	}
}
