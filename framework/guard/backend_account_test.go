package guard_test

import (
	"context"
	"fmt"
	"html"
	"io"
	"io/fs"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/masugata-dev/masugata/framework"
	"github.com/masugata-dev/masugata/framework/frameworktest"
	"github.com/masugata-dev/masugata/framework/guard"
	"github.com/masugata-dev/masugata/internal/account/accounttest"
)

// A tracker is a server over a backend that answers with the token that it was sent.
type tracker struct {
	*frameworktest.Kit
	t        *testing.T
	issuer   *accounttest.Issuer
	sent     atomic.Value // the last token
	requests atomic.Int32
}

const givenToken = "anns-own-tracker-pass"

func startTracker(t *testing.T) *tracker {
	tr := &tracker{t: t, issuer: accounttest.Start(t)}
	backend := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		tr.sent.Store(token)
		tr.requests.Add(1)
		if !tr.issuer.Live(token) && token != givenToken {
			w.WriteHeader(http.StatusUnauthorized)
		}
		fmt.Fprintf(w, `"I saw %s there"`, token)
	}))
	t.Cleanup(backend.Close)

	api, err := guard.Backend(backend.URL, guard.BackendOptions{Account: "tracker"})
	tr.must(err)
	type echo struct {
		Text framework.Untrusted[string] `json:"text"`
	}
	s := framework.New("tracker", "1.0.0")
	s.ScopeOnly = "the backend decides, by the user's own token"
	add := func(name, method string, e framework.Effect) {
		framework.Add(s, framework.Tool[struct{}, echo]{
			Name: name, Description: "Uses the tracker.", Effect: e, Scopes: []string{"issues"},
			Run: func(ctx context.Context, _ framework.Caller, _ struct{}) (echo, error) {
				text, err := guard.JSON[string](ctx, api, method, "/issues", nil)
				return echo{framework.Mark(text)}, err
			},
		})
	}
	add("list_issues", http.MethodGet, framework.Read)
	add("add_issue", http.MethodPost, framework.Write)
	t.Setenv("TRACKER_SECRET", accounttest.Secret)
	tr.Kit = frameworktest.Start(t, s, frameworktest.Config(fmt.Sprintf(
		"[accounts.tracker]\nissuer = %q\nclient_id = 'desk'\nclient_secret = 'env:TRACKER_SECRET'\nscopes = ['issues:all']", tr.issuer.URL)))
	return tr
}

func (tr *tracker) must(err error) {
	tr.t.Helper()
	if err != nil {
		tr.t.Fatal(err)
	}
}

func (tr *tracker) find(pattern, text string) string {
	tr.t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if match == nil {
		tr.t.Fatalf("no %s in %s", pattern, text)
	}
	return html.UnescapeString(match[1])
}

func (tr *tracker) list(user string) *frameworktest.Result {
	return tr.As(user).Call("list_issues", "{}")
}

// A visitor is a browser that is signed in to the page.
type visitor struct {
	*tracker
	http.Client
	at   *url.URL
	page string
}

// visit opens the link that user's call is refused with.
func (tr *tracker) visit(user string) *visitor {
	v := &visitor{tracker: tr, at: new(url.URL)}
	v.Jar, _ = cookiejar.New(nil)
	v.open(tr.find(`link it at (\S+)`, tr.list(user).Is("account_not_linked").Text), nil, "Development sign-in")
	v.open("", url.Values{"user": {user}}, "issues:all")
	return v
}

