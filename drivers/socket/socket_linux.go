package socket

import (
	"io"
	"net"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Conn is a net.Conn for a protocol of requests and answers.
//
// The net package follows every write with a read, which over a network finds nothing yet. Conn
// holds the request back until Read has armed the poller, so it can wait at once without missing
// the answer. Its calls never block, so it also skips telling the scheduler about them.
type Conn struct {
	net.Conn
	raw       syscall.RawConn
	step      func(fd uintptr) bool
	expecting bool
	request   []byte
	into      []byte
	received  int
	errno     syscall.Errno
	// streak counts the answers in a row that were there at once, and misses those that were not.
	streak, misses uint
}

// largestHeld bounds the request that is worth copying.
const largestHeld = 16 << 10

func wrap(conn net.Conn) (*Conn, error) {
	raw, err := conn.(syscall.Conn).SyscallConn()
	c := &Conn{Conn: conn, raw: raw}
	c.step = c.sendOrReceive
	return c, err
}

// ExpectAnswer promises that nothing is waiting to be read, and that the next Write is a request
// whose answer the same goroutine will Read next.
func (c *Conn) ExpectAnswer() { c.expecting = true }

func (c *Conn) Write(p []byte) (int, error) {
	if c.expecting {
		if c.expecting = false; len(p) <= largestHeld && len(c.request) == 0 {
			c.request = append(c.request, p...)
			return len(p), nil
		}
	}
	if err := c.sendHeld(); err != nil {
		return 0, err
	}
	return c.Conn.Write(p)
}

func (c *Conn) sendHeld() error {
	if len(c.request) == 0 {
		return nil
	}
	_, err := c.Conn.Write(c.request)
	c.request = c.request[:0]
	return err
}

func (c *Conn) Read(p []byte) (int, error) {
	c.into = p
	err := c.raw.Read(c.step)
	switch {
	case err != nil:
		return 0, err
	case len(c.request) > 0:
		// The kernel did not take it all, so finish the ordinary way.
		if err := c.sendHeld(); err != nil {
			return 0, err
		}
		return c.Read(p)
	case c.errno != 0:
		return 0, c.errno
	case c.received == 0 && len(p) > 0:
		return 0, io.EOF
	}
	return c.received, nil
}

// sendOrReceive returns false to wait until the socket is readable.
func (c *Conn) sendOrReceive(fd uintptr) bool {
	if len(c.request) > 0 {
		sent, errno := transfer(unix.SYS_SENDTO, fd, c.request, unix.MSG_NOSIGNAL)
		if errno == 0 {
			c.request = c.request[:copy(c.request, c.request[sent:])]
		}
		return len(c.request) > 0 || c.receiveAtOnce(fd)
	}
	return c.receive(fd)
}

func (c *Conn) receive(fd uintptr) bool {
	c.received, c.errno = transfer(unix.SYS_RECVFROM, fd, c.into, 0)
	return c.errno != unix.EAGAIN
}

const (
	// longestStreak keeps a worker whose answers are always ready from starving the others.
	longestStreak = 32
	// After patientMisses in a row, only one request in probeEvery looks for an instant answer.
	patientMisses, probeEvery = 64, 8
)

// receiveAtOnce looks for the answer straight after the request, where that has been paying off.
// A server on the same machine often takes over the core and answers before the send returns.
func (c *Conn) receiveAtOnce(fd uintptr) bool {
	switch {
	case c.streak == longestStreak:
	case (c.misses < patientMisses || c.misses%probeEvery == 0) && c.receive(fd):
		c.streak, c.misses = c.streak+1, 0
		return true
	default:
		c.misses++
	}
	c.streak = 0
	return false
}

func transfer(call, fd uintptr, data []byte, flags uintptr) (int, syscall.Errno) {
	n, _, errno := syscall.RawSyscall6(call, fd, uintptr(unsafe.Pointer(unsafe.SliceData(data))), uintptr(len(data)), flags, 0, 0)
	return int(n), errno
}
