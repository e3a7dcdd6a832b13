package oauth

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/oauth2"

	"github.com/masugata-dev/masugata/internal/identity"
	"github.com/masugata-dev/masugata/internal/seal"
)

const (
	loginTimeout = 10 * time.Minute
	maxReturnTo  = 1024 // keeps the cookie within what browsers store
	maxAttempts  = 8    // in one browser, whose every request carries their cookies
	maxExchanges = 16   // strangers can start these, so the issuer gets only a few at once
)

// LoginConfig describes the approval page as a client of the issuer.
type LoginConfig struct {
	ClientID     string
	ClientSecret string // empty for a public client
	RedirectURL  string // where Finish is served

	// Key seals the sign-in cookie. It must be the same on all replicas.
	Key []byte
}

// A Login signs a person in with OpenID Connect's code flow and PKCE. Its only
// state is a sealed cookie, so any replica can finish what another started.
// Keeping the visitor signed in afterwards is the page's job.
type Login struct {
	verifier  *Verifier
	config    LoginConfig
	secure    bool
	box       *seal.Box
	exchanges chan struct{}
}

// An attempt is one sign-in between Start and Finish.
type attempt struct {
	Nonce    string    `json:"nonce"`
	Verifier string    `json:"verifier"`
	ReturnTo string    `json:"return_to"`
	Expires  time.Time `json:"expires"`
}

// NewLogin returns a Login with the issuer, keys and policy of v.
func NewLogin(v *Verifier, c LoginConfig) (*Login, error) {
	redirect, err := identity.ParseURL(c.RedirectURL)
	switch {
	case err != nil:
		return nil, fmt.Errorf("sign-in redirect: %w", err)
	case c.ClientID == "":
		return nil, errors.New("sign-in needs a client id: set page.client_id")
	case len(c.Key) < seal.MinKeySize:
		return nil, fmt.Errorf("sign-in needs a key of at least %d bytes", seal.MinKeySize)
	}
	v.provider.forLogin.Store(true)
	return &Login{
		verifier:  v,
		config:    c,
		secure:    redirect.Scheme == "https",
		box:       seal.New(c.Key, "sign-in attempt, version 1"),
		exchanges: make(chan struct{}, maxExchanges),
	}, nil
}

// Start answers r with a redirect to the issuer, or with an error page.
// returnTo must be a path on this server; Finish gives it back. Each sign-in
// has its own cookie, so several tabs can be at the issuer at once.
func (l *Login) Start(w http.ResponseWriter, r *http.Request, returnTo string) {
	l.start(w, r, returnTo)
}

// Switch is [Login.Start] for a visitor who wants another account. An issuer
// would otherwise send back whoever is signed in there, without asking.
func (l *Login) Switch(w http.ResponseWriter, r *http.Request, returnTo string) {
	l.start(w, r, returnTo, oauth2.SetAuthURLParam("prompt", "login"))
}

func (l *Login) start(w http.ResponseWriter, r *http.Request, returnTo string, params ...oauth2.AuthCodeOption) {
	w.Header().Set("Cache-Control", "no-store")
	state := rand.Text()
	a := attempt{rand.Text(), oauth2.GenerateVerifier(), returnTo, l.verifier.now().Add(loginTimeout)}
	plain, err := json.Marshal(a)
	if err != nil || !localPath(returnTo) {
		http.Error(w, "Sign-in cannot return to that address.", http.StatusBadRequest)
		return
	}
	client, err := l.client(r.Context())
	if err != nil {
		http.Error(w, "Sign-in is unavailable. Try again shortly.", http.StatusServiceUnavailable)
		return
	}
	http.SetCookie(w, l.cookie(state, l.box.Seal(plain, state, l.config.RedirectURL), int(loginTimeout.Seconds())))
	l.dropOldAttempts(w, r)
	params = append(params, oauth2.S256ChallengeOption(a.Verifier), oauth2.SetAuthURLParam("nonce", a.Nonce))
	http.Redirect(w, r, client.AuthCodeURL(state, params...), http.StatusSeeOther)
}

// dropOldAttempts leaves room for one more. Browsers send their oldest cookies first.
func (l *Login) dropOldAttempts(w http.ResponseWriter, r *http.Request) {
	var states []string
	for _, c := range r.Cookies() {
		if state, ours := strings.CutPrefix(c.Name, l.cookieName("")); ours {
			states = append(states, state)
		}
	}
	for _, state := range states[:max(0, len(states)+1-maxAttempts)] {
		http.SetCookie(w, l.cookie(state, "", -1))
	}
}

// Finish handles the browser's return from the issuer. It clears its cookie
// and writes nothing else. The error's text is fixed, and safe to show.
func (l *Login) Finish(w http.ResponseWriter, r *http.Request) (who identity.Visitor, returnTo string, err error) {
	a, err := l.resume(r)
	if err != nil {
		return identity.Visitor{}, "", l.verifier.hints.report(err) // a forged link must not end a real sign-in
	}
	http.SetCookie(w, l.cookie(r.URL.Query().Get("state"), "", -1))
	token, err := l.exchange(r, a)
	if err == nil {
		who, err = l.visitor(r.Context(), token, a)
	}
	if err != nil {
		return identity.Visitor{}, "", l.verifier.hints.report(err)
	}
	return who, a.ReturnTo, nil
}

