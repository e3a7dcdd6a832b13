package page

import (
	"cmp"
	"context"
	"errors"
	"mime"
	"net/http"
	"time"

	"github.com/masugata-dev/masugata/internal/download"
	"github.com/masugata-dev/masugata/internal/identity"
	"github.com/masugata-dev/masugata/internal/pipeline"
)

// Downloads are the files that tools have given links to.
type Downloads interface {
	// Find returns the visitor's request with this id, or [download.ErrGone].
	Find(ctx context.Context, who identity.Visitor, id string) (download.Request, error)
	// Open runs r through the pipeline. The file is whole only if it returns nil.
	Open(ctx context.Context, r download.Request, sink download.Sink) *pipeline.Refusal
}

const (
	// pieceTimeout is how long a browser may take over one piece of a file.
	pieceTimeout = 20 * time.Second

	// A Local opens this many tabs for files at once, and then one in each period.
	fileTabs      = 5
	fileTabPeriod = 20 * time.Second
)

var (
	noFile = &notice{http.StatusNotFound, "No file here",
		"The link has expired, or is for another account. Ask the assistant for a new one."}
	oldHTTP = &notice{http.StatusHTTPVersionNotSupported, "The file was not sent",
		"This request came by HTTP/1.0, in which half a file looks like a whole one. Whoever runs the server must set its proxy to HTTP/1.1."}
	noTabForFile = &notice{http.StatusServiceUnavailable, "The server cannot open a browser",
		"It sends a file only to a tab that it opened, or through a link in your terminal. Start it with BROWSER set."}
	needsAccount = &notice{http.StatusForbidden, "The file needs an account of yours",
		"Link it under All requests, and then open this address again."}
	manyFileTabs = &notice{http.StatusTooManyRequests, "No new tab was opened", "Reload this page in a minute."}

	statusOfRefusal = map[string]int{
		pipeline.CodeNotFound:    http.StatusNotFound,
		pipeline.CodeScope:       http.StatusForbidden,
		pipeline.CodeDenied:      http.StatusForbidden,
		pipeline.CodeRateLimited: http.StatusTooManyRequests,
		pipeline.CodeBusy:        http.StatusTooManyRequests,
		pipeline.CodeUnavailable: http.StatusServiceUnavailable,
	}
)

// wantsFile reports whether r opens the link of a download, whose last part is id.
func wantsFile(r *http.Request, id string) bool {
	return r.Method == http.MethodGet && download.IsID(id)
}

func (s *site) findFile(ctx context.Context, who identity.Visitor, id string) (download.Request, *notice) {
	request, err := s.Downloads.Find(ctx, who, id)
	switch {
	case errors.Is(err, download.ErrGone):
		return request, noFile
	case err != nil:
		s.Log.Error("the page cannot look up a download", "error", err)
		return request, unavailable
	}
	return request, nil
}

// sendFile answers with the file, or returns why it sent none of it.
func (v *visit) sendFile(w http.ResponseWriter, r *http.Request, id string) error {
	if !r.ProtoAtLeast(1, 1) {
		return oldHTTP
	}
	request, missing := v.findFile(r.Context(), v.who, id)
	if missing != nil {
		return missing
	}
	out := &attachment{w: w, control: http.NewResponseController(w)}
	_ = out.control.SetWriteDeadline(time.Time{}) // the first piece may be long in coming
	refusal := v.Downloads.Open(r.Context(), request, out)
	if refusal != nil && out.begun {
		out.abort()
	}
	out.renewDeadline()
	if refusal != nil && refusal.Code == pipeline.CodeNotLinked {
		return needsAccount
	}
	if refusal != nil {
		return &notice{cmp.Or(statusOfRefusal[refusal.Code], http.StatusInternalServerError), "The file was not sent", refusal.Text}
	}
	return nil
}

// An attachment is a response that a browser saves, and never shows or runs.
type attachment struct {
	w       http.ResponseWriter
	control *http.ResponseController
	begun   bool
}

// Send implements download.Sink.
func (a *attachment) Send(name string, piece []byte) error {
	if !a.begun {
		a.begun = true
		h := a.w.Header() // screen has set nosniff and no-store
		h.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
		h.Set("Content-Security-Policy", "sandbox; default-src 'none'; frame-ancestors 'none'")
		h.Set("Content-Type", "application/octet-stream")
		if download.IsCSV(name) {
			h.Set("Content-Type", "text/csv; charset=utf-8")
		}
	}
	a.renewDeadline()
	defer a.control.SetWriteDeadline(time.Time{}) //nolint:errcheck // the next piece may be long in coming
	_, err := a.w.Write(piece)
	return err
}

func (a *attachment) renewDeadline() { _ = a.control.SetWriteDeadline(time.Now().Add(pieceTimeout)) }

// abort breaks the response off without its end, so that the browser reports a
// failure. The deadline does so even under a middleware that recovers from panics.
func (a *attachment) abort() {
	_ = a.control.SetWriteDeadline(time.Unix(1, 0))
	panic(http.ErrAbortHandler)
}

// sendFileTab answers whoever opens a link on loopback, which may be the model.
// The file goes to the person, by a one-time link.
func (l *Local) sendFileTab(ctx context.Context, id string) *notice {
	if _, missing := l.site.findFile(ctx, l.who, id); missing != nil {
		return missing
	}
	if !l.fileTabs.AllowN(l.site.Desk.Now(), 1) {
		return manyFileTabs
	}
	l.offering.Lock()
	defer l.offering.Unlock()
	if l.carry(id) != nil {
		return noTabForFile
	}
	return linkSent
}
