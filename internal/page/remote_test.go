package page

import (
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/masugata-dev/masugata/internal/approval"
	"github.com/masugata-dev/masugata/internal/audit"
	"github.com/masugata-dev/masugata/internal/identity"
)

func TestSignInAndApproveAcrossReplicas(t *testing.T) {
	c, b := newCluster(t), newClient(t)
	id := c.call(sendReply()).ID
	signIn := b.get(c.offer(sendReply())).want(http.StatusOK, "Development sign-in")
	question := b.post(signIn.url.String(), url.Values{"user": {"ann"}}).want(http.StatusOK, "send_reply")
	c.wantRule(sendReply(), approval.RulePage)
	b.press(question, "approved").want(http.StatusOK, "Approved")
	b.press(question, "approved").want(http.StatusOK, "has not run yet").lacks("not taken")
	c.wantRule(sendReply(), approval.RuleApproved)

	got := c.records()
	if len(got) != 1 {
		t.Fatalf("records = %+v", got)
	}
	want := audit.Record{
		Time: got[0].Time, Kind: audit.KindApproval, Issuer: c.ann.Issuer, Subject: "ann", Client: "desktop-agent", Tool: "send_reply",
		Effect: "send", To: []string{"dana@customer.example"}, Decision: audit.DecisionAllowed, Rule: "approved", Approval: id,
	}
	if !reflect.DeepEqual(got[0], want) {
		t.Errorf("record = %+v", got[0])
	}
}

func TestDeclineGrantAndRevoke(t *testing.T) {
	c := newCluster(t)
	b := c.signIn("ann")
	send, write := b.get(c.offer(sendReply())), b.get(c.offer(setStatus("open")))
	send.lacks("Approve and grant")
	b.press(send, "granted").want(http.StatusForbidden)
	b.press(send, "declined").want(http.StatusOK, "<h1>Declined", "set_ticket_status")

	terms := c.call(setStatus("open")).Prompt
	b.press(write.want(http.StatusOK, terms.Offer, html.EscapeString(terms.Terms)), "granted").want(http.StatusOK, "with a grant")
	c.wantRule(setStatus("open"), approval.RuleApproved)
	c.wantRule(setStatus("closed"), approval.RuleGrant)
	index := b.get(c.url+Path).want(http.StatusOK, "49 changes or 60 minutes left")
	for range 2 {
		b.press(index, "revoked").want(http.StatusOK, "The grant has ended", "you revoked it").lacks("Another grant")
	}
	c.wantRule(setStatus("closed"), approval.RulePage)
	c.wantRecords("send_reply refused declined", "set_ticket_status allowed approved", "set_ticket_status allowed granted", "set_ticket_status refused revoked")
}

// as returns a client whose session is who's, as if the issuer had said so.
func (c *cluster) as(who identity.Visitor) *client {
	b, w, p := newClient(c.t), httptest.NewRecorder(), c.replicas[0]
	r := httptest.NewRequest(http.MethodGet, c.url+Path, nil)
	p.site.admit(w, r, p.scope, who, Path)
	cookie, err := http.ParseSetCookie(w.Header().Get("Set-Cookie"))
	check(c.t, err)
	b.Jar.SetCookies(r.URL, []*http.Cookie{cookie})
	return b
}

