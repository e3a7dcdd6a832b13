package pipeline

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/masugata-dev/masugata/internal/approval"
	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/permit"
)

// A step is one of the author's functions.
type step string

const (
	stepValidate  step = "validate"
	stepAuthorize step = "authorize"
	stepPrepare   step = "prepare"
	stepRun       step = "run"
)

// supervise runs the author's code under the deadline, with the powers of its
// step. It returns on time even if f does not, and f has then lost its powers.
func supervise[T any](ctx context.Context, c *call, step step, f func(context.Context) (T, error)) (result T, err error) {
	if ctx.Err() != nil {
		return result, interrupted(ctx)
	}
	e := c.Endpoint
	powers := &permit.Permit{
		Call: c, Caller: c.Caller, Effect: effect.Read, Allowed: e.Allowed,
		Protected: c.pipeline.Protected, DataDir: c.pipeline.DataDir, MaxResult: e.MaxResult,
	}
	if step == stepRun {
		powers.Effect, powers.Additive, powers.To = e.Effect, e.Additive, c.to
		if c.allowedBy() == approval.RuleTrustedURL {
			powers.Trusted = e.Trusted
		}
		c.ran = true
	}
	if powers.Effect.Changes() { // a change that has begun runs to its end
		ctx = context.WithoutCancel(ctx)
	}
	limited, cancel := context.WithTimeout(permit.With(c.inStep(ctx, step), powers), e.Timeout)
	defer cancel()
	defer powers.End()

	returned := &struct {
		value T
		err   error
	}{err: errGoexit}
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer catchPanic(&returned.err)
		returned.value, returned.err = f(limited)
	}()
	select {
	case <-done:
		result, err = returned.value, returned.err
		if limited.Err() != nil && errors.Is(err, limited.Err()) {
			err = interrupted(limited)
		}
	case <-limited.Done():
		c.overdue = done
		err = interrupted(limited)
	}
	if err != nil {
		c.failedStep = step
	}
	return result, err
}

// superviseIf supervises f if it runs any of the author's code.
func superviseIf[T any](ctx context.Context, authored bool, c *call, step step, f func(context.Context) (T, error)) (T, error) {
	if !authored {
		return f(ctx)
	}
	return supervise(ctx, c, step, f)
}

func interrupted(ctx context.Context) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return &Refusal{Code: CodeTimeout, Text: "The call took too long."}
	}
	return &Refusal{Code: CodeCancelled, Text: "The call was cancelled."}
}

var (
	errPanic  = errors.New("panic")
	errGoexit = errors.New("the function ended its goroutine without returning")
)

// catchPanic, when deferred, turns a panic into *err.
func catchPanic(err *error) {
	if value := recover(); value != nil {
		*err = fmt.Errorf("%w: %v\n%s", errPanic, value, debug.Stack())
	}
}
