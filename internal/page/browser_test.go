//go:build unix

package page

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/masugata-dev/masugata/internal/approval"
	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/provenance"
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
	}{{"stdio", browseLocal}, {"awkward text", browseAwkwardText}, {"http", browseRemote}, {"states", browseStates}, {"table", browseTable}, {"layout", browseLayouts}} {
		t.Run(step.name, func(t *testing.T) {
			b.t = t
			step.run(t, b)
		})
	}
}

func browseRemote(t *testing.T, b *chromium) {
	c := newCluster(t)
	link := c.offer(sendReply())
	b.signIn(link, "Hello Dana")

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
	b.click("[value=approved]", "has not run yet")
	c.wantRule(sendReply(), approval.RuleApproved)
	b.click("footer button", "You are signed out")
	b.open(link, "Development sign-in")
}

func (c *chromium) signIn(link, text string) {
	c.t.Helper()
	c.open(link, "Development sign-in")
	c.eval(`document.querySelector("input").value = "ann"`)
	c.click("button", text)
}

// browseStates goes to another replica with each request.
func browseStates(t *testing.T, b *chromium) {
	c := newCluster(t)
	b.signIn(c.offer(sendReply()), "Hello Dana")
	b.click("[value=approved]", "has not run yet")
	b.look("approved")
	const firstMoment = `(button => {
		button.parentNode.append(button) // which starts its animation again
		button.getAnimations().forEach(a => a.pause())
		return getComputedStyle(button).pointerEvents
	})(document.querySelector("main button"))`
	if got := b.eval(firstMoment); got != "none" {
		t.Errorf("a new page's button can take the second half of a double click: pointer-events is %q", got)
	}
	b.click("[value=declined]", "You took back your approval")
	b.reload("You took back your approval")
	b.back("You took back your approval")

	b.open(c.offer(setStatus("open")), "Approve once")
	b.eval(`(button => { button.click(); setTimeout(() => button.click()) })(document.querySelector("[value=granted]"))`)
	b.await("with a grant")
	c.Desk.Finish(t.Context(), c.ann.Key(), c.call(setStatus("open")).ID, approval.Ran)
	b.click("[value=declined]", "Your no came too late")
	b.await("The call has run")
	b.look("too-late")
	b.click("[value=revoked]", "you revoked it")

	b.open(c.offer(setStatus("closed")), "Approve once")
	c.wait(c.Desk.Expires)
	b.click("[value=approved]", "Nobody decided in time")

	b.open(c.offer(setStatus("pending")), "Approve once")
	c.restart()
	b.click("[value=approved]", "The server has restarted since")
}

func browseTable(t *testing.T, b *chromium) {
	c := newCluster(t)
	for i, status := range []string{"pending", "closed", "open"} {
		r, id := approval.Request{Action: setStatus(status)}, fmt.Sprint("TCK-100", i+4)
		r.Action.Args = append([]approval.Arg{{Path: "id", Text: id}}, r.Action.Args...)
		r.Findings.Facts = []provenance.Fact{{What: "id", Kind: provenance.Named, Source: provenance.Source{Tool: "search_tickets", Label: id}}}
		c.request(r)
	}
	c.request(theft())
	c.call(longEdit())
	b.signIn(c.url+Path, "5 calls")
	b.holdEnter()
	b.eval(`document.querySelector("[type=radio][value=approved]").click()`)
	b.eval(`document.querySelector("[type=radio][value=approved]").focus()`)
	b.holdEnter()
	b.look("table")
	c.wantOpen(5, 0)
	b.click("button[value=approved]", "not yet run")
	c.wantOpen(2, 3)
	b.click("button[value=declined]", "Declined")
	c.wantOpen(0, 3)
	b.look("index")
}

func longEdit() approval.Action {
	kept := strings.Repeat("A line that stays as it is.\n", 200)
	return approval.Action{Client: "desktop-agent", Tool: "edit_article", Effect: effect.Write, Preview: []byte(diff), Args: []approval.Arg{
		{Path: "name", Text: "refunds.md"}, {Path: "revision", Text: "12", Literal: true}, {Path: "text", Text: kept},
	}}
}

func browseLayouts(t *testing.T, b *chromium) {
	c := newCluster(t)
	b.signIn(c.link(theft()), "Warning:")
	b.holdEnter()
	b.look("warning")
	b.shoot("approval")
	c.wantOpen(1, 0)

	refund := approval.Action{Client: "desktop-agent", Tool: "refund", Effect: effect.Destroy, Args: []approval.Arg{
		{Path: "invoice", Text: "INV-2001"}, {Path: "reason", Text: strings.Repeat("It came late. ", 9)},
		{Path: "lines[0].sku", Text: "FLOUR-25KG"}, {Path: "lines[0].count", Text: "2", Literal: true},
		{Path: "lines[1].sku", Text: "YEAST-1KG"}, {Path: "lines[1].count", Text: "1", Literal: true},
		{Path: "receipt", File: &approval.File{Size: 48213, Type: "application/pdf", SHA256: strings.Repeat("9f86d081", 8)}},
		{Path: "amount", Text: "39.98", Literal: true},
	}}
	many := setStatus("closed")
	many.Summary = []byte("Close 40 tickets.")
	for i := range 40 {
		many.Args = append(many.Args, approval.Arg{Path: fmt.Sprintf("ids[%d]", i), Text: fmt.Sprint("TCK-", 1001+i)})
	}
	for _, page := range []struct {
		name   string
		action approval.Action
		first  string // what the first screen of a phone must hold
	}{{"refund", refund, "39.98"}, {"diff", longEdit(), "five "}, {"list", many, "Close 40 tickets."}} {
		b.open(c.offer(page.action), "Approve once")
		b.look(page.name)
		b.resize(390, 660)
		if b.eval(fmt.Sprintf(`[...document.querySelectorAll("main *")].some(e => e.textContent == %q && e.getBoundingClientRect().bottom < innerHeight)`, page.first)) != "true" {
			t.Errorf("%s: %q is below the fold", page.name, page.first)
		}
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
	b.click("[value=approved]", "has not run yet")
	d.wantRule(sendReply(), approval.RuleApproved)
	b.click("footer button", "The page is locked")
	b.open(question, "The page is locked")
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
	b.look("awkward")
}

// look checks the page on a phone and on a desktop, in light and in dark.
func (c *chromium) look(name string) {
	c.t.Helper()
	backgrounds := map[string]bool{}
	for _, scheme := range []string{"dark", "light"} {
		c.must("Emulation.setEmulatedMedia", `{"features":[{"name":"prefers-color-scheme","value":%q}]}`, scheme)
		backgrounds[c.eval(`getComputedStyle(document.body).backgroundColor`)] = true
		for _, width := range []int{390, 1280} {
			c.resize(width, 800)
			c.shoot(fmt.Sprintf("%s-%d-%s", name, width, scheme))
			if cut := c.eval(`[...document.querySelectorAll("html, .quote, main :not(thead *) > code, .title")].filter(e => e.scrollWidth > e.clientWidth + 1).length`); cut != "0" {
				c.t.Errorf("%s: at %d pixels, %s boxes hold text that is out of sight", name, width, cut)
			}
		}
	}
	if len(backgrounds) != 2 {
		c.t.Errorf("light and dark look the same, so the style sheet may be blocked: %v", backgrounds)
	}
	c.resize(720, 800)
}
