package drivertest

import (
	"bytes"
	"context"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// Proxy stands before a real server, to fake the faults of a network.
type Proxy struct {
	// Database is the server's, reached through the proxy and without TLS.
	Database
	// Frozen makes it swallow all traffic.
	Frozen atomic.Bool
	// Cuts is how many more times it is to pass on a request that holds the marker, and then
	// close the connection in place of the answer.
	Cuts   atomic.Int64
	marker []byte
}

// serve handles each connection to a new loopback address until the test ends.
func serve(t testing.TB, handle func(net.Conn)) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Need(t, err)
	var handlers sync.WaitGroup
	t.Cleanup(func() {
		_ = listener.Close()
		handlers.Wait()
	})
	handlers.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			stop := context.AfterFunc(t.Context(), func() { _ = conn.Close() })
			handlers.Go(func() {
				defer stop()
				handle(conn)
				_ = conn.Close()
			})
		}
	})
	return listener.Addr().String()
}

// NewProxy starts a proxy for the length of the test.
func NewProxy(t testing.TB, s *Server, db Database, marker string) *Proxy {
	p := &Proxy{Database: db, marker: []byte(marker)}
	address := serve(t, func(client net.Conn) {
		server, err := net.Dial("tcp", s.Address())
		if err != nil {
			return
		}
		var cutting atomic.Bool
		var answers sync.WaitGroup
		answers.Go(func() { p.relay(server, client, func([]byte) bool { return !cutting.Load() }) })
		p.relay(client, server, func(request []byte) bool {
			if bytes.Contains(request, p.marker) && p.Cuts.Add(-1) >= 0 {
				cutting.Store(true)
			}
			return true
		})
		answers.Wait()
	})
	p.URL = strings.Replace(db.URL, s.Address(), address, 1) + s.proxyOptions
	return p
}

func (p *Proxy) relay(from, to net.Conn, passes func([]byte) bool) {
	defer func() { _, _ = from.Close(), to.Close() }()
	for buffer := make([]byte, 64<<10); ; {
		n, err := from.Read(buffer)
		if err != nil || !passes(buffer[:n]) {
			return
		}
		if !p.Frozen.Load() {
			_, _ = to.Write(buffer[:n]) // the other relay sees a failure
		}
	}
}