func TestSomeoneElsesLooksMissing(t *testing.T) {
	c := newCluster(t)
	ask := func(status, batch string, choice approval.Choice) string {
		a := setStatus(status)
		a.Tenant, a.Tool = "blue", "tool_"+status
		id := c.request(approval.Request{Action: a, Batch: batch}).ID
		if choice != "" {
			_, err := c.Desk.Choose(t.Context(), c.ann.Key(), id, choice)
			check(t, err)
		}
		return id
	}
	batch, lost, ended := c.Desk.NewID(c.ann.Key(), ""), c.Desk.NewID(c.ann.Key(), ""), ask("ended", "", approval.ApproveAndGrant)
	_, err := c.Desk.Revoke(t.Context(), c.ann.Key(), ended)
	check(t, err)
	ids := []string{batch, lost, ended, ask("waits", batch, ""), ask("granted", "", approval.ApproveAndGrant), ask("declined", "", approval.Decline)}

	for _, who := range []identity.Visitor{
		{Issuer: c.ann.Issuer, Subject: "bob", Tenant: "blue"},
		{Issuer: "https://other.test", Subject: "ann"},
		{Issuer: c.ann.Issuer, Subject: "ann", Tenant: "red"},
	} {
		b := c.as(who)
		b.get(c.url + Path).want(http.StatusOK).lacks("tool_")
		missing := b.get(c.url + Path + "MISSING").want(http.StatusNotFound).body
		for i, id := range ids {
			token := (&visit{site: c.replicas[0].site, who: who}).formToken(id, sight{ID: id, Whole: true, ByButton: true})
			answers := []answer{b.get(c.url + Path + id)}
			for _, choice := range []string{"approved", "declined", "revoked"} {
				answers = append(answers, b.post(c.url+Path+id, url.Values{"token": {token}, "choice": {choice}}))
			}
			if slices.ContainsFunc(answers, func(a answer) bool { return a.body != missing }) {
				t.Errorf("%+v can tell ann's id number %d from a missing one", who, i)
			}
		}
	}
	c.wantRecords()
	for _, tenant := range []string{"blue", ""} {
		c.as(identity.Visitor{Issuer: c.ann.Issuer, Subject: "ann", Tenant: tenant}).get(c.url+Path).want(http.StatusOK, "tool_waits", "Revoke")
	}
}

func TestSignOut(t *testing.T) {
	c := newCluster(t)
	b, link := c.signIn("ann"), c.offer(sendReply())
	question := b.get(link)
	b.get(c.url + Path + signOut)
	b.post(c.url+Path+signOut, nil, "Sec-Fetch-Site", "cross-site").want(http.StatusForbidden)
	b.get(link).want(http.StatusOK, "send_reply")

	b.post(c.url+Path+signOut, nil).want(http.StatusOK, "You are signed out")
	b.press(question, "approved").want(http.StatusForbidden, "sign-in has ended")
	signIn := b.get(link)
	if signIn.url.Query().Get("prompt") != "login" {
		t.Errorf("the issuer need not ask who is there: %s", signIn.url)
	}
	b.post(signIn.url.String(), url.Values{"user": {"ann"}}).want(http.StatusOK, "Approve once")
}

func TestTwoLinksOpenedBeforeSignInBothArrive(t *testing.T) {
	c, b := newCluster(t), newClient(t)
	first, second := b.get(c.offer(sendReply())), b.get(c.offer(setStatus("open")))
	b.post(first.url.String(), url.Values{"user": {"ann"}}).want(http.StatusOK, "send_reply", "Approve once")
	b.post(second.url.String(), url.Values{"user": {"ann"}}).want(http.StatusOK, "set_ticket_status", "Approve once")
}

func TestSwitchAccount(t *testing.T) {
	c := newCluster(t)
	b, link := c.signIn("bob"), c.offer(sendReply())
	b.get(link).want(http.StatusNotFound, "bob", Path+"sign-in")
	b.post(b.get(c.url+Path+"sign-in").url.String(), url.Values{"user": {"ann"}})
	b.get(link).want(http.StatusOK, "send_reply")
}

func TestForgedPostsDecideNothing(t *testing.T) {
	c := newCluster(t)
	b := c.signIn("ann")
	question := b.get(c.offer(sendReply()))
	action, form := question.form("approved")
	_, another := b.get(c.offer(setStatus("open"))).form("approved")
	for name, a := range map[string]answer{
		"no session":         newClient(t).post(action, form),
		"another's token":    c.signIn("bob").post(action, form),
		"no token":           b.post(action, url.Values{"choice": {"approved"}}),
		"token of other id":  b.post(action, another),
		"form in the query":  b.post(action+"?"+form.Encode(), nil),
		"no such choice":     b.press(question, "maybe"),
		"other origin":       b.post(action, form, "Origin", "http://127.0.0.1:1"),
		"null origin":        b.post(action, form, "Origin", "null"),
		"same site":          b.post(action, form, "Sec-Fetch-Site", "same-site"),
		"body over the size": b.do(http.MethodPost, action, form.Encode()+"&x="+strings.Repeat("x", maxFormBytes)),
	} {
		if a.status != http.StatusForbidden {
			t.Errorf("%s: status %d", name, a.status)
		}
	}
	b.do(http.MethodPut, action, form.Encode()).want(http.StatusMethodNotAllowed)
	b.get(action + "?" + form.Encode())
	c.wantRule(sendReply(), approval.RulePage)
	b.post(action, form, "Origin", c.url).want(http.StatusOK, "Approved")
}

