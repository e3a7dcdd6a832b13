package frameworktest

import (
	"io"
	"mime"
	"net/http"

	"github.com/masugata-dev/masugata/internal/page"
)

// A File is what a user's browser got from the link of a download.
type File struct {
	// Whole says that a file came, to its end. If not, Body is a part of it, or the page that says why.
	Whole bool
	Name  string
	Body  string

	Status int // of HTTP
	Header http.Header
}

// Open signs in to the page as the user, and opens the link of a download,
// which is at "url" in its result.
func (c *Client) Open(link string) File {
	k := c.kit
	k.t.Helper()
	t, err := c.visit(k.http.URL + page.Path)
	k.must(err)
	resp, err := t.browser.Get(link)
	k.must(err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	disposition, params, _ := mime.ParseMediaType(resp.Header.Get("Content-Disposition"))
	return File{
		Whole: err == nil && disposition == "attachment", Name: params["filename"], Body: string(body),
		Status: resp.StatusCode, Header: resp.Header,
	}
}
