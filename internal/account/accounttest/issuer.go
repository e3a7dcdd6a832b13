// Package accounttest has a backend's issuer for tests, on loopback.
package accounttest

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/oauth2"
)

// Secret is the client's secret.
const Secret = "made-up client secret"

// An Issuer consents at once. Its tokens last an hour. Its refresh tokens
// rotate, and using one twice ends every token.
type Issuer struct {
	URL string

	mu       sync.Mutex
	codes    map[string]url.Values // the request that each answers
	live     map[string]bool       // tokens
	requests []url.Values
	override http.HandlerFunc
}

// Start serves an issuer until the test ends.
func Start(t testing.TB) *Issuer {
	i := &Issuer{codes: map[string]url.Values{}, live: map[string]bool{}}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /.well-known/openid-configuration", i.metadata)
	mux.HandleFunc("GET /authorize", i.authorize)
	mux.HandleFunc("POST /token", i.authenticated(i.token))
	mux.HandleFunc("POST /revoke", i.authenticated(func(_ http.ResponseWriter, r *http.Request) { delete(i.live, r.PostFormValue("token")) }))
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	i.URL = server.URL
	return i
}

// Live reports whether a token is good.
func (i *Issuer) Live(token string) bool {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.live[token]
}

// End ends the tokens that start with prefix: "access-", "refresh-", or "" for all.
func (i *Issuer) End(prefix string) {
	i.mu.Lock()
	defer i.mu.Unlock()
	for token := range i.live {
		if strings.HasPrefix(token, prefix) {
			delete(i.live, token)
		}
	}
}

// Requests returns the forms that were posted so far.
func (i *Issuer) Requests() []url.Values {
	i.mu.Lock()
	defer i.mu.Unlock()
	return slices.Clone(i.requests)
}

// Override has h answer every post, until it is called with nil.
func (i *Issuer) Override(h http.HandlerFunc) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.override = h
}

// Consent returns the query with which the issuer answers a visit to authorizeURL.
func (i *Issuer) Consent(authorizeURL string) url.Values {
	_, query, _ := strings.Cut(authorizeURL, "?")
	request, _ := url.ParseQuery(query)
	code := rand.Text()
	i.mu.Lock()
	defer i.mu.Unlock()
	i.codes[code] = request
	return url.Values{"code": {code}, "state": {request.Get("state")}, "iss": {i.URL}}
}

func (i *Issuer) metadata(w http.ResponseWriter, _ *http.Request) {
	fmt.Fprintf(w, `{"issuer":"%s","authorization_endpoint":"%[1]s/authorize","token_endpoint":"%[1]s/token",
		"revocation_endpoint":"%[1]s/revoke","authorization_response_iss_parameter_supported":true}`, i.URL)
}

func (i *Issuer) authorize(w http.ResponseWriter, r *http.Request) {
	http.Redirect(w, r, r.FormValue("redirect_uri")+"?"+i.Consent(r.RequestURI).Encode(), http.StatusSeeOther)
}

func (i *Issuer) authenticated(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		_ = r.ParseForm()
		_, password, _ := r.BasicAuth()
		password, _ = url.QueryUnescape(password)
		w.Header().Set("Content-Type", "application/json")
		i.mu.Lock()
		defer i.mu.Unlock()
		i.requests = append(i.requests, r.PostForm)
		switch {
		case i.override != nil:
			i.override(w, r)
		case cmp.Or(password, r.PostFormValue("client_secret")) != Secret:
			refuse(w, "invalid_client")
		default:
			next(w, r)
		}
	}
}

func (i *Issuer) token(w http.ResponseWriter, r *http.Request) {
	form, good := r.PostForm, false
	switch form.Get("grant_type") {
	case "authorization_code":
		request := i.codes[form.Get("code")]
		delete(i.codes, form.Get("code"))
		good = request.Get("code_challenge") == oauth2.S256ChallengeFromVerifier(form.Get("code_verifier")) &&
			request.Get("redirect_uri") == form.Get("redirect_uri")
	case "refresh_token":
		good = i.live[form.Get("refresh_token")]
		delete(i.live, form.Get("refresh_token"))
		if !good {
			clear(i.live)
		}
	case "urn:ietf:params:oauth:grant-type:token-exchange":
		good = form.Get("subject_token") != "" && form.Get("subject_token_type") == "urn:ietf:params:oauth:token-type:access_token"
	}
	if !good {
		refuse(w, "invalid_grant")
		return
	}
	access, refresh := "access-"+rand.Text(), "refresh-"+rand.Text()
	i.live[access], i.live[refresh] = true, true
	fmt.Fprintf(w, `{"access_token":%q,"refresh_token":%q,"token_type":"Bearer","expires_in":3600}`, access, refresh)
}

func refuse(w http.ResponseWriter, code string) {
	w.WriteHeader(http.StatusBadRequest)
	fmt.Fprintf(w, `{"error":%q}`, code)
}
