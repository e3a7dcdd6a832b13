package upstream

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/mark3labs/mcp-go/client/transport"
)

const maxRedirects = 3

var (
	// ErrCleartext means that a credential would have crossed a network unencrypted.
	ErrCleartext = errors.New("a credential is sent only over https or to loopback")
	// ErrRedirect means that the server redirected, and was not followed.
	ErrRedirect = errors.New("the server redirects")
)

// dial returns a Streamable HTTP transport, or the HTTP+SSE one that came before it.
func (c *Client) dial(e Endpoint, p profile) (transport.Interface, error) {
	home, err := url.Parse(e.URL)
	if err != nil || home.Host == "" || home.Scheme != "http" && home.Scheme != "https" {
		return nil, errors.New("not an http or https URL")
	}
	credentials := len(e.Header) > 0 || home.User != nil
	if credentials && !confidential(home) {
		return nil, ErrCleartext
	}
	web := &http.Client{
		Transport: oneOrigin{home, e.Header, c},
		CheckRedirect: func(next *http.Request, via []*http.Request) error {
			if credentials || !sameOrigin(next.URL, home) || len(via) > maxRedirects {
				return fmt.Errorf("%w to %s", ErrRedirect, Public(next.URL.String()))
			}
			return nil
		},
	}
	quiet := slog.New(slog.DiscardHandler)
	if p.sse {
		return transport.NewSSE(e.URL, transport.WithHTTPClient(web), transport.WithSSELogger(quiet), transport.WithResponseTimeout(e.Timeout+maxPersonWait))
	}
	options := []transport.StreamableHTTPCOption{transport.WithHTTPBasicClient(web), transport.WithHTTPLogger(quiet)}
	if p.capabilities.Roots != nil { // a server asks for roots outside any request
		options = append(options, transport.WithContinuousListening()) //nolint:staticcheck // The older protocols need it.
	}
	return transport.NewStreamableHTTP(e.URL, options...)
}

// Public returns a URL without its user, query and fragment, where keys are put.
func Public(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return "an invalid URL"
	}
	return (&url.URL{Scheme: u.Scheme, Host: strings.ToLower(u.Host), Path: u.Path, RawPath: u.RawPath}).String()
}

// confidential reports whether a request to u is hidden from the network.
func confidential(u *url.URL) bool {
	ip, err := netip.ParseAddr(u.Hostname())
	return u.Scheme == "https" || strings.EqualFold(u.Hostname(), "localhost") || err == nil && ip.IsLoopback()
}

func sameOrigin(a, b *url.URL) bool { return a.Scheme == b.Scheme && strings.EqualFold(a.Host, b.Host) }

// oneOrigin sends requests, with the credentials, to one origin and no other.
type oneOrigin struct {
	home   *url.URL
	header http.Header
	client *Client
}

func (o oneOrigin) RoundTrip(r *http.Request) (*http.Response, error) {
	if !sameOrigin(r.URL, o.home) {
		return nil, fmt.Errorf("%w to %s", ErrRedirect, Public(r.URL.String()))
	}
	r = r.Clone(r.Context())
	maps.Copy(r.Header, o.header)
	response, err := http.DefaultTransport.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	if code := response.StatusCode; code == http.StatusUnauthorized || code == http.StatusForbidden {
		response.Body.Close()
		return nil, fmt.Errorf("%w: %s", ErrUnauthorized, strings.TrimSpace(fmt.Sprintf("HTTP %d %.300s", code, response.Header.Get("WWW-Authenticate"))))
	}
	response.Body = o.client.metered(response.Body)
	return response, nil
}
