package guard

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/framework/guard/internal/power"
	"github.com/masugata-dev/masugata/framework/guard/internal/transport"
	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/permit"
	"github.com/masugata-dev/masugata/internal/sanitize"
)

// BackendOptions adjust Backend. The zero value sends no credential.
type BackendOptions struct {
	// Secret is the credential for every request.
	Secret framework.Secret
	// Credential, in place of Secret, picks one for each request. write is
	// false for a request that only reads, whatever the tool's effect.
	Credential func(ctx context.Context, who framework.Caller, write bool) (string, error)
	// Account, in place of either, sends each caller's own token. It names a table
	// under [accounts] in the operator's config, which says how the token is got:
	// see docs/accounts.md. A caller who has yet to link the account is told where to.
	Account string
	// Header carries the credential as it is. The default is a bearer token in Authorization.
	Header string

	// Routes gives the effect of requests whose method misleads, such as
	// "POST /search": Read, or "POST /orders/{id}/refunds": Destroy. Keys are
	// http.ServeMux patterns with a method, and a path under the base URL.
	// A route that is declared Write may overwrite, so an Additive tool cannot
	// use it. "explain" lists each route that is weaker than its method.
	Routes map[string]framework.Effect
	// Additive lists routes that write, but only add, though their method says
	// otherwise: "PUT /issues/{key}/labels/{name}". A POST needs no entry.
	Additive []string

	// TLS is for a private certificate authority or a client certificate.
	TLS *tls.Config
	// MaxBytes caps a response's body, after decompression. The default is 8 MiB.
	MaxBytes int64
	// Timeout bounds a request with its redirects, retries and body. The default is 30 seconds.
	Timeout time.Duration
}

// Backend returns a client for one service, whose address may be internal and
// so must come from the operator, never from a call. It reaches only URLs under
// base, redirects included, and takes a URL with no host as a path under base.
// GET, HEAD and OPTIONS are reads, POST adds, PUT and PATCH overwrite, and other
// methods need Destroy. The client adds the credential, which is masked in the
// call's output. Responses count as private.
//
// After a 429 or 503 with a short Retry-After, the client repeats a request that
// is safe to repeat, at most twice.
//
// Make requests with [JSON] or http.NewRequestWithContext, and put a caller's
// value into a path with url.PathEscape.
func Backend(base string, options BackendOptions) (*http.Client, error) {
	u, err := url.Parse(base)
	if err != nil || (u.Scheme != "https" && u.Scheme != "http") || u.Host == "" || u.User != nil || u.RawQuery != "" {
		// base is not quoted: it may hold a password.
		return nil, errors.New("guard: a backend is an http or https URL with no user info or query")
	}
	if options.Credential != nil && options.Secret.Reveal() != "" {
		return nil, errors.New("guard: set Secret or Credential, not both")
	}
	b := &backend{base: u, options: options}
	if err := b.declareAccount(); err != nil {
		return nil, err
	}
	if err := b.declareRoutes(); err != nil {
		return nil, err
	}
	dialer := &net.Dialer{Timeout: 10 * time.Second}
	limits := transport.Limits{MaxBytes: options.MaxBytes, Timeout: options.Timeout}
	b.guarded = transport.NewClient(b.check, dialer.DialContext, options.TLS.Clone(), limits)
	return &http.Client{Transport: b, Timeout: b.guarded.Timeout}, nil
}

type backend struct {
	base    *url.URL
	routes  routes
	options BackendOptions
	guarded *http.Client // its transport sends only what check allows
}

