package devissuer_test

import (
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/oauth2"

	"github.com/masugata-dev/masugata/internal/identity"
	"github.com/masugata-dev/masugata/internal/identity/devissuer"
	"github.com/masugata-dev/masugata/internal/oauth"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestTokenAndSignInPassTheRealChecks(t *testing.T) {
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	defer server.Close()
	issuer, err := devissuer.New(server.URL + "/dev")
	check(t, err)
	mux.Handle("/dev/", issuer)
	v, err := oauth.NewVerifier(server.URL+"/dev", server.URL+"/mcp", identity.Policy{TenantClaim: "team"}, oauth.Options{Log: slog.New(slog.DiscardHandler)})
	check(t, err)
	defer v.Close()

	token := devissuer.Token{Subject: "ann", Client: "cli", Audience: server.URL + "/mcp", Scopes: []string{"a", "b"}, Claims: map[string]string{"team": "blue", "sub": "bob"}}
	caller, err := v.Verify(t.Context(), issuer.Token(token))
	check(t, err)
	if caller.Subject != "ann" || caller.Client != "cli" || caller.Tenant != "blue" || !slices.Equal(caller.Scopes, token.Scopes) {
		t.Errorf("caller = %+v", caller)
	}
	token.TTL = -time.Second
	if _, err := v.Verify(t.Context(), issuer.Token(token)); err == nil {
		t.Error("an expired token passed")
	}

	login, err := oauth.NewLogin(v, oauth.LoginConfig{ClientID: "page", RedirectURL: server.URL + "/callback", Key: make([]byte, 32)})
	check(t, err)
	mux.HandleFunc("/start", func(w http.ResponseWriter, r *http.Request) { login.Start(w, r, "/back") })
	mux.HandleFunc("/callback", func(w http.ResponseWriter, r *http.Request) {
		who, returnTo, err := login.Finish(w, r)
		fmt.Fprint(w, who.Key() == caller.Key(), " ", returnTo, " ", err)
	})
	browser := server.Client()
	browser.Jar, err = cookiejar.New(nil)
	check(t, err)
	for user, want := range map[string]string{"ann": "true /back <nil>", "bob": "false /back <nil>"} {
		form, err := browser.Get(server.URL + "/start")
		check(t, err)
		form.Body.Close()
		done, err := browser.PostForm(form.Request.URL.String(), url.Values{"user": {user}})
		check(t, err)
		got, err := io.ReadAll(done.Body)
		done.Body.Close()
		if string(got) != want {
			t.Errorf("%s: got %q, %v", user, got, err)
		}
	}
}

const (
	home     = "http://localhost" // never dialed: these tests call the handler
	verifier = "a-code-verifier"
)

func newIssuer(t *testing.T) *devissuer.Issuer {
	issuer, err := devissuer.New(home)
	check(t, err)
	return issuer
}

func post(target string, form url.Values) *http.Request {
	r := httptest.NewRequest(http.MethodPost, home+target, strings.NewReader(form.Encode()))
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	r.RemoteAddr = "127.0.0.1:1"
	return r
}

func serve(h http.Handler, r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	return w
}

// signIn is a filled form, with one parameter of the request set to value.
func signIn(name, value string) *http.Request {
	query := url.Values{
		"response_type": {"code"}, "client_id": {"page"}, "redirect_uri": {home + "/back"},
		"code_challenge_method": {"S256"}, "code_challenge": {oauth2.S256ChallengeFromVerifier(verifier)},
	}
	query.Set(name, value)
	return post("/authorize?"+query.Encode(), url.Values{"user": {"ann"}})
}

func TestLoopbackOnly(t *testing.T) {
	if _, err := devissuer.New("https://issuer.test"); err == nil {
		t.Error("New accepted a host that is not loopback")
	}
	for name, change := range map[string]func(*http.Request){
		"host":       func(r *http.Request) { r.Host = "other.test" },
		"peer":       func(r *http.Request) { r.RemoteAddr = "192.0.2.1:1" },
		"other site": func(r *http.Request) { r.Header.Set("Sec-Fetch-Site", "cross-site") },
	} {
		r := signIn("state", "s")
		change(r)
		if w := serve(newIssuer(t), r); w.Code != http.StatusForbidden {
			t.Errorf("%s: status %d", name, w.Code)
		}
	}
}

func TestBadSignInRequests(t *testing.T) {
	for name, value := range map[string]string{
		"redirect_uri": "https://localhost.other.test/", "code_challenge": "", "code_challenge_method": "plain",
		"response_type": "token", "client_id": "", "state": strings.Repeat("a", 8<<10),
	} {
		if w := serve(newIssuer(t), signIn(name, value)); w.Code != http.StatusBadRequest {
			t.Errorf("%s: status %d", name, w.Code)
		}
	}
	r := signIn("client_id", "<b>")
	r.Method = http.MethodGet
	if page := serve(newIssuer(t), r).Body.String(); !strings.Contains(page, "&lt;b&gt;") {
		t.Errorf("the client id is not escaped:\n%s", page)
	}
}

func TestCodes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		issuer := newIssuer(t)
		newCode := func() url.Values {
			back, err := url.Parse(serve(issuer, signIn("state", "s")).Header().Get("Location"))
			check(t, err)
			return url.Values{"grant_type": {"authorization_code"}, "code": back.Query()["code"], "client_id": {"page"}, "redirect_uri": {home + "/back"}, "code_verifier": {verifier}}
		}
		works := func(form url.Values) bool { return serve(issuer, post("/token", form)).Code == http.StatusOK }

		if form := newCode(); !works(form) || works(form) {
			t.Error("a code must work once")
		}
		for name := range newCode() {
			form := newCode()
			if form.Set(name, "other"); works(form) {
				t.Errorf("a wrong %s passed", name)
			}
		}
		old := newCode()
		for range 256 {
			newCode()
		}
		if works(newCode()) {
			t.Error("codes are not capped")
		}
		time.Sleep(61 * time.Second)
		if works(old) || !works(newCode()) {
			t.Error("codes must expire, and make room")
		}
	})
}
