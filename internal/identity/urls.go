package identity

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strings"
)

// Loopback reports whether host, which has no port, is localhost or a loopback
// address. It looks nothing up.
func Loopback(host string) bool {
	addr, err := netip.ParseAddr(host)
	return err == nil && addr.IsLoopback() || strings.EqualFold(host, "localhost")
}

// ParseURL accepts an https URL, or an http URL on loopback.
func ParseURL(raw string) (*url.URL, error) {
	u, err := url.Parse(raw)
	switch {
	case err != nil:
		return nil, errors.New("not a URL") // err would repeat a password in it
	case u.User != nil:
		return nil, errors.New("the URL must not hold a user name or password")
	case u.Hostname() == "" || u.Scheme != "https" && u.Scheme != "http":
		return nil, fmt.Errorf("%q must start with https:// and a host", raw)
	case u.Scheme == "http" && !Loopback(u.Hostname()):
		return nil, fmt.Errorf("%q must use https: plain http is for loopback only", raw)
	case strings.ContainsAny(raw, "# \"\\"):
		return nil, fmt.Errorf("%q must not hold a fragment, space, quote or backslash", raw)
	}
	return u, nil
}
