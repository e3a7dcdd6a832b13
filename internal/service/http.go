package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/masugata-dev/masugata/internal/catalog"
	"github.com/masugata-dev/masugata/internal/gate"
	"github.com/masugata-dev/masugata/internal/identity"
	"github.com/masugata-dev/masugata/internal/identity/devissuer"
	"github.com/masugata-dev/masugata/internal/oauth"
	"github.com/masugata-dev/masugata/internal/page"
	"github.com/masugata-dev/masugata/internal/pipeline"
)

// Handler serves HTTP to callers with a token from issuer for resource.
func (s *Service) Handler(issuer, resource string) (http.Handler, error) {
	if err := s.checkAccounts(issuer); err != nil {
		return nil, err
	}
	secret, err := s.secret("page.client_secret", s.Config.Page.ClientSecret)
	if err != nil {
		return nil, err
	}
	login := oauth.LoginConfig{ClientID: s.Config.Page.ClientID, ClientSecret: secret}
	return s.handler(issuer, resource, s.Config.Auth, login, nil)
}

// DevHandler is [Service.Handler] with a built-in issuer that signs in anyone.
func (s *Service) DevHandler(origin string) (h http.Handler, token func(User) string, err error) {
	issuer, err := devissuer.New(origin + "/dev")
	if err != nil {
		return nil, nil, err
	}
	// Keep how claims are read, and drop what describes the real issuer.
	auth := s.Config.Auth
	auth.SubjectClaim, auth.ClientIDs, auth.Audience, auth.JWKS = "", nil, "", ""
	mux, err := s.handler(origin+"/dev", origin+"/mcp", auth, oauth.LoginConfig{ClientID: "approval-page"}, &http.Client{Transport: issuer})
	if err != nil {
		return nil, nil, err
	}
	mux.Handle("/dev/", issuer)
	return mux, func(u User) string {
		return issuer.Token(devissuer.Token{
			Subject: u.Name, Client: cmp.Or(u.Client, "dev"), Audience: origin + "/mcp",
			Scopes: s.scopesFor(u), Claims: u.Claims, TTL: 12 * time.Hour,
		})
	}, nil
}

func (s *Service) handler(issuer, resource string, auth identity.Policy, login oauth.LoginConfig, toIssuer *http.Client) (*http.ServeMux, error) {
	public, err := url.Parse(resource)
	if err != nil {
		return nil, fmt.Errorf("the resource: %w", err)
	}
	verifier, err := oauth.NewVerifier(issuer, resource, auth, oauth.Options{Client: toIssuer, Log: s.Log})
	if err != nil {
		return nil, err
	}
	s.onClose(func() error { verifier.Close(); return nil })
	var proxies []netip.Prefix
	for _, network := range s.Config.HTTP.Proxies {
		proxies = append(proxies, network.Prefix)
	}
	door := gate.NewDoor(verifier, public, s.firstScopes(), proxies, time.Now)

	mux := http.NewServeMux()
	var approvals pipeline.Page
	if login.ClientID != "" {
		origin := public.Scheme + "://" + public.Host
		login.RedirectURL, login.Key = origin+page.Path+"callback", s.key
		signIn, err := oauth.NewLogin(verifier, login)
		if err != nil {
			return nil, err
		}
		remote := page.NewRemote(s.pageOptions(), origin, signIn)
		mux.Handle(page.Path, door.CheckHost(remote))
		approvals = remote
	} else if err := s.checkWithoutPage(); err != nil {
		return nil, err
	}

	g, err := s.newGate(approvals)
	if err != nil {
		return nil, err
	}
	mux.Handle("/mcp", g.HTTP(door))
	for _, path := range verifier.MetadataPaths() {
		mux.Handle(path, door.CheckHost(verifier.Metadata(s.firstScopes())))
	}
	// A load balancer probes by address, so these two take any Host. They say only yes or no.
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.Handle("GET /readyz", s.readiness(g, verifier))
	return mux, nil
}

// firstScopes are what a client should ask for at its first sign-in. It needs
// them all, since it cannot step up to a tool that it does not see listed.
func (s *Service) firstScopes() []string { return catalog.Scopes(s.catalog.Served()) }

func (s *Service) checkWithoutPage() error {
	for _, e := range s.catalog.Served() {
		if e.File != "" {
			return fmt.Errorf("%s is a download, which opens on the server's page, and over HTTP the page needs a sign-in of its own\n"+
				"hint: in the config, set client_id under [page]. Or set enabled = false under [tools.%[1]s]", e.Name)
		}
		if e.PageOnly {
			return s.Config.Errorf("tools."+e.Name+".page", "over HTTP the page needs a sign-in of its own: set client_id under [page]")
		}
	}
	if s.pipeline.Asks && s.Config.Approval.FormLines == nil {
		return errors.New("this server asks for approval, and clients show only a few lines of a form, so it needs its approval page\n" +
			"hint: in the config, set client_id under [page]. Or set form_lines under [approval], and calls that do not fit are refused")
	}
	return nil
}

// readiness says whether a call could be served now. Anyone may ask, so the
// store and the issuer are asked at most once a second.
func (s *Service) readiness(g *gate.Gate, verifier *oauth.Verifier) http.HandlerFunc {
	var (
		once  = rate.Sometimes{Interval: time.Second}
		ready atomic.Bool
	)
	check := func() {
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
		defer cancel()
		err := errors.Join(s.pipeline.Audit.Err(), s.pipeline.Store.Ping(ctx), verifier.Ready(ctx))
		ready.Store(err == nil)
		if err != nil {
			s.Log.Warn("not ready", "cause", err)
		}
	}
	return func(w http.ResponseWriter, _ *http.Request) {
		if !g.Stopping() {
			once.Do(check)
		}
		if g.Stopping() || !ready.Load() {
			http.Error(w, "not ready", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ready")
	}
}
