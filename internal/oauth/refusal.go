package oauth

import (
	"errors"
	"log/slog"
	"sync"
	"time"
)

// ErrUnavailable means that the issuer cannot be reached, so that a token
// could not be judged. The answer is 503, where any other error is 401.
var ErrUnavailable = errors.New("the token issuer cannot be reached; try again shortly")

// A refusal has two readers. Its reason is a constant, and is all that the
// client sees; its hint is for the operator's log.
type refusal struct{ reason, hint string }

func (r *refusal) Error() string { return r.reason }

// A hintLog logs each reason at most once a minute, since a stranger can cause
// refusals at will.
type hintLog struct {
	log *slog.Logger
	now func() time.Time

	mu   sync.Mutex
	last map[string]time.Time // bounded, as reasons are constants
}

// report logs err if it is a refusal, and returns it.
func (l *hintLog) report(err error) error {
	if r, ok := errors.AsType[*refusal](err); ok {
		l.warn(r.reason, r.hint)
	}
	return err
}

func (l *hintLog) warn(reason, hint string) {
	now := l.now()
	l.mu.Lock()
	due := now.Sub(l.last[reason]) >= time.Minute
	if due {
		l.last[reason] = now
	}
	l.mu.Unlock()
	if due {
		l.log.Warn("authentication failed", "reason", reason, "hint", hint)
	}
}