// declareRoutes takes in the routes of the options, and notes those that ask
// less of a call than their method does.
func (b *backend) declareRoutes() error {
	actions := map[string]action{}
	for pattern, e := range b.options.Routes {
		actions[pattern] = action{effect: effect.Effect(e)}
	}
	for _, pattern := range b.options.Additive {
		if declared, found := actions[pattern]; found && declared.effect != effect.Write {
			return fmt.Errorf("guard: the route %q is declared %s, and only a Write is Additive", pattern, declared)
		}
		actions[pattern] = additiveWrite
	}
	for pattern, declared := range actions {
		if err := b.routes.add(pattern, declared); err != nil {
			return err
		}
	}
	for pattern, declared := range actions {
		method, _, _ := strings.Cut(pattern, " ")
		if usual := methodAction(method); declared.level() < usual.level() {
			permit.NoteOptOut(fmt.Sprintf("backend %s: the route %q is declared %s, and its method is %s", b.base.Host, pattern, declared, usual.effect))
		}
	}
	return nil
}

var errOffBackend = refuse("backend_url", "The URL, or one that it redirects to, is not a plain path on the server's backend.")

func (b *backend) check(req *http.Request) error {
	u, prefix := req.URL, strings.TrimSuffix(b.base.Path, "/")
	if u.Scheme == "" && u.Host == "" {
		u.RawPath = strings.TrimSuffix(b.base.EscapedPath(), "/") + "/" + strings.TrimPrefix(u.EscapedPath(), "/")
		u.Scheme, u.Host, u.Path = b.base.Scheme, b.base.Host, prefix+"/"+strings.TrimPrefix(u.Path, "/")
	}
	if origin(u) != origin(b.base) || !strings.HasPrefix(u.Path+"/", prefix+"/") || !plainPath(u.Path) {
		return errOffBackend
	}
	var p *permit.Permit
	actions := b.actions(req)
	for _, a := range actions {
		var err error
		p, err = a.require(req.Context())
		if err != nil {
			return err
		}
	}
	p.Call.Saw(false, true)
	write := writes(actions)
	if err := b.sign(req, p.Call, write); err != nil {
		return err
	}
	if write {
		p.Call.Changed()
		forbidReplay(req)
	}
	return nil
}

// actions returns all that a request with a whole URL may do.
func (b *backend) actions(req *http.Request) []action {
	prefix := strings.TrimSuffix(b.base.Path, "/")
	return b.routes.actions(cmp.Or(req.Method, http.MethodGet), req.URL, strings.Count(prefix, "/"))
}

func writes(actions []action) bool {
	return slices.ContainsFunc(actions, func(a action) bool { return a.level() > power.Read })
}

func origin(u *url.URL) string {
	port := ":443"
	if u.Scheme == "http" {
		port = ":80"
	}
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), port)
}

// plainPath reports whether no server would tidy a decoded path into another.
func plainPath(path string) bool {
	segments := strings.Split(loosePath(path), "/")
	return !slices.Contains(segments, ".") && !slices.Contains(segments, "..")
}

func (b *backend) sign(req *http.Request, call permit.Call, write bool) error {
	credential, needed, err := b.credential(req.Context(), write)
	if err != nil || !needed {
		return err
	}
	// Of "Basic abc", it is "abc" that must not come back.
	credential = strings.TrimSpace(credential)
	secret := credential[strings.LastIndexByte(credential, ' ')+1:]
	if len(secret) < sanitize.MinSecret {
		return errors.New("guard: the backend's credential is empty or too short to mask")
	}
	call.Mask(secret)
	if b.options.Header == "" {
		credential = "Bearer " + credential
	}
	req.Header.Set(cmp.Or(b.options.Header, "Authorization"), credential)
	return nil
}

// credential returns what a request is signed with, and whether it is signed at all.
func (b *backend) credential(ctx context.Context, write bool) (credential string, needed bool, err error) {
	switch {
	case b.options.Account != "":
		credential, err = b.accountToken(ctx)
		return credential, true, err
	case b.options.Credential != nil:
		who, ok := framework.CallerFrom(ctx)
		if !ok {
			return "", true, context.Canceled // the call ended since it was checked
		}
		credential, err = b.options.Credential(ctx, who, write)
		if err != nil {
			return "", true, fmt.Errorf("getting the backend's credential: %w", err)
		}
		return credential, true, nil
	}
	credential = b.options.Secret.Reveal()
	return credential, credential != "", nil
}
