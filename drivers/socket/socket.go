// Package socket dials connections that make a request and its answer cost as few system calls as
// they can. The kernel is most of a lean client's CPU.
package socket

import (
	"context"
	"net"
	"time"
)

// ConnectTimeout is how long one host gets to accept a connection, unless the user says otherwise.
const ConnectTimeout = 10 * time.Second

// Dial is net.Dial for a Conn.
func Dial(ctx context.Context, network, address string) (*Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return wrap(conn)
}
