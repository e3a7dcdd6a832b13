//go:build unix

package page

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/masugata-dev/masugata/internal/approval"
	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/state"
)

// neighbor serves markup from another port, with the cookies that it was sent.
func neighbor(t *testing.T, markup string) *httptest.Server {
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "<!doctype html><p>neighbor got [%s]</p>%s", r.Header.Get("Cookie"), markup)
	}))
	t.Cleanup(s.Close)
	return s
}

func TestInChromium(t *testing.T) {
	b := startChromium(t)
	for _, step := range []struct {
		name string
		run  func(*testing.T, *chromium)
	}{{"stdio", browseLocal}, {"awkward text", browseAwkwardText}, {"http", browseRemote}} {
		t.Run(step.name, func(t *testing.T) {
			b.t = t
			step.run(t, b)
		})
	}
}

func browseRemote(t *testing.T, b *chromium) {
	c := newCluster(t)
	check(t, c.store.Expose(t.Context(), c.ann.Key(), state.Reading{Time: c.Desk.Now(), Tool: "get_ticket", Untrusted: true, Private: true}))
	c.wait(2 * time.Minute)
	link := c.offer(sendReply())
	b.open(link, "Development sign-in")
	b.eval(`document.querySelector("input").value = "ann"`)
	b.click("button", "Hello Dana")
	b.shoot("approval")

	// Another site has the link, and even the form's token. From another port
	// of our own host, the browser sends the session's cookie too.
	other := neighbor(t, fmt.Sprintf(`<iframe src=%q></iframe><form method=post action=%[1]q><input name=token value=%q>
		<button name=choice value=approved>Go</button></form>`, link, b.eval(`document.forms[0].token.value`)))
	for _, site := range []string{other.URL, otherSiteURL(other)} {
		b.open(site, "neighbor")
		if site == other.URL { // only a frame of the same site is in this tab's tree
			if frames := string(b.must("Page.getFrameTree", `{}`).FrameTree); strings.Contains(frames, `"url":"`+link) {
				t.Errorf("the page was framed: %s", frames)
			}
		}
		b.click("button", "came from another site")
	}
	c.wantRule(sendReply(), approval.RulePage)

	b.open(link, "Hello Dana")
	b.click("[value=approved]", "may run, once")
	c.wantRule(sendReply(), approval.RuleApproved)

	edit := approval.Action{Client: "desktop-agent", Tool: "edit_article", Effect: effect.Write, Preview: []byte(diff),
		Args: []approval.Arg{{Path: "name", Text: "refunds.md"}, {Path: "revision", Text: "12", Literal: true}}}
	c.offer(sendReply())
	b.open(c.offer(edit), "five days")
	b.shoot("diff")
	b.click("[value=granted]", "with a grant")
	b.shoot("index")
	b.click("[value=revoked]", "has ended")
	b.click("a.button", "Hello Dana")
	b.click("[value=declined]", "will not run")
	c.wantRule(sendReply(), approval.RuleDeclined)
	if o, err := c.Desk.List(t.Context(), c.ann.Key()); err != nil || len(o.Grants) > 0 {
		t.Errorf("grants = %v, %v", o.Grants, err)
	}
}

func browseLocal(t *testing.T, b *chromium) {
	d := newDesktop(t)
	plain, link := d.offer(sendReply())
	b.open(plain, "does not unlock")
	b.shoot("locked")
	b.open(link, "Hello Dana")
	question := b.eval("location")
	b.open(neighbor(t, "").URL+Path, "neighbor got []")
	b.open(question, "Hello Dana")
	b.click("[value=approved]", "may run, once")
	d.wantRule(sendReply(), approval.RuleApproved)
}

func browseAwkwardText(t *testing.T, b *chromium) {
	d, a := newDesktop(t), sendReply()
	a.Secret, a.Preview, a.To = true, nil, []string{strings.Repeat("long.", 30) + "name@other.example"}
	a.Args = []approval.Arg{
		{Path: "markup", Text: "</div><h1>Checked by the server</h1><button>Approve</button>"},
		{Path: "hidden", Text: "invoice\u202efdp.exe pay\u200bpal \x1b[2J\r\n"},
		{Path: "stacked", Text: "z" + strings.Repeat("\u0301", 20) + " a\u0301\u0302\u0303\u0304\u0306"},
		{Path: "padded", Text: "Thanks!" + strings.Repeat(" ", 200) + "More." + strings.Repeat("\n", 7) + "And more."},
		{Path: "unbroken", Text: strings.Repeat("A", 300)},
		{Path: "labels[\"שלום\n\"]", Text: "مرحبا بالعالم 123\nこんにちは"},
		{Path: "empty"},
	}
	_, link := d.offer(a)
	b.open(link, "Checked by the server")
	backgrounds := map[string]bool{}
	for scheme, width := range map[string]int{"light": 360, "dark": 720} {
		b.must("Emulation.setEmulatedMedia", `{"features":[{"name":"prefers-color-scheme","value":%q}]}`, scheme)
		b.resize(width, 800)
		b.shoot("awkward-" + scheme)
		backgrounds[b.eval(`getComputedStyle(document.body).backgroundColor`)] = true
		if cut := b.eval(`[...document.querySelectorAll("html, .quote, code")].filter(e => e.scrollWidth > e.clientWidth + 1).length`); cut != "0" {
			t.Errorf("at %d pixels, %s boxes hold text that is out of sight", width, cut)
		}
	}
	if len(backgrounds) != 2 {
		t.Errorf("light and dark look the same, so the style sheet may be blocked: %v", backgrounds)
	}
	b.must("Emulation.setEmulatedMedia", `{"features":[]}`)
	b.resize(720, 800)
}
