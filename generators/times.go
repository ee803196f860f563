package generators

import (
	"regexp"
	"strconv"
	"time"

	"loadstone/spec/value"
)

func instantRange(o *options, name string) (lo, hi int64) {
	micros := func(end value.Value) int64 {
		instant, err := value.Convert(end, value.Time, nil)
		if err != nil || end.IsNull() {
			o.fail(name, "%s takes dates or times written year first, such as 2024-01-31, not %s", name, end)
		}
		return instant.Micros()
	}
	first, second := o.pair(name)
	lo, hi = micros(first), micros(second)
	o.checkOrder(name, lo, hi)
	return lo, hi
}

// buildTimestamp steps by whole seconds, which every server's time column keeps unchanged.
func buildTimestamp(o *options) domain {
	lo, hi := instantRange(o, "range")
	if whole := time.UnixMicro(lo + 999_999).Truncate(time.Second).UnixMicro(); whole <= hi {
		lo = whole
	}
	return steps(lo, hi, 1e6, value.OfMicros)
}

func steps(lo, hi, step int64, wrap func(int64) value.Value) domain {
	d := integerDomain(0, (hi-lo)/step, func(n int64) value.Value { return wrap(lo + n*step) })
	d.lo, d.hi = float64(lo), float64(hi)
	return d
}

var dateStep = regexp.MustCompile(`^([1-9]\d{0,4})? ?(|d|days?|w|weeks?|mo|months?|y|years?)$`)

func buildDate(o *options) domain {
	lo, hi := instantRange(o, "range")
	lo, hi = value.OfDate(lo).Micros(), value.OfDate(hi).Micros()
	match := dateStep.FindStringSubmatch(o.word("step", "day"))
	if match == nil {
		o.fail("step", "step takes a number of days, or a length such as 7d, week, 3 months or year")
		return domain{}
	}
	count, _ := strconv.Atoi(match[1]) // no number means one
	count = max(count, 1)
	switch (match[2] + "d")[0] {
	case 'm':
		return monthSteps(lo, hi, count)
	case 'y':
		return monthSteps(lo, hi, 12*count)
	case 'w':
		count *= 7
	}
	return steps(lo, hi, int64(count)*value.MicrosPerDay, value.OfDate)
}

func monthSteps(lo, hi int64, months int) domain {
	first, last := value.OfDate(lo).Time(), value.OfDate(hi).Time()
	nth := func(n int64) value.Value {
		month := first.Month() + time.Month(int(n)*months)
		daysInMonth := time.Date(first.Year(), month+1, 0, 0, 0, 0, 0, time.UTC).Day()
		return value.OfDate(time.Date(first.Year(), month, min(first.Day(), daysInMonth), 0, 0, 0, 0, time.UTC).UnixMicro())
	}
	count := int64(((last.Year()-first.Year())*12 + int(last.Month()-first.Month())) / months)
	if nth(count).Micros() > hi {
		count--
	}
	d := integerDomain(0, count, nth)
	d.lo, d.hi = float64(lo), float64(hi)
	return d
}

func buildTimestampOffset(o *options) domain {
	offset, deviation := o.duration("offset").Microseconds(), o.duration("max_deviation").Microseconds()
	if deviation < 0 {
		o.fail("max_deviation", "max_deviation cannot be negative")
	}
	reach := max(deviation-1, 0)
	return integerDomain(offset-reach, offset+reach, func(micros int64) value.Value {
		return value.OfDuration(time.Duration(micros) * time.Microsecond)
	})
}
