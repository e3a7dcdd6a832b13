package transport

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"time"

	"code.dny.dev/ssrf"

	"github.com/masugata-dev/masugata/framework/guard/internal/power"
	"github.com/masugata-dev/masugata/internal/destination"
	"github.com/masugata-dev/masugata/internal/effect"
	"github.com/masugata-dev/masugata/internal/permit"
)

// Web allows HTTPS to the hosts of the approved plan.
func Web(req *http.Request) error {
	need := effect.Send
	switch req.Method {
	case http.MethodGet, http.MethodHead:
		if req.Body == nil || req.Body == http.NoBody {
			need = effect.Fetch
		}
	case http.MethodPost, http.MethodPut, http.MethodPatch:
	default:
		return &permit.Refusal{Rule: "effect", Reason: "No tool may use that HTTP method on the web."}
	}
	p, err := power.RequireEffect(req.Context(), need)
	if err != nil {
		return err
	}
	if req.URL.Scheme != "https" {
		return &permit.Refusal{Rule: "https_only", Reason: "The URL, or one that it redirects to, is not https."}
	}
	host, err := destination.Parse(req.URL.Host)
	if err != nil || !host.IsHost() || !slices.Contains(p.To, host) || !p.Allowed.Allows(host) {
		return &permit.Refusal{Rule: "destination", Reason: "The URL, or one that it redirects to, is on a host that was not approved."}
	}
	if p.Trusted != nil && !p.Trusted.Covers(req.URL.String()) {
		return &permit.Refusal{Rule: "destination", Reason: "The URL, or one that it redirects to, is not under a trusted one, and nobody was asked."}
	}
	p.Call.Saw(true, false)
	if need == effect.Send {
		p.Call.Changed()
	}
	return nil
}

// A Resolver returns the addresses of a host.
type Resolver func(ctx context.Context, network, host string) ([]netip.Addr, error)

var special = ssrf.New()

func isPublic(addr netip.Addr) bool { return addr.IsValid() && special.SafeAddr(addr.Unmap()) == nil }

// PublicOnly returns a dialer that resolves a host once and hands dial only its
// public addresses, so that no second answer can lead elsewhere.
func PublicOnly(resolve Resolver, dial Dialer) Dialer {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		host, port, err := net.SplitHostPort(address)
		if err != nil {
			return nil, err
		}
		addrs := make([]netip.Addr, 1)
		if addrs[0], err = netip.ParseAddr(host); err != nil {
			if addrs, err = resolve(ctx, "ip", host); err != nil {
				return nil, err
			}
		}
		var failures error
		for _, addr := range addrs[:min(len(addrs), 16)] {
			if !isPublic(addr) {
				continue
			}
			attempt, cancel := context.WithTimeout(ctx, 5*time.Second)
			conn, err := dial(attempt, network, net.JoinHostPort(addr.Unmap().String(), port))
			cancel()
			if err == nil {
				return conn, nil
			}
			failures = errors.Join(failures, err)
		}
		if failures != nil {
			return nil, failures
		}
		return nil, &permit.Refusal{Rule: "address", Reason: "The host has no public address."}
	}
}
