package account_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/masugata-dev/masugata/internal/account"
	"github.com/masugata-dev/masugata/internal/account/accounttest"
	"github.com/masugata-dev/masugata/internal/config"
	"github.com/masugata-dev/masugata/internal/identity"
	"github.com/masugata-dev/masugata/internal/oauth"
	"github.com/masugata-dev/masugata/internal/permit"
	"github.com/masugata-dev/masugata/internal/vault"
)

// A world has the accounts "tracker" and "wiki", which are linked, and "billing", which is exchanged.
type world struct {
	*account.Keeper
	t        *testing.T
	issuer   *accounttest.Issuer
	dir      string
	now      time.Time
	ann, bob *identity.Caller
}

func newWorld(t *testing.T) *world {
	w := &world{t: t, issuer: accounttest.Start(t), dir: t.TempDir(), now: time.Now()}
	w.ann, w.bob = w.caller("ann", "ann's own token"), w.caller("bob", "bob's own token")
	w.Keeper = w.process()
	return w
}

// process returns the keeper of one more process on the same state folder.
func (w *world) process() *account.Keeper {
	k := account.NewKeeper(vault.NewFolder(w.dir), []byte("a made-up key of the server's"), func() time.Time { return w.now })
	settings := config.Account{Issuer: w.issuer.URL, ClientID: "desk", Scopes: []string{"issues"}, Resource: "https://api.example"}
	k.Add("tracker", settings, accounttest.Secret)
	k.Add("wiki", settings, accounttest.Secret)
	settings.Exchange = true
	k.Add("billing", settings, accounttest.Secret)
	return k
}

