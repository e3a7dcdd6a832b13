package upstream

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/masugata-dev/masugata/internal/safejson"
)

// MaxBytes bounds what a server may send in answer to one Connect, List or Call.
const MaxBytes = 32 << 20

const (
	maxLines    = 4_000_000
	maxRequests = 1000 // that the server makes of us
)

// errLimit is in each error about a server that sent too much.
var errLimit = errors.New("the server sent more than the limit")

var (
	errTooLarge        = fmt.Errorf("%w of %d MiB", errLimit, MaxBytes>>20)
	errTooManyValues   = fmt.Errorf("%w of %d JSON values", errLimit, safejson.MaxValues)
	errTooManyLines    = fmt.Errorf("%w of %d lines", errLimit, maxLines)
	errTooManyRequests = fmt.Errorf("%w of %d requests", errLimit, maxRequests)
)

// A meter counts what a server has sent, before mcp-go decodes it.
type meter struct{ bytes, values, lines, requests atomic.Int64 }

func (m *meter) reset() {
	m.bytes.Store(0)
	m.values.Store(0)
	m.lines.Store(0)
	m.requests.Store(0)
}

// metered returns r, with all that is read from it counted.
func (c *Client) metered(r io.ReadCloser) io.ReadCloser {
	return &meteredReader{ReadCloser: r, client: c}
}

type meteredReader struct {
	io.ReadCloser
	client  *Client
	counter safejson.Counter
}

func (r *meteredReader) Read(p []byte) (int, error) {
	n, err := r.ReadCloser.Read(p)
	before := r.counter.Values
	r.counter.Add(p[:n])
	c := r.client
	switch {
	case c.meter.bytes.Add(int64(n)) > MaxBytes:
		c.abort(errTooLarge)
	case c.meter.values.Add(int64(r.counter.Values-before)) > safejson.MaxValues:
		c.abort(errTooManyValues)
	case c.meter.lines.Add(int64(bytes.Count(p[:n], []byte("\n")))) > maxLines:
		c.abort(errTooManyLines)
	}
	if c.life.Err() != nil {
		return 0, context.Canceled // mcp-go would log any other error
	}
	return n, err
}

// admit counts n requests from the server, and ends the connection if they are too many.
func (c *Client) admit(n int) error {
	if c.meter.requests.Add(int64(n)) > maxRequests {
		c.abort(errTooManyRequests)
	}
	return context.Cause(c.life)
}