// resume opens the cookie, which works only with the state that Start sent.
func (l *Login) resume(r *http.Request) (attempt, error) {
	var a attempt
	state := r.URL.Query().Get("state")
	if cookie, err := r.Cookie(l.cookieName(state)); err == nil {
		plain, err := l.box.Open(cookie.Value, state, l.config.RedirectURL)
		if err == nil && json.Unmarshal(plain, &a) == nil && l.verifier.now().Before(a.Expires) {
			return a, nil
		}
	}
	return attempt{}, &refusal{"this sign-in has expired, or was not started in this browser; open the link again",
		"if it always fails, check that all replicas share one key, and that people reach the page at the resource's host"}
}

// exchange trades the code in r for an ID token.
func (l *Login) exchange(r *http.Request, a attempt) (string, error) {
	query := r.URL.Query()
	if query.Has("iss") && query.Get("iss") != l.verifier.issuer { // RFC 9207
		return "", &refusal{"the answer came from another issuer", fmt.Sprintf("its iss is %.200q", query.Get("iss"))}
	}
	if query.Has("error") || query.Get("code") == "" {
		return "", &refusal{"the issuer did not sign you in", fmt.Sprintf("it answered %.64q", query.Get("error"))}
	}
	ctx, cancel := context.WithTimeout(r.Context(), 2*fetchTimeout)
	defer cancel()
	select {
	case l.exchanges <- struct{}{}:
		defer func() { <-l.exchanges }()
	case <-ctx.Done():
		return "", ErrUnavailable
	}
	client, err := l.client(ctx)
	if err != nil {
		return "", err
	}
	direct := *l.verifier.provider.client // a redirect would carry the secret and the code elsewhere
	direct.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	tokens, err := client.Exchange(context.WithValue(ctx, oauth2.HTTPClient, &direct), query.Get("code"), oauth2.VerifierOption(a.Verifier))
	if answer, ok := errors.AsType[*oauth2.RetrieveError](err); ok && answer.Response.StatusCode < http.StatusInternalServerError {
		return "", &refusal{"the issuer did not complete the sign-in",
			fmt.Sprintf("it answered %d %.64q; check page.client_id, page.client_secret and the redirect URL", answer.Response.StatusCode, answer.ErrorCode)}
	}
	if err != nil { // its text may quote the answer, tokens and all
		l.verifier.hints.warn("the issuer's token endpoint failed", client.Endpoint.TokenURL+" gave no usable answer")
		return "", ErrUnavailable
	}
	token, _ := tokens.Extra("id_token").(string)
	if token == "" {
		return "", &refusal{"the issuer sent no ID token", "allow the openid scope for page.client_id"}
	}
	return token, nil
}

// visitor checks that token is the ID token of this attempt.
func (l *Login) visitor(ctx context.Context, token string, a attempt) (identity.Visitor, error) {
	v, id := l.verifier, l.config.ClientID
	t, err := v.authenticate(ctx, token)
	if err != nil {
		return identity.Visitor{}, err
	}
	namesParty := t.has("azp") || len(t.audience) > 1
	if !slices.Contains(t.audience, id) || namesParty && t.one("azp") != id || t.one("nonce") != a.Nonce {
		return identity.Visitor{}, &refusal{"the ID token is not for this sign-in", "its aud, azp or nonce is wrong"}
	}
	who := identity.Visitor{Issuer: v.issuer}
	if who.Subject, err = t.subject(v.policy); err != nil {
		return identity.Visitor{}, err
	}
	if v.policy.TenantClaim != "" {
		who.Tenant = t.one(v.policy.TenantClaim)
	}
	return who, nil
}

// client returns the OAuth client for the issuer's present endpoints.
func (l *Login) client(ctx context.Context) (*oauth2.Config, error) {
	v := l.verifier
	e := v.provider.current.Load().endpoints
	// The first refresh may join a fetch that began before endpoints were wanted.
	for try := 0; e == nil && try < 2; try++ {
		e = v.provider.refresh(ctx).endpoints
	}
	if e == nil || e.Authorize == "" || e.Token == "" {
		v.hints.warn("sign-in is unavailable", "the issuer's metadata must name its authorization and token endpoints")
		return nil, ErrUnavailable
	}
	c := &oauth2.Config{
		ClientID:     l.config.ClientID,
		ClientSecret: l.config.ClientSecret,
		RedirectURL:  l.config.RedirectURL,
		Scopes:       []string{"openid"},
		Endpoint:     oauth2.Endpoint{AuthURL: e.Authorize, TokenURL: e.Token, AuthStyle: oauth2.AuthStyleInParams},
	}
	if c.ClientSecret != "" && (e.AuthMethods == nil || slices.Contains(e.AuthMethods, "client_secret_basic")) {
		c.Endpoint.AuthStyle = oauth2.AuthStyleInHeader
	}
	if subjectClaim(v.policy) != "sub" {
		c.Scopes = append(c.Scopes, "profile") // Entra sends oid only with it
	}
	return c, nil
}

func (l *Login) cookieName(state string) string {
	name := "masugata-login-" + state
	if l.secure {
		return "__Host-" + name // a sibling host cannot plant one
	}
	return name
}

func (l *Login) cookie(state, value string, maxAge int) *http.Cookie {
	// Lax, since the browser comes back from the issuer's site.
	return &http.Cookie{Name: l.cookieName(state), Value: value, Path: "/", MaxAge: maxAge, Secure: l.secure, HttpOnly: true, SameSite: http.SameSiteLaxMode}
}

// localPath reports whether a redirect to s stays on this server. Browsers read
// "//host" and "/\host" as another site, and drop tabs and line breaks first.
func localPath(s string) bool {
	return len(s) <= maxReturnTo && strings.HasPrefix(s, "/") && !strings.HasPrefix(s, "//") && identity.PlainWord(s)
}
