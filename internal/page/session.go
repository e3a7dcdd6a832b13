package page

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/masugata-dev/masugata/internal/identity"
)

const (
	cookieName  = "masugata-page"
	sessionLife = time.Hour

	signOut = "sign-out"
	// signedOut names the page that follows, and is what the cookie then holds.
	signedOut     = "signed-out"
	signedOutLife = 30 * 24 * time.Hour
)

// A session lives only in its sealed cookie.
type session struct {
	Who     identity.Visitor `json:"who"`
	Expires time.Time        `json:"expires"`
}

// A scope says where a session's cookie is sent, and where it opens.
type scope struct{ origin, path string }

func (s scope) cookie(value string) *http.Cookie {
	// Lax, since the visitor arrives from another site: the issuer's, or a chat.
	c := &http.Cookie{Name: cookieName, Value: value, Path: s.path, MaxAge: int(sessionLife.Seconds()), HttpOnly: true, SameSite: http.SameSiteLaxMode}
	if strings.HasPrefix(strings.ToLower(s.origin), "https:") {
		c.Name, c.Path, c.Secure = "__Host-"+c.Name, "/", true // a sibling host cannot plant one
	}
	return c
}

// admit starts a session for who, and sends the browser on to the path next.
func (s *site) admit(w http.ResponseWriter, r *http.Request, in scope, who identity.Visitor, next string) {
	plain, err := json.Marshal(session{who, s.Desk.Now().Add(sessionLife)})
	if err != nil {
		s.Log.Error("the approval page cannot start a session", "error", err)
		s.refuse(w, unavailable)
		return
	}
	http.SetCookie(w, in.cookie(s.sessions.Seal(plain, in.origin, in.path)))
	http.Redirect(w, r, next, http.StatusSeeOther)
}

// visitor returns whose live session r carries.
func (s *site) visitor(r *http.Request, in scope) (identity.Visitor, bool) {
	for _, c := range r.CookiesNamed(in.cookie("").Name) { // another port can add one of the same name
		var got session
		plain, err := s.sessions.Open(c.Value, in.origin, in.path)
		if err == nil && json.Unmarshal(plain, &got) == nil && s.Desk.Now().Before(got.Expires) {
			return got.Who, true
		}
	}
	return identity.Visitor{}, false
}

// dismiss ends the session in this browser.
func (s *site) dismiss(w http.ResponseWriter, r *http.Request, in scope) {
	c := in.cookie(signedOut)
	c.MaxAge = int(signedOutLife.Seconds())
	http.SetCookie(w, c)
	http.Redirect(w, r, in.path+signedOut, http.StatusSeeOther)
}

// dismissed reports whether this browser's last session ended in a sign-out.
func dismissed(r *http.Request, in scope) bool {
	return slices.ContainsFunc(r.CookiesNamed(in.cookie("").Name), func(c *http.Cookie) bool { return c.Value == signedOut })
}
