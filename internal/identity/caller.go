// Package identity says who is calling, and which scopes they hold. Package
// oauth finds that out over HTTP.
package identity

import (
	"strconv"
	"sync"
	"weak"

	"github.com/masugata-dev/masugata/internal/sanitize"
)

// A Caller is whoever made a request. One value is shared by every request
// that carries the same token, so nothing in it may be changed.
type Caller struct {
	Issuer  string
	Subject string
	Client  string // empty if the token names none
	Tenant  string // empty only if the policy has no tenant claim

	// Scopes is sorted, and includes what roles give and what scopes imply.
	Scopes []string

	// Claims holds each string, number and boolean claim, or list of them, as
	// exact text. Nested objects have dotted names: realm_access.roles.
	Claims map[string][]string

	// These are functions, so that the token never prints.
	token   func() string
	secrets func() *sanitize.Secrets
}

// Token returns the caller's token, or "" if they have none. It may be sent only to their own issuer.
func (c *Caller) Token() string {
	if c.token == nil {
		return ""
	}
	return c.token()
}

// Secrets returns what masks the caller's token in output, or nil if they have none.
func (c *Caller) Secrets() *sanitize.Secrets {
	if c.secrets == nil {
		return nil
	}
	return c.secrets()
}

// Hide has token masked in the caller's output. Its spellings are built when they
// are wanted and collected in between, as they take far more memory than the token.
func (c *Caller) Hide(token string) {
	var (
		mu    sync.Mutex
		built weak.Pointer[sanitize.Secrets]
	)
	c.token = func() string { return token }
	c.secrets = func() *sanitize.Secrets {
		mu.Lock()
		defer mu.Unlock()
		secrets := built.Value()
		if secrets == nil {
			secrets = sanitize.NewSecrets(token)
			built = weak.Make(secrets)
		}
		return secrets
	}
}

// Key is equal for two callers exactly when their issuers and subjects are.
func (c *Caller) Key() string { return personKey(c.Issuer, c.Subject) }

// A Visitor is a person who signed in with a browser.
type Visitor struct {
	Issuer  string
	Subject string
	Tenant  string // empty if the ID token does not carry the tenant claim
}

// Key equals [Caller.Key] when the visitor is that caller.
func (v Visitor) Key() string { return personKey(v.Issuer, v.Subject) }

func personKey(issuer, subject string) string {
	return strconv.Itoa(len(issuer)) + ":" + issuer + "|" + subject
}
