package frameworktest

import (
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"

	"golang.org/x/net/html"

	"github.com/masugata-dev/masugata/internal/approval"
	"github.com/masugata-dev/masugata/internal/page"
)

// A tab is the approval page as its user's browser has it.
type tab struct {
	browser *http.Client
	url     *url.URL
	doc     *html.Node
}

// visit opens address, and signs in with the built-in issuer on the way.
func (c *Client) visit(address string) (*tab, error) {
	jar, err := cookiejar.New(nil)
	if err != nil {
		return nil, err
	}
	kept, _ := c.kit.running.Load().cookies.LoadOrStore(c.user.Name, jar)
	t := &tab{browser: &http.Client{Transport: c.kit.http.Client().Transport, Jar: kept.(http.CookieJar)}}
	if err := t.load(t.browser.Get(address)); err != nil {
		return nil, err
	}
	if strings.HasPrefix(t.url.Path, page.Path) {
		return t, nil
	}
	return t, t.submit(func(n *html.Node) bool { return attr(n, "name") == "user" }, c.user.Name)
}

// holdsGrant reports whether the user's page lists the grant with this id.
func (c *Client) holdsGrant(id string) (bool, error) {
	t, err := c.visit(c.kit.http.URL + page.Path)
	if err != nil {
		return false, err
	}
	for n := range t.doc.Descendants() {
		if n.Data == "form" && attr(n, "action") == page.Path+id {
			return true, nil
		}
	}
	return false, nil
}

// readPage fills in r from the page that it leads to.
func (r *Result) readPage() error {
	t, err := r.client.visit(r.page)
	if err != nil {
		return err
	}
	r.Prompt = textOf(t.doc)
	for n := range t.doc.Descendants() {
		r.Offered = r.Offered || n.Data == "button" && attr(n, "value") == string(approval.ApproveAndGrant)
		if attr(n, "id") == "warning" {
			r.Warning = strings.Join(strings.Fields(textOf(n)), " ")
		}
	}
	return nil
}

func textOf(root *html.Node) string {
	var text strings.Builder
	for n := range root.Descendants() {
		if n.Type == html.TextNode && n.Parent.Data != "style" {
			text.WriteString(n.Data)
		}
	}
	return text.String()
}

// press gives the answer value on the page at address: by its button, or in each row of a batch.
func (c *Client) press(address, value string) error {
	t, err := c.visit(address)
	if err != nil {
		return err
	}
	return t.submit(func(n *html.Node) bool { return attr(n, "value") == value }, value)
}

// submit posts the page's own form, with the controls that are picked set to value.
// Forms about other requests post to other paths.
func (t *tab) submit(pick func(*html.Node) bool, value string) error {
	for form := range t.doc.Descendants() {
		if form.Type != html.ElementNode || form.Data != "form" {
			continue
		}
		values, picked := url.Values{}, false
		for n := range form.Descendants() {
			if pick(n) {
				values.Set(attr(n, "name"), value)
				picked = true
			} else if attr(n, "type") == "hidden" {
				values.Set(attr(n, "name"), attr(n, "value"))
			}
		}
		if action, err := t.url.Parse(attr(form, "action")); picked && err == nil && action.Path == t.url.Path {
			return t.load(t.browser.PostForm(action.String(), values))
		}
	}
	return fmt.Errorf("the page at %s offers no %q", t.url.Path, value)
}

func (t *tab) load(resp *http.Response, err error) error {
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if t.url = resp.Request.URL; resp.StatusCode != http.StatusOK {
		return fmt.Errorf("the page at %s answered %s", t.url.Path, resp.Status)
	}
	t.doc, err = html.Parse(resp.Body)
	return err
}

func attr(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}
