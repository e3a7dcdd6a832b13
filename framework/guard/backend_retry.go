package guard

import (
	"context"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/masugata-dev/masugata/framework/guard/internal/power"
)

const (
	maxRetries   = 2
	maxRetryWait = 5 * time.Second // a longer wait is passed on to the model
)

// RoundTrip sends req, and again if the backend asks for a short wait and a
// second try can do no harm. The guard judges and signs each try anew.
func (b *backend) RoundTrip(req *http.Request) (*http.Response, error) {
	try := req
	for retries := 0; ; retries++ {
		resp, err := b.sendRenewing(try)
		if err != nil {
			return nil, err
		}
		wait, asked := retryAfter(resp)
		if !asked || retries == maxRetries || !hasTime(req.Context(), wait) || !b.repeatable(resp.Request) {
			return resp, nil
		}
		_ = resp.Body.Close()
		select {
		case <-time.After(wait):
		case <-req.Context().Done():
			return nil, req.Context().Err()
		}
		try, err = rewound(req)
		if err != nil {
			return nil, err
		}
	}
}

// CloseIdleConnections is for http.Client's method of that name.
func (b *backend) CloseIdleConnections() { b.guarded.CloseIdleConnections() }

// retryAfter returns the wait that a 429 or 503 asks for, in seconds or as a date.
func retryAfter(resp *http.Response) (wait time.Duration, asked bool) {
	if resp.StatusCode != http.StatusTooManyRequests && resp.StatusCode != http.StatusServiceUnavailable {
		return 0, false
	}
	header := resp.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	until, err := http.ParseTime(header)
	if err != nil {
		return 0, false
	}
	now, err := http.ParseTime(resp.Header.Get("Date")) // the backend's clock may differ from ours
	if err != nil {
		now = time.Now()
	}
	return max(0, until.Sub(now)), true
}

// hasTime reports whether the wait is short, and leaves as long again and a second more for the answer.
func hasTime(ctx context.Context, wait time.Duration) bool {
	deadline, bounded := ctx.Deadline()
	return wait <= maxRetryWait && (!bounded || time.Until(deadline) > 2*wait+time.Second)
}

// repeatable reports whether req only reads, or is a PUT or DELETE that does what its method says.
func (b *backend) repeatable(req *http.Request) bool {
	if req.Body != nil && req.Body != http.NoBody && req.GetBody == nil {
		return false
	}
	idempotent := req.Method == http.MethodPut || req.Method == http.MethodDelete
	return !slices.ContainsFunc(b.actions(req), func(a action) bool {
		plain := a.effect == methodAction(req.Method).effect
		return a.effect.Outbound() || a.level() > power.Read && (!idempotent || !plain)
	})
}

// rewound returns a copy of req whose body is unread.
func rewound(req *http.Request) (again *http.Request, err error) {
	again = req.Clone(req.Context())
	if req.GetBody != nil {
		again.Body, err = req.GetBody()
	}
	return again, err
}

// forbidReplay is for a request that writes. If its method is that of a read, net/http would
// send it again when a reused connection drops, but not if it has a body that cannot be rewound.
func forbidReplay(req *http.Request) {
	if methodAction(req.Method).level() > power.Read {
		return
	}
	if req.Body == nil || req.Body == http.NoBody {
		req.Body = io.NopCloser(strings.NewReader(""))
	}
	req.GetBody = nil
}
