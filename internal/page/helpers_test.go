package page

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/masugata-dev/masugata/internal/approval"
	"github.com/masugata-dev/masugata/internal/audit"
	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/identity"
	"github.com/masugata-dev/masugata/internal/identity/devissuer"
	"github.com/masugata-dev/masugata/internal/oauth"
	"github.com/masugata-dev/masugata/internal/provenance"
	"github.com/masugata-dev/masugata/internal/state"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A world is a desk, its audit log and its clock, with ann as the caller.
type world struct {
	Options
	t     *testing.T
	dir   string
	ann   *identity.Caller
	store *flakyStore
	skew  atomic.Int64
	log   bytes.Buffer
}

// flakyStore fails its nth update from now, if failIn is n.
type flakyStore struct {
	state.Store
	failIn atomic.Int64
	before func() // runs in place of the failure, if set
}

func (s *flakyStore) Update(ctx context.Context, caller string, change func(state.Exposure, []byte) ([]byte, error)) error {
	if s.failIn.Add(-1) == 0 {
		if s.before == nil {
			return errors.New("the store is down")
		}
		s.before()
	}
	return s.Store.Update(ctx, caller, change)
}

func newWorld(t *testing.T) *world {
	w := &world{t: t, dir: t.TempDir(), ann: &identity.Caller{Issuer: "local", Subject: "ann"}}
	start := time.Now()
	now := func() time.Time { return start.Add(time.Duration(w.skew.Load())) }
	log, err := audit.Open(w.dir, audit.Options{})
	check(t, err)
	t.Cleanup(func() { log.Close() })
	w.store = &flakyStore{Store: state.NewMemory(w.dir, state.Options{Server: "helpdesk", Now: now})}
	keeper, keeperErr := provenance.NewKeeper(w.store, []byte("key"), now)
	check(t, keeperErr)
	w.Options = Options{
		Server: "helpdesk", Audit: log, Key: []byte(strings.Repeat("k", 32)),
		Desk: &approval.Desk{Store: w.store, Provenance: keeper, Key: []byte("key"), Now: now, Expires: 10 * time.Minute, GrantFor: time.Hour, GrantCalls: 50},
		Log:  slog.New(slog.NewTextHandler(&w.log, &slog.HandlerOptions{Level: slog.LevelDebug})),
	}
	return w
}

func (w *world) wait(d time.Duration) { w.skew.Add(int64(d)) }

func sendReply() approval.Action {
	return approval.Action{
		Client: "desktop-agent", Tool: "send_reply", Effect: effect.Send, To: []string{"dana@customer.example"},
		Args:    []approval.Arg{{Path: "draft_id", Text: "DRF-7"}},
		Preview: []byte("Subject: Re: Charged twice in March\n\nHello Dana,\n\nWe have refunded the second charge. It should reach your card within five working days.\n"),
	}
}

func setStatus(status string) approval.Action {
	return approval.Action{Client: "desktop-agent", Tool: "set_ticket_status", Effect: effect.Write, Args: []approval.Arg{{Path: "status", Text: status}}}
}

// call does what the pipeline does when ann proposes a.
func (w *world) call(a approval.Action) approval.Verdict {
	w.t.Helper()
	return w.request(approval.Request{Action: a})
}

func (w *world) request(r approval.Request) approval.Verdict {
	w.t.Helper()
	history, err := w.Desk.Provenance.Recall(w.t.Context(), w.ann.Key())
	check(w.t, err)
	r.History, r.Caller, r.Grantable, r.Page = history, w.ann.Key(), r.Action.Tool, true
	v, err := w.Desk.Decide(w.t.Context(), &r)
	check(w.t, err)
	return v
}

func (w *world) wantRule(a approval.Action, want string) {
	w.t.Helper()
	if got := w.call(a).Rule; got != want {
		w.t.Errorf("%s: rule %q, want %q", a.Tool, got, want)
	}
}

func (w *world) records() (records []audit.Record) {
	for r, err := range audit.Read(w.dir) {
		check(w.t, err)
		if r.Kind == audit.KindApproval {
			records = append(records, r)
		}
	}
	return records
}

// wantRecords checks the tool, decision and rule of each record.
func (w *world) wantRecords(want ...string) {
	w.t.Helper()
	var got []string
	for _, r := range w.records() {
		got = append(got, r.Tool+" "+r.Decision+" "+r.Rule)
	}
	if !slices.Equal(got, want) {
		w.t.Errorf("records = %q, want %q", got, want)
	}
}

// A cluster is two replicas of the page, which take requests in turn, and their issuer.
type cluster struct {
	*world
	url       string
	replicas  [2]*Remote
	exchanges atomic.Int64 // requests to the issuer's token endpoint
}

