package gate

import (
	"container/list"
	"context"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"
)

// NewServer returns an HTTP server with every wait bounded, that keeps at most
// maxConns connections.
func NewServer(h http.Handler, maxConns int, log *slog.Logger) *http.Server {
	conns := &connections{max: maxConns, open: map[net.Conn]*list.Element{}}
	// HTTP/1 only: one request a connection makes maxConns bound requests too.
	var protocols http.Protocols
	protocols.SetHTTP1(true)
	return &http.Server{
		Handler:        h,
		Protocols:      &protocols,
		ReadTimeout:    readTimeout,  // for headers and body together
		WriteTimeout:   writeTimeout, // the handler renews it for each write
		IdleTimeout:    2 * time.Minute,
		MaxHeaderBytes: 32 << 10,
		ConnState:      conns.track,
		ConnContext:    conns.context,
		ErrorLog:       slog.NewLogLogger(log.Handler(), slog.LevelDebug), // strangers can cause these
	}
}

// connections makes room for a new connection by closing the one that has been
// quiet longest. Only one whose whole request has arrived from a signed-in caller
// is safe from that, so idle and stalled ones cannot lock anybody out.
type connections struct {
	max int

	mu      sync.Mutex
	open    map[net.Conn]*list.Element // the element in exposed, or nil if it is safe
	exposed list.List
}

func (c *connections) track(conn net.Conn, state http.ConnState) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch el, known := c.open[conn]; {
	case state == http.StateClosed, state == http.StateHijacked:
		c.forget(conn)
	case el != nil:
		c.exposed.MoveToBack(el)
	case known, state == http.StateNew:
		c.open[conn] = c.exposed.PushBack(conn)
	}
	if len(c.open) > c.max {
		oldest := c.exposed.Front().Value.(net.Conn) // conn itself, if all others are safe
		c.forget(oldest)
		go oldest.Close() // closing TLS writes, and may block
	}
}

func (c *connections) forget(conn net.Conn) {
	if el := c.open[conn]; el != nil {
		c.exposed.Remove(el)
	}
	delete(c.open, conn)
}

type keepKey struct{}

// context gives each request on conn, under keepKey, a function that makes conn safe until the request ends.
func (c *connections) context(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, keepKey{}, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if el := c.open[conn]; el != nil {
			c.exposed.Remove(el)
			c.open[conn] = nil
		}
	})
}
