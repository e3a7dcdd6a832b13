package page

import (
	"hash/maphash"
	"net"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/time/rate"

	"github.com/masugata-dev/masugata/internal/oauth"
)

// Anyone can start a sign-in and return with a made-up code, which costs the
// issuer a request. Peers are spread over a few budgets: the total is bounded,
// and one peer cannot use up everyone's.
const (
	callbackBudgets = 16
	callbackRate    = 2 // a second, for each budget
	callbackBurst   = 20
)

// Remote is the page of an HTTP server, where the visitor signs in with the
// issuer. Mount it at [Path], unstripped, behind a check of the Host header.
type Remote struct {
	site      *site
	scope     scope
	login     *oauth.Login
	seed      maphash.Seed
	callbacks [callbackBudgets]*rate.Limiter
}

// NewRemote returns the page for a server at origin, such as
// https://mcp.example.com. The login must redirect to origin + Path + "callback".
func NewRemote(o Options, origin string, login *oauth.Login) *Remote {
	p := &Remote{
		site:  newSite(o),
		scope: scope{origin, Path},
		login: login,
		seed:  maphash.MakeSeed(),
	}
	for i := range p.callbacks {
		p.callbacks[i] = rate.NewLimiter(callbackRate, callbackBurst)
	}
	return p
}

// Offer returns the URL of an open question. It proves nothing about whoever
// opens it, so the model and the client may see it.
func (p *Remote) Offer(id string) (url string, err error) { return p.scope.origin + pathOf(id), nil }

// Index returns the URL of the visitor's open questions and grants.
func (p *Remote) Index() (url string, err error) { return p.Offer("") }

func pathOf(id string) string { return Path + url.PathEscape(id) }

// ServeHTTP serves the index, the questions and the sign-in.
func (p *Remote) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !p.site.screen(w, r) {
		return
	}
	id, get := strings.TrimPrefix(r.URL.Path, Path), r.Method == http.MethodGet
	who, known := p.site.visitor(r, p.scope)
	switch {
	case get && id == "callback":
		p.finishSignIn(w, r)
	case get && id == "sign-in":
		p.login.Switch(w, r, Path)
	case known:
		(&visit{site: p.site, who: who, origin: p.scope.origin, home: Path}).serve(w, r, id)
	case id == signedOut || id == signOut:
		p.site.render(w, view{Notice: goodbye, Next: link{"Sign in", Path}})
	case get && dismissed(r, p.scope): // or the issuer would sign the same person in again, unasked
		p.login.Switch(w, r, pathOf(id))
	case get:
		p.login.Start(w, r, pathOf(id))
	default: // our own policy stops a form from being redirected to the issuer
		p.site.render(w, view{Notice: sessionEnded, Next: link{"Sign in and go on", pathOf(id)}})
	}
}

func (p *Remote) finishSignIn(w http.ResponseWriter, r *http.Request) {
	peer, _, _ := net.SplitHostPort(r.RemoteAddr)
	if !p.callbacks[maphash.String(p.seed, peer)%callbackBudgets].AllowN(p.site.Desk.Now(), 1) {
		w.Header().Set("Retry-After", "1")
		p.site.refuse(w, busy)
		return
	}
	who, returnTo, err := p.login.Finish(w, r)
	if err != nil {
		p.site.render(w, view{Notice: signInFailed(err), Next: link{"Try again", Path}})
		return
	}
	p.site.admit(w, r, p.scope, who, returnTo)
}
