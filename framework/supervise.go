package framework

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/permit"
	"github.com/masugata-dev/masugata/internal/quota"
	"github.com/masugata-dev/masugata/internal/sanitize"
)

// A step is one of the author's functions. Authorize and Prepare are also the audit log's rule for a refusal there.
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
	run := &struct { // one allocation
		permit.Permit
		value T
		err   error
	}{err: errGoexit}
	p, done := &run.Permit, make(chan struct{})
	*p = permit.Permit{
		Call: c, Caller: c.Caller, Effect: effect.Read, Allowed: c.endpoint.allowed,
		Protected: c.service.protected, DataDir: c.service.dataDir,
	}
	if step == stepRun {
		p.Effect, p.Additive, p.To = c.endpoint.effect, c.endpoint.additive, c.to
		c.ran = true
	}
	if p.Effect.Changes() { // a change that has begun runs to its end
		ctx = context.WithoutCancel(ctx)
	}
	limited, cancel := context.WithTimeout(permit.With(ctx, p), c.endpoint.timeout)
	defer cancel()
	defer p.End()

	go func() {
		defer close(done)
		defer catchPanic(&run.err)
		run.value, run.err = f(limited)
	}()
	select {
	case <-done:
		result, err = run.value, run.err
		if limited.Err() != nil && errors.Is(err, limited.Err()) {
			err = interrupted(limited)
		}
	case <-limited.Done():
		c.lingerer, err = done, interrupted(limited)
	}
	if err != nil && (step == stepAuthorize || step == stepPrepare) {
		c.record.Rule = string(step)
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
		return &failure{code: codeTimeout, text: "The call took too long."}
	}
	return &failure{code: codeCancelled, text: "The call was cancelled."}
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

// A slot is counted by caller and tool; an empty part stands for all.
type slot struct{ caller, tool string }

// slotBytes of arguments weigh as much as one more call.
const slotBytes = 256 << 10

// takeSlots applies the cap on calls at once. Code that ignores its deadline
// keeps its slots, so it can fill only its own caller's and tool's share.
func (c *call) takeSlots() (release func(), err error) {
	all, tool := c.service.config.Limits.CallsAtOnce, c.endpoint.label()
	shares := []quota.Share[slot]{
		{Key: slot{}, Max: all},
		{Key: slot{tool: tool}, Max: max(1, all/2)},
		{Key: slot{caller: c.Key}, Max: max(1, all/8)},
		{Key: slot{c.Key, tool}, Max: max(1, all/16)},
	}
	weight := min(1+len(c.Arguments)/slotBytes, shares[3].Max)
	if !c.service.slots.Take(weight, shares...) {
		return nil, &failure{code: codeBusy, text: "Too many calls are running at once.", wait: time.Second}
	}
	return func() {
		if c.lingerer == nil {
			c.service.slots.Return(weight, shares...)
			return
		}
		go func() {
			<-c.lingerer
			c.service.slots.Return(weight, shares...)
		}()
	}, nil
}

// callFrom returns the call that the author's code is running in.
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
	c.saw = c.saw.with(labels{untrusted, private})
}

// Mask implements permit.Call.
func (c *call) Mask(secret string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !slices.Contains(c.masked, secret) {
		c.masked, c.secrets = append(c.masked, secret), append(c.secrets, sanitize.NewSecrets(secret))
	}
}

// cleaner masks the caller's token and this call's credentials, besides the usual.
func (c *call) cleaner() sanitize.Cleaner {
	c.mu.Lock()
	defer c.mu.Unlock()
	return sanitize.Cleaner{Extra: slices.Clip(c.secrets)}
}
