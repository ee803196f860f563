package value

import "unsafe"

// Arena lends memory to the values of one execution or row. It belongs to one goroutine.
// The zero Arena is ready to use, and stops allocating once it has grown to fit the work.
type Arena struct {
	bytes   slab[byte]
	values  slab[Value]
	records slab[Fields]
}

// Reset takes back everything that was lent.
func (a *Arena) Reset() {
	a.bytes.used, a.values.used, a.records.used = 0, 0, 0
}

// Size is about how many bytes the arena holds.
func (a *Arena) Size() int {
	return len(a.bytes.block) + len(a.values.block)*int(unsafe.Sizeof(Value{})) + len(a.records.block)*int(unsafe.Sizeof(Fields{}))
}

// Bytes lends n bytes of undefined content.
func (a *Arena) Bytes(n int) []byte { return a.bytes.take(n) }

// Values lends n values of undefined content.
func (a *Arena) Values(n int) []Value { return a.values.take(n) }

// Copy lends a copy of b.
func (a *Arena) Copy(b []byte) []byte {
	lent := a.bytes.take(len(b))
	copy(lent, b)
	return lent
}

// Record returns a record that borrows names and values.
func (a *Arena) Record(names []string, values []Value) Value {
	fields := &a.records.take(1)[0]
	*fields = Fields{Names: names, Values: values}
	return OfRecord(fields)
}

type slab[T any] struct {
	block []T
	used  int
}

func (s *slab[T]) take(n int) []T {
	if n > len(s.block)-s.used {
		// Values lent so far keep the old block alive.
		s.block, s.used = make([]T, 2*len(s.block)+n), 0
	}
	s.used += n
	return s.block[s.used-n : s.used : s.used]
}
