// Package calltest stands in for the pipeline in the tests of guarded handles.
package calltest

import (
	"context"
	"errors"
	"sync"
	"testing"

	"github.com/masugata-dev/masugata/internal/destination"
	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/identity"
	"github.com/masugata-dev/masugata/internal/permit"
)

// A Call is a permit, and what handles reported to it.
type Call struct {
	permit.Permit

	mu                 sync.Mutex
	Untrusted, Private bool
	Masked             []string
	Changes            int
}

// Start begins a call by "ann" whose approved plan goes to the given places.
func Start(t *testing.T, e effect.Effect, to ...destination.Place) (context.Context, *Call) {
	c := new(Call)
	c.Call, c.Caller, c.Effect, c.To, c.Allowed.Any = c, &identity.Caller{Subject: "ann"}, e, to, true
	c.MaxResult = 32 << 10
	return permit.With(t.Context(), &c.Permit), c
}

// As is Start for a test that needs only the context.
func As(t *testing.T, e effect.Effect, to ...destination.Place) context.Context {
	ctx, _ := Start(t, e, to...)
	return ctx
}

// Additive begins a call of a Write tool that is declared Additive.
func Additive(t *testing.T) context.Context {
	ctx, call := Start(t, effect.Write)
	call.Additive = true
	return ctx
}

// Saw records exposure.
func (c *Call) Saw(untrusted, private bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.Untrusted, c.Private = c.Untrusted || untrusted, c.Private || private
}

// Mask records a secret.
func (c *Call) Mask(secret string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.Masked = append(c.Masked, secret)
}

// Changed records a change.
func (c *Call) Changed() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.Changes++
}

// Unchanged takes one back.
func (c *Call) Unchanged() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.Changes--
}

// HasChanged reports whether any is left.
func (c *Call) HasChanged() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.Changes > 0
}

// Want fails the test unless err is a refusal under rule, or nil if rule is "".
func Want(t *testing.T, err error, rule string) {
	t.Helper()
	refusal, refused := errors.AsType[*permit.Refusal](err)
	if rule == "" && err != nil {
		t.Errorf("got %v, want no error", err)
	} else if rule != "" && (!refused || refusal.Rule != rule) {
		t.Errorf("got %v, want a refusal under %s", err, rule)
	}
}