func newCluster(t *testing.T) *cluster {
	c := &cluster{world: newWorld(t)}
	var (
		issuer *devissuer.Issuer
		turn   atomic.Int64
	)
	issuing := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/token" {
			c.exchanges.Add(1)
		}
		issuer.ServeHTTP(w, r)
	}))
	c.ann.Issuer = otherSiteURL(issuing)
	issuer, err := devissuer.New(c.ann.Issuer)
	check(t, err)
	issuing.Start()
	t.Cleanup(issuing.Close)

	front := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.URL.Path, Path) {
			http.NotFound(w, r)
			return
		}
		c.replicas[turn.Add(1)%2].ServeHTTP(w, r)
	}))
	c.url = "http://" + front.Listener.Addr().String()
	for i := range c.replicas {
		v, err := oauth.NewVerifier(c.ann.Issuer, c.url+"/mcp", identity.Policy{}, oauth.Options{Log: slog.New(slog.DiscardHandler)})
		check(t, err)
		t.Cleanup(v.Close)
		login, err := oauth.NewLogin(v, oauth.LoginConfig{ClientID: "page", RedirectURL: c.url + Path + "callback", Key: c.Key})
		check(t, err)
		c.replicas[i] = NewRemote(c.Options, c.url, login)
	}
	front.Start()
	t.Cleanup(front.Close)
	return c
}

// restart takes a minute, and loses all but the keys.
func (c *cluster) restart() {
	c.wait(time.Minute)
	c.store.Store = state.NewMemory(c.t.TempDir(), state.Options{Server: "helpdesk", Now: c.Desk.Now})
	for i, p := range c.replicas {
		c.replicas[i] = NewRemote(c.Options, c.url, p.login)
	}
}

// otherSiteURL names s so that, to a browser, it is another site than 127.0.0.1.
func otherSiteURL(s *httptest.Server) string {
	return "http://" + strings.Replace(s.Listener.Addr().String(), "127.0.0.1", "localhost", 1)
}

func (c *cluster) offer(a approval.Action) string {
	link, err := c.replicas[0].Offer(c.call(a).ID)
	check(c.t, err)
	return link
}

func (c *cluster) signIn(user string) *client {
	b := newClient(c.t)
	b.post(b.get(c.url+Path).url.String(), url.Values{"user": {user}}).want(http.StatusOK, "Waiting for you")
	return b
}

// A client is a browser without a screen.
type client struct {
	t *testing.T
	http.Client
}

func newClient(t *testing.T) *client {
	jar, err := cookiejar.New(nil)
	check(t, err)
	return &client{t, http.Client{Jar: jar}}
}

type answer struct {
	t      *testing.T
	status int
	header http.Header
	url    *url.URL
	body   string
}

// do sends a request with headers, given as names and values.
func (b *client) do(method, target, body string, headers ...string) answer {
	b.t.Helper()
	r, err := http.NewRequest(method, target, strings.NewReader(body))
	check(b.t, err)
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	r.Host = r.Header.Get("Host")
	resp, err := b.Do(r)
	check(b.t, err)
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	check(b.t, err)
	return answer{b.t, resp.StatusCode, resp.Header, resp.Request.URL, string(text)}
}

func (b *client) get(target string, headers ...string) answer {
	b.t.Helper()
	return b.do(http.MethodGet, target, "", headers...)
}

func (b *client) post(target string, form url.Values, headers ...string) answer {
	b.t.Helper()
	return b.do(http.MethodPost, target, form.Encode(), headers...)
}

// press submits the first form of a page.
func (b *client) press(a answer, choice string, headers ...string) answer {
	b.t.Helper()
	action, form := a.form(choice)
	return b.post(action, form, headers...)
}

var firstForm = regexp.MustCompile(`(?s)action="([^"]+)".*?name="token" value="([^"]+)"`)

func (a answer) form(choice string) (action string, form url.Values) {
	a.t.Helper()
	m := firstForm.FindStringSubmatch(a.body)
	if m == nil {
		a.t.Fatalf("no form in:\n%s", a.main())
	}
	return "http://" + a.url.Host + m[1], url.Values{"token": {m[2]}, "choice": {choice}}
}

func (a answer) main() string { return a.body[strings.Index(a.body, "<main>")+1:] }

func (a answer) want(status int, texts ...string) answer {
	a.t.Helper()
	if a.status != status {
		a.t.Fatalf("status %d, want %d:\n%s", a.status, status, a.main())
	}
	for _, text := range texts {
		if !strings.Contains(a.body, text) {
			a.t.Errorf("no %q in:\n%s", text, a.main())
		}
	}
	return a
}

func (a answer) lacks(text string) answer {
	a.t.Helper()
	if strings.Contains(a.body, text) {
		a.t.Errorf("%q is in:\n%s", text, a.main())
	}
	return a
}

func (w *world) readPrivateData() {
	check(w.t, w.store.Expose(w.t.Context(), w.ann.Key(), state.Reading{Time: w.Desk.Now(), Tool: "get_ticket", Private: true}))
}
