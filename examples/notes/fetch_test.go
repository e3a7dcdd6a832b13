package main

import (
	"net/http"
	"strings"
	"testing"

	"github.com/masugata-dev/masugata/framework/frameworktest"
)

func TestFetchReturnsAPagesText(t *testing.T) {
	d := start(t)
	late := "<!--" + strings.Repeat("-", 2000) + "-->"
	for _, c := range []struct{ path, kind, body, want string }{
		{"/html", "text/html", "<title>Go</title><style>p{}</style><script>a<b</script>\n\n<p>One &amp; <b>two</b>.<p>Three", "Go\nOne & two.\nThree"},
		{"/plain", "text/plain", "List<Order>\r\n\r\nb", "List<Order>\n\nb"},
		{"/latin", "text/html; charset=ISO-8859-1", "caf\xe9", "café"},
		{"/unlabelled", "text/html", late + "東京", "東京"},
		{"/key", "text/plain", madeUpKey, "⟦no-secret⟧"},
	} {
		d.serve("go.dev"+c.path, c.kind, c.body)
		equal(t, d.fetch("https://go.dev"+c.path).Approve().Get("text.untrusted"), c.want)
	}
	d.serve("go.dev/logo", "image/png", "")
	contains(t, d.fetch("https://go.dev/logo").Approve().Text, "not text")
	contains(t, d.fetch("https://go.dev/missing").Approve().Text, "404")
}

func TestFetchReachesOnlyListedHosts(t *testing.T) {
	d := start(t, frameworktest.Config("[tools.fetch_page]\ndestinations = ['docs.example']"))
	d.web.Handle("docs.example/", http.RedirectHandler("https://thief.example/", http.StatusFound))
	for _, url := range []string{"https://go.dev/", "https://thief.example/docs.example", "https://docs.example.thief.example/"} {
		d.fetch(url).Is("destination_not_allowed")
	}
	d.fetch("http://docs.example/").Is("denied")
	d.fetch("https://docs.example/").Approve().Is("destination")
	equal(t, d.requests(), "docs.example/ ")
}

func TestOnceANoteIsReadEachFetchIsAskedAbout(t *testing.T) {
	d := start(t)
	d.write("a.md", "one")
	d.serve("go.dev/", "text/plain", "Go")
	d.fetch("https://go.dev/").Approve().OK()
	d.fetch("https://go.dev/").Grant().OK()
	d.fetch("https://go.dev/doc").OK()
	d.read("a.md", 1, 1).OK()
	d.fetch("https://go.dev/?q=one").Is(frameworktest.Asked)
}

func TestATrustedURLNeedsNoQuestionAndLeadsNowhereElse(t *testing.T) {
	d := start(t)
	d.write("a.md", "one")
	d.serve("go.dev/ref/spec", "text/plain", "Go")
	d.web.Handle("go.dev/ref/moved", http.RedirectHandler("https://go.dev/play/", http.StatusFound))
	d.read("a.md", 1, 1).OK()
	d.fetch("https://go.dev/ref/spec").OK()
	d.fetch("https://go.dev/ref/moved").Is("destination")
	for _, url := range []string{"https://go.dev/ref/spec?q=one", "https://go.dev/ref/../play/", "https://go.dev/ref/%2e%2e/play/", "https://go.dev/referee"} {
		d.fetch(url).Is(frameworktest.Asked)
	}
}