func (w *world) caller(name, token string) *identity.Caller {
	who := &identity.Caller{Issuer: w.issuer.URL, Subject: name}
	who.Hide(token)
	return who
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func recorded() error { return nil }

func (w *world) begin(who *identity.Caller) (sealed string, answer url.Values) {
	w.t.Helper()
	address, sealed, err := w.Begin(w.t.Context(), who.Key(), "tracker", "https://mcp.example/back", "")
	w.must(err)
	return sealed, w.issuer.Consent(address)
}

func (w *world) link(who *identity.Caller) {
	w.t.Helper()
	sealed, answer := w.begin(who)
	w.must(w.Finish(w.t.Context(), who.Key(), "tracker", sealed, answer, recorded))
}

func (w *world) token(who *identity.Caller, name string) string {
	w.t.Helper()
	token, err := w.Token(w.t.Context(), who, name)
	if err != nil || !w.issuer.Live(token) {
		w.t.Errorf("got the token %q and %v, want a live one", token, err)
	}
	return token
}

func (w *world) wantUnlinked(who *identity.Caller, name string) {
	w.t.Helper()
	if token, err := w.Token(w.t.Context(), who, name); !errors.Is(err, vault.ErrNoToken) {
		w.t.Errorf("got the token %q and %v, want no link", token, err)
	}
}

func (w *world) wantRefusal(who *identity.Caller, name, rule string) (text string) {
	w.t.Helper()
	_, err := w.Token(w.t.Context(), who, name)
	if refusal, ok := errors.AsType[*permit.Refusal](err); !ok || refusal.Rule != rule {
		w.t.Fatalf("got %v, want a refusal under %s", err, rule)
	}
	return err.Error()
}

func (w *world) wantRequests(n int) {
	w.t.Helper()
	if got := w.issuer.Requests(); len(got) != n {
		w.t.Errorf("the issuer got %d requests, want %d: %v", len(got), n, got)
	}
}

func (w *world) files() []string {
	names, err := filepath.Glob(filepath.Join(w.dir, "accounts", "*.token"))
	w.must(err)
	return names
}

func answering(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func TestALinkIsOnePersonsForOneAccount(t *testing.T) {
	w := newWorld(t)
	w.link(w.ann)
	w.token(w.ann, "tracker")
	w.wantUnlinked(w.bob, "tracker")
	w.wantUnlinked(w.ann, "wiki")
	w.wantRefusal(w.ann, "unknown", "account_refused")
	w.wantRequests(1)
}

func TestOnlyWhoBeganALinkFinishesIt(t *testing.T) {
	w := newWorld(t)
	sealed, answer := w.begin(w.ann)
	another, _ := w.begin(w.ann)
	finish := func(who *identity.Caller, name, sealed string) error {
		return w.Finish(t.Context(), who.Key(), name, sealed, answer, recorded)
	}
	failures := map[string]error{
		"another person":  finish(w.bob, "tracker", sealed),
		"another account": finish(w.ann, "wiki", sealed),
		"another browser": finish(w.ann, "tracker", ""),
		"another attempt": finish(w.ann, "tracker", another),
	}
	w.now = w.now.Add(account.AttemptLife)
	failures["too late"] = finish(w.ann, "tracker", sealed)
	for name, err := range failures {
		if !errors.Is(err, account.ErrNotBegun) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	w.wantRequests(0)
}

func TestAnAnswerMustBeAYesFromTheAccountsIssuer(t *testing.T) {
	w := newWorld(t)
	for name, change := range map[string]func(url.Values){
		"another issuer": func(answer url.Values) { answer.Set("iss", "https://other.example") },
		"no issuer":      func(answer url.Values) { answer.Del("iss") },
		"an error":       func(answer url.Values) { answer.Set("error", "access_denied") },
	} {
		sealed, answer := w.begin(w.ann)
		change(answer)
		if err := w.Finish(t.Context(), w.ann.Key(), "tracker", sealed, answer, recorded); !errors.Is(err, oauth.ErrRefused) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	w.wantRequests(0)
}

func TestNoLinkWithoutARecord(t *testing.T) {
	w := newWorld(t)
	sealed, answer := w.begin(w.ann)
	if err := w.Finish(t.Context(), w.ann.Key(), "tracker", sealed, answer, func() error { return os.ErrClosed }); err == nil {
		t.Error("no error")
	}
	w.wantUnlinked(w.ann, "tracker")
}

func TestProcessesRefreshOnce(t *testing.T) {
	w := newWorld(t)
	w.link(w.ann)
	for round := range 3 {
		w.now = w.now.Add(time.Hour)
		var calls sync.WaitGroup
		for range 16 {
			other := *w
			other.Keeper = w.process()
			calls.Go(func() { other.token(w.ann, "tracker") })
		}
		calls.Wait()
		w.wantRequests(2 + round)
	}
}

func TestACancelledCallKeepsTheRotatedToken(t *testing.T) {
	w := newWorld(t)
	w.link(w.ann)
	w.now = w.now.Add(time.Hour)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	w.issuer.Override(func(rw http.ResponseWriter, _ *http.Request) {
		cancel()
		time.Sleep(50 * time.Millisecond) // for the cancellation to arrive first
		fmt.Fprint(rw, `{"access_token":"the next access token","refresh_token":"the next refresh token"}`)
	})
	_, _ = w.Token(ctx, w.ann, "tracker")
	if token, err := w.Token(t.Context(), w.ann, "tracker"); token != "the next access token" {
		t.Errorf("got %q, %v", token, err)
	}
	w.wantRequests(2)
}

func TestOnlyARefusalEndsALink(t *testing.T) {
	w := newWorld(t)
	w.link(w.ann)
	w.now = w.now.Add(time.Hour)
	for _, failure := range []http.HandlerFunc{
		answering(http.StatusBadGateway, `{"error":"a-quoted-token"}`),
		answering(http.StatusUnauthorized, `{"error":"invalid_client","error_description":"a-quoted-token"}`),
		answering(http.StatusOK, `"a-quoted-token"`),
		answering(http.StatusOK, `{"access_token":"short"}`),
		http.RedirectHandler(w.issuer.URL+"/revoke", http.StatusTemporaryRedirect).ServeHTTP,
	} {
		w.issuer.Override(failure)
		if text := w.wantRefusal(w.ann, "tracker", "account_unavailable"); strings.Contains(text, "a-quoted-token") {
			t.Errorf("the error quotes the answer: %s", text)
		}
	}
	w.wantRequests(6)
	w.issuer.Override(nil)
	w.token(w.ann, "tracker")

	w.now = w.now.Add(time.Hour)
	w.issuer.End("")
	w.wantUnlinked(w.ann, "tracker")
	if left := w.files(); len(left) > 0 {
		t.Errorf("%q is left", left)
	}
}

func TestRejectingAnOldTokenKeepsTheNewOne(t *testing.T) {
	w := newWorld(t)
	w.link(w.ann)
	old := w.token(w.ann, "tracker")
	for range 2 {
		w.must(w.Reject(t.Context(), w.ann, "tracker", old))
		if w.token(w.ann, "tracker") == old {
			t.Error("the rejected token is used again")
		}
	}
	w.wantRequests(2)
}

func TestOnlyAnUnusedLinkLapses(t *testing.T) {
	w := newWorld(t)
	w.issuer.Override(answering(http.StatusOK, `{"access_token":"a token that never expires"}`))
	w.link(w.ann)
	w.link(w.bob)
	for range 2 {
		w.now = w.now.Add(vault.Life / 2)
		_, err := w.Token(t.Context(), w.ann, "tracker")
		w.must(err)
	}
	w.wantUnlinked(w.bob, "tracker")
}

func TestATokenGoesToNoOtherIssuer(t *testing.T) {
	w := newWorld(t)
	w.link(w.ann)
	w.now = w.now.Add(time.Hour)
	w.issuer = accounttest.Start(t)
	w.Keeper = w.process()
	w.wantUnlinked(w.ann, "tracker")
	w.wantRequests(0)
}

func TestUnlinkRemovesAndRevokes(t *testing.T) {
	w := newWorld(t)
	w.link(w.ann)
	w.must(w.Unlink(t.Context(), w.ann.Key(), "tracker"))
	w.wantUnlinked(w.ann, "tracker")
	if revoked := w.issuer.Requests()[1].Get("token"); !strings.HasPrefix(revoked, "refresh-") || w.issuer.Live(revoked) {
		t.Errorf("%q was not revoked", revoked)
	}

	w.link(w.ann)
	w.issuer.Override(answering(http.StatusBadGateway, ""))
	if err := w.Unlink(t.Context(), w.ann.Key(), "tracker"); !errors.Is(err, account.ErrNotRevoked) {
		t.Errorf("got %v", err)
	}
	w.wantUnlinked(w.ann, "tracker")
}

func TestAnIssuerWithoutMetadata(t *testing.T) {
	w := newWorld(t)
	settings := config.Account{Issuer: w.issuer.URL + "/none", ClientID: "desk", AuthorizeURL: w.issuer.URL + "/authorize", TokenURL: w.issuer.URL + "/token"}
	w.Add("tracker", settings, accounttest.Secret)
	sealed, answer := w.begin(w.ann)
	answer.Del("iss")
	w.must(w.Finish(t.Context(), w.ann.Key(), "tracker", sealed, answer, recorded))
	w.token(w.ann, "tracker")
}

func TestAnExchangeIsForOneTokenOfTheCallers(t *testing.T) {
	w := newWorld(t)
	var calls sync.WaitGroup
	for range 16 {
		calls.Go(func() { w.token(w.ann, "billing") })
	}
	calls.Wait()
	w.wantRequests(1)
	if form := w.issuer.Requests()[0]; form.Get("subject_token") != w.ann.Token() || form.Get("scope") != "issues" || form.Get("resource") != "https://api.example" {
		t.Errorf("the request was %v", form)
	}
	w.now = w.now.Add(time.Hour)
	w.token(w.ann, "billing")
	w.token(w.bob, "billing")
	w.token(w.caller("ann", "a narrower token of ann's"), "billing")
	w.wantRequests(4)
}

func TestTheCallersTokenGoesOnlyToItsIssuer(t *testing.T) {
	w := newWorld(t)
	w.bob.Issuer = "https://other.example"
	w.wantRefusal(w.bob, "billing", "account_refused")
	w.wantRequests(0)

	w.issuer.Override(answering(http.StatusOK, fmt.Sprintf(`{"access_token":%q}`, w.ann.Token())))
	w.wantRefusal(w.ann, "billing", "account_refused")
}
