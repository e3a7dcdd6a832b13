package fake

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"

	"golang.org/x/oauth2"
)

// A consent waits for its code to be traded for a token.
type consent struct{ login, challenge string }

func (t *Tracker) routeIssuer() {
	t.mux.HandleFunc("GET /.well-known/openid-configuration", metadata)
	t.mux.HandleFunc("GET /authorize", askWho)
	t.mux.HandleFunc("POST /authorize", t.authorize)
	t.mux.HandleFunc("POST /token", t.token)
	t.mux.HandleFunc("POST /revoke", t.revoke)
}

func metadata(w http.ResponseWriter, r *http.Request) {
	issuer := "http://" + r.Host
	reply(w, http.StatusOK, map[string]string{
		"issuer":                 issuer,
		"authorization_endpoint": issuer + "/authorize",
		"token_endpoint":         issuer + "/token",
		"revocation_endpoint":    issuer + "/revoke",
	})
}

// askWho shows a form that posts to its own address, query and all.
func askWho(w http.ResponseWriter, _ *http.Request) {
	fmt.Fprint(w, `<!doctype html><title>Stand-in tracker</title><h1>Sign in to the stand-in tracker</h1>
<form method="post"><button name="login" value="ann">Ann</button> <button name="login" value="bob">Bob</button></form>`)
}

func (t *Tracker) authorize(w http.ResponseWriter, r *http.Request) {
	back, err := url.Parse(r.FormValue("redirect_uri"))
	if err != nil || back.Hostname() != "127.0.0.1" && back.Hostname() != "localhost" {
		http.Error(w, "redirect_uri must be on loopback", http.StatusBadRequest)
		return
	}
	code := rand.Text()
	t.codes[code] = consent{r.FormValue("login"), r.FormValue("code_challenge")}
	back.RawQuery = url.Values{"code": {code}, "state": {r.FormValue("state")}}.Encode()
	http.Redirect(w, r, back.String(), http.StatusSeeOther)
}

func (t *Tracker) token(w http.ResponseWriter, r *http.Request) {
	given := t.codes[r.FormValue("code")]
	delete(t.codes, r.FormValue("code"))
	if given.challenge != oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) {
		reply(w, http.StatusBadRequest, map[string]string{"error": "invalid_grant"})
		return
	}
	reply(w, http.StatusOK, map[string]string{"access_token": t.newToken(given.login), "token_type": "Bearer"})
}

func (t *Tracker) revoke(_ http.ResponseWriter, r *http.Request) {
	delete(t.logins, r.FormValue("token"))
}

func (t *Tracker) newToken(login string) string {
	token := rand.Text()
	t.logins[token] = login
	return token
}