// open gets a reference, or posts a form to it, and wants a text in the answer.
func (v *visitor) open(reference string, form url.Values, want string) {
	v.t.Helper()
	target, err := v.at.Parse(reference)
	v.must(err)
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	req, err := http.NewRequest(method, target.String(), strings.NewReader(form.Encode()))
	v.must(err)
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	resp, err := v.Do(req)
	v.must(err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	v.must(err)
	v.at, v.page = resp.Request.URL, string(body)
	if !strings.Contains(v.page, want) {
		v.t.Fatalf("%s lacks %q:\n%s", v.at, want, v.page)
	}
}

func (v *visitor) beginLink() string { return v.find(`href="([^"]*\.begin[^"]*)"`, v.page) }

func (v *visitor) link() { v.open(v.beginLink(), nil, "account is linked") }

func TestLinkUseAndRemoveAnAccount(t *testing.T) {
	tr := startTracker(t)
	ann := tr.visit("ann")
	if tr.requests.Load() > 0 {
		t.Error("the backend got a request with no token")
	}
	ann.link()
	tr.Restart()
	result := tr.list("ann").OK()
	token := tr.sent.Load().(string)
	if strings.Contains(result.Raw, token) || !strings.Contains(result.Text, "I saw") {
		t.Errorf("the token is not masked in %s", result.Raw)
	}
	tr.list("bob").Is("account_not_linked")
	tr.As("ann").Call("add_issue", "{}").Is(frameworktest.Asked).Approve().OK() // linking approves no call

	tr.must(filepath.WalkDir(tr.State, func(path string, _ fs.DirEntry, err error) error {
		if text, _ := os.ReadFile(path); strings.Contains(string(text), token) || strings.Contains(string(text), "refresh-") {
			t.Errorf("%s holds a token", path)
		}
		return err
	}))

	ann.open("account-tracker", url.Values{"token": {"forged"}}, "Nothing was decided")
	tr.list("ann").OK()
	ann.open("/approvals/", nil, "linked just now")
	ann.open("account-tracker", url.Values{"token": {tr.find(`(?s)Your accounts.*name="token" value="([^"]*)"`, ann.page)}}, "not linked")
	tr.list("ann").Is("account_not_linked")

	var rules []string
	for _, r := range tr.Audit() {
		if r.Tool == "account:tracker" {
			rules = append(rules, r.Subject+" "+r.Rule)
		}
	}
	if got := strings.Join(rules, ", "); got != "ann linked, ann unlinked" {
		t.Errorf("the audit log has %q", got)
	}
}

func TestNobodyFinishesAnothersLink(t *testing.T) {
	tr := startTracker(t)
	ann, bob := tr.visit("ann"), tr.visit("bob")
	bobsLink := bob.beginLink()
	ann.open(bobsLink, nil, "Nothing was decided")
	ann.open("account-tracker.begin", nil, "Nothing was decided")

	// Bob stops before the issuer, and hands that address to Ann.
	bob.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	bob.open(bobsLink, nil, "See Other")
	atIssuer := tr.find(`href="([^"]*)"`, bob.page)
	ann.open(atIssuer, nil, "begun by someone else")

	// Or Ann signs in to the browser in which he began.
	for _, c := range bob.Jar.Cookies(bob.at) {
		if strings.HasSuffix(c.Name, "account-tracker") {
			ann.Jar.SetCookies(bob.at, []*http.Cookie{c})
		}
	}
	ann.open(atIssuer, nil, "begun by someone else")
	tr.list("ann").Is("account_not_linked")
	tr.list("bob").Is("account_not_linked")

	bob.CheckRedirect = nil
	bob.open(atIssuer, nil, "account is linked")
}

func TestATokenThatTheBackendRejectsIsRenewed(t *testing.T) {
	tr := startTracker(t)
	tr.visit("ann").link()
	tr.issuer.End("access-")
	tr.list("ann").OK()

	tr.issuer.End("access-")
	tr.As("ann").Call("add_issue", "{}").Approve().Is("tool_error") // a POST is never repeated
	tr.As("ann").Call("add_issue", "{}").Approve().OK()
	if got := tr.requests.Load(); got != 4 {
		t.Errorf("the backend got %d requests, want 4", got)
	}

	tr.issuer.End("")
	tr.list("ann").Is("account_not_linked")
	refused := tr.As("ann").Call("add_issue", "{}").Approve().Is("account_not_linked")
	if !strings.Contains(refused.Text, "Nothing was changed") {
		t.Errorf("the model is told %q", refused.Text)
	}
}

func TestTheKitGivesAUserAToken(t *testing.T) {
	tr := startTracker(t)
	kit := tr.Kit
	ann := kit.As("ann").WithAccount("tracker", "anns-own-tracker-pass")
	ann.Call("list_issues", "{}").OK()
	kit.As("bob").Call("list_issues", "{}").Is("account_not_linked")

	kit.Restart()
	if result := tr.list("ann").OK(); strings.Contains(result.Raw, givenToken) {
		t.Errorf("the token is not masked in %s", result.Raw)
	}
	ann.WithAccount("tracker", "").Call("list_issues", "{}").Is("account_not_linked")
}

func TestAnAccountIsTheOnlyCredential(t *testing.T) {
	pick := func(context.Context, framework.Caller, bool) (string, error) { return givenToken, nil }
	for _, options := range []guard.BackendOptions{{Account: "tracker", Credential: pick}, {Account: "../tracker"}} {
		if _, err := guard.Backend("https://tracker.example", options); err == nil {
			t.Errorf("%+v is accepted", options)
		}
	}
}

func ExampleBackend_account() {
	tracker, err := guard.Backend("https://tracker.example/api", guard.BackendOptions{Account: "tracker"})
	must(err)
	_, err = guard.JSON[struct{}](ctx, tracker, http.MethodGet, "/issues", nil)
	must(err)
}
