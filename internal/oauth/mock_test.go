package oauth_test

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"errors"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/golang-jwt/jwt/v5"

	"github.com/masugata-dev/masugata/internal/identity"
	"github.com/masugata-dev/masugata/internal/oauth"
)

const (
	issuerURL    = "https://issuer.test/realm"
	discoveryURL = issuerURL + "/.well-known/openid-configuration"
	jwksURL      = issuerURL + "/keys"
	resource     = "https://mcp.test/mcp"
)

type object = map[string]any

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// with returns base with changes applied; a nil value removes its name.
func with(base, changes object) object {
	merged := maps.Clone(base)
	maps.Copy(merged, changes)
	maps.DeleteFunc(merged, func(_ string, v any) bool { return v == nil })
	return merged
}

type signer struct {
	id     string
	method jwt.SigningMethod
	key    crypto.Signer
}

var rsaKey = sync.OnceValue(func() *rsa.PrivateKey { return must(rsa.GenerateKey(rand.Reader, 2048)) })

func newSigner(id string) signer {
	return signer{id, jwt.SigningMethodES256, must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))}
}

func (s signer) jwk() object {
	var jwk object
	if err := json.Unmarshal(must(jose.JSONWebKey{Key: s.key.Public(), KeyID: s.id}.MarshalJSON()), &jwk); err != nil {
		panic(err)
	}
	return jwk
}

func goodClaims() object {
	return object{"iss": issuerURL, "sub": "ann", "aud": resource, "scope": "read", "exp": time.Now().Add(24 * time.Hour).Unix()}
}

// sign returns a good token with the given changes.
func (s signer) sign(header, claims object) string {
	token := jwt.NewWithClaims(s.method, jwt.MapClaims(with(goodClaims(), claims)))
	token.Header["kid"] = s.id
	token.Header = with(token.Header, header)
	return must(token.SignedString(s.key))
}

// A mock is an issuer that is reached through no network, and the log of the
// verifier that uses it.
type mock struct {
	signer
	mu     sync.Mutex
	routes map[string]http.HandlerFunc
	hits   map[string]int
	down   bool
	log    strings.Builder
}

func newMock() *mock {
	m := &mock{signer: newSigner("one"), routes: map[string]http.HandlerFunc{}, hits: map[string]int{}}
	m.serve(discoveryURL, metadata())
	m.publish(m.jwk())
	return m
}

func metadata() object {
	return object{"issuer": issuerURL, "jwks_uri": jwksURL, "authorization_endpoint": issuerURL + "/authorize", "token_endpoint": issuerURL + "/token"}
}

func (m *mock) locked(f func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	f()
}

func (m *mock) handle(url string, h http.HandlerFunc) { m.locked(func() { m.routes[url] = h }) }
func (m *mock) serve(url string, doc object)          { m.handle(url, document(doc)) }
func (m *mock) publish(keys ...object)                { m.serve(jwksURL, object{"keys": append([]object{}, keys...)}) }
func (m *mock) setDown(down bool)                     { m.locked(func() { m.down = down }) }

func (m *mock) count(url string) (n int) {
	m.locked(func() { n = m.hits[url] })
	return n
}

func (m *mock) logged() (text string) {
	m.locked(func() { text = m.log.String() })
	return text
}

func (m *mock) Write(p []byte) (int, error) {
	m.locked(func() { m.log.Write(p) })
	return len(p), nil
}

func (m *mock) RoundTrip(r *http.Request) (*http.Response, error) {
	m.mu.Lock()
	m.hits[r.URL.String()]++
	h, down := m.routes[r.URL.String()], m.down
	m.mu.Unlock()
	if down {
		return nil, errors.New("connection refused")
	}
	if h == nil {
		h = http.NotFound
	}
	w := httptest.NewRecorder()
	h(w, r)
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	return w.Result(), nil
}

func document(doc object) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(must(json.Marshal(doc)))
	}
}

func redirect(to string) http.HandlerFunc {
	return http.RedirectHandler(to, http.StatusTemporaryRedirect).ServeHTTP
}

func (m *mock) options() oauth.Options {
	return oauth.Options{Client: &http.Client{Transport: m}, Log: slog.New(slog.NewTextHandler(m, nil))}
}

func (m *mock) verifier(t testing.TB, p identity.Policy) *oauth.Verifier {
	v := must(oauth.NewVerifier(issuerURL, resource, p, m.options()))
	t.Cleanup(v.Close)
	return v
}

// run is a subtest with a new mock and a fake clock. It also fails if Close
// leaves a goroutine behind.
func run(t *testing.T, name string, f func(*testing.T, *mock)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, func(t *testing.T) { f(t, newMock()) }) })
}

const (
	accepted    = ""
	unavailable = "cannot be reached"
)

// wantErr checks that err mentions want, or is nil if want is accepted.
func wantErr(t testing.TB, err error, want string) {
	t.Helper()
	if (err == nil) != (want == accepted) || err != nil && !strings.Contains(err.Error(), want) ||
		errors.Is(err, oauth.ErrUnavailable) != (want == unavailable) {
		t.Fatalf("err = %v, want %q", err, want)
	}
}

func verify(t testing.TB, v *oauth.Verifier, token, want string) *identity.Caller {
	t.Helper()
	c, err := v.Verify(t.Context(), token)
	wantErr(t, err, want)
	if cached, ok := v.Cached(token); cached != c || ok != (err == nil) {
		t.Fatalf("Cached = %v, %v after Verify = %v, %v", cached, ok, c, err)
	}
	return c
}
