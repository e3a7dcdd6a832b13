package oauth

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/masugata-dev/masugata/internal/identity"
)

// parseIdentifier is identity.ParseURL for the name of an issuer or a resource.
func parseIdentifier(raw string) (*url.URL, error) {
	u, err := identity.ParseURL(raw)
	if err == nil && strings.Contains(raw, "?") {
		return nil, fmt.Errorf("%q must not hold a query", raw)
	}
	return u, err
}

// checkReferral is identity.ParseURL for a URL that the server at from sent us to. A
// server reached over TLS cannot send us to plain http, even on loopback.
func checkReferral(from *url.URL, raw string) error {
	u, err := identity.ParseURL(raw)
	if err == nil && from.Scheme == "https" && u.Scheme != "https" {
		return fmt.Errorf("%q must use https, as %s does", raw, from.Host)
	}
	return err
}

// origin returns the scheme, host and port of u.
func origin(u *url.URL) string { return u.Scheme + "://" + u.Host }
