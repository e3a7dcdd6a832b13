package devissuer

import (
	"crypto/rand"
	"html/template"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"
)

const (
	maxFormSize = 8 << 10
	maxCodes    = 256
	codeTTL     = time.Minute
)

// A grant is what an authorization code stands for.
type grant struct {
	user    string
	request url.Values
	expires time.Time
}

// The form posts to its own URL, which holds the request.
var form = template.Must(template.New("").Parse(`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Development sign-in</title>
<h1>Development sign-in</h1>
<p>Sign in to <code>{{.}}</code> with the user name that your token has. This server is in development mode, and asks for no password.</p>
<form method="post">
<label>User name <input name="user" required autofocus maxlength="200" autocapitalize="none"></label>
<button>Sign in</button>
</form>
`))

// authorize asks for a name, then sends the browser back with a code.
func (i *Issuer) authorize(w http.ResponseWriter, r *http.Request) {
	request := r.URL.Query()
	back, ok := loopbackURL(request.Get("redirect_uri"))
	if !ok || len(r.URL.RawQuery) > maxFormSize || request.Get("response_type") != "code" || request.Get("client_id") == "" ||
		request.Get("code_challenge_method") != "S256" || request.Get("code_challenge") == "" {
		http.Error(w, "Sign-in needs response_type=code, a client_id, an S256 code_challenge and a loopback redirect_uri.", http.StatusBadRequest)
		return
	}
	if err := new(http.CrossOriginProtection).Check(r); err != nil {
		http.Error(w, "Sign in with the form itself.", http.StatusForbidden)
		return
	}
	user := strings.TrimSpace(r.PostFormValue("user"))
	if user == "" {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.Header().Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'")
		_ = form.Execute(w, request.Get("client_id")) // fails only when the client has gone
		return
	}
	code, ok := i.issueCode(grant{user, request, time.Now().Add(codeTTL)})
	if !ok {
		http.Error(w, "Too many sign-ins are unfinished. Try again in a minute.", http.StatusTooManyRequests)
		return
	}
	answer := back.Query()
	answer.Set("code", code)
	answer.Set("state", request.Get("state"))
	answer.Set("iss", i.url)
	back.RawQuery = answer.Encode()
	http.Redirect(w, r, back.String(), http.StatusSeeOther)
}

// redeem trades a code for tokens, once.
func (i *Issuer) redeem(w http.ResponseWriter, r *http.Request) {
	g, ok := i.takeCode(r.PostFormValue("code"))
	client := g.request.Get("client_id")
	if !ok || r.PostFormValue("grant_type") != "authorization_code" || r.PostFormValue("client_id") != client ||
		r.PostFormValue("redirect_uri") != g.request.Get("redirect_uri") ||
		oauth2.S256ChallengeFromVerifier(r.PostFormValue("code_verifier")) != g.request.Get("code_challenge") {
		reply(w, http.StatusBadRequest, map[string]string{"error": "invalid_grant"})
		return
	}
	reply(w, http.StatusOK, map[string]string{
		"token_type":   "Bearer",
		"access_token": i.Token(Token{Subject: g.user, Client: client, Audience: g.request.Get("resource"), Scopes: strings.Fields(g.request.Get("scope"))}),
		"id_token":     i.sign("JWT", Token{Subject: g.user, Audience: client, Claims: map[string]string{"azp": client, "nonce": g.request.Get("nonce")}}),
	})
}

func (i *Issuer) issueCode(g grant) (code string, ok bool) {
	i.mu.Lock()
	defer i.mu.Unlock()
	maps.DeleteFunc(i.codes, func(_ string, old grant) bool { return time.Now().After(old.expires) })
	if len(i.codes) >= maxCodes {
		return "", false
	}
	code = rand.Text()
	i.codes[code] = g
	return code, true
}

func (i *Issuer) takeCode(code string) (grant, bool) {
	i.mu.Lock()
	defer i.mu.Unlock()
	g, ok := i.codes[code]
	delete(i.codes, code)
	return g, ok && time.Now().Before(g.expires)
}
