// Package transport holds the HTTP transports of the guarded clients.
package transport

import (
	"cmp"
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/masugata-dev/masugata/internal/permit"
)

// A Check judges a request, and may change it: it is given a copy. Redirects
// are requests too, so each is judged before it is followed, whatever the
// client's CheckRedirect.
type Check func(*http.Request) error

// A Dialer opens a connection.
type Dialer func(ctx context.Context, network, address string) (net.Conn, error)

// Limits bound one request. Zero means the default.
type Limits struct {
	MaxBytes int64
	Timeout  time.Duration
}

// NewClient returns a client that sends only what check allows, through no proxy.
func NewClient(check Check, dial Dialer, config *tls.Config, limits Limits) *http.Client {
	return &http.Client{
		Timeout: cmp.Or(max(0, limits.Timeout), 30*time.Second),
		Transport: &checked{check, cmp.Or(max(0, limits.MaxBytes), 8<<20), &http.Transport{
			DialContext:            dial,
			TLSClientConfig:        config,
			ForceAttemptHTTP2:      true,
			TLSHandshakeTimeout:    10 * time.Second,
			MaxResponseHeaderBytes: 64 << 10,
			MaxIdleConns:           64,
			MaxIdleConnsPerHost:    16,
			IdleConnTimeout:        time.Minute,
		}},
	}
}

type checked struct {
	check    Check
	maxBytes int64
	next     *http.Transport
}

func (c *checked) CloseIdleConnections() { c.next.CloseIdleConnections() }

func (c *checked) RoundTrip(given *http.Request) (*http.Response, error) {
	req := given.Clone(given.Context())
	if err := c.admit(req); err != nil {
		if given.Body != nil {
			_ = given.Body.Close()
		}
		return nil, err
	}
	resp, err := c.next.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	// The handler gets the request back without the credential.
	resp.Request = given.WithContext(given.Context())
	resp.Request.URL = req.URL
	resp.Body = &body{resp.Body, given.Context(), c.maxBytes}
	return resp, nil
}

func (c *checked) admit(req *http.Request) (err error) {
	if req.Header == nil {
		req.Header = http.Header{}
	}
	if req.Response != nil {
		// The client resolved the redirect against a URL that may have been relative.
		if req.URL, err = req.Response.Location(); err != nil {
			return err
		}
		req.Host = ""
		req.Header.Del("Referer")
	}
	if !plain(req) {
		return &permit.Refusal{Rule: "http_request", Reason: "A request may not hold user info, or override its host or method."}
	}
	req.Method = cmp.Or(req.Method, http.MethodGet)
	return c.check(req)
}

// plain reports whether the method and URL of req say all about what it does and where.
func plain(req *http.Request) bool {
	for name := range req.Header {
		switch http.CanonicalHeaderKey(name) {
		case "X-Http-Method-Override", "X-Http-Method", "X-Method-Override":
			return false
		}
	}
	return req.URL.User == nil && req.URL.Opaque == "" && !req.URL.Query().Has("_method") &&
		(req.Host == "" || req.Host == req.URL.Host)
}

// A body ends with the call, and fails past its limit rather than look complete.
type body struct {
	io.ReadCloser
	ctx  context.Context
	left int64 // after decompression
}

var errTooLarge = &permit.Refusal{Rule: "too_large", Reason: "The response is larger than the server reads."}

func (b *body) Read(p []byte) (int, error) {
	if b.left < 0 {
		return 0, errTooLarge
	}
	n, err := b.ReadCloser.Read(p)
	if _, ended := permit.From(b.ctx); ended != nil {
		_ = b.Close()
		return 0, ended
	}
	b.left -= int64(n)
	if b.left < 0 {
		return n + int(b.left), errTooLarge
	}
	return n, err
}
