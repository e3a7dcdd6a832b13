package oauth

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

const (
	maxDocumentSize = 1 << 20
	maxRedirects    = 3
)

// endpoints is what we use of an issuer's metadata.
type endpoints struct {
	Issuer      string   `json:"issuer"`
	JWKS        string   `json:"jwks_uri"`
	Authorize   string   `json:"authorization_endpoint"`
	Token       string   `json:"token_endpoint"`
	AuthMethods []string `json:"token_endpoint_auth_methods_supported"`
	Revoke      string   `json:"revocation_endpoint"`
	NamesItself bool     `json:"authorization_response_iss_parameter_supported"`
}

// discover reads the issuer's metadata from the first place that has it, of
// those that OpenID Connect Discovery and RFC 8414 define.
func discover(ctx context.Context, client *http.Client, issuer string) (*endpoints, error) {
	u, err := parseIdentifier(issuer)
	if err != nil {
		return nil, err
	}
	path := strings.TrimSuffix(u.EscapedPath(), "/")
	var errs []error
	for _, place := range slices.Compact([]string{
		path + "/.well-known/openid-configuration",
		"/.well-known/openid-configuration" + path,
		"/.well-known/oauth-authorization-server" + path,
	}) {
		var e endpoints
		err := getJSON(ctx, client, origin(u)+place, &e)
		if err == nil {
			err = e.check(issuer, u)
		}
		if err == nil {
			return &e, nil
		}
		errs = append(errs, err)
	}
	return nil, errors.Join(errs...)
}

func (e *endpoints) check(issuer string, from *url.URL) error {
	if e.Issuer != issuer {
		return fmt.Errorf("the metadata is for issuer %.200q, not %q; they must match exactly, final slash included", e.Issuer, issuer)
	}
	for _, endpoint := range []string{e.JWKS, e.Authorize, e.Token, e.Revoke} {
		if endpoint == "" {
			continue // whoever needs it says so
		}
		if err := checkReferral(from, endpoint); err != nil {
			return fmt.Errorf("in the issuer's metadata: %w", err)
		}
	}
	return nil
}

// checkRedirect is the redirect policy for metadata and keys.
func checkRedirect(req *http.Request, via []*http.Request) error {
	if len(via) > maxRedirects {
		return errors.New("too many redirects")
	}
	return checkReferral(via[len(via)-1].URL, req.URL.String())
}

func getJSON[T any](ctx context.Context, client *http.Client, address string, doc *T) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	req.Header.Set("Accept", "application/json")
	resp, err := client.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered with status %d", address, resp.StatusCode)
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxDocumentSize+1))
	if len(body) > maxDocumentSize {
		return fmt.Errorf("%s is larger than the limit of %d bytes", address, maxDocumentSize)
	}
	if err == nil {
		err = json.Unmarshal(body, doc)
	}
	if err != nil {
		return fmt.Errorf("reading %s: %w", address, err)
	}
	return nil
}