func TestExpiry(t *testing.T) {
	c := newCluster(t)
	b := c.signIn("ann")
	question := b.get(c.offer(sendReply()))
	c.wait(c.Desk.Expires)
	b.press(question, "approved").want(http.StatusOK, "Your yes was not taken", "<h1>Expired")
	c.wait(sessionLife)
	b.get(c.url+Path).want(http.StatusOK, "Development sign-in")
}

func TestWithNoRecordOnlyNoCounts(t *testing.T) {
	c := newCluster(t)
	b := c.signIn("ann")
	b.press(b.get(c.offer(setStatus("open"))), "granted")
	c.wantRule(setStatus("open"), approval.RuleApproved)
	index := b.get(c.url + Path)
	question := b.get(c.offer(sendReply()))
	check(t, c.Audit.Close())

	b.press(question, "approved").want(http.StatusServiceUnavailable, "Not approved")
	c.wantRule(sendReply(), approval.RulePage)
	b.press(question, "declined").want(http.StatusOK, "<h1>Declined")
	b.press(index, "revoked").want(http.StatusOK)
	c.wantRule(setStatus("closed"), approval.RulePage)
}

func TestAnApprovalThatFailsIsRecordedAsFailed(t *testing.T) {
	c := newCluster(t)
	b := c.signIn("ann")
	question := b.get(c.offer(sendReply()))
	c.store.failIn.Store(2) // after the list, the choice
	b.press(question, "approved").want(http.StatusServiceUnavailable).lacks("the store is down")
	c.wantRule(sendReply(), approval.RulePage)
	if got := c.records(); len(got) != 2 || got[1].Outcome != audit.OutcomeError {
		t.Errorf("records = %+v", got)
	}
}

func TestCallbacksAreBounded(t *testing.T) {
	c := newCluster(t)
	b := newClient(t)
	callback := c.url + Path + "callback?code=made-up&state=" + b.get(c.url+Path).url.Query().Get("state")
	home, err := url.Parse(c.url)
	check(t, err)
	cookie, last := b.Jar.Cookies(home)[0].String(), answer{}
	for range 3 * callbackBurst {
		last = newClient(t).get(callback, "Cookie", cookie)
	}
	last.want(http.StatusTooManyRequests)
	if got := c.exchanges.Load(); got != int64(len(c.replicas))*callbackBurst {
		t.Errorf("%d requests reached the issuer", got)
	}
	c.wait(time.Second)
	c.signIn("ann")
}

func TestHeadersAreOnEveryAnswer(t *testing.T) {
	c := newCluster(t)
	b, stranger := c.signIn("ann"), newClient(t)
	stranger.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	for _, a := range []answer{
		b.get(c.offer(sendReply())), b.get(c.url + Path + "MISSING"), b.do(http.MethodPut, c.url+Path, ""),
		stranger.get(c.url + Path).want(http.StatusSeeOther), stranger.get(c.url + Path + "callback").want(http.StatusForbidden),
	} {
		policy := a.header.Get("Content-Security-Policy")
		if !strings.HasPrefix(policy, "default-src 'none'") || !strings.Contains(policy, "frame-ancestors 'none'") || a.header.Get("Cache-Control") != "no-store" {
			t.Errorf("%s: %v", a.url, a.header)
		}
	}
}

func TestSessionCookieOverHTTPS(t *testing.T) {
	o := newWorld(t).Options
	p, w := NewRemote(o, "https://mcp.example", nil), httptest.NewRecorder()
	r := httptest.NewRequest(http.MethodGet, Path, nil)
	p.site.admit(w, r, p.scope, identity.Visitor{Subject: "ann"}, Path)
	c, err := http.ParseSetCookie(w.Header().Get("Set-Cookie"))
	check(t, err)
	if !strings.HasPrefix(c.Name, "__Host-") || !c.Secure || !c.HttpOnly || c.Path != "/" || c.SameSite != http.SameSiteLaxMode {
		t.Errorf("cookie = %v", c)
	}
	r.AddCookie(&http.Cookie{Name: c.Name, Value: "planted"})
	r.AddCookie(c)
	for origin, want := range map[string]bool{"https://mcp.example": true, "https://other.example": false} {
		p := NewRemote(o, origin, nil)
		if _, known := p.site.visitor(r, p.scope); known != want {
			t.Errorf("at %s, known = %v", origin, known)
		}
	}
}
