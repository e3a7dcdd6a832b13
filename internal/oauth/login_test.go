package oauth_test

import (
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/oauth2"

	"github.com/masugata-dev/masugata/internal/identity"
	"github.com/masugata-dev/masugata/internal/oauth"
)

const tokenURL = issuerURL + "/token"

var pageClient = oauth.LoginConfig{
	ClientID:     "page",
	ClientSecret: "fake-secret",
	RedirectURL:  "https://mcp.test/approvals/callback",
	Key:          []byte(strings.Repeat("k", 32)),
}

// A visit is a browser between Start and Finish.
type visit struct {
	cookie *http.Cookie
	sent   url.Values // to the issuer
	answer url.Values // from the issuer
}

func startAt(l *oauth.Login, returnTo string) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	l.Start(w, httptest.NewRequest(http.MethodGet, "/", nil), returnTo)
	return w
}

func start(l *oauth.Login) *visit {
	h := startAt(l, "/approvals/1?a=b").Header()
	sent := must(url.Parse(h.Get("Location"))).Query()
	return &visit{must(http.ParseSetCookie(h.Get("Set-Cookie"))), sent, url.Values{"code": {"c"}, "state": sent["state"]}}
}

func (b *visit) finish(l *oauth.Login, w http.ResponseWriter) (identity.Visitor, string, error) {
	r := httptest.NewRequest(http.MethodGet, "/approvals/callback?"+b.answer.Encode(), nil)
	r.AddCookie(b.cookie)
	return l.Finish(w, r)
}

// tokens is a token endpoint whose ID token has the given changes.
func (b *visit) tokens(s signer, changes object) http.HandlerFunc {
	claims := object{"aud": "page", "scope": nil, "nonce": b.sent.Get("nonce")}
	for name, value := range changes {
		claims[name] = value
	}
	return document(object{"access_token": "unused", "id_token": s.sign(nil, claims)})
}

func TestOnlySwitchingAccountsMakesTheIssuerAskAgain(t *testing.T) {
	run(t, "prompt", func(t *testing.T, m *mock) {
		l := must(oauth.NewLogin(m.verifier(t, identity.Policy{}), pageClient))
		w := httptest.NewRecorder()
		l.Switch(w, httptest.NewRequest(http.MethodGet, "/", nil), "/approvals/")
		switched := must(url.Parse(w.Header().Get("Location"))).Query()
		if first := start(l).sent; first.Has("prompt") || switched.Get("prompt") != "login" || !switched.Has("code_challenge") {
			t.Errorf("Start sent %v, and Switch %v", first, switched)
		}
	})
}

func TestLogin(t *testing.T) {
	entra := identity.Policy{SubjectClaim: "oid", TenantClaim: "tid", JWKS: jwksURL}
	for _, method := range []string{"client_secret_basic", "client_secret_post"} {
		run(t, method, func(t *testing.T, m *mock) {
			m.serve(discoveryURL, with(metadata(), object{"token_endpoint_auth_methods_supported": []string{method}}))
			v := m.verifier(t, entra)
			synctest.Wait()
			b := start(must(oauth.NewLogin(v, pageClient)))
			if c := b.cookie; !c.Secure || !c.HttpOnly || c.SameSite != http.SameSiteLaxMode || !strings.HasPrefix(c.Name, "__Host-") {
				t.Errorf("cookie %v", c)
			}
			m.handle(tokenURL, func(w http.ResponseWriter, r *http.Request) {
				_, secret, _ := r.BasicAuth()
				if method == "client_secret_post" {
					secret = r.PostFormValue("client_secret")
				}
				if secret != pageClient.ClientSecret || b.sent.Get("scope") != "openid profile" ||
					oauth2.S256ChallengeFromVerifier(r.PostFormValue("code_verifier")) != b.sent.Get("code_challenge") {
					t.Errorf("sent %v, then %v", b.sent, r.PostForm)
				}
				b.tokens(m.signer, object{"sub": "for-page", "oid": "o", "tid": "t"})(w, r)
			})

			replica, w := must(oauth.NewLogin(m.verifier(t, entra), pageClient)), httptest.NewRecorder()
			who, returnTo, err := b.finish(replica, w)
			wantErr(t, err, accepted)
			caller := verify(t, v, m.sign(nil, object{"sub": "for-api", "oid": "o", "tid": "t"}), accepted)
			if who.Key() != caller.Key() || who.Tenant != "t" || returnTo != "/approvals/1?a=b" {
				t.Errorf("got %+v, %q", who, returnTo)
			}
			if must(http.ParseSetCookie(w.Header().Get("Set-Cookie"))).MaxAge >= 0 {
				t.Error("the cookie was not cleared")
			}
		})
	}
}

