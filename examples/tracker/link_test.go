package main

import (
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"testing"
)

func TestLinkingAnAccount(t *testing.T) {
	r := start(t)
	ann := r.As("ann")
	typo := NewIssue{Title: "Typo"}
	refused := ann.Call("create_issue", typo).Is("account_not_linked") // before any approval

	b := newBrowser(t)
	b.open(find(t, refused.Text, `link it at (\S+)`))
	b.submit("user", "ann") // the page's sign-in
	b.open(find(t, b.text, `href="([^"]+)"[^>]*>Link<`))
	b.submit("login", "ann") // the tracker's
	contains(t, b.text, "account is linked")

	ann.Call("create_issue", typo).Approve().OK()
	r.Restart()
	equal(t, ann.Call("get_issue", IssueRef{5}).Get("title.untrusted"), "Typo")
	r.As("bob").Call("get_issue", IssueRef{5}).Is("account_not_linked")
}

func TestAUserWhoseTokenIsRefusedSeesNothing(t *testing.T) {
	ann := start(t).As("ann").WithAccount("tracker", "not-the-trackers-own")
	contains(t, ann.Call("get_issue", hiddenButton).Is("tool_error").Text, "credential")
}

// A browser has one tab.
type browser struct {
	t      *testing.T
	client *http.Client
	url    *url.URL
	text   string
}

func newBrowser(t *testing.T) *browser {
	jar, err := cookiejar.New(nil)
	must(t, err)
	return &browser{t: t, client: &http.Client{Jar: jar}, url: &url.URL{}}
}

func (b *browser) open(link string) {
	b.t.Helper()
	address, err := b.url.Parse(html.UnescapeString(link))
	must(b.t, err)
	b.show(b.client.Get(address.String()))
}

// submit posts one field to the address of the page.
func (b *browser) submit(name, value string) {
	b.t.Helper()
	b.show(b.client.PostForm(b.url.String(), url.Values{name: {value}}))
}

func (b *browser) show(resp *http.Response, err error) {
	b.t.Helper()
	must(b.t, err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	must(b.t, err)
	b.url, b.text = resp.Request.URL, string(body)
}

// find returns the group of pattern in text.
func find(t *testing.T, text, pattern string) string {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if match == nil {
		t.Fatalf("%s is not in:\n%s", pattern, text)
	}
	return match[1]
}
