package gate

import (
	"context"
	"errors"
	"hash/maphash"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"golang.org/x/time/rate"

	"github.com/masugata-dev/masugata/internal/identity"
	"github.com/masugata-dev/masugata/internal/oauth"
)

const (
	ruleNoToken = "no_token"
	wrongHost   = "The Host header is not this server's."

	// An address may fail to sign in this often at once, and once more each second.
	failedSignIns = 30
)

// A Door decides, from the headers alone, who an HTTP request is from.
type Door struct {
	verifier *oauth.Verifier
	resource *url.URL
	scopes   []string // what a first sign-in should ask for
	proxies  []netip.Prefix
	now      func() time.Time

	// Addresses share a fixed number of limiters, so memory is bounded.
	failures [1024]*rate.Limiter
	seed     maphash.Seed
	slowLane chan struct{}
}

// NewDoor returns the door of the server whose public URL is resource.
// Forwarded headers count only when they come from one of proxies.
func NewDoor(v *oauth.Verifier, resource *url.URL, scopes []string, proxies []netip.Prefix, now func() time.Time) *Door {
	d := &Door{
		verifier: v, resource: resource, scopes: scopes, proxies: proxies, now: now,
		seed: maphash.MakeSeed(), slowLane: make(chan struct{}, 1),
	}
	for i := range d.failures {
		d.failures[i] = rate.NewLimiter(1, failedSignIns)
	}
	return d
}

func (d *Door) admit(req *http.Request) (*identity.Caller, *Fault) {
	if !d.ourHost(req) {
		return nil, turnAway("host", http.StatusForbidden, wrongHost)
	}
	if origin := req.Header["Origin"]; len(origin) > 1 || len(origin) == 1 && !d.ourOrigin(origin[0], req.Host) {
		return nil, turnAway("origin", http.StatusForbidden, "Requests from other origins are not allowed.")
	}
	scheme, token, _ := strings.Cut(req.Header.Get("Authorization"), " ")
	token = strings.TrimSpace(token)
	if !strings.EqualFold(scheme, "Bearer") || token == "" {
		return nil, turnAway(ruleNoToken, http.StatusUnauthorized, "Sign in, and send the access token as a bearer token.")
	}
	if who, ok := d.verifier.Cached(token); ok {
		return who, nil
	}
	return d.verify(req.Context(), token, d.failures[maphash.Comparable(d.seed, d.client(req))%uint64(len(d.failures))])
}

// verify checks a token that is not known yet. Tokens from addresses that keep
// failing are checked one at a time, which bounds the CPU that they cost and
// still lets in an honest caller who shares the address.
func (d *Door) verify(ctx context.Context, token string, failures *rate.Limiter) (*identity.Caller, *Fault) {
	tooMany := func() *Fault {
		return turnAway("failed_sign_ins", http.StatusTooManyRequests, "Too many failed sign-ins from this address.")
	}
	if failures.TokensAt(d.now()) < 1 {
		select {
		case d.slowLane <- struct{}{}:
			defer func() { <-d.slowLane }()
		case <-time.After(2 * time.Second):
			return nil, tooMany()
		}
	}
	who, err := d.verifier.Verify(ctx, token)
	switch {
	case err == nil:
		return who, nil
	case errors.Is(err, oauth.ErrUnavailable):
		return nil, unavailable("issuer_unavailable", "Tokens cannot be checked right now. Try again shortly.")
	case !failures.AllowN(d.now(), 1):
		return nil, tooMany()
	}
	return nil, turnAway("invalid_token", http.StatusUnauthorized, err.Error())
}

func turnAway(rule string, status int, message string) *Fault {
	return NewFault(rule, mcp.INVALID_REQUEST, "%s", message).withStatus(status)
}

// CheckHost puts the Host check in front of a handler that needs no token.
// Behind a named proxy, the handler sees the client's address as RemoteAddr.
func (d *Door) CheckHost(h http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if !d.ourHost(req) {
			http.Error(w, wrongHost, http.StatusForbidden)
			return
		}
		fromClient := *req
		fromClient.RemoteAddr = netip.AddrPortFrom(d.client(req).Addr(), 0).String()
		h.ServeHTTP(w, &fromClient)
	})
}

// ourHost reports whether req is addressed to the public host or to loopback.
// A page that rebinds its own name to our address can be neither.
func (d *Door) ourHost(req *http.Request) bool {
	host := url.URL{Host: req.Host}
	if forwarded := req.Header.Get("X-Forwarded-Host"); forwarded != "" && d.isProxy(peer(req)) {
		host.Host = forwarded
	}
	return strings.EqualFold(host.Hostname(), d.resource.Hostname()) || identity.Loopback(host.Hostname())
}

// ourOrigin accepts the public origin and, for a server on loopback, the other
// names of loopback that it was reached by.
func (d *Door) ourOrigin(origin, host string) bool {
	scheme, from, _ := strings.Cut(origin, "://")
	return scheme == d.resource.Scheme &&
		(strings.EqualFold(from, d.resource.Host) || identity.Loopback(d.resource.Hostname()) && from == host)
}

// client returns the network that req came from: the peer's, or else the last
// hop in X-Forwarded-For that is not one of our proxies.
func (d *Door) client(req *http.Request) netip.Prefix {
	addr := peer(req)
	hops := strings.Split(strings.Join(req.Header["X-Forwarded-For"], ","), ",")
	for _, hop := range slices.Backward(hops) {
		next, err := netip.ParseAddr(strings.TrimSpace(hop))
		if err != nil || !d.isProxy(addr) {
			break
		}
		addr = next.Unmap()
	}
	network, _ := addr.Prefix(min(addr.BitLen(), 64)) // one IPv6 customer has a whole /64
	return network
}

func (d *Door) isProxy(addr netip.Addr) bool {
	return slices.ContainsFunc(d.proxies, func(p netip.Prefix) bool { return p.Contains(addr) })
}

func peer(req *http.Request) netip.Addr {
	remote, _ := netip.ParseAddrPort(req.RemoteAddr)
	return remote.Addr().Unmap()
}
