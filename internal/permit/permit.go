// Package permit carries, in a context, what the author's code may do right
// now. The pipeline issues a permit and guarded handles obey it.
package permit

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/masugata-dev/masugata/internal/destination"
	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/identity"
)

// A Permit covers one stretch of the author's code in one call.
type Permit struct {
	Call   Call
	Caller *identity.Caller
	// Effect is Read in Authorize and Prepare, and the tool's own in Run.
	Effect effect.Effect
	// Additive says that the tool only adds: it may overwrite nothing.
	Additive bool
	// To is where the approved plan goes. It is empty outside Run.
	To []destination.Place
	// Trusted, if set, has the only URLs that may be fetched, as nobody was asked.
	Trusted destination.Prefixes
	// Allowed is the tool's list of destinations.
	Allowed destination.List
	// Protected holds the absolute paths of the server's own state, config and
	// lock. Handles deny these and [SecretFiles].
	Protected []string
	// DataDir is the author's folder, directly under the state folder. Its
	// files are open to a handle that was opened inside it, and to no other.
	DataDir string
	// MaxResult is how many bytes of JSON the call may return.
	MaxResult int

	ended atomic.Bool
	mu    sync.Mutex
	atEnd []func()
}

// Call is how a handle reports back to the pipeline. It is safe for concurrent use.
type Call interface {
	// Saw notes what kind of text the author's code was handed. It counts as
	// handed to the caller, whatever the tool's output type says.
	Saw(untrusted, private bool)
	// Mask adds a value to the secrets that are masked in this call's output.
	Mask(secret string)
	// Changed notes that a handle is about to change something for good.
	Changed()
	// Unchanged takes that back, for a change that is known to have been turned down.
	Unchanged()
	// HasChanged reports whether any handle may have changed something in this call.
	HasChanged() bool
}

// A Refusal is a guarded handle saying no. Reason reaches the model, so it is
// a constant sentence with no value in it; Rule goes into the audit log.
type Refusal struct{ Rule, Reason string }

func (r *Refusal) Error() string { return r.Reason }

// RuleNoCall refuses a handle that is used outside a running call.
const RuleNoCall = "no_call"

type key struct{}

// With returns a context that carries p.
func With(ctx context.Context, p *Permit) context.Context { return context.WithValue(ctx, key{}, p) }

// From returns the permit in ctx. It refuses when there is none, and when the
// code it was issued to has returned or run out of time.
func From(ctx context.Context) (*Permit, error) {
	p, _ := ctx.Value(key{}).(*Permit)
	if p == nil || p.Ended() {
		return nil, &Refusal{RuleNoCall, "The server used a guarded handle outside a running call."}
	}
	return p, nil
}

// End withdraws the permit, also from contexts made with context.WithoutCancel.
func (p *Permit) End() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.ended.Store(true)
	for _, f := range p.atEnd {
		go f()
	}
	p.atEnd = nil
}

// AfterEnd runs f in a goroutine of its own once p has ended.
func (p *Permit) AfterEnd(f func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.Ended() {
		go f()
		return
	}
	p.atEnd = append(p.atEnd, f)
}

// Ended reports whether End was called.
func (p *Permit) Ended() bool { return p.ended.Load() }
