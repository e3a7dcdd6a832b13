package agents

import (
	"flag"
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"regexp"
	"strings"
	"time"
)

var reading = flag.Duration("reading", 0, "how long the person reads the mail that they approve")

// A tab is a page in the person's browser.
type tab struct {
	*rig
	browser *http.Client
	url     *url.URL
	body    string
}

// nextTab waits for the server to open one.
func (r *rig) nextTab() *tab {
	r.Helper()
	var links []string
	r.eventually("a tab", func() bool {
		opened, _ := os.ReadFile(r.path("tabs"))
		links = strings.Fields(string(opened))
		return len(links) > r.tabs
	})
	r.tabs++
	return r.open(links[r.tabs-1])
}

func (r *rig) open(link string) *tab {
	jar, err := cookiejar.New(nil)
	check(r.T, err)
	t := &tab{rig: r, browser: &http.Client{Jar: jar}}
	return t.load(link, nil)
}

// load gets link, or posts form to it.
func (t *tab) load(link string, form url.Values) *tab {
	t.Helper()
	var reply *http.Response
	var err error
	if form == nil {
		reply, err = t.browser.Get(link)
	} else {
		reply, err = t.browser.PostForm(link, form)
	}
	check(t.T, err)
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	check(t.T, err)
	if reply.StatusCode != http.StatusOK {
		t.Fatalf("the page has status %d:\n%s", reply.StatusCode, body)
	}
	t.url, t.body = reply.Request.URL, string(body)
	return t
}

// find returns the first group of pattern in the page.
func (t *tab) find(pattern string) string {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(t.body)
	if match == nil {
		t.Fatalf("no %s in:\n%s", pattern, t.body)
	}
	return html.UnescapeString(match[1])
}

var htmlTag = regexp.MustCompile(`<[^>]*>`)

func (t *tab) shows(texts ...string) *tab {
	t.Helper()
	shown := html.UnescapeString(htmlTag.ReplaceAllString(t.body, ""))
	for _, text := range texts {
		if !strings.Contains(shown, text) {
			t.Fatalf("no %q in:\n%s", text, shown)
		}
	}
	return t
}

func (t *tab) read() *tab {
	time.Sleep(*reading)
	return t
}

// press takes "approved" or "declined".
func (t *tab) press(choice string) {
	t.Helper()
	token := t.find(`(?s)name="token" value="([^"]*)"(?:[^<]|<[^f])*value="` + choice + `"`)
	t.load(t.url.String(), url.Values{"token": {token}, "choice": {choice}})
}
