package pipeline

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/time/rate"

	"github.com/masugata-dev/masugata/internal/permit"
	"github.com/masugata-dev/masugata/internal/provenance"
	"github.com/masugata-dev/masugata/internal/sanitize"
)

// This file has what the author's code can ask of the call that it runs in.

func callFrom(ctx context.Context) (*call, error) {
	p, err := permit.From(ctx)
	if err != nil {
		return nil, err
	}
	c, ok := p.Call.(*call)
	if !ok {
		return nil, errors.New("the context is not that of a call")
	}
	return c, nil
}

// Saw implements permit.Call.
func (c *call) Saw(untrusted, private bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.saw = c.saw.with(Labels{untrusted, private})
}

// Mask implements permit.Call.
func (c *call) Mask(secret string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !slices.Contains(c.masked, secret) {
		c.masked = append(c.masked, secret)
		c.secrets = append(c.secrets, sanitize.NewSecrets(secret))
	}
}

// Changed implements permit.Call.
func (c *call) Changed() { c.changesMade.Add(1) }

// Unchanged implements permit.Call.
func (c *call) Unchanged() { c.changesMade.Add(-1) }

// HasChanged implements permit.Call.
func (c *call) HasChanged() bool { return c.changesMade.Load() > 0 }

// cleaner masks the caller's token and this call's credentials, besides the usual.
func (c *call) cleaner() sanitize.Cleaner {
	c.mu.Lock()
	defer c.mu.Unlock()
	return sanitize.Cleaner{Extra: slices.Clip(c.secrets)}
}

// Cleaner returns the cleaner of the running call, or else the usual one.
func Cleaner(ctx context.Context) sanitize.Cleaner {
	c, err := callFrom(ctx)
	if err != nil {
		return sanitize.Cleaner{}
	}
	return c.cleaner()
}

// ErrBadCursor refuses a cursor that does not open.
var ErrBadCursor error = &Refusal{Code: CodeInvalid, Text: "The cursor is not one that this tool gave you. Call again without it."}

// SealCursor seals a position for the caller, tenant and endpoint of the running call.
func SealCursor(ctx context.Context, position []byte) (string, error) {
	c, err := callFrom(ctx)
	if err != nil {
		return "", err
	}
	return c.pipeline.Cursors.Seal(position, c.key, c.Caller.Tenant, c.Endpoint.Label()), nil
}

// OpenCursor undoes [SealCursor]. An empty cursor has no position.
func OpenCursor(ctx context.Context, cursor string) ([]byte, error) {
	c, err := callFrom(ctx)
	if err != nil || cursor == "" {
		return nil, err
	}
	position, err := c.pipeline.Cursors.Open(cursor, c.key, c.Caller.Tenant, c.Endpoint.Label())
	if err != nil {
		return nil, ErrBadCursor
	}
	return position, nil
}

const (
	maxProgressText  = 4 << 10
	reportsPerSecond = 20
)

// progress is what a call has reported so far.
type progress struct {
	limiter *rate.Limiter
	done    int
	handed  Labels
}

// Progress tells the watcher of the running call how far it is, once that is
// recorded as exposure. The message is formatted as a [Message] is.
func Progress(ctx context.Context, done, total int, format string, args []any) {
	c, err := callFrom(ctx)
	if err != nil || c.Watcher == nil || !c.advance(done) {
		return
	}
	text, untrusted := formatMessage(c.cleaner(), format, args)
	handed := c.labels(untrusted, len(args) > 0)
	before := c.handedInProgress(Labels{})
	if untrusted || before.with(handed) != before {
		reading := provenance.Reading{Texts: []string{text}, Untrusted: handed.Untrusted, Private: handed.Private}
		if c.recordExposure(ctx, reading) != nil {
			return
		}
	}
	c.handedInProgress(handed)
	c.Watcher.Progress(done, total, sanitize.Cut(text, maxProgressText))
}

// handedInProgress adds more to what progress reports have handed out, and returns the sum.
func (c *call) handedInProgress(more Labels) Labels {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.progress.handed = c.progress.handed.with(more)
	return c.progress.handed
}

// advance reports whether a report of done may go out. A call that was held has reported 0.
func (c *call) advance(done int) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	p := &c.progress
	if p.limiter == nil {
		p.limiter = rate.NewLimiter(reportsPerSecond, reportsPerSecond)
		p.done = -1
	}
	if done <= p.done || done == 0 && c.Answer.held || !p.limiter.Allow() {
		return false
	}
	p.done = done
	return true
}
