package page

import (
	"embed"
	"html/template"
	"net/http"
	"strings"
	"time"
)

var (
	//go:embed templates/*.html
	templates embed.FS
	//go:embed page.css
	savedStyle string

	// A checkout may have CRLF, and browsers hash a style sheet without it.
	style = strings.ReplaceAll(savedStyle, "\r\n", "\n")
)

var layout = template.Must(template.New("layout.html").Funcs(template.FuncMap{
	"style":    func() template.CSS { return template.CSS(style) },
	"line":     line,
	"revealed": func(s string) []span { return unmarked(s).spans() },
	"string":   func(b []byte) string { return string(b) },
	"extent":   extent,
	"count":    count,
}).ParseFS(templates, "templates/*.html"))

// A view is one page: a notice, a question, or the index, perhaps below a standing.
type view struct {
	Server            string
	Who, Home, SignIn string

	Notice   *notice
	Next     link // from the notice
	Question *questionView
	Standing *standing
	Index    *indexView
	Account  *accountView
}

type link struct{ Text, Path string }

// view returns the frame of every page that v is shown.
func (v *visit) view() view {
	shown := view{Who: v.who.Subject, Home: v.home}
	if v.origin != "" {
		shown.SignIn = v.home + "sign-in"
	}
	return shown
}

// distance says how far t is from now, which needs no time zone.
func (s *site) distance(t time.Time) string {
	d := t.Sub(s.Desk.Now()).Abs()
	if d >= 2*time.Hour {
		return count(int(d.Round(time.Hour).Hours()), "hour")
	}
	return count(max(1, int(d.Round(time.Minute).Minutes())), "minute")
}

func (s *site) ago(t time.Time) string {
	if s.Desk.Now().Sub(t) < time.Minute {
		return "just now"
	}
	return s.distance(t) + " ago"
}

// render streams v. The buttons come last, so a page that was cut short has none.
func (s *site) render(w http.ResponseWriter, v view) {
	v.Server = s.Server
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	if v.Notice != nil {
		w.WriteHeader(v.Notice.Status)
	}
	if err := layout.Execute(w, v); err != nil {
		s.Log.Debug("the approval page was cut short", "error", err)
	}
}

func (s *site) refuse(w http.ResponseWriter, n *notice) { s.render(w, view{Notice: n}) }
