// Package devissuer is the token issuer of --dev and of tests. It speaks enough
// OpenID Connect that the server runs its real verification and sign-in.
//
// It signs in anyone under any name, so it serves loopback only. Its key lives
// and dies with the process.
package devissuer

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-json-experiment/json"
	"github.com/golang-jwt/jwt/v5"

	"github.com/masugata-dev/masugata/internal/identity"
)

// An Issuer is an http.Handler. Mount it at its URL's path plus "/", and do not
// strip the prefix.
type Issuer struct {
	url   string
	base  string // url without a final slash
	path  string // the path of base
	key   *ecdsa.PrivateKey
	keyID string

	mu    sync.Mutex
	codes map[string]grant
}

// New returns an issuer with a fresh ES256 key. issuerURL must be on loopback.
func New(issuerURL string) (*Issuer, error) {
	u, ok := loopbackURL(issuerURL)
	if !ok {
		return nil, fmt.Errorf("the built-in issuer runs on loopback only, not at %q", issuerURL)
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	return &Issuer{
		url:   issuerURL,
		base:  strings.TrimSuffix(issuerURL, "/"),
		path:  strings.TrimSuffix(u.Path, "/"),
		key:   key,
		keyID: rand.Text(),
		codes: map[string]grant{},
	}, nil
}

// A Token describes an access token to make.
type Token struct {
	Subject  string
	Client   string
	Audience string
	Scopes   []string
	Claims   map[string]string // further claims, such as a tenant; the fields above win
	TTL      time.Duration     // an hour if zero; negative for an expired token
}

// Token returns a signed access token in the form of RFC 9068. Empty fields are
// left out of it.
func (i *Issuer) Token(t Token) string { return i.sign("at+jwt", t) }

func (i *Issuer) sign(mediaType string, t Token) string {
	now := time.Now()
	claims := jwt.MapClaims{}
	for _, source := range []map[string]string{t.Claims, {
		"iss": i.url, "sub": t.Subject, "aud": t.Audience, "client_id": t.Client,
		"scope": strings.Join(t.Scopes, " "), "jti": rand.Text(),
	}} {
		for name, value := range source {
			if value != "" {
				claims[name] = value
			}
		}
	}
	claims["iat"], claims["exp"] = now.Unix(), now.Add(cmp.Or(t.TTL, time.Hour)).Unix()
	token := jwt.NewWithClaims(jwt.SigningMethodES256, claims)
	token.Header["typ"], token.Header["kid"] = mediaType, i.keyID
	text, err := token.SignedString(i.key)
	if err != nil {
		panic(err) // strings and numbers always encode, and the key fits the method
	}
	return text
}

// ServeHTTP serves discovery, the key, and the sign-in.
func (i *Issuer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// The Host check stops a web page that points its own name at loopback.
	peer, _, _ := net.SplitHostPort(r.RemoteAddr)
	if _, ok := loopbackURL("http://" + r.Host); !ok || !identity.Loopback(peer) {
		http.Error(w, "The built-in issuer serves loopback only.", http.StatusForbidden)
		return
	}
	w.Header().Set("Cache-Control", "no-store")
	r.Body = http.MaxBytesReader(w, r.Body, maxFormSize)
	switch r.Method + " " + strings.TrimPrefix(r.URL.Path, i.path) {
	case "GET /.well-known/openid-configuration":
		reply(w, http.StatusOK, i.metadata())
	case "GET /jwks":
		reply(w, http.StatusOK, jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: i.key.Public(), KeyID: i.keyID, Algorithm: "ES256", Use: "sig"}}})
	case "GET /authorize", "POST /authorize":
		i.authorize(w, r)
	case "POST /token":
		i.redeem(w, r)
	default:
		http.NotFound(w, r)
	}
}

type metadata struct {
	Issuer       string   `json:"issuer"`
	JWKS         string   `json:"jwks_uri"`
	Authorize    string   `json:"authorization_endpoint"`
	Token        string   `json:"token_endpoint"`
	Responses    []string `json:"response_types_supported"`
	Grants       []string `json:"grant_types_supported"`
	Challenges   []string `json:"code_challenge_methods_supported"`
	AuthMethods  []string `json:"token_endpoint_auth_methods_supported"`
	SubjectTypes []string `json:"subject_types_supported"`
	Algorithms   []string `json:"id_token_signing_alg_values_supported"`
}

func (i *Issuer) metadata() metadata {
	return metadata{
		Issuer:       i.url,
		JWKS:         i.base + "/jwks",
		Authorize:    i.base + "/authorize",
		Token:        i.base + "/token",
		Responses:    []string{"code"},
		Grants:       []string{"authorization_code"},
		Challenges:   []string{"S256"},
		AuthMethods:  []string{"none"},
		SubjectTypes: []string{"public"},
		Algorithms:   []string{"ES256"},
	}
}

func reply[T any](w http.ResponseWriter, status int, doc T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.MarshalWrite(w, doc) // fails only when the client has gone
}

func loopbackURL(raw string) (*url.URL, bool) {
	u, err := url.Parse(raw)
	return u, err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.User == nil && identity.Loopback(u.Hostname())
}

// RoundTrip lets a verifier in the same process reach i with no connection,
// and so before anything listens.
func (i *Issuer) RoundTrip(r *http.Request) (*http.Response, error) {
	w, served := httptest.NewRecorder(), r.Clone(r.Context())
	served.RemoteAddr = "127.0.0.1:0"
	i.ServeHTTP(w, served)
	resp := w.Result()
	resp.Request = r
	return resp, nil
}