func TestLoginRefusals(t *testing.T) {
	const notStarted, notOurs = "not started in this browser", "not for this sign-in"
	for name, c := range map[string]struct {
		claims object
		change func(*mock, *visit)
		want   string
	}{
		"nothing wrong":   {claims: object{"aud": []string{"page", "x"}, "azp": "page"}, want: accepted},
		"no cookie":       {change: func(_ *mock, b *visit) { b.cookie.Name = "other" }, want: notStarted},
		"other state":     {change: func(_ *mock, b *visit) { b.answer.Set("state", "other") }, want: notStarted},
		"no state":        {change: func(_ *mock, b *visit) { b.answer.Del("state") }, want: notStarted},
		"too late":        {change: func(*mock, *visit) { time.Sleep(10 * time.Minute) }, want: notStarted},
		"mixed-up issuer": {change: func(_ *mock, b *visit) { b.answer.Set("iss", "https://other.test") }, want: "another issuer"},
		"declined":        {change: func(_ *mock, b *visit) { b.answer.Set("error", "access_denied") }, want: "did not sign you in"},
		"code refused":    {change: func(m *mock, _ *visit) { m.handle(tokenURL, nil) }, want: "did not complete"},
		"issuer down":     {change: func(m *mock, _ *visit) { m.setDown(true) }, want: unavailable},
		"no ID token":     {change: func(m *mock, _ *visit) { m.serve(tokenURL, object{"access_token": "a"}) }, want: "no ID token"},
		"forged":          {change: func(m *mock, b *visit) { m.handle(tokenURL, b.tokens(newSigner(m.id), nil)) }, want: "signature is wrong"},
		"redirected": {change: func(m *mock, b *visit) {
			m.handle(tokenURL, redirect(tokenURL+"2"))
			m.handle(tokenURL+"2", b.tokens(m.signer, nil))
		}, want: "did not complete"},
		"other nonce":    {claims: object{"nonce": "other"}, want: notOurs},
		"no nonce":       {claims: object{"nonce": nil}, want: notOurs},
		"other audience": {claims: object{"aud": "x"}, want: notOurs},
		"other party":    {claims: object{"azp": "x"}, want: notOurs},
		"unnamed party":  {claims: object{"aud": []string{"page", "x"}}, want: notOurs},
		"expired":        {claims: object{"exp": 1}, want: "expired"},
		"no subject":     {claims: object{"sub": nil}, want: "no subject"},
	} {
		run(t, name, func(t *testing.T, m *mock) {
			l := must(oauth.NewLogin(m.verifier(t, identity.Policy{}), pageClient))
			b := start(l)
			m.handle(tokenURL, b.tokens(m.signer, c.claims))
			if c.change != nil {
				c.change(m, b)
			}
			_, _, err := b.finish(l, httptest.NewRecorder())
			wantErr(t, err, c.want)
			if strings.Contains(m.logged(), pageClient.ClientSecret) {
				t.Errorf("log:\n%s", m.logged())
			}
		})
	}
}

func TestLoginLimits(t *testing.T) {
	run(t, "returns only to this server", func(t *testing.T, m *mock) {
		l := must(oauth.NewLogin(m.verifier(t, identity.Policy{}), pageClient))
		for _, returnTo := range []string{"", "https://other.test", "//other.test", `/\other.test`, "/\t/other.test", `/a/../\other.test`, "/" + strings.Repeat("a", 1024)} {
			if w := startAt(l, returnTo); w.Code != http.StatusBadRequest {
				t.Errorf("%q: status %d", returnTo, w.Code)
			}
		}
	})
	run(t, "issuer down", func(t *testing.T, m *mock) {
		m.setDown(true)
		if w := startAt(must(oauth.NewLogin(m.verifier(t, identity.Policy{}), pageClient)), "/"); w.Code != http.StatusServiceUnavailable {
			t.Errorf("status %d", w.Code)
		}
	})
	run(t, "few exchanges at once", func(t *testing.T, m *mock) {
		l := must(oauth.NewLogin(m.verifier(t, identity.Policy{}), pageClient))
		b := start(l)
		m.handle(tokenURL, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
		var visits sync.WaitGroup
		for range 40 {
			visits.Go(func() { _, _, _ = b.finish(l, httptest.NewRecorder()) })
		}
		synctest.Wait()
		if n := m.count(tokenURL); n != 16 {
			t.Errorf("%d requests at once", n)
		}
		visits.Wait()
	})
	run(t, "settings", func(t *testing.T, m *mock) {
		v := m.verifier(t, identity.Policy{})
		for want, c := range map[string]oauth.LoginConfig{
			"loopback only":  {ClientID: "page", RedirectURL: "http://mcp.test/callback", Key: pageClient.Key},
			"page.client_id": {RedirectURL: pageClient.RedirectURL, Key: pageClient.Key},
			"key":            {ClientID: "page", RedirectURL: pageClient.RedirectURL},
		} {
			_, err := oauth.NewLogin(v, c)
			wantErr(t, err, want)
		}
	})
}

func TestABrowserKeepsOnlyItsLatestSignIns(t *testing.T) {
	run(t, "many tabs", func(t *testing.T, m *mock) {
		l, jar := must(oauth.NewLogin(m.verifier(t, identity.Policy{}), pageClient)), must(cookiejar.New(nil))
		page, started := must(url.Parse(pageClient.RedirectURL)), []string{}
		for range 20 {
			w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/", nil)
			for _, c := range jar.Cookies(page) {
				r.AddCookie(c)
			}
			l.Start(w, r, "/")
			cookies := w.Result().Cookies()
			jar.SetCookies(page, cookies)
			started = append(started, cookies[0].Name)
		}
		if kept := jar.Cookies(page); len(kept) != 8 || kept[0].Name != started[12] {
			t.Errorf("the browser keeps %d, from %s", len(kept), kept[0].Name)
		}
	})
}
