// Package oauth finds out who is calling. A [Verifier] turns a bearer token into
// a caller, as an OAuth resource server. A [Login] signs a person in with the same
// issuer, so that the approval page can tell whether its visitor is that caller.
package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/masugata-dev/masugata/internal/identity"
)

// Options are a Verifier's surroundings. Each may be left out.
type Options struct {
	// Client reaches the issuer. Its redirect policy is replaced.
	Client *http.Client
	// Log receives hints for the operator, and never a token.
	Log *slog.Logger
	Now func() time.Time
}

// A Verifier checks one issuer's access tokens for one resource. It is safe
// for concurrent use.
type Verifier struct {
	issuer, resource, audience string
	resourceURL                *url.URL
	policy                     identity.Policy

	now      func() time.Time
	hints    *hintLog
	provider *provider
	cache    cache
}

// NewVerifier checks its settings and starts to fetch the issuer's keys, which
// it keeps fresh until Close. An issuer that is down is not an error here.
func NewVerifier(issuer, resource string, p identity.Policy, o Options) (*Verifier, error) {
	errs := []error{p.Check()}
	if _, err := parseIdentifier(issuer); err != nil {
		errs = append(errs, fmt.Errorf("issuer: %w", err))
	}
	resourceURL, err := parseIdentifier(resource)
	if err != nil {
		errs = append(errs, fmt.Errorf("resource: %w", err))
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	if o.Now == nil {
		o.Now = time.Now
	}
	client := *cmp.Or(o.Client, &http.Client{})
	client.CheckRedirect = checkRedirect
	hints := &hintLog{log: cmp.Or(o.Log, slog.Default()), now: o.Now, last: map[string]time.Time{}}
	v := &Verifier{
		issuer:      issuer,
		resource:    resource,
		audience:    cmp.Or(p.Audience, resource),
		resourceURL: resourceURL,
		policy:      p,
		now:         o.Now,
		hints:       hints,
		provider:    &provider{issuer: issuer, jwks: p.JWKS, client: &client, now: o.Now, hints: hints},
		cache:       cache{verdicts: map[string]*verdict{}},
	}
	v.provider.start()
	return v, nil
}

// Verify returns the caller that a bearer token stands for. The error is
// [ErrUnavailable] if the token could not be judged; any other means that it
// is invalid. Its text is fixed, and safe to show to the client.
func (v *Verifier) Verify(ctx context.Context, token string) (*identity.Caller, error) {
	if c, ok := v.Cached(token); ok {
		return c, nil
	}
	t, err := v.authenticate(ctx, token)
	if err != nil {
		return nil, v.hints.report(err)
	}
	c, err := v.caller(t)
	if err != nil {
		return nil, v.hints.report(err)
	}
	token = strings.Clone(token) // do not keep the request that it was cut from
	c.Hide(token)
	v.cache.put(token, &verdict{caller: c, expires: t.expires, key: t.key}, v.now())
	return c, nil
}

// Cached is the cheap path of Verify alone: it knows a token that passed
// before, has not expired, and whose key the issuer still publishes.
func (v *Verifier) Cached(token string) (*identity.Caller, bool) {
	known := v.cache.get(token)
	if known == nil {
		return nil, false
	}
	now := v.now()
	if !now.Before(known.expires) || v.provider.current.Load().liveKeys(now)[known.key] == nil {
		return nil, false
	}
	return known.caller, true
}

// Ready returns nil if there are keys to check tokens with, fetching them if
// need be. Its error wraps [ErrUnavailable], and is for the operator.
func (v *Verifier) Ready(ctx context.Context) error {
	s := v.provider.current.Load()
	if len(s.liveKeys(v.now())) == 0 {
		s = v.provider.refresh(ctx)
	}
	if len(s.liveKeys(v.now())) == 0 {
		return fmt.Errorf("%w: %w", ErrUnavailable, cmp.Or(s.err, errors.New("it publishes no usable signing key")))
	}
	return nil
}

// Close stops fetching keys. It may be called more than once.
func (v *Verifier) Close() { v.provider.close() }
