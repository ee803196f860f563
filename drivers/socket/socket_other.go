//go:build !linux

package socket

import "net"

// Conn is a plain connection on this system.
type Conn struct{ net.Conn }

func wrap(conn net.Conn) (*Conn, error) { return &Conn{conn}, nil }

// ExpectAnswer does nothing on this system.
func (c *Conn) ExpectAnswer() {}
