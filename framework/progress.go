package framework

import (
	"context"

	"golang.org/x/time/rate"

	"github.com/masugata-dev/masugata/internal/sanitize"
)

const maxProgressText = 4 << 10

// progress is what a call has reported so far.
type progress struct {
	limiter *rate.Limiter
	done    int
	handed  labels
}

// Progressf tells the client how far the running call is, if it asked to be
// told. A total of 0 is unknown. The format must be a constant, and its
// arguments are treated as by [Errorf].
//
// A report is dropped unless done has grown, and past 20 a second.
func Progressf(ctx context.Context, done, total int, format constant, args ...any) {
	c, err := callFrom(ctx)
	if err != nil || !c.WantsProgress() || !c.advance(done) {
		return
	}
	text, untrusted := word(c.cleaner(), string(format), args)
	handed := c.labels(untrusted, len(args) > 0)
	c.mu.Lock()
	before := c.progress.handed
	c.mu.Unlock()
	if before.with(handed) != before && c.recordExposure(ctx, handed) != nil {
		return
	}
	c.mu.Lock()
	c.progress.handed = c.progress.handed.with(handed)
	c.mu.Unlock()
	c.Progress(done, total, sanitize.Cut(text, maxProgressText))
}

// advance reports whether a report of done may go out. A call that was held has reported 0.
func (c *call) advance(done int) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	p := &c.progress
	if p.limiter == nil {
		p.limiter, p.done = rate.NewLimiter(20, 20), -1
	}
	if done <= p.done || done == 0 && c.Held || !p.limiter.Allow() {
		return false
	}
	p.done = done
	return true
}
