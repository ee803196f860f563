package sqlite

import (
	"encoding/binary"
	"math/bits"

	"modernc.org/libc"
	"modernc.org/libc/sys/types"
)

// scratch is memory outside Go's heap, which is all that the translated C code may be given. It
// starts with two words for out-parameters.
type scratch struct {
	address uintptr
	size    int
}

const outParamBytes = 16

// toC copies text, with a closing zero byte. The copy lasts until the next call.
func (c *conn) toC(text string) uintptr {
	if need := outParamBytes + len(text) + 1; need > c.scratch.size {
		libc.Xfree(c.tls, c.scratch.address)
		c.scratch = scratch{libc.Xmalloc(c.tls, types.Size_t(2*need)), 2 * need}
	}
	address := c.scratch.address + outParamBytes
	memory := libc.GoBytes(address, len(text)+1)
	memory[copy(memory, text)] = 0
	return address
}

// outParam is the address of the first or second out-parameter, valid after toC.
func (c *conn) outParam(n uintptr) uintptr { return c.scratch.address + 8*n }

func (c *conn) outValue(n uintptr) uintptr {
	word := libc.GoBytes(c.outParam(n), 8)
	if bits.UintSize == 32 {
		return uintptr(binary.NativeEndian.Uint32(word))
	}
	return uintptr(binary.NativeEndian.Uint64(word))
}
