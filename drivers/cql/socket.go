package cql

import (
	"context"
	"net"
	"runtime"
	"sync"
	"time"
)

// dialer makes connections that send requests which are ready together in one system call. The
// library's own coalescing does that by making each request wait on a timer.
type dialer struct{ net.Dialer }

func (d *dialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := d.Dialer.DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	c := &gatheringConn{Conn: conn}
	c.changed.L = &c.mu
	go c.send()
	return c, nil
}

type gatheringConn struct {
	net.Conn
	mu      sync.Mutex
	changed sync.Cond
	waiting []byte
	err     error
}

const (
	// mostWaiting makes writers wait for a node that has stopped reading.
	mostWaiting  = 1 << 20
	writeTimeout = 30 * time.Second
)

// Write returns before the bytes are sent. If sending fails, the connection is closed, which the
// library's reader notices.
func (c *gatheringConn) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(c.waiting) > mostWaiting && c.err == nil {
		c.changed.Wait()
	}
	if c.err != nil {
		return 0, c.err
	}
	c.waiting = append(c.waiting, p...)
	c.changed.Broadcast()
	return len(p), nil
}

// SetWriteDeadline does nothing, since send keeps its own.
func (c *gatheringConn) SetWriteDeadline(time.Time) error { return nil }

func (c *gatheringConn) send() {
	var sending []byte
	for c.await() {
		runtime.Gosched() // workers that are ready to run add their requests first
		c.mu.Lock()
		sending, c.waiting = c.waiting, sending[:0]
		c.changed.Broadcast()
		c.mu.Unlock()
		_ = c.Conn.SetWriteDeadline(time.Now().Add(writeTimeout)) // the write fails too, if this does
		if _, err := c.Conn.Write(sending); err != nil {
			_ = c.Close()
		}
	}
}

func (c *gatheringConn) await() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(c.waiting) == 0 && c.err == nil {
		c.changed.Wait()
	}
	return c.err == nil
}

func (c *gatheringConn) Close() error {
	c.mu.Lock()
	c.err = net.ErrClosed
	c.changed.Broadcast()
	c.mu.Unlock()
	return c.Conn.Close()
}
